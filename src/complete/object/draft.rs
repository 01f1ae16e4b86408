//! An object as it will be once it is completed.

use std::borrow::Cow;

use hashbrown::HashSet;
use smallvec::SmallVec;

use crate::base::name::Name;
use crate::complete::cutoff::Child;
use crate::complete::goal::{Goal, Goals, add_goal};
use crate::complete::open::{Fate, Open};
use crate::complete::select::{Pick, Selection};
use crate::schema::{ObjectClause, ObjectKeyword, Scalar, Table};
use crate::tape::View;

pub(super) struct Member<'a> {
    pub(super) name: Cow<'a, str>,
    pub(super) goals: Goals,
}

/// The object as it will be.
pub(super) struct Draft<'s, 'a> {
    pub(super) table: &'a Table,
    pub(super) selection: &'s Selection,
    pub(super) open: Option<Open<'s, 'a>>,
    /// The unfinished member.
    pub(super) child: Member<'a>,
    pub(super) fate: Fate,
    pub(super) child_is_required: bool,
    pub(super) added: SmallVec<[Member<'a>; 4]>,
    pub(super) absent: HashSet<Cow<'a, str>>,
    pub(super) least: usize,
    pub(super) most: usize,
}

impl<'a> Draft<'_, 'a> {
    pub(super) fn clauses(&self) -> impl Iterator<Item = &'a ObjectClause> {
        self.selection.holding.iter().map(|pick| &self.table.objects[pick.clause])
    }

    pub(super) fn len(&self) -> usize {
        self.open.map_or(0, |open| open.count()) + usize::from(self.fate != Fate::Dropped) + self.added.len()
    }

    /// Whether the model has written this property's key, and whether that was the unfinished member's.
    #[inline]
    pub(super) fn seen(&self, pick: Pick, property: usize) -> Option<bool> {
        let (open, branch) = self.open.zip(pick.branch)?;
        let is_child = open.child != Child::None && open.cutoff.checker.current(branch) == Some(property);
        open.cutoff.checker.has_seen(branch, property).then_some(is_child)
    }

    pub(super) fn is_added(&self, name: &str) -> bool {
        self.added.iter().any(|member| member.name == name)
    }

    pub(super) fn has_property(&self, pick: Pick, property: usize) -> bool {
        let name = self.table.objects[pick.clause].properties[property].name.text();
        self.seen(pick, property)
            .map_or_else(|| self.is_added(name), |is_child| !is_child || self.fate != Fate::Dropped)
    }

    pub(super) fn is_child(&self, name: &str) -> bool {
        self.open.is_some_and(|open| open.child != Child::None) && self.child.name == name
    }

    pub(super) fn finished_members(&self) -> impl Iterator<Item = (&'a str, View<'a>)> + use<'a> {
        let members = self.open.and_then(|open| Some(open.view()?.members().take(open.count())));
        members.into_iter().flatten()
    }

    pub(super) fn has(&self, name: &str) -> bool {
        (self.fate != Fate::Dropped && self.is_child(name))
            || self.is_added(name)
            || self.finished_members().any(|(other, _)| other == name)
    }

    /// The members whose values are still to be settled.
    pub(super) fn unsettled(&self) -> impl Iterator<Item = &Member<'a>> {
        self.added.iter().chain(Some(&self.child).filter(|_| self.fate != Fate::Dropped))
    }

    pub(super) fn may_meet(&self, name: &str, goal: &Goal) -> bool {
        self.fate != Fate::Kept || !self.is_child(name) || self.open.is_some_and(|open| open.may_meet(goal))
    }

    #[inline]
    pub(super) fn add_required(&mut self) -> Option<()> {
        use ObjectKeyword::*;
        let is_simple = self.selection.holding.len() == 1 && self.selection.scopes.is_empty();
        for &pick in &self.selection.holding {
            let clause = &self.table.objects[pick.clause];
            for keyword in clause.keywords {
                match keyword {
                    MinProperties => self.least = self.least.max(clause.min_properties),
                    MaxProperties => self.most = self.most.min(clause.max_properties),
                    // These add members, below.
                    Required | Dependencies | DependentRequired => {}
                    // These give each member its goals, in `demands_on`.
                    Properties | PatternProperties | AdditionalProperties | PropertyNames | UnevaluatedProperties => {}
                }
            }
            if let Some(open) = &self.open {
                open.add_demands(pick.branch, &mut self.child.goals);
            }
            for (index, property) in clause.properties[..clause.required].iter().enumerate() {
                match self.seen(pick, index) {
                    Some(is_child) => self.child_is_required |= is_child,
                    None if is_simple && clause.names.is_none() => {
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
    pub(super) fn add_dependencies(&mut self) -> Option<()> {
        let mut before = usize::MAX;
        while std::mem::replace(&mut before, self.added.len()) != self.added.len() {
            for &pick in &self.selection.holding {
                let clause = &self.table.objects[pick.clause];
                for &(key, needed) in &clause.dependencies {
                    match self.seen(pick, needed) {
                        _ if !self.has_property(pick, key) => {}
                        Some(is_child) => self.child_is_required |= is_child,
                        None if self.has_property(pick, needed) => {}
                        None => self.add(clause.properties[needed].name.text().into())?,
                    }
                }
            }
        }
        Some(())
    }

    /// Adds a member that the object does not have.
    pub(super) fn add(&mut self, name: Cow<'a, str>) -> Option<()> {
        let goals = self.goals_for(&name)?;
        self.added.push(Member { name, goals });
        Some(())
    }

    /// `None` for a key that may not be added.
    pub(super) fn goals_for(&self, name: &str) -> Option<Goals> {
        (!self.is_child(name) && !self.absent.contains(name)).then(|| self.demands_on(name))?
    }

    /// `None` for a key that the clauses refuse.
    pub(super) fn demands_on(&self, name: &str) -> Option<Goals> {
        let mut goals = Goals::new();
        for clause in self.clauses() {
            clause.names.is_none_or(|names| self.table.accepts(names, Scalar::string(name))).then_some(())?;
            clause.each_subschema(Name::new(name), |node| add_goal(self.table, &mut goals, Goal::Holds(node)));
        }
        self.add_unevaluated(name, &mut goals);
        let is_refused =
            goals.iter().any(|goal| matches!(goal, Goal::Holds(node) if self.table.node(*node).refuses_all));
        (!is_refused).then_some(goals)
    }

    pub(super) fn add_unevaluated(&self, name: &str, goals: &mut Goals) {
        for (own, mut others) in self.selection.open_scopes() {
            let is_evaluated =
                others.any(|pick| self.table.objects[pick.clause].each_subschema(Name::new(name), |_| {}));
            if let Some(node) = self.table.objects[own.clause].unevaluated.filter(|_| !is_evaluated) {
                add_goal(self.table, goals, Goal::Holds(node));
            }
        }
    }
}
