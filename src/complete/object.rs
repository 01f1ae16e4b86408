//! The members that an object still needs: those that its rules require, and those that make other rules fail.

use std::borrow::Cow;
use std::rc::Rc;

use serde_json::Value;
use smallvec::SmallVec;

use super::choices::Choices;
use super::path::{Child, Fate, Open};
use super::select::{Pick, Selection};
use super::{Goal, Goals, Solver, add_goal, shunned};
use crate::kind::Class;
use crate::name::Name;
use crate::schema::{ObjectRule, Scalar, Table};

struct Member<'a> {
    name: Cow<'a, str>,
    goals: Goals,
}

/// One way to make a rule fail, or to differ from a value.
#[derive(Clone)]
enum Way<'a> {
    /// It is so already.
    Done,
    Without(Cow<'a, str>),
    /// The member with this name, which is added if need be, gets this goal.
    With(Cow<'a, str>, Option<Goal>),
    /// One key and not the other.
    Unmet(&'a str, &'a str),
    AtMost(usize),
    AtLeast(usize),
}

/// The object as it will be.
struct Draft<'s, 'a> {
    table: &'a Table,
    selection: &'s Selection,
    open: Option<Open<'s, 'a>>,
    /// The unfinished member.
    child: Member<'a>,
    fate: Fate,
    child_is_required: bool,
    added: SmallVec<[Member<'a>; 4]>,
    absent: Vec<Cow<'a, str>>,
    least: usize,
    most: usize,
}

impl<'a> Solver<'a> {
    /// Adds the members. Returns the fate of the unfinished one, and its goals.
    pub(super) fn fill_object(
        &mut self,
        goals: &[Goal],
        selection: &Selection,
        open: Option<Open<'_, 'a>>,
        choices: &mut Choices,
    ) -> Option<(Fate, Goals)> {
        let key = open.filter(|open| open.child != Child::None).and_then(|open| open.cutoff.tape.open_key(open.depth));
        let mut draft = Draft {
            table: self.table,
            selection,
            open,
            child: Member { name: key.unwrap_or_default().into(), goals: Goals::new() },
            fate: Fate::Dropped,
            child_is_required: false,
            added: SmallVec::new(),
            absent: Vec::new(),
            least: 0,
            most: usize::MAX,
        };
        draft.add_required()?;
        if let Some(open) = open.filter(|_| key.is_some()) {
            let required = draft.child_is_required || draft.len() < draft.least;
            draft.fate = open.fate(required, &mut draft.child.goals, choices);
            if draft.fate == Fate::Replaced && open.child == Child::Lost {
                draft.child.goals = draft.demands_on(&draft.child.name)?;
            }
            draft.add_dependencies()?;
        }
        if !selection.failing.is_empty() || goals.iter().any(|goal| matches!(goal, Goal::Differs(_))) {
            self.make_fail(&mut draft, goals, choices)?;
        }
        while draft.len() < draft.least {
            let name = self.new_name(&draft, &[], |_| true)?;
            draft.add(name)?;
            draft.add_dependencies()?;
        }
        (draft.len() <= draft.most && (draft.fate != Fate::Dropped || !draft.child_is_required)).then_some(())?;
        if draft.fate == Fate::Replaced {
            self.add(open, Some(draft.child.name), 0, &draft.child.goals, true)?;
        }
        for member in &mut draft.added {
            self.add(open, Some(std::mem::take(&mut member.name)), 0, &member.goals, false)?;
        }
        Some((draft.fate, draft.child.goals))
    }

    #[inline(never)]
    fn make_fail(&mut self, draft: &mut Draft<'_, 'a>, goals: &[Goal], choices: &mut Choices) -> Option<()> {
        if !choices.has_checkpoint() {
            choices.checkpoint();
        }
        let kept = draft.open.filter(|open| draft.fate == Fate::Kept && matches!(open.child, Child::String(_)));
        // Finding out now spares trying every combination of the ways.
        if draft.added.iter().any(|member| self.supply(&member.goals).is_none())
            || kept.is_some_and(|open| self.end_child(open, Fate::Kept, &draft.child.goals, false).is_none())
        {
            choices.back_to_checkpoint();
            return None;
        }
        for &pick in &draft.selection.failing {
            if !draft.open.is_some_and(|open| open.has_failed(pick.thread, draft.fate)) {
                let rule = &self.table.objects[pick.rule];
                let mut ways = draft.ways_to_fail(pick, rule);
                let way = self.choose_way(&mut ways, choices, |solver| solver.with_new_member(draft, rule))?;
                self.take(draft, way)?;
            }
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

    /// One of `ways` or, after them all, the one that `last` looks for.
    fn choose_way(
        &mut self,
        ways: &mut SmallVec<[Way<'a>; 4]>,
        choices: &mut Choices,
        last: impl FnOnce(&mut Self) -> Option<Way<'a>>,
    ) -> Option<Way<'a>> {
        self.spend(1 + ways.len())?;
        if let Some(Way::Done) = ways.first() {
            return Some(Way::Done);
        }
        let index = choices.index(ways.len() + 1)?;
        if index < ways.len() { Some(ways.swap_remove(index)) } else { last(self) }
    }

    fn take(&mut self, draft: &mut Draft<'_, 'a>, way: Way<'a>) -> Option<()> {
        match way {
            Way::Done => {}
            Way::Without(name) => draft.absent.push(name),
            Way::AtMost(most) => draft.most = draft.most.min(most),
            Way::AtLeast(least) => draft.least = draft.least.max(least),
            Way::Unmet(present, absent) => {
                draft.absent.push(absent.into());
                return self.take(draft, Way::With(present.into(), None));
            }
            Way::With(name, goal) if draft.fate != Fate::Dropped && name == draft.child.name => {
                goal.into_iter().for_each(|goal| add_goal(self.table, &mut draft.child.goals, goal));
            }
            Way::With(name, None) if draft.has(&name) => {}
            Way::With(name, goal) => {
                let known = draft.added.iter().position(|member| member.name == name);
                let index = known.or_else(|| draft.add(name).map(|()| draft.added.len() - 1))?;
                goal.into_iter().for_each(|goal| add_goal(self.table, &mut draft.added[index].goals, goal));
                self.supply(&draft.added[index].goals)?;
                draft.add_dependencies()?;
            }
        }
        Some(())
    }

    /// A member that `rule` does not name, and refuses.
    fn with_new_member(&mut self, draft: &Draft<'_, 'a>, rule: &'a ObjectRule) -> Option<Way<'a>> {
        let can_fail = |node| !draft.table.node(node).accepts_all;
        let unnamed = |name: &str| rule.find(Name::new(name), Name::new(name).hash()).is_none();
        let patterns = rule
            .patterns
            .iter()
            .filter(|(_, node)| can_fail(*node))
            .map(|&(pattern, node)| (Some(Goal::Matches(pattern)), Some(node)));
        let additional = rule.additional.filter(|&node| can_fail(node)).map(|node| (None, Some(node)));
        let names = rule.names.map(|node| (Some(Goal::Fails(node)), None));
        additional.into_iter().chain(patterns).chain(names).find_map(|(of_name, node)| {
            let is_other = |name: &str| of_name.is_some() || rule.matching_patterns(draft.table, name).next().is_none();
            let name =
                self.new_name(draft, of_name.as_slice(), |name| (node.is_none() || unnamed(name)) && is_other(name))?;
            Some(Way::With(name, node.map(Goal::Fails)))
        })
    }

    /// A key that the object does not have and may get: one that its rules name, or else a made-up one.
    #[inline(never)]
    fn new_name(
        &mut self,
        draft: &Draft<'_, 'a>,
        wanted: &[Goal],
        suits: impl Fn(&str) -> bool,
    ) -> Option<Cow<'a, str>> {
        let is_usable = |solver: &mut Self, name: &str| {
            solver.spend(1 + draft.len() / 4).is_some()
                && suits(name)
                && super::supply::scalar_satisfies(draft.table, wanted, Scalar::string(name))
                && !draft.has(name)
                && draft.goals_for(name).is_some_and(|goals| solver.supply(&goals).is_some())
        };
        let mut named = draft.rules().flat_map(|rule| &rule.properties).map(|property| property.name.text());
        if let Some(name) = named.find(|name| is_usable(self, name)) {
            return Some(name.into());
        }
        let patterns = draft.rules().flat_map(|rule| &rule.patterns).map(|&(pattern, _)| Some(Goal::Matches(pattern)));
        [None].into_iter().chain(patterns).find_map(|pattern| {
            let names = draft.rules().filter_map(|rule| rule.names).map(Goal::Holds);
            let mut goals: Goals = names.chain(wanted.iter().cloned()).chain(pattern).collect();
            goals.extend(draft.added.iter().map(|member| Goal::Differs(Rc::new(member.name.as_ref().into()))));
            (0..draft.len().min(64) + 4).find_map(|_| {
                let name = self.ending(&goals, "")?;
                goals.push(Goal::Differs(Rc::new(name.as_str().into())));
                is_usable(self, &name).then_some(name.into())
            })
        })
    }
}

impl<'a> Draft<'_, 'a> {
    fn rules(&self) -> impl Iterator<Item = &'a ObjectRule> {
        self.selection.holding.iter().map(|pick| &self.table.objects[pick.rule])
    }

    fn len(&self) -> usize {
        self.open.map_or(0, |open| open.count()) + usize::from(self.fate != Fate::Dropped) + self.added.len()
    }

    /// Whether the model has written this property's key, and whether that was the unfinished member's.
    #[inline]
    fn seen(&self, pick: Pick, property: usize) -> Option<bool> {
        let (open, thread) = self.open.zip(pick.thread)?;
        let is_child = open.child != Child::None && open.cutoff.checker.current(thread) == Some(property);
        open.cutoff.checker.has_seen(thread, property).then_some(is_child)
    }

    fn is_added(&self, name: &str) -> bool {
        self.added.iter().any(|member| member.name == name)
    }

    fn has_property(&self, pick: Pick, property: usize) -> bool {
        let name = self.table.objects[pick.rule].properties[property].name.text();
        self.seen(pick, property)
            .map_or_else(|| self.is_added(name), |is_child| !is_child || self.fate != Fate::Dropped)
    }

    fn is_child(&self, name: &str) -> bool {
        self.open.is_some_and(|open| open.child != Child::None) && self.child.name == name
    }

    fn finished(&self) -> impl Iterator<Item = &'a str> {
        let members = self.open.and_then(|open| Some(open.view()?.members().take(open.count())));
        members.into_iter().flatten().map(|(name, _)| name)
    }

    fn has(&self, name: &str) -> bool {
        (self.fate != Fate::Dropped && self.is_child(name))
            || self.is_added(name)
            || self.finished().any(|other| other == name)
    }

    /// The members whose values are still to be settled.
    fn unsettled(&self) -> impl Iterator<Item = &Member<'a>> {
        self.added.iter().chain(Some(&self.child).filter(|_| self.fate != Fate::Dropped))
    }

    fn may_meet(&self, name: &str, goal: &Goal) -> bool {
        self.fate != Fate::Kept || !self.is_child(name) || self.open.is_some_and(|open| open.may_meet(goal))
    }

    #[inline]
    fn add_required(&mut self) -> Option<()> {
        let is_simple = self.selection.holding.len() == 1 && self.selection.scopes.is_empty();
        for &pick in &self.selection.holding {
            let rule = &self.table.objects[pick.rule];
            (self.least, self.most) = (self.least.max(rule.min_properties), self.most.min(rule.max_properties));
            if let Some(open) = &self.open {
                open.add_demands(pick.thread, &mut self.child.goals);
            }
            for (index, property) in rule.properties[..rule.required].iter().enumerate() {
                match self.seen(pick, index) {
                    Some(is_child) => self.child_is_required |= is_child,
                    None if is_simple && rule.names.is_none() => {
                        let goals = smallvec::smallvec![Goal::Holds(property.node)];
                        self.added.push(Member { name: property.name.text().into(), goals });
                    }
                    None if self.is_added(property.name.text()) => {}
                    None => self.add(property.name.text().into())?,
                }
            }
        }
        if !self.selection.scopes.is_empty() && self.open.is_some_and(|open| open.child != Child::None) {
            let mut goals = std::mem::take(&mut self.child.goals);
            self.add_unevaluated(&self.child.name, &mut goals);
            self.child.goals = goals;
        }
        self.add_dependencies()
    }

    #[inline]
    fn add_dependencies(&mut self) -> Option<()> {
        let mut before = usize::MAX;
        while std::mem::replace(&mut before, self.added.len()) != self.added.len() {
            for &pick in &self.selection.holding {
                let rule = &self.table.objects[pick.rule];
                for &(key, needed) in &rule.dependencies {
                    match self.seen(pick, needed) {
                        _ if !self.has_property(pick, key) => {}
                        Some(is_child) => self.child_is_required |= is_child,
                        None if self.has_property(pick, needed) => {}
                        None => self.add(rule.properties[needed].name.text().into())?,
                    }
                }
            }
        }
        Some(())
    }

    /// Adds a member that the object does not have.
    fn add(&mut self, name: Cow<'a, str>) -> Option<()> {
        let goals = self.goals_for(&name)?;
        self.added.push(Member { name, goals });
        Some(())
    }

    /// `None` for a key that may not be added.
    fn goals_for(&self, name: &str) -> Option<Goals> {
        (!self.is_child(name) && !self.absent.iter().any(|absent| absent == name)).then(|| self.demands_on(name))?
    }

    /// `None` for a key that the rules refuse.
    fn demands_on(&self, name: &str) -> Option<Goals> {
        let mut goals = Goals::new();
        for rule in self.rules() {
            rule.names.is_none_or(|names| self.table.accepts(names, Scalar::string(name))).then_some(())?;
            rule.each_subschema(self.table, Name::new(name), |node| {
                add_goal(self.table, &mut goals, Goal::Holds(node))
            });
        }
        self.add_unevaluated(name, &mut goals);
        let is_refused =
            goals.iter().any(|goal| matches!(goal, Goal::Holds(node) if self.table.node(*node).refuses_all));
        (!is_refused).then_some(goals)
    }

    fn add_unevaluated(&self, name: &str, goals: &mut Goals) {
        for (own, mut others) in self.selection.open_scopes() {
            let is_evaluated =
                others.any(|pick| self.table.objects[pick.rule].each_subschema(self.table, Name::new(name), |_| {}));
            if let Some(node) = self.table.objects[own.rule].unevaluated.filter(|_| !is_evaluated) {
                add_goal(self.table, goals, Goal::Holds(node));
            }
        }
    }

    /// Those that add nothing come first.
    fn ways_to_fail(&self, pick: Pick, rule: &'a ObjectRule) -> SmallVec<[Way<'a>; 4]> {
        let name = |property: usize| rule.properties[property].name.text();
        let lacks = |&property: &usize| !self.has_property(pick, property);
        let is_barred = |property: usize| self.goals_for(name(property)).is_none();
        let refuses_key = |member: &Member<'_>| {
            rule.names.is_some_and(|names| !self.table.accepts(names, Scalar::string(&member.name)))
        };
        if self.len() > rule.max_properties
            || self.unsettled().any(refuses_key)
            || (0..rule.required).filter(lacks).any(is_barred)
        {
            return smallvec::smallvec![Way::Done];
        }
        let mut ways: SmallVec<_> =
            (0..rule.required).filter(lacks).map(|property| Way::Without(name(property).into())).collect();
        ways.extend((self.len() < rule.min_properties).then(|| Way::AtMost(rule.min_properties - 1)));
        for member in self.unsettled() {
            rule.each_subschema(self.table, Name::new(&member.name), |node| {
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
        let unmet = rule.dependencies.iter().filter(|(key, needed)| key != needed && lacks(needed));
        ways.extend(unmet.map(|&(key, needed)| Way::Unmet(name(key), name(needed))));
        let spoilable =
            |&property: &usize| !self.table.node(rule.properties[property].node).accepts_all && !is_barred(property);
        if !matches!(ways.first(), Some(Way::Done)) {
            let new = (0..rule.properties.len()).filter(lacks).filter(spoilable);
            ways.extend(
                new.map(|property| Way::With(name(property).into(), Some(Goal::Fails(rule.properties[property].node)))),
            );
        }
        ways.extend((rule.max_properties < self.most).then(|| Way::AtLeast(rule.max_properties + 1)));
        ways
    }

    /// The finished members are taken to be those of `value`.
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
