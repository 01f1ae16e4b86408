//! What becomes of a token that breaks the schema.

use super::document::{Document, Pause};
use super::event::Listener;
use super::feed::Feed;
use super::token::Token;
use crate::base::error::{Error, ErrorKind};
use crate::base::name::Name;
use crate::check::Subject;
use crate::complete::Offender;
use crate::lex::{Flow, Halt};
use crate::schema::Scalar;
use crate::tape::{Tip, View};

impl<L: Listener> Feed<'_, L> {
    /// Halts at a token that the checker has refused, so that the reader can look for another reading of it.
    #[cold]
    #[inline(never)]
    pub(super) fn refuse(&mut self, token: Token) -> Flow {
        let Document { tape, coerces, is_final_reading, .. } = &mut *self.document;
        // Even without coercion, the first letter of `NaN` must not be called null.
        if *is_final_reading || !(*coerces || matches!(token, Token::BeginLiteral(_))) {
            return self.reject(token);
        }
        if let Token::BeginString | Token::BeginNumber | Token::BeginLiteral(_) = token {
            tape.begin(Tip::Refused);
        }
        self.document.mending().pause = Some(Pause::Refused(token));
        Err(Halt)
    }

    /// Stops at a token that breaks the schema or, to keep going, collects the violation and takes the token.
    #[cold]
    #[inline(never)]
    pub(super) fn reject(&mut self, token: Token) -> Flow {
        let prefix = self.refused_prefix(token);
        let Document { checker, tape, keep_going, .. } = &*self.document;
        let early = prefix.map(|length| Subject::Scalar(Scalar::Prefix(Name::new(&tape.tip_text()[..length]))));
        let is_wanted = !keep_going || self.document.has_room_for_violation();
        let error = is_wanted.then(|| checker.explain(self.table, tape, early.unwrap_or(token.subject(tape))));
        if !keep_going {
            self.document.refusal = error;
            self.stop_before(token, prefix);
            return Err(Halt);
        }
        error.into_iter().for_each(|error| self.document.collect(error));
        let checker = &mut self.document.checker;
        checker.waive(checker.depth() - usize::from(matches!(token, Token::Close(_))));
        match prefix {
            // The rest of the string has yet to be judged.
            Some(_) => _ = self.take_slowly(token),
            None => self.accept(token),
        }
        Err(Halt)
    }

    /// The length of the shortest prefix for which a string is refused, if it is refused for one.
    fn refused_prefix(&mut self, token: Token) -> Option<usize> {
        let Document { checker, tape, .. } = &mut *self.document;
        let prefix = matches!(token, Token::MoreString | Token::EndString(_))
            .then(|| checker.shortest_refused(self.table, tape.tip_text()))?;
        if let (Token::EndString(node), None) = (token, prefix) {
            checker.end_scalar(self.table, View::finished(tape, node));
        }
        prefix.map(str::len)
    }

    /// Leaves the document as it was before the token, or before the last character of a refused prefix.
    fn stop_before(&mut self, token: Token, prefix: Option<usize>) {
        let Document { checker, tape, offender, .. } = &mut *self.document;
        checker.undo();
        *offender = if let Token::Close(_) = token { Offender::Container } else { Offender::Child };
        match token {
            Token::Open(_) | Token::BeginString | Token::BeginNumber | Token::BeginLiteral(_) => {
                tape.begin(Tip::Refused)
            }
            Token::MoreString | Token::EndString(_) => {
                if let Some((length, _)) = prefix.and_then(|length| tape.tip_text()[..length].char_indices().last()) {
                    tape.shorten_tip(length);
                }
                self.accept(Token::MoreString);
            }
            Token::Close(_) | Token::Key(_) | Token::EndNumber(..) | Token::EndLiteral(_) => {}
        }
    }

    #[cold]
    pub(super) fn refuse_number(&mut self) -> Flow {
        let Document { tape, refusal, offender, .. } = &mut *self.document;
        let error = Error::new(ErrorKind::Syntax, "the number is beyond the range of a 64-bit float");
        (*refusal, *offender) = (Some(error.with_pointer(tape.tip_path())), Offender::Child);
        Err(Halt)
    }

    /// Moves past a token that was refused, and is taken all the same.
    #[cold]
    fn accept(&mut self, token: Token) {
        token.admit(&mut self.document.checker, self.table, &self.document.tape);
        self.share(token);
    }
}
