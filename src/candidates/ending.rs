//! What the text amounts to, once it has ended or is cut off.

use super::candidate::{Form, Pick};
use super::{Candidates, State};
use crate::base::error::{Error, ErrorKind};
use crate::complete::Completion;
use crate::reader::{Dynamic, Listener};
use crate::tape::{Tip, View};

impl Candidates {
    /// Ends the text. Unless it `is_whole`, more might have followed.
    pub(crate) fn end(&mut self, is_whole: bool, listener: &mut Dynamic<'_>) {
        if self.outcome.is_some() {
            return;
        }
        if !matches!(self.state, State::Prose) || self.scanner.is_holding() {
            self.end_candidate(is_whole, listener);
        }
        self.choice.restore(&self.reader.document, listener);
        if let Some(finding) = self.leftovers.end() {
            self.take_finding(finding, 0, listener);
        }
        if is_whole && self.list.is_some() {
            self.close_list(listener);
        }
        self.transcript.release(self.choice.hides_reader(), &self.reader, listener);
        self.transcript.flush(&self.reader, listener);
        (self.state, self.rejection, self.direct_until) = (State::Closed, None, 0);

        let mut outcome = self.error.clone().map_or_else(|| self.judge(listener), Err);
        if !is_whole && self.may_be_draft() {
            self.choice.forget(&mut self.reader.document, listener);
            let message = "the text was cut in prose, so the JSON within that may be only a draft or a quotation";
            (outcome, self.is_disputed) = (Err(Error::new(ErrorKind::NoJson, message)), false);
        }
        self.error = outcome.clone().err().filter(|error| !matches!(error.kind(), ErrorKind::Cut | ErrorKind::NoJson));
        self.outcome = Some(outcome);
        self.restore_notes();
    }

    /// Ends a token at the root that only the next byte could have ended, such as a number.
    #[inline]
    pub(super) fn end_root_token(&mut self, listener: &mut Dynamic<'_>) {
        if let State::Reading | State::Discarding = self.state {
            let mut heard = if self.choice.hides_reader() { Dynamic(None) } else { listener.as_dynamic() };
            let progress = self.reader.end_of_text(matches!(self.state, State::Discarding), &mut heard);
            self.advance(progress, listener);
            self.run(b"", listener);
        }
    }

    /// Settles the candidate that the text has ended in.
    #[inline(never)]
    fn end_candidate(&mut self, is_whole: bool, listener: &mut Dynamic<'_>) {
        self.end_lookahead(listener);
        if let Some(piece) = self.scanner.release().filter(|_| !matches!(self.state, State::Closed)) {
            self.take_piece(piece, b"", listener);
        }
        if let State::Probing = self.state {
            self.end_probe(listener);
        }
        if is_whole {
            self.end_root_token(listener);
        }
        let (is_scalar, is_json) = (self.current.form == Form::Scalar, self.reader.lexer.is_committed());
        match (self.state, &self.rejection) {
            (State::Prose | State::Probing | State::Closed | State::Trailing { .. }, _) => {}
            (State::Doubting(_), _) => self.withdraw(listener),
            (State::Reading, _) if self.mode.strict || self.list.is_some() => {}
            (State::Reading, _) if is_scalar && !self.has_scalar_begun() => self.withdraw(listener),
            (State::Reading, _) => {
                let keys = self.key_scanner.keys();
                let rival = self.choice.cut(&self.current, keys, self.pick, &mut self.reader.document, listener);
                self.ends_in_prose = self.choice.answer().is_some();
                rival.into_iter().for_each(|error| self.dispute(error, listener));
            }
            (State::Discarding, Some(rejection)) if self.current.is_decisive && self.error.is_none() => {
                self.ends_in_prose = self.choice.hides_reader();
                self.fail(rejection.error.clone());
            }
            (State::Discarding, _) if self.error.is_none() && (is_scalar || !is_json) => self.withdraw(listener),
            (State::Discarding | State::Skipping(_), _) => self.end_value(listener),
        }
        if let State::Trailing { has_punctuation } = self.state {
            self.end_line(has_punctuation, listener);
        }
    }

    fn has_scalar_begun(&self) -> bool {
        self.reader.document.tape.has_begun() && !self.is_half_a_word()
    }

