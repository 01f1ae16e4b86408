//! One candidate for the value: its tape, its checks, and what was noted on the way.

use super::event::{Event, Listener};
use super::note::{Note, NoteKind};
use super::rule::RuleCheck;
use crate::base::error::{Error, Place};
use crate::check::Checker;
use crate::complete::Offender;
use crate::schema::NodeId;
use crate::tape::Tape;

/// The bytes that the notes of a value may take, and likewise its violations. Each holds a pointer, so without a bound
/// they could grow faster than the text.
const RECORD_BYTES: usize = 1 << 20;

#[derive(Debug, Clone)]
pub(super) struct Document {
    pub(super) tape: Tape,
    pub(super) checker: Checker,
    /// Whether a token needs more than the schema's check: a rule is pending, or it is within a repeated member.
    pub(super) is_unusual: bool,
    pub(super) keep_going: bool,
    /// Whether every token takes the general way through the checker.
    pub(super) is_plain: bool,
    /// How much of the open string the listener has heard.
    pub(super) told: usize,
    pub(super) rules: Vec<RuleCheck>,
    pub(super) notes: Vec<Note>,
    pub(super) violations: Vec<Error>,
    /// Why the last token was not taken. It has no place yet.
    pub(super) refusal: Option<Error>,
    pub(super) offender: Offender,
    /// Whether a repeated member has just ended with its first value, and is to be noted and removed.
    pub(super) repeated_key: bool,
    /// A bit for each kind of note that there is.
    noted: u16,
    note_bytes: usize,
    violation_bytes: usize,
    /// How many of the violations have their place.
    placed: usize,
}

impl Document {
    #[inline(always)]
    pub(super) fn new(keep_going: bool, is_plain: bool) -> Self {
        Self {
            checker: Checker::new(NodeId::ROOT, false),
            tape: Tape::default(),
            is_unusual: is_plain,
            keep_going,
            is_plain,
            told: 0,
            rules: Vec::new(),
            notes: Vec::new(),
            violations: Vec::new(),
            refusal: None,
            offender: Offender::Nothing,
            repeated_key: false,
            noted: 0,
            note_bytes: 0,
            violation_bytes: 0,
            placed: 0,
        }
    }

    /// An empty document with the same rules.
    pub(super) fn sibling(&self) -> Self {
        let mut sibling = Self::new(self.keep_going, self.is_plain);
        sibling.rules.extend(self.rules.iter().map(|rule| RuleCheck::new(rule.schema())));
        sibling.review();
        sibling
    }

    /// Makes it empty, keeping its memory.
    pub(super) fn clear(&mut self) {
        self.tape.clear();
        self.checker.restart();
        self.rules.iter_mut().for_each(RuleCheck::restart);
        self.notes.clear();
        self.violations.clear();
        self.review();
        (self.refusal, self.offender) = (None, Offender::Nothing);
        (self.noted, self.note_bytes, self.violation_bytes, self.placed) = (0, 0, 0, 0);
    }

    /// Works out again whether it is unusual.
    pub(super) fn review(&mut self) {
        self.is_unusual = self.is_plain || self.tape.in_repeat() || self.rules.iter().any(RuleCheck::is_pending);
    }

    /// Whether a listener can have heard of it.
    pub(super) fn is_shown(&self) -> bool {
        self.tape.root().is_some() || !self.notes.is_empty()
    }

    /// Past the bound on their bytes, only the first of each kind is kept.
    #[cold]
    pub(super) fn note(&mut self, kind: NoteKind, offset: usize, listener: &mut impl Listener) {
        if self.note_bytes > RECORD_BYTES && self.noted & 1 << kind as u8 != 0 {
            return;
        }
        let path = self.tape.tip_path();
        let note = Note { kind, pointer: path.to_string(), offset };
        listener.hear(|| Some(Event::Note { path, note: &note }));
        self.note_bytes += size_of::<Note>() + note.pointer.len();
        self.noted |= 1 << kind as u8;
        self.notes.push(note);
    }

    pub(super) fn has_room_for_violation(&self) -> bool {
        self.violation_bytes <= RECORD_BYTES
    }

    pub(super) fn collect(&mut self, violation: Error) {
        self.violation_bytes += 100 + violation.pointer().len();
        self.violations.push(violation);
    }

    /// After the lexer was halted, gives what it was halted for the place of the last token. Returns the error if
    /// the document cannot go on.
    pub(super) fn resume(&mut self, place: Place, listener: &mut impl Listener) -> Option<Error> {
        for violation in &mut self.violations[self.placed..] {
            *violation = violation.clone().at(place);
        }
        self.placed = self.violations.len();
        if std::mem::take(&mut self.repeated_key) {
            self.note(NoteKind::RepeatedKey, place.offset, listener);
            self.tape.drop_repeat();
            self.review();
        }
        self.refusal.take().map(|error| error.at(place))
    }
}
