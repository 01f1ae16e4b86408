//! The stack of open containers, and the general way of each token through it.

use std::mem::take;
use std::ops::Range;

use smallvec::SmallVec;

use super::records::{Awaited, Branch, Demand, Frame, History, Role, Tick};
use super::scan::SharedScan;
use crate::base::kind::{Class, Container};
use crate::base::stack::Stack;
use crate::schema::{ContainerSummary, Failure, NodeId, Plan, Progress, Shape, Table, Verdict};
use crate::tape::View;

#[derive(Debug, Clone)]
pub(crate) struct Checker {
    pub(super) root: NodeId,
    pub(super) top: Stack<Frame>,
    pub(super) branches: Vec<Branch>,
    pub(super) demands: Vec<Demand>,
    /// The bits of [`Branch::seen`] for properties past the 64th, each word with its branch. Stale words are dropped
    /// lazily.
    pub(super) seen: Vec<(u32, u64)>,
    pub(super) history: Option<Box<History>>,
    pub(super) tick: Tick,
    /// Whether a branch of the top frame has failed, and that has yet to be propagated to the frames above.
    pub(super) stale: bool,
    pub(super) refused: bool,
    /// Whether to work out as early as possible that the value holds. Rules need that; enforcing a schema does not.
    pub(super) eager: bool,
    /// The length up to which no verdict on the open string can change.
    pub(super) safe_length: usize,
    pub(super) progress: Progress,
    pub(super) awaited: Awaited,
    pub(super) scan: SharedScan,
    /// The subschema of a pattern that has given up on the last token, which is refused for that whatever it is under.
    pub(super) undecided: Option<NodeId>,
}

impl Checker {
    /// Expects a value for `root`.
    #[inline(always)]
    pub(crate) fn new(root: NodeId, eager: bool) -> Self {
        Self::in_memory(root, eager, Vec::with_capacity(6), Vec::with_capacity(6))
    }

    #[inline(always)]
    fn in_memory(root: NodeId, eager: bool, mut branches: Vec<Branch>, demands: Vec<Demand>) -> Self {
        branches.push(Branch::new(0));
        Self {
            top: Stack::new(Frame {
                summary: ContainerSummary { shape: Shape::Object, next: root, ..ContainerSummary::GENERAL },
                ..Frame::ROOT
            }),
            root,
            branches,
            demands,
            seen: Vec::new(),
            history: None,
            tick: 0,
            stale: false,
            refused: false,
            eager,
            safe_length: usize::MAX,
            progress: Progress::default(),
            awaited: Awaited::Nothing,
            scan: SharedScan::default(),
            undecided: None,
        }
    }

    /// Forgets the value so far, and expects another.
    pub(crate) fn restart(&mut self) {
        self.branches.clear();
        self.demands.clear();
        *self = Self::in_memory(self.root, self.eager, take(&mut self.branches), take(&mut self.demands));
    }

    /// Whether the last token made the value invalid, whatever follows.
    #[inline(always)]
    pub(crate) fn has_refused(&self) -> bool {
        self.refused
    }

    /// The verdict on the root value.
    #[inline]
    pub(crate) fn verdict(&self) -> Verdict {
        self.demands.first().filter(|_| self.undecided.is_none()).map_or(Verdict::Pending, |root| root.verdict)
    }

    /// A value of this class begins. If it is a container, [`enter`](Self::enter) follows.
    #[inline]
    pub(crate) fn begin(&mut self, table: &Table, class: Class) {
        self.tick += 1;
        if self.top.container == Some(Container::Array) {
            self.item(table);
        } else if let Some(node) = self.take_unrecorded() {
            self.demand(self.top.live.0 as usize, node, Role::Binding);
        }
        self.expect_scalar(class);
        let demands = self.top.demands as usize..self.demands.len();
        let is_sole = demands.len() == 1 && !self.top.has_history;
        for index in demands {
            let node = self.demands[index].node;
            match table.plan(node, class) {
                Plan::Always => self.demands[index].verdict = Verdict::Pass,
                Plan::Never => self.fail_demand(index),
                plan => {
                    self.await_scalar(table, class, plan, if is_sole { Awaited::Sole(node) } else { Awaited::Several })
                }
            }
        }
        self.settle(table);
    }

    /// Steps into the container that has begun.
    #[inline]
    pub(crate) fn enter(&mut self, table: &Table, container: Container) {
        let demands = self.top.demands as usize..self.demands.len();
        let plan = |demand: &Demand| table.plan(demand.node, container.into());
        let is_decisive = demands.len() <= 1 && !self.top.has_history;
        self.step_in(container, is_decisive && self.demands[demands.clone()].iter().all(|it| table.is_flat(plan(it))));
        if demands.len() > 1 {
            self.spawn_shared(table, demands, container);
        } else if let Some(demand) = self.demands[demands].first_mut().filter(|it| it.verdict == Verdict::Pending) {
            demand.branches = self.top.branches;
            let plan = plan(demand);
            self.spawn(table, plan, container);
        }
        self.settle(table);
    }

    #[inline(always)]
    pub(super) fn step_in(&mut self, container: Container, is_decisive: bool) {
        let (branches, demands) = (self.branches.len() as u32, self.demands.len() as u32);
        let (container, live, summary) = (Some(container), (branches, branches), ContainerSummary::FREE);
        self.top.push(Frame { container, branches, demands, live, summary, is_decisive, ..Frame::ROOT });
    }

