//! What rules and completions have worked out about the open string, so that each reads only what is new.

use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::records::Tick;
use crate::schema::{Automaton, Progress, Walk};

#[derive(Default)]
pub(crate) struct Scan {
    pub(crate) progress: Progress,
    pub(crate) walks: Vec<Walk>,
    /// When the string began, and its length at the last look.
    tick: Tick,
    length: usize,
}

impl Scan {
    /// The position of an automaton's walk, which is begun if need be.
    pub(crate) fn walk_of(&mut self, automaton: &Arc<Automaton>) -> usize {
        self.walks.iter().position(|walk| Arc::ptr_eq(&walk.automaton, automaton)).unwrap_or_else(|| {
            self.walks.push(Walk::new(automaton));
            self.walks.len() - 1
        })
    }
}

/// A completion has only a shared reference to the checker, hence the lock. No result depends on what is kept here.
#[derive(Default)]
pub(super) struct SharedScan(Mutex<Scan>);

impl SharedScan {
    /// The scan of the string that began at `tick`, and now has `length` bytes.
    pub(super) fn of(&self, tick: Tick, length: usize) -> MutexGuard<'_, Scan> {
        let mut scan = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if scan.tick != tick || scan.length > length {
            scan.walks.clear();
            (scan.tick, scan.progress) = (tick, Progress::default());
        }
        scan.length = length;
        scan
    }
}

impl Clone for SharedScan {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl fmt::Debug for SharedScan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SharedScan").finish_non_exhaustive()
    }
}
