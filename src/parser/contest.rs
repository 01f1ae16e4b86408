//! Which of the candidates in a text is the value.

use super::{Parser, Pick};
use crate::base::error::{Error, ErrorKind};
use crate::reader::{Document, Dynamic, Event, Listener, NoteKind};

/// The claim of a candidate to be the value, from the weakest up.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Default)]
pub(super) enum Standing {
    /// An array within a line, such as `[1]`. It yields to any other value.
    Citation,
    /// It counts only if it is the whole reply or fence.
    Scalar,
    /// An object within a line, or one that is not of the schema's root type.
    Tentative,
    /// It is of the root type, and opens the reply, a line or a fence.
    #[default]
    Answer,
}

/// A candidate that has ended and does not fit.
#[derive(Debug, Clone)]
pub(super) struct Loser {
    pub(super) document: Document,
    pub(super) error: Error,
    /// Whether it outranks a citation, and then its length.
    pub(super) rank: (bool, usize),
}

/// While a candidate is read after one that fits.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Rivalry {
    /// The earlier one is still shown.
    Hidden,
    /// The new one is shown, since it wins unless it turns out to be prose.
    Shown,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Contest {
    /// That of the last candidate.
    pub(super) standing: Standing,
    is_root_type: bool,
    /// That of the candidate that has ended and fits. It is the parser's document, or `aside` during a rivalry.
    pub(super) winner: Option<Standing>,
    rivalry: Option<Rivalry>,
    aside: Option<Box<Document>>,
    pub(super) loser: Option<Box<Loser>>,
    /// Two citations differ, which is an error unless something better comes.
    pub(super) doubt: Option<Error>,
    /// Whether the parser's error is about another candidate than the one that is shown.
    pub(super) is_disputed: bool,
    pub(super) after_placeholder: bool,
}

impl Contest {
    #[inline]
    pub(super) fn is_hidden(&self) -> bool {
        self.rivalry == Some(Rivalry::Hidden)
    }
}

impl Parser {
    /// The document that the caller sees.
    #[inline]
    pub(super) fn shown(&self) -> &Document {
        match &self.contest.aside {
            Some(winner) if self.contest.is_hidden() => winner,
            _ => &self.reader.document,
        }
    }

    /// That of the document that the caller sees.
    pub(super) fn shown_standing(&self) -> Standing {
        self.contest.winner.filter(|_| self.contest.rivalry != Some(Rivalry::Shown)).unwrap_or(self.contest.standing)
    }

    /// A candidate begins. Returns whether it is worth reading.
    #[inline]
    pub(super) fn enter(&mut self, standing: Standing, is_root_type: bool, listener: &mut Dynamic<'_>) -> bool {
        if std::mem::take(&mut self.contest.after_placeholder) && standing == Standing::Answer {
            self.start_over(listener);
            self.reader.document.note(NoteKind::Placeholder, self.start.offset, listener);
        }
        (self.contest.standing, self.contest.is_root_type) = (standing, is_root_type);
        let Some(winner) = self.contest.winner else { return true };
        if standing == Standing::Citation && winner != Standing::Citation {
            return false;
        }
        let outranks = (winner == Standing::Citation && standing > winner)
            || (self.options.pick == Pick::Last && standing == Standing::Answer);
        self.contest.rivalry = Some(if is_root_type && outranks { Rivalry::Shown } else { Rivalry::Hidden });
        self.swap_aside();
        self.reader.document.clear();
        if !self.contest.is_hidden() {
            self.announce(listener);
        }
        true
    }

    /// The candidate has ended, and fits.
    pub(super) fn win(&mut self, listener: &mut Dynamic<'_>) {
        let standing = self.contest.standing;
        let (Some(winner), true) = (self.contest.winner, self.contest.is_hidden()) else {
            (self.contest.winner, self.contest.rivalry, self.contest.doubt) = (Some(standing), None, None);
            return;
        };
        let is_repeat = self
            .shown()
            .tape
            .root()
            .zip(self.reader.document.tape.root())
            .is_some_and(|(first, again)| first.equals(again));
        if !is_repeat && (self.options.pick == Pick::Last || (winner == Standing::Citation && standing > winner)) {
            return self.promote(listener);
        }
        self.restore_winner(listener);
        match self.options.pick {
            _ if is_repeat => {
                self.contest.winner = Some(winner.max(standing));
                self.reader.document.note(NoteKind::RepeatedValue, self.start.offset, listener);
            }
            Pick::Only if standing == Standing::Citation => {
                _ = self.contest.doubt.get_or_insert(ambiguous(self.start, "fit the schema"))
            }
            Pick::Only => {
                self.fail(ambiguous(self.start, "fit the schema"));
                self.contest.is_disputed = true;
            }
            Pick::First | Pick::Last => {}
        }
    }

