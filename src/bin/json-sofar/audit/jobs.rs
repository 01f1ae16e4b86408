//! Turns files into work for the threads. A file is rows of replies, or else the body of one.

use std::io::{self, Read};
use std::path::PathBuf;
use std::sync::Arc;

use json_sofar::{Cause, Reply, Report, Schema, Source};

use super::envelope::{Body, Envelope};
use super::paths::request_beside;
use super::progress::Progress;
use super::rows::{Block, Rows};
use super::settings::Settings;

pub(super) struct LogFile {
    pub(super) path: PathBuf,
    /// The text of the request that lies beside it.
    pub(super) request: Option<Vec<u8>>,
}

pub(super) enum Work {
    Rows(Block),
    Body(Box<dyn Read + Send>),
    Unreadable(io::Error),
}

pub(super) type Job = (Arc<LogFile>, Work);

/// The jobs of one file, in order.
pub(super) fn of_file(
    file: Result<PathBuf, (PathBuf, io::Error)>,
    source: Source,
    progress: &Progress,
) -> impl Iterator<Item = Job> + use<> {
    let (path, request) = match file {
        Ok(path) => (path.clone(), request_beside(&path)),
        Err((path, error)) => (path, Err(error)),
    };
    let mut file = LogFile { path, request: None };
    let begun = request.and_then(|request| {
        file.request = request;
        begin(&file, Rows::new(progress.open(&file.path)?)?, source)
    });
    let (first, mut rows) = begun.unwrap_or_else(|error| (Work::Unreadable(error), None));
    let others = std::iter::from_fn(move || {
        let block = rows.as_mut().filter(|rows| !rows.is_exhausted())?.next_block();
        Some(block.inspect_err(|_| rows = None).map_or_else(Work::Unreadable, Work::Rows))
    });
    let file = Arc::new(file);
    [first].into_iter().chain(others).map(move |work| (Arc::clone(&file), work))
}

/// The first work of a file, and its other rows if it has rows.
fn begin(file: &LogFile, mut rows: Rows, source: Source) -> io::Result<(Work, Option<Rows>)> {
    let is_named_as_log = file.path.extension().is_some_and(|it| it == "jsonl" || it == "ndjson");
    let is_named_as_body = file.request.is_some() && !is_named_as_log;
    let head = rows.head();
    let is_array = head.starts_with(b"[");
    let is_text = source == Source::Text && !is_named_as_log;
    if head.is_empty() && rows.has_read_all() && !is_named_as_body {
        return Err(io::Error::other("it is empty"));
    }
    if is_text || if head.is_empty() { is_named_as_body } else { !may_be_rows(head) } {
        return Ok((Work::Body(rows.into_reader(Block::default())), None));
    }
    let block = rows.next_block()?;
    let mut texts = block.rows().filter_map(|(_, row)| row.ok());
    let (first, second) = (texts.next(), texts.next());
    let is_alone = second.is_none() && rows.is_exhausted();
    let is_body = match first.map(|row| Envelope::read(row, &mut Settings::new()).map(|envelope| envelope.body())) {
        Some(Ok(Body::Bare(first))) => {
            is_named_as_body && (is_array || is_alone) || second.is_some_and(|it| are_chunks(first, it))
        }
        // A body that broke off is a reply that was cut.
        Some(Err(_)) => is_named_as_body || is_alone && !is_named_as_log,
        Some(Ok(Body::Wrapped(_) | Body::Unusable(_))) | None => false,
    };
    drop(texts);
    Ok(if is_body { (Work::Body(rows.into_reader(block)), None) } else { (Work::Rows(block), Some(rows)) })
}

/// Whether a line opens with JSON, in a file that does not open as a stream, a page or an HTTP response does.
fn may_be_rows(head: &[u8]) -> bool {
    const FRAMINGS: [&str; 8] = ["data:", "event:", ":", "id:", "retry:", "HTTP/", "<", "\0"];
    let is_framed = FRAMINGS.iter().any(|opening| head.starts_with(opening.as_bytes()));
    !is_framed && head.split(|&byte| byte == b'\n').any(|line| matches!(line, [b'{' | b'[', ..]))
}

/// Whether two rows are pieces of one stream, as Ollama's lines and the items of Gemini's array are: the first has no
/// ending, and the second has no id of its own.
fn are_chunks(first: &[u8], second: &[u8]) -> bool {
    let read = |row| -> Report {
        let mut reply = Reply::new(&Schema::any());
        _ = reply.push(row);
        reply.finish()
    };
    let first = read(first);
    first.cause() == Some(Cause::Dropped) && read(second).id().is_none_or(|id| Some(id) == first.id())
}
