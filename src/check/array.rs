//! The threads on an array.

use super::{Checker, Role};
use crate::schema::{ArrayRule, Keyword, Table, Verdict};

impl Checker {
    /// An item of the innermost array begins.
    #[inline(always)]
    pub(super) fn item(&mut self, table: &Table) {
        let position = self.top.begun as usize;
        self.next_child();
        self.live().for_each(|index| self.demand_item(table, index, position));
    }

    #[inline(always)]
    fn demand_item(&mut self, table: &Table, index: usize, position: usize) {
        let thread = &self.threads[index];
        if !thread.is_live() {
            return;
        }
        let rule = &table.arrays[thread.rule as usize];
        if position == rule.max_items {
            self.fail(index, Keyword::MaxItems);
        }
        self.bind(table, index, rule.item(position));
        if self.top.tallies {
            self.demand_tallies(index, rule, position);
        }
    }

    #[inline(never)]
    fn demand_tallies(&mut self, index: usize, rule: &ArrayRule, position: usize) {
        if let Some(contains) = rule.contains {
            self.demand(index, contains.node, Role::Contains);
        }
        if let Some(node) = rule.unevaluated.filter(|_| !rule.evaluates(position)) {
            self.demand(index, node, Role::Unevaluated);
        }
    }

    #[inline(always)]
    pub(super) fn close_array(&self, table: &Table, index: usize) -> Result<(), Keyword> {
        let thread = &self.threads[index];
        let rule = &table.arrays[thread.rule as usize];
        if (self.top.begun as usize) < rule.min_items {
            Err(Keyword::MinItems)
        } else if rule.contains.is_some_and(|contains| (thread.found as usize) < contains.min) {
            Err(Keyword::MinContains)
        } else {
            Ok(())
        }
    }

    /// Whether no item that may yet come, nor the end, can fail the thread.
    pub(super) fn is_array_met(&self, table: &Table, depth: usize, index: usize) -> bool {
        let (thread, count) = (&self.threads[index], self.frame(depth).begun as usize);
        let rule = &table.arrays[thread.rule as usize];
        let to_come = rule.prefix.iter().skip(count).copied().chain(rule.rest).chain(rule.unevaluated);
        let matching = |demand: &&super::Demand| demand.role == Role::Contains && demand.verdict == Verdict::Pass;
        let matches = || thread.found as usize + self.demands_of(depth, index).iter().filter(matching).count();
        count >= rule.min_items
            && rule.max_items == usize::MAX
            && !rule.unique
            && to_come.into_iter().all(|node| table.node(node).accepts_all)
            && rule.contains.is_none_or(|contains| contains.max == usize::MAX && matches() >= contains.min)
    }
}
