//! A list that only grows, and whose earlier states stay readable at no cost.

use std::sync::{Arc, OnceLock};

/// A list that shares its items with its clones. Only the original may be pushed to: it fills slots beyond the length
/// of any clone, so they never see the change.
#[derive(Clone)]
pub(super) struct Log<T> {
    slots: Arc<[OnceLock<T>]>,
    len: usize,
}

impl<T> Default for Log<T> {
    fn default() -> Self {
        Self { slots: Arc::default(), len: 0 }
    }
}

impl<T: Clone> Log<T> {
    pub(super) fn push(&mut self, item: T) {
        if self.len == self.slots.len() {
            let empty = (0..self.len.max(4)).map(|_| OnceLock::new());
            self.slots = self.slots.iter().cloned().chain(empty).collect();
        }
        let was_empty = self.slots[self.len].set(item).is_ok();
        debug_assert!(was_empty, "a clone was pushed to");
        self.len += 1;
    }

    pub(super) fn len(&self) -> usize {
        self.len
    }

    pub(super) fn get(&self, index: usize) -> Option<&T> {
        self.slots[..self.len].get(index)?.get()
    }

    pub(super) fn iter(&self) -> impl DoubleEndedIterator<Item = &T> {
        self.slots[..self.len].iter().filter_map(OnceLock::get)
    }
}
