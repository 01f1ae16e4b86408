//! The grammar of numbers. Their text goes to the sink as it was spelled.

use std::hint::select_unpredictable;

use super::characters::is_unicode_space;
use super::input::Input;
use super::{Fault, Lexer, Sink, State, Step, Validated};
use crate::base::bytes::{byte_set, bytes_before, non_digits};
use crate::base::kind::Spelling;
use crate::base::slip::NoteKind;

/// The last part of the number that has begun. A number is runs of digits with marks between them.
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

    /// The phase after a run of `count` digits that begins with `first`, and how many of them belong to the number:
    /// none does after a leading zero.
    #[inline(always)]
    pub(super) fn after_digits(self, first: u8, count: usize) -> (Self, usize) {
        if (self == Self::Zero) | ((self == Self::Start) & (first == b'0')) {
            return (Self::Zero, usize::from(self == Self::Start));
        }
        let next = match self {
            Self::Start | Self::Zero | Self::Integer => Self::Integer,
            Self::Point | Self::Fraction => Self::Fraction,
            Self::Exponent | Self::ExponentSign | Self::ExponentDigits => Self::ExponentDigits,
        };
        (select_unpredictable(count == 0, self, next), count)
    }

    /// The phase after a point, an `e` or the exponent's sign; `None` if it cannot come here.
    #[inline(always)]
    pub(super) fn after_mark(self, mark: u8) -> Option<Self> {
        match (mark, self) {
            (b'.', Self::Zero | Self::Integer) => Some(Self::Point),
            (b'e' | b'E', Self::Zero | Self::Integer | Self::Fraction) => Some(Self::Exponent),
            (b'+' | b'-', Self::Exponent) => Some(Self::ExponentSign),
            _ => None,
        }
    }
}

/// `None` unless all of `text` is a number as JSON spells it.
pub(crate) fn spelling_of(text: &str) -> Option<Spelling> {
    let mut bytes = text.strip_prefix('-').unwrap_or(text).bytes();
    let next = |phase: Phase, byte: u8| match phase.after_digits(byte, usize::from(byte.is_ascii_digit())) {
        (phase, 1) => Some(phase),
        _ => phase.after_mark(byte),
    };
    bytes.try_fold(Phase::Start, next)?.spelling()
}

impl Lexer {
    #[inline(always)]
    pub(super) fn number<S: Sink>(&mut self, input: &mut Input<'_>, sink: &mut S) -> Step {
        loop {
            let word = input.word();
            let length;
            (self.phase, length) = self.phase.after_digits(word as u8, bytes_before(non_digits(word)));
            sink.word(Validated::ascii(word, length));
            input.advance(length);
            if input.offset() - self.token > self.limits.number {
                return Err(self.fail(Fault::NumberLength(self.limits.number)));
            }
            let byte = input.peek()?;
            if ENDS_NUMBER[usize::from(byte)] {
                return self.end_number(char::from(byte), input, sink);
            }
            self.phase = match self.phase.after_mark(byte) {
                Some(phase) => phase,
                None if byte == b'-' && input.offset() == self.token => Phase::Start,
                // The run is longer than a word.
                None if byte.is_ascii_digit() && self.phase != Phase::Zero => self.phase,
                None => return input.apart(|input| self.odd_byte(byte, input, &mut sink.apart())),
            };
            sink.word(Validated::ascii(byte, 1));
            input.advance(1);
        }
    }

    #[inline(always)]
    fn end_number<S: Sink>(&mut self, next: char, input: &mut Input<'_>, sink: &mut S) -> Step {
        let Some(spelling) = self.phase.spelling() else { return Err(self.fail(Fault::Number(next))) };
        input.state = self.after_a_value();
        Ok(sink.end_number(spelling)?)
    }

    /// Reads a character that neither goes on with a number in JSON nor ends one.
    pub(super) fn odd_in_number<S: Sink>(&mut self, character: char, input: &mut Input<'_>, sink: &mut S) -> Step {
        let is_nested = self.nesting.depth > 0;
        match (character, self.phase) {
            ('/', phase) if is_nested && phase.spelling().is_some() => self.begin_comment(character, input),
            _ if is_nested && (character == '，' || is_unicode_space(character)) => {
                self.end_number(character, input, sink)
            }
            ('.', Phase::Start) => {
                self.forgive(NoteKind::LeadingPoint)?;
                input.advance(1);
                input.state = State::LeadingPoint;
                Ok(())
            }
            // Such as `-Infinity`, which the message should name.
            (_, Phase::Start) if character.is_alphabetic() => {
                self.begin_word("-", &mut input.state);
                Ok(())
            }
            _ => Err(self.fail(Fault::Number(character))),
        }
    }
}

/// What may follow a number. After anything else, such as the `k` of `12k`, its digits are not taken for its value.
pub(super) static ENDS_NUMBER: [bool; 256] = byte_set(b",]}) \n\r\t#`");
