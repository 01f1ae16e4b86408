//! Where the lexer's tokens go.

use super::validated::{Validated, Word};
use crate::base::kind::{Container, Literal, Spelling};
use crate::base::name::{Short, WINDOW};
use crate::base::slip::NoteKind;

/// A sink's request to stop. The lexer has taken the token, and can go on from there.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Halt;

pub(crate) type Flow = Result<(), Halt>;

/// Takes the tokens. The text of a key or string is decoded, and is valid UTF-8 but for a last character that may
/// still lack bytes.
pub(crate) trait Sink: WholeSink {
    /// The same sink, for a rare step. Lending this one would keep it out of registers.
    fn apart(&mut self) -> impl Sink;

    fn open(&mut self, _container: Container) -> Flow {
        Ok(())
    }
    fn close(&mut self) -> Flow {
        Ok(())
    }
    fn begin_key(&mut self) {}
    fn end_key(&mut self) -> Flow {
        Ok(())
    }
    fn begin_string(&mut self) -> Flow {
        Ok(())
    }
    /// The open string has all the text that it will get for now.
    fn pause_string(&mut self) -> Flow {
        Ok(())
    }
    fn end_string(&mut self) -> Flow {
        Ok(())
    }
    fn begin_number(&mut self) -> Flow {
        Ok(())
    }
    fn end_number(&mut self, _spelling: Spelling) -> Flow {
        Ok(())
    }
    fn begin_literal(&mut self, _literal: Literal) -> Flow {
        Ok(())
    }
    fn end_literal(&mut self, _literal: Literal) -> Flow {
        Ok(())
    }
    /// More text of a key, string or number.
    fn word(&mut self, _word: Validated<Word>) {}
    /// More text, which `write` puts at the start of some room. It returns how much.
    fn write(&mut self, _write: Validated<impl FnOnce(&mut [u8]) -> usize>) {}
    fn text(&mut self, _text: &str) {}
    /// Whether the innermost array has exactly one item.
    fn has_one_item(&self) -> bool {
        false
    }
    fn slip(&mut self, _slip: NoteKind, _offset: usize) -> Flow {
        Ok(())
    }
}

/// Takes the beginning, text and end of a token at once. A method that returns `None` has done nothing.
pub(crate) trait WholeSink {
    /// Whether the other methods may be called. The lexer asks again after each key, since a repeated one turns it off.
    fn takes_whole(&self) -> bool {
        false
    }
    /// Takes the key that the sink expects next, if the window opens with its text, quote and colon. Returns its length.
    fn expected_key(&mut self, _window: Validated<&[u8; WINDOW]>) -> Option<usize> {
        None
    }
    fn whole_key(&mut self, _key: Validated<Short<'_>>) -> Option<Flow> {
        None
    }
    fn whole_string(&mut self, _string: Validated<Short<'_>>) -> Option<()> {
        None
    }
    /// As for [`write`](Sink::write); the string is whole unless `write` returns `None`.
    fn written_string(&mut self, _write: Validated<impl FnOnce(&mut [u8]) -> Option<usize>>) -> Option<()> {
        None
    }
    fn whole_number(&mut self, _number: Validated<Short<'_>>, _spelling: Spelling) -> Option<()> {
        None
    }
    fn whole_literal(&mut self, _literal: Literal) -> Option<()> {
        None
    }
}

/// Lets the lexer find where a value ends.
pub(crate) struct Discard;

impl WholeSink for Discard {}

impl Sink for Discard {
    fn apart(&mut self) -> impl Sink {
        Self
    }
}
