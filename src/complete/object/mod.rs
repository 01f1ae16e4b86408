//! The members that an object still needs.

mod failing;

use std::borrow::Cow;

use hashbrown::HashSet;
use smallvec::SmallVec;

use super::choices::Choices;
use super::open::{Child, Fate, Open};
use super::select::{Pick, Selection};
use super::supply::scalar_satisfies;
use super::{Goal, Goals, Solver, add_goal};
use crate::base::name::Name;
use crate::schema::{ObjectRule, Scalar, Table};
use crate::tape::View;

struct Member<'a> {
    name: Cow<'a, str>,
    goals: Goals,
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
    absent: HashSet<Cow<'a, str>>,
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
            absent: HashSet::new(),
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
        if !selection.failing.is_empty()
            || !selection.strays.is_empty()
            || goals.iter().any(|goal| matches!(goal, Goal::Differs(_)))
        {
            self.make_fail(&mut draft, goals, choices)?;
        }
        if draft.len() < draft.least {
            self.add_members(&mut draft)?;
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

    /// Adds members until there are as many as `minProperties` asks for.
    #[inline(never)]
    fn add_members(&mut self, draft: &mut Draft<'_, 'a>) -> Option<()> {
        let has_dependencies = draft.rules().any(|rule| !rule.dependencies.is_empty());
        for name in self.new_names(draft, draft.least - draft.len(), &[], |_| true) {
            if draft.len() < draft.least && !(has_dependencies && draft.is_added(&name)) {
                draft.add(name)?;
                draft.add_dependencies()?;
            }
        }
        (draft.len() >= draft.least).then_some(())
    }

    fn new_name(
        &mut self,
        draft: &Draft<'_, 'a>,
        wanted: &[Goal],
        suits: impl Fn(&str) -> bool,
    ) -> Option<Cow<'a, str>> {
        self.new_names(draft, 1, wanted, suits).pop()
    }

    /// Up to `count` keys that the object does not have and may get: those that its rules name, and then made-up ones.
    #[inline(never)]
    fn new_names(
        &mut self,
        draft: &Draft<'_, 'a>,
        count: usize,
        wanted: &[Goal],
        suits: impl Fn(&str) -> bool,
    ) -> Vec<Cow<'a, str>> {
        let mut names = Vec::new();
        if self.spend(count.saturating_add(draft.len() / 4)).is_none() {
            return names;
        }
        let mut tried: HashSet<Cow<'_, str>> = HashSet::with_capacity(draft.len() + count);
        tried.extend(draft.finished_members().map(|(key, _)| key.into()));
        tried.extend(draft.unsettled().map(|member| Cow::Borrowed(&*member.name)));
        let patterns = || draft.rules().flat_map(|rule| &rule.patterns).map(|(pattern, _)| pattern);
        // Returns whether there are enough.
        let mut offer = |solver: &mut Self, name: Cow<'a, str>| {
            let is_usable = solver.spend(1).is_some()
                && tried.insert(name.clone())
                && patterns().all(|pattern| solver.spend_on_test(pattern, name.len()).is_some())
                && suits(&name)
                && scalar_satisfies(draft.table, wanted, Scalar::string(&name))
                && draft.goals_for(&name).is_some_and(|goals| solver.supply(&goals).is_some());
            names.extend(is_usable.then_some(name));
            names.len() == count
        };
        let mut named = draft.rules().flat_map(|rule| &rule.properties).map(|property| property.name.text());
        if !named.any(|name| offer(self, name.into())) {
            let is_closed = |rule: &ObjectRule| rule.additional.is_some_and(|node| draft.table.node(node).refuses_all);
            let free = (!draft.rules().any(is_closed)).then_some(None);
            free.into_iter().chain(patterns().map(|pattern| Some(Goal::Matches(pattern.clone())))).find_map(
                |pattern| {
                    let of_names = draft.rules().filter_map(|rule| rule.names).map(Goal::Holds);
                    let goals: Goals = of_names.chain(wanted.iter().cloned()).chain(pattern).collect();
                    // Where the first few are of no use, the others seldom are.
                    let (most, mut offered) = (3 * (count + draft.len()) + 8, HashSet::new());
                    let mut has_enough = false;
                    self.strings(&goals, count + draft.len(), &mut |solver, name| {
                        has_enough = offer(solver, name.to_owned().into());
                        offered.insert(Name::new(name).hash());
                        has_enough || offered.len() > most
                    });
                    has_enough.then_some(())
                },
            );
        }
        names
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

    fn finished_members(&self) -> impl Iterator<Item = (&'a str, View<'a>)> + use<'a> {
        let members = self.open.and_then(|open| Some(open.view()?.members().take(open.count())));
        members.into_iter().flatten()
    }

    fn has(&self, name: &str) -> bool {
        (self.fate != Fate::Dropped && self.is_child(name))
            || self.is_added(name)
            || self.finished_members().any(|(other, _)| other == name)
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
        (!self.is_child(name) && !self.absent.contains(name)).then(|| self.demands_on(name))?
    }

    /// `None` for a key that the rules refuse.
    fn demands_on(&self, name: &str) -> Option<Goals> {
        let mut goals = Goals::new();
        for rule in self.rules() {
            rule.names.is_none_or(|names| self.table.accepts(names, Scalar::string(name))).then_some(())?;
            rule.each_subschema(Name::new(name), |node| add_goal(self.table, &mut goals, Goal::Holds(node)));
        }
        self.add_unevaluated(name, &mut goals);
        let is_refused =
            goals.iter().any(|goal| matches!(goal, Goal::Holds(node) if self.table.node(*node).refuses_all));
        (!is_refused).then_some(goals)
    }

    fn add_unevaluated(&self, name: &str, goals: &mut Goals) {
        for (own, mut others) in self.selection.open_scopes() {
            let is_evaluated = others.any(|pick| self.table.objects[pick.rule].each_subschema(Name::new(name), |_| {}));
            if let Some(node) = self.table.objects[own.rule].unevaluated.filter(|_| !is_evaluated) {
                add_goal(self.table, goals, Goal::Holds(node));
            }
        }
    }
}
