//! What the checker's stack is made of.

use hashbrown::{DefaultHashBuilder, HashTable};

use crate::base::kind::Container;
use crate::schema::{ClauseId, ContainerSummary, Failure, NodeId, Shape, Verdict};

/// The checker's clock, which counts tokens. All the text of a string is one tick, however it is split.
pub(super) type Tick = u32;

pub(super) const NONE: u32 = u32::MAX;

/// One clause at work on an open container. It is live until it fails.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Branch {
    pub(crate) clause: ClauseId,
    /// When it failed, or [`NONE`].
    pub(super) failed: Tick,
    pub(super) why: Failure,
    /// Whether it holds whatever follows. Only an eager check works that out.
    pub(super) met: bool,
    /// The required members so far, or the items that `contains` has matched.
    pub(crate) found: u32,
    /// The property of the member being read, or [`NONE`].
    pub(super) current: u32,
    /// A bit for each of the first 64 properties, set once its key has come.
    pub(super) seen: u64,
    /// Where the bits of the other properties begin in `Checker::seen`.
    pub(super) more_seen: u32,
}

impl Branch {
    #[inline(always)]
    pub(super) fn new(clause: ClauseId) -> Self {
        Self { clause, failed: NONE, why: Failure::Child, met: false, found: 0, current: NONE, seen: 0, more_seen: 0 }
    }

    #[inline(always)]
    pub(crate) fn is_live(&self) -> bool {
        self.failed == NONE
    }

    /// Returns whether it was live. If not, its first failure stands.
    #[inline(always)]
    pub(super) fn fail(&mut self, tick: Tick, why: Failure) -> bool {
        let was_live = self.is_live();
        if was_live {
            (self.failed, self.why) = (tick, why);
        }
        was_live
    }

    /// Takes back a failure at `tick`.
    #[inline(always)]
    pub(super) fn undo(&mut self, tick: Tick) {
        if self.failed == tick {
            self.failed = NONE;
        }
    }

    #[inline(always)]
    pub(super) fn verdict(&self) -> Verdict {
        match (self.is_live(), self.met) {
            (false, _) => Verdict::Fail,
            (true, false) => Verdict::Pending,
            (true, true) => Verdict::Pass,
        }
    }
}

/// What a branch does with the verdict of a demand.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    /// It fails if the child does.
    Binding,
    Contains,
    Unevaluated,
}

/// A subschema that a branch applies to the child being read.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Demand {
    pub(crate) branch: u32,
    pub(crate) node: NodeId,
    pub(crate) role: Role,
    pub(crate) verdict: Verdict,
    /// When the verdict became `Fail`.
    pub(super) failed: Tick,
    /// The first of the child's branches, one for each clause of the node's plan; or [`NONE`].
    pub(super) branches: u32,
}

impl Demand {
    #[inline(always)]
    pub(super) fn new(branch: u32, node: NodeId, role: Role) -> Self {
        Self { branch, node, role, verdict: Verdict::Pending, failed: NONE, branches: NONE }
    }
}

/// One open container, as the ranges that it owns in the checker's vectors. Level 0 stands above the root.
#[derive(Debug, Clone, Copy)]
pub(super) struct Frame {
    pub(super) container: Option<Container>,
    pub(super) branches: u32,
    pub(super) demands: u32,
    /// No branch outside this range is live.
    pub(super) live: (u32, u32),
    /// How many children have begun, and when the last did.
    pub(super) begun: u32,
    pub(super) child: Tick,
    /// Whether a branch needs something remembered of each finished child; see [`History`].
    pub(super) has_history: bool,
    pub(super) summary: ContainerSummary,
    /// Whether one live branch that holds is enough for the container to hold, so that no formula need be evaluated.
    pub(super) is_decisive: bool,
}

/// The unused levels of the stack. They are all zeros, which are the cheapest to write.
impl Default for Frame {
    #[inline(always)]
    fn default() -> Self {
        let summary = ContainerSummary { shape: Shape::General, clause: 0, next: NodeId::ANY, least: 0, most: 0 };
        Self { live: (0, 0), summary, ..Self::ROOT }
    }
}

impl Frame {
    pub(super) const ROOT: Self = Self {
        container: None,
        branches: 0,
        demands: 0,
        live: (0, 1),
        begun: 0,
        child: 0,
        has_history: false,
        summary: ContainerSummary::GENERAL,
        is_decisive: false,
    };
}

/// What depends on the scalar being read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Awaited {
    Nothing,
    /// A single demand, whose verdict need not be recorded unless it fails.
    Sole(NodeId),
    Several,
}

/// What is kept of the finished children of the open containers.
#[derive(Debug, Clone, Default)]
pub(super) struct History {
    /// The hash and node of each item so far, for each depth. A table is kept for the next array at its depth.
    pub(super) items: Vec<HashTable<(u64, u32)>>,
    pub(super) hasher: DefaultHashBuilder,
    /// The hash of the item that has just ended, if it is new.
    pub(super) new_item: Option<u64>,
    pub(super) records: Vec<Record>,
}

impl History {
    /// The table of items at a depth, with room for one more. Rehashing is its main cost, so it grows fourfold.
    #[inline]
    pub(super) fn items_at(&mut self, depth: usize) -> &mut HashTable<(u64, u32)> {
        if self.items.len() <= depth {
            self.items.resize_with(depth + 1, HashTable::new);
        }
        let items = &mut self.items[depth];
        if items.len() == items.capacity() && items.len() < 1 << 10 {
            items.reserve((3 * items.len()).max(14), |item| item.0);
        }
        items
    }
}

/// A finished child that matched a branch's `contains`, or failed its `unevaluated*`.
#[derive(Debug, Clone, Copy)]
pub(super) struct Record {
    pub(super) branch: u32,
    pub(super) role: Role,
    pub(super) position: u32,
}
