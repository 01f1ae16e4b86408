//! A cursor over one chunk that reads eight bytes at a time, however few are left.

use std::hint::select_unpredictable;

use super::{Step, Stop};

#[derive(Clone, Copy)]
pub(super) struct Input<'a> {
    bytes: &'a [u8],
    at: usize,
    /// The offset of `bytes` in the whole text.
    base: usize,
    /// The last eight bytes, ending at the top; zeros stand for those that a short chunk lacks.
    tail: u64,
}

impl<'a> Input<'a> {
    #[inline(always)]
    pub(super) fn new(bytes: &'a [u8], base: usize) -> Self {
        Self { bytes, at: 0, base, tail: tail(bytes) }
    }

    #[inline(always)]
    pub(super) fn peek(&self) -> Result<u8, Stop> {
        self.bytes.get(self.at).copied().ok_or(Stop::Starved)
    }

    /// The next eight bytes, with zeros past the end.
    #[inline(always)]
    pub(super) fn word(&self) -> u64 {
        match self.ahead() {
            Some(word) => u64::from_le_bytes(*word),
            // Two shifts, since one of 64 bits is not defined.
            None => (self.tail >> 8) >> (56 - 8 * (self.bytes.len() - self.at)),
        }
    }

    /// The next `N` bytes, if there are so many.
    #[inline(always)]
    pub(super) fn ahead<const N: usize>(&self) -> Option<&'a [u8; N]> {
        if self.bytes.len() < N || self.at > self.bytes.len() - N { None } else { self.bytes[self.at..].first_chunk() }
    }

    #[inline(always)]
    pub(super) fn rest(&self) -> &'a [u8] {
        self.bytes.get(self.at..).unwrap_or_default()
    }

    #[inline(always)]
    pub(super) fn advance(&mut self, count: usize) {
        self.at += count;
    }

    #[inline(always)]
    pub(super) fn taken(&self) -> usize {
        self.at
    }

    #[inline(always)]
    pub(super) fn offset(&self) -> usize {
        self.base + self.at
    }

    /// Runs a rare step on a copy, so that the cursor of the common steps can stay in registers.
    #[inline(always)]
    pub(super) fn apart(&mut self, step: impl FnOnce(&mut Self) -> Step) -> Step {
        let mut copy = *self;
        let result = step(&mut copy);
        self.at = copy.at;
        result
    }
}

#[inline(always)]
fn tail(bytes: &[u8]) -> u64 {
    match bytes.last_chunk() {
        Some(word) => u64::from_le_bytes(*word),
        None => short_word(bytes).wrapping_shl(64 - 8 * bytes.len() as u32),
    }
}

/// Fewer than eight bytes as a word. Their number is as good as random, so this does not branch on it.
#[inline(always)]
pub(super) fn short_word(bytes: &[u8]) -> u64 {
    let Some(last) = bytes.len().checked_sub(1) else { return 0 };
    let byte = |index: usize| u64::from(bytes[index]).wrapping_shl(8 * index as u32);
    let source: &[u8] = select_unpredictable(last >= 3, bytes, &[0; 4]);
    let half = |half: Option<&[u8; 4]>| half.map_or(0, |half| u64::from(u32::from_le_bytes(*half)));
    let wide = half(source.first_chunk()) | half(source.last_chunk()).wrapping_shl(8 * (source.len() as u32 - 4));
    byte(0) | byte(last / 2) | byte(last) | wide
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_is_the_next_bytes_padded_with_zeros() {
        let text: Vec<u8> = (1..=20).collect();
        for length in 0..=text.len() {
            for at in 0..=length {
                let mut input = Input::new(&text[..length], 0);
                input.advance(at);
                let padded: Vec<u8> = text[at..length].iter().copied().chain([0; 8]).collect();
                assert_eq!(input.word().to_le_bytes(), padded[..8], "{at} of {length}");
            }
        }
    }
}
