//! Where the lexer is: on which line, and inside which containers.

use std::hint::select_unpredictable;

use super::Lexer;
use crate::base::error::Place;
use crate::base::kind::Container;

impl Lexer {
    /// Counts prose that the lexer has not read, so that places stay right.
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

    /// Whether nothing but white space stands before the next byte on its line.
    pub(crate) fn at_line_start(&self) -> bool {
        self.offset == self.lines.start || (self.blank.end == self.offset && self.blank.start <= self.lines.start)
    }

    pub(crate) fn place(&self) -> Place {
        Place { offset: self.offset, line: self.lines.number, column: self.offset - self.lines.start + 1 }
    }

    pub(crate) fn token_place(&self) -> Place {
        let Lines { number, start, of_token } = self.lines;
        let (line, start) = if self.token >= start { (number, start) } else { of_token };
        Place { offset: self.token, line, column: self.token - start + 1 }
    }
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Lines {
    pub(super) number: usize,
    pub(super) start: usize,
    /// The number and start of the last token's line, once a later line has begun.
    pub(super) of_token: (usize, usize),
}

impl Lines {
    #[inline(always)]
    pub(super) fn begin(&mut self, start: usize, token: usize) {
        if token >= self.start {
            self.of_token = (self.number, self.start);
        }
        (self.number, self.start) = (self.number + 1, start);
    }

    /// As [`begin`](Self::begin), without a branch.
    #[inline(always)]
    pub(super) fn begin_if(&mut self, begins: bool, start: usize, token: usize) {
        self.of_token = select_unpredictable(token >= self.start, (self.number, self.start), self.of_token);
        self.number += usize::from(begins);
        self.start = select_unpredictable(begins, start, self.start);
    }
}

/// How an open container began, and so how it must end.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Bracket {
    // The lowest bit tells an object.
    Array,
    Object,
    Tuple,
    /// The `{{` of a template.
    Doubled,
}

impl Bracket {
    #[inline(always)]
    pub(super) fn container(self) -> Container {
        if self as u8 & 1 == 1 { Container::Object } else { Container::Array }
    }

    pub(super) fn closer(self) -> char {
        [']', '}', ')', '}'][self as usize]
    }
}

/// How many brackets a word holds, at two bits each.
const PER_WORD: usize = 32;

/// The bracket of each open container; the innermost is in the lowest bits of `inner`.
#[derive(Debug, Clone, Default)]
pub(super) struct Nesting {
    pub(super) depth: usize,
    inner: u64,
    outer: Vec<u64>,
}

impl Nesting {
    #[inline(always)]
    pub(super) fn push(&mut self, bracket: Bracket) {
        if self.depth % PER_WORD == PER_WORD - 1 {
            self.spill();
        }
        self.depth += 1;
        self.inner = self.inner << 2 | bracket as u64;
    }

    #[cold]
    fn spill(&mut self) {
        self.outer.push(self.inner);
    }

    #[inline(always)]
    pub(super) fn pop(&mut self) {
        self.depth -= 1;
        self.inner >>= 2;
        if self.depth % PER_WORD == PER_WORD - 1 {
            self.refill();
        }
    }

    #[cold]
    #[inline(never)]
    fn refill(&mut self) {
        self.inner = self.outer.pop().unwrap_or(0);
    }

    pub(super) fn innermost(&self) -> Bracket {
        [Bracket::Array, Bracket::Object, Bracket::Tuple, Bracket::Doubled][self.inner as usize & 3]
    }

    #[inline(always)]
    pub(super) fn in_object(&self) -> bool {
        self.inner & 1 == 1
    }

    /// Whether `byte` closes the innermost container as JSON does.
    #[inline(always)]
    pub(super) fn is_closed_by(&self, byte: u8) -> bool {
        u16::from(byte) == [b']'.into(), b'}'.into(), u16::MAX, u16::MAX][self.inner as usize & 3]
    }

    /// Gives the innermost object a second brace.
    pub(super) fn double(&mut self) {
        self.inner |= Bracket::Doubled as u64;
    }

    pub(super) fn clear(&mut self) {
        (self.depth, self.inner) = (0, 0);
        self.outer.clear();
    }
}
