//! Escapes in keys and strings.

use super::input::Input;
use super::{Fault, Lexer, Sink, Slip, State, Step, Stop};
use crate::base::escapes::{SHORT_ESCAPES, hex};

/// What the escapes of the open string have been.
#[derive(Debug, Clone, Copy, Default)]
#[repr(align(8))]
pub(super) struct Escapes {
    pub(super) raw_control: bool,
    pub(super) unknown: bool,
    /// One like the `\n` of `C:\new`, which may have been meant as a backslash and a letter.
    pub(super) doubtful: bool,
    /// How much of `\uXXXX`, or of a surrogate pair of them, has come after the first `\u`.
    unicode_length: u8,
    unicode: [u8; 10],
}

impl Lexer {
    /// Takes the letter after a backslash, if it has come and is that of a short escape.
    #[inline(always)]
    pub(super) fn short_escape<S: Sink>(&mut self, input: &mut Input<'_>, sink: &mut S) -> bool {
        let byte = input.peek().map_or(0, |letter| SHORT_ESCAPES[usize::from(letter)]);
        if byte != 0 {
            sink.word(u64::from(byte), 1);
            input.advance(1);
            let may_be_doubtful = !self.escapes.doubtful && byte < b' ';
            input.state = if may_be_doubtful { State::AfterControlEscape } else { self.text };
        }
        byte != 0
    }

    /// Reads the byte after a backslash.
    pub(super) fn escape<S: Sink>(&mut self, input: &mut Input<'_>, sink: &mut S) -> Step {
        let letter = self.peek_in_string(input, sink)?;
        if self.short_escape(input, sink) { Ok(()) } else { self.other_escape(letter, input, sink) }
    }

    pub(super) fn after_control_escape<S: Sink>(&mut self, input: &mut Input<'_>, sink: &mut S) -> Step {
        self.escapes.doubtful = self.peek_in_string(input, sink)?.is_ascii_lowercase();
        if self.escapes.unknown && self.escapes.doubtful {
            return Err(self.fail_in_string(Fault::TwoReadings, sink));
        }
        input.state = self.text;
        Ok(())
    }

    #[inline(always)]
    fn peek_in_string<S: Sink>(&self, input: &Input<'_>, sink: &mut S) -> Result<u8, Stop> {
        input
            .peek()
            .map_err(|starved| if input.has_more() { starved } else { self.pause(sink).err().unwrap_or(starved) })
    }

    fn other_escape<S: Sink>(&mut self, letter: u8, input: &mut Input<'_>, sink: &mut S) -> Step {
        if letter == b'u' {
            input.advance(1);
            (input.state, self.escapes.unicode_length) = (State::Unicode, 0);
            return self.unicode(input, sink);
        }
        if letter == self.quote {
            sink.text(&[letter]);
            input.advance(1);
            input.state = self.text;
            return Ok(());
        }
        self.unknown_escape(b"\\", input, sink)
    }

    /// Keeps `taken`, a backslash and what was read after it, as text.
    #[cold]
    fn unknown_escape<S: Sink>(&mut self, taken: &[u8], input: &mut Input<'_>, sink: &mut S) -> Step {
        self.pause(sink)?;
        self.forgive(Slip::UnknownEscape)?;
        if self.escapes.doubtful {
            return Err(self.fail(Fault::TwoReadings));
        }
        if !std::mem::replace(&mut self.escapes.unknown, true) {
            sink.slip(Slip::UnknownEscape, input.offset() - taken.len())?;
        }
        sink.text(taken);
        input.state = self.text;
        Ok(())
    }

    /// Reads on after `\u`.
    pub(super) fn unicode<S: Sink>(&mut self, input: &mut Input<'_>, sink: &mut S) -> Step {
        loop {
            let byte = self.peek_in_string(input, sink)?;
            let length = usize::from(self.escapes.unicode_length);
            let fits = match length {
                4 => byte == b'\\',
                5 => byte == b'u',
                _ => byte.is_ascii_hexdigit(),
            };
            if !fits && length < 4 {
                return self.unknown_escape(&[b"\\u", &self.escapes.unicode[..length]].concat(), input, sink);
            }
            self.escapes.unicode[length] = byte;
            let unit = |at: usize| self.escapes.unicode[at..].first_chunk().and_then(hex).unwrap_or(0);
            let decoded = match length {
                _ if !fits => None,
                3 if !(0xD800..0xDC00).contains(&unit(0)) => char::from_u32(unit(0).into()),
                9 => char::decode_utf16([unit(0), unit(6)]).next().and_then(Result::ok),
                _ => {
                    self.escapes.unicode_length += 1;
                    input.advance(1);
                    continue;
                }
            };
            let Some(character) = decoded else { return Err(self.fail_in_string(Fault::LoneSurrogate, sink)) };
            let mut bytes = [0; 8];
            let length = character.encode_utf8(&mut bytes).len();
            sink.word(u64::from_le_bytes(bytes), length);
            input.advance(1);
            input.state = self.text;
            return Ok(());
        }
    }
}
