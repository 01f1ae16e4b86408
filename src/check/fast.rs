//! The fast paths of the checker. Most go by the summary of a container on which at most one clause is live.
//!
//! A `fast_` method does what the general way would for a token that refuses nothing, with the same steps, and returns
//! `Some`. For any other token it changes nothing, and the general way takes it. A rule's checker never comes this way.
//!
//! A demand on a member is recorded only when its value begins, and not at all for a value that comes in one piece.

use hashbrown::DefaultHashBuilder;
use hashbrown::hash_table::Entry;

use super::checker::Checker;
use super::records::{Awaited, Branch, Demand, Frame, NONE, Role};
use crate::base::kind::{Class, Container};
use crate::base::name::Name;
use crate::schema::{
    ArrayKeyword, ContainerSummary, Failure, Node, NodeId, ObjectClause, Plan, Scalar, Shape, Spelled, Table, Verdict,
};
use crate::tape::View;

impl Checker {
    /// Takes a key that is not a repeat. With `learns`, it is predicted after the previous key from now on.
    #[inline(always)]
    pub(crate) fn fast_key(&mut self, table: &Table, key: Name<'_>, hash: u64, learns: bool) -> Option<()> {
        if self.top.summary.shape == Shape::Object {
            let clause = table.objects.get(self.top.summary.clause as usize)?;
            self.top.summary.next = self.fast_member(self.top.live.0 as usize, clause, key, hash, learns)?;
        } else if self.top.summary.shape != Shape::Free {
            return None;
        }
        self.next_member();
        Some(())
    }

    /// Offers `take` the key that is predicted to come next, and takes it if `take` finds it in the input.
    #[inline(always)]
    pub(crate) fn fast_expected_key<T>(
        &mut self,
        table: &Table,
        take: impl FnOnce(&Spelled) -> Option<T>,
    ) -> Option<T> {
        let (clause, branch) = (self.top.summary.clause, self.top.live.0);
        let (clause, branch) = (table.objects.get(clause as usize)?, self.branches.get_mut(branch as usize)?);
        let index = Some(clause.order.after(branch.current)).filter(|&index| branch.seen >> index & 1 == 0)?;
        let property = clause.properties.get(index)?;
        let taken = take(&property.spelled)?;
        branch.note_property(index, index < clause.required);
        self.top.summary.next = property.next;
        self.next_member();
        Some(taken)
    }

    /// Whether the key is a property that the one live clause has yet to see, and so is new.
    #[inline(always)]
    pub(crate) fn lacks(&self, table: &Table, key: Name<'_>, hash: u64) -> bool {
        let Frame { summary: ContainerSummary { shape: Shape::Object, clause, .. }, live, .. } = *self.top else {
            return false;
        };
        table.objects[clause as usize].find(key, hash).is_some_and(|property| !self.has_seen(live.0 as usize, property))
    }

    /// Notes a key in a branch, and returns the subschema of its value. `None` if that is `false` or depends on
    /// patterns.
    #[inline(always)]
    fn fast_member(
        &mut self,
        branch: usize,
        clause: &ObjectClause,
        key: Name<'_>,
        hash: u64,
        learns: bool,
    ) -> Option<NodeId> {
        match clause.property(key, hash) {
            Some((index, property)) if property.next != NodeId::NONE => {
                if learns {
                    clause.order.learn(self.branches[branch].current, index);
                }
                self.note_key(branch, clause, Some(index));
                Some(property.next)
            }
            None if clause.next_of_others != NodeId::NONE => {
                self.note_key(branch, clause, None);
                Some(clause.next_of_others)
            }
            _ => None,
        }
    }

