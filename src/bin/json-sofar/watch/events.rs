//! `watch` in a pipe: one JSON object a line.
//!
//! A line repeats text that came before it: the keys in its pointer, the name of its call, the members of a container.
//! Each of these is bounded here, which keeps the output linear in the input.

use std::fmt::Write as _;
use std::io::{self, BufWriter, StdoutLock, Write};

use json_sofar::{Event, Kind, Part, Path, Quoted, Reply, Report, Segment};

use super::Output;
use super::accept::Verdict;

/// The most bytes of a pointer, or of a call's name, that each line repeats.
const LONGEST_REPEAT: usize = 256;
/// The greatest depth at which a finished container is written out again.
const DEEPEST_REPEAT: usize = 16;

pub(super) struct Lines {
    out: BufWriter<StdoutLock<'static>>,
    /// The first error in writing an event, which has no caller to go to at the time.
    result: io::Result<()>,
    /// That of the last event, kept for its memory.
    pointer: String,
    /// Prose or reasoning that is yet to be written, so that one read gives one line: its event and its text.
    passage: (&'static str, String),
}

impl Lines {
    pub(super) fn new() -> Self {
        Self {
            out: BufWriter::with_capacity(64 << 10, io::stdout().lock()),
            result: Ok(()),
            pointer: String::new(),
            passage: Default::default(),
        }
    }

    fn write(&mut self, part: Part<'_>, event: Event<'_>) -> io::Result<()> {
        match event {
            Event::Prose { text, .. } => return self.gather("prose", text),
            Event::Reasoning { text, .. } => return self.gather("reasoning", text),
            _ => self.write_passage()?,
        }
        match event {
            Event::Begin { path, kind } => {
                self.open("begin", path, true)?;
                write!(self.out, r#","kind":"{}""#, kind.as_str())?;
            }
            Event::Text { path, text } => {
                self.open("text", path, false)?;
                write!(self.out, r#","text":{}"#, Quoted(text))?;
            }
            Event::Value { path, value }
                if path.depth() > DEEPEST_REPEAT && matches!(value.kind(), Kind::Array | Kind::Object) =>
            {
                self.open("end", path, false)?;
            }
            Event::Value { path, value } => {
                self.open("value", path, true)?;
                write!(self.out, r#","value":{value}"#)?;
            }
            Event::Note { path, note } => {
                self.open("note", path, false)?;
                write!(self.out, r#","kind":"{}""#, note.kind())?;
            }
            Event::Restart { path } => self.open("restart", path, false)?,
            _ => return Ok(()),
        }
        if let Part::Call { position, name, .. } = part {
            write!(self.out, r#","call":{position}"#)?;
            let name = name.unwrap_or_default();
            if name.len() <= LONGEST_REPEAT {
                write!(self.out, r#","name":{}"#, Quoted(name))?;
            }
        }
        self.out.write_all(b"}\n")
    }

    fn gather(&mut self, event: &'static str, text: &str) -> io::Result<()> {
        if self.passage.0 != event {
            self.write_passage()?;
        }
        self.passage.0 = event;
        self.passage.1.push_str(text);
        Ok(())
    }

    fn write_passage(&mut self) -> io::Result<()> {
        match std::mem::take(&mut self.passage) {
            ("", _) => Ok(()),
            (event, text) => writeln!(self.out, r#"{{"event":"{event}","text":{}}}"#, Quoted(&text)),
        }
    }

    /// Begins a line. In place of a long pointer it gives the depth, and with `names_value` the last key or index.
    fn open(&mut self, event: &str, path: Path<'_>, names_value: bool) -> io::Result<()> {
        if is_short(path) {
            self.pointer.clear();
            _ = write!(self.pointer, "{path}");
            return write!(self.out, r#"{{"event":"{event}","pointer":{}"#, Quoted(&self.pointer));
        }
        write!(self.out, r#"{{"event":"{event}","depth":{}"#, path.depth())?;
        match path.segments().next_back().filter(|_| names_value) {
            Some(Segment::Key(key)) => write!(self.out, r#","key":{}"#, Quoted(key)),
            Some(Segment::Index(index)) => write!(self.out, r#","index":{index}"#),
            None => Ok(()),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        std::mem::replace(&mut self.result, Ok(()))?;
        self.write_passage()?;
        self.out.flush()
    }
}

/// Whether the pointer, before escaping, is short enough to repeat. This does not read the keys.
fn is_short(path: Path<'_>) -> bool {
    let length = |segment| match segment {
        Segment::Key(key) => 1 + key.len(),
        Segment::Index(index) => 2 + index.checked_ilog10().unwrap_or(0) as usize,
    };
    path.segments().try_fold(LONGEST_REPEAT, |room, segment| room.checked_sub(length(segment))).is_some()
}

impl Output for Lines {
    fn event(&mut self, part: Part<'_>, event: Event<'_>) {
        if self.result.is_ok() {
            self.result = self.write(part, event);
        }
    }

    fn refresh(&mut self, _: &Reply) -> io::Result<()> {
        self.flush()
    }

    fn end(&mut self, _: &Reply, report: Option<&Report>, verdict: Option<Verdict>) -> io::Result<()> {
        self.write_passage()?;
        if let Some(report) = report {
            writeln!(self.out, r#"{{"event":"report","report":{report}}}"#)?;
        }
        if let Some(verdict) = verdict {
            writeln!(self.out, r#"{{"event":"{}"}}"#, verdict.as_str())?;
        }
        self.flush()
    }
}
