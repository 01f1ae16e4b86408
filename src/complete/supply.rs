//! Values for what is required and was not received.

use std::borrow::Cow;

use serde_json::Value;

use super::cache::{Found, StandIn};
use super::goal::{Goal, Goals, admits, satisfies};
use super::implied;
use super::select::Known;
use super::size::UNSATISFIABLE;
use super::solver::Solver;
use crate::base::kind::Class;
use crate::base::mark_kind::MarkKind;
use crate::schema::{NodeId, Table};
use crate::tape::{Addition, Supplied};

/// How deep a made-up value may be, which bounds the stack that making it takes.
const MOST_NESTED: usize = 128;

/// The steps of a search for a stand-in that take about as long as compiling a pattern does.
const LONG_SEARCH: usize = 4096;

/// The stand-in of a subschema, and the steps that the search for it took.
fn find_stand_in(table: &Table, node: NodeId) -> Found {
    let (goals, mut solver) = ([Goal::Holds(node)], Solver::new(table, table.steps));
    let default = table.default_of(node).filter(|default| satisfies(table, &goals, default));
    let stand_in = default.cloned().or_else(|| solver.make(&goals)).map(|value| StandIn {
        is_only: !implied::admits_other(table, node, &value),
        is_default: default.is_some(),
        size: size_of(&value),
        supplied: Supplied::new(value),
    });
    (stand_in.map(Box::new), table.steps - solver.steps)
}

impl<'a> Solver<'a> {
    /// The stand-in of a subschema. It is searched for once, and every completion that asks pays a share of a long
    /// search, so that no result depends on who asked first.
    #[inline]
    pub(super) fn stand_in(&mut self, node: NodeId) -> Option<&'a StandIn> {
        let table = self.table;
        self.spend(0)?;
        let (stand_in, steps) = self.cache.stand_ins[node.index()].get_or_init(|| find_stand_in(table, node));
        if *steps > LONG_SEARCH && !self.paid.contains(&node) {
            self.paid.push(node);
            self.spend(steps / 16)?;
        }
        stand_in.as_deref()
    }

    /// A value that meets the goals: a `default` where that does, else `null`, else the smallest. It is marked
    /// `Implied` if one of its subschemas allows no other, which the caller must still confirm for the place.
    #[inline(always)]
    pub(super) fn supply(&mut self, goals: &[Goal]) -> Option<(Cow<'a, Supplied>, MarkKind)> {
        if let ([Goal::Holds(node)], true) = (goals, self.making.is_empty()) {
            return self.stand_in(*node).and_then(|stand_in| self.lend(stand_in));
        }
        self.supply_for_several(goals)
    }

    #[inline]
    fn lend(&mut self, stand_in: &'a StandIn) -> Option<(Cow<'a, Supplied>, MarkKind)> {
        self.spend(stand_in.size)?;
        let kind = match stand_in {
            StandIn { is_only: true, .. } => MarkKind::Implied,
            StandIn { is_default: true, .. } => MarkKind::Default,
            _ => MarkKind::Invented,
        };
        Some((Cow::Borrowed(&stand_in.supplied), kind))
    }

    #[inline(never)]
    fn supply_for_several(&mut self, goals: &[Goal]) -> Option<(Cow<'a, Supplied>, MarkKind)> {
        let table = self.table;
        self.spend(goals.len())?;
        let mut best: Option<&StandIn> = None;
        let is_outermost = self.making.is_empty();
        for goal in goals.iter().filter(|_| is_outermost) {
            let Goal::Holds(node) = goal else { continue };
            let stand_in = self.stand_in(*node)?;
            let rank = |stand_in: &StandIn| (stand_in.is_only, stand_in.is_default, stand_in.supplied.value.is_null());
            match best.is_none_or(|best| rank(stand_in) > rank(best)) {
                true if satisfies(table, goals, &stand_in.supplied.value) => best = Some(stand_in),
                true if stand_in.is_only => return None,
                _ => {}
            }
        }
        match best {
            Some(stand_in) => self.lend(stand_in),
            None => Some((Cow::Owned(Supplied::new(self.make(goals)?)), MarkKind::Invented)),
        }
    }

    /// The smallest value that meets the goals.
    pub(super) fn make(&mut self, goals: &[Goal]) -> Option<Value> {
        self.spend(1 + (self.making.len() + self.hopeless.len()) / 16)?;
        // A value that needs one like itself inside it is never the smallest.
        let is_known = |others: &[Goals]| others.iter().any(|other| other[..] == *goals);
        if is_known(&self.making) || is_known(&self.hopeless) || self.making.len() >= MOST_NESTED {
            return None;
        }
        let sizes = self.cache.sizes(self.table);
        let size = |class| {
            let sizes = goals.iter().map(|goal| {
                if let Goal::Holds(node) = goal {
                    sizes.of_plan(self.table, self.table.plan(*node, class), class)
                } else {
                    1
                }
            });
            if admits(self.table, goals, class) { sizes.max().unwrap_or(1) } else { UNSATISFIABLE }
        };
        let mut classes = Class::ALL.map(|class| (size(class), class));
        classes.sort_unstable();
        self.making.push(goals.into());
        let affordable = classes.into_iter().take_while({
            let steps = self.steps;
            move |&(size, _)| size != UNSATISFIABLE && size as usize <= steps
        });
        let value = affordable.into_iter().find_map(|(_, class)| self.make_of_class(goals, class));
        let goals = self.making.pop();
        self.hopeless.extend(goals.filter(|_| value.is_none()));
        value
    }

    fn make_of_class(&mut self, goals: &[Goal], class: Class) -> Option<Value> {
        let start = self.additions.len();
        match class {
            Class::Null => Some(Value::Null),
            Class::False | Class::True => Some(Value::Bool(class == Class::True)),
            Class::Number => self.number(goals, None).map(|number| number.to_number().into()),
            Class::String => self.string(goals).map(Value::String),
            Class::Array => {
                self.first(|solver, choices| {
                    let selection = solver.select(goals, class, Known::Nothing, choices)?;
                    solver.fill_array(goals, &selection, None, choices)
                })?;
                Some(self.additions.drain(start..).map(|item| item.supplied.into_owned().value).collect())
            }
            Class::Object => {
                self.first(|solver, choices| {
                    let selection = solver.select(goals, class, Known::Nothing, choices)?;
                    solver.fill_object(goals, &selection, None, choices)
                })?;
                let member = |Addition { name, supplied, .. }| (name.unwrap_or_default(), supplied.into_owned().value);
                Some(self.additions.drain(start..).map(member).collect())
            }
        }
    }
}

/// In steps: one for each value, and for each 16 bytes of text.
fn size_of(value: &Value) -> usize {
    1 + match value {
        Value::String(text) => text.len() / 16,
        Value::Array(items) => items.iter().map(size_of).sum(),
        Value::Object(members) => members.iter().map(|(key, value)| key.len() / 16 + size_of(value)).sum(),
        _ => 0,
    }
}
