//! One candidate for the value: its tape, its checks, and what was noted on the way.

use super::event::{Event, Listener};
use super::note::{Note, NoteKind};
use super::rule::{Decision, Rule, RuleCheck};
use crate::base::error::{Error, ErrorKind, Place};
use crate::base::kind::Container;
use crate::check::Checker;
use crate::complete::{Completion, Cutoff, Offender};
use crate::schema::{NodeId, Schema, Table};
use crate::tape::{Segment, Tape, Tip, push_token};

/// The bytes that the notes of a value may take, and likewise its violations. Each holds a pointer, so without a bound
/// they could grow faster than the text.
const RECORD_BYTES: usize = 1 << 20;

#[derive(Debug, Clone)]
pub(crate) struct Document {
    pub(crate) tape: Tape,
    pub(super) checker: Checker,
    /// Whether a token needs more than the schema's check: a rule is pending, or it is within a repeated member.
    pub(super) is_unusual: bool,
    pub(crate) keep_going: bool,
    /// Whether every token takes the general way through the checker.
    pub(super) is_plain: bool,
    /// How much of the open string the listener has heard.
    pub(super) told: usize,
    pub(super) rules: Vec<RuleCheck>,
    pub(crate) notes: Vec<Note>,
    pub(crate) violations: Vec<Error>,
    /// Why the last token was not taken. It has no place yet.
    pub(super) refusal: Option<Error>,
    pub(super) offender: Offender,
    /// Whether a repeated member has just ended with its first value, and is to be noted and removed.
    pub(super) repeated_key: bool,
    /// A bit for each kind of note that there is.
    noted: u64,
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
    pub(crate) fn sibling(&self) -> Self {
        let mut sibling = Self::new(self.keep_going, self.is_plain);
        sibling.rules.extend(self.rules.iter().map(|rule| RuleCheck::new(rule.schema())));
        sibling.review();
        sibling
    }

    /// Makes it empty, keeping its memory.
    pub(crate) fn clear(&mut self) {
        self.tape.clear();
        self.checker.restart();
        self.rules.iter_mut().for_each(RuleCheck::restart);
        self.notes.clear();
        self.violations.clear();
        self.review();
        (self.refusal, self.offender) = (None, Offender::Nothing);
        (self.noted, self.note_bytes, self.violation_bytes, self.placed) = (0, 0, 0, 0);
    }

    pub(crate) fn add_rule(&mut self, rule: &Schema) -> Rule {
        self.rules.push(RuleCheck::new(rule));
        self.review();
        Rule(self.rules.len() - 1)
    }

    pub(crate) fn decision(&self, rule: Rule) -> Decision {
        self.rules.get(rule.0).map_or(Decision::Pending, RuleCheck::decision)
    }

    /// A valid value to stop with.
    #[inline]
    pub(crate) fn complete<'a>(&'a self, table: &'a Table, steps: usize) -> Result<Completion<'a>, Error> {
        Cutoff { table, tape: &self.tape, checker: &self.checker, offender: self.offender, steps }.complete()
    }

    /// The pointers of the members that the open objects require and that have not begun, from the root down.
    pub(crate) fn missing(&self, table: &Table) -> Vec<String> {
        let Self { tape, checker, .. } = self;
        let mut pointers = Vec::new();
        for depth in (1..=tape.shown().0).filter(|&depth| tape.level(depth).container == Some(Container::Object)) {
            pointers.extend(checker.missing(table, depth).into_iter().map(|key| {
                let mut pointer = tape.path(depth - 1).to_string();
                push_token(&mut pointer, Segment::Key(key));
                pointer
            }));
        }
        pointers
    }

    /// The error for a text that ends at `place` with this value open.
    pub(crate) fn cut(&self, place: Place) -> Error {
        let part = match self.tape.shown().1 {
            Tip::Key => "in a key",
            Tip::Awaited | Tip::Refused => "before this member's value",
            Tip::String => "in a string",
            Tip::Number => "in a number",
            Tip::Literal(_) => "in a literal",
            Tip::Nothing if self.tape.top().container == Some(Container::Array) => "in an array",
            Tip::Nothing => "in an object",
        };
        Error::new(ErrorKind::Cut, format!("the text ends {part}")).at(place).with_pointer(self.tape.tip_path())
    }

    /// Works out again whether it is unusual.
    pub(super) fn review(&mut self) {
        self.is_unusual = self.is_plain || self.tape.in_repeat() || self.rules.iter().any(RuleCheck::is_pending);
    }

    /// Whether a listener can have heard of it.
    pub(crate) fn is_shown(&self) -> bool {
        self.tape.root().is_some() || !self.notes.is_empty()
    }

    /// Past the bound on their bytes, only the first of each kind is kept.
    #[cold]
    pub(crate) fn note(&mut self, kind: NoteKind, offset: usize, listener: &mut impl Listener) {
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
