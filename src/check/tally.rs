//! The keywords that need more of a child than its verdict: `uniqueItems`, `contains` and `unevaluated*`.

use hashbrown::hash_table::Entry;
use hashbrown::{DefaultHashBuilder, HashTable};

use super::{Checker, Frame, Role};
use crate::base::kind::Container;
use crate::base::name::Name;
use crate::schema::{Formula, Gate, Keyword, Node, Table, Verdict};
use crate::tape::View;

#[derive(Debug, Clone, Default)]
pub(super) struct Tallies {
    /// The hash and node of each item so far, for each depth. A table is kept for the next array at its depth.
    items: Vec<HashTable<(u64, u32)>>,
    hasher: DefaultHashBuilder,
    /// The hash of the item that has just ended, if it is new.
    new_item: Option<u64>,
    records: Vec<Record>,
}

impl Tallies {
    /// The table at a depth, with room for one more. Growing is what costs most, so it takes large steps.
    #[inline]
    fn items_at(&mut self, depth: usize) -> &mut HashTable<(u64, u32)> {
        if self.items.len() <= depth {
            self.items.resize_with(depth + 1, HashTable::new);
        }
        let items = &mut self.items[depth];
        if items.len() == items.capacity() && items.len() < 1 << 10 {
            items.reserve((3 * items.len()).max(14), |item| item.0);
        }
        items
    }
}

/// A finished child that matched a thread's `contains`, or failed its `unevaluated*`.
#[derive(Debug, Clone, Copy)]
struct Record {
    thread: u32,
    role: Role,
    position: u32,
}

impl Checker {
    /// Fails the threads at `depth` that cannot take `value` as one more child.
    #[inline(never)]
    pub(super) fn check_tallies(&mut self, table: &Table, depth: usize, value: View<'_>) {
        let frame = *self.frame(depth);
        if frame.container != Some(Container::Array) {
            return;
        }
        let mut repeated = None;
        for index in frame.live.0 as usize..frame.live.1 as usize {
            let thread = self.threads[index];
            let rule = &table.arrays[thread.rule as usize];
            if rule.unique && thread.is_live() && *repeated.get_or_insert_with(|| self.is_repeated(depth, value)) {
                self.fail(index, Keyword::UniqueItems);
            }
            let matches = |demand: &super::Demand| demand.role == Role::Contains && demand.verdict == Verdict::Pass;
            let is_full = rule.contains.is_some_and(|contains| contains.max == thread.found as usize);
            if is_full && self.demands_of(depth, index).iter().any(matches) {
                self.fail(index, Keyword::MaxContains);
            }
        }
    }

    fn is_repeated(&mut self, depth: usize, value: View<'_>) -> bool {
        let tallies = self.tallies.get_or_insert_default();
        let hash = value.hash_with(&tallies.hasher);
        let is_equal = |&(other, node): &(u64, u32)| other == hash && value.equals(value.beside(node as usize));
        let repeated = tallies.items_at(depth).find(hash, is_equal).is_some();
        tallies.new_item = (!repeated).then_some(hash);
        repeated
    }

