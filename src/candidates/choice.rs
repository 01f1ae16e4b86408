//! Which of the candidates in a text is the answer, and which one the caller sees meanwhile.

use std::mem::replace;

use super::candidate::{Candidate, Flaw, Form, Pick, Rejection};
use super::prose::Opening;
use super::rivals::{Read, Rivals};
use crate::base::error::{Error, ErrorKind};
use crate::reader::{Document, Dynamic, Event, Listener, NoteKind, Reader};
use crate::schema::Table;

/// What has become of a candidate that has ended.
pub(super) enum Fate {
    Answer,
    /// It is the answer once more.
    Repeat,
    PassedOver,
    /// It is unclear which value is meant.
    Rival(Error),
}

#[derive(Debug, Clone, Default)]
pub(super) struct Choice {
    /// The candidate that has ended and counts so far.
    answer: Option<Candidate>,
    /// The answer's document, once the reader has gone on to other candidates.
    shelf: Option<Box<Document>>,
    /// Whether the reader's document is shown in the answer's place, since a candidate came that would outrank it. If
    /// that proves to be prose, the answer still waits for the end of the text: telling it each time would be quadratic.
    is_displaced: bool,
    others: Option<Box<Others>>,
}

/// What is remembered of a text with more than one candidate.
#[derive(Debug, Clone, Default)]
struct Others {
    rivals: Rivals,
    /// The candidate whose error is reported if none fits.
    loser: Option<Loser>,
    /// Two citations differ, which is an error unless something better comes.
    doubt: Option<Error>,
}

#[derive(Debug, Clone)]
struct Loser {
    candidate: Candidate,
    document: Document,
    error: Error,
    /// Whether it outranks a citation, and then its length.
    rank: (bool, u32),
}

impl Choice {
    pub(super) fn answer(&self) -> Option<&Candidate> {
        self.answer.as_ref()
    }

    /// Whether the caller sees the answer rather than the reader's document.
    #[inline]
    pub(super) fn hides_reader(&self) -> bool {
        self.shelf.is_some() && !self.is_displaced
    }

    /// The document that the caller sees.
    #[inline]
    pub(super) fn shown<'a>(&'a self, read: &'a Document) -> &'a Document {
        self.shelf.as_deref().filter(|_| !self.is_displaced).unwrap_or(read)
    }

    /// The document that a note between candidates is about.
    pub(super) fn noted<'a>(&'a mut self, read: &'a mut Document) -> &'a mut Document {
        self.shelf.as_deref_mut().filter(|_| !self.is_displaced || !read.tape.has_begun()).unwrap_or(read)
    }

    pub(super) fn shown_candidate<'a>(&'a self, read: &'a Candidate) -> &'a Candidate {
        self.answer.as_ref().filter(|_| !self.is_displaced).unwrap_or(read)
    }

    pub(super) fn losers_error(&self) -> Option<&Error> {
        self.others.as_ref()?.loser.as_ref().map(|loser| &loser.error)
    }

    pub(super) fn doubt(&self) -> Option<&Error> {
        self.others.as_ref()?.doubt.as_ref().filter(|_| !self.is_displaced)
    }

    /// Makes the reader's document ready for a candidate that begins.
    #[inline]
    pub(super) fn begin(&mut self, next: &Candidate, pick: Pick, read: &mut Document, listener: &mut Dynamic<'_>) {
        let Some(answer) = self.answer else { return };
        match self.shelf {
            Some(_) => read.clear(),
            None => self.shelf = Some(Box::new(replace(read, read.sibling()))),
        }
        let outranks = next.is_root_type && !next.is_inline_array() && answer.yields_to(next);
        if (outranks || (pick == Pick::Last && next.is_prominent())) && !replace(&mut self.is_displaced, true) {
            announce(read, listener);
        }
    }

    /// The candidate being read is no value.
    pub(super) fn drop_candidate(&mut self, read: &mut Document, listener: &mut Dynamic<'_>) {
        let was_shown = read.is_shown() && !self.hides_reader();
        read.clear();
        if was_shown {
            announce(read, listener);
        }
    }

