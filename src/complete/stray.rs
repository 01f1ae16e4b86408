//! Failing an `unevaluated*` keyword: with a child that nothing beside it evaluates, and that it refuses.

use super::solver::Solver;
use crate::base::name::Name;
use crate::check;
use crate::schema::{Formula, NodeId, Table};
use crate::tape::View;

/// A child that one `unevaluated*` keyword is to fail on.
#[derive(Debug)]
pub(super) struct Stray {
    /// Every clause that could evaluate it, whether or not that comes to hold.
    clauses: Vec<usize>,
}

impl Stray {
    /// For a keyword beside the term `rest`. Terms for which `has_failed` holds evaluate nothing.
    pub(super) fn new(formula: &Formula, rest: usize, has_failed: impl Fn(usize) -> bool) -> Self {
        let mut is_beside = vec![false; rest + 1];
        is_beside[rest] = true;
        for term in (0..=rest).rev() {
            let inputs = formula.gate(term).filter(|_| is_beside[term]).map_or(&[][..], |gate| gate.inputs());
            inputs.iter().for_each(|&input| is_beside[input] |= !has_failed(input));
        }
        let clauses = formula.clauses.iter().zip(is_beside).filter(|&(_, is_beside)| is_beside);
        Self { clauses: clauses.map(|(&clause, _)| clause as usize).collect() }
    }

    /// The subschemas that a member with this key must fail: each `unevaluatedProperties`, and one of every clause that
    /// would evaluate it. `None` if there is one that nothing fails.
    pub(super) fn against_member(&self, table: &Table, key: &str) -> Option<Vec<NodeId>> {
        let mut nodes = Vec::new();
        for clause in self.clauses.iter().map(|&clause| &table.objects[clause]) {
            let mut strictest = NodeId::ANY;
            let choose = |node| strictest = if table.node(strictest).accepts_all { node } else { strictest };
            nodes.extend(clause.each_subschema(Name::new(key), choose).then_some(strictest).or(clause.unevaluated));
        }
        can_fail(table, nodes)
    }

    /// As [`against_member`](Self::against_member), for an item, which a `contains` may evaluate too.
    pub(super) fn against_item(&self, table: &Table, index: usize) -> Option<Vec<NodeId>> {
        let mut nodes = Vec::new();
        for clause in self.clauses.iter().map(|&clause| &table.arrays[clause]) {
            nodes.extend(clause.evaluates(index).then(|| clause.item(index)).or(clause.unevaluated));
            nodes.extend(clause.contains.filter(|contains| contains.annotates).map(|contains| contains.node));
        }
        can_fail(table, nodes)
    }

    /// The index from which on every item has the same subschemas.
    pub(super) fn longest_prefix(&self, table: &Table) -> usize {
        self.clauses.iter().map(|&clause| table.arrays[clause].prefix.len()).max().unwrap_or(0)
    }
}

fn can_fail(table: &Table, nodes: Vec<NodeId>) -> Option<Vec<NodeId>> {
    (!nodes.iter().any(|&node| table.node(node).accepts_all)).then_some(nodes)
}

impl Solver<'_> {
    /// Whether a finished child fails all the subschemas that it must to be a stray.
    pub(super) fn is_stray(&mut self, child: View<'_>, against: Option<Vec<NodeId>>) -> bool {
        self.spend_tries(1).and(against).is_some_and(|nodes| {
            self.spend_tries(nodes.len()).is_some()
                && !nodes.iter().any(|&node| check::accepts(self.table, node, child))
        })
    }
}
