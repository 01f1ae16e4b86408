//! Finds the ways in which a text repeats itself. This runs only once a reply has gone wrong.

use memchr::memmem;
use serde::de::IgnoredAny;

const LOOP_TURNS: usize = 20;
const LOOP_BYTES: usize = 1024;

/// Whether the text ends in one stretch that is repeated 20 times and for 1 KB.
pub(super) fn ends_in_loop(text: &[u8]) -> bool {
    // A comparison goes far only for multiples of a stretch that does repeat, and those are fewer than 20.
    (1..=text.len() / LOOP_TURNS).any(|period| {
        let Some(start) = text.len().checked_sub(LOOP_BYTES.max(period * LOOP_TURNS)) else { return false };
        let tail = &text[start..];
        tail.iter().rev().zip(tail.iter().rev().skip(period)).all(|(later, earlier)| later == earlier)
    })
}

/// Whether the text looks like deltas joined, of which each repeats all of the one before.
pub(super) fn is_cumulative(text: &[u8]) -> bool {
    const LONGEST_FIRST: usize = 256;
    const TRIES: usize = 32;
    let repeats = |piece: &[u8], rest: &[u8]| rest.starts_with(piece);
    (1..=LONGEST_FIRST.min(text.len() / 2)).any(|length| {
        let (first, mut rest) = text.split_at(length);
        if !repeats(first, rest) || first.trim_ascii().is_empty() {
            return false;
        }
        // A delta that adds nothing is the first again.
        for _ in 0..TRIES {
            rest = Some(&rest[length..]).filter(|later| repeats(first, later)).unwrap_or(rest);
        }
        let mut ends = memmem::find_iter(&rest[length..], first).take(TRIES).map(|at| at + length);
        let has_third = ends.any(|end| end > length && repeats(&rest[..end], &rest[end..]));
        has_third || length > 2 && serde_json::from_slice::<IgnoredAny>(rest).is_ok()
    })
}