    /// Whether the candidate is a capital that may begin `True`, `False` or `None`, but far more likely prose.
    pub(super) fn is_half_a_word(&self) -> bool {
        let tip = self.reader.document.tape.shown();
        self.current.first_byte.is_ascii_uppercase() && matches!(tip, (0, Tip::Literal(_)))
    }

    #[inline]
    fn judge(&mut self, listener: &mut Dynamic<'_>) -> Result<(), Error> {
        let is_json = self.shown().tape.is_finished() || self.reader.lexer.is_committed();
        if let Some(error) = self.choice.fall_back(is_json, &mut self.current, &mut self.reader.document, listener) {
            return Err(error);
        }
        let rival = || self.choice.likelier_rival(&self.reader.document, self.reader.schema.table());
        if let Some(error) = self.choice.doubt().cloned().or_else(rival) {
            self.is_disputed = true;
            return Err(error);
        }
        let document = self.shown();
        match document.violations.first() {
            Some(violation) => Err(violation.clone()),
            None if document.tape.is_finished() => Ok(()),
            None if document.tape.has_begun() => Err(document.cut(self.reader.lexer.place())),
            None if self.scanner.has_reasoned() => {
                Err(Error::new(ErrorKind::NoJson, "the text holds no JSON outside its reasoning"))
            }
            None if self.has_text => Err(no_json()),
            None => Err(Error::new(ErrorKind::NoJson, "the text is empty")),
        }
    }

    fn may_be_draft(&self) -> bool {
        let around = self.surroundings();
        let is_fatal = |error: &Error| matches!(error.kind(), ErrorKind::Limit | ErrorKind::Looping);
        self.pick == Pick::Only
            && around.prose_before
            && around.prose_after
            && !self.error.as_ref().is_some_and(is_fatal)
    }

    /// Puts the notes on the whole reply back, if they went with a candidate that was given up.
    #[inline]
    fn restore_notes(&mut self) {
        let document = self.choice.noted(&mut self.reader.document);
        for &kind in &self.lasting_notes {
            if document.notes.iter().all(|note| note.kind() != kind) {
                document.note(kind, 0, &mut Dynamic(None));
            }
        }
    }

    /// The value, once the text has ended.
    #[inline]
    pub(crate) fn value(&self) -> Result<View<'_>, Error> {
        let unfinished = || Error::new(ErrorKind::Unfinished, "the text has not ended: call `finish` first");
        match &self.outcome {
            Some(outcome) => outcome.clone().and_then(|()| self.shown().tape.root().ok_or_else(unfinished)),
            None => Err(self.error.clone().unwrap_or_else(unfinished)),
        }
    }

    #[inline]
    pub(crate) fn complete(&self) -> Result<Completion<'_>, Error> {
        let is_usual = matches!(self.state, State::Reading) && self.current.is_root_type && !self.mode.keep_going;
        let error = if is_usual && self.choice.answer().is_none() { None } else { self.completable()? };
        let held = if error.is_some() || self.choice.hides_reader() { "" } else { self.reader.held() };
        Ok(self.shown().complete(self.reader.schema.table(), self.reader.lexer.limits().steps, held)?.after(error))
    }

    /// The error that a completion exposes, or the one that there is instead of a completion.
    fn completable(&self) -> Result<Option<&Error>, Error> {
        let (document, is_hidden) = (self.shown(), self.choice.hides_reader());
        let pending = self.rejection.as_ref().filter(|_| !is_hidden).map(|rejection| &rejection.error);
        let error = self.error.as_ref().or(pending);
        let refusal = document.violations.first().or(error.filter(|_| self.is_disputed)).or(self.choice.doubt());
        let is_json = self.is_json() || (self.current.is_decisive && !matches!(self.state, State::Doubting(_)));
        let is_prose = self.is_half_a_word() || (pending.is_some() && !is_json);
        match (refusal, self.choice.losers_error()) {
            (Some(refusal), _) => Err(refusal.clone()),
            _ if is_hidden || (document.tape.has_begun() && !is_prose) => Ok(error),
            (None, Some(error)) => Err(error.clone()),
            _ if is_prose || self.has_text => Err(no_json()),
            _ => Ok(error),
        }
    }
}

fn no_json() -> Error {
    Error::new(ErrorKind::NoJson, "the text holds no JSON")
}
