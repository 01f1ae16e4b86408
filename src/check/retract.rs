//! Takes back a value or a member that was refused, so that another reading of it can be checked.

use super::checker::Checker;
use super::records::{NONE, Tick};
use crate::base::kind::{Class, Container};
use crate::schema::{Table, Verdict};

impl Checker {
    /// Takes back all that the value being read has failed or satisfied. Its place stays taken.
    pub(crate) fn retract_value(&mut self, table: &Table) {
        // An item begins with its value, but a member with its key, whose failures stand.
        self.undo_since(table, self.top.child + u32::from(self.top.container != Some(Container::Array)));
        for demand in &mut self.demands[self.top.demands as usize..] {
            demand.verdict = Verdict::Pending;
        }
    }

    /// Frees the place of a retracted value, so that another can begin there.
    pub(crate) fn reopen_place(&mut self) {
        if self.top.container == Some(Container::Array) {
            self.top.begun -= 1;
            self.drop_demands();
        }
    }

    /// Whether a value of this class could begin in the place of a retracted one.
    pub(crate) fn would_admit(&mut self, table: &Table, class: Class) -> bool {
        self.reopen_place();
        self.begin(table, class);
        let is_admitted = !self.refused;
        self.retract_value(table);
        is_admitted
    }

    /// Takes back the member being read, with its key.
    pub(crate) fn retract_member(&mut self, table: &Table) {
        self.undo_since(table, self.top.child);
        for index in self.live() {
            if let Some(property) = self.current(index).filter(|_| self.branches[index].is_live()) {
                let branch = &mut self.branches[index];
                branch.found -= u32::from(property < table.objects[branch.clause as usize].required);
                branch.current = NONE;
                let word = match property / 64 {
                    0 => &mut branch.seen,
                    more => &mut self.seen[branch.more_seen as usize + more - 1].1,
                };
                *word &= !(1 << (property % 64));
            }
        }
        self.top.begun -= 1;
        self.drop_demands();
    }

    fn undo_since(&mut self, table: &Table, tick: Tick) {
        self.branches.iter_mut().filter(|branch| branch.failed >= tick).for_each(|branch| branch.failed = NONE);
        for demand in &mut self.demands {
            // Under `not` or `if`, a failure inside an open container may have satisfied a demand on it.
            let may_rest_on_failure = demand.verdict == Verdict::Pass && demand.branches != NONE;
            if may_rest_on_failure || (tick..NONE).contains(&demand.failed) {
                (demand.verdict, demand.failed) = (Verdict::Pending, NONE);
            }
        }
        for depth in 0..=self.depth() {
            let branches = self.branches_at(depth);
            let frame = self.top.at_mut(depth);
            frame.live = (branches.start as u32, branches.end as u32);
            frame.narrow(table, &self.branches);
        }
        (self.refused, self.undecided) = (false, None);
    }
}
