//! A stack of open containers. It is never empty, and dereferences to its top.

use std::ops::{Deref, DerefMut};

/// So many containers can be open before anything is allocated.
const USUAL_DEPTH: usize = 6;

/// It is aligned so that levels are copied in whole vectors.
#[derive(Debug, Clone)]
#[repr(C, align(16))]
pub(crate) struct Stack<T> {
    top: T,
    /// The levels below the top, from the bottom on.
    usual: [T; USUAL_DEPTH],
    deeper: Vec<T>,
    depth: usize,
}

impl<T: Copy + Default> Stack<T> {
    #[inline(always)]
    pub(crate) fn new(bottom: T) -> Self {
        Self { top: bottom, depth: 0, usual: [T::default(); _], deeper: Vec::new() }
    }

    /// How many levels there are above the bottom.
    #[inline(always)]
    pub(crate) fn depth(&self) -> usize {
        self.depth
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, level: T) {
        match self.usual.get_mut(self.depth) {
            Some(below) => *below = self.top,
            None => self.save_deeper(),
        }
        (self.top, self.depth) = (level, self.depth + 1);
    }

    #[cold]
    #[inline(never)]
    fn save_deeper(&mut self) {
        self.deeper.push(self.top);
    }

    /// The bottom stays.
    #[inline(always)]
    pub(crate) fn pop(&mut self) {
        match self.usual.get(self.depth.wrapping_sub(1)) {
            Some(&below) => (self.top, self.depth) = (below, self.depth - 1),
            None => self.pop_deeper(),
        }
    }

    #[cold]
    #[inline(never)]
    fn pop_deeper(&mut self) {
        if let Some(below) = self.deeper.pop() {
            (self.top, self.depth) = (below, self.depth - 1);
        }
    }

    #[inline(always)]
    pub(crate) fn at(&self, depth: usize) -> &T {
        match depth.checked_sub(USUAL_DEPTH) {
            _ if depth >= self.depth => &self.top,
            None => &self.usual[depth],
            Some(deeper) => &self.deeper[deeper],
        }
    }

    #[inline(always)]
    pub(crate) fn at_mut(&mut self, depth: usize) -> &mut T {
        match depth.checked_sub(USUAL_DEPTH) {
            _ if depth >= self.depth => &mut self.top,
            None => &mut self.usual[depth],
            Some(deeper) => &mut self.deeper[deeper],
        }
    }

    /// A copy whose top is the level at `depth`.
    pub(crate) fn up_to(&self, depth: usize) -> Self {
        let deeper = self.deeper[..depth.saturating_sub(USUAL_DEPTH)].to_vec();
        Self { top: *self.at(depth), depth, usual: self.usual, deeper }
    }
}

impl<T: Copy + Default> Default for Stack<T> {
    #[inline(always)]
    fn default() -> Self {
        Self::new(T::default())
    }
}

impl<T> Deref for Stack<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        &self.top
    }
}

impl<T> DerefMut for Stack<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        &mut self.top
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_holds_what_a_vector_holds_at_any_depth() {
        let (mut stack, mut plain, mut rng) = (Stack::new(0), vec![0], fastrand::Rng::with_seed(1));
        for level in 1..5_000 {
            match rng.u8(..40) {
                0 => {
                    plain.truncate(rng.usize(1..=plain.len()));
                    stack = stack.up_to(plain.len() - 1);
                }
                1..22 => (stack.push(level), plain.push(level)).0,
                _ => (stack.pop(), plain.truncate((plain.len() - 1).max(1))).0,
            }
            let changed = rng.usize(..plain.len());
            (*stack.at_mut(changed), plain[changed]) = (-level, -level);
            assert_eq!((0..=stack.depth()).map(|depth| *stack.at(depth)).collect::<Vec<_>>(), plain);
            assert_eq!(Some(&*stack), plain.last());
        }
    }
}
