//! Carries verdicts up the stack, and takes back those of a refused token.

use super::checker::Checker;
use super::records::{Branch, Frame, NONE, Role};
use crate::base::kind::{Class, Container};
use crate::schema::{ContainerSummary, Plan, Table, Verdict, Verdicts};
use crate::tape::View;

impl Checker {
    /// Updates the demands on the container at `depth` from the verdicts of its branches, and then those above it.
    #[inline(never)]
    pub(super) fn propagate(&mut self, table: &Table, mut depth: usize) {
        while depth > 0 {
            let met = self.eager && self.mark_met(table, depth);
            if !(std::mem::take(&mut self.stale) | met) {
                return;
            }
            self.top.at_mut(depth).narrow(table, &self.branches);
            let Frame { live, is_decisive, .. } = *self.frame(depth);
            if is_decisive && live.0 < live.1 && !self.eager {
                return;
            }
            let class = self.class_at(depth);
            for index in self.demands_at(depth - 1) {
                let demand = self.demands[index];
                if demand.verdict == Verdict::Pending && demand.branches != NONE {
                    let branches = &self.branches[demand.branches as usize..];
                    let verdict = table.evaluate(table.plan(demand.node, class), |at, _| branches[at].verdict());
                    self.decide(index, verdict);
                }
            }
            depth -= 1;
        }
        self.stale = false;
        self.refused |= !self.branches[0].is_live();
    }

    /// Decides the demands on the innermost container, whose live branches have all held to its end.
    #[inline(always)]
    pub(super) fn decide_closed(&mut self, table: &Table, value: View<'_>) {
        let (depth, class) = (self.depth(), self.class_at(self.depth()));
        self.stale = false;
        for index in self.demands_at(depth - 1) {
            let demand = self.demands[index];
            if demand.verdict == Verdict::Pending {
                let first = demand.branches as usize;
                let verdict = match table.plan(demand.node, class) {
                    Plan::Formula(id) if table.annotates => self.judge_annotated(table, id, first, value),
                    plan => table.evaluate(plan, |at, _| self.branches[first + at].is_live().into()),
                };
                self.decide(index, verdict);
            }
        }
        if self.frame(depth - 1).has_history {
            self.check_history(table, depth - 1, value);
        }
        if self.stale {
            self.propagate(table, depth - 1);
        }
    }

    pub(super) fn class_at(&self, depth: usize) -> Class {
        self.frame(depth).container.map_or(Class::Null, Class::from)
    }

    /// Marks the branches that nothing can fail any more, and returns whether there were new ones.
    fn mark_met(&mut self, table: &Table, depth: usize) -> bool {
        let (start, end) = self.frame(depth).live;
        let mut any = false;
        for index in start as usize..end as usize {
            let met = self.branches[index].verdict() == Verdict::Pending && self.is_met(table, depth, index);
            self.branches[index].met |= met;
            any |= met;
        }
        any
    }

    /// Whether nothing can fail a live branch on the container at `depth` any more.
    pub(crate) fn is_met(&self, table: &Table, depth: usize, branch: usize) -> bool {
        let Frame { begun, container, .. } = *self.frame(depth);
        let holds = |demand: &super::Demand| demand.role != Role::Binding || demand.verdict == Verdict::Pass;
        let rest_holds = match container {
            Some(Container::Object) => self.is_object_met(table, branch, begun as usize),
            _ => self.is_array_met(table, depth, branch),
        };
        rest_holds && self.demands_of(depth, branch).iter().all(holds)
    }

    /// Whether the root would fail if, of the live branches at `depth`, those that `fails` picks did.
    pub(crate) fn would_refuse(&self, table: &Table, depth: usize, mut fails: impl FnMut(usize) -> bool) -> bool {
        if let (Some(branch), true) = (self.sole_branch(depth), self.is_chain(table, depth)) {
            return fails(branch);
        }
        let verdict = |failed: bool| if failed { Verdict::Fail } else { Verdict::Pending };
        let mut below: Verdicts =
            self.branches_at(depth).map(|at| verdict(!self.branches[at].is_live() || fails(at))).collect();
        for depth in (0..depth).rev() {
            let (branches, class) = (self.branches_at(depth), self.class_at(depth + 1));
            let mut here: Verdicts =
                self.branches[branches.clone()].iter().map(|branch| verdict(!branch.is_live())).collect();
            for demand in
                self.demands(depth).iter().filter(|demand| demand.role == Role::Binding && demand.branches != NONE)
            {
                let first = demand.branches as usize - branches.end;
                if table.evaluate(table.plan(demand.node, class), |at, _| below[first + at]) == Verdict::Fail {
                    here[demand.branch as usize - branches.start] = Verdict::Fail;
                }
            }
            below = here;
        }
        below[0] == Verdict::Fail
    }

    /// Whether each container down to `depth` is bound by one clause alone.
    fn is_chain(&self, table: &Table, depth: usize) -> bool {
        (0..depth).all(|depth| match self.demands(depth) {
            [demand] => {
                demand.role == Role::Binding
                    && matches!(table.plan(demand.node, self.class_at(depth + 1)), Plan::Clause(_))
            }
            _ => false,
        })
    }

    /// Takes back every failure that the last token caused.
    #[cold]
    pub(crate) fn undo(&mut self) {
        let tick = self.tick;
        self.branches.iter_mut().for_each(|branch| branch.undo(tick));
        for demand in self.demands.iter_mut().filter(|demand| demand.failed == tick) {
            (demand.verdict, demand.failed) = (Verdict::Pending, NONE);
        }
        for depth in 0..=self.depth() {
            let branches = self.branches_at(depth);
            let frame = self.top.at_mut(depth);
            (frame.live, frame.summary) = ((branches.start as u32, branches.end as u32), ContainerSummary::GENERAL);
        }
        (self.refused, self.undecided) = (false, None);
    }

    /// Goes on after a refusal as though the last token had been right. `depth` is that of the container whose child
    /// was at fault.
    #[cold]
    pub(crate) fn waive(&mut self, depth: usize) {
        for index in self.demands_at(depth) {
            let demand = &mut self.demands[index];
            if demand.failed == self.tick && demand.role == Role::Binding {
                (demand.verdict, demand.failed) = (Verdict::Pass, NONE);
            }
        }
        self.undo();
    }
}

impl Frame {
    /// Once a union is down to one branch, the others cost nothing, and the container has that one's summary.
    #[inline(always)]
    pub(super) fn narrow(&mut self, table: &Table, branches: &[Branch]) {
        let mut live = &branches[self.live.0 as usize..self.live.1 as usize];
        while let [first, rest @ ..] = live
            && !first.is_live()
        {
            (live, self.live.0) = (rest, self.live.0 + 1);
        }
        while let [rest @ .., last] = live
            && !last.is_live()
        {
            (live, self.live.1) = (rest, self.live.1 - 1);
        }
        self.summary = match (live, self.container) {
            _ if self.has_history => ContainerSummary::GENERAL,
            ([], _) => ContainerSummary::FREE,
            ([branch], Some(container)) => table.summary(container, branch.clause),
            _ => ContainerSummary::GENERAL,
        };
    }
}