    /// All that is asked of the next item but to be new, if `uniqueItems` is the only thing tallied.
    #[inline(always)]
    pub(crate) fn unique_node<'t>(&self, table: &'t Table) -> Option<&'t Node> {
        let Frame { container: Some(Container::Array), tallies: true, begun, .. } = *self.top else { return None };
        let rule = &table.arrays[self.threads[self.sole_thread(self.depth())?].rule as usize];
        let is_simple = rule.unique && rule.contains.is_none() && rule.unevaluated.is_none();
        (is_simple && (begun as usize) < rule.max_items).then(|| table.node(rule.item(begun as usize)))
    }

    /// The short way for a whole scalar that satisfies that node, unless an earlier item has its hash.
    #[inline(always)]
    pub(crate) fn pass_unique(&mut self, item: View<'_>, hash: impl FnOnce(&DefaultHashBuilder) -> u64) -> Option<()> {
        let tallies = self.tallies.get_or_insert_default();
        let hash = hash(&tallies.hasher);
        let entry = tallies.items_at(self.top.depth()).entry(hash, |other| other.0 == hash, |other| other.0);
        let Entry::Vacant(place) = entry else { return None };
        place.insert((hash, item.node() as u32));
        self.top.begun += 1;
        Some(())
    }

    /// The finished item that equals `value` in the `uniqueItems` array at `depth`.
    pub(crate) fn find_item<'t>(&self, depth: usize, array: View<'t>, value: View<'_>) -> Option<View<'t>> {
        let tallies = self.tallies.as_ref()?;
        let (items, item) = (tallies.items.get(depth)?, |&(_, node): &(u64, u32)| array.beside(node as usize));
        // Hashing reads all of the value, while a comparison stops at the first difference.
        if items.len() <= 4 {
            return items.iter().map(item).find(|item| item.equals(value));
        }
        items.find(value.hash_with(&tallies.hasher), |entry| item(entry).equals(value)).map(item)
    }

    /// Counts `value` as a child of the innermost container.
    #[inline(never)]
    pub(super) fn tally(&mut self, table: &Table, value: View<'_>) {
        let tallies = self.tallies.get_or_insert_default();
        if let Some(hash) = tallies.new_item.take() {
            tallies.items[self.top.depth()].insert_unique(hash, (hash, value.node() as u32), |item| item.0);
        }
        for demand in &self.demands[self.top.demands as usize..] {
            let matched = demand.role == Role::Contains && demand.verdict == Verdict::Pass;
            self.threads[demand.thread as usize].found += u32::from(matched);
            if (matched && table.annotates) || (demand.role == Role::Unevaluated && demand.verdict == Verdict::Fail) {
                tallies.records.push(Record { thread: demand.thread, role: demand.role, position: self.top.begun - 1 });
            }
        }
    }

    /// Forgets the children of the innermost container.
    #[inline(never)]
    pub(super) fn drop_tallies(&mut self) {
        let Some(tallies) = &mut self.tallies else { return };
        // A table that was once large would cost its size at every later array.
        match tallies.items.get_mut(self.top.depth()) {
            Some(items) if items.capacity() > 64 => *items = HashTable::new(),
            Some(items) => items.clear(),
            None => {}
        }
        tallies.records.truncate(tallies.records.partition_point(|record| record.thread < self.top.threads));
    }

    /// The verdict of a formula on the innermost container, which has ended as `value`.
    #[inline(never)]
    pub(super) fn judge_annotated(&self, table: &Table, id: u32, first: usize, value: View<'_>) -> Verdict {
        let formula = &table.formulas[id as usize];
        let covered = |terms, verdicts: &[Verdict]| {
            self.unevaluated_child(table, formula, first, terms, verdicts, value).is_none().into()
        };
        formula.evaluate(|at, _| self.threads[first + at].is_live().into(), covered)[formula.result()]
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
        let threads: Vec<_> =
            passing.iter().filter(|&&term| term < formula.rules.len()).map(|term| first + term).collect();
        self.first_unevaluated(table, self.depth(), first + own, &threads, value)
    }

    /// The position of the first finished child of `container`, at `depth`, that has failed the `unevaluated*` of
    /// `thread` and that none of `others` evaluates.
    pub(crate) fn first_unevaluated(
        &self,
        table: &Table,
        depth: usize,
        thread: usize,
        others: &[usize],
        container: View<'_>,
    ) -> Option<usize> {
        let (records, threads) = (&self.tallies.as_ref()?.records, self.threads_at(depth));
        let from = |thread: usize| records.partition_point(|record| (record.thread as usize) < thread);
        let mut keys = container.members().map(|(key, _)| key).enumerate();
        let children = records[from(threads.start)..from(threads.end)].chunk_by(|a, b| a.position == b.position);
        let has =
            |child: &[Record], thread, role| child.iter().any(|it| it.thread as usize == thread && it.role == role);
        let mut failed = children.filter(|child| has(child, thread, Role::Unevaluated));
        let unevaluated = failed.find(|child| {
            let position = child[0].position as usize;
            let key = keys.find(|(at, _)| *at == position).map(|(_, key)| Name::new(key));
            !others.iter().any(|&other| match (key, self.threads[other].rule as usize) {
                (Some(key), rule) => table.objects[rule].each_subschema(key, |_| {}),
                (None, rule) => {
                    let counts_matches = table.arrays[rule].contains.is_some_and(|contains| contains.annotates);
                    table.arrays[rule].evaluates(position) || (counts_matches && has(child, other, Role::Contains))
                }
            })
        });
        unevaluated.map(|child| child[0].position as usize)
    }
}
