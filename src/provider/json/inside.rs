//! Finds where a string of an envelope ends, without decoding it.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x16, u8x64};

use crate::base::vector::{BASELINE, before, escaped_by, window};

/// How a string goes on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Inside {
    /// Where its closing quote is. If it is open, the length of the text, or one more if that ends in half an escape.
    pub(crate) end: usize,
    pub(crate) has_escapes: bool,
}

/// Reads the inside of a string from `at` on, which is not within an escape.
#[inline(always)]
pub(crate) fn inside(text: &[u8], at: usize) -> Inside {
    match text.get(at..).and_then(<[u8]>::first_chunk).map(quotes_and_backslashes) {
        Some((quotes, backslashes)) if quotes.trailing_zeros() < backslashes.trailing_zeros() => {
            Inside { end: at + quotes.trailing_zeros() as usize, has_escapes: false }
        }
        _ => long_inside(text, at),
    }
}

#[inline(never)]
fn long_inside(text: &[u8], at: usize) -> Inside {
    dispatch!(Level::new(), simd => scan_inside(simd, text, at))
}

#[inline(always)]
fn scan_inside<S: Simd>(simd: S, text: &[u8], mut at: usize) -> Inside {
    let mut has_escapes = false;
    while let Some((bytes, skipped)) = window::<S, u8x64<S>>(simd, text, at) {
        let (quotes, backslashes) =
            (bytes.simd_eq(b'"').to_bitmask() >> skipped, bytes.simd_eq(b'\\').to_bitmask() >> skipped);
        let escaped = escaped_by(backslashes);
        let ends = quotes & !escaped;
        has_escapes |= backslashes & before(ends) != 0;
        if ends != 0 {
            return Inside { end: at + ends.trailing_zeros() as usize, has_escapes };
        }
        at += u8x64::<S>::LEN - skipped + ((backslashes & !escaped) << skipped >> 63) as usize;
    }
    while let Some(&byte) = text.get(at).filter(|&&byte| byte != b'"') {
        has_escapes |= byte == b'\\';
        at += 1 + usize::from(byte == b'\\');
    }
    Inside { end: at, has_escapes }
}

#[inline(always)]
fn quotes_and_backslashes(bytes: &[u8; 16]) -> (u64, u64) {
    dispatch!(BASELINE, simd => {
        let bytes = u8x16::load_array_ref(simd, bytes);
        (bytes.simd_eq(b'"').to_bitmask(), bytes.simd_eq(b'\\').to_bitmask())
    })
}
