//! What several stages ask of the inside of a JSON string, a vector at a time.

use fearless_simd::prelude::*;
use fearless_simd::{Level, mask8x16, u8x16, u8x64};

use crate::base::bytes::ONES;
use crate::base::escapes::SHORT_ESCAPES;

/// The vector instructions that need no test at run time, and so no call.
pub(crate) const BASELINE: Level = Level::baseline();

/// The escapes of control characters that are read here. With `\"` and `\\`, they are nearly all that models write.
const LETTERS: [u8; 3] = *b"nrt";

/// A vector of the input from `at` on, and how many bytes before `at` it begins: near the end it is moved back.
#[inline(always)]
pub(crate) fn window<S: Simd, V: SimdBase<S, Element = u8>>(simd: S, input: &[u8], at: usize) -> Option<(V, usize)> {
    let start = at.min(input.len().checked_sub(V::LEN)?);
    (at < input.len()).then_some(())?;
    Some((V::from_slice(simd, input.get(start..)?.get(..V::LEN)?), at - start))
}

/// Quotes, backslashes and control characters.
#[inline(always)]
pub(crate) fn not_text<S: Simd, V: SimdBase<S, Element = u8>>(bytes: V) -> V::Mask {
    bytes.simd_eq(b'"') | bytes.simd_eq(b'\\') | bytes.simd_le(0x1F)
}

/// The bytes that a backslash escapes, as bits, given those of the backslashes. The first byte is not escaped.
#[inline(always)]
pub(crate) fn escaped_by(backslashes: u64) -> u64 {
    const ODD: u64 = ONES * 0xAA;
    // The borrow runs along each row of backslashes, and leaves every second byte of it set (as in simdjson).
    ((backslashes << 1 | ODD).wrapping_sub(backslashes) ^ ODD) ^ backslashes
}

/// A vector without its escapes. Its masks have a bit for each byte as it was spelled.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Unescaped<V> {
    /// Each byte or, if it is escaped, its meaning.
    meanings: V,
    /// The bytes that are no backslash of an escape.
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
    let meanings = V::Mask::from_bitmask(simd, escaped).select(meanings, bytes);
    Unescaped { meanings, kept, letters, controls, stops }
}

impl<V: Copy> Unescaped<V> {
    /// The meaning, which is right up to the first stop.
    #[inline(always)]
    pub(crate) fn meaning<S: Simd>(&self, simd: S) -> V
    where
        V: SimdBase<S, Element = u8>,
    {
        self.meanings.compress(V::Mask::from_bitmask(simd, self.kept))
    }
}

impl<S: Simd> Unescaped<u8x64<S>> {
    /// Writes the [meaning](Self::meaning). Narrower vectors are quicker stored one by one than joined.
    #[inline(always)]
    pub(crate) fn store(&self, simd: S, out: &mut [u8; 64]) {
        if S::u8s::LEN == 64 {
            return self.meaning(simd).store_array(out);
        }
        for (at, part) in [0, 16, 32, 48].into_iter().zip(self.meanings.as_slice().chunks_exact(16)) {
            let part = u8x16::from_slice(simd, part).compress(mask8x16::from_bitmask(simd, self.kept >> at));
            part.store_slice(&mut out[(self.kept & ((1 << at) - 1)).count_ones() as usize..][..16]);
        }
    }
}

/// The bits before the first that is set.
#[inline(always)]
pub(crate) fn before(stops: u64) -> u64 {
    !stops & stops.wrapping_sub(1)
}

#[cfg(test)]
mod tests {
    use fearless_simd::dispatch;

    use super::*;

    /// The meaning of a text up to its first stop, and where that is.
    fn byte_by_byte(text: &[u8]) -> (Vec<u8>, usize) {
        let (mut meaning, mut rest) = (Vec::new(), text);
        loop {
            rest = match rest {
                [b'\\', letter @ (b'"' | b'\\' | b'n' | b'r' | b't'), rest @ ..] => {
                    meaning.push(SHORT_ESCAPES[usize::from(*letter)]);
                    rest
                }
                [] | [b'"' | b'\\' | 0..b' ', ..] => return (meaning, text.len() - rest.len()),
                [byte, rest @ ..] => {
                    meaning.push(*byte);
                    rest
                }
            };
        }
    }

    #[test]
    fn every_level_of_this_processor_decodes_as_a_loop_does() {
        let mut levels = vec![BASELINE, Level::new()];
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        levels.extend(
            [Level::new().as_sse4_2().map(Level::Sse4_2), Level::new().as_avx2().map(Level::Avx2)]
                .into_iter()
                .flatten(),
        );
        let mut rng = fastrand::Rng::with_seed(1);
        for (_, &level) in (0..20_000).zip(levels.iter().cycle()) {
            let usual: [&[u8]; 8] = [b"\\n", b"\\t", b"\\r", b"\\\"", b"\\\\", b"n", b"x", b"\xE4"];
            let mut text = Vec::new();
            while text.len() < 64 {
                match rng.u8(..40) {
                    0 => text.push(rng.u8(..)),
                    1 => text.push(b"\"\\"[rng.usize(..2)]),
                    _ => text.extend(usual[rng.usize(..usual.len())]),
                }
            }
            let (text, skipped) = (&text[..64], rng.usize(..64).saturating_sub(32));
            let found = dispatch!(level, simd => {
                let unescaped @ Unescaped { kept, stops, .. } = unescape(simd, u8x64::from_slice(simd, text), skipped);
                let (length, mut stored) = ((kept & before(stops)).count_ones() as usize, [0; 64]);
                unescaped.store(simd, &mut stored);
                assert_eq!(stored[..length], unescaped.meaning(simd).as_slice()[..length]);
                (stored[..length].to_vec(), stops.trailing_zeros() as usize - skipped)
            });
            assert_eq!(found, byte_by_byte(&text[skipped..]), "{level:?} from {skipped}: {}", text.escape_ascii());
        }
    }
}
