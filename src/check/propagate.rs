//! Carries verdicts up the stack, and takes back those of a refused token.

use super::{Checker, Frame, NONE, Role, Thread};
use crate::base::kind::{Class, Container};
use crate::schema::{Outline, Plan, Table, Verdict, Verdicts};
use crate::tape::View;

impl Checker {
    /// Tells the demands on the container at `depth` what has become of its threads, and so on up.
    #[inline(never)]
    pub(super) fn propagate(&mut self, table: &Table, mut depth: usize) {
        while depth > 0 {
            let met = self.eager && self.mark_met(table, depth);
            if !(std::mem::take(&mut self.stale) | met) {
                return;
            }
            self.top.at_mut(depth).narrow(table, &self.threads);
            let Frame { live, is_decisive, .. } = *self.frame(depth);
            if is_decisive && live.0 < live.1 && !self.eager {
                return;
            }
            let class = self.class_at(depth);
            for index in self.demands_at(depth - 1) {
                let demand = self.demands[index];
                if demand.verdict == Verdict::Pending && demand.threads != NONE {
                    let threads = &self.threads[demand.threads as usize..];
                    let verdict = table.evaluate(table.plan(demand.node, class), |at, _| threads[at].verdict());
                    self.decide(index, verdict);
                }
            }
            depth -= 1;
        }
        self.stale = false;
        self.refused |= !self.threads[0].is_live();
    }

    /// Decides the demands on the innermost container, whose live threads have all held to its end.
    #[inline(always)]
    pub(super) fn decide_closed(&mut self, table: &Table, value: View<'_>) {
        let (depth, class) = (self.depth(), self.class_at(self.depth()));
        self.stale = false;
        for index in self.demands_at(depth - 1) {
            let demand = self.demands[index];
            if demand.verdict == Verdict::Pending {
                let first = demand.threads as usize;
                let verdict = match table.plan(demand.node, class) {
                    Plan::Formula(id) if table.annotates => self.judge_annotated(table, id, first, value),
                    plan => table.evaluate(plan, |at, _| self.threads[first + at].is_live().into()),
                };
                self.decide(index, verdict);
            }
        }
        if self.frame(depth - 1).tallies {
            self.check_tallies(table, depth - 1, value);
        }
        if self.stale {
            self.propagate(table, depth - 1);
        }
    }

    pub(super) fn class_at(&self, depth: usize) -> Class {
        self.frame(depth).container.map_or(Class::Null, Class::from)
    }

    /// Marks the threads that nothing can fail any more, and returns whether there were new ones.
    fn mark_met(&mut self, table: &Table, depth: usize) -> bool {
        let (start, end) = self.frame(depth).live;
        let mut any = false;
        for index in start as usize..end as usize {
            let met = self.threads[index].verdict() == Verdict::Pending && self.is_met(table, depth, index);
            self.threads[index].met |= met;
            any |= met;
        }
        any
    }

    /// Whether nothing can fail a live thread on the container at `depth` any more.
    pub(crate) fn is_met(&self, table: &Table, depth: usize, thread: usize) -> bool {
        let Frame { begun, container, .. } = *self.frame(depth);
        let holds = |demand: &super::Demand| demand.role != Role::Binding || demand.verdict == Verdict::Pass;
        let rest_holds = match container {
            Some(Container::Object) => self.is_object_met(table, thread, begun as usize),
            _ => self.is_array_met(table, depth, thread),
        };
        rest_holds && self.demands_of(depth, thread).iter().all(holds)
    }

    /// Whether the root would fail if, of the live threads at `depth`, those that `fails` picks did.
    pub(crate) fn would_refuse(&self, table: &Table, depth: usize, mut fails: impl FnMut(usize) -> bool) -> bool {
        if let (Some(thread), true) = (self.sole_thread(depth), self.is_chain(table, depth)) {
            return fails(thread);
        }
        let verdict = |failed: bool| if failed { Verdict::Fail } else { Verdict::Pending };
        let mut below: Verdicts =
            self.threads_at(depth).map(|at| verdict(!self.threads[at].is_live() || fails(at))).collect();
        for depth in (0..depth).rev() {
            let (threads, class) = (self.threads_at(depth), self.class_at(depth + 1));
            let mut here: Verdicts =
                self.threads[threads.clone()].iter().map(|thread| verdict(!thread.is_live())).collect();
            for demand in
                self.demands(depth).iter().filter(|demand| demand.role == Role::Binding && demand.threads != NONE)
            {
                let first = demand.threads as usize - threads.end;
                if table.evaluate(table.plan(demand.node, class), |at, _| below[first + at]) == Verdict::Fail {
                    here[demand.thread as usize - threads.start] = Verdict::Fail;
                }
            }
            below = here;
        }
        below[0] == Verdict::Fail
    }

    /// Whether each container down to `depth` is bound by one rule alone.
    fn is_chain(&self, table: &Table, depth: usize) -> bool {
        (0..depth).all(|depth| match self.demands(depth) {
            [demand] => {
                demand.role == Role::Binding
                    && matches!(table.plan(demand.node, self.class_at(depth + 1)), Plan::Rule(_))
            }
            _ => false,
        })
    }

    /// Takes back every failure that the last token caused.
    #[cold]
    pub(crate) fn undo(&mut self) {
        let tick = self.tick;
        self.threads.iter_mut().for_each(|thread| thread.undo(tick));
        for demand in self.demands.iter_mut().filter(|demand| demand.failed == tick) {
            (demand.verdict, demand.failed) = (Verdict::Pending, NONE);
        }
        for depth in 0..=self.depth() {
            let threads = self.threads_at(depth);
            let frame = self.top.at_mut(depth);
            (frame.live, frame.outline) = ((threads.start as u32, threads.end as u32), Outline::GENERAL);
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
    /// Once a union is down to one branch, the others cost nothing, and the container has that one's outline.
    #[inline(always)]
    pub(super) fn narrow(&mut self, table: &Table, threads: &[Thread]) {
        let mut live = &threads[self.live.0 as usize..self.live.1 as usize];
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
        self.outline = match (live, self.container) {
            _ if self.tallies => Outline::GENERAL,
            ([], _) => Outline::FREE,
            ([thread], Some(container)) => table.outline(container, thread.rule),
            _ => Outline::GENERAL,
        };
    }
}
