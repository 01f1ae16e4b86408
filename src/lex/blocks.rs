//! The text of a long string and its commonest escapes, a block at a time.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64};

use super::input::BLOCK;
use crate::base::escapes::unicode_escape;
use crate::base::vector::{Unescaped, before, not_text, unescape};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Run {
    pub(super) read: usize,
    pub(super) written: usize,
    /// Whether it had a `\t`, or a `\n` or `\r` before a lower-case letter.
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
    let (mut read, mut stops) = (0, 0);
    for (block, out) in text.as_chunks().0.iter().zip(room.as_chunks_mut().0) {
        stops = copy_block(simd, block, out);
        if stops != 0 {
            break;
        }
        read += BLOCK;
    }
    // The last block is moved back, and so copies some bytes again.
    if stops == 0
        && let Some(start) = text.len().checked_sub(BLOCK).filter(|&start| start < read)
        && let (Some(block), Some(out)) = (text.last_chunk(), block_at(room, start))
    {
        stops = copy_block(simd, block, out);
        read = if stops == 0 { text.len() } else { start };
    }
    read += stops.trailing_zeros() as usize % BLOCK;
    match text.get(read) {
        Some(b'\\') => copy_escaped(simd, text, room, read),
        _ => Run { read, written: read, is_doubtful: false },
    }
}

/// Returns a bit for each byte that is not plain text.
#[inline(always)]
fn copy_block<S: Simd>(simd: S, block: &[u8; BLOCK], out: &mut [u8; BLOCK]) -> u64 {
    let bytes = u8x64::load_array_ref(simd, block);
    bytes.store_array(out);
    not_text(bytes).to_bitmask()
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
        doubts |= letters & before(stops) & bytes.simd_eq(b't').to_bitmask();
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
