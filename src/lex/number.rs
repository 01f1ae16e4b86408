//! The grammar of numbers. Their text goes to the sink as it was spelled.

use std::hint::select_unpredictable;

use super::input::Input;
use super::{Fault, Lexer, Sink, Step, Stop};
use crate::base::bytes::{bytes_before, non_digits};
use crate::base::kind::Spelling;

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
            if ENDS_NUMBER[usize::from(byte)] {
                let Some(spelling) = self.phase.spelling() else { return Err(self.fail(Fault::Number(byte))) };
                self.end_value(input);
                return Ok(sink.end_number(spelling)?);
            }
            self.phase = match (byte, self.phase) {
                (b'.', Phase::Zero | Phase::Integer) => Phase::Point,
                _ => self.after_other(byte, input.offset())?,
            };
            sink.word(u64::from(byte), 1);
            input.advance(1);
        }
    }

    #[inline(never)]
    fn after_other(&mut self, byte: u8, offset: usize) -> Result<Phase, Stop> {
        match (byte, self.phase) {
            (b'-', Phase::Start) if offset == self.token => Ok(Phase::Start),
            (b'0'..=b'9', phase) if phase != Phase::Zero => Ok(phase),
            (b'e' | b'E', Phase::Zero | Phase::Integer | Phase::Fraction) => Ok(Phase::Exponent),
            (b'+' | b'-', Phase::Exponent) => Ok(Phase::ExponentSign),
            _ => Err(self.fail(Fault::Number(byte))),
        }
    }

    /// Takes up to eight digits, but none after a leading zero.
    #[inline(always)]
    fn digits<S: Sink>(&mut self, input: &mut Input<'_>, sink: &mut S) {
        let word = input.word();
        let mut length = bytes_before(non_digits(word));
        let mut phase = select_unpredictable(length == 0, self.phase, self.phase.after_digits());
        if (self.phase == Phase::Zero) | ((self.phase == Phase::Start) & (word as u8 == b'0')) {
            (length, phase) = (usize::from(self.phase == Phase::Start), Phase::Zero);
        }
        self.phase = phase;
        sink.word(word, length);
        input.advance(length);
    }
}

/// What may follow a number. After anything else, such as the `k` of `12k`, its digits are not taken for its value.
pub(super) static ENDS_NUMBER: [bool; 256] = {
    let mut table = [false; 256];
    let mut bytes: &[u8] = b",]} \n\r\t/#`";
    while let [byte, rest @ ..] = bytes {
        (table[*byte as usize], bytes) = (true, rest);
    }
    table
};
