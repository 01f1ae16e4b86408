//! Decodes a vector's worth of the inside of a JSON string, for the lexer and for the wire.

use fearless_simd::prelude::*;

use crate::bytes::{SHORT_ESCAPES, escaped_by};

/// The escapes of control characters that are read here. With `\"` and `\\`, they are nearly all that models write.
const LETTERS: [u8; 3] = *b"nrt";

/// Its masks have a bit for each byte as it was spelled.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Unescaped<V> {
    /// The meaning, which is right up to the first stop.
    pub(crate) meaning: V,
    /// The bytes that each stand for one of `meaning`.
    pub(crate) kept: u64,
    /// The letters in escapes of control characters.
    pub(crate) letters: u64,
    pub(crate) controls: u64,
    /// The closing quote, control characters, and the backslash of any escape that is not read or not whole.
    pub(crate) stops: u64,
}

/// The inside of the string begins, or goes on between two escapes, after the first `skipped` bytes.
#[inline(always)]
pub(crate) fn unescape<S: Simd, V: SimdBase<S, Element = u8>>(simd: S, bytes: V, skipped: usize) -> Unescaped<V> {
    let inside = u64::MAX << skipped;
    let (quotes, backslashes) = (bytes.simd_eq(b'"').to_bitmask(), bytes.simd_eq(b'\\').to_bitmask() & inside);
    let (escaped, controls) = (escaped_by(backslashes), bytes.simd_le(0x1F).to_bitmask());
    let (mut meanings, mut letters) = (bytes, V::Mask::splat(simd, false));
    for letter in LETTERS {
        meanings = bytes.simd_eq(letter).select(V::simd_from(simd, SHORT_ESCAPES[usize::from(letter)]), meanings);
        letters |= bytes.simd_eq(letter);
    }
    let (escapes, letters) = (backslashes & !escaped, letters.to_bitmask() & escaped);
    let other_escapes = escapes & !((letters | quotes | backslashes) >> 1);
    let (kept, stops) = (inside & !escapes, inside & (quotes & !escaped | controls | other_escapes));
    let meaning =
        V::Mask::from_bitmask(simd, escaped).select(meanings, bytes).compress(V::Mask::from_bitmask(simd, kept));
    Unescaped { meaning, kept, letters, controls, stops }
}

/// The bits before the first that is set.
#[inline(always)]
pub(crate) fn before(stops: u64) -> u64 {
    !stops & stops.wrapping_sub(1)
}
