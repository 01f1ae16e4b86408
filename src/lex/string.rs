//! The text of keys and strings, between escapes.

use super::blocks::{self, Run};
use super::characters::straightened;
use super::escape::Escapes;
use super::input::Input;
use super::utf8::Utf8;
use super::{Exit, Fault, Lexer, Sink, State, Step, Stop, Validated, Word};
use crate::base::bytes::{bytes_before, first_below, first_equal};
use crate::base::slip::NoteKind;

impl Lexer {
    /// Takes the opening quote of a key or a string.
    #[inline(always)]
    pub(super) fn begin_quoted(&mut self, text: State, quote: u8, input: &mut Input<'_>) {
        (input.state, self.text, self.quote, self.token) = (text, text, quote, input.offset());
        self.escapes = Escapes::default();
        input.advance(1);
    }

    /// Takes `character` if it is a single or curly quote, and returns that slip. `text` is `Key` or `String`.
    pub(super) fn begin_odd_quotes(
        &mut self,
        character: char,
        text: State,
        input: &mut Input<'_>,
    ) -> Result<Option<NoteKind>, Exit> {
        let curly = if text == State::Key { State::CurlyKey } else { State::CurlyString };
        let (slip, text, quote) = match straightened(character) {
            Some(quote) => (NoteKind::CurlyQuotes, curly, quote),
            None if character == '\'' => (NoteKind::SingleQuotes, text, b'\''),
            None => return Ok(None),
        };
        self.forgive(slip)?;
        self.token = self.character_offset(input);
        (input.state, self.text, self.quote, self.odd_quote) = (text, text, quote, self.token as u32);
        self.escapes = Escapes::default();
        self.take_character(input);
        Ok(Some(slip))
    }

    /// Reads a key or string in curly quotes, a character at a time.
    pub(super) fn curly_text<S: Sink>(&mut self, input: &mut Input<'_>, sink: &mut S) -> Step {
        loop {
            let character = self.peek_character(input).map_err(|exit| self.pause_before(exit, sink))?;
            match character {
                ..' ' => return self.raw_control(character as u8, input, sink),
                _ if character == char::from(self.quote) => return Err(self.fail_in_string(Fault::MixedQuotes, sink)),
                _ => self.take_character(input),
            }
            match character {
                '\\' => {
                    input.state = State::Escape;
                    return Ok(());
                }
                _ if straightened(character) != Some(self.quote) => sink.text(character.encode_utf8(&mut [0; 4])),
                _ if self.text == State::CurlyKey => return Self::end_key(input, sink),
                _ => return self.end_string(input, sink),
            }
        }
    }

    #[inline(always)]
    fn end_key<S: Sink>(input: &mut Input<'_>, sink: &mut S) -> Step {
        input.state = State::Colon;
        Ok(sink.end_key()?)
    }

    #[inline(always)]
    fn end_string<S: Sink>(&mut self, input: &mut Input<'_>, sink: &mut S) -> Step {
        (input.state, self.string_end) = (self.after_a_value(), input.offset());
        Ok(sink.end_string()?)
    }

    #[inline(always)]
    pub(super) fn key_text<S: Sink>(&mut self, input: &mut Input<'_>, sink: &mut S) -> Step {
        if self.quoted(input, sink)? { Self::end_key(input, sink) } else { Ok(()) }
    }

    #[inline(always)]
    pub(super) fn string<S: Sink>(&mut self, input: &mut Input<'_>, sink: &mut S) -> Step {
        match self.quoted(input, sink) {
            Ok(true) => self.end_string(input, sink),
            Err(starved @ Exit::Stop(Stop::Starved)) => Err(sink.pause_string().map_or_else(Exit::from, |()| starved)),
            other => other.map(|_| ()),
        }
    }

    /// Takes text and short escapes. Returns whether it has come to the closing quote, and taken that.
    #[inline(always)]
    fn quoted<S: Sink>(&mut self, input: &mut Input<'_>, sink: &mut S) -> Result<bool, Exit> {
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
            sink.word(Validated::new(Word { bytes: word, length: bytes_before(stops) }));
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
        sink.write(Validated::new(|room: &mut [u8]| {
            run = blocks::decode(text, room);
            run.written
        }));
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
        if matches!(self.text, State::Key | State::CurlyKey) { Ok(()) } else { Ok(sink.pause_string()?) }
    }

    /// The sink sees the text before a fault first, as it would have if a chunk had ended there.
    #[cold]
    pub(super) fn fail_in_string<S: Sink>(&mut self, fault: Fault, sink: &mut S) -> Exit {
        self.pause(sink).err().unwrap_or_else(|| self.fail(fault))
    }

    #[cold]
    fn invalid_text<S: Sink>(&mut self, text: u64, input: &mut Input<'_>, sink: &mut S) -> Step {
        let length = self.utf8.valid_length(text);
        self.utf8 = self.utf8.after(text & ((1 << (8 * length)) - 1)).unwrap_or(self.utf8);
        sink.word(Validated::new(Word { bytes: text, length }));
        input.advance(length);
        Err(self.fail_in_string(Fault::Utf8, sink))
    }

    #[cold]
    fn raw_control<S: Sink>(&mut self, byte: u8, input: &mut Input<'_>, sink: &mut S) -> Step {
        self.pause(sink)?;
        self.forgive(NoteKind::ControlCharacter)?;
        let offset = input.offset();
        if !std::mem::replace(&mut self.escapes.raw_control, true) {
            sink.slip(NoteKind::ControlCharacter, offset)?;
        }
        sink.word(Validated::ascii(byte, 1));
        input.advance(1);
        if byte == b'\n' {
            self.lines.begin(input.offset(), self.token);
        }
        Ok(())
    }
}
