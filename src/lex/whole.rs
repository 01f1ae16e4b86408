//! Tokens that a text holds whole, as it does most. One look finds such a token's end, and the sink may take it
//! in one step. Whatever is odd in any way, or that the sink declines, is left to be read piece by piece.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, u8x16};

use super::blocks;
use super::input::{BLOCK, Input};
use super::number::ENDS_NUMBER;
use super::{Flow, Lexer, Sink, State, Step, Stop};
use crate::base::kind::{Literal, Spelling};
use crate::base::name::{Short, WINDOW};
use crate::base::vector::{BASELINE, not_text};

const HALF: usize = WINDOW / 2;

/// How far a string is read in the hope that it is whole. If it is not, that much is read again.
const LONGEST: usize = 1024;

/// Leaves the next token to be read piece by piece.
#[inline(always)]
pub(super) fn decline() -> Stop {
    // A cold call that stays tells the compiler which way to lay out each branch before it.
    #[cold]
    #[inline(never)]
    fn rarely() {
        std::hint::black_box(());
    }
    rarely();
    Stop::Starved
}

impl Lexer {
    #[inline(always)]
    pub(super) fn whole_key<S: Sink>(&mut self, input: &mut Input<'_>, sink: &mut S) -> Option<Step> {
        let block = input.block()?;
        let window: &[u8; WINDOW] = block[1..].first_chunk()?;
        if let Some(length) = sink.expected_key(window) {
            (self.token, input.state) = (input.offset(), State::Value);
            input.advance(length + 3);
            return Some(Ok(()));
        }
        // Most keys end in the first half, and their names need less code.
        let flow = match stops(&window[..HALF]) {
            0 => input.apart(|input| self.long_key(block, input, &mut sink.apart()))?,
            stops => self.take_key(plain_string(block, stops)?, input, sink)?,
        };
        input.state = State::Colon;
        Some(flow.map_err(Into::into).and_then(|()| sink.takes_whole().then_some(()).ok_or_else(decline)))
    }

    #[inline(never)]
    fn long_key<S: Sink>(&mut self, block: &[u8; BLOCK], input: &mut Input<'_>, sink: &mut S) -> Option<Flow> {
        self.take_key(plain_string(block, stops(&block[1 + HALF..][..HALF]) << HALF)?, input, sink)
    }

    #[inline(always)]
    fn take_key<S: Sink>(&mut self, key: Short<'_>, input: &mut Input<'_>, sink: &mut S) -> Option<Flow> {
        let flow = sink.whole_key(key)?;
        self.token = input.offset();
        input.advance(key.length + 2);
        Some(flow)
    }

    #[inline(always)]
    pub(super) fn whole_string<S: Sink>(&mut self, input: &mut Input<'_>, sink: &mut S) -> Option<()> {
        let block = input.block()?;
        match plain_string(block, stops(&block[1..][..HALF]) | stops(&block[1 + HALF..][..HALF]) << HALF) {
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
        let (number, spelling) = plain_number(input)?;
        sink.whole_number(number, spelling)?;
        self.take_value(number.length, input);
        Some(())
    }

    #[inline(always)]
    pub(super) fn whole_literal<S: Sink>(&mut self, input: &mut Input<'_>, sink: &mut S) -> Option<()> {
        let (literal, length) = match input.block()? {
            block if block.starts_with(b"true") => (Literal::True, 4),
            block if block.starts_with(b"false") => (Literal::False, 5),
            block if block.starts_with(b"null") => (Literal::Null, 4),
            _ => return None,
        };
        sink.whole_literal(literal)?;
        self.take_value(length, input);
        Some(())
    }

    /// Takes one space, or the end of a line and an indent, if a token follows.
    #[inline(always)]
    pub(super) fn whole_blank(&mut self, input: &mut Input<'_>) -> Option<()> {
        let (block, start) = (input.block()?, input.offset());
        let line = match block {
            [b' ', b'!'..=u8::MAX, ..] => {
                self.blank = start..start + 1;
                input.advance(1);
                return Some(());
            }
            [b'\n', ..] => 1,
            [b'\r', b'\n', ..] => 2,
            _ => return None,
        };
        let mut length = line + indent_length(&block[line..][..HALF]);
        if block[length] <= b' ' {
            length += indent_length(&block[length..][..HALF]);
            (block[length] > b' ').then_some(())?;
        }
        self.lines.begin(start + line, self.token);
        self.blank = start..start + length;
        input.advance(length);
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
    sink.written_string(|room| {
        let run = blocks::decode(&text[..text.len().min(LONGEST)], room);
        read = run.read;
        (text.get(read) == Some(&b'"')).then_some(run.written)
    })?;
    Some(read)
}

/// How many spaces and tabs open half a window.
#[inline(always)]
fn indent_length(half: &[u8]) -> usize {
    let blanks = dispatch!(BASELINE, simd => {
        let bytes = u8x16::from_slice(simd, half);
        (bytes.simd_eq(b' ') | bytes.simd_eq(b'\t')).to_bitmask() as u16
    });
    blanks.trailing_ones() as usize
}

/// A bit for each of half a window's bytes that is not plain text.
#[inline(always)]
fn stops(half: &[u8]) -> u32 {
    dispatch!(BASELINE, simd => not_text(u8x16::from_slice(simd, half)).to_bitmask() as u16).into()
}

/// The text after the quote that opens a block, if a window holds it and the closing quote is its first stop.
#[inline(always)]
fn plain_string(block: &[u8; BLOCK], stops: u32) -> Option<Short<'_>> {
    let (window, length) = (block[1..].first_chunk()?, stops.trailing_zeros() as usize);
    (block[1 + length] == b'"').then_some(Short { window, length })
}

/// The next number, if it ends soon, is well formed and has no exponent of more than two digits.
#[inline(always)]
fn plain_number<'a>(input: &Input<'a>) -> Option<(Short<'a>, Spelling)> {
    let window = input.block()?.first_chunk()?;
    let digits =
        |half| dispatch!(BASELINE, simd => (u8x16::from_slice(simd, half) - b'0').simd_le(9).to_bitmask() as u32);
    let sign = u32::from(window[0] == b'-');
    let others = !(digits(&window[..HALF]) | sign);
    let (sign, point) = (sign as usize, others.trailing_zeros() as usize);
    if point == sign || (window[sign] == b'0' && point > sign + 1) {
        return None;
    }
    let (length, spelling) = match window.get(point)? {
        b'.' => {
            let others = others & (others - 1) & !(digits(&window[HALF..]) << HALF);
            (Some(others.trailing_zeros() as usize).filter(|&end| end > point + 1)?, Spelling::Fraction)
        }
        _ => (point, Spelling::Integer),
    };
    if ENDS_NUMBER[usize::from(*window.get(length)?)] {
        return Some((Short { window, length }, spelling));
    }
    Some((Short { window, length: exponent_end(window, length)? }, Spelling::Exponent))
}

#[inline(never)]
fn exponent_end(window: &[u8; WINDOW], start: usize) -> Option<usize> {
    let ([b'e' | b'E', b'+' | b'-', digits @ ..] | [b'e' | b'E', digits @ ..]) = &window[start..] else { return None };
    let count = digits.iter().take(3).position(|byte| !byte.is_ascii_digit()).filter(|&count| count > 0)?;
    ENDS_NUMBER[usize::from(digits[count])].then_some(WINDOW - digits.len() + count)
}
