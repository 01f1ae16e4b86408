//! The items that an array still needs: those that its clauses require, and those that make other clauses fail.

use std::rc::Rc;

use serde_json::Value;
use smallvec::SmallVec;

use super::choices::Choices;
use super::cutoff::Child;
use super::goal::{Goal, Goals, add_goal, shunned};
use super::open::{Fate, Open};
use super::select::{Pick, Selection};
use super::solver::Solver;
use super::stray::Stray;
use crate::base::kind::Class;
use crate::schema::{ArrayKeyword, Matches, Table};
use crate::tape::View;

/// One way to make a clause fail, or to differ from a value.
#[derive(Clone)]
enum Way {
    AtMost(usize),
    AtLeast(usize),
    /// The item at this index gets this goal.
    At(usize, Goal),
    /// The matches of a clause's `contains` end up in this range.
    Matching(Quota),
}

/// How many of the items to come must and may match a subschema.
#[derive(Clone, Copy)]
struct Quota {
    contains: Matches,
    /// The scopes in which a match counts as evaluated.
    scopes: u32,
}

/// The array as it will be.
struct Draft<'s, 'a> {
    table: &'a Table,
    selection: &'s Selection,
    open: Option<Open<'s, 'a>>,
    finished: usize,
    fate: Fate,
    least: usize,
    most: usize,
    unique: bool,
    quotas: Vec<Quota>,
    extra: Vec<(usize, Goal)>,
}

impl<'a> Solver<'a> {
    /// Adds the items. Returns the fate of the unfinished one, and its goals.
    pub(super) fn fill_array(
        &mut self,
        goals: &[Goal],
        selection: &Selection,
        open: Option<Open<'_, 'a>>,
        choices: &mut Choices,
    ) -> Option<(Fate, Goals)> {
        let mut draft = Draft::new(self.table, selection, open);
        let mut child = Goals::new();
        if let Some(open) = open.filter(|open| open.child != Child::None) {
            child = draft.demands_on(draft.finished);
            draft.fate = open.fate(draft.wants_more(draft.finished), &mut child, choices);
        }
        if draft.fate == Fate::Dropped && draft.has_child() {
            draft.most = draft.finished;
        }
        for &pick in &selection.failing {
            if !open.is_some_and(|open| open.has_failed(pick.branch, draft.fate)) {
                self.spend_tries(4)?;
                draft.take(choices.among(&draft.ways_to_fail(pick))?);
            }
        }
        for stray in &selection.strays {
            self.add_stray_item(&mut draft, stray, choices)?;
        }
        for items in shunned(goals, Class::Array).filter_map(Value::as_array) {
            self.spend(1 + items.len())?;
            draft.take(choices.among(&draft.ways_to_differ(items))?);
        }
        let (start, mut index) = (self.additions.len(), draft.finished);
        (draft.least <= draft.most && draft.least.saturating_sub(index) <= self.steps).then_some(())?;
        if draft.fate != Fate::Dropped {
            draft.add_goals(index, &mut child, choices)?;
            if draft.fate == Fate::Replaced {
                self.add_item(&draft, index, child.clone(), start, choices)?;
            }
            index += 1;
        }
        while draft.wants_more(index) {
            let mut goals = draft.demands_on(index);
            draft.add_goals(index, &mut goals, choices)?;
            self.add_item(&draft, index, goals, start, choices)?;
            index += 1;
        }
        (index <= draft.most).then_some(())?;
        if draft.unique || !draft.quotas.is_empty() {
            // The choices made for these keywords have changed what must hold of the open child.
            choices.checkpoint();
        }
        if draft.unique && draft.fate == Fate::Kept {
            self.set_child_apart(&draft, start, &mut child);
        }
        Some((draft.fate, child))
    }

    fn add_stray_item(&mut self, draft: &mut Draft<'_, 'a>, stray: &Stray, choices: &mut Choices) -> Option<()> {
        let table = self.table;
        if draft.finished_items().enumerate().any(|(index, item)| self.is_stray(item, stray.against_item(table, index)))
        {
            return Some(());
        }
        let last = stray.longest_prefix(table).max(draft.begun()).min(draft.finished + 64);
        let mut ways: Vec<_> =
            (draft.finished..=last).filter_map(|index| Some((index, stray.against_item(table, index)?))).collect();
        self.spend_tries(1 + last - draft.finished)?;
        let (index, nodes) = ways.swap_remove(choices.index(ways.len())?);
        nodes.into_iter().for_each(|node| draft.take(Way::At(index, Goal::Fails(node))));
        Some(())
    }

