//! A sink that keeps tokens from the document, and stops the lexer at each.

use crate::base::kind::{Container, Literal};
use crate::base::slip::NoteKind;
use crate::lex::{Flow, Halt, Lexer, Sink, Stop, Validated, WholeSink, Word};
use crate::reader::token::Token;

/// The most that is read at once. A piece also ends with its line, so that after an error the search for the end of
/// reasoning goes on in the same line, however the text was split.
const PIECE: usize = 256;

#[derive(Debug, Clone, Copy)]
pub(super) enum Seen {
    /// The first token of a value.
    Value(Token),
    Close,
    BeginKey,
    EndKey,
    EndString,
    EndLiteral(Literal),
}

/// Why a lexer has stopped, with the last token and slip that went aside.
#[derive(Debug, Clone, Copy)]
pub(super) struct Met {
    pub(super) stop: Stop,
    pub(super) seen: Option<Seen>,
    pub(super) slip: Option<(NoteKind, usize)>,
}

impl Met {
    pub(super) const END_OF_STRING: Self = Self { stop: Stop::Halted, seen: Some(Seen::EndString), slip: None };

    pub(super) fn of(stop: Stop) -> Self {
        Self { stop, seen: None, slip: None }
    }

    /// Whether the lexer has nothing to do until it gets more text.
    pub(super) fn is_starved(self) -> bool {
        matches!(self.stop, Stop::Starved | Stop::Ended)
    }
}

pub(super) struct Aside<'a> {
    text: &'a mut Vec<u8>,
    met: &'a mut Met,
}

impl Aside<'_> {
    /// Reads a piece of `bytes`, and adds the decoded text of any key or string to `text`.
    pub(super) fn read(lexer: &mut Lexer, bytes: &[u8], text: &mut Vec<u8>) -> (usize, Met) {
        let piece = &bytes[..bytes.len().min(PIECE)];
        let piece = memchr::memchr(b'\n', piece).map_or(piece, |end| &piece[..=end]);
        let mut met = Met::of(Stop::Starved);
        let (taken, stop) = lexer.read(piece, &mut Aside { text, met: &mut met });
        let has_more = stop == Stop::Starved && taken < bytes.len();
        (taken, Met { stop: if has_more { Stop::Halted } else { stop }, ..met })
    }

    fn see(&mut self, seen: Seen) -> Flow {
        self.met.seen = Some(seen);
        Err(Halt)
    }
}

impl WholeSink for Aside<'_> {}

impl Sink for Aside<'_> {
    fn apart(&mut self) -> impl Sink {
        Aside { text: self.text, met: self.met }
    }

    fn open(&mut self, container: Container) -> Flow {
        self.see(Seen::Value(Token::Open(container)))
    }

    fn close(&mut self) -> Flow {
        self.see(Seen::Close)
    }

    fn begin_key(&mut self) {
        _ = self.see(Seen::BeginKey);
    }

    fn end_key(&mut self) -> Flow {
        self.see(Seen::EndKey)
    }

    fn begin_string(&mut self) -> Flow {
        self.see(Seen::Value(Token::BeginString))
    }

    fn end_string(&mut self) -> Flow {
        self.see(Seen::EndString)
    }

    fn begin_number(&mut self) -> Flow {
        self.see(Seen::Value(Token::BeginNumber))
    }

    fn begin_literal(&mut self, literal: Literal) -> Flow {
        self.see(Seen::Value(Token::BeginLiteral(literal)))
    }

    fn end_literal(&mut self, literal: Literal) -> Flow {
        self.see(Seen::EndLiteral(literal))
    }

    fn word(&mut self, word: Validated<Word>) {
        self.text.extend(&word.bytes.to_le_bytes()[..word.length]);
    }

    fn text(&mut self, text: &str) {
        self.text.extend(text.as_bytes());
    }

    fn slip(&mut self, slip: NoteKind, offset: usize) -> Flow {
        self.met.slip = Some((slip, offset));
        Err(Halt)
    }
}
