//! The grammar of numbers. Their text goes to the sink as it was spelled.

use super::input::{HIGH_BITS, Input, ONES, bytes_before};
use super::{Fault, Lexer, Sink, Step};

/// The last part of the number that has begun.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Phase {
    Start,
    Zero,
    Integer,
    Point,
    Fraction,
    Exponent,
    ExponentSign,
    ExponentDigits,
}

/// The last part that a finished number has.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Spelling {
    Integer,
    Fraction,
    Exponent,
}

impl Phase {
    /// `None` where the number cannot end.
    #[inline(always)]
    pub(super) fn spelling(self) -> Option<Spelling> {
        match self {
            Self::Zero | Self::Integer => Some(Spelling::Integer),
            Self::Fraction => Some(Spelling::Fraction),
            Self::ExponentDigits => Some(Spelling::Exponent),
            Self::Start | Self::Point | Self::Exponent | Self::ExponentSign => None,
        }
    }

    #[inline(always)]
    fn after_digits(self) -> Self {
        match self {
            Self::Start | Self::Zero | Self::Integer => Self::Integer,
            Self::Point | Self::Fraction => Self::Fraction,
            Self::Exponent | Self::ExponentSign | Self::ExponentDigits => Self::ExponentDigits,
        }
    }
}

impl Lexer {
    #[inline(always)]
    pub(super) fn number<S: Sink>(&mut self, input: &mut Input<'_>, sink: &mut S) -> Step {
        loop {
            self.digits(input, sink);
            if input.offset() - self.token > self.limits.number {
                return Err(self.fail(Fault::NumberLength(self.limits.number)));
            }
            let byte = input.peek()?;
            self.phase = match (byte, self.phase) {
                (b',' | b']' | b'}' | b' ' | b'\n' | b'\r' | b'\t' | b'/' | b'#' | b'`', phase) => {
                    let Some(spelling) = phase.spelling() else { return Err(self.fail(Fault::Number(byte))) };
                    self.end_value();
                    return Ok(sink.end_number(spelling)?);
                }
                (b'.', Phase::Zero | Phase::Integer) => Phase::Point,
                (b'0'..=b'9', phase) if phase != Phase::Zero => continue,
                (b'-', Phase::Start) if input.offset() == self.token => Phase::Start,
                (b'e' | b'E', Phase::Zero | Phase::Integer | Phase::Fraction) => Phase::Exponent,
                (b'+' | b'-', Phase::Exponent) => Phase::ExponentSign,
                _ => return Err(self.fail(Fault::Number(byte))),
            };
            sink.word(u64::from(byte), 1);
            input.advance(1);
        }
    }

    /// Takes up to eight digits, but none after a leading zero.
    #[inline(always)]
    fn digits<S: Sink>(&mut self, input: &mut Input<'_>, sink: &mut S) {
        let word = input.word();
        let values = word ^ (ONES * u64::from(b'0'));
        let mut length = bytes_before((values | values.wrapping_add(ONES * (0x80 - 10))) & HIGH_BITS);
        let mut phase = if length == 0 { self.phase } else { self.phase.after_digits() };
        if (self.phase == Phase::Zero) | ((self.phase == Phase::Start) & (values as u8 == 0)) {
            (length, phase) = (usize::from(self.phase == Phase::Start), Phase::Zero);
        }
        self.phase = phase;
        sink.word(word, length);
        input.advance(length);
    }
}
