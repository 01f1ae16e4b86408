//! One candidate for the value: its tape, its checks, and what was noted on the way.

use super::event::{Event, Listener};
use super::note::Note;
use super::rule::{Decision, Rule, RuleCheck};
use super::token::Token;
use crate::base::error::{Error, ErrorKind, Place};
use crate::base::kind::Container;
use crate::base::slip::NoteKind;
use crate::check::Checker;
use crate::complete::{Completion, Cutoff, Offender};
use crate::lex::{Fault, Lexer};
use crate::schema::{NodeId, Schema, Table};
use crate::tape::{Segment, Tape, Tip, push_token};

/// The bytes that the notes of a value may take, and likewise its violations. Each holds a pointer, so without a bound
/// they could grow faster than the text.
const RECORD_BYTES: u32 = 1 << 20;

/// A token that the document has not taken, and has halted the lexer for.
#[derive(Debug, Clone, Copy)]
pub(super) enum Pause {
    /// The checker has refused it, but it may have another reading.
    Refused(Token),
    /// It ends a value inside a wrapper or a string of JSON.
    Ending(Token),
}

/// What the document keeps for the coercions.
#[derive(Debug, Clone, Default)]
pub(super) struct Mending {
    pub(super) pause: Option<Pause>,
    /// The tape's depth around the innermost value that is in a wrapper or a string of JSON.
    pub(super) enclosed_depth: Option<usize>,
    /// Where the open string of JSON begins, which is the offset of every note within it.
    pub(super) string_offset: Option<usize>,
    /// The offset of the first `\_` in the open key.
    pub(super) escaped_underscore: Option<usize>,
    /// The members left out of the open objects, each with its object's depth.
    pub(super) left_out: Vec<(usize, String)>,
    /// A token that the rules get only with the next, since a coercion may take it back.
    pub(super) deferred: Option<Token>,
}

#[derive(Debug, Clone)]
pub(crate) struct Document {
    pub(crate) tape: Tape,
    pub(super) checker: Checker,
    /// Whether a token needs more than the schema's check: see [`review`](Self::review).
    pub(super) is_unusual: bool,
    pub(crate) keep_going: bool,
    /// Whether every token takes the general way through the checker.
    pub(super) without_fast_paths: bool,
    pub(super) coerces: bool,
    /// Whether the root is a list that the parser has opened for the values of the text.
    pub(super) is_list: bool,
    /// Whether the tokens that come now are to be taken or refused as they are.
    pub(super) is_final_reading: bool,
    /// Whether the root stands in a wrapper that has not ended, and so may not be the answer.
    pub(super) is_wrapped: bool,
    /// Made when it is first needed, so that a parser of clean text stays small.
    pub(super) mending: Option<Box<Mending>>,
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
    note_bytes: u32,
    violation_bytes: u32,
    /// How many of the violations have their place.
    placed: u32,
}