    /// The hidden candidate takes the winner's place.
    pub(super) fn promote(&mut self, listener: &mut Dynamic<'_>) {
        self.contest.winner = self.reader.document.tape.is_finished().then_some(self.contest.standing);
        (self.contest.rivalry, self.contest.doubt) = (None, None);
        self.announce(listener);
    }

    /// The candidate has ended with an error, or without one if it was never read.
    pub(super) fn lose(&mut self, error: Option<Error>, listener: &mut Dynamic<'_>) {
        let Some(error) = error else { return };
        let is_last_word = self.options.pick == Pick::Last && self.contest.standing == Standing::Answer;
        let rank = self.rank();
        let was_shown = self.reader.document.is_shown() && !self.contest.is_hidden();
        if is_last_word || self.contest.loser.as_ref().is_none_or(|loser| rank > loser.rank) {
            let empty = self.reader.document.sibling();
            self.contest.loser =
                Some(Box::new(Loser { document: std::mem::replace(&mut self.reader.document, empty), error, rank }));
        }
        if self.contest.is_hidden() {
            return self.restore_winner(listener);
        }
        (self.contest.winner, self.contest.rivalry, self.contest.doubt) = (None, None, None);
        self.forget(was_shown, listener);
    }

    /// That of the last candidate, among those that do not fit.
    pub(super) fn rank(&self) -> (bool, usize) {
        (
            self.contest.is_root_type && self.contest.standing > Standing::Scalar,
            self.reader.lexer.offset() - self.start.offset,
        )
    }

    /// What was taken for a candidate is prose.
    pub(super) fn withdraw(&mut self, listener: &mut Dynamic<'_>) {
        self.locator.count_as_prose();
        match (self.contest.rivalry, self.contest.winner) {
            (Some(_), _) => self.restore_winner(listener),
            (None, None) => self.forget(self.reader.document.is_shown(), listener),
            (None, Some(_)) => {}
        }
    }

    /// Forgets every candidate so far.
    pub(super) fn start_over(&mut self, listener: &mut Dynamic<'_>) {
        let was_shown = self.shown().is_shown();
        self.contest = Contest::default();
        self.forget(was_shown, listener);
    }

    /// Before an error of the whole text: a hidden candidate stays hidden for good.
    pub(super) fn give_way_to_winner(&mut self) {
        if self.contest.is_hidden() {
            self.restore_winner(&mut Dynamic(None));
            self.contest.is_disputed = true;
        }
    }

    pub(super) fn restore_winner(&mut self, listener: &mut Dynamic<'_>) {
        self.swap_aside();
        if self.contest.rivalry.take() == Some(Rivalry::Shown) {
            self.announce(listener);
        }
    }

    fn swap_aside(&mut self) {
        let aside = self.contest.aside.get_or_insert_with(|| Box::new(self.reader.document.sibling()));
        std::mem::swap(&mut self.reader.document, aside);
    }

    fn forget(&mut self, was_shown: bool, listener: &mut Dynamic<'_>) {
        self.reader.document.clear();
        if was_shown {
            self.announce(listener);
        }
    }

    /// Tells the listener that the document has taken the place of another.
    pub(super) fn announce(&self, listener: &mut Dynamic<'_>) {
        let (path, root) = (self.reader.document.tape.path(0), self.reader.document.tape.root());
        listener.hear(|| Some(Event::Restart { path }));
        listener.hear(|| root.filter(|root| root.is_finished()).map(|value| Event::Value { path, value }));
    }
}

pub(super) fn ambiguous(second: crate::base::error::Place, fact: &str) -> Error {
    let message = format!(
        "the text holds two different values that {fact}, of which this is the second; pick the first or the last"
    );
    Error::new(ErrorKind::Ambiguous, message).at(second)
}
