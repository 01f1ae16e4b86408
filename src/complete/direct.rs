//! The fast path of completing, for an open container that leaves nothing to search for: one clause is live, and it
//! asks only for its required children. Most are like that.

use std::borrow::Cow;

use super::choices::Choices;
use super::cutoff::Child;
use super::goal::{Goal, Goals};
use super::open::{Fate, Open};
use super::solver::Solver;
use crate::base::kind::Container;
use crate::check::Role;
use crate::schema::{ArrayKeyword, NodeId, ObjectKeyword, Plan, Verdict};

impl<'a> Solver<'a> {
    /// Does what the first attempt of the general way would, for a container that must satisfy `node`. Returns the
    /// fate of the unfinished child and its subschema; `None` leaves the container to the general way.
    #[inline(always)]
    pub(super) fn fill_directly(&mut self, open: Open<'_, 'a>, node: NodeId) -> Option<(Fate, NodeId)> {
        use {ArrayKeyword::*, ObjectKeyword::*};
        let (table, checker) = (self.table, open.cutoff.checker);
        let container = open.cutoff.tape.level(open.depth).container?;
        let plan = table.plan(node, container.into());
        if plan == Plan::Always {
            return Some((self.first_fate(open, false, NodeId::ANY)?, NodeId::ANY));
        }
        let branch = checker.sole_branch(open.depth)?;
        let clause = checker.branch(branch).clause;
        (plan == Plan::Clause(clause) || self.is_decided_by(open, node, plan, branch)).then_some(())?;
        if container == Container::Array {
            let clause = &table.arrays[clause as usize];
            let (child, is_required) = (clause.item(open.count()), open.count() < clause.min_items);
            let fate = self.first_fate(open, is_required, child)?;
            let is_full = open.count() + usize::from(fate == Fate::Kept) >= clause.min_items;
            let is_handled = clause.keywords.are_among(&[PrefixItems, Items, MinItems, MaxItems, UniqueItems]);
            self.unique.extend(clause.unique.then_some(open.depth));
            return (is_full && is_handled).then_some((fate, child));
        }
        let clause = &table.objects[clause as usize];
        clause.keywords.are_among(&[Required, Properties, PatternProperties, AdditionalProperties]).then_some(())?;
        let current = checker.current(branch).filter(|_| open.child != Child::None);
        let child = match (current, checker.demands(open.depth)) {
            _ if open.child == Child::None => NodeId::ANY,
            (Some(property), _) => clause.properties[property].node,
            (None, []) if open.child != Child::Lost => NodeId::ANY,
            (None, [demand]) if demand.role == Role::Binding => demand.node,
            (None, _) => return None,
        };
        let fate = self.first_fate(open, current.is_some_and(|property| property < clause.required), child)?;
        let replaced = current.filter(|_| fate == Fate::Replaced);
        let is_lacking = (checker.branch(branch).found as usize) < clause.required;
        let missing =
            (0..if is_lacking { clause.required } else { 0 }).filter(|&property| !checker.has_seen(branch, property));
        // One allocation then serves most completions.
        self.additions.reserve(if is_lacking && self.additions.is_empty() { 8 } else { 0 });
        for index in replaced.into_iter().chain(missing) {
            let property = &clause.properties[index];
            let name = Some(Cow::Borrowed(property.name.text()));
            self.add(Some(open), name, 0, &[Goal::Holds(property.node)], Some(index) == replaced)?;
        }
        Some((fate, child))
    }

    /// The fate that the full search would try first. `None` where the child is to be replaced by `null`.
    #[inline(always)]
    fn first_fate(&self, open: Open<'_, 'a>, is_required: bool, child: NodeId) -> Option<Fate> {
        if open.child == Child::None || open.cutoff.holds_something(open.child) {
            return Some(if open.child == Child::None { Fate::Dropped } else { Fate::Kept });
        }
        let mut goals = Goals::from_buf_and_len([Goal::Holds(child), Goal::Holds(child)], 1);
        let fate = open.fate(is_required, &mut goals, &mut Choices::default());
        (goals.len() == 1).then_some(fate)
    }

    /// Whether a formula holds just when its only live branch does, whatever becomes of the unfinished child.
    #[inline(never)]
    fn is_decided_by(&self, open: Open<'_, 'a>, node: NodeId, plan: Plan, branch: usize) -> bool {
        let checker = open.cutoff.checker;
        let Some(first) = checker.first_branch(open.depth, node) else { return false };
        let is_settled = |other| open.child == Child::None || checker.failed_before_child(open.depth, other);
        let verdict = |at: usize, own| match first + at {
            other if other == branch => own,
            other if is_settled(other) => Verdict::Fail,
            _ => Verdict::Pending,
        };
        [Verdict::Pass, Verdict::Fail].into_iter().all(|own| self.table.evaluate(plan, |at, _| verdict(at, own)) == own)
    }
}
