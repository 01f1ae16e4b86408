//! The short ways through an object on which several branches of a union are live. They keep to the terms of `pass`.

use super::records::Tick;
use super::{Checker, Demand, Frame, Role};
use crate::base::kind::{Class, Container};
use crate::base::name::Name;
use crate::schema::{Keyword, Node, Plan, Table, Tag, Way};

impl Checker {
    #[inline(always)]
    fn has_branches(&self) -> bool {
        let Frame { container, is_decisive, tallies, outline, .. } = *self.top;
        matches!(container, Some(Container::Object)) && is_decisive && !tallies && outline.way == Way::General
    }

    /// That of the innermost object's union. Its threads are then the last ones, one for each branch.
    #[inline(always)]
    fn tag<'t>(&self, table: &'t Table) -> Option<&'t Tag> {
        self.has_branches().then_some(())?;
        let demand = self
            .demands
            .get((self.top.demands as usize).checked_sub(1)?)
            .filter(|demand| demand.threads == self.top.threads)?;
        let Plan::Formula(formula) = table.plan(demand.node, Class::Object) else { return None };
        table.formulas[formula as usize].tag.as_ref()
    }

    /// For a new key, if it is the tag.
    #[inline(always)]
    pub(crate) fn pass_tag_key(&mut self, table: &Table, key: Name<'_>) -> Option<()> {
        let (tag, first) = (self.tag(table).filter(|tag| tag.name.is(key))?, self.top.threads);
        let threads = &mut self.threads[first as usize..][..tag.branches.len()];
        for (at, branch) in tag.branches.iter().enumerate() {
            let thread = &mut threads[at];
            if thread.is_live() {
                thread.note_property(usize::from(branch.property) % 64, branch.is_required);
                self.demands.push(Demand::new(first + at as u32, branch.node, Role::Binding));
            }
        }
        self.next_member();
        Some(())
    }

    /// For a string that has come whole, if it is the tag's value and picks a live branch.
    #[inline(always)]
    pub(crate) fn pass_tag_value(&mut self, table: &Table, value: Name<'_>) -> Option<()> {
        let (tag, first, tick) = (self.tag(table)?, self.top.threads, self.tick + 1);
        let picked = tag.branches.iter().position(|branch| branch.value.is(value))?;
        let threads = &mut self.threads[first as usize..];
        let thread = *threads
            .get(picked)
            .filter(|thread| thread.is_live() && thread.current == u32::from(tag.branches[picked].property))?;
        threads.iter_mut().for_each(|thread| _ = thread.fail(tick, Keyword::Child));
        threads[picked].undo(tick);
        self.top.live = (first + picked as u32, first + picked as u32 + 1);
        (self.top.outline, self.tick) = (table.outline(Container::Object, thread.rule), tick);
        self.drop_demands();
        Some(())
    }

    /// For any whole scalar, which may fail all branches but one. `holds` tells whether it satisfies a subschema.
    #[inline(always)]
    pub(crate) fn pass_branches(&mut self, table: &Table, holds: impl Fn(&Node) -> bool) -> Option<()> {
        self.has_branches().then_some(())?;
        let (tick, threads, mut has_failed) = (self.tick + 1, self.threads.as_mut_slice(), false);
        for demand in &self.demands[self.top.demands as usize..] {
            if !holds(table.node(demand.node)) {
                has_failed |= threads[demand.thread as usize].fail(tick, Keyword::Child);
            }
        }
        if has_failed {
            self.narrow_unless_all_failed(table, tick)?;
        }
        self.tick = tick;
        self.drop_demands();
        Some(())
    }

    /// If they all have, those that failed at `tick` are live again.
    #[inline(never)]
    fn narrow_unless_all_failed(&mut self, table: &Table, tick: Tick) -> Option<()> {
        let (live, outline) = (self.top.live, self.top.outline);
        self.top.narrow(table, &self.threads);
        if !self.live().is_empty() {
            return Some(());
        }
        (self.top.live, self.top.outline) = (live, outline);
        let threads = &mut self.threads[live.0 as usize..live.1 as usize];
        threads.iter_mut().for_each(|thread| thread.undo(tick));
        None
    }
}
