//! The verb `watch`: follows a reply as it arrives, on a screen or as lines of JSON.

mod accept;
mod events;
mod layout;
mod passages;
mod screen;

use std::path::Path;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;
use std::{io, thread};

use json_sofar::{Event, Part, Reply, Report, Source};

use crate::args::Input;
use crate::exit::{Exit, Failure};
use crate::files::{self, Reader};
use crate::terminal;
use accept::{Acceptance, Verdict};

/// How long the input may be silent before the output catches up with it.
const LULL: Duration = Duration::from_millis(40);

/// Where the progress of a reply is shown.
trait Output {
    fn event(&mut self, part: Part<'_>, event: Event<'_>);
    /// Called after each chunk and in each lull.
    fn refresh(&mut self, reply: &Reply) -> io::Result<()>;
    /// Shows the end. There is no report if a verdict made the rest of the reply needless.
    fn end(&mut self, reply: &Reply, report: Option<&Report>, verdict: Option<Verdict>) -> io::Result<()>;
}

pub(crate) fn run(Input { file, reading }: &Input, rule: Option<&Path>) -> Result<Exit, Failure> {
    let source = if reading.from == Source::Auto { Source::Live } else { reading.from };
    let mut reply = files::reply(reading, files::request(reading)?.as_ref(), source)?;
    let acceptance = rule.map(files::schema).transpose()?.map(|rule| Acceptance::new(&mut reply, &rule));
    let chunks = read_in_background(Reader::open(file.as_deref())?);
    if terminal::is_present() {
        follow(reply, acceptance, &chunks, &mut screen::Screen::new())
    } else {
        follow(reply, acceptance, &chunks, &mut events::Lines::new())
    }
}

/// A thread of its own lets the screen be drawn while a read is waiting.
fn read_in_background(mut reader: Reader) -> Receiver<Result<Vec<u8>, Failure>> {
    let (sender, receiver) = mpsc::sync_channel(4);
    thread::spawn(move || {
        while let Some(chunk) = reader.next_chunk().map(|chunk| chunk.map(<[u8]>::to_vec)).transpose() {
            if sender.send(chunk).is_err() {
                break;
            }
        }
    });
    receiver
}

fn follow(
    mut reply: Reply,
    acceptance: Option<Acceptance>,
    chunks: &Receiver<Result<Vec<u8>, Failure>>,
    output: &mut impl Output,
) -> Result<Exit, Failure> {
    'input: loop {
        let chunk = match chunks.recv_timeout(LULL) {
            Ok(chunk) => chunk?,
            Err(RecvTimeoutError::Timeout) => Vec::new(),
            Err(RecvTimeoutError::Disconnected) => break,
        };
        // A rule is looked at wherever a value can end, so that the verdict does not depend on how much one read gave.
        for piece in chunk.split_inclusive(|byte| acceptance.is_some() && b"\n,]}".contains(byte)) {
            if reply.push_with(piece, |part, event| output.event(part, event)).is_err() {
                break 'input;
            }
            if let Some(verdict) = acceptance.and_then(|acceptance| acceptance.verdict(&reply, true)) {
                output.end(&reply, None, Some(verdict))?;
                return Ok(verdict.exit());
            }
        }
        output.refresh(&reply)?;
    }
    let report = reply.finish_with(|part, event| output.event(part, event));
    let has_json = report.content().outcome() < json_sofar::Outcome::NoJson;
    let verdict = acceptance.and_then(|acceptance| acceptance.verdict(&reply, has_json));
    output.end(&reply, Some(&report), verdict)?;
    Ok(verdict.map_or(report.outcome().into(), Verdict::exit))
}
