//! Decodes the strings of an envelope.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64};

use crate::base::escapes::{SHORT_ESCAPES, unicode_escape, unit};
use crate::base::vector::{self, Unescaped, before, window};

/// Appends the meaning of the inside of a string from `at` on, a vector at a time, up to anything that needs a closer
/// look. Returns where that is. It needs a vector of input, and as much spare capacity.
#[inline(always)]
pub(crate) fn unescape_run<S: Simd, V: SimdBase<S, Element = u8>>(
    simd: S,
    input: &[u8],
    mut at: usize,
    out: &mut Vec<u8>,
) -> usize {
    while let Some((bytes, skipped)) = window::<S, V>(simd, input, at) {
        let unescaped @ Unescaped { kept, stops, .. } = vector::unescape(simd, bytes, skipped);
        let (length, taken) = (out.len(), before(stops) & u64::MAX >> (64 - V::LEN));
        if out.capacity() - length < V::LEN {
            break;
        }
        out.extend_from_slice(unescaped.meaning(simd).as_slice());
        out.truncate(length + (kept & taken).count_ones() as usize);
        if stops != 0 {
            return at + (stops >> skipped).trailing_zeros() as usize;
        }
        at += V::LEN - skipped;
    }
    at
}

/// Appends the character whose escape opens `text`, and gives the length of that escape.
#[inline]
pub(crate) fn push_escaped(text: &[u8], out: &mut Vec<u8>) -> Option<usize> {
    if let meaning @ 1.. = SHORT_ESCAPES[usize::from(*text.get(1)?)] {
        out.push(meaning);
        return Some(2);
    }
    let character = unicode_escape(text)?;
    out.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
    Some(6 * character.len_utf16())
}

/// Appends the meaning of a string, given without its quotes.
///
/// An escape with no meaning, such as a lone surrogate, is kept as spelled, so that the reader of the text names it.
/// If one at the very end is only the first part of a character, it is left out and returned.
pub(crate) fn unescape<'a>(spelling: &'a [u8], out: &mut Vec<u8>) -> &'a [u8] {
    out.reserve(spelling.len() + 64);
    dispatch!(Level::new(), simd => unescape_all(simd, spelling, out))
}

#[inline(always)]
fn unescape_all<'a, S: Simd>(simd: S, spelling: &'a [u8], out: &mut Vec<u8>) -> &'a [u8] {
    let mut at = 0;
    loop {
        at = unescape_run::<S, u8x64<S>>(simd, spelling, at, out);
        let rest = &spelling[at..];
        let Some(&byte) = rest.first() else { return rest };
        at += match (byte == b'\\').then(|| push_escaped(rest, out)) {
            Some(Some(length)) => length,
            Some(None) if is_unfinished(rest) => return rest,
            _ => {
                out.push(byte);
                1
            }
        };
    }
}

fn is_unfinished(escape: &[u8]) -> bool {
    let rest = if matches!(unit(escape), Some(0xD800..0xDC00)) { &escape[6..] } else { escape };
    match rest {
        [] | [b'\\'] => true,
        [b'\\', b'u', digits @ ..] => digits.len() < 4 && digits.iter().all(u8::is_ascii_hexdigit),
        _ => false,
    }
}

/// The meaning of a whole string.
#[cold]
pub(crate) fn decode(spelling: &[u8]) -> Vec<u8> {
    let mut decoded = Vec::new();
    let unfinished = unescape(spelling, &mut decoded);
    decoded.extend_from_slice(unfinished);
    decoded
}
