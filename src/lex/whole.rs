//! The fast path for whole tokens: those that a long chunk holds from their first byte to their last.
//!
//! One vector comparison finds such a token's end, and the sink takes it in one step. A token with anything odd in it,
//! or one that the sink declines, is left to be read piece by piece.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, u8x16};

use super::blocks;
use super::input::{BLOCK, Input};
use super::number::{ENDS_NUMBER, Phase};
use super::structure::LITERALS;
use super::{Exit, Flow, Lexer, Sink, State, Step, Validated};
use crate::base::kind::Spelling;
use crate::base::name::{Short, WINDOW};
use crate::base::vector::{BASELINE, not_text};

const HALF: usize = WINDOW / 2;

/// How far a string is read in the hope that it is whole. If it is not, that much is read again.
const LONGEST: usize = 1024;

/// Leaves the next token to be read piece by piece.
#[inline(always)]
pub(super) fn decline() -> Exit {
    // This cold call, which cannot be optimized away, tells the compiler which way to lay out each branch before it.
    #[cold]
    #[inline(never)]
    fn rarely() {
        std::hint::black_box(());
    }
    rarely();
    Exit::Declined
}

impl Lexer {
    #[inline(always)]
    pub(super) fn whole_key<S: Sink>(&mut self, input: &mut Input<'_>, sink: &mut S) -> Option<Step> {
        let block = input.block()?;
        let window: &[u8; WINDOW] = block[1..].first_chunk()?;
        if let Some(length) = sink.expected_key(Validated::new(window)) {
            (self.token, input.state) = (input.offset(), State::Value);
            input.advance(length + 3);
            return Some(Ok(()));
        }
        // Most keys end in the first half, and their names need less code.
        let flow = match stops(&window[..HALF]) {
            0 => input.apart(|input| self.long_key(block, input, &mut sink.apart()))?,
            stops => self.take_key(short_string(block, stops)?, input, sink)?,
        };
        input.state = State::Colon;
        Some(flow.map_err(Into::into).and_then(|()| sink.takes_whole().then_some(()).ok_or_else(decline)))
    }

    #[inline(never)]
    fn long_key<S: Sink>(&mut self, block: &[u8; BLOCK], input: &mut Input<'_>, sink: &mut S) -> Option<Flow> {
        self.take_key(short_string(block, stops(&block[1 + HALF..][..HALF]) << HALF)?, input, sink)
    }

    #[inline(always)]
    fn take_key<S: Sink>(&mut self, key: Validated<Short<'_>>, input: &mut Input<'_>, sink: &mut S) -> Option<Flow> {
        let flow = sink.whole_key(key)?;
        self.token = input.offset();
        input.advance(key.length + 2);
        Some(flow)
    }

    #[inline(always)]
    pub(super) fn whole_string<S: Sink>(&mut self, input: &mut Input<'_>, sink: &mut S) -> Option<()> {
        let block = input.block()?;
        match short_string(block, stops(&block[1..][..HALF]) | stops(&block[1 + HALF..][..HALF]) << HALF) {
            Some(string) => {
                sink.whole_string(string)?;
                self.take_value(string.length + 2, input);
            }
            None => self.take_value(long_string(&input.rest()[1..], sink)? + 2, input),
        }
        self.string_end = input.offset();
        Some(())
    }

    #[inline(always)]
    pub(super) fn whole_number<S: Sink>(&mut self, input: &mut Input<'_>, sink: &mut S) -> Option<()> {
        let (number, spelling) = short_number(input)?;
        sink.whole_number(Validated::new(number), spelling)?;
        self.take_value(number.length, input);
        Some(())
    }

    #[inline(always)]
    pub(super) fn whole_literal<S: Sink>(&mut self, input: &mut Input<'_>, sink: &mut S) -> Option<()> {
        let block = input.block()?;
        let &(literal, spelling) = LITERALS[..3].iter().find(|(_, spelling)| block.starts_with(spelling.as_bytes()))?;
        sink.whole_literal(literal)?;
        self.take_value(spelling.len(), input);
        Some(())
    }

    #[inline(always)]
    fn take_value(&mut self, length: usize, input: &mut Input<'_>) {
        (self.token, input.state) = (input.offset(), State::AfterValue);
        input.advance(length);
    }
}

/// Offers the string whose inside opens `text`, and returns the length of its spelling.
#[inline(always)]
fn long_string<S: Sink>(text: &[u8], sink: &mut S) -> Option<usize> {
    let mut read = 0;
    sink.written_string(Validated::new(|room: &mut [u8]| {
        let run = blocks::decode(&text[..text.len().min(LONGEST)], room);
        read = run.read;
        (text.get(read) == Some(&b'"')).then_some(run.written)
    }))?;
    Some(read)
}

/// A bit for each of half a window's bytes that is not plain text.
#[inline(always)]
fn stops(half: &[u8]) -> u32 {
    dispatch!(BASELINE, simd => not_text(u8x16::from_slice(simd, half)).to_bitmask() as u16).into()
}

/// The text after the quote that opens a block, if a window holds it and the closing quote is its first stop.
#[inline(always)]
fn short_string(block: &[u8; BLOCK], stops: u32) -> Option<Validated<Short<'_>>> {
    let (window, length) = (block[1..].first_chunk()?, stops.trailing_zeros() as usize);
    (block[1 + length] == b'"').then_some(Validated::new(Short { window, length }))
}

/// The next number, if it ends soon, is well formed and has no exponent of more than two digits.
#[inline(always)]
fn short_number<'a>(input: &Input<'a>) -> Option<(Short<'a>, Spelling)> {
    let window = input.block()?.first_chunk()?;
    let digits =
        |half| dispatch!(BASELINE, simd => (u8x16::from_slice(simd, half) - b'0').simd_le(9).to_bitmask() as u32);
    let (sign, first) = (usize::from(window[0] == b'-'), digits(&window[..HALF]));
    let end = (first | sign as u32).trailing_ones() as usize;
    let (phase, count) = Phase::Start.after_digits(window[sign], end - sign);
    (phase != Phase::Start && count == end - sign).then_some(())?;
    let all = || first | digits(&window[HALF..]) << HALF;
    let (phase, length) = match *window.get(end)? {
        next if ENDS_NUMBER[usize::from(next)] => return Some((Short { window, length: end }, Spelling::Integer)),
        b'.' => next_part(Phase::Integer, b'.', all(), end)?,
        _ => (Phase::Integer, end),
    };
    let spelling = phase.spelling()?;
    if ENDS_NUMBER[usize::from(*window.get(length)?)] {
        return Some((Short { window, length }, spelling));
    }
    Some((Short { window, length: exponent_end(window, all(), phase, length)? }, Spelling::Exponent))
}

/// The phase and the end after the mark at `at` and its digits. `digits` has a bit for each digit in the window.
#[inline(always)]
fn next_part(phase: Phase, mark: u8, digits: u32, at: usize) -> Option<(Phase, usize)> {
    let (phase, count) = phase.after_mark(mark)?.after_digits(mark, (digits >> at >> 1).trailing_ones() as usize);
    Some((phase, at + 1 + count))
}

#[inline(never)]
fn exponent_end(window: &[u8; WINDOW], digits: u32, mut phase: Phase, mut at: usize) -> Option<usize> {
    loop {
        let mark = at;
        (phase, at) = next_part(phase, *window.get(mark)?, digits, mark)?;
        if ENDS_NUMBER[usize::from(*window.get(at)?)] {
            return (phase == Phase::ExponentDigits && at - mark <= 3).then_some(at);
        }
    }
}
