//! A cursor over one chunk that reads many bytes at a time, however few are left.

use std::hint::select_unpredictable;

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, u8x16};

use super::{Exit, State, Stop};
use crate::base::bytes::{ONES, bytes_before, short_word};
use crate::base::vector::BASELINE;

/// How far the lexer may look ahead in a text.
pub(super) const BLOCK: usize = 64;

#[derive(Clone, Copy)]
pub(super) struct Input<'a> {
    /// The lexer's state. It is kept here while the lexer reads, so that a change of state compiles to a jump.
    pub(super) state: State,
    rest: &'a [u8],
    /// The offset in the model's text at which `rest` ends.
    end: usize,
    source: Source,
}

/// What is being read. The lexer is compiled once for each, so tests of it cost nothing.
#[derive(Clone, Copy)]
enum Source {
    /// Any bytes. This holds the last eight, ending at the top; zeros stand for those that a short chunk lacks.
    Bytes { last: u64 },
    /// UTF-8, which is read only while a block is left. What remains then comes again, with zeros after it.
    Text { is_padded: bool, wants_whole: bool },
}

/// The last block of a text, and then zeros.
pub(super) struct Ending([u8; 2 * BLOCK - 1]);

impl Ending {
    pub(super) const EMPTY: Self = Self([0; _]);

    #[inline(always)]
    pub(super) fn copy(&mut self, text: &[u8]) {
        match text.last_chunk::<BLOCK>() {
            Some(block) => self.0[..BLOCK].copy_from_slice(block),
            None => self.0[BLOCK - text.len()..BLOCK].copy_from_slice(text),
        }
    }
}

impl<'a> Input<'a> {
    #[inline(always)]
    pub(super) fn of_bytes(bytes: &'a [u8], offset: usize, state: State) -> Self {
        let last = match bytes.last_chunk() {
            Some(word) => u64::from_le_bytes(*word),
            None => short_word(bytes).wrapping_shl(64 - 8 * bytes.len() as u32),
        };
        Self { state, rest: bytes, end: offset + bytes.len(), source: Source::Bytes { last } }
    }

    #[inline(always)]
    pub(super) fn of_text(text: &'a str, offset: usize, state: State) -> Self {
        Self {
            state,
            rest: text.as_bytes(),
            end: offset + text.len(),
            source: Source::Text { is_padded: false, wants_whole: false },
        }
    }

    /// Goes on in the ending of a text, of which less than a block is left.
    #[inline(always)]
    pub(super) fn pad(&mut self, Ending(ending): &'a Ending) {
        (self.rest, self.end) = (&ending[BLOCK - self.rest.len()..], self.end + BLOCK - 1);
        self.source = Source::Text { is_padded: true, wants_whole: false };
    }

    /// Whether the bytes are known to be UTF-8.
    #[inline(always)]
    pub(super) fn is_text(&self) -> bool {
        matches!(self.source, Source::Text { .. })
    }

    /// Whether it takes only whole tokens, and declines any other.
    #[inline(always)]
    pub(super) fn wants_whole(&self) -> bool {
        matches!(self.source, Source::Text { wants_whole: true, .. })
    }

    /// Runs a step on a copy of a text, which takes either whole tokens or pieces.
    #[inline(always)]
    pub(super) fn taking<T>(&mut self, wants_whole: bool, step: impl FnOnce(&mut Self) -> T) -> T {
        let mut copy = Self { source: Source::Text { is_padded: !self.has_more(), wants_whole }, ..*self };
        let result = step(&mut copy);
        *self = Self { source: Source::Text { is_padded: !copy.has_more(), wants_whole: false }, ..copy };
        result
    }

    /// Whether it is a text that has not been [padded](Self::pad) yet.
    #[inline(always)]
    fn has_more(&self) -> bool {
        matches!(self.source, Source::Text { is_padded: false, .. })
    }

    #[inline(always)]
    pub(super) fn peek(&self) -> Result<u8, Exit> {
        let next = if self.is_text() { self.block().map(|block| block[0]) } else { self.rest.first().copied() };
        next.ok_or(match self.source {
            Source::Text { wants_whole: true, .. } => Exit::Declined,
            Source::Text { is_padded: false, .. } => Exit::NearEnd,
            Source::Text { .. } | Source::Bytes { .. } => Exit::Stop(Stop::Starved),
        })
    }

    /// The next eight bytes, with zeros for what cannot be read now.
    #[inline(always)]
    pub(super) fn word(&self) -> u64 {
        match (self.rest.first_chunk(), self.source) {
            (Some(word), _) => u64::from_le_bytes(*word),
            // Two shifts, since one of 64 bits is not defined.
            (None, Source::Bytes { last }) => (last >> 8) >> (56 - 8 * self.rest.len()),
            (None, Source::Text { .. }) => 0,
        }
    }

    /// How many of the next bytes, as far as one look goes, are an indent. With `is_new_line` the first counts too.
    #[inline(always)]
    pub(super) fn indent(&self, is_new_line: bool) -> usize {
        if let Some(block) = self.block() {
            return indent_length(block, is_new_line);
        }
        let word = self.word();
        let blank = select_unpredictable((word >> 8) as u8 == b'\t', ONES * u64::from(b'\t'), ONES * u64::from(b' '));
        bytes_before((word ^ blank) & !(0xFF * u64::from(is_new_line)))
    }

    /// The next block of a text.
    #[inline(always)]
    pub(super) fn block(&self) -> Option<&'a [u8; BLOCK]> {
        self.rest.first_chunk().filter(|_| self.is_text())
    }

    #[inline(always)]
    pub(super) fn rest(&self) -> &'a [u8] {
        self.rest
    }

    #[inline(always)]
    pub(super) fn advance(&mut self, count: usize) {
        self.rest = &self.rest[count..];
    }

    #[inline(always)]
    pub(super) fn offset(&self) -> usize {
        self.end - self.rest.len()
    }

    /// Runs a rare step on a copy, so that the cursor of the common steps can stay in registers.
    #[inline(always)]
    pub(super) fn apart<T>(&mut self, step: impl FnOnce(&mut Self) -> T) -> T {
        let mut copy = *self;
        let result = step(&mut copy);
        (self.state, self.rest) = (copy.state, copy.rest);
        result
    }
}

/// How many of the first 16 bytes are spaces and tabs from the start on. With `skips_first` the first counts anyway.
#[inline(always)]
pub(super) fn indent_length(bytes: &[u8], skips_first: bool) -> usize {
    let blanks = dispatch!(BASELINE, simd => {
        let bytes = u8x16::from_slice(simd, &bytes[..16]);
        (bytes.simd_eq(b' ') | bytes.simd_eq(b'\t')).to_bitmask() as u16
    });
    (blanks | u16::from(skips_first)).trailing_ones() as usize
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_is_the_next_bytes_padded_with_zeros() {
        let text: Vec<u8> = (1..=20).collect();
        for length in 0..=text.len() {
            for at in 0..=length {
                let mut input = Input::of_bytes(&text[..length], 0, State::Value);
                input.advance(at);
                let padded: Vec<u8> = text[at..length].iter().copied().chain([0; 8]).collect();
                assert_eq!(input.word().to_le_bytes(), padded[..8], "{at} of {length}");
            }
        }
    }
}
