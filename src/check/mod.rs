//! Checks a value against a schema token by token, with a stack that holds the live branches of each open container.
//!
//! A [`Thread`] is one rule at work on an open container. For the child being read it makes [`Demand`]s, and a demand
//! on a child that is a container has threads of its own. A failure rises through them at once, and the value is
//! refused when it reaches the top. Without unions each level has one thread and one demand, and most
//! tokens take the short way in `pass`.

mod array;
mod branches;
mod expected;
mod explain;
mod levels;
mod object;
mod pass;
mod propagate;
mod records;
mod replay;
mod retract;
mod scalar;
mod scan;
mod tally;
mod wording;

pub(crate) use explain::Subject;
pub(crate) use records::{Demand, Role, Thread};
pub(crate) use replay::accepts;
pub(crate) use scan::Scan;

use std::mem::take;
use std::ops::Range;

use smallvec::SmallVec;

use crate::base::kind::{Class, Container};
use crate::base::stack::Stack;
use crate::schema::{Keyword, NodeId, Outline, Plan, Progress, Table, Verdict, Way};
use crate::tape::View;
use records::{Frame, NONE, Tick};
use scalar::Awaited;
use scan::SharedScan;
use tally::Tallies;

#[derive(Debug, Clone)]
pub(crate) struct Checker {
    root: NodeId,
    top: Stack<Frame>,
    threads: Vec<Thread>,
    demands: Vec<Demand>,
    /// Words of [`Thread::seen`] beyond the first, each with its thread. Those of threads that have ended may linger.
    seen: Vec<(u32, u64)>,
    tallies: Option<Box<Tallies>>,
    tick: Tick,
    /// Whether a thread of the top frame has failed, and its demands have yet to hear of it.
    stale: bool,
    refused: bool,
    /// Whether to work out as early as possible that the value holds, as a rule wants.
    eager: bool,
    /// The length up to which no verdict on the open string can change.
    safe_length: usize,
    progress: Progress,
    awaited: Awaited,
    scan: SharedScan,
    /// The subschema of a pattern that has given up on the last token, which is refused for that whatever it is under.
    undecided: Option<NodeId>,
}

impl Checker {
    /// Expects a value for `root`.
    #[inline(always)]
    pub(crate) fn new(root: NodeId, eager: bool) -> Self {
        Self::in_memory(root, eager, Vec::with_capacity(6), Vec::with_capacity(6))
    }

