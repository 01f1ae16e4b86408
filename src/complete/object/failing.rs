//! The ways in which an object can fail a clause that it must not satisfy, or differ from a value.

use std::borrow::Cow;
use std::rc::Rc;

use serde_json::Value;
use smallvec::SmallVec;

use super::draft::{Draft, Member};
use crate::base::kind::Class;
use crate::base::name::Name;
use crate::complete::choices::Choices;
use crate::complete::cutoff::Child;
use crate::complete::goal::{Goal, add_goal, shunned};
use crate::complete::implied::are_disjoint;
use crate::complete::open::Fate;
use crate::complete::select::Pick;
use crate::complete::solver::Solver;
use crate::complete::stray::Stray;
use crate::schema::{ObjectClause, Scalar};

/// One way to make a clause fail, or to differ from a value.
#[derive(Clone)]
enum Way<'a> {
    /// The clause fails already.
    Done,
    Without(Cow<'a, str>),
    /// The member with this name, which is added if need be, gets this goal.
    With(Cow<'a, str>, Option<Goal>),
    /// One key and not the other.
    Unmet(&'a str, &'a str),
    AtMost(usize),
    AtLeast(usize),
}

impl<'a> Solver<'a> {
    #[inline(never)]
    pub(super) fn make_fail(&mut self, draft: &mut Draft<'_, 'a>, goals: &[Goal], choices: &mut Choices) -> Option<()> {
        if !choices.has_checkpoint() {
            choices.checkpoint();
        }
        let kept = draft.open.filter(|open| draft.fate == Fate::Kept && matches!(open.child, Child::String(_)));
        // If a member is hopeless already, finding that out now spares trying every combination of ways to fail.
        if draft.added.iter().any(|member| self.supply(&member.goals).is_none())
            || kept.is_some_and(|open| self.end_child(open, Fate::Kept, &draft.child.goals, false).is_none())
        {
            choices.back_to_checkpoint();
            return None;
        }
        for &pick in &draft.selection.failing {
            if !draft.open.is_some_and(|open| open.has_failed(pick.branch, draft.fate)) {
                let clause = &self.table.objects[pick.clause];
                let mut ways = draft.ways_to_fail(pick, clause);
                let way = self.choose_way(&mut ways, choices, |solver| solver.with_new_member(draft, clause))?;
                self.take(draft, way)?;
            }
        }
        for stray in &draft.selection.strays {
            self.add_stray_member(draft, stray, choices)?;
        }
        for value in shunned(goals, Class::Object).filter_map(Value::as_object) {
            let extra = |solver: &mut Self| {
                Some(Way::With(solver.new_name(draft, &[], |name| !value.contains_key(name))?, None))
            };
            let way = self.choose_way(&mut draft.ways_to_differ(value), choices, extra)?;
            self.take(draft, way)?;
        }
        Some(())
    }

    fn add_stray_member(&mut self, draft: &mut Draft<'_, 'a>, stray: &Stray, choices: &mut Choices) -> Option<()> {
        let against = |key: &str| stray.against_member(draft.table, key);
        if draft.finished_members().any(|(key, value)| self.is_stray(value, against(key))) {
            return Some(());
        }
        let unsettled = draft.unsettled().filter(|member| against(&member.name).is_some());
        let mut ways = unsettled.map(|member| Way::With(member.name.clone(), None)).collect();
        let new = |solver: &mut Self| Some(Way::With(solver.new_name(draft, &[], |key| against(key).is_some())?, None));
        let Way::With(name, _) = self.choose_way(&mut ways, choices, new)? else { return None };
        against(&name)?
            .into_iter()
            .try_for_each(|node| self.take(draft, Way::With(name.clone(), Some(Goal::Fails(node)))))
    }

    /// One of `ways` or, after them all, the one that `last` looks for.
    fn choose_way(
        &mut self,
        ways: &mut SmallVec<[Way<'a>; 4]>,
        choices: &mut Choices,
        last: impl FnOnce(&mut Self) -> Option<Way<'a>>,
    ) -> Option<Way<'a>> {
        self.spend_tries(1 + ways.len())?;
        if let Some(Way::Done) = ways.first() {
            return Some(Way::Done);
        }
        let index = choices.index(ways.len() + 1)?;
        if index < ways.len() { Some(ways.swap_remove(index)) } else { last(self) }
    }

    fn take(&mut self, draft: &mut Draft<'_, 'a>, way: Way<'a>) -> Option<()> {
        match way {
            Way::Done => {}
            Way::Without(name) => _ = draft.absent.insert(name),
            Way::AtMost(most) => draft.most = draft.most.min(most),
            Way::AtLeast(least) => draft.least = draft.least.max(least),
            Way::Unmet(present, absent) => {
                draft.absent.insert(absent.into());
                return self.take(draft, Way::With(present.into(), None));
            }
            Way::With(name, goal) if draft.fate != Fate::Dropped && name == draft.child.name => {
                goal.into_iter().for_each(|goal| add_goal(self.table, &mut draft.child.goals, goal));
            }
            Way::With(name, None) if draft.has(&name) => {}
            Way::With(name, goal) => {
                let known = draft.added.iter().position(|member| member.name == name);
                let index = known.or_else(|| draft.add(name).map(|()| draft.added.len() - 1))?;
                let may_be_hopeless = !matches!(goal, Some(Goal::Differs(_)));
                goal.into_iter().for_each(|goal| add_goal(self.table, &mut draft.added[index].goals, goal));
                if may_be_hopeless {
                    self.supply(&draft.added[index].goals)?;
                }
                draft.add_dependencies()?;
            }
        }
        Some(())
    }

    /// A member that `clause` does not name, and refuses.
    fn with_new_member(&mut self, draft: &Draft<'_, 'a>, clause: &'a ObjectClause) -> Option<Way<'a>> {
        let can_fail = |node| !draft.table.node(node).accepts_all;
        let unnamed = |name: &str| clause.find(Name::new(name), Name::new(name).hash()).is_none();
        let patterns = clause
            .patterns
            .iter()
            .filter(|(_, node)| can_fail(*node))
            .map(|(pattern, node)| (Some(Goal::Matches(pattern.clone())), Some(*node)));
        let additional = clause.additional.filter(|&node| can_fail(node)).map(|node| (None, Some(node)));
        let names = clause.names.map(|node| (Some(Goal::Fails(node)), None));
        additional.into_iter().chain(patterns).chain(names).find_map(|(of_name, node)| {
            let is_other = |name: &str| of_name.is_some() || clause.matching_patterns(name).next().is_none();
            let name =
                self.new_name(draft, of_name.as_slice(), |name| (node.is_none() || unnamed(name)) && is_other(name))?;
            Some(Way::With(name, node.map(Goal::Fails)))
        })
    }
}

impl<'a> Draft<'_, 'a> {
    /// The ways to make a clause fail. Those that add nothing come first.
    fn ways_to_fail(&self, pick: Pick, clause: &'a ObjectClause) -> SmallVec<[Way<'a>; 4]> {
        let name = |property: usize| clause.properties[property].name.text();
        let lacks = |&property: &usize| !self.has_property(pick, property);
        let is_barred = |property: usize| self.goals_for(name(property)).is_none();
        let refuses_key = |member: &Member<'_>| {
            clause.names.is_some_and(|names| !self.table.accepts(names, Scalar::string(&member.name)))
        };
        // So the tag that picks one branch of a union fails all the others.
        let refuses_value = |member: &Member<'_>| {
            let key = Name::new(&member.name);
            clause.property(key, key.hash()).is_some_and(|(_, property)| {
                member
                    .goals
                    .iter()
                    .any(|goal| matches!(*goal, Goal::Holds(node) if are_disjoint(self.table, node, property.node)))
            })
        };
        if self.len() > clause.max_properties
            || self.unsettled().any(refuses_value)
            || self.unsettled().any(refuses_key)
            || (0..clause.required).filter(lacks).any(is_barred)
        {
            return smallvec::smallvec![Way::Done];
        }
        let mut ways: SmallVec<_> =
            (0..clause.required).filter(lacks).map(|property| Way::Without(name(property).into())).collect();
        ways.extend((self.len() < clause.min_properties).then(|| Way::AtMost(clause.min_properties - 1)));
        for member in self.unsettled() {
            clause.each_subschema(Name::new(&member.name), |node| {
                let goal = Goal::Fails(node);
                if self.table.node(node).refuses_all {
                    ways.insert(0, Way::Done);
                } else if !self.table.node(node).accepts_all
                    && !member.goals.contains(&Goal::Holds(node))
                    && self.may_meet(&member.name, &goal)
                {
                    ways.push(Way::With(member.name.clone(), Some(goal)));
                }
            });
        }
        let unmet = clause.dependencies.iter().filter(|(key, needed)| key != needed && lacks(needed));
        ways.extend(unmet.map(|&(key, needed)| Way::Unmet(name(key), name(needed))));
        let spoilable =
            |&property: &usize| !self.table.node(clause.properties[property].node).accepts_all && !is_barred(property);
        if !matches!(ways.first(), Some(Way::Done)) {
            let new = (0..clause.properties.len()).filter(lacks).filter(spoilable);
            ways.extend(
                new.map(|property| {
                    Way::With(name(property).into(), Some(Goal::Fails(clause.properties[property].node)))
                }),
            );
        }
        ways.extend((clause.max_properties < self.most).then(|| Way::AtLeast(clause.max_properties + 1)));
        ways
    }

    /// The ways to differ from `value`, with which the finished members are known to agree.
    fn ways_to_differ(&self, value: &serde_json::Map<String, Value>) -> SmallVec<[Way<'a>; 4]> {
        if self.unsettled().any(|member| !value.contains_key(&*member.name)) {
            return smallvec::smallvec![Way::Done];
        }
        let (lacking, present): (Vec<_>, Vec<_>) = value.iter().partition(|(name, _)| !self.has(name));
        let differ = |(name, value): &(&String, &Value)| {
            Way::With((*name).clone().into(), Some(Goal::Differs(Rc::new((*value).clone()))))
        };
        let unsettled = present.iter().filter(|(name, _)| self.unsettled().any(|member| member.name == **name));
        let without = lacking.iter().map(|(name, _)| Way::Without((*name).clone().into()));
        without.chain(unsettled.map(differ)).chain(lacking.iter().map(differ)).collect()
    }
}
