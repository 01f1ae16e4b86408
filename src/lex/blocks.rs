//! The text of a long string and its commonest escapes, a block at a time.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, mask8x64, u8x64};

use super::input::BLOCK;
use crate::bytes::{SHORT_ESCAPES, escaped_by};

/// The escapes of control characters that are read here. With `\"` and `\\`, they are nearly all that models write.
const LETTERS: [u8; 3] = *b"nrt";

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Run {
    pub(super) read: usize,
    pub(super) written: usize,
    /// Whether a lower-case letter followed the escape of a control character.
    pub(super) is_doubtful: bool,
}

/// Decodes the inside of a string in double quotes into `room`, up to anything that needs a closer look.
#[inline(always)]
pub(super) fn decode(text: &[u8], room: &mut [u8]) -> Run {
    dispatch!(Level::new(), simd => copy_plain(simd, text, room))
}

/// Most strings have no escape, and are spared the search for them.
#[inline(always)]
fn copy_plain<S: Simd>(simd: S, text: &[u8], room: &mut [u8]) -> Run {
    let mut read = 0;
    while let (Some(block), Some(out)) = (text.get(read..).and_then(<[u8]>::first_chunk), block_at(room, read)) {
        let bytes = u8x64::load_array_ref(simd, block);
        bytes.store_array(out);
        let stops = (bytes.simd_eq(b'"') | bytes.simd_eq(b'\\') | bytes.simd_le(0x1F)).to_bitmask();
        if stops != 0 {
            let length = stops.trailing_zeros() as usize;
            read += length;
            if block[length] == b'\\' {
                return unescape(simd, text, room, read);
            }
            break;
        }
        read += BLOCK;
    }
    Run { read, written: read, is_doubtful: false }
}

#[inline(always)]
fn unescape<S: Simd>(simd: S, text: &[u8], room: &mut [u8], start: usize) -> Run {
    let (mut read, mut written, mut doubts) = (start, start, 0);
    while let (Some(block), Some(out)) = (text.get(read..).and_then(<[u8]>::first_chunk), block_at(room, written)) {
        let bytes = u8x64::load_array_ref(simd, block);
        let (quotes, backslashes) = (bytes.simd_eq(b'"').to_bitmask(), bytes.simd_eq(b'\\').to_bitmask());
        let controls = bytes.simd_le(0x1F).to_bitmask();
        let escaped = escaped_by(backslashes);
        let (mut meanings, mut letters) = (bytes, mask8x64::splat(simd, false));
        for letter in LETTERS {
            meanings = bytes.simd_eq(letter).select(u8x64::splat(simd, SHORT_ESCAPES[usize::from(letter)]), meanings);
            letters |= bytes.simd_eq(letter);
        }
        let (escapes, letters) = (backslashes & !escaped, letters.to_bitmask() & escaped);
        let decoded = mask8x64::from_bitmask(simd, escaped).select(meanings, bytes);
        decoded.compress(mask8x64::from_bitmask(simd, !escapes)).store_array(out);

        let other_escapes = escapes & !((letters | quotes | backslashes) >> 1);
        // Whether the escape of a control character is doubtful shows only at the byte after it.
        let unjudged = letters >> 1 & (controls >> 2 | 1 << (BLOCK - 2));
        let stops = quotes & !escaped | controls | other_escapes | unjudged;
        let taken = !stops & stops.wrapping_sub(1);
        doubts |= (letters & taken) << 1 & (bytes - b'a').simd_lt(26).to_bitmask();
        written += (taken & !escapes).count_ones() as usize;
        if stops == 0 {
            read += BLOCK;
            continue;
        }
        read += stops.trailing_zeros() as usize;
        // An escape at the very end of the block may only lack the bytes after it.
        if stops << 2 != 0 {
            break;
        }
    }
    Run { read, written, is_doubtful: doubts != 0 }
}

#[inline(always)]
fn block_at(room: &mut [u8], at: usize) -> Option<&mut [u8; BLOCK]> {
    room.get_mut(at..)?.first_chunk_mut()
}
