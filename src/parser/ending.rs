//! What the text amounts to, once it has ended or is cut off.

use super::contest::{Standing, ambiguous};
use super::search::Phase;
use super::{Parser, Pick};
use crate::base::error::{Error, ErrorKind};
use crate::complete::Completion;
use crate::reader::{Dynamic, Listener};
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
        if let Phase::Reading | Phase::Discarding(_) = self.phase {
            let mut heard = if self.contest.is_hidden() { Dynamic(None) } else { listener.as_dynamic() };
            let progress = self.reader.end_of_text(!matches!(self.phase, Phase::Reading), &mut heard);
            _ = self.search(Some(progress), b"", listener);
        }
    }

    /// Settles the candidate that the text has ended in, unless it is simply cut.
    fn end_candidate(&mut self, listener: &mut Dynamic<'_>) {
        let is_scalar = self.contest.standing == Standing::Scalar;
        match &self.phase {
            Phase::AfterScalar(_) => self.settle_scalar(true, listener),
            Phase::Reading if self.is_half_a_word() => self.withdraw(listener),
            Phase::Reading if self.contest.is_hidden() => match self.options.pick {
                _ if !self.reader.document.violations.is_empty() => self.restore_winner(listener),
                Pick::First => self.restore_winner(listener),
                Pick::Last => self.promote(listener),
                Pick::Only => self.fail(ambiguous(self.start, "fit the schema as far as they go")),
            },
            Phase::Discarding(Some(error)) if self.is_decisive() => self.fail(error.clone()),
            Phase::Discarding(Some(_)) if is_scalar || !self.reader.lexer.is_committed() => self.withdraw(listener),
            Phase::Discarding(error) | Phase::Skipping(_, error) => self.lose(error.clone(), listener),
            Phase::Reading | Phase::Prose | Phase::Failed | Phase::Closed => {}
        }
    }

    /// Whether the candidate is a capital that may begin `True`, `False` or `None`, but far more likely prose.
    pub(super) fn is_half_a_word(&self) -> bool {
        self.first_byte.is_ascii_uppercase() && matches!(self.reader.document.tape.shown(), (0, Tip::Literal(_)))
    }

    fn judge(&mut self, listener: &mut Dynamic<'_>) -> Result<(), Error> {
        let has_begun = self.reader.document.tape.has_begun();
        let is_weak = self.shown_standing() == Standing::Citation
            || !(self.reader.document.tape.is_finished() || self.reader.lexer.is_committed());
        if let Some(loser) = self.contest.loser.take_if(|loser| !has_begun || (is_weak && loser.rank.0)) {
            let was_shown = std::mem::replace(&mut self.reader.document, loser.document).is_shown();
            self.contest.winner = None;
            if was_shown || self.reader.document.tape.is_finished() {
                self.announce(listener);
            }
            return Err(loser.error);
        }
        if let Some(doubt) = self.contest.doubt.take().filter(|_| self.reader.document.tape.is_finished()) {
            self.contest.is_disputed = true;
            return Err(doubt);
        }
        match self.reader.document.violations.first() {
            Some(violation) => Err(violation.clone()),
            None if self.reader.document.tape.is_finished() => Ok(()),
            None if has_begun => Err(self.reader.document.cut(self.reader.lexer.place())),
            None => Err(self.no_json()),
        }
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
        Ok(document.complete(self.reader.schema.table(), self.options.limits.steps)?.after(error))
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
            self.is_half_a_word() || (pending.is_some() && !self.reader.lexer.is_committed() && !self.is_decisive());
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
