//! Where the lexer is: on which line, and inside which containers.

use std::hint::select_unpredictable;

use crate::base::kind::Container;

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

/// One bit for each open container, set for an object; the innermost is the lowest bit of `inner`.
#[derive(Debug, Clone, Default)]
pub(super) struct Nesting {
    pub(super) depth: usize,
    inner: u64,
    outer: Vec<u64>,
}

impl Nesting {
    #[inline(always)]
    pub(super) fn push(&mut self, container: Container) {
        if self.depth % 64 == 63 {
            self.spill();
        }
        self.depth += 1;
        self.inner = self.inner << 1 | u64::from(container == Container::Object);
    }

    #[cold]
    fn spill(&mut self) {
        self.outer.push(self.inner);
    }

    #[inline(always)]
    pub(super) fn pop(&mut self) {
        self.depth -= 1;
        self.inner >>= 1;
        if self.depth % 64 == 63 {
            self.refill();
        }
    }

    #[cold]
    #[inline(never)]
    fn refill(&mut self) {
        self.inner = self.outer.pop().unwrap_or(0);
    }

    #[inline(always)]
    pub(super) fn in_object(&self) -> bool {
        self.inner & 1 == 1
    }

    pub(super) fn clear(&mut self) {
        (self.depth, self.inner) = (0, 0);
        self.outer.clear();
    }
}
