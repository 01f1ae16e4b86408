//! Backtracking by replay: an attempt is straight-line code that asks for each choice, and the next attempt gets the
//! next combination.

use smallvec::SmallVec;

use super::solver::{BACKTRACK, Solver};

#[derive(Debug, Default)]
pub(super) struct Choices {
    /// The option taken at each choice, and how many there were.
    taken: SmallVec<[(u32, u32); 4]>,
    asked: usize,
    checkpoint: Option<usize>,
}

impl Choices {
    /// One of `count` options, the first ones first; `None` if there are none.
    #[inline]
    pub(super) fn index(&mut self, count: usize) -> Option<usize> {
        if count < 2 {
            return (count == 1).then_some(0);
        }
        if self.asked == self.taken.len() {
            self.taken.push((0, count as u32));
        }
        self.asked += 1;
        // A budget that has run out can leave a replay with fewer options.
        Some(self.taken[self.asked - 1].0 as usize).filter(|&index| index < count)
    }

    #[inline]
    pub(super) fn among<T: Clone>(&mut self, options: &[T]) -> Option<T> {
        self.index(options.len()).map(|index| options[index].clone())
    }

    /// `false` first.
    pub(super) fn flag(&mut self) -> bool {
        self.index(2) == Some(1)
    }

    /// Marks the point at which all that must hold is chosen. Later choices are only of ways to make clauses fail.
    pub(super) fn checkpoint(&mut self) {
        self.checkpoint = Some(self.asked);
    }

    pub(super) fn has_checkpoint(&self) -> bool {
        self.checkpoint.is_some()
    }

    pub(super) fn has_more_since_checkpoint(&self) -> bool {
        self.checkpoint.is_some_and(|at| self.taken[at..].iter().any(|(index, count)| index + 1 < *count))
    }

    /// Gives up the other combinations of the choices since the checkpoint.
    pub(super) fn back_to_checkpoint(&mut self) {
        self.asked = self.checkpoint.unwrap_or(self.asked);
    }

    /// Moves to the next combination, if there is one.
    pub(super) fn advance(&mut self) -> bool {
        self.taken.truncate(std::mem::take(&mut self.asked));
        self.checkpoint = None;
        while let Some((index, count)) = self.taken.pop() {
            if index + 1 < count {
                self.taken.push((index + 1, count));
                return true;
            }
        }
        false
    }

    /// Whether the last attempt passed over an option.
    pub(super) fn has_more(&self) -> bool {
        self.taken.iter().any(|(index, count)| index + 1 < *count)
    }
}

impl Solver<'_> {
    /// The result of the first attempt that succeeds. Those that fail leave no additions.
    pub(super) fn first<T>(&mut self, mut attempt: impl FnMut(&mut Self, &mut Choices) -> Option<T>) -> Option<T> {
        let (mut choices, additions) = (Choices::default(), self.additions.len());
        loop {
            if let Some(found) = attempt(self, &mut choices) {
                return Some(found);
            }
            self.additions.truncate(additions);
            if !choices.advance() {
                return None;
            }
            self.spend_tries(BACKTRACK)?;
        }
    }
}
