//! The bytes of a learned frame as steps of one vector each, and the reading of events that fit them.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x32, u8x64};

use super::json::string;
use crate::base::vector::{not_text, window};

const WIDTH: usize = 64;

/// What may vary after a literal.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Hole {
    /// The inside of a string without escapes.
    String,
    Digits,
    Spaces,
}

#[derive(Debug, Clone)]
struct Step {
    /// The literal is at the end, so that it is compared with the bytes that end where it does.
    bytes: [u8; WIDTH],
    length: u8,
    mask: u64,
    then: Option<Hole>,
}

impl Step {
    #[cold]
    #[inline(never)]
    fn ends(&self, input: &[u8]) -> bool {
        input.ends_with(&self.bytes[WIDTH - usize::from(self.length)..])
    }
}

#[derive(Debug, Clone, Default)]
pub(super) struct Pattern {
    steps: Vec<Step>,
    /// How many of them come before the inside of the string that holds the model's text.
    before_text: usize,
    /// The bytes in all its literals.
    length: usize,
}

impl Pattern {
    pub(super) fn clear(&mut self) {
        self.steps.clear();
        self.steps.reserve(8);
        self.length = 0;
    }

    /// Adds a literal, and the hole after it.
    pub(super) fn push(&mut self, literal: &[u8], then: Option<Hole>) {
        let (first, last) = literal.split_at(literal.len().saturating_sub(1) / WIDTH * WIDTH);
        for (part, then) in first.chunks(WIDTH).map(|part| (part, None)).chain([(last, then)]) {
            let mask = !u64::MAX.unbounded_shr(part.len() as u32);
            let mut step = Step { bytes: [0; WIDTH], length: part.len() as u8, mask, then };
            step.bytes[WIDTH - part.len()..].copy_from_slice(part);
            self.steps.push(step);
        }
        self.length += literal.len();
    }

    /// The model's text comes next.
    pub(super) fn push_text(&mut self) {
        self.before_text = self.steps.len();
    }

    /// No event that fits is shorter.
    #[inline(always)]
    pub(super) fn shortest(&self) -> usize {
        self.length
    }

    /// Reads the events that fit at the front of `input`, each at most `longest`, until `enough` bytes are read.
    /// Appends their text to `out`, and returns their length.
    #[inline(always)]
    pub(super) fn read(&self, input: &[u8], longest: usize, enough: usize, out: &mut Vec<u8>) -> usize {
        dispatch!(Level::new(), simd => self.read_events(simd, input, longest, enough, out))
    }

    /// As [`read`](Self::read), if all of `event` is one that fits.
    pub(super) fn read_whole(&self, event: &[u8], out: &mut Vec<u8>) -> bool {
        let kept = out.len();
        let fits = self.read(event, usize::MAX, 1, out) == event.len();
        if !fits {
            out.truncate(kept);
        }
        fits
    }

    #[inline(always)]
    fn read_events<S: Simd>(&self, simd: S, input: &[u8], longest: usize, enough: usize, out: &mut Vec<u8>) -> usize {
        let mut at = 0;
        loop {
            let kept = out.len();
            match self.read_event(simd, input, at, out) {
                // A dialect may look elsewhere when the text is empty.
                Some(end) if out.len() > kept && end - at <= longest => at = end,
                _ => {
                    out.truncate(kept);
                    return at;
                }
            }
            if at >= enough {
                return at;
            }
        }
    }

    /// Returns where the event ends that begins at `at`.
    #[inline(always)]
    fn read_event<S: Simd>(&self, simd: S, input: &[u8], at: usize, out: &mut Vec<u8>) -> Option<usize> {
        let (before, after) = self.steps.split_at_checked(self.before_text)?;
        let at = read_steps(simd, before, input, at)?;
        let at = read_text(simd, input, at, out)?;
        read_steps(simd, after, input, at)
    }
}

#[inline(always)]
fn read_steps<S: Simd>(simd: S, steps: &[Step], input: &[u8], mut at: usize) -> Option<usize> {
    for step in steps {
        at += usize::from(step.length);
        let fits = match input.get(..at)?.last_chunk() {
            Some(bytes) => {
                let literal = u8x64::load_array_ref(simd, &step.bytes);
                !literal.simd_eq(u8x64::load_array_ref(simd, bytes)).to_bitmask() & step.mask == 0
            }
            None => step.ends(&input[..at]),
        };
        fits.then_some(())?;
        at = match step.then {
            None => at,
            // A counter mostly has as many digits as before. Unlike a vector, a loop lets the processor count on that.
            Some(Hole::Digits) => {
                at + input[at..].iter().position(|byte| !byte.is_ascii_digit()).filter(|&count| count > 0)?
            }
            Some(Hole::String) => run_end(simd, Hole::String, input, at)?,
            Some(Hole::Spaces) => run_end(simd, Hole::Spaces, input, at)?,
        };
    }
    Some(at)
}

/// Where a string or a run of spaces ends. Its length is random, so a loop over its bytes would be mispredicted once
/// an event, which costs as much as all the rest.
#[inline(always)]
fn run_end<S: Simd>(simd: S, hole: Hole, input: &[u8], mut at: usize) -> Option<usize> {
    loop {
        let (bytes, skipped) = window::<S, u8x32<S>>(simd, input, at)?;
        let stops = if hole == Hole::Spaces { !bytes.simd_eq(b' ') } else { not_text(bytes) };
        match stops.to_bitmask() >> skipped {
            0 => at += u8x32::<S>::LEN,
            stops => return Some(at + stops.trailing_zeros() as usize),
        }
    }
}

/// Appends the meaning of a string up to its closing quote, and returns where that is.
#[inline(always)]
fn read_text<S: Simd>(simd: S, input: &[u8], mut at: usize, out: &mut Vec<u8>) -> Option<usize> {
    loop {
        at = string::unescape_run::<S, u8x32<S>>(simd, input, at, out);
        if *input.get(at)? == b'"' {
            return Some(at);
        }
        at += read_odd(&input[at..], out)?;
    }
}

/// Takes the escape, or makes the room, that a run has stopped for. Returns how many bytes that took.
#[cold]
#[inline(never)]
fn read_odd(rest: &[u8], out: &mut Vec<u8>) -> Option<usize> {
    out.reserve(WIDTH);
    match rest[0] {
        b'\\' => string::push_escaped(rest, out),
        ..b' ' => None,
        byte => {
            out.push(byte);
            Some(1)
        }
    }
}
