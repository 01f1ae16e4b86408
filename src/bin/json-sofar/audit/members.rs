//! Steps through the top level of a row of JSON, and builds nothing. `serde_json` checks and skips each value.

use std::borrow::Cow;

use serde::de::IgnoredAny;

/// The text is not the JSON that was expected; [`fault`] says why.
#[derive(Debug, Clone, Copy)]
pub(super) struct Malformed;

/// The members of an object, or the items of an array, one at a time.
pub(super) struct Cursor<'a> {
    rest: &'a [u8],
    closer: u8,
    is_first: bool,
}

impl<'a> Cursor<'a> {
    /// A cursor whose next value opens `text`.
    pub(super) fn at(text: &'a [u8]) -> Self {
        Self { rest: text, closer: b']', is_first: true }
    }

    pub(super) fn object(text: &'a [u8]) -> Result<Self, Malformed> {
        Ok(Self { rest: text.strip_prefix(b"{").ok_or(Malformed)?, closer: b'}', is_first: true })
    }

    pub(super) fn array(text: &'a [u8]) -> Result<Self, Malformed> {
        Ok(Self { rest: text.strip_prefix(b"[").ok_or(Malformed)?, closer: b']', is_first: true })
    }

    /// Moves to the next member or item, if there is one, and else past the closer.
    pub(super) fn advance(&mut self) -> Result<bool, Malformed> {
        if self.skip(&[self.closer]) {
            return Ok(false);
        }
        (std::mem::take(&mut self.is_first) || self.skip(b",")).then_some(true).ok_or(Malformed)
    }

    /// A member's key as it is written, without its quotes. Take its value next.
    pub(super) fn key(&mut self) -> Result<&'a [u8], Malformed> {
        let [b'"', key @ .., b'"'] = self.value()? else { return Err(Malformed) };
        self.skip(b":").then_some(key).ok_or(Malformed)
    }

    pub(super) fn value(&mut self) -> Result<&'a [u8], Malformed> {
        let text = self.rest.trim_ascii_start();
        let value;
        (value, self.rest) = text.split_at(value_length(text).map_err(|_| Malformed)?);
        Ok(value)
    }

    /// Passes over the next member if it is written as `member` is.
    pub(super) fn skip_member(&mut self, member: &[u8]) -> bool {
        let ends = |rest: &&[u8]| !member.is_empty() && matches!(rest.trim_ascii_start(), [b',' | b'}', ..]);
        self.rest().strip_prefix(member).filter(ends).map(|rest| self.rest = rest).is_some()
    }

    /// Goes on from where a cursor over the next value has ended.
    pub(super) fn resume_after(&mut self, inner: &Self) {
        self.rest = inner.rest;
    }

    fn skip(&mut self, text: &[u8]) -> bool {
        self.rest.trim_ascii_start().strip_prefix(text).map(|rest| self.rest = rest).is_some()
    }

    /// What has not been read.
    pub(super) fn rest(&self) -> &'a [u8] {
        self.rest.trim_ascii_start()
    }
}

/// The length of the JSON value that opens `text`.
pub(super) fn value_length(text: &[u8]) -> Result<usize, serde_json::Error> {
    let mut values = serde_json::Deserializer::from_slice(text).into_iter::<IgnoredAny>();
    match values.next() {
        Some(value) => value.map(|_| values.byte_offset()),
        None => serde_json::from_slice(text),
    }
}

/// Why a row is not a JSON object.
pub(super) fn fault(row: &[u8]) -> String {
    match serde_json::from_slice::<IgnoredAny>(row) {
        Ok(_) => "The row is not a JSON object.".to_owned(),
        Err(error) if error.is_eof() => format!("The row is not JSON: it breaks off after {} bytes.", row.len()),
        Err(error) if error.line() == 1 && is_python_number(&row[error.column().saturating_sub(1)..]) => {
            format!("The row is not JSON: it has NaN or Infinity at byte {}.", error.column())
        }
        Err(error) => format!("The row is not JSON: {error}, counted from its start."),
    }
}

/// Python's `json` writes these unless it is told not to.
fn is_python_number(text: &[u8]) -> bool {
    text.starts_with(b"NaN") || text.starts_with(b"Infinity")
}

/// The text of a JSON string, or a number as it is written.
pub(super) fn text_of(value: &[u8]) -> Option<Cow<'_, str>> {
    match value {
        [b'"', text @ .., b'"'] if !text.contains(&b'\\') => str::from_utf8(text).ok().map(Into::into),
        [b'"', ..] => serde_json::from_slice::<String>(value).ok().map(Into::into),
        [b'-' | b'0'..=b'9', ..] => str::from_utf8(value).ok().map(Into::into),
        _ => None,
    }
}
