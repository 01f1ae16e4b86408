//! The transitions on the text between candidates, and in the rest of a broken one.

use super::candidate::Form;
use super::leftovers::{Finding, Leftovers};
use super::markers::{Held, Match};
use super::prose::{Opening, Piece, Sought};
use super::transcript::Voice;
use super::{Candidates, State};
use crate::base::error::{Error, ErrorKind};
use crate::base::kind::Class;
use crate::lex::{Chunk, Fault};
use crate::reader::{Dynamic, NoteKind};
use crate::schema::NodeId;

impl Candidates {
    /// Takes the next piece of prose, and returns its length.
    #[inline]
    pub(super) fn scan(&mut self, chunk: &Chunk<'_>, listener: &mut Dynamic<'_>) -> usize {
        let (bytes, sought, Self { scanner, reader, list, .. }) = (chunk.rest(), self.sought(), &mut *self);
        let begins_scalar = |byte, opening| {
            let admits = |class| reader.schema.table().admits(NodeId::ROOT, class);
            // An apostrophe would swallow the answer that follows it.
            let is_apostrophe = byte == b'\'' && (admits(Class::Object) || admits(Class::Array));
            (opening != Opening::Line || list.is_some()) && !is_apostrophe && reader.may_begin_with(byte)
        };
        let (taken, piece) = scanner.scan(bytes, sought, reader.lexer.limits().white_space, begins_scalar);
        if let (Piece::Value(opening), State::Prose) = (piece, self.state) {
            return self.begin(chunk, opening, listener);
        }
        self.take_piece(piece, &bytes[..taken], listener);
        taken
    }

    fn sought(&self) -> Sought {
        match self.state {
            _ if self.error.is_some() => Sought::LineStarts,
            State::Skipping(_) => Sought::LineStarts,
            _ if self.ends_in_prose && self.shown().tape.has_begun() => Sought::Rivals,
            _ => Sought::Anything,
        }
    }

    #[inline(never)]
    pub(super) fn take_piece(&mut self, piece: Piece, taken: &[u8], listener: &mut Dynamic<'_>) {
        let (piece, text) = match &piece {
            Piece::Released(held) if self.scanner.is_reasoning() => (Piece::Reasoning, held.bytes()),
            Piece::Released(held) => (Piece::Words, held.bytes()),
            Piece::Held | Piece::Markup | Piece::Restart => (piece, &b""[..]),
            _ => (piece, taken),
        };
        self.has_text |= !matches!(piece, Piece::Blank | Piece::Held | Piece::Markup) || self.scanner.is_reasoning();
        if let State::Skipping(skipper) = self.state
            && self.skip(skipper, piece, text, listener)
        {
            return self.reader.lexer.pass_over(taken);
        }
        if self.mode.strict && piece != Piece::Blank {
            return self.refuse_prose();
        }
        if let State::Trailing { has_punctuation } = self.state {
            self.trail(has_punctuation, piece, text, listener);
        }
        match piece {
            Piece::Words | Piece::Blank => self.watch(piece, text, listener),
            Piece::Marks | Piece::Fence { .. } => self.leftovers.pass_marks(piece != Piece::Marks),
            Piece::Restart => self.restart(listener),
            _ => {}
        }
        self.reader.lexer.pass_over(taken);
        match (piece, self.state) {
            (Piece::Reasoning, _) => self.tell(Voice::Reasoning, text, listener),
            (_, State::Trailing { .. }) if listener.0.is_some() => self.transcript.keep(text),
            _ => self.tell(Voice::Prose, text, listener),
        }
    }

