//! The text of keys and strings, between escapes.

use wide::u8x16;

use super::escape::Escapes;
use super::input::Input;
use super::utf8::Utf8;
use super::{Fault, Lexer, Sink, Slip, State, Step, Stop};
use crate::bytes::{bytes_before, first_below, first_equal};

/// How many bytes are scanned at once.
pub(crate) const BLOCK: usize = 16;

impl Lexer {
    /// Takes the opening quote of a key or a string.
    #[inline(always)]
    pub(super) fn begin_quoted(&mut self, text: State, quote: u8, input: &mut Input<'_>) {
        (self.state, self.text, self.quote, self.token) = (text, text, quote, input.offset());
        self.escapes = Escapes::default();
        input.advance(1);
    }

    #[inline(always)]
    pub(super) fn key_text<S: Sink>(&mut self, input: &mut Input<'_>, sink: &mut S) -> Step {
        match self.quoted(input, sink) {
            Ok(true) => {
                self.state = State::Colon;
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
                self.end_value();
                Ok(sink.end_string()?)
            }
            Err(Stop::Starved) => Err(sink.pause_string().map_or(Stop::Halted, |()| Stop::Starved)),
            other => other.map(|_| ()),
        }
    }

    /// Takes text and short escapes. Returns whether it has come to the closing quote, and taken that.
    #[inline(always)]
    fn quoted<S: Sink>(&mut self, input: &mut Input<'_>, sink: &mut S) -> Result<bool, Stop> {
        loop {
            self.run_of_text(input, sink)?;
            let byte = input.peek()?;
            if self.utf8 != Utf8::BOUNDARY {
                return Err(self.fail_in_string(Fault::Utf8, sink));
            }
            if byte == self.quote {
                input.advance(1);
                return Ok(true);
            }
            if byte != b'\\' {
                return input.apart(|input| self.raw_control(byte, input, sink)).map(|()| false);
            }
            input.advance(1);
            self.state = State::Escape;
            if !self.short_escape(input, sink) || self.state == State::AfterControlEscape {
                return Ok(false);
            }
        }
    }

    /// Takes text up to a quote, a backslash, a control character or the end of the input.
    #[inline(always)]
    fn run_of_text<S: Sink>(&mut self, input: &mut Input<'_>, sink: &mut S) -> Step {
        loop {
            if let (Some(block), Utf8::BOUNDARY) = (input.ahead(), self.utf8) {
                let (stops, wide) = scan(block, self.quote);
                let length = (stops | wide | 1 << BLOCK).trailing_zeros() as usize;
                sink.block(block, length);
                input.advance(length);
                if stops >> length & 1 == 1 {
                    return Ok(());
                }
                if length == BLOCK {
                    continue;
                }
                input.advance(wide_run(input.rest(), self.quote, sink));
            }
            let word = input.word();
            let stops = self.stops_in(word);
            let text = word & (stops & stops.wrapping_neg()).wrapping_shr(7).wrapping_sub(1);
            match self.utf8.after_text(text) {
                Some(utf8) => self.utf8 = utf8,
                None => return input.apart(|input| self.invalid_text(text, input, sink)),
            }
            sink.word(word, bytes_before(stops));
            input.advance(bytes_before(stops));
            if stops != 0 {
                return Ok(());
            }
        }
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

/// A bit for each byte that is not plain text, and one for each that is not ASCII.
#[inline(always)]
fn scan(block: &[u8; BLOCK], quote: u8) -> (u32, u32) {
    let bytes = u8x16::new(*block);
    let controls = bytes.min(u8x16::splat(0x1F)).cmp_eq(bytes);
    let stops = bytes.cmp_eq(u8x16::splat(quote)) | bytes.cmp_eq(u8x16::splat(b'\\')) | controls;
    (stops.move_mask() as u32, bytes.move_mask() as u32)
}

/// Takes the whole, valid characters of plain text that `bytes` opens with, and returns their length.
#[inline(never)]
fn wide_run<S: Sink>(bytes: &[u8], quote: u8, sink: &mut S) -> usize {
    let mut plain = 0;
    for block in bytes.as_chunks().0 {
        let stops = scan(block, quote).0;
        if stops != 0 {
            plain += stops.trailing_zeros() as usize;
            break;
        }
        plain += BLOCK;
    }
    let length = simdutf8::compat::from_utf8(&bytes[..plain]).map_or_else(|error| error.valid_up_to(), str::len);
    sink.text(&bytes[..length]);
    length
}