    /// The candidate has ended, and fits the schema.
    #[inline(always)]
    pub(super) fn fit(
        &mut self,
        last: &Candidate,
        pick: Pick,
        read: &mut Document,
        listener: &mut Dynamic<'_>,
    ) -> Fate {
        if self.answer.is_none() && self.others.is_none() {
            self.answer = Some(*last);
            return Fate::Answer;
        }
        self.fit_among_others(last, pick, read, listener)
    }

    #[inline(never)]
    fn fit_among_others(
        &mut self,
        last: &Candidate,
        pick: Pick,
        read: &mut Document,
        listener: &mut Dynamic<'_>,
    ) -> Fate {
        let (Some(answer), Some(shelf)) = (&self.answer, &self.shelf) else {
            return self.choose(last, pick, read, listener);
        };
        let is_repeat = shelf.tape.root().zip(read.tape.root()).is_some_and(|(first, again)| first.equals(again));
        if answer.yields_to(last)
            || (pick == Pick::Last && !last.yields_to(answer) && (!is_repeat || self.is_displaced))
        {
            return self.choose(last, pick, read, listener);
        }
        let (yields, are_citations) = (last.yields_to(answer), answer.is_citation && last.is_citation);
        let rival = (pick == Pick::Only && !is_repeat).then(|| self.shares_key(Read(last, &read.tape, &[])));
        self.drop_candidate(read, listener);
        let ambiguity = || two_values("fit the schema", last);
        match rival {
            None if is_repeat => {
                self.noted(read).note(NoteKind::RepeatedValue, last.start.offset, listener);
                return Fate::Repeat;
            }
            Some(_) if are_citations => _ = self.others.get_or_insert_default().doubt.get_or_insert_with(ambiguity),
            Some(shares_key) if shares_key || !yields => return Fate::Rival(ambiguity()),
            _ => {}
        }
        Fate::PassedOver
    }

    /// The reader's candidate is the answer from now on.
    fn choose(&mut self, last: &Candidate, pick: Pick, read: &Document, listener: &mut Dynamic<'_>) -> Fate {
        self.show_reader(read, listener);
        self.answer = Some(*last);
        self.earlier_rival(last, pick, read).map_or(Fate::Answer, Fate::Rival)
    }

    /// Gives up the answer for the reader's candidate.
    fn show_reader(&mut self, read: &Document, listener: &mut Dynamic<'_>) {
        if self.hides_reader() {
            announce(read, listener);
        }
        (self.answer, self.shelf, self.is_displaced) = (None, None, false);
        if let Some(others) = &mut self.others {
            others.doubt = None;
            others.rivals.forget_answer();
        }
    }

    fn earlier_rival(&self, last: &Candidate, pick: Pick, read: &Document) -> Option<Error> {
        self.others.as_ref().filter(|_| pick == Pick::Only)?.rivals.earlier(Read(last, &read.tape, &[]))
    }

    /// The error if the whole text holds a rejected candidate that is likelier to be meant than the answer.
    #[inline]
    pub(super) fn likelier_rival(&self, read: &Document, table: &Table) -> Option<Error> {
        self.others.as_ref()?.rivals.likelier(Read(self.answer.as_ref()?, &self.shown(read).tape, &[]), table)
    }

    fn shares_key(&mut self, later: Read<'_>) -> bool {
        let Some((answer, shelf)) = self.answer.as_ref().zip(self.shelf.as_ref()) else { return false };
        self.others.get_or_insert_default().rivals.shared_key(Read(answer, &shelf.tape, &[]), later).is_some()
    }

