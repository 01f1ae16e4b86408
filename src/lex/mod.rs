//! Bytes to tokens, resumable after any byte. One lexer serves the strict and the forgiving mode.

mod blocks;
mod characters;
mod chunk;
mod comment;
mod continuation;
mod escape;
mod fault;
mod input;
mod number;
mod position;
mod sink;
mod slips;
mod string;
mod structure;
mod text;
mod utf8;
mod validated;
mod whole;
mod word;

pub(crate) use chunk::{Chunk, LONG_CHUNK};
pub(crate) use fault::Fault;
pub(crate) use number::spelling_of;
pub(crate) use sink::{Discard, Flow, Halt, Sink, WholeSink};
pub(crate) use structure::literal_of;
pub(crate) use validated::{Validated, Word};

use crate::base::limits::Limits;
use crate::base::slip::NoteKind;
use characters::Pending;
use comment::Comment;
use escape::{Backslashes, Escapes};
use input::Input;
use number::Phase;
use position::{Lines, Nesting};
use utf8::Utf8;
use word::BareKey;

/// Why the lexer returned.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stop {
    /// The input is used up.
    Starved,
    /// The root value has ended. The strict mode reads on instead.
    Ended,
    /// The sink has asked for it.
    Halted,
    /// The next byte cannot be read; [`Lexer::fault`] says why.
    Faulted,
}

/// Why a step ends the lexer's loop.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Exit {
    Stop(Stop),
    /// Less than a block of a long text is left, so the lexer must go on in a padded copy.
    NearEnd,
    /// The next token cannot be taken whole, and is to be read piece by piece.
    Declined,
}

impl From<Halt> for Exit {
    fn from(Halt: Halt) -> Self {
        Self::Stop(Stop::Halted)
    }
}

type Step = Result<(), Exit>;

/// What the next byte may be.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum State {
    Key,
    String,
    Number,
    Literal,
    Value,
    FirstItem,
    NextItem,
    FirstKey,
    NextKey,
    Colon,
    AfterValue,
    // The rare ones come last.
    AfterRoot,
    Escape,
    AfterControlEscape,
    Unicode,
    CurlyKey,
    CurlyString,
    BareKey,
    Word,
    /// A backslash between tokens, as in `{\"a\": 1}`.
    Backslash,
    LeadingPoint,
    SecondBrace,
    Comment,
    /// A character beyond ASCII, between tokens or after a number.
    Wide,
}

#[derive(Debug, Clone)]
pub(crate) struct Lexer {
    state: State,
    strict: bool,
    /// Whether enough has been read to tell JSON from prose in brackets.
    committed: bool,
    nesting: Nesting,
    /// The state of the open key or string, where an escape goes back to.
    text: State,
    /// Where [`State::Comment`] and [`State::Wide`] go back to.
    resume: State,
    bare_key: BareKey,
    has_bare_keys: bool,
    quote: u8,
    utf8: Utf8,
    escapes: Escapes,
    backslashes: Backslashes,
    phase: Phase,
    /// Which of the [`LITERALS`](structure::LITERALS) is open.
    literal: u8,
    comment: Comment,
    pending: Pending,
    word: String,
    fault: Fault,
    /// The offset of the next byte. All offsets count from the start of the model's text.
    offset: usize,
    /// Where the last token begins.
    token: usize,
    string_end: usize,
    /// Where the last closing bracket stands.
    closed: u32,
    /// Where the last key or string begins that is not in double quotes.
    odd_quote: u32,
    /// Where the last token begins that lacked its comma.
    supplied_comma: u32,
    /// The last run of white space.
    blank: std::ops::Range<usize>,
    lines: Lines,
    limits: Limits,
}

impl Lexer {
    pub(crate) fn new(strict: bool, limits: Limits) -> Self {
        Self {
            state: State::Value,
            strict,
            committed: strict,
            nesting: Nesting::default(),
            text: State::String,
            resume: State::Value,
            bare_key: BareKey::None,
            has_bare_keys: false,
            quote: b'"',
            utf8: Utf8::BOUNDARY,
            escapes: Escapes::default(),
            backslashes: Backslashes::default(),
            phase: Phase::Start,
            literal: 0,
            comment: Comment::default(),
            pending: Pending::default(),
            word: String::new(),
            fault: Fault::Trailing,
            offset: 0,
            token: 0,
            string_end: 0,
            closed: u32::MAX,
            odd_quote: u32::MAX,
            supplied_comma: u32::MAX,
            blank: 0..0,
            lines: Lines { number: 1, start: 0, of_token: (1, 0) },
            limits,
        }
    }

