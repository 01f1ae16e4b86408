//! A chunk on its way through the lexer. A long one is validated as UTF-8 at once, which is far cheaper than bit by bit.

use crate::base::bytes::{is_continuation, whole_characters};

/// From this length on, that and the lexer's wide reads pay off.
pub(crate) const LONG_CHUNK: usize = 64;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Chunk<'a> {
    bytes: &'a [u8],
    taken: usize,
    /// Its whole characters, if it is long and they are valid, and how many bytes come before them.
    text: &'a str,
    before_text: usize,
}

impl<'a> Chunk<'a> {
    #[inline]
    pub(crate) fn new(bytes: &'a [u8]) -> Self {
        if bytes.len() < LONG_CHUNK {
            return Self::of_bytes(bytes);
        }
        let before_text = bytes.iter().take(3).take_while(|&&byte| is_continuation(byte)).count();
        let text = simdutf8::basic::from_utf8(whole_characters(&bytes[before_text..])).unwrap_or_default();
        Self { bytes, taken: 0, text, before_text }
    }

    /// One that needs no validation.
    #[inline]
    pub(crate) fn of_text(text: &'a str) -> Self {
        Self { bytes: text.as_bytes(), taken: 0, text, before_text: 0 }
    }

    /// One that is validated bit by bit, however long.
    #[inline]
    pub(crate) fn of_bytes(bytes: &'a [u8]) -> Self {
        Self { bytes, taken: 0, text: "", before_text: 0 }
    }

    /// All that is left.
    #[inline]
    pub(crate) fn rest(&self) -> &'a [u8] {
        &self.bytes[self.taken..]
    }

    /// The characters that come next, if they are known.
    #[inline]
    pub(crate) fn text(&self) -> Option<&'a str> {
        self.text.get(self.taken.checked_sub(self.before_text)?..).filter(|text| !text.is_empty())
    }

    /// The bytes that come next, up to where the text begins.
    #[inline]
    pub(crate) fn bytes(&self) -> &'a [u8] {
        if self.taken < self.before_text { &self.bytes[self.taken..self.before_text] } else { self.rest() }
    }

    #[inline]
    pub(crate) fn advance(&mut self, count: usize) {
        self.taken += count;
    }
}
