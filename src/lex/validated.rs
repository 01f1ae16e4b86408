//! The mark on bytes that the lexer has found to be UTF-8.

use std::ops::Deref;

use crate::base::bytes::HIGH_BITS;
use crate::base::name::{Short, WINDOW};

/// Text, or a writer of text, that goes on from the last as valid UTF-8. Only a last character may lack bytes, which
/// the next [`Word`] brings.
///
/// The tape takes text only as this or as a `&str`, and only the lexer can make one. That is what lets the tape hand
/// its bytes out as a `&str` without validating them again.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Validated<T>(T);

/// The first `length` bytes of a little-endian word.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Word {
    pub(crate) bytes: u64,
    pub(crate) length: usize,
}

impl<T> Validated<T> {
    /// For bytes that have passed [`Utf8`](super::utf8::Utf8), or that are whole characters of a `&str`.
    #[inline(always)]
    pub(super) fn new(text: T) -> Self {
        Self(text)
    }

    #[inline(always)]
    pub(crate) fn into_inner(self) -> T {
        self.0
    }
}

impl<T> Deref for Validated<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        &self.0
    }
}

impl Validated<Word> {
    #[inline(always)]
    pub(super) fn ascii(bytes: impl Into<u64>, length: usize) -> Self {
        Self(Word { bytes: bytes.into() & !HIGH_BITS, length })
    }

    #[inline(always)]
    pub(super) fn character(character: char) -> Self {
        let mut bytes = [0; 8];
        let length = character.encode_utf8(&mut bytes).len();
        Self(Word { bytes: u64::from_le_bytes(bytes), length })
    }
}

impl<'a> Validated<&'a [u8; WINDOW]> {
    /// The first `length` bytes of the window, if a quote follows them, and so they end a character.
    #[inline(always)]
    pub(crate) fn before_quote(self, length: usize) -> Option<Validated<Short<'a>>> {
        (*self.0.get(length)? == b'"').then_some(Validated(Short { window: self.0, length }))
    }
}
