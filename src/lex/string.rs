//! The text of keys and strings, between escapes.

use super::escape::Escapes;
use super::input::{HIGH_BITS, Input, bytes_before, first_below, first_equal};
use super::utf8::Utf8;
use super::{Fault, Lexer, Sink, Slip, State, Step, Stop};

/// A run of text this long is likely to go on, and is worth the calls to vector routines.
const LONG_RUN: usize = 48;

impl Lexer {
    /// Takes the opening quote.
    #[inline(always)]
    pub(super) fn begin_quoted(&mut self, quote: u8, input: &mut Input<'_>) {
        (self.state, self.quote, self.token) = (State::String, quote, input.offset());
        self.escapes = Escapes::default();
        input.advance(1);
    }

    #[inline(always)]
    pub(super) fn string<S: Sink>(&mut self, input: &mut Input<'_>, sink: &mut S) -> Step {
        self.run_of_text(input, sink)?;
        let Ok(byte) = input.peek() else {
            self.pause(sink)?;
            return Err(Stop::Starved);
        };
        if self.utf8 != Utf8::BOUNDARY {
            return Err(self.fail_in_string(Fault::Utf8, sink));
        }
        if byte == self.quote {
            input.advance(1);
            self.end_quoted(input, sink)
        } else if byte == b'\\' {
            input.advance(1);
            self.state = State::Escape;
            self.escape(input, sink)
        } else {
            input.apart(|input| self.raw_control(byte, input, sink))
        }
    }

    /// Takes text up to a quote, a backslash, a control character or the end of the input.
    #[inline(always)]
    fn run_of_text<S: Sink>(&mut self, input: &mut Input<'_>, sink: &mut S) -> Step {
        let start = input.taken();
        loop {
            let word = input.word();
            let stops = first_equal(word, self.quote) | first_equal(word, b'\\') | first_below(word, b' ');
            let length = bytes_before(stops);
            let text = word & (stops & stops.wrapping_neg()).wrapping_shr(7).wrapping_sub(1);
            if (text & HIGH_BITS != 0) | (self.utf8 != Utf8::BOUNDARY) {
                let Some(utf8) = self.utf8.after(text) else {
                    return input.apart(|input| self.invalid_text(text, input, sink));
                };
                self.utf8 = utf8;
            }
            sink.word(word, length);
            input.advance(length);
            if stops != 0 {
                return Ok(());
            }
            if input.taken() - start >= LONG_RUN && self.utf8 == Utf8::BOUNDARY {
                input.advance(long_run(input.rest(), self.quote, sink));
            }
        }
    }

    #[inline(always)]
    fn end_quoted<S: Sink>(&mut self, input: &mut Input<'_>, sink: &mut S) -> Step {
        if self.in_key {
            (self.state, self.in_key) = (State::Colon, false);
            Ok(sink.end_key()?)
        } else {
            self.string_end = input.offset();
            self.end_value();
            Ok(sink.end_string()?)
        }
    }

    #[inline(always)]
    pub(super) fn pause<S: Sink>(&self, sink: &mut S) -> Step {
        if self.in_key { Ok(()) } else { Ok(sink.pause_string()?) }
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

/// Takes the whole characters of plain text that `bytes` opens with, a block at a time, and returns their length.
#[inline(never)]
fn long_run<S: Sink>(bytes: &[u8], quote: u8, sink: &mut S) -> usize {
    let stops = |found: bool, &byte: &u8| found | (byte == quote) | (byte == b'\\') | (byte < b' ');
    let blocks = bytes.as_chunks::<32>().0.iter().take_while(|block| !block.iter().fold(false, stops)).count();
    let plain = &bytes[..blocks * 32];
    let length = simdutf8::compat::from_utf8(plain).map_or_else(|error| error.valid_up_to(), str::len);
    sink.text(&plain[..length]);
    length
}
