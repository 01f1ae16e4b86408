//! The text of keys and strings, between escapes.

use super::blocks::{self, Run};
use super::escape::Escapes;
use super::input::Input;
use super::utf8::Utf8;
use super::{Fault, Lexer, Sink, Slip, State, Step, Stop};
use crate::base::bytes::{bytes_before, first_below, first_equal};

impl Lexer {
    /// Takes the opening quote of a key or a string.
    #[inline(always)]
    pub(super) fn begin_quoted(&mut self, text: State, quote: u8, input: &mut Input<'_>) {
        (input.state, self.text, self.quote, self.token) = (text, text, quote, input.offset());
        self.escapes = Escapes::default();
        input.advance(1);
    }

    #[inline(always)]
    pub(super) fn key_text<S: Sink>(&mut self, input: &mut Input<'_>, sink: &mut S) -> Step {
        match self.quoted(input, sink) {
            Ok(true) => {
                input.state = State::Colon;
                Ok(sink.end_key()?)
            }
            other => other.map(|_| ()),
        }
    }

    #[inline(always)]
    pub(super) fn string<S: Sink>(&mut self, input: &mut Input<'_>, sink: &mut S) -> Step {
        match self.quoted(input, sink) {
            Ok(true) => {
                self.string_end = input.offset();
                self.end_value(input);
                Ok(sink.end_string()?)
            }
            Err(Stop::Starved) if !input.has_more() => {
                Err(sink.pause_string().map_or(Stop::Halted, |()| Stop::Starved))
            }
            other => other.map(|_| ()),
        }
    }

    /// Takes text and short escapes. Returns whether it has come to the closing quote, and taken that.
    #[inline(always)]
    fn quoted<S: Sink>(&mut self, input: &mut Input<'_>, sink: &mut S) -> Result<bool, Stop> {
        loop {
            self.run_of_text(input, sink)?;
            let byte = input.peek()?;
            if !input.is_text() && self.utf8 != Utf8::BOUNDARY {
                return Err(self.fail_in_string(Fault::Utf8, &mut sink.apart()));
            }
            if byte == self.quote {
                input.advance(1);
                return Ok(true);
            }
            if byte != b'\\' {
                return input.apart(|input| self.raw_control(byte, input, &mut sink.apart())).map(|()| false);
            }
            input.advance(1);
            input.state = State::Escape;
            if !self.short_escape(input, sink) || input.state == State::AfterControlEscape {
                return Ok(false);
            }
        }
    }

    /// Takes text up to a quote, a backslash, a control character or the end of the input.
    #[inline(always)]
    fn run_of_text<S: Sink>(&mut self, input: &mut Input<'_>, sink: &mut S) -> Step {
        loop {
            if input.is_text() && self.blocks(input, sink) {
                return Ok(());
            }
            let word = input.word();
            let stops = self.stops_in(word);
            let text = word & (stops & stops.wrapping_neg()).wrapping_shr(7).wrapping_sub(1);
            match self.utf8.after_text(text) {
                _ if input.is_text() => {}
                Some(utf8) => self.utf8 = utf8,
                None => return input.apart(|input| self.invalid_text(text, input, &mut sink.apart())),
            }
            sink.word(word, bytes_before(stops));
            input.advance(bytes_before(stops));
            if stops != 0 {
                return Ok(());
            }
        }
    }

    /// Takes what it can a block at a time. Returns whether that has led to the closing quote or the end.
    #[inline(always)]
    fn blocks<S: Sink>(&mut self, input: &mut Input<'_>, sink: &mut S) -> bool {
        if self.quote != b'"' || self.escapes.unknown {
            return false;
        }
        let (text, mut run) = (input.rest(), Run::default());
        sink.write(|room| {
            run = blocks::decode(text, room);
            run.written
        });
        self.escapes.doubtful |= run.is_doubtful;
        input.advance(run.read);
        matches!(input.peek(), Ok(b'"') | Err(_))
    }

    /// Flags the first byte that is not plain text.
    #[inline(always)]
    fn stops_in(&self, word: u64) -> u64 {
        first_equal(word, self.quote) | first_equal(word, b'\\') | first_below(word, b' ')
    }

    pub(super) fn pause<S: Sink>(&self, sink: &mut S) -> Step {
        if self.text == State::Key { Ok(()) } else { Ok(sink.pause_string()?) }
    }

    /// The sink sees the text before a fault first, as it would have if a chunk had ended there.
    #[cold]
    pub(super) fn fail_in_string<S: Sink>(&mut self, fault: Fault, sink: &mut S) -> Stop {
        self.pause(sink).err().unwrap_or_else(|| self.fail(fault))
    }

    #[cold]
    fn invalid_text<S: Sink>(&mut self, text: u64, input: &mut Input<'_>, sink: &mut S) -> Step {
        let length = self.utf8.valid_length(text);
        self.utf8 = self.utf8.after(text & ((1 << (8 * length)) - 1)).unwrap_or(self.utf8);
        sink.word(text, length);
        input.advance(length);
        Err(self.fail_in_string(Fault::Utf8, sink))
    }

    #[cold]
    fn raw_control<S: Sink>(&mut self, byte: u8, input: &mut Input<'_>, sink: &mut S) -> Step {
        self.pause(sink)?;
        self.forgive(Slip::ControlCharacter)?;
        let offset = input.offset();
        if !std::mem::replace(&mut self.escapes.raw_control, true) {
            sink.slip(Slip::ControlCharacter, offset)?;
        }
        sink.text(&[byte]);
        input.advance(1);
        if byte == b'\n' {
            self.lines.begin(input.offset(), self.token);
        }
        Ok(())
    }
}
