//! The state of one search, and its budget.

use super::cache::Cache;
use super::goal::Goals;
use crate::schema::{NodeId, Table};
use crate::tape::{Addition, View};

/// Backtracking costs about as much as this many tries.
pub(super) const BACKTRACK: usize = 20;

/// The steps that a try costs. A budget that allows a large value must still end a hopeless search in milliseconds.
const TRY: usize = 10;

/// The state of one search.
pub(super) struct Solver<'a> {
    pub(super) table: &'a Table,
    pub(super) cache: &'a Cache,
    pub(super) steps: usize,
    /// The additions to the open containers from the root down, and then to the values being made up.
    pub(super) additions: Vec<Addition<'a>>,
    /// The goals of the values being made up, the outermost first.
    pub(super) making: Vec<Goals>,
    /// Goals that no value was found for.
    pub(super) hopeless: Vec<Goals>,
    /// Goals that the open container at a depth cannot meet.
    pub(super) dead_ends: Vec<(usize, Goals)>,
    /// The subschemas whose long search for a stand-in has been paid for.
    pub(super) paid: Vec<NodeId>,
    /// The depths of the open arrays whose unfinished item must be unique. The search assumes that it comes out so.
    pub(super) unique: Vec<usize>,
    /// The finished items that it has come out equal to, each with the depth of its array.
    pub(super) twins: Vec<(usize, View<'a>)>,
}

impl<'a> Solver<'a> {
    pub(super) fn new(table: &'a Table, steps: usize) -> Self {
        Self {
            table,
            cache: Cache::of(table),
            steps,
            additions: Vec::new(),
            making: Vec::new(),
            hopeless: Vec::new(),
            dead_ends: Vec::new(),
            paid: Vec::new(),
            unique: Vec::new(),
            twins: Vec::new(),
        }
    }

    /// `None` once the budget is spent.
    #[inline]
    pub(super) fn spend(&mut self, steps: usize) -> Option<()> {
        self.steps = self.steps.saturating_sub(steps);
        (self.steps > 0).then_some(())
    }

    /// Spends on work that may come to nothing.
    #[inline]
    pub(super) fn spend_tries(&mut self, tries: usize) -> Option<()> {
        self.spend(tries.saturating_mul(TRY))
    }
}