    #[inline(never)]
    pub(super) fn spawn(&mut self, table: &Table, plan: Plan, container: Container) {
        let (first, clauses) = (self.branches.len(), table.clauses(&plan));
        self.branches.extend(clauses.iter().map(|&clause| Branch::new(clause)));
        for (index, &clause) in (first..).zip(clauses) {
            match container {
                Container::Array => self.top.has_history |= table.arrays[clause as usize].needs_history(),
                Container::Object => self.prepare_object(index, &table.objects[clause as usize]),
            }
        }
        self.top.live.1 = self.branches.len() as u32;
        self.top.summary = match clauses {
            &[clause] if first == self.top.branches as usize && !self.top.has_history => {
                table.summary(container, clause)
            }
            [] => self.top.summary,
            _ => ContainerSummary::GENERAL,
        };
    }

    /// Demands with one plan share its branches. Otherwise a recursive union would multiply them at every level.
    #[inline(never)]
    fn spawn_shared(&mut self, table: &Table, demands: Range<usize>, container: Container) {
        let plan = |demand: &Demand| table.plan(demand.node, container.into());
        let pending = demands.filter(|&index| self.demands[index].verdict == Verdict::Pending);
        let mut order: SmallVec<[_; 32]> = pending.map(|index| (plan(&self.demands[index]), index)).collect();
        order.sort_unstable();
        for group in order.chunk_by(|a, b| a.0 == b.0) {
            group.iter().for_each(|&(_, index)| self.demands[index].branches = self.branches.len() as u32);
            self.spawn(table, group[0].0, container);
        }
    }

    /// The innermost container ends, as `value`. [`leave`](Self::leave) follows.
    #[inline]
    pub(crate) fn close(&mut self, table: &Table, value: View<'_>) {
        self.tick += 1;
        for index in self.live() {
            if self.branches[index].is_live() {
                let ending = match self.top.container {
                    Some(Container::Object) => self.close_object(table, index),
                    _ => self.close_array(table, index),
                };
                ending.unwrap_or_else(|why| self.fail(index, why));
            }
        }
        self.decide_closed(table, value);
    }

    /// Steps out of the container that has ended.
    #[inline]
    pub(crate) fn leave(&mut self, table: &Table, value: View<'_>) {
        if self.top.has_history {
            self.forget_children();
        }
        self.demands.truncate(self.top.demands as usize);
        self.step_out();
        self.keep(table, value);
    }

    #[inline(always)]
    pub(super) fn step_out(&mut self) {
        self.branches.truncate(self.top.branches as usize);
        self.top.pop();
    }

    /// Counts a child that has ended and was not refused.
    #[inline]
    pub(crate) fn keep(&mut self, table: &Table, value: View<'_>) {
        if self.top.has_history {
            self.remember_child(table, value);
        }
        self.drop_demands();
        self.settle(table);
    }

    /// Forgets the demands on a child that has ended, but for the very first, which holds the root's verdict.
    #[inline(always)]
    pub(super) fn drop_demands(&mut self) {
        self.demands.truncate(self.top.demands.max(1) as usize);
    }

    /// A new child of the innermost container begins.
    #[inline(always)]
    pub(super) fn next_child(&mut self) {
        self.top.begun += 1;
        self.top.child = self.tick;
    }

    /// A key has ended, and with it a member begins.
    #[inline(always)]
    pub(super) fn next_member(&mut self) {
        self.tick += 1;
        self.next_child();
    }

    #[inline(always)]
    pub(super) fn live(&self) -> Range<usize> {
        self.top.live.0 as usize..self.top.live.1 as usize
    }

    #[inline(always)]
    pub(super) fn demand(&mut self, branch: usize, node: NodeId, role: Role) {
        self.demands.push(Demand::new(branch as u32, node, role));
    }

    /// Demands `node` of a child, or fails the branch if no value could do.
    #[inline(always)]
    pub(super) fn bind(&mut self, table: &Table, branch: usize, node: NodeId) {
        if table.node(node).refuses_all {
            self.fail(branch, Failure::Unwanted(node));
        } else {
            self.demand(branch, node, Role::Binding);
        }
    }

    #[inline]
    pub(super) fn fail(&mut self, branch: usize, why: Failure) {
        self.stale |= self.branches[branch].fail(self.tick, why);
    }

    #[inline]
    pub(super) fn fail_demand(&mut self, index: usize) {
        let demand = &mut self.demands[index];
        (demand.verdict, demand.failed) = (Verdict::Fail, self.tick);
        if let Demand { role: Role::Binding, branch, .. } = *demand {
            self.fail(branch as usize, Failure::Child);
        }
    }

    #[inline(always)]
    pub(super) fn decide(&mut self, index: usize, verdict: Verdict) {
        if verdict == Verdict::Fail { self.fail_demand(index) } else { self.demands[index].verdict = verdict }
    }

    #[cold]
    pub(super) fn give_up(&mut self, node: NodeId) {
        (self.undecided, self.refused) = (Some(node), true);
    }

    #[inline(always)]
    pub(super) fn settle(&mut self, table: &Table) {
        if self.stale | self.eager {
            self.propagate(table, self.depth());
        }
    }
}