    /// Expects a new root value at the next byte.
    pub(crate) fn restart(&mut self) {
        self.state = State::Value;
        self.committed = self.strict;
        self.nesting.clear();
        (self.bare_key, self.has_bare_keys, self.utf8) = (BareKey::None, false, Utf8::BOUNDARY);
        (self.backslashes, self.pending) = Default::default();
    }

    /// Reads until it must stop, and returns how many bytes it took.
    #[inline(always)]
    pub(crate) fn read<S: Sink>(&mut self, bytes: &[u8], sink: &mut S) -> (usize, Stop) {
        let mut input = Input::of_bytes(bytes, self.offset, self.state);
        loop {
            if let Err(Exit::Stop(stop)) = self.round(&mut input, sink) {
                return (self.leave(input), stop);
            }
        }
    }

    #[inline(always)]
    pub(crate) fn is_between_characters(&self) -> bool {
        self.utf8 == Utf8::BOUNDARY
    }

    /// Returns how many bytes were taken.
    #[inline(always)]
    fn leave(&mut self, input: Input<'_>) -> usize {
        self.state = input.state;
        input.offset() - std::mem::replace(&mut self.offset, input.offset())
    }

    /// The states stand in the order in which a member passes through them, so that it takes one round.
    #[inline(always)]
    fn round<S: Sink>(&mut self, input: &mut Input<'_>, sink: &mut S) -> Step {
        if matches!(input.state, State::FirstKey | State::NextKey) {
            self.key(input, sink)?;
        }
        if !input.wants_whole() && input.state == State::Key {
            self.key_text(input, sink)?;
        }
        if input.state == State::Colon {
            self.colon(input, sink)?;
        }
        if matches!(input.state, State::Value | State::FirstItem | State::NextItem) {
            self.value(input, sink)?;
        }
        match input.state {
            _ if input.wants_whole() => {}
            State::String => self.string(input, sink)?,
            State::Number => self.number(input, sink)?,
            State::Literal => self.literal(input, sink)?,
            _ => {}
        }
        while input.state == State::AfterValue {
            self.after_value(input, sink)?;
        }
        if !input.wants_whole() && input.state as u8 >= State::AfterRoot as u8 {
            input.apart(|input| self.rare(input, &mut sink.apart()))?;
        }
        Ok(())
    }

    #[inline(never)]
    fn rare<S: Sink>(&mut self, input: &mut Input<'_>, sink: &mut S) -> Step {
        let step = match input.state {
            State::Escape => self.escape(input, sink),
            State::AfterControlEscape => self.after_control_escape(input, sink),
            State::Unicode => self.unicode(input, sink),
            State::CurlyKey | State::CurlyString => self.curly_text(input, sink),
            State::BareKey => self.bare_key(input, sink),
            State::Word => self.gather_word(input, sink),
            State::Backslash => self.after_backslash(input),
            State::LeadingPoint => self.leading_point(input, sink),
            State::SecondBrace => self.second_brace(input, sink),
            State::Comment => self.comment(input, sink),
            State::Wide => self.wide(input, sink),
            _ => self.after_root(input),
        };
        self.offer_pending(&mut input.state);
        step
    }

    /// Ends a number at the root, or any word: only the next byte could have ended them.
    pub(crate) fn end_of_text<S: Sink>(&mut self, sink: &mut S) -> Stop {
        match (self.state, self.phase.spelling()) {
            (State::Number, Some(spelling)) if self.nesting.depth == 0 => {
                self.state = State::AfterRoot;
                sink.end_number(spelling).map_or(Stop::Halted, |()| Stop::Starved)
            }
            (State::Word, _) => {
                self.fail(Fault::Word);
                Stop::Faulted
            }
            _ => Stop::Starved,
        }
    }

    pub(crate) fn limits(&self) -> Limits {
        self.limits
    }

    pub(crate) fn is_strict(&self) -> bool {
        self.strict
    }

    pub(crate) fn is_committed(&self) -> bool {
        self.committed
    }

    /// The quote that will end the string that is open, if one is.
    pub(crate) fn open_quote(&self) -> Option<u8> {
        matches!(self.state, State::Key | State::String | State::Escape | State::AfterControlEscape | State::Unicode)
            .then_some(self.quote)
    }

    #[cold]
    fn fail(&mut self, fault: Fault) -> Exit {
        self.fault = fault;
        Exit::Stop(Stop::Faulted)
    }

    /// Refuses a slip in the strict mode.
    #[cold]
    fn forgive(&mut self, slip: NoteKind) -> Step {
        if self.strict { Err(self.fail(Fault::Slip(slip))) } else { Ok(()) }
    }

    #[inline(always)]
    fn after_a_value(&self) -> State {
        if self.nesting.depth == 0 { State::AfterRoot } else { State::AfterValue }
    }
}
