//! What the checker's stack is made of.

use crate::base::kind::Container;
use crate::schema::{Keyword, NodeId, Outline, RuleId, Verdict, Way};

/// Counts tokens. The text of a string is one, however it is split.
pub(super) type Tick = u32;

pub(super) const NONE: u32 = u32::MAX;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Thread {
    pub(crate) rule: RuleId,
    /// When it failed, or [`NONE`].
    pub(super) failed: Tick,
    pub(super) why: Keyword,
    /// Whether it holds whatever follows. Only an eager check works that out.
    pub(super) met: bool,
    /// The required members so far, or the items that `contains` has matched.
    pub(crate) found: u32,
    /// The property of the member being read, or [`NONE`].
    pub(super) current: u32,
    /// A bit for each of the first 64 properties that has come; the others have theirs in `Checker::seen`, from here.
    pub(super) seen: u64,
    pub(super) more_seen: u32,
}

impl Thread {
    #[inline(always)]
    pub(super) fn new(rule: RuleId) -> Self {
        Self { rule, failed: NONE, why: Keyword::Child, met: false, found: 0, current: NONE, seen: 0, more_seen: 0 }
    }

    #[inline(always)]
    pub(crate) fn is_live(&self) -> bool {
        self.failed == NONE
    }

    /// Returns whether it was live. If not, its first failure stands.
    #[inline(always)]
    pub(super) fn fail(&mut self, tick: Tick, why: Keyword) -> bool {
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

/// What a thread does with the verdict of a demand.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    /// It fails if the child does.
    Binding,
    Contains,
    Unevaluated,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Demand {
    pub(crate) thread: u32,
    pub(crate) node: NodeId,
    pub(crate) role: Role,
    pub(crate) verdict: Verdict,
    /// When the verdict became `Fail`.
    pub(super) failed: Tick,
    /// The first of the child's threads, one for each rule of the node's plan; or [`NONE`].
    pub(super) threads: u32,
}

impl Demand {
    #[inline(always)]
    pub(super) fn new(thread: u32, node: NodeId, role: Role) -> Self {
        Self { thread, node, role, verdict: Verdict::Pending, failed: NONE, threads: NONE }
    }
}

/// One open container, as the ranges that it owns in the checker's vectors. Level 0 stands above the root.
#[derive(Debug, Clone, Copy)]
pub(super) struct Frame {
    pub(super) container: Option<Container>,
    pub(super) threads: u32,
    pub(super) demands: u32,
    /// No thread outside this range is live.
    pub(super) live: (u32, u32),
    /// How many children have begun, and when the last did.
    pub(super) begun: u32,
    pub(super) child: Tick,
    /// Whether a thread needs more of a finished child than its verdict.
    pub(super) tallies: bool,
    pub(super) outline: Outline,
    /// Whether nothing above needs to hear of its end, if just one thread is live then and holds.
    pub(super) is_decisive: bool,
}

/// All zeros, which are the cheapest to write.
impl Default for Frame {
    #[inline(always)]
    fn default() -> Self {
        let outline = Outline { way: Way::General, rule: 0, next: NodeId::ANY, least: 0, most: 0 };
        Self { live: (0, 0), outline, ..Self::ROOT }
    }
}

impl Frame {
    pub(super) const ROOT: Self = Self {
        container: None,
        threads: 0,
        demands: 0,
        live: (0, 1),
        begun: 0,
        child: 0,
        tallies: false,
        outline: Outline::GENERAL,
        is_decisive: false,
    };
}