    #[inline(always)]
    fn in_memory(root: NodeId, eager: bool, mut threads: Vec<Thread>, demands: Vec<Demand>) -> Self {
        threads.push(Thread::new(0));
        Self {
            top: Stack::new(Frame {
                outline: Outline { way: Way::Object, next: root, ..Outline::GENERAL },
                ..Frame::ROOT
            }),
            root,
            threads,
            demands,
            seen: Vec::new(),
            tallies: None,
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
        self.threads.clear();
        self.demands.clear();
        *self = Self::in_memory(self.root, self.eager, take(&mut self.threads), take(&mut self.demands));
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
        let is_sole = demands.len() == 1 && !self.top.tallies;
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
        let is_decisive = demands.len() <= 1 && !self.top.tallies;
        self.step_in(container, is_decisive && self.demands[demands.clone()].iter().all(|it| table.is_flat(plan(it))));
        if demands.len() > 1 {
            self.spawn_shared(table, demands, container);
        } else if let Some(demand) = self.demands[demands].first_mut().filter(|it| it.verdict == Verdict::Pending) {
            demand.threads = self.top.threads;
            let plan = plan(demand);
            self.spawn(table, plan, container);
        }
        self.settle(table);
    }

    #[inline(always)]
    fn step_in(&mut self, container: Container, is_decisive: bool) {
        let (threads, demands) = (self.threads.len() as u32, self.demands.len() as u32);
        let (container, live, outline) = (Some(container), (threads, threads), Outline::FREE);
        self.top.push(Frame { container, threads, demands, live, outline, is_decisive, ..Frame::ROOT });
    }

    #[inline(never)]
    fn spawn(&mut self, table: &Table, plan: Plan, container: Container) {
        let (first, rules) = (self.threads.len(), table.rules(&plan));
        self.threads.extend(rules.iter().map(|&rule| Thread::new(rule)));
        for (index, &rule) in (first..).zip(rules) {
            match container {
                Container::Array => self.top.tallies |= table.arrays[rule as usize].tallies(),
                Container::Object => self.prepare_object(index, &table.objects[rule as usize]),
            }
        }
        self.top.live.1 = self.threads.len() as u32;
        self.top.outline = match rules {
            &[rule] if first == self.top.threads as usize && !self.top.tallies => table.outline(container, rule),
            [] => self.top.outline,
            _ => Outline::GENERAL,
        };
    }

    /// Demands with one plan share its threads. Otherwise a recursive union would multiply them at every level.
    #[inline(never)]
    fn spawn_shared(&mut self, table: &Table, demands: Range<usize>, container: Container) {
        let plan = |demand: &Demand| table.plan(demand.node, container.into());
        let pending = demands.filter(|&index| self.demands[index].verdict == Verdict::Pending);
        let mut order: SmallVec<[_; 32]> = pending.map(|index| (plan(&self.demands[index]), index)).collect();
        order.sort_unstable();
        for group in order.chunk_by(|a, b| a.0 == b.0) {
            group.iter().for_each(|&(_, index)| self.demands[index].threads = self.threads.len() as u32);
            self.spawn(table, group[0].0, container);
        }
    }

    /// The innermost container ends, as `value`. [`leave`](Self::leave) follows.
    #[inline]
    pub(crate) fn close(&mut self, table: &Table, value: View<'_>) {
        self.tick += 1;
        for index in self.live() {
            if self.threads[index].is_live() {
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
        if self.top.tallies {
            self.drop_tallies();
        }
        self.demands.truncate(self.top.demands as usize);
        self.step_out();
        self.keep(table, value);
    }

    #[inline(always)]
    fn step_out(&mut self) {
        self.threads.truncate(self.top.threads as usize);
        self.top.pop();
    }

    /// Counts a child that has ended and was not refused.
    #[inline]
    pub(crate) fn keep(&mut self, table: &Table, value: View<'_>) {
        if self.top.tallies {
            self.tally(table, value);
        }
        self.drop_demands();
        self.settle(table);
    }

    /// Forgets the demands on a child that has ended, but for the very first, which holds the root's verdict.
    #[inline(always)]
    fn drop_demands(&mut self) {
        self.demands.truncate(self.top.demands.max(1) as usize);
    }

    /// A new child of the innermost container begins.
    #[inline(always)]
    fn next_child(&mut self) {
        self.top.begun += 1;
        self.top.child = self.tick;
    }

    /// A key has ended, and with it a member begins.
    #[inline(always)]
    fn next_member(&mut self) {
        self.tick += 1;
        self.next_child();
    }

    #[inline(always)]
    fn live(&self) -> Range<usize> {
        self.top.live.0 as usize..self.top.live.1 as usize
    }

    #[inline(always)]
    fn demand(&mut self, thread: usize, node: NodeId, role: Role) {
        self.demands.push(Demand::new(thread as u32, node, role));
    }

    /// Demands `node` of a child, or fails the thread if no value could do.
    #[inline(always)]
    fn bind(&mut self, table: &Table, thread: usize, node: NodeId) {
        if table.node(node).refuses_all {
            self.fail(thread, Keyword::Unwanted(node));
        } else {
            self.demand(thread, node, Role::Binding);
        }
    }

    #[inline]
    fn fail(&mut self, thread: usize, why: Keyword) {
        self.stale |= self.threads[thread].fail(self.tick, why);
    }

    #[inline]
    fn fail_demand(&mut self, index: usize) {
        let demand = &mut self.demands[index];
        (demand.verdict, demand.failed) = (Verdict::Fail, self.tick);
        if let Demand { role: Role::Binding, thread, .. } = *demand {
            self.fail(thread as usize, Keyword::Child);
        }
    }

    #[inline(always)]
    fn decide(&mut self, index: usize, verdict: Verdict) {
        if verdict == Verdict::Fail { self.fail_demand(index) } else { self.demands[index].verdict = verdict }
    }

    #[cold]
    fn give_up(&mut self, node: NodeId) {
        (self.undecided, self.refused) = (Some(node), true);
    }

    #[inline(always)]
    fn settle(&mut self, table: &Table) {
        if self.stale | self.eager {
            self.propagate(table, self.depth());
        }
    }
}
