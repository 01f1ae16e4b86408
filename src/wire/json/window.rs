//! Measures short runs of bytes without branching on them. Their lengths are random, so a loop would be mispredicted
//! once an event, which costs as much as all the rest.

use wide::u8x16;

const WIDTH: usize = 16;

/// Up to 16 bytes of an input, for questions that are answered with one bit a byte.
#[derive(Clone, Copy)]
struct Window {
    bytes: u8x16,
    /// Near the end of the input, the window is moved back by so many bytes.
    skipped: usize,
}

impl Window {
    #[inline(always)]
    fn at(input: &[u8], at: usize) -> Option<Self> {
        let start = at.min(input.len().checked_sub(WIDTH)?);
        (at < input.len()).then_some(Self { bytes: u8x16::new(*input[start..].first_chunk()?), skipped: at - start })
    }

    #[inline(always)]
    fn equal(self, byte: u8) -> u32 {
        self.bytes.cmp_eq(u8x16::splat(byte)).move_mask() as u32 >> self.skipped
    }

    #[inline(always)]
    fn controls(self) -> u32 {
        self.bytes.min(u8x16::splat(b' ' - 1)).cmp_eq(self.bytes).move_mask() as u32 >> self.skipped
    }
}

/// Where the string ends whose inside begins at `at`: at its closing quote, or at a control character.
#[inline(always)]
pub(crate) fn string_end(input: &[u8], mut at: usize) -> Option<usize> {
    const ODD: u32 = 0xAAAA_AAAA;
    loop {
        let window = Window::at(input, at)?;
        let backslashes = window.equal(b'\\');
        // The borrow runs along each row of backslashes, and leaves every second byte of it set (as in simdjson).
        let escaped = ((backslashes << 1 | ODD).wrapping_sub(backslashes) ^ ODD) ^ backslashes;
        let ends = window.equal(b'"') & !escaped | window.controls();
        if ends != 0 {
            return Some(at + ends.trailing_zeros() as usize);
        }
        at += WIDTH - (escaped >> WIDTH & 1) as usize;
    }
}

/// Where the spaces end that begin at `at`.
#[inline(always)]
pub(crate) fn spaces_end(input: &[u8], mut at: usize) -> Option<usize> {
    loop {
        let length = Window::at(input, at)?.equal(b' ').trailing_ones() as usize;
        at += length;
        if length < WIDTH {
            return Some(at);
        }
    }
}
