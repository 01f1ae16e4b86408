//! The branches on an array.

use super::checker::Checker;
use super::records::{Demand, Role};
use crate::schema::{ArrayClause, ArrayKeyword, Failure, Table, Verdict};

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
        let branch = &self.branches[index];
        if !branch.is_live() {
            return;
        }
        let clause = &table.arrays[branch.clause as usize];
        if position == clause.max_items {
            self.fail(index, Failure::Array(ArrayKeyword::MaxItems));
        }
        self.bind(table, index, clause.item(position));
        if self.top.has_history {
            self.demand_annotations(index, clause, position);
        }
    }

    #[inline(never)]
    fn demand_annotations(&mut self, index: usize, clause: &ArrayClause, position: usize) {
        if let Some(contains) = clause.contains {
            self.demand(index, contains.node, Role::Contains);
        }
        if let Some(node) = clause.unevaluated.filter(|_| !clause.evaluates(position)) {
            self.demand(index, node, Role::Unevaluated);
        }
    }

    /// The check of a branch when its array ends.
    #[inline(always)]
    pub(super) fn close_array(&self, table: &Table, index: usize) -> Result<(), Failure> {
        use ArrayKeyword::*;
        let branch = &self.branches[index];
        let clause = &table.arrays[branch.clause as usize];
        let fails = |keyword: &ArrayKeyword| match keyword {
            MinItems => (self.top.begun as usize) < clause.min_items,
            Contains | MinContains => clause.contains.is_some_and(|contains| (branch.found as usize) < contains.min),
            // These are checked as each item begins, in `demand_item`.
            PrefixItems | Items | AdditionalItems | MaxItems => false,
            // These are checked in `history`.
            UniqueItems | MaxContains | UnevaluatedItems => false,
        };
        clause.keywords.into_iter().find(fails).map_or(Ok(()), |keyword| Err(Failure::Array(keyword)))
    }

    /// Whether no item that may yet come, nor the end, can fail the branch.
    pub(super) fn is_array_met(&self, table: &Table, depth: usize, index: usize) -> bool {
        use ArrayKeyword::*;
        let (branch, count) = (&self.branches[index], self.frame(depth).begun as usize);
        let (clause, is_free) = (&table.arrays[branch.clause as usize], |node| table.node(node).accepts_all);
        let matching = |demand: &&Demand| demand.role == Role::Contains && demand.verdict == Verdict::Pass;
        let matches = || branch.found as usize + self.demands_of(depth, index).iter().filter(matching).count();
        clause.keywords.into_iter().all(|keyword| match keyword {
            PrefixItems => clause.prefix.iter().skip(count).copied().all(is_free),
            Items | AdditionalItems => clause.rest.is_none_or(is_free),
            UnevaluatedItems => clause.unevaluated.is_none_or(is_free),
            MinItems => count >= clause.min_items,
            Contains | MinContains => clause.contains.is_none_or(|contains| matches() >= contains.min),
            MaxItems | MaxContains | UniqueItems => false,
        })
    }
}