    /// All that is asked of the next value, if the summary tells.
    #[inline(always)]
    pub(crate) fn next_node<'t>(&self, table: &'t Table) -> Option<&'t Node> {
        table.nodes.get(self.top.summary.next.index()).filter(|_| self.top.begun < self.top.summary.most)
    }

    /// Takes a scalar that has come in one piece, if `holds` says that it satisfies the [next node](Self::next_node).
    #[inline(always)]
    pub(crate) fn fast_whole(&mut self, holds: bool) -> Option<()> {
        holds.then(|| self.top.begun += u32::from(self.top.summary.shape == Shape::Array))
    }

    #[inline(always)]
    fn fast_begin(&mut self, table: &Table, class: Class) -> Option<Plan> {
        let plan = Some(self.next_node(table)?.plans[class as usize]).filter(|&plan| plan != Plan::Never)?;
        if self.top.summary.shape == Shape::Free {
            self.begin_child();
        } else {
            self.begin_demanded(plan, class)?;
        }
        Some(plan)
    }

    #[inline(always)]
    fn begin_demanded(&mut self, plan: Plan, class: Class) -> Option<()> {
        (self.demands.len() < self.demands.capacity()).then_some(())?;
        let (verdict, branches) = match (plan, class) {
            (Plan::Always, _) => (Verdict::Pass, NONE),
            (_, Class::Array | Class::Object) => (Verdict::Pending, self.branches.len() as u32),
            _ => (Verdict::Pending, NONE),
        };
        self.demands.push(Demand {
            verdict,
            branches,
            ..Demand::new(self.top.live.0, self.top.summary.next, Role::Binding)
        });
        self.begin_child();
        Some(())
    }

    /// Counts a value that begins. Only an item is a new child here, since a member was counted at its key.
    #[inline(always)]
    fn begin_child(&mut self) {
        self.tick += 1;
        if matches!(self.top.container, Some(Container::Array)) {
            self.next_child();
        }
    }

    #[inline(always)]
    pub(crate) fn fast_open(&mut self, table: &Table, container: Container) -> Option<()> {
        if let summary @ &ContainerSummary { clause, .. } = self.next_node(table)?.summary(container)
            && summary.covers_brackets()
        {
            self.begin_demanded(Plan::Clause(clause), container.into())?;
            self.step_in(container, true);
            self.top.summary = *summary;
            self.top.live.1 += 1;
            self.branches.push(Branch::new(clause));
            return Some(());
        }
        let plan = self.fast_begin(table, container.into())?;
        self.step_in(container, true);
        if plan != Plan::Always {
            self.spawn(table, plan, container);
            self.top.is_decisive = table.is_flat(plan);
        }
        Some(())
    }

    #[inline(always)]
    pub(crate) fn fast_close(&mut self) -> Option<()> {
        let ContainerSummary { shape, least, .. } = self.top.summary;
        let count =
            if shape == Shape::Object { self.branches.get(self.top.live.0 as usize)?.found } else { self.top.begun };
        (self.top.is_decisive && count >= least).then_some(())?;
        self.step_out();
        self.drop_demands();
        Some(())
    }

    #[inline(always)]
    pub(crate) fn fast_begin_scalar(&mut self, table: &Table, class: Class) -> Option<()> {
        let plan = self.fast_begin(table, class)?;
        self.expect_scalar(class);
        if plan != Plan::Always {
            self.await_scalar(table, class, plan, Awaited::Sole(self.top.summary.next));
        }
        Some(())
    }

    /// Checks the string being read, which has grown.
    #[inline(always)]
    pub(crate) fn fast_prefix(&mut self, table: &Table, text: Name<'_>) -> Option<()> {
        self.fast_prefix_in_parts(table, text.text(), text.head())
    }

    #[inline(never)]
    fn fast_prefix_in_parts(&mut self, table: &Table, text: &str, head: u128) -> Option<()> {
        let Awaited::Sole(node) = self.awaited else { return None };
        let text = Name::from_parts(text, head);
        match table.plan(node, Class::String) {
            Plan::Clause(clause) => {
                let clause = &table.strings[clause as usize];
                (clause.judge_open(text, &mut self.progress) == Ok(Verdict::Pending)).then_some(())?;
                self.safe_length = clause.safe_length(self.progress);
                Some(())
            }
            plan => (table.judge(plan, Scalar::Prefix(text), &mut self.progress) == Verdict::Pending).then_some(()),
        }
    }

    /// The scalar being read has ended, and `holds` tells whether it satisfies a subschema.
    #[inline(always)]
    pub(crate) fn fast_scalar(&mut self, table: &Table, holds: impl FnOnce(&Node) -> bool) -> Option<()> {
        let is_settled = match self.awaited {
            Awaited::Nothing => !self.top.has_history,
            Awaited::Sole(node) => holds(table.node(node)),
            Awaited::Several => false,
        };
        is_settled.then(|| self.drop_demands())
    }

    /// The subschema of the next item, if the only other thing asked of it is to be unique.
    #[inline(always)]
    pub(crate) fn unique_node<'t>(&self, table: &'t Table) -> Option<&'t Node> {
        use ArrayKeyword::*;
        let Frame { container: Some(Container::Array), has_history: true, begun, .. } = *self.top else { return None };
        let clause = &table.arrays[self.branches[self.sole_branch(self.depth())?].clause as usize];
        let is_handled =
            clause.unique && clause.keywords.are_among(&[PrefixItems, Items, MinItems, MaxItems, UniqueItems]);
        (is_handled && (begun as usize) < clause.max_items).then(|| table.node(clause.item(begun as usize)))
    }

    /// Takes a scalar that satisfies [that node](Self::unique_node), unless an earlier item has its hash.
    #[inline(always)]
    pub(crate) fn fast_unique(&mut self, item: View<'_>, hash: impl FnOnce(&DefaultHashBuilder) -> u64) -> Option<()> {
        let history = self.history.get_or_insert_default();
        let hash = hash(&history.hasher);
        let entry = history.items_at(self.top.depth()).entry(hash, |other| other.0 == hash, |other| other.0);
        let Entry::Vacant(place) = entry else { return None };
        place.insert((hash, item.node() as u32));
        self.top.begun += 1;
        Some(())
    }

    /// Takes a member's scalar while several branches of a union are live, unless it fails them all. `holds` tells
    /// whether it satisfies a subschema.
    #[inline(always)]
    pub(crate) fn fast_union(&mut self, table: &Table, holds: impl Fn(&Node) -> bool) -> Option<()> {
        let Frame { container: Some(Container::Object), is_decisive: true, has_history: false, live, summary, .. } =
            *self.top
        else {
            return None;
        };
        // `holds` could not say that a pattern has given up.
        (summary.shape == Shape::General && !table.backtracks).then_some(())?;
        let (tick, mut has_failed) = (self.tick + 1, false);
        let branches = self.branches.as_mut_slice();
        for demand in &self.demands[self.top.demands as usize..] {
            if !holds(table.node(demand.node)) {
                has_failed |= branches[demand.branch as usize].fail(tick, Failure::Child);
            }
        }
        if has_failed {
            self.top.narrow(table, &self.branches);
            if self.live().is_empty() {
                (self.top.live, self.top.summary) = (live, summary);
                self.live().for_each(|branch| self.branches[branch].undo(tick));
                return None;
            }
        }
        self.tick = tick;
        self.drop_demands();
        Some(())
    }

    /// Whether there is a demand on the unfinished member of the object at `depth` that is not yet on record.
    pub(crate) fn has_unrecorded(&self, depth: usize) -> bool {
        let Frame { summary: ContainerSummary { shape, next, .. }, live, .. } = *self.frame(depth);
        shape == Shape::Object
            && next != NodeId::NONE
            && self.demands(depth).is_empty()
            && (next != NodeId::ANY || self.current(live.0 as usize).is_some())
    }

    /// Takes the subschema that the fast path has noted for the current member, so that the general way can demand it.
    #[inline(always)]
    pub(super) fn take_unrecorded(&mut self) -> Option<NodeId> {
        let ContainerSummary { shape, next, .. } = &mut self.top.summary;
        (*shape == Shape::Object).then(|| std::mem::replace(next, NodeId::NONE)).filter(|&node| node != NodeId::NONE)
    }
}
