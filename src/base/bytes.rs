//! Tests on JSON's bytes that several stages share. Most look at eight at a time, in a little-endian word.

use std::hint::select_unpredictable;

pub(crate) const ONES: u64 = u64::from_le_bytes([0x01; 8]);
pub(crate) const HIGH_BITS: u64 = ONES * 0x80;

/// Sets the high bit of the first byte below `bound`, and of none before it.
#[inline(always)]
pub(crate) fn first_below(word: u64, bound: u8) -> u64 {
    word.wrapping_sub(ONES * u64::from(bound)) & !word & HIGH_BITS
}

/// Sets the high bit of the first byte equal to `byte`, and of none before it.
#[inline(always)]
pub(crate) fn first_equal(word: u64, byte: u8) -> u64 {
    first_below(word ^ (ONES * u64::from(byte)), 1)
}

/// Sets the high bit of the first byte that is no digit, and of none before it.
#[inline(always)]
pub(crate) fn non_digits(word: u64) -> u64 {
    let values = word ^ (ONES * u64::from(b'0'));
    (values | values.wrapping_add(ONES * (0x80 - 10))) & HIGH_BITS
}

/// How many bytes come before the first one with a bit set in `flags`.
#[inline(always)]
pub(crate) fn bytes_before(flags: u64) -> usize {
    flags.trailing_zeros() as usize / 8
}

#[inline(always)]
pub(crate) fn is_continuation(byte: u8) -> bool {
    byte & 0xC0 == 0x80
}

/// UTF-8 without a last character that lacks bytes.
#[inline]
pub(crate) fn whole_characters(text: &[u8]) -> &[u8] {
    if text.last().is_none_or(u8::is_ascii) {
        return text;
    }
    match text.iter().rev().take(3).position(|&byte| !is_continuation(byte)) {
        Some(after) if text[text.len() - 1 - after].leading_ones() as usize > after + 1 => {
            &text[..text.len() - 1 - after]
        }
        _ => text,
    }
}

/// Loads fewer than eight bytes as a word. The processor cannot predict how many, so this does not branch on that.
#[inline(always)]
pub(crate) fn short_word(bytes: &[u8]) -> u64 {
    let Some(last) = bytes.len().checked_sub(1) else { return 0 };
    let byte = |index: usize| u64::from(bytes[index]).wrapping_shl(8 * index as u32);
    let source: &[u8] = select_unpredictable(last >= 3, bytes, &[0; 4]);
    let half = |half: Option<&[u8; 4]>| half.map_or(0, |half| u64::from(u32::from_le_bytes(*half)));
    let wide = half(source.first_chunk()) | half(source.last_chunk()).wrapping_shl(8 * (source.len() as u32 - 4));
    byte(0) | byte(last / 2) | byte(last) | wide
}

/// A table that tells of each byte whether it is one of these.
pub(crate) const fn byte_set(mut bytes: &[u8]) -> [bool; 256] {
    let mut table = [false; 256];
    while let [byte, rest @ ..] = bytes {
        (table[*byte as usize], bytes) = (true, rest);
    }
    table
}
