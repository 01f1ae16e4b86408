//! Takes the lexer's tokens to the checks, the tape and the listener, in that order.

use super::document::{Document, Mending, Pause};
use super::event::{Event, Listener};
use super::token::{self, Token};
use crate::base::error::{Error, ErrorKind};
use crate::base::kind::{Container, Kind, Literal, Spelling};
use crate::base::slip::NoteKind;
use crate::lex::{Flow, Halt, Sink, Validated, Word};
use crate::schema::Table;
use crate::tape::{Tape, Tip, View};

/// A number with an exponent under 100 needs more digits than this to be beyond `f64`.
const ALWAYS_IN_RANGE: usize = 200;

pub(super) struct Feed<'a, L> {
    pub(super) document: &'a mut Document,
    pub(super) table: &'a Table,
    pub(super) listener: &'a mut L,
}

impl<L: Listener> Feed<'_, L> {
    /// Whether anyone needs to know that the open string has grown.
    #[inline(always)]
    pub(super) fn heeds_growth(&self) -> bool {
        let Document { is_unusual, checker, tape, .. } = &*self.document;
        L::HEARS | is_unusual | checker.watches(tape.tip_length())
    }

    #[inline(always)]
    fn take(&mut self, token: Token) -> Flow {
        let Document { checker, tape, is_unusual, .. } = &mut *self.document;
        if *is_unusual || token.check_fast(checker, self.table, tape).is_none() {
            return self.lend().take_slowly(token);
        }
        self.record(token);
        Ok(())
    }

    #[cold]
    #[inline(never)]
    pub(super) fn take_slowly(&mut self, token: Token) -> Flow {
        if let Some(flow) = self.intercept(token) {
            return flow;
        }
        let Document { checker, tape, is_unusual, without_fast_paths, .. } = &mut *self.document;
        if tape.in_repeat() {
            return self.take_repeated(token);
        }
        if !*is_unusual || *without_fast_paths || token.check_fast(checker, self.table, tape).is_none() {
            token.check(checker, self.table, tape);
            if checker.has_refused() {
                return self.refuse(token);
            }
            token.admit(checker, self.table, tape);
        }
        self.share(token);
        Ok(())
    }

    /// Returns what has become of a token that a coercion bears on.
    #[inline(always)]
    fn intercept(&mut self, token: Token) -> Option<Flow> {
        self.document.mending.as_ref()?;
        if let Token::Key(_) = token {
            return self.review_key();
        }
        ended_node(token)?;
        let depth = self.document.tape.depth() - usize::from(matches!(token, Token::Close(_)));
        let Mending { enclosed_depth, left_out, .. } = self.document.mending();
        if *enclosed_depth == Some(depth) {
            // Its text is judged now, as it would have been if a chunk had ended before the quote.
            let is_refused = matches!(token, Token::EndString(_)) && self.take_slowly(Token::MoreString).is_err();
            if self.document.refusal.is_none() {
                self.document.mending().pause =
                    Some(if is_refused { Pause::Refused(token) } else { Pause::Ending(token) });
            }
            return Some(Err(Halt));
        }
        if left_out.last().is_some_and(|&(object, _)| object > depth) {
            left_out.truncate(left_out.partition_point(|&(object, _)| object <= depth));
            self.document.review();
        }
        None
    }

    /// Takes a key that the object may have already.
    #[inline(never)]
    pub(super) fn take_doubtful_key(&mut self, hash: u64) -> Flow {
        let Document { checker, tape, is_unusual, .. } = &mut *self.document;
        let is_new = (!*is_unusual && checker.lacks(self.table, tape.sealed_name(), hash)) || tape.look_for_repeat();
        *is_unusual |= !is_new;
        self.take(Token::Key(hash))
    }

    /// Gives the rules a token that the schema has admitted, and records it.
    #[inline(always)]
    pub(super) fn share(&mut self, token: Token) {
        if !self.document.rules.is_empty() {
            self.document.tell_rules(token, self.table);
        }
        self.record(token);
    }

    /// A copy for a call, so that this one can stay in registers.
    #[inline(always)]
    pub(super) fn lend(&mut self) -> Feed<'_, L> {
        Feed { document: self.document, table: self.table, listener: self.listener }
    }

    /// Puts a token on the tape, and tells the listener.
    #[inline(always)]
    pub(super) fn record(&mut self, token: Token) {
        let Document { checker, tape, told, coerces, is_final_reading, .. } = &mut *self.document;
        if let Token::BeginString = token {
            *told = 0;
            if checker.may_be_listed() && *coerces && !*is_final_reading && checker.must_be_listed(self.table) {
                return tape.begin(Tip::Choice);
            }
        }
        if L::HEARS && matches!(token, Token::MoreString | Token::EndString(_)) {
            if tape.shown().1 == Tip::Choice {
                let Token::EndString(_) = token else { return };
                self.listener.hear(|| Some(Event::Begin { path: tape.path(tape.depth()), kind: Kind::String }));
            }
            self.listener.hear(|| {
                let text = tape.tip_text();
                let new = &text[std::mem::replace(told, text.len())..];
                (!new.is_empty()).then(|| Event::Text { path: tape.path(tape.depth()), text: new })
            });
        }
        let ended = write(token, tape);
        let path = |above: usize| tape.path(tape.depth() - above);
        match (token, ended) {
            (Token::Open(Container::Array), _) => {
                self.listener.hear(|| Some(Event::Begin { path: path(1), kind: Kind::Array }))
            }
            (Token::Open(_), _) => self.listener.hear(|| Some(Event::Begin { path: path(1), kind: Kind::Object })),
            (Token::BeginString, _) => {
                self.listener.hear(|| Some(Event::Begin { path: path(0), kind: Kind::String }));
            }
            (_, Some(node)) => {
                self.listener.hear(|| Some(Event::Value { path: path(0), value: View::finished(tape, node) }));
                tape.keep();
            }
            (_, None) => {}
        }
    }

    /// Within a member whose key came before, nothing is checked or told: all that matters is whether its value is
    /// the same again.
    #[cold]
    fn take_repeated(&mut self, token: Token) -> Flow {
        let tape = &mut self.document.tape;
        let Some(node) = write(token, tape) else { return Ok(()) };
        match tape.repeated().map(|first| first.equals(View::finished(tape, node))) {
            None => tape.keep(),
            Some(true) => self.document.repeated_key = true,
            Some(false) => {
                let error = Error::new(ErrorKind::Syntax, "the key is repeated with a different value");
                self.document.refusal = Some(error.with_pointer(tape.path(tape.depth())));
            }
        }
        if self.document.repeated_key || self.document.refusal.is_some() { Err(Halt) } else { Ok(()) }
    }
}

