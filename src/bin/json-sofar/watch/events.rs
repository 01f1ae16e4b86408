//! `watch` in a pipe: one JSON object a line.

use std::fmt;
use std::io::{self, BufWriter, StdoutLock, Write};

use json_sofar::{Event, Part, Quoted, Reply, Report};

use super::Output;
use super::accept::Verdict;

pub(super) struct Lines {
    out: BufWriter<StdoutLock<'static>>,
    /// The first error in writing an event, which has no caller to go to at the time.
    result: io::Result<()>,
    /// That of the last event, kept for its memory.
    pointer: String,
}

impl Lines {
    pub(super) fn new() -> Self {
        Self { out: BufWriter::with_capacity(64 << 10, io::stdout().lock()), result: Ok(()), pointer: String::new() }
    }

    fn write(&mut self, part: Part<'_>, event: Event<'_>) -> io::Result<()> {
        let Self { out, pointer, .. } = self;
        pointer.clear();
        _ = fmt::write(pointer, format_args!("{}", event.path()));
        let mut open = |name| write!(out, r#"{{"event":"{name}","pointer":{}"#, Quoted(pointer));
        match event {
            Event::Begin { kind, .. } => open("begin").and_then(|()| write!(out, r#","kind":"{}""#, kind.as_str())),
            Event::Text { text, .. } => open("text").and_then(|()| write!(out, r#","text":{}"#, Quoted(text))),
            Event::Value { value, .. } => open("value").and_then(|()| write!(out, r#","value":{value}"#)),
            Event::Note { note, .. } => open("note").and_then(|()| write!(out, r#","kind":"{}""#, note.kind())),
            Event::Restart { .. } => open("restart"),
            _ => return Ok(()),
        }?;
        if let Part::Call { position, name, .. } = part {
            write!(out, r#","call":{position},"name":{}"#, Quoted(name.unwrap_or_default()))?;
        }
        out.write_all(b"}\n")
    }

    fn flush(&mut self) -> io::Result<()> {
        std::mem::replace(&mut self.result, Ok(()))?;
        self.out.flush()
    }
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
        if let Some(report) = report {
            writeln!(self.out, r#"{{"event":"report","report":{report}}}"#)?;
        }
        if let Some(verdict) = verdict {
            writeln!(self.out, r#"{{"event":"{}"}}"#, verdict.as_str())?;
        }
        self.flush()
    }
}
