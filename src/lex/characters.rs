//! Characters beyond ASCII outside plain strings: gathering their bytes across chunks, and what they stand for.

use super::fault::Fault;
use super::input::Input;
use super::{Exit, Lexer, State};
use crate::base::bytes::is_continuation;

/// The bytes of a character that have left the input, though no token has taken the character yet.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Pending {
    bytes: [u8; 4],
    length: u8,
}

impl Pending {
    pub(super) fn len(self) -> usize {
        usize::from(self.length)
    }
}

impl Lexer {
    /// The next character. It is the next again until it is [taken](Self::take_character).
    pub(super) fn peek_character(&mut self, input: &mut Input<'_>) -> Result<char, Exit> {
        loop {
            let Pending { bytes, length } = &mut self.pending;
            match std::str::from_utf8(&bytes[..usize::from(*length)]).map(|text| text.chars().next()) {
                Ok(Some(character)) => return Ok(character),
                Err(error) if error.error_len().is_some() => return Err(self.fail(Fault::Utf8)),
                Ok(None) | Err(_) => {}
            }
            match input.peek()? {
                byte if *length == 0 && byte.is_ascii() => return Ok(char::from(byte)),
                byte if *length > 0 && !is_continuation(byte) => return Err(self.fail(Fault::Utf8)),
                byte => (bytes[usize::from(*length)], *length) = (byte, *length + 1),
            }
            input.advance(1);
        }
    }

    pub(super) fn take_character(&mut self, input: &mut Input<'_>) {
        input.advance(usize::from(std::mem::take(&mut self.pending).length == 0));
    }

    /// Whether a whole character waits that has already left the input.
    pub(crate) fn has_pending(&self) -> bool {
        self.pending.length > 0 && u32::from(self.pending.length) == self.pending.bytes[0].leading_ones()
    }

    /// Where the next character begins.
    pub(super) fn character_offset(&self, input: &Input<'_>) -> usize {
        input.offset() - self.pending.len()
    }

    /// The common states look only at the input, so a pending character must reach them through [`State::Wide`].
    pub(super) fn offer_pending(&mut self, state: &mut State) {
        if self.pending.length > 0 && *state as u8 <= State::AfterValue as u8 {
            self.resume = std::mem::replace(state, State::Wide);
        }
    }
}

/// The plain quote that a curly one stands for. Models face them either way, so the direction says nothing.
pub(super) fn straightened(character: char) -> Option<u8> {
    match character {
        '“' | '”' => Some(b'"'),
        '‘' | '’' => Some(b'\''),
        _ => None,
    }
}

/// Quotes that are not read as delimiters, but show that a key was meant.
pub(super) fn is_other_quote(character: char) -> bool {
    "`„‚«»‹›「」『』＂＇".contains(character)
}

pub(super) fn is_unicode_space(character: char) -> bool {
    !character.is_ascii() && (character.is_whitespace() || matches!(character, '\u{200B}' | '\u{2060}' | '\u{FEFF}'))
}

/// Whether it may stand in a key without quotes. Beyond ASCII that is all but punctuation, since many scripts need
/// combining marks, which are not alphanumeric.
pub(super) fn is_bare(character: char) -> bool {
    let is_punctuation = matches!(character, '\0'..='\u{BF}' | '\u{2000}'..='\u{303F}' | '\u{FE10}'..='\u{FF65}');
    character.is_alphanumeric() || "_$-.".contains(character) || !(is_punctuation || character.is_whitespace())
}
