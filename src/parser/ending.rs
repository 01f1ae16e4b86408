//! What the text amounts to, once it has ended or is cut off.

use super::contest::{Standing, ambiguous};
use super::event::{Dynamic, Listener};
use super::feed::Feed;
use super::search::Phase;
use super::{Parser, Pick};
use crate::base::error::{Error, ErrorKind};
use crate::complete::{Completion, Cutoff};
use crate::lex::{Discard, Stop};
use crate::tape::Tip;

impl Parser {
    /// Ends the text, and with it a number at the root if `ends_number`.
    pub(super) fn conclude(&mut self, ends_number: bool, listener: &mut Dynamic<'_>) {
        if self.outcome.is_some() {
            return;
        }
        if ends_number {
            self.end_root_number(listener);
        }
        self.end_candidate(listener);
        self.outcome = Some(self.error.clone().map_or_else(|| self.judge(listener), Err));
        if let Some(Err(error)) = &self.outcome
            && !matches!(error.kind(), ErrorKind::Cut | ErrorKind::NoJson)
        {
            self.error = Some(error.clone());
        }
        (self.phase, self.direct_until) = (Phase::Closed, 0);
    }

    fn end_root_number(&mut self, listener: &mut Dynamic<'_>) {
        let flow = match self.phase {
            Phase::Reading => {
                let mut heard = if self.contest.is_hidden() { Dynamic(None) } else { listener.as_dynamic() };
                self.lexer.end_of_text(&mut Feed {
                    document: &mut self.document,
                    table: self.schema.table(),
                    listener: &mut heard,
                })
            }
            Phase::Discarding(_) => self.lexer.end_of_text(&mut Discard),
            _ => return,
        };
        _ = self.search(flow.err().map(Stop::from), b"", listener);
    }

    /// Settles the candidate that the text has ended in, unless it is simply cut.
    fn end_candidate(&mut self, listener: &mut Dynamic<'_>) {
        let is_scalar = self.contest.standing == Standing::Scalar;
        match &self.phase {
            Phase::AfterScalar(_) => self.settle_scalar(true, listener),
            Phase::Reading if self.is_half_a_word() => self.withdraw(listener),
            Phase::Reading if self.contest.is_hidden() => match self.options.pick {
                _ if !self.document.violations.is_empty() => self.restore_winner(listener),
                Pick::First => self.restore_winner(listener),
                Pick::Last => self.promote(listener),
                Pick::Only => self.fail(ambiguous(self.start, "fit the schema as far as they go")),
            },
            Phase::Discarding(Some(error)) if self.is_decisive() => self.fail(error.clone()),
            Phase::Discarding(Some(_)) if is_scalar || !self.lexer.is_committed() => self.withdraw(listener),
            Phase::Discarding(error) | Phase::Skipping(_, error) => self.lose(error.clone(), listener),
            Phase::Reading | Phase::Prose | Phase::Failed | Phase::Closed => {}
        }
    }

    /// Whether the candidate is a capital that may begin `True`, `False` or `None`, but far more likely prose.
    pub(super) fn is_half_a_word(&self) -> bool {
        self.first_byte.is_ascii_uppercase() && matches!(self.document.tape.shown(), (0, Tip::Literal(_)))
    }

    fn judge(&mut self, listener: &mut Dynamic<'_>) -> Result<(), Error> {
        let has_begun = self.document.tape.has_begun();
        let is_weak = self.shown_standing() == Standing::Citation
            || !(self.document.tape.is_finished() || self.lexer.is_committed());
        if let Some(loser) = self.contest.loser.take_if(|loser| !has_begun || (is_weak && loser.rank.0)) {
            let was_shown = std::mem::replace(&mut self.document, loser.document).is_shown();
            self.contest.winner = None;
            if was_shown || self.document.tape.is_finished() {
                self.announce(listener);
            }
            return Err(loser.error);
        }
        if let Some(doubt) = self.contest.doubt.take().filter(|_| self.document.tape.is_finished()) {
            self.contest.is_disputed = true;
            return Err(doubt);
        }
        match self.document.violations.first() {
            Some(violation) => Err(violation.clone()),
            None if self.document.tape.is_finished() => Ok(()),
            None if has_begun => Err(self.cut()),
            None => Err(self.no_json()),
        }
    }

    fn cut(&self) -> Error {
        let tape = &self.document.tape;
        let place = match tape.shown().1 {
            Tip::Key => "in a key",
            Tip::Awaited | Tip::Refused => "before this member's value",
            Tip::String => "in a string",
            Tip::Number => "in a number",
            Tip::Literal(_) => "in a literal",
            Tip::Nothing if tape.top().container == Some(crate::base::kind::Container::Array) => "in an array",
            Tip::Nothing => "in an object",
        };
        Error::new(ErrorKind::Cut, format!("the text ends {place}"))
            .at(self.lexer.place())
            .with_pointer(tape.tip_path())
    }

    fn no_json(&self) -> Error {
        Error::new(
            ErrorKind::NoJson,
            if self.locator.has_read_prose() { "the text holds no JSON" } else { "the text is empty" },
        )
    }

    #[inline]
    pub(super) fn completion(&self) -> Result<Completion<'_>, Error> {
        let document = self.shown();
        let mut error = self.error.as_ref();
        if error.is_some()
            || !matches!(self.phase, Phase::Reading)
            || !self.first_byte.is_ascii_punctuation()
            || document.keep_going
        {
            error = self.completable()?;
        }
        let (tape, checker, offender) = (&document.tape, &document.checker, document.offender);
        let cutoff = Cutoff { table: self.schema.table(), tape, checker, offender, steps: self.options.limits.steps };
        Ok(cutoff.complete()?.after(error))
    }

    /// The error that a completion exposes, or the one that there is instead of a completion.
    fn completable(&self) -> Result<Option<&Error>, Error> {
        let document = self.shown();
        let pending = match &self.phase {
            Phase::Discarding(error) | Phase::Skipping(_, error) | Phase::AfterScalar(error)
                if !self.contest.is_hidden() =>
            {
                error.as_ref()
            }
            _ => None,
        };
        let error = self.error.as_ref().or(pending);
        let refusal = document.violations.first().or(error.filter(|_| self.contest.is_disputed)).or(self
            .contest
            .doubt
            .as_ref()
            .filter(|_| document.tape.is_finished()));
        let is_prose =
            self.is_half_a_word() || (pending.is_some() && !self.lexer.is_committed() && !self.is_decisive());
        match (refusal, &self.contest.loser) {
            (Some(refusal), _) => Err(refusal.clone()),
            _ if self.contest.is_hidden() || (document.tape.has_begun() && !is_prose) => Ok(error),
            (None, Some(loser)) => Err(loser.error.clone()),
            _ if is_prose || self.locator.has_read_prose() => {
                Err(Error::new(ErrorKind::NoJson, "the text holds no JSON"))
            }
            _ => Ok(error),
        }
    }
}