    /// The items added so far are the additions from `start` on.
    fn add_item(
        &mut self,
        draft: &Draft<'_, 'a>,
        index: usize,
        mut goals: Goals,
        start: usize,
        choices: &mut Choices,
    ) -> Option<()> {
        let replaces = index == draft.finished && draft.fate == Fate::Replaced;
        if !draft.unique {
            return self.add(draft.open, None, index, &goals, replaces);
        }
        goals.extend(self.additions[start..].iter().map(|item| Goal::Differs(Rc::new(item.supplied.value.clone()))));
        loop {
            self.spend(goals.len())?;
            self.add(draft.open, None, index, &goals, replaces)?;
            let item = self.additions.last()?.supplied.view();
            // The unfinished item may be able to become only this value, so one option is to leave the value to it.
            let is_wanted = draft.fate == Fate::Kept && draft.child_may_equal(item) && choices.flag();
            let twin = || draft.open.and_then(|open| open.cutoff.checker.find_item(open.depth, open.view()?, item));
            if !is_wanted && twin().is_none() {
                return Some(());
            }
            goals.push(Goal::Differs(Rc::new(self.additions.pop()?.supplied.into_owned().value)));
        }
    }

    /// Makes the unfinished item differ from the added ones, and from the finished ones that it has come out equal to.
    /// After several of those, it is made to differ from all that it can still become.
    #[inline(never)]
    fn set_child_apart(&mut self, draft: &Draft<'_, 'a>, start: usize, child: &mut Goals) {
        let depth = draft.open.map_or(0, |open| open.depth);
        self.unique.extend((!self.unique.contains(&depth)).then_some(depth));
        let is_crowded = self.twins.len() > 4;
        let twins = self.twins.iter().filter(|twin| twin.0 == depth && !is_crowded).map(|twin| twin.1);
        let finished = draft.finished_items().take(if is_crowded { usize::MAX } else { 0 });
        let added = self.additions[start..].iter().map(|item| item.supplied.view());
        let close = twins.chain(finished).chain(added).filter(|&item| draft.child_may_equal(item));
        child.extend(close.map(|item| Goal::Differs(Rc::new(item.to_value()))));
    }
}

impl<'s, 'a> Draft<'s, 'a> {
    #[inline]
    fn new(table: &'a Table, selection: &'s Selection, open: Option<Open<'s, 'a>>) -> Self {
        use ArrayKeyword::*;
        let finished = open.map_or(0, |open| open.count());
        let (quotas, extra) = (Vec::new(), Vec::new());
        let mut draft = Self {
            table,
            selection,
            open,
            finished,
            fate: Fate::Dropped,
            least: 0,
            most: usize::MAX,
            unique: false,
            quotas,
            extra,
        };
        for &pick in &selection.holding {
            let clause = &table.arrays[pick.clause];
            for keyword in clause.keywords {
                match (keyword, clause.contains) {
                    (MinItems, _) => draft.least = draft.least.max(clause.min_items),
                    (MaxItems, _) => draft.most = draft.most.min(clause.max_items),
                    (UniqueItems, _) => draft.unique = true,
                    (Contains, Some(contains)) => {
                        let scopes = if contains.annotates { pick.scopes } else { 0 };
                        draft.quotas.extend(draft.quota(pick, contains).map(|contains| Quota { contains, scopes }));
                    }
                    // These give each item its goals, or are part of `contains`.
                    (
                        PrefixItems | Items | AdditionalItems | UnevaluatedItems | Contains | MinContains | MaxContains,
                        _,
                    ) => {}
                }
            }
        }
        draft
    }

    /// What is left of `contains` after the finished items; `None` if they are too many.
    fn quota(&self, pick: Pick, contains: Matches) -> Option<Matches> {
        let found =
            self.open.zip(pick.branch).map_or(0, |(open, branch)| open.cutoff.checker.branch(branch).found as usize);
        Some(Matches { min: contains.min.saturating_sub(found), max: contains.max.checked_sub(found)?, ..contains })
    }

    #[inline]
    fn demands_on(&self, index: usize) -> Goals {
        let mut goals = Goals::new();
        for pick in &self.selection.holding {
            add_goal(self.table, &mut goals, Goal::Holds(self.table.arrays[pick.clause].item(index)));
        }
        goals
    }

    fn has_child(&self) -> bool {
        self.open.is_some_and(|open| open.child != Child::None)
    }

    /// How many items it has without additions.
    fn begun(&self) -> usize {
        self.finished + usize::from(self.fate != Fate::Dropped)
    }

    #[inline]
    fn wants_more(&self, count: usize) -> bool {
        count < self.least || self.quotas.iter().any(|quota| quota.contains.min > 0)
    }