    /// Looks in prose for a loop, and for what the answer has lost.
    fn watch(&mut self, piece: Piece, text: &[u8], listener: &mut Dynamic<'_>) {
        let (place, most_blank) = (self.reader.lexer.place(), self.reader.lexer.limits().white_space);
        let has_value = self.choice.answer().is_some() || matches!(self.state, State::Trailing { .. });
        match self.leftovers.push(text) {
            _ if self.error.is_some() => {}
            Some(Finding::SpareCloser) => {
                return self.choice.noted(&mut self.reader.document).note(
                    NoteKind::SpareCloser,
                    place.offset,
                    listener,
                );
            }
            Some(Finding::ClosedTooSoon) => {
                let message = "members or items follow the bracket that ends the value: it was closed too soon";
                self.dispute(Error::new(ErrorKind::Syntax, message).at(place), listener);
            }
            _ if self.scanner.blank_length() > most_blank && !has_value => {
                let fault = Fault::Looping(most_blank);
                self.fail(Error::new(fault.kind(), fault.to_string()).at(place));
            }
            _ => {}
        }
        if piece == Piece::Words {
            (self.has_prose, self.ends_in_prose) = (true, true);
        }
    }

    /// Settles an array or a scalar once what follows it shows its standing.
    fn trail(&mut self, has_punctuation: bool, piece: Piece, text: &[u8], listener: &mut Dynamic<'_>) {
        let ends_line = piece == Piece::Blank && text == b"\n";
        match (self.current.form, piece) {
            (Form::Scalar, Piece::Words | Piece::Value(_) | Piece::Fence { closes: false }) => self.withdraw(listener),
            (Form::Scalar, Piece::Blank) if self.list.is_none() => {}
            (_, Piece::Words) if text.iter().any(|&byte| is_in_word(byte)) => {
                self.current.is_citation = true;
                self.settle(listener);
            }
            (_, Piece::Words) => self.state = State::Trailing { has_punctuation: true },
            (_, Piece::Value(_)) => self.end_line(true, listener),
            (_, Piece::Fence { .. }) => self.end_line(has_punctuation, listener),
            _ if ends_line => self.end_line(has_punctuation, listener),
            _ => {}
        }
    }

    /// No word follows the array or scalar on its line.
    pub(super) fn end_line(&mut self, has_punctuation: bool, listener: &mut Dynamic<'_>) {
        // As in `see [12].`
        let is_one_number = self.current.length <= 5
            && self.reader.document.tape.root().is_none_or(|root| root.len() <= 1 || self.list.is_some());
        self.current.is_citation = self.current.is_inline_array() && has_punctuation && is_one_number;
        self.settle(listener);
    }

    /// All so far was reasoning.
    fn restart(&mut self, listener: &mut Dynamic<'_>) {
        self.transcript.release(self.may_be_prose(), &self.reader, listener);
        self.choice.forget(&mut self.reader.document, listener);
        (self.state, self.rejection, self.leftovers) = (State::Prose, None, Leftovers::default());
        (self.error, self.is_disputed, self.has_prose, self.ends_in_prose) = (None, false, false, false);
    }

    /// Takes a byte after the `[` that began a candidate, as long as that may be a marker. Returns whether it did.
    pub(super) fn look_for_marker(&mut self, mut held: Held, byte: u8, listener: &mut Dynamic<'_>) -> usize {
        match held.push(byte) {
            Match::Partial => self.lookahead = Some(Box::new(held)),
            Match::None => {
                self.end_lookahead(listener);
                return 0;
            }
            Match::Whole(marker) => {
                self.drop_candidate(listener);
                self.transcript.release(false, &self.reader, listener);
                self.scanner.resume(self.current.opening);
                self.lookahead = None;
                let piece = self.scanner.follow(marker, self.sought()).unwrap_or(Piece::Released(held));
                self.take_piece(piece, &held.bytes()[1..], listener);
            }
        }
        1
    }

    /// Gives the candidate the bytes that were held back.
    pub(super) fn end_lookahead(&mut self, listener: &mut Dynamic<'_>) {
        if let Some(held) = self.lookahead.take() {
            self.run(&held.bytes()[1..], listener);
        }
    }

    pub(super) fn tell(&mut self, voice: Voice, text: &[u8], listener: &mut Dynamic<'_>) {
        self.transcript.tell(voice, text, &self.reader, listener);
    }
}

/// Beyond ASCII, only the first byte of a character counts, and not in the blocks that hold punctuation and symbols.
fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, 0xC3..=0xE1 | 0xE4..=0xED)
}
