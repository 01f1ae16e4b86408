//! The transitions on the text between candidates, and in the rest of a broken one.

use super::candidate::Form;
use super::leftovers::{Finding, Leftovers};
use super::markers::{Held, Match};
use super::prose::{Opening, Piece, Sought};
use super::transcript::Voice;
use super::{Candidates, State};
use crate::base::error::{Error, ErrorKind, Place};
use crate::base::kind::{Class, Kind};
use crate::lex::{Chunk, Fault};
use crate::reader::{Dynamic, NoteKind};
use crate::schema::NodeId;
use crate::tape::View;

/// What follows an array on its line.
#[derive(Clone, Copy)]
enum Trail {
    Nothing,
    Punctuation,
    Words,
}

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
        let held = self.scanner.held;
        let (piece, text) = match piece {
            Piece::Released if self.scanner.is_reasoning() => (Piece::Reasoning, held.bytes()),
            Piece::Released => (Piece::Words, held.bytes()),
            Piece::Held | Piece::Markup | Piece::Restart { .. } => (piece, &b""[..]),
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
            Piece::Restart { opens_line, is_first } => self.restart(opens_line, is_first, listener),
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
        let most_blank = self.reader.lexer.limits().white_space;
        let has_value = self.choice.answer().is_some() || matches!(self.state, State::Trailing { .. });
        let finding = self.leftovers.push(text);
        if let Some((at, finding)) = finding {
            self.take_finding(finding, at, listener);
        }
        if self.scanner.blank_length() > most_blank && !has_value && self.error.is_none() {
            let fault = Fault::Looping(most_blank);
            self.fail(Error::new(fault.kind(), fault.to_string()).at(self.reader.lexer.place()));
        }
        if piece == Piece::Words && !matches!(finding, Some((_, Finding::SpareCloser))) {
            (self.has_prose, self.ends_in_prose) = (true, true);
        }
    }

    /// Acts on what the byte at `ahead` bytes from here shows about the answer.
    pub(super) fn take_finding(&mut self, finding: Finding, ahead: usize, listener: &mut Dynamic<'_>) {
        let here = self.reader.lexer.place();
        let place = Place { offset: here.offset + ahead, column: here.column + ahead, ..here };
        let answer = self.choice.noted(&mut self.reader.document);
        let message = match finding {
            _ if self.error.is_some() => return,
            Finding::SpareCloser => return answer.note(NoteKind::SpareCloser, place.offset, listener),
            Finding::OddQuote if !ends_in_string(answer.tape.root()) => return,
            Finding::OddQuote => "a quote follows the value: its last string has an unescaped inner quote",
            Finding::ClosedTooSoon => "members or items stand outside the value's brackets: it was closed too soon",
        };
        self.dispute(Error::new(ErrorKind::Syntax, message).at(place), listener);
    }

    /// Settles an array or a scalar once what follows it shows its standing.
    fn trail(&mut self, has_punctuation: bool, piece: Piece, text: &[u8], listener: &mut Dynamic<'_>) {
        let is_comma = self.list.is_some() && text.trim_ascii().iter().all(|&byte| byte == b',');
        match (self.current.form, piece) {
            (Form::Scalar, Piece::Words) if is_comma && !text.is_empty() => {}
            (Form::Scalar, Piece::Words | Piece::Value(_) | Piece::Fence { closes: false }) => self.withdraw(listener),
            (Form::Scalar, Piece::Blank) if self.list.is_none() => {}
            (_, Piece::Words) if text.iter().any(|&byte| is_in_word(byte)) => self.end_array(Trail::Words, listener),
            (_, Piece::Words) => self.state = State::Trailing { has_punctuation: true },
            (_, Piece::Value(_)) => self.end_line(true, listener),
            (_, Piece::Fence { .. }) => self.end_line(has_punctuation, listener),
            (_, Piece::Blank) if text == b"\n" => self.end_line(has_punctuation, listener),
            _ => {}
        }
    }

    /// No word follows the array or scalar on its line.
    pub(super) fn end_line(&mut self, has_punctuation: bool, listener: &mut Dynamic<'_>) {
        self.end_array(if has_punctuation { Trail::Punctuation } else { Trail::Nothing }, listener);
    }

    /// Decides whether the candidate may be a citation, and settles it.
    fn end_array(&mut self, trail: Trail, listener: &mut Dynamic<'_>) {
        let (array, root) = (&mut self.current, self.reader.document.tape.root().filter(|_| self.list.is_none()));
        // As `[12]` is.
        let is_one_number = array.length <= 5 && root.is_none_or(|root| root.len() <= 1);
        let is_after_citation = self.choice.answer().is_some_and(|answer| answer.is_citation);
        // Other arrays do not yield in any case, and are spared the walk.
        let may_yield = array.is_inline_array() || matches!(trail, Trail::Words);
        let is_container = |item: View<'_>| matches!(item.kind(), Kind::Array | Kind::Object);
        array.is_nested = may_yield && root.is_some_and(|root| root.items().any(is_container));
        array.is_citation = array.form == Form::Array
            && match trail {
                _ if array.is_nested => false,
                Trail::Words => is_one_number || array.follows_prose || array.opening != Opening::Reply,
                Trail::Punctuation => is_one_number && array.is_inline_array(),
                Trail::Nothing => {
                    is_one_number && array.is_inline_array() && (is_after_citation || !array.is_root_type)
                }
            };
        self.settle(listener);
    }

    /// A marker says that all so far was reasoning.
    fn restart(&mut self, opens_line: bool, is_first: bool, listener: &mut Dynamic<'_>) {
        if !opens_line && self.choice.answer().is_some_and(|answer| !is_first || !answer.follows_prose) {
            let message = "a marker that ends reasoning follows the value within a line, so the value may be a draft";
            return self.dispute(Error::new(ErrorKind::Ambiguous, message).at(self.reader.lexer.place()), listener);
        }
        self.transcript.release(self.may_be_prose(), &self.reader, listener);
        self.choice.forget(&mut self.reader.document, listener);
        (self.state, self.rejection) = (State::Prose, None);
        (self.error, self.is_disputed, self.has_prose, self.ends_in_prose) = (None, false, false, false);
        self.leftovers = Leftovers::default();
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
                self.scanner.held = held;
                let piece = self.scanner.follow(marker, self.sought()).unwrap_or(Piece::Released);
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

fn ends_in_string(mut value: Option<View<'_>>) -> bool {
    while let Some(last) = value.and_then(|value| value.members().map(|(_, member)| member).chain(value.items()).last())
    {
        value = Some(last);
    }
    value.is_some_and(|value| value.kind() == Kind::String)
}