    fn finished_items(&self) -> impl Iterator<Item = View<'a>> {
        self.open.and_then(|open| open.view()).into_iter().flat_map(View::items).take(self.finished)
    }

    fn child_may_equal(&self, item: View<'_>) -> bool {
        self.open.is_some_and(|open| match (open.child, open.cutoff.tape.open_child(open.depth)) {
            (Child::Literal(literal), _) => item.class() == literal.into(),
            (_, Some(child)) => child.may_become(item, open.in_doubt.unwrap_or(usize::MAX)),
            // A string that must be a listed one is not shown while it is open.
            (Child::String(_), None) => item.as_str().is_some_and(|it| it.starts_with(open.cutoff.tape.tip_text())),
            (_, None) => item.class() == Class::Number,
        })
    }

    fn may_meet(&self, index: usize, goal: &Goal) -> bool {
        index > self.finished || self.fate != Fate::Kept || self.open.is_some_and(|open| open.may_meet(goal))
    }

    /// Adds what `contains`, `unevaluatedItems` and the clauses that shall fail ask of an item.
    #[inline]
    fn add_goals(&mut self, index: usize, goals: &mut Goals, choices: &mut Choices) -> Option<()> {
        (index < self.most).then_some(())?;
        let mut evaluated = 0;
        for quota in &mut self.quotas {
            let Matches { node, min, max, .. } = &mut quota.contains;
            let is_bounded = *max <= usize::MAX / 2;
            // Past the prefix all new items are alike, so there is no point in putting a match off.
            let may_wait = index == self.finished
                || self.selection.holding.iter().any(|pick| index < self.table.arrays[pick.clause].prefix.len());
            let matches = match *min {
                _ if *max == 0 => false,
                0 => (is_bounded || quota.scopes != 0) && choices.flag(),
                _ => !((may_wait || index < self.finished + 4) && choices.flag()),
            };
            if matches {
                (*min, *max, evaluated) = (min.saturating_sub(1), *max - 1, evaluated | quota.scopes);
                add_goal(self.table, goals, Goal::Holds(*node));
            } else if is_bounded {
                add_goal(self.table, goals, Goal::Fails(*node));
            }
        }
        for (own, mut others) in self.selection.open_scopes() {
            let is_evaluated =
                evaluated & own.scopes != 0 || others.any(|pick| self.table.arrays[pick.clause].evaluates(index));
            if let Some(node) = self.table.arrays[own.clause].unevaluated.filter(|_| !is_evaluated) {
                add_goal(self.table, goals, Goal::Holds(node));
            }
        }
        self.extra
            .iter()
            .filter(|(at, _)| *at == index)
            .for_each(|(_, goal)| add_goal(self.table, goals, goal.clone()));
        Some(())
    }

    fn take(&mut self, way: Way) {
        match way {
            Way::AtMost(most) => self.most = self.most.min(most),
            Way::AtLeast(least) => self.least = self.least.max(least),
            Way::Matching(quota) => self.quotas.push(quota),
            Way::At(index, goal) => {
                self.least = self.least.max(index + 1);
                self.extra.push((index, goal));
            }
        }
    }

    /// The ways to make a clause fail. Those that add nothing come first.
    fn ways_to_fail(&self, pick: Pick) -> SmallVec<[Way; 4]> {
        let clause = &self.table.arrays[pick.clause];
        let mut ways = SmallVec::new();
        ways.extend((self.begun().max(self.least) < clause.min_items).then(|| Way::AtMost(clause.min_items - 1)));
        let matching =
            |contains| self.quota(pick, contains).map(|contains| Way::Matching(Quota { contains, scopes: 0 }));
        let too_few = clause
            .contains
            .and_then(|contains| Some(Matches { min: 0, max: contains.min.checked_sub(1)?, ..contains }));
        ways.extend(too_few.and_then(matching));
        let last = clause.prefix.len().max(self.begun()).min(self.finished + 64);
        let spoiled = (self.finished..self.most.min(last + 1)).map(|index| (index, Goal::Fails(clause.item(index))));
        let can_fail = |(index, goal): &(usize, Goal)| {
            !self.table.node(clause.item(*index)).accepts_all && self.may_meet(*index, goal)
        };
        ways.extend(spoiled.filter(can_fail).map(|(index, goal)| Way::At(index, goal)));
        ways.extend((clause.max_items < self.most).then(|| Way::AtLeast(clause.max_items + 1)));
        let too_many = clause
            .contains
            .and_then(|contains| Some(Matches { min: contains.max.checked_add(1)?, max: usize::MAX, ..contains }));
        ways.extend(too_many.and_then(matching));
        ways
    }

    /// The ways to differ from `items`, with which the finished items are known to agree.
    fn ways_to_differ(&self, items: &[Value]) -> SmallVec<[Way; 4]> {
        let mut ways = SmallVec::new();
        let length = self.begun().max(self.least);
        ways.extend((length < items.len()).then(|| Way::AtMost(items.len() - 1)));
        ways.extend((length > items.len()).then(|| Way::AtLeast(items.len() + 1)));
        let unsettled = items.iter().enumerate().skip(self.finished).take_while(|_| length <= items.len());
        ways.extend(unsettled.map(|(index, item)| Way::At(index, Goal::Differs(Rc::new(item.clone())))));
        ways.extend((length <= items.len() && items.len() < self.most).then(|| Way::AtLeast(items.len() + 1)));
        ways
    }
}
