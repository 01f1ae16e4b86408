//! The readings of a refused string, literal or word: a number, a boolean, a listed string, or a member left out.

use std::mem::take;

use super::aside::{Met, Seen};
use super::{Coercer, Stage, Step};
use crate::base::bytes::whole_characters;
use crate::base::kind::{Class, Container, Literal, Spelling};
use crate::base::slip::NoteKind;
use crate::lex::{Flow, Sink, Stop, literal_of, spelling_of};
use crate::reader::feed::Feed;
use crate::reader::{Dynamic, Progress};
use crate::tape::Tip;

/// The most white space that a string may have around what it stands for.
pub(super) const MOST_PADDING: usize = 256;

const NOT_A_NUMBER: &str = "a number in quotes is read only if it is spelled exactly as one";

/// A scalar to give the document.
#[derive(Debug, Clone, Copy)]
enum Reading<'a> {
    Literal(Literal),
    Number(&'a str, Spelling),
    String(&'a str),
    /// As much of a string as has come.
    Prefix(&'a str),
}

impl Coercer<'_, '_> {
    /// Takes the value being read from the checker and the tape, and returns the text that it had.
    pub(super) fn retract(&mut self) -> Vec<u8> {
        let (document, table) = (&mut self.document, self.schema.table());
        if matches!(document.tape.shown().1, Tip::Nothing | Tip::Awaited) {
            // Nothing has taken the value's place yet.
            document.checker.begin(table, Class::String);
        }
        document.checker.retract_value(table);
        document.forget_deferred_value();
        document.tape.retract_tip()
    }

    pub(super) fn admits(&mut self, class: Class) -> bool {
        self.document.checker.would_admit(self.schema.table(), class)
    }

    /// The listed strings that may stand in the place of the retracted value.
    fn choices(&self) -> Vec<&str> {
        if self.document.coerces { self.document.checker.choices(self.schema.table()) } else { Vec::new() }
    }

    pub(super) fn hold_string(&mut self, met: Met) -> Step {
        (self.coercion.text, self.coercion.stage) = (self.retract(), Stage::String);
        self.examine_string(met)
    }

    /// Decides what the held string is, if its text so far shows that.
    pub(super) fn examine_string(&mut self, met: Met) -> Step {
        let has_ended = matches!(met.seen, Some(Seen::EndString));
        // To go on after a violation, the document needs the string in one piece.
        if has_ended || !self.document.keep_going {
            let bytes = take(&mut self.coercion.text);
            let text = std::str::from_utf8(whole_characters(&bytes)).unwrap_or_default();
            let may_be_scalar = if has_ended { self.choice_for(text).is_some() } else { self.may_become_scalar(text) };
            if !may_be_scalar && self.opens_json(text) {
                return self.open_json(bytes, met);
            }
            if has_ended || !may_be_scalar {
                let looks_numeric = text.starts_with(|first: char| first.is_ascii_digit())
                    && !(has_ended && self.number_in(text).is_some());
                let remark = (looks_numeric && self.admits(Class::Number)).then_some(NOT_A_NUMBER);
                self.end_string(text, has_ended);
                if let Some(remark) = remark {
                    self.document.refusal = self.document.refusal.take().map(|error| error.with_remark(remark));
                }
                return self.attend();
            }
            self.coercion.text = bytes;
        }
        self.note_slip(met);
        if met.stop == Stop::Faulted { Err(self.broken(self.coercion.strings.len())) } else { Ok(()) }
    }

    fn may_become_scalar(&mut self, text: &str) -> bool {
        let (is_short, trimmed) = (text.len() <= self.lexer.limits().number, text.trim());
        let is_numeric = is_short && text.bytes().all(|byte| byte.is_ascii_digit() || b"+-.eE".contains(&byte));
        text.len() - trimmed.len() <= MOST_PADDING
            && (trimmed.is_empty()
                || (is_numeric && self.admits(Class::Number))
                || (begins("true", text) && self.admits(Class::True))
                || (begins("false", text) && self.admits(Class::False))
                || self.choices().iter().any(|choice| begins(choice.trim(), trimmed)))
    }

    /// The listed strings that `text` may stand for, if there are any: one, or `None` for several.
    fn choice_for(&self, text: &str) -> Option<Option<String>> {
        let trimmed = Some(text.trim()).filter(|trimmed| text.len() - trimmed.len() <= MOST_PADDING)?;
        let mut fits = self.choices();
        fits.retain(|choice| folded(choice.trim()).eq(folded(trimmed)));
        let first = fits.iter().find(|choice| **choice == trimmed).or(fits.first())?;
        Some((*first == trimmed || fits.iter().all(|fit| fit == first)).then(|| (*first).to_owned()))
    }

    fn number_in(&self, text: &str) -> Option<Spelling> {
        spelling_of(text).filter(|_| text.len() <= self.lexer.limits().number)
    }

    fn end_string(&mut self, text: &str, has_ended: bool) {
        if !has_ended {
            return self.retake(Reading::Prefix(text), None);
        }
        let boolean = [("true", Literal::True), ("false", Literal::False)].into_iter();
        let boolean = boolean.filter(|(word, _)| word.eq_ignore_ascii_case(text)).map(|(_, literal)| literal).next();
        let unquoted = match (self.number_in(text), boolean) {
            (Some(spelling), _) if self.admits(Class::Number) => Some(Reading::Number(text, spelling)),
            (_, Some(literal)) if self.admits(literal.into()) => Some(Reading::Literal(literal)),
            _ => None,
        };
        match (unquoted, self.choice_for(text)) {
            (Some(reading), None) => self.retake(reading, Some(NoteKind::QuotedScalar)),
            (None, Some(Some(choice))) if choice != text && !self.opens_json(text) => {
                self.retake(Reading::String(&choice), Some(NoteKind::EnumSpelling));
            }
            _ => self.retake(Reading::String(text), None),
        }
    }

    pub(super) fn hold_literal(&mut self, literal: Literal) {
        self.retract();
        self.coercion.stage = Stage::Literal;
        if self.choices().iter().any(|choice| choice.starts_with(['t', 'f', 'n', 'T', 'F', 'N'])) {
            self.read_as_word();
        } else if self.lexer.depth() == 0 && self.coercion.strings.is_empty() && !self.lexer.is_strict() {
            // It is far likelier to be the first word of some prose, and must not look like a value that was cut.
            self.feed_in_place(|feed| feed.begin_literal(literal));
        }
    }

    pub(super) fn hold_number(&mut self) {
        self.retract();
        let is_listed = self.choices().iter().any(|choice| choice.starts_with(|first: char| first.is_ascii_digit()));
        if !(is_listed && self.read_as_word()) {
            self.feed_in_place(|feed| feed.begin_number());
        }
    }

    fn read_as_word(&mut self) -> bool {
        let is_word = self.innermost_lexer().read_as_word();
        self.coercion.stage = if is_word { Stage::Word } else { self.coercion.stage };
        is_word
    }

    pub(super) fn end_literal(&mut self, literal: Literal) {
        if self.may_leave_out(literal) {
            self.document.leave_out(self.schema.table(), self.lexer.token_place().offset, self.listener);
            self.coercion.stage = Stage::Reading;
        } else {
            self.retake(Reading::Literal(literal), None);
        }
    }

    fn may_leave_out(&self, literal: Literal) -> bool {
        let is_member = self.document.tape.top().container == Some(Container::Object);
        let is_optional = || self.document.checker.may_leave_out(self.schema.table());
        self.document.coerces && literal == Literal::Null && is_member && is_optional()
    }

    /// The innermost lexer has faulted. If that is at a word with one reading, it goes on after it.
    pub(super) fn read_word(&mut self) -> Step {
        let level = self.coercion.strings.len();
        let is_read = self.document.coerces && !self.document.tape.in_repeat();
        let word = self.innermost_lexer().word().filter(|_| is_read).map(str::to_owned);
        let (Some(word), Stage::Reading | Stage::Word | Stage::Literal) = (word, self.coercion.stage) else {
            return Err(self.broken(level));
        };
        self.retract();
        match (self.choice_for(&word), literal_of(&word), spelling_of(&word)) {
            // `None` may be the listed `"none"` as well as a member to leave out.
            (Some(Some(choice)), literal, _) if !literal.is_some_and(|literal| self.may_leave_out(literal)) => {
                self.retake(Reading::String(&choice), Some(NoteKind::EnumSpelling));
            }
            (None, Some(literal), _) => self.end_literal(literal),
            (_, Some(literal), _) => self.retake(Reading::Literal(literal), None),
            (_, _, Some(spelling)) => self.retake(Reading::Number(&word, spelling), None),
            _ => return Err(self.unknown_word(level)),
        }
        self.innermost_lexer().accept_word();
        self.attend()
    }

    /// The fault at a word that has no reading, with the strings that it might have been.
    fn unknown_word(&mut self, level: usize) -> Progress {
        match (self.broken(level), self.document.checker.describe_choices(self.schema.table())) {
            (Progress::Broken(error), Some(choices)) => {
                Progress::Broken(error.with_remark(format!("the schema lists {choices}")))
            }
            (progress, _) => progress,
        }
    }

    /// At the end of the text, whether a word is open that more text could have made a value. Only at the root is a
    /// word known to have ended there.
    pub(super) fn may_be_cut_choice(&mut self) -> bool {
        if self.lexer.depth() == 0 {
            if matches!(self.document.tape.shown().1, Tip::Literal(_)) && !self.choices().is_empty() {
                self.lexer.read_as_word();
            }
            return false;
        }
        let Some(word) = self.lexer.open_word().map(str::to_owned) else { return false };
        if matches!(self.coercion.stage, Stage::Word) || word == "." {
            return true;
        }
        let is_read = matches!(self.coercion.stage, Stage::Reading | Stage::Literal) && !self.document.tape.in_repeat();
        is_read && {
            self.retract();
            self.choices().iter().any(|choice| begins(choice, &word))
        }
    }

    /// Gives the document a scalar in the place of the retracted value, with a note if it is a coerced one.
    fn retake(&mut self, reading: Reading<'_>, note: Option<NoteKind>) {
        note.into_iter().for_each(|note| self.document.note(note, self.lexer.token_place().offset, self.listener));
        self.feed_in_place(|feed| {
            _ = match reading {
                Reading::Literal(literal) => feed.begin_literal(literal),
                Reading::Number(..) => feed.begin_number(),
                Reading::String(_) | Reading::Prefix(_) => feed.begin_string(),
            };
            if feed.document.refusal.is_some() {
                return Ok(());
            }
            if let Reading::Number(text, _) | Reading::String(text) | Reading::Prefix(text) = reading {
                feed.text(text);
            }
            match reading {
                Reading::Literal(literal) => feed.end_literal(literal),
                Reading::Number(_, spelling) => feed.end_number(spelling),
                Reading::String(_) => feed.end_string(),
                Reading::Prefix(_) => feed.pause_string(),
            }
        });
    }

    /// Gives the document tokens in the place of the retracted value. It does not ask for another reading of them.
    fn feed_in_place(&mut self, tokens: impl FnOnce(&mut Feed<'_, Dynamic<'_>>) -> Flow) {
        self.document.checker.reopen_place();
        (self.coercion.stage, self.document.is_final_reading) = (Stage::Reading, true);
        _ = tokens(&mut self.feed());
        self.document.is_final_reading = false;
    }
}

fn folded(text: &str) -> impl Iterator<Item = char> {
    text.chars().flat_map(char::to_lowercase)
}

/// Whether `text` begins with `prefix`, in any case.
fn begins(text: &str, prefix: &str) -> bool {
    let mut letters = folded(text);
    folded(prefix).all(|letter| letters.next() == Some(letter))
}
