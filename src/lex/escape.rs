//! Escapes in keys and strings.

use super::input::Input;
use super::{Exit, Fault, Lexer, Sink, State, Step, Validated};
use crate::base::escapes::{SHORT_ESCAPES, hex};
use crate::base::slip::NoteKind;

/// What the escapes of the open string have been.
#[derive(Debug, Clone, Copy, Default)]
#[repr(align(8))]
pub(super) struct Escapes {
    pub(super) raw_control: bool,
    apostrophe: bool,
    pub(super) unknown: bool,
    /// A `\t`, or one like the `\n` of `C:\new`, which may have been meant as a backslash and a letter.
    pub(super) doubtful: bool,
    /// How much of `\uXXXX`, or of a surrogate pair of them, has come after the first `\u`.
    unicode_length: u8,
    unicode: [u8; 10],
}

/// What the escapes of all the strings of the value have been.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Backslashes {
    unknown: bool,
    /// A `\b` or `\f`. Models hardly ever mean those characters, but LaTeX and regular expressions are full of both.
    rare_control: bool,
}

impl Lexer {
    /// Takes the letter after a backslash, if it has come and is that of a short escape that needs no closer look.
    #[inline(always)]
    pub(super) fn short_escape<S: Sink>(&mut self, input: &mut Input<'_>, sink: &mut S) -> bool {
        let byte = input.peek().map_or(0, |letter| SHORT_ESCAPES[usize::from(letter)]);
        let is_taken = byte > b' ' || (!self.escapes.unknown && matches!(byte, b'\n' | b'\r' | b'\t'));
        if is_taken {
            self.take_escape(byte, input, sink);
        }
        is_taken
    }

    #[inline(always)]
    fn take_escape<S: Sink>(&mut self, byte: u8, input: &mut Input<'_>, sink: &mut S) {
        sink.word(Validated::ascii(byte, 1));
        input.advance(1);
        self.escapes.doubtful |= byte == b'\t';
        let may_be_doubtful = !self.escapes.doubtful && byte < b' ';
        input.state = if may_be_doubtful { State::AfterControlEscape } else { self.text };
    }

    /// Reads the byte after a backslash.
    pub(super) fn escape<S: Sink>(&mut self, input: &mut Input<'_>, sink: &mut S) -> Step {
        let letter = self.peek_in_string(input, sink)?;
        let is_rare_control = matches!(letter, b'b' | b'f');
        if (is_rare_control && self.backslashes.unknown) || (letter == b't' && self.escapes.unknown) {
            return Err(self.fail_in_string(Fault::TwoReadings, sink));
        }
        self.backslashes.rare_control |= is_rare_control;
        match SHORT_ESCAPES[usize::from(letter)] {
            0 => return self.other_escape(letter, input, sink),
            byte => self.take_escape(byte, input, sink),
        }
        Ok(())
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
    fn peek_in_string<S: Sink>(&self, input: &Input<'_>, sink: &mut S) -> Result<u8, Exit> {
        input.peek().map_err(|exit| self.pause_before(exit, sink))
    }

    /// The sink hears of the text so far before the lexer stops.
    #[inline(always)]
    pub(super) fn pause_before<S: Sink>(&self, exit: Exit, sink: &mut S) -> Exit {
        if exit == Exit::NearEnd { exit } else { self.pause(sink).err().unwrap_or(exit) }
    }

    fn other_escape<S: Sink>(&mut self, letter: u8, input: &mut Input<'_>, sink: &mut S) -> Step {
        if letter == b'u' {
            input.advance(1);
            (input.state, self.escapes.unicode_length) = (State::Unicode, 0);
            return self.unicode(input, sink);
        }
        if letter != b'\'' {
            let is_in_key = matches!(self.text, State::Key | State::CurlyKey);
            let slip = if letter == b'_' && is_in_key { NoteKind::EscapedUnderscore } else { NoteKind::UnknownEscape };
            return self.unknown_escape("\\", slip, input, sink);
        }
        if letter != self.quote && !self.escapes.apostrophe {
            self.pause(sink)?;
            self.forgive(NoteKind::EscapedApostrophe)?;
            self.escapes.apostrophe = true;
            sink.slip(NoteKind::EscapedApostrophe, input.offset() - 1)?;
        }
        self.take_escape(letter, input, sink);
        Ok(())
    }

    /// Keeps `taken`, a backslash and what was read after it, as text.
    #[cold]
    fn unknown_escape<S: Sink>(&mut self, taken: &str, slip: NoteKind, input: &mut Input<'_>, sink: &mut S) -> Step {
        self.pause(sink)?;
        self.forgive(slip)?;
        if self.escapes.doubtful || self.backslashes.rare_control {
            return Err(self.fail(Fault::TwoReadings));
        }
        self.backslashes.unknown = true;
        if !std::mem::replace(&mut self.escapes.unknown, true) {
            sink.slip(slip, input.offset() - taken.len())?;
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
                let taken = format!("\\u{}", self.escapes.unicode[..length].escape_ascii());
                return self.unknown_escape(&taken, NoteKind::UnknownEscape, input, sink);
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
            sink.word(Validated::character(character));
            input.advance(1);
            input.state = self.text;
            return Ok(());
        }
    }
}
