//! The text of a long string and its commonest escapes, a block at a time.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64};

use super::input::BLOCK;
use crate::escapes::unicode_escape;
use crate::vector::{Unescaped, before, not_text, unescape};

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
    // The last block is moved back, and so copies some bytes again.
    while let Some(start) = text.len().checked_sub(BLOCK).map(|last| read.min(last)).filter(|_| read < text.len())
        && let (Some(block), Some(out)) = (text[start..].first_chunk(), block_at(room, start))
    {
        let bytes = u8x64::load_array_ref(simd, block);
        bytes.store_array(out);
        let stops = not_text(bytes).to_bitmask();
        if stops != 0 {
            read = start + stops.trailing_zeros() as usize;
            if text[read] == b'\\' {
                return copy_escaped(simd, text, room, read);
            }
            break;
        }
        read = start + BLOCK;
    }
    Run { read, written: read, is_doubtful: false }
}

#[inline(always)]
fn copy_escaped<S: Simd>(simd: S, text: &[u8], room: &mut [u8], start: usize) -> Run {
    let (mut read, mut written, mut doubts) = (start, start, 0);
    while let (Some(block), Some(out)) = (text.get(read..).and_then(<[u8]>::first_chunk), block_at(room, written)) {
        let bytes = u8x64::load_array_ref(simd, block);
        if !not_text(bytes).any_true() {
            bytes.store_array(out);
            (read, written) = (read + BLOCK, written + BLOCK);
            continue;
        }
        let unescaped @ Unescaped { kept, letters, controls, stops, .. } = unescape(simd, bytes, 0);
        unescaped.store(simd, out);
        // Whether the escape of a control character is doubtful shows only at the byte after it.
        let stops = stops | letters >> 1 & (controls >> 2 | 1 << (BLOCK - 2));
        doubts |= (letters & before(stops)) << 1 & (bytes - b'a').simd_lt(26).to_bitmask();
        written += (kept & before(stops)).count_ones() as usize;
        if stops == 0 {
            read += BLOCK;
            continue;
        }
        read += stops.trailing_zeros() as usize;
        let stopped_at = read;
        while let Some(character) = unicode_escape(&text[read..])
            && let Some(out) = room.get_mut(written..written + 4)
        {
            written += character.encode_utf8(out).len();
            read += 6 * character.len_utf16();
        }
        // An escape at the very end of the block may only lack the bytes after it.
        if read == stopped_at && stops << 2 != 0 {
            break;
        }
    }
    Run { read, written, is_doubtful: doubts != 0 }
}

#[inline(always)]
fn block_at(room: &mut [u8], at: usize) -> Option<&mut [u8; BLOCK]> {
    room.get_mut(at..)?.first_chunk_mut()
}