    /// The candidate has ended, and cannot be the value.
    pub(super) fn reject(
        &mut self,
        last: &Candidate,
        rejection: Rejection,
        more_keys: &[String],
        pick: Pick,
        Reader { document: read, schema, .. }: &mut Reader,
        listener: &mut Dynamic<'_>,
    ) -> Fate {
        let is_try = rejection.flaw != Flaw::Template;
        if pick == Pick::Only && is_try {
            let (rivals, rejected) =
                (&mut self.others.get_or_insert_default().rivals, Read(last, &read.tape, more_keys));
            if let Some((answer, shelf)) = self.answer.as_ref().zip(self.shelf.as_ref())
                && let Some(error) = rivals.later(Read(answer, &shelf.tape, &[]), rejected, &rejection.error)
            {
                self.drop_candidate(read, listener);
                return Fate::Rival(error);
            }
            rivals.remember(rejected, &rejection, schema.table());
        }
        let is_last_word = pick == Pick::Last && is_try && last.is_prominent() && !last.is_citation;
        if is_last_word {
            self.show_reader(read, listener);
        }
        let was_shown = read.is_shown() && !self.hides_reader();
        let stands_out = last.is_root_type || (last.opening != Opening::Nothing && last.form != Form::Scalar);
        let rank = (stands_out && is_try && !last.is_citation, last.length);
        let loser = &mut self.others.get_or_insert_default().loser;
        if is_last_word || loser.as_ref().is_none_or(|loser| rank > loser.rank) {
            *loser =
                Some(Loser { candidate: *last, document: replace(read, read.sibling()), error: rejection.error, rank });
            if was_shown {
                announce(read, listener);
            }
        }
        self.drop_candidate(read, listener);
        Fate::PassedOver
    }

    /// The text ends in a candidate that fits as far as it goes. Returns the error if it is a rival, or has one.
    pub(super) fn cut(
        &mut self,
        last: &Candidate,
        more_keys: &[String],
        pick: Pick,
        read: &mut Document,
        listener: &mut Dynamic<'_>,
    ) -> Option<Error> {
        let outranks = |answer: &Candidate| self.is_displaced && !last.is_inline_array() && answer.yields_to(last);
        if let Some(answer) = self.answer.filter(|answer| !outranks(answer))
            && (pick != Pick::Last || last.yields_to(&answer))
        {
            let is_rival =
                pick == Pick::Only && (!last.yields_to(&answer) || self.shares_key(Read(last, &read.tape, more_keys)));
            self.drop_candidate(read, listener);
            return is_rival.then(|| two_values("fit the schema as far as they go", last));
        }
        self.show_reader(read, listener);
        self.earlier_rival(last, pick, read)
    }

    /// At the end of the text, puts the best of the rejected candidates in the reader's place, and returns its error.
    /// That is so if nothing else is there, or if what is there yields to it or is not yet known to be JSON.
    pub(super) fn fall_back(
        &mut self,
        is_json: bool,
        last: &mut Candidate,
        read: &mut Document,
        listener: &mut Dynamic<'_>,
    ) -> Option<Error> {
        self.losers_error()?;
        let (has_begun, was_shown) = (self.shown(read).tape.has_begun(), self.shown(read).is_shown());
        let shown = *self.shown_candidate(last);
        let outranks = |loser: &Loser| loser.rank.0 && (!is_json || shown.yields_to(&loser.candidate));
        let loser = self.others.as_mut()?.loser.take_if(|loser| !has_begun || outranks(loser))?;
        (*last, *read, *self) = (loser.candidate, loser.document, Self::default());
        if was_shown || read.tape.is_finished() {
            announce(read, listener);
        }
        Some(loser.error)
    }

    /// Shows the answer again if it was displaced for nothing.
    #[inline]
    pub(super) fn restore(&mut self, read: &Document, listener: &mut Dynamic<'_>) {
        if let Some(shelf) = self.shelf.as_ref().filter(|_| self.is_displaced && !read.tape.has_begun()) {
            self.is_displaced = false;
            announce(shelf, listener);
        }
    }

    /// Forgets every candidate so far.
    pub(super) fn forget(&mut self, read: &mut Document, listener: &mut Dynamic<'_>) {
        let was_shown = self.shown(read).is_shown();
        *self = Self::default();
        read.clear();
        if was_shown {
            announce(read, listener);
        }
    }
}

/// Tells the listener that this document has taken the place of another.
fn announce(document: &Document, listener: &mut Dynamic<'_>) {
    let (path, root) = (document.tape.path(0), document.tape.root());
    listener.hear(|| Some(Event::Restart { path }));
    listener.hear(|| root.filter(|root| root.is_finished()).map(|value| Event::Value { path, value }));
}

fn two_values(fact: &str, second: &Candidate) -> Error {
    let message = format!(
        "the text holds two different values that {fact}, of which this is the second; pick the first, the last or all"
    );
    Error::new(ErrorKind::Ambiguous, message).at(second.start)
}
