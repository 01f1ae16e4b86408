//! Bytes to tokens, resumable after any byte. One lexer serves the strict and the forgiving mode.

mod blocks;
mod chunk;
mod escape;
mod fault;
mod input;
mod number;
mod plain;
mod position;
mod sink;
mod slips;
mod string;
mod structure;
mod text;
mod utf8;
mod whole;

pub(crate) use chunk::{Chunk, LONG_CHUNK};
pub(crate) use fault::{Fault, Slip};
pub(crate) use sink::{Discard, Flow, Halt, Sink, WholeSink};

use crate::base::error::Place;
use crate::base::kind::Literal;
use crate::base::limits::Limits;
use escape::Escapes;
use input::Input;
use number::Phase;
use position::{Lines, Nesting};
use slips::Comment;
use utf8::Utf8;

/// Why the lexer returned.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stop {
    /// The input is used up. Within the lexer, also: the next token cannot be taken whole.
    Starved,
    /// The root value has ended. The strict mode reads on instead.
    Ended,
    Halted,
    /// The next byte cannot be read; [`Lexer::fault`] says why.
    Faulted,
}

impl From<Halt> for Stop {
    fn from(Halt: Halt) -> Self {
        Self::Halted
    }
}

type Step = Result<(), Stop>;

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
    BareKey,
    Comment,
}

#[derive(Debug, Clone)]
pub(crate) struct Lexer {
    state: State,
    strict: bool,
    /// Whether enough has been read to tell JSON from prose in brackets.
    committed: bool,
    nesting: Nesting,
    /// `Key` or `String`: where an escape goes back to.
    text: State,
    bare_key: bool,
    quote: u8,
    utf8: Utf8,
    escapes: Escapes,
    phase: Phase,
    literal: (Literal, &'static [u8]),
    comment: (Comment, State),
    fault: Fault,
    /// Offsets into the whole text: of the next byte, the last token, and the end of the last string.
    offset: usize,
    token: usize,
    string_end: usize,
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
            bare_key: false,
            quote: b'"',
            utf8: Utf8::BOUNDARY,
            escapes: Escapes::default(),
            phase: Phase::Start,
            literal: (Literal::Null, b""),
            comment: (Comment::Slash, State::Value),
            fault: Fault::Trailing,
            offset: 0,
            token: 0,
            string_end: 0,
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
        (self.bare_key, self.utf8) = (false, Utf8::BOUNDARY);
    }

    /// Reads until it must stop, and returns how many bytes it took.
    #[inline(always)]
    pub(crate) fn read<S: Sink>(&mut self, bytes: &[u8], sink: &mut S) -> (usize, Stop) {
        let mut input = Input::of_bytes(bytes, self.offset, self.state);
        loop {
            if let Err(stop) = self.round(&mut input, sink) {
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
        match input.state {
            State::Escape => self.escape(input, sink),
            State::AfterControlEscape => self.after_control_escape(input, sink),
            State::Unicode => self.unicode(input, sink),
            State::BareKey => self.bare_key(input, sink),
            State::Comment => self.comment(input, sink),
            _ => self.after_root(input),
        }
    }

    /// Ends a number at the root, which no byte follows.
    pub(crate) fn end_of_text<S: Sink>(&mut self, sink: &mut S) -> Flow {
        match self.phase.spelling() {
            Some(spelling) if self.state == State::Number && self.nesting.depth == 0 => {
                self.state = State::AfterRoot;
                sink.end_number(spelling)
            }
            _ => Ok(()),
        }
    }

    /// Counts text that someone else has read, so that places stay right.
    #[inline]
    pub(crate) fn pass_over(&mut self, text: &[u8]) {
        if text.is_empty() {
            return;
        }
        for newline in memchr::memchr_iter(b'\n', text) {
            self.lines.begin(self.offset + newline + 1, self.token);
        }
        self.offset += text.len();
    }

    /// The same, for so many bytes without a line feed.
    #[inline(always)]
    pub(crate) fn pass_over_words(&mut self, length: usize) {
        self.offset += length;
    }

    pub(crate) fn offset(&self) -> usize {
        self.offset
    }

    pub(crate) fn depth(&self) -> usize {
        self.nesting.depth
    }

    pub(crate) fn is_committed(&self) -> bool {
        self.committed
    }

    /// Whether nothing but white space stands before the next byte on its line.
    pub(crate) fn at_line_start(&self) -> bool {
        self.offset == self.lines.start || (self.blank.end == self.offset && self.blank.start <= self.lines.start)
    }

    /// The quote that will end the string that is open, if one is.
    pub(crate) fn open_quote(&self) -> Option<u8> {
        matches!(self.state, State::Key | State::String | State::Escape | State::AfterControlEscape | State::Unicode)
            .then_some(self.quote)
    }

    pub(crate) fn place(&self) -> Place {
        Place { offset: self.offset, line: self.lines.number, column: self.offset - self.lines.start + 1 }
    }

    pub(crate) fn token_place(&self) -> Place {
        let Lines { number, start, of_token } = self.lines;
        let (line, start) = if self.token >= start { (number, start) } else { of_token };
        Place { offset: self.token, line, column: self.token - start + 1 }
    }

    /// The fault after [`Stop::Faulted`], and its place.
    pub(crate) fn fault(&self) -> (Fault, Place) {
        let of_token = matches!(self.fault, Fault::Looping(_) | Fault::NumberLength(_));
        (self.fault, if of_token { self.token_place() } else { self.place() })
    }

    #[cold]
    fn fail(&mut self, fault: Fault) -> Stop {
        self.fault = fault;
        Stop::Faulted
    }

    /// Refuses a slip in the strict mode.
    #[cold]
    fn forgive(&mut self, slip: Slip) -> Step {
        if self.strict { Err(self.fail(Fault::Slip(slip))) } else { Ok(()) }
    }

    #[inline(always)]
    fn end_value(&self, input: &mut Input<'_>) {
        input.state = if self.nesting.depth == 0 { State::AfterRoot } else { State::AfterValue };
    }
}
