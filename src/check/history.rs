//! The keywords for which something is remembered of each finished child: `uniqueItems`, `contains` and `unevaluated*`.

use hashbrown::HashTable;

use super::checker::Checker;
use super::records::{Record, Role};
use crate::base::kind::Container;
use crate::base::name::Name;
use crate::schema::{ArrayKeyword, Failure, Formula, Gate, Table, Verdict};
use crate::tape::View;

impl Checker {
    /// Fails the branches at `depth` that cannot take `value` as one more child.
    #[inline(never)]
    pub(super) fn check_history(&mut self, table: &Table, depth: usize, value: View<'_>) {
        let frame = *self.frame(depth);
        if frame.container != Some(Container::Array) {
            return;
        }
        let mut repeated = None;
        for index in frame.live.0 as usize..frame.live.1 as usize {
            let branch = self.branches[index];
            let clause = &table.arrays[branch.clause as usize];
            if clause.unique && branch.is_live() && *repeated.get_or_insert_with(|| self.is_repeated(depth, value)) {
                self.fail(index, Failure::Array(ArrayKeyword::UniqueItems));
            }
            let matches = |demand: &super::Demand| demand.role == Role::Contains && demand.verdict == Verdict::Pass;
            let is_full = clause.contains.is_some_and(|contains| contains.max == branch.found as usize);
            if is_full && self.demands_of(depth, index).iter().any(matches) {
                self.fail(index, Failure::Array(ArrayKeyword::MaxContains));
            }
        }
    }

    fn is_repeated(&mut self, depth: usize, value: View<'_>) -> bool {
        let history = self.history.get_or_insert_default();
        let hash = value.hash_with(&history.hasher);
        let is_equal = |&(other, node): &(u64, u32)| other == hash && value.equals(value.beside(node as usize));
        let repeated = history.items_at(depth).find(hash, is_equal).is_some();
        history.new_item = (!repeated).then_some(hash);
        repeated
    }

    /// The finished item that equals `value` in the `uniqueItems` array at `depth`.
    pub(crate) fn find_item<'t>(&self, depth: usize, array: View<'t>, value: View<'_>) -> Option<View<'t>> {
        let history = self.history.as_ref()?;
        let (items, item) = (history.items.get(depth)?, |&(_, node): &(u64, u32)| array.beside(node as usize));
        // Hashing reads all of the value, while a comparison stops at the first difference.
        if items.len() <= 4 {
            return items.iter().map(item).find(|item| item.equals(value));
        }
        items.find(value.hash_with(&history.hasher), |entry| item(entry).equals(value)).map(item)
    }

    /// Counts `value` as a child of the innermost container.
    #[inline(never)]
    pub(super) fn remember_child(&mut self, table: &Table, value: View<'_>) {
        let history = self.history.get_or_insert_default();
        if let Some(hash) = history.new_item.take() {
            history.items[self.top.depth()].insert_unique(hash, (hash, value.node() as u32), |item| item.0);
        }
        for demand in &self.demands[self.top.demands as usize..] {
            let matched = demand.role == Role::Contains && demand.verdict == Verdict::Pass;
            self.branches[demand.branch as usize].found += u32::from(matched);
            if (matched && table.annotates) || (demand.role == Role::Unevaluated && demand.verdict == Verdict::Fail) {
                history.records.push(Record { branch: demand.branch, role: demand.role, position: self.top.begun - 1 });
            }
        }
    }

    /// Forgets the children of the innermost container.
    #[inline(never)]
    pub(super) fn forget_children(&mut self) {
        let Some(history) = &mut self.history else { return };
        // A table that was once large would cost its size at every later array.
        match history.items.get_mut(self.top.depth()) {
            Some(items) if items.capacity() > 64 => *items = HashTable::new(),
            Some(items) => items.clear(),
            None => {}
        }
        history.records.truncate(history.records.partition_point(|record| record.branch < self.top.branches));
    }

    /// The verdict of a formula on the innermost container, which has ended as `value`.
    #[inline(never)]
    pub(super) fn judge_annotated(&self, table: &Table, id: u32, first: usize, value: View<'_>) -> Verdict {
        let formula = &table.formulas[id as usize];
        let covered = |terms, verdicts: &[Verdict]| {
            self.unevaluated_child(table, formula, first, terms, verdicts, value).is_none().into()
        };
        formula.evaluate(|at, _| self.branches[first + at].is_live().into(), covered)[formula.result()]
    }

    /// The position of a child of `value` that fails an `Unevaluated` gate with these inputs.
    pub(super) fn unevaluated_child(
        &self,
        table: &Table,
        formula: &Formula,
        first: usize,
        [rest, own]: [usize; 2],
        verdicts: &[Verdict],
        value: View<'_>,
    ) -> Option<usize> {
        let passing = formula.passing_under(rest, verdicts);
        if passing.iter().any(|&term| matches!(formula.gate(term), Some(Gate::Unevaluated(_)))) {
            return None;
        }
        let branches: Vec<_> =
            passing.iter().filter(|&&term| term < formula.clauses.len()).map(|term| first + term).collect();
        self.first_unevaluated(table, self.depth(), first + own, &branches, value)
    }

    /// The position of the first finished child of `container`, at `depth`, that has failed the `unevaluated*` of
    /// `branch` and that none of `others` evaluates.
    pub(crate) fn first_unevaluated(
        &self,
        table: &Table,
        depth: usize,
        branch: usize,
        others: &[usize],
        container: View<'_>,
    ) -> Option<usize> {
        let (records, branches) = (&self.history.as_ref()?.records, self.branches_at(depth));
        let from = |branch: usize| records.partition_point(|record| (record.branch as usize) < branch);
        let mut keys = container.members().map(|(key, _)| key).enumerate();
        let children = records[from(branches.start)..from(branches.end)].chunk_by(|a, b| a.position == b.position);
        let has =
            |child: &[Record], branch, role| child.iter().any(|it| it.branch as usize == branch && it.role == role);
        let mut failed = children.filter(|child| has(child, branch, Role::Unevaluated));
        let unevaluated = failed.find(|child| {
            let position = child[0].position as usize;
            let key = keys.find(|(at, _)| *at == position).map(|(_, key)| Name::new(key));
            !others.iter().any(|&other| match (key, self.branches[other].clause as usize) {
                (Some(key), clause) => table.objects[clause].each_subschema(key, |_| {}),
                (None, clause) => {
                    let counts_matches = table.arrays[clause].contains.is_some_and(|contains| contains.annotates);
                    table.arrays[clause].evaluates(position) || (counts_matches && has(child, other, Role::Contains))
                }
            })
        });
        unevaluated.map(|child| child[0].position as usize)
    }
}
