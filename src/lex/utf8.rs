//! UTF-8 validation that can stop and go on inside a character.

use crate::base::bytes::HIGH_BITS;

/// How much of a character is still due: a bit offset into a row of [`NEXT`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Utf8(u8);

const BOUNDARY: u64 = 0;
const INVALID: u64 = 6;
const ONE_DUE: u64 = 12;
const TWO_DUE: u64 = 18;
const THREE_DUE: u64 = 24;
// After these lead bytes the second byte has a narrower range (RFC 3629, section 4).
const AFTER_E0: u64 = 30;
const AFTER_ED: u64 = 36;
const AFTER_F0: u64 = 42;
const AFTER_F4: u64 = 48;

/// For each byte, the next state from every state, six bits each, so that a step is one shift.
static NEXT: [u64; 256] = {
    let mut rows = [0; 256];
    let mut byte = 0;
    while byte < 256 {
        let mut state = BOUNDARY;
        while state <= AFTER_F4 {
            rows[byte] |= next(state, byte as u8) << state;
            state += 6;
        }
        byte += 1;
    }
    rows
};

const fn next(state: u64, byte: u8) -> u64 {
    match (state, byte) {
        // Padding: a real zero byte ends a run of text before it comes here.
        (_, 0) => state,
        (BOUNDARY, 0x01..=0x7F) | (ONE_DUE, 0x80..=0xBF) => BOUNDARY,
        (BOUNDARY, 0xC2..=0xDF) | (TWO_DUE, 0x80..=0xBF) | (AFTER_E0, 0xA0..=0xBF) | (AFTER_ED, 0x80..=0x9F) => ONE_DUE,
        (BOUNDARY, 0xE0) => AFTER_E0,
        (BOUNDARY, 0xED) => AFTER_ED,
        (BOUNDARY, 0xE1..=0xEF) | (THREE_DUE, 0x80..=0xBF) | (AFTER_F0, 0x90..=0xBF) | (AFTER_F4, 0x80..=0x8F) => {
            TWO_DUE
        }
        (BOUNDARY, 0xF0) => AFTER_F0,
        (BOUNDARY, 0xF4) => AFTER_F4,
        (BOUNDARY, 0xF1..=0xF3) => THREE_DUE,
        _ => INVALID,
    }
}

impl Utf8 {
    pub(super) const BOUNDARY: Self = Self(BOUNDARY as u8);

    /// As [`after`](Self::after), and quick for ASCII.
    #[inline(always)]
    pub(super) fn after_text(self, word: u64) -> Option<Self> {
        if (word & HIGH_BITS) | u64::from(self.0) == BOUNDARY { Some(self) } else { self.after(word) }
    }

    /// The state after the bytes of `word`, in which zeros count for nothing; `None` if they are invalid.
    #[inline(always)]
    pub(super) fn after(self, word: u64) -> Option<Self> {
        let step = |state: u64, &byte: &u8| NEXT[usize::from(byte)].wrapping_shr(state as u32);
        let state = word.to_le_bytes().iter().fold(u64::from(self.0), step) & 63;
        (state != INVALID).then_some(Self(state as u8))
    }

    /// How many bytes of an invalid `word` come before the first that cannot be.
    #[cold]
    pub(super) fn valid_length(self, word: u64) -> usize {
        (1..8).take_while(|length| self.after(word & ((1 << (8 * length)) - 1)).is_some()).count()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_the_standard_library() {
        let edges = [0x41, 0x7F, 0x80, 0x8F, 0x90, 0x9F, 0xA0, 0xBF, 0xC0, 0xC2, 0xE0];
        for lead in 1..=255 {
            for rest in 0..edges.len().pow(3) {
                let bytes = [lead, edges[rest % 11], edges[rest / 11 % 11], edges[rest / 121]];
                let wanted = match std::str::from_utf8(&bytes) {
                    Ok(_) => Some(true),
                    Err(error) => error.error_len().is_none().then_some(false),
                };
                let state = Utf8::BOUNDARY.after(u64::from(u32::from_le_bytes(bytes)));
                assert_eq!(state.map(|state| state == Utf8::BOUNDARY), wanted, "{bytes:x?}");
            }
        }
    }
}