impl Document {
    #[inline(always)]
    pub(super) fn new(keep_going: bool, coerces: bool, without_fast_paths: bool) -> Self {
        Self {
            checker: Checker::new(NodeId::ROOT, false),
            tape: Tape::default(),
            is_unusual: without_fast_paths,
            keep_going,
            without_fast_paths,
            coerces,
            is_list: false,
            is_final_reading: false,
            is_wrapped: false,
            mending: None,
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
        let mut sibling = Self::new(self.keep_going, self.coerces, self.without_fast_paths);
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
        (self.mending, self.is_wrapped, self.is_list) = (None, false, false);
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
        self.rules.get(rule.0).filter(|_| !self.is_wrapped).map_or(Decision::Pending, RuleCheck::decision)
    }

    /// A valid value to stop with. `held` is the text of a token that the reader holds back.
    #[inline]
    pub(crate) fn complete<'a>(
        &'a self,
        table: &'a Table,
        steps: usize,
        held: &'a str,
    ) -> Result<Completion<'a>, Error> {
        let (tape, checker, offender) = (&self.tape, &self.checker, self.offender);
        Cutoff { table, tape, checker, offender, steps, coerces: self.coerces, held }.complete(!self.without_fast_paths)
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
            Tip::Awaited => "before this member's value",
            Tip::Refused => "in a value",
            Tip::String | Tip::Choice => "in a string",
            Tip::Number => "in a number",
            Tip::Literal(_) => "in a literal",
            Tip::Nothing if self.tape.top().container == Some(Container::Array) => "in an array",
            Tip::Nothing => "in an object",
        };
        Error::new(ErrorKind::Cut, format!("the text ends {part}")).at(place).with_pointer(self.tape.tip_path())
    }

    /// Works out again whether it is unusual.
    pub(super) fn review(&mut self) {
        self.is_unusual = self.without_fast_paths
            || self.tape.in_repeat()
            || self.rules.iter().any(RuleCheck::is_pending)
            || self.mending.as_deref().is_some_and(|mending| {
                mending.enclosed_depth.or(mending.escaped_underscore).is_some() || !mending.left_out.is_empty()
            });
    }

    pub(super) fn mending(&mut self) -> &mut Mending {
        self.mending.get_or_insert_default()
    }

    /// Gives the rules a token that the schema has admitted. One that a coercion may take back waits for the next.
    pub(super) fn tell_rules(&mut self, token: Token, table: &Table) {
        let Self { checker, tape, rules, mending, .. } = self;
        let may_be_taken_back = match token {
            _ if !rules.iter().any(RuleCheck::is_pending) => return,
            Token::MoreString if tape.shown().1 == Tip::Choice => return,
            _ if !self.coerces || self.is_final_reading => false,
            Token::Key(_) => checker.may_leave_out(table),
            Token::BeginString => checker.may_be_listed() && checker.must_be_listed(table),
            Token::BeginLiteral(_) => !checker.choices(table).is_empty(),
            _ => false,
        };
        let earlier = match mending {
            None if !may_be_taken_back => None,
            _ => std::mem::replace(&mut mending.get_or_insert_default().deferred, may_be_taken_back.then_some(token)),
        };
        let mut follow =
            |token| rules.iter_mut().fold(false, |has_decided, rule| rule.follow(token, tape) | has_decided);
        let has_decided = earlier.is_some_and(&mut follow) | (!may_be_taken_back && follow(token));
        if has_decided {
            self.review();
        }
    }

    /// The value being read is taken back, but not its key.
    pub(super) fn forget_deferred_value(&mut self) {
        self.mending().deferred.take_if(|token| !matches!(token, Token::Key(_)));
    }

    /// A lexer's fault, with the pointer of the value that it is about.
    #[cold]
    pub(super) fn fault_error(&self, lexer: &Lexer) -> Error {
        let mut pointer = self.tape.tip_path().to_string();
        if lexer.fault() == Fault::InnerQuote
            && let Some((child, _)) = self.tape.last_child()
        {
            push_token(&mut pointer, child);
        }
        lexer.error().with_pointer(pointer)
    }

    /// Records which value is in doubt after a lexer's fault.
    pub(super) fn blame(&mut self, lexer: &Lexer) {
        let is_split = || self.tape.last_child().is_some_and(|(_, last)| lexer.may_have_split(last.class()));
        self.offender = match lexer.fault() {
            Fault::Looping(_) => Offender::Nothing,
            fault if fault.kind() == ErrorKind::Syntax && !self.tape.in_repeat() && is_split() => Offender::LastScalar,
            _ => Offender::Child,
        };
        if self.offender == Offender::LastScalar && !matches!(self.tape.shown().1, Tip::Nothing | Tip::Key) {
            self.tape.begin(Tip::Refused);
        }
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
        let offset = self.mending.as_ref().and_then(|mending| mending.string_offset).unwrap_or(offset);
        let note = Note { kind, pointer: path.to_string(), offset };
        listener.hear(|| Some(Event::Note { path, note: &note }));
        self.note_bytes = self.note_bytes.saturating_add((size_of::<Note>() + note.pointer.len()) as u32);
        self.noted |= 1 << kind as u8;
        self.notes.push(note);
    }

    pub(super) fn has_room_for_violation(&self) -> bool {
        self.violation_bytes <= RECORD_BYTES
    }

    pub(super) fn collect(&mut self, violation: Error) {
        self.violation_bytes += 100 + violation.pointer().len() as u32;
        self.violations.push(violation);
    }

    /// After the lexer was halted, gives what it was halted for the place of the last token. Returns the error if
    /// the document cannot go on.
    pub(super) fn resume(&mut self, place: Place, listener: &mut impl Listener) -> Option<Error> {
        for violation in &mut self.violations[self.placed as usize..] {
            *violation = violation.clone().at(place);
        }
        self.placed = self.violations.len() as u32;
        if std::mem::take(&mut self.repeated_key) {
            self.note(NoteKind::RepeatedKey, place.offset, listener);
            self.tape.drop_repeat();
            self.review();
        }
        self.refusal.take().map(|error| error.at(place))
    }
}
