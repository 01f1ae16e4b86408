//! The errors of the wire.

use memchr::memmem;

use crate::base::error::Excerpt;
use crate::{Error, ErrorKind};

pub(super) fn because(reason: impl Into<String>) -> Error {
    Error::new(ErrorKind::Wire, reason)
}

pub(super) fn quoting(reason: &str, bytes: &[u8]) -> Error {
    let start = String::from_utf8_lossy(&bytes.trim_ascii()[..bytes.trim_ascii().len().min(1024)]);
    because(format!("{reason}: {}", Excerpt(&start, 120)))
}

pub(super) fn second_message() -> Error {
    because("a second message begins in it, as when a gateway starts again or a file holds several replies")
}

pub(super) fn no_choice(index: u64) -> Error {
    because(format!("the body has no choice with the index {index}"))
}

pub(super) fn too_large(limit: usize) -> Error {
    Error::new(ErrorKind::Limit, format!("an event is longer than the limit of {limit} bytes (`Limits::event`)"))
}

pub(super) fn too_deep(limit: usize) -> Error {
    Error::new(ErrorKind::Limit, format!("an event is nested more than {limit} deep (`Limits::depth`)"))
}

/// The error for bytes in none of the framings, naming what they are instead.
pub(super) fn foreign(bytes: &[u8]) -> Error {
    match bytes {
        [0x1f, 0x8b, ..] => because("the body is compressed with gzip; decompress it first (curl --compressed)"),
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [1..=127, 0, 1..=127, 0, ..] | [0, 1..=127, 0, 1..=127, ..] => {
            because("the body is UTF-16; convert it to UTF-8")
        }
        [b'<', ..] => quoting("an HTML page came in place of a reply", title(bytes).unwrap_or(bytes)),
        _ => quoting("the body is not in any provider's format", bytes),
    }
}

fn title(page: &[u8]) -> Option<&[u8]> {
    let title = &page[memmem::find(page, b"<title>")? + "<title>".len()..];
    Some(&title[..memchr::memchr(b'<', title)?])
}

/// Adds where in the body the event began. An `Error`'s own place is always one in the model's text.
pub(super) fn at_offset(error: Error, offset: u64) -> Error {
    if offset == 0 {
        return error;
    }
    Error::new(error.kind(), format!("{} (byte {offset} of the body)", error.message()))
}
