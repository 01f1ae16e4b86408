//! What the lexer and the wire both ask of JSON's bytes, eight at a time in a little-endian word.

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

/// How many bytes come before the first one with a bit set in `flags`.
#[inline(always)]
pub(crate) fn bytes_before(flags: u64) -> usize {
    flags.trailing_zeros() as usize / 8
}

/// The byte that each short escape stands for, or zero.
pub(crate) static SHORT_ESCAPES: [u8; 256] = {
    let mut table = [0; 256];
    let (letters, bytes) = (b"\"\\/bfnrt", b"\"\\/\x08\x0C\n\r\t");
    let mut index = 0;
    while index < letters.len() {
        table[letters[index] as usize] = bytes[index];
        index += 1;
    }
    table
};