fn has_large_exponent(number: &str) -> bool {
    number.bytes().rev().take(3).all(|byte| byte.is_ascii_digit())
}

/// The node of the value that a token ends.
#[inline(always)]
pub(super) fn ended_node(token: Token) -> Option<usize> {
    match token {
        Token::Close(node) | Token::EndString(node) | Token::EndNumber(node, _) | Token::EndLiteral(node) => Some(node),
        _ => None,
    }
}

/// Moves the tape past a token. Returns the node of a value that has ended, and is yet to be kept.
#[inline(always)]
fn write(token: Token, tape: &mut Tape) -> Option<usize> {
    match token {
        Token::Open(container) => tape.open(container),
        Token::BeginString => tape.begin(Tip::String),
        Token::BeginNumber => tape.begin(Tip::Number),
        Token::BeginLiteral(literal) => tape.begin(Tip::Literal(literal)),
        Token::Close(_) => tape.close(),
        Token::Key(_) | Token::MoreString | Token::EndString(_) | Token::EndNumber(..) | Token::EndLiteral(_) => {}
    }
    ended_node(token)
}

impl<L: Listener> Sink for Feed<'_, L> {
    #[inline(always)]
    fn apart(&mut self) -> impl Sink {
        self.lend()
    }

    #[inline(always)]
    fn open(&mut self, container: Container) -> Flow {
        self.take(Token::Open(container))
    }

    #[inline(always)]
    fn close(&mut self) -> Flow {
        let node = self.document.tape.seal_container();
        self.take(Token::Close(node))
    }

    #[inline(always)]
    fn begin_key(&mut self) {
        self.document.tape.begin(Tip::Key);
    }

    #[inline(always)]
    fn end_key(&mut self) -> Flow {
        let (hash, is_new) = self.document.tape.end_key();
        if is_new { self.take(Token::Key(hash)) } else { self.lend().take_doubtful_key(hash) }
    }

    #[inline(always)]
    fn begin_string(&mut self) -> Flow {
        self.take(Token::BeginString)
    }

    #[inline(always)]
    fn pause_string(&mut self) -> Flow {
        self.take(Token::MoreString)
    }

    #[inline(always)]
    fn end_string(&mut self) -> Flow {
        let node = self.document.tape.seal_text();
        self.take(Token::EndString(node))
    }

    #[inline(always)]
    fn begin_number(&mut self) -> Flow {
        self.take(Token::BeginNumber)
    }

    #[inline(always)]
    fn end_number(&mut self, spelling: Spelling) -> Flow {
        let tape = &mut self.document.tape;
        let node = tape.seal_text();
        let may_be_huge = tape.tip_length() > ALWAYS_IN_RANGE
            || (spelling == Spelling::Exponent && has_large_exponent(tape.sealed_text()));
        if may_be_huge && token::number(tape, spelling).is_none() {
            return self.lend().refuse_number();
        }
        self.take(Token::EndNumber(node, spelling))
    }

    #[inline(always)]
    fn begin_literal(&mut self, literal: Literal) -> Flow {
        self.take(Token::BeginLiteral(literal))
    }

    #[inline(always)]
    fn end_literal(&mut self, literal: Literal) -> Flow {
        let node = self.document.tape.seal_literal(literal);
        self.take(Token::EndLiteral(node))
    }

    #[inline(always)]
    fn word(&mut self, word: Validated<Word>) {
        self.document.tape.push_word(word);
    }

    #[inline(always)]
    fn write(&mut self, write: Validated<impl FnOnce(&mut [u8]) -> usize>) {
        self.document.tape.push_with(write);
    }

    #[inline]
    fn text(&mut self, text: &str) {
        self.document.tape.push_text(text);
    }

    fn has_one_item(&self) -> bool {
        self.document.tape.top().count == 1
    }

    #[inline(always)]
    fn slip(&mut self, slip: NoteKind, offset: usize) -> Flow {
        if slip == NoteKind::EscapedUnderscore {
            // Whether it is one shows at the end of the key.
            (self.document.mending().escaped_underscore, self.document.is_unusual) = (Some(offset), true);
        } else {
            self.document.note(slip, offset, self.listener);
        }
        Ok(())
    }
}
