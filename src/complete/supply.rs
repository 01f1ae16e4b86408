//! Values for what is required and was not received.

use std::borrow::Cow;

use serde_json::Value;

use super::select::Known;
use super::{Goal, Goals, MarkKind, Solver, admits, implied};
use crate::base::kind::Class;
use crate::check;
use crate::schema::{NodeId, Scalar, Table, UNSATISFIABLE, Verdict, Witness};
use crate::tape::{Addition, Supplied, Tape};

/// How deep a made-up value may be, which bounds the stack that making it takes.
const MOST_NESTED: usize = 128;

/// The steps of a search for a stand-in that take about as long as compiling a pattern does.
const LONG_SEARCH: usize = 4096;

/// The stand-in of a subschema, and the steps that the search for it took.
fn find_witness(table: &Table, node: NodeId) -> (Option<Box<Witness>>, usize) {
    let (goals, mut solver) = ([Goal::Holds(node)], Solver::new(table, table.steps));
    let default = table.default_of(node).filter(|default| satisfies(table, &goals, default));
    let witness = default.cloned().or_else(|| solver.make(&goals)).map(|value| Witness {
        is_only: !implied::admits_other(table, node, &value),
        is_default: default.is_some(),
        size: size_of(&value),
        supplied: Supplied::new(value),
    });
    (witness.map(Box::new), table.steps - solver.steps)
}

pub(super) fn satisfies(table: &Table, goals: &[Goal], value: &Value) -> bool {
    let Some(scalar) = Scalar::of(value) else {
        let tape = Tape::of(value);
        let accepts = |node| tape.root().is_some_and(|root| check::accepts(table, node, root));
        return goals.iter().all(|goal| match goal {
            Goal::Holds(node) => accepts(*node),
            Goal::Fails(node) => !accepts(*node),
            Goal::Differs(other) => !jsonschema::json::cmp::equal(other, value),
            Goal::Is(_) | Goal::Matches(_) => admits(table, std::slice::from_ref(goal), Class::of(value)),
        });
    };
    scalar_satisfies(table, goals, scalar)
}

#[inline]
pub(super) fn scalar_satisfies(table: &Table, goals: &[Goal], scalar: Scalar<'_>) -> bool {
    goals.iter().all(|goal| match (goal, scalar) {
        (Goal::Holds(node), _) => table.accepts(*node, scalar),
        (Goal::Fails(node), _) => table.verdict(*node, scalar) == Verdict::Fail,
        (Goal::Differs(other), Scalar::String(text)) => other.as_str() != Some(text.text()),
        (Goal::Differs(other), Scalar::Number(number)) => {
            other.as_number().and_then(crate::base::num::Num::of) != Some(number)
        }
        (Goal::Matches(pattern), Scalar::String(text)) => pattern.test(text.text()) == Verdict::Pass,
        _ => admits(table, std::slice::from_ref(goal), scalar.class()),
    })
}

impl<'a> Solver<'a> {
    /// The stand-in of a subschema. It is searched for once, and every completion that asks pays a share of a long
    /// search, so that no result depends on who asked first.
    #[inline]
    pub(super) fn witness(&mut self, node: NodeId) -> Option<&'a Witness> {
        let table = self.table;
        self.spend(0)?;
        let (witness, steps) = table.origins[node.index()].witness.get_or_init(|| find_witness(table, node));
        if *steps > LONG_SEARCH && !self.paid.contains(&node) {
            self.paid.push(node);
            self.spend(steps / 16)?;
        }
        witness.as_deref()
    }

    /// A value that meets the goals: a `default` where that does, else `null`, else the smallest. It is marked
    /// `Implied` if one of its subschemas allows no other, which the caller must still confirm for the place.
    #[inline(always)]
    pub(super) fn supply(&mut self, goals: &[Goal]) -> Option<(Cow<'a, Supplied>, MarkKind)> {
        if let ([Goal::Holds(node)], true) = (goals, self.making.is_empty()) {
            return self.witness(*node).and_then(|witness| self.lend(witness));
        }
        self.supply_for_several(goals)
    }

    #[inline]
    fn lend(&mut self, witness: &'a Witness) -> Option<(Cow<'a, Supplied>, MarkKind)> {
        self.spend(witness.size)?;
        let kind = match witness {
            Witness { is_only: true, .. } => MarkKind::Implied,
            Witness { is_default: true, .. } => MarkKind::Default,
            _ => MarkKind::Invented,
        };
        Some((Cow::Borrowed(&witness.supplied), kind))
    }

    #[inline(never)]
    fn supply_for_several(&mut self, goals: &[Goal]) -> Option<(Cow<'a, Supplied>, MarkKind)> {
        let table = self.table;
        self.spend(goals.len())?;
        let mut best: Option<&Witness> = None;
        let is_outermost = self.making.is_empty();
        for goal in goals.iter().filter(|_| is_outermost) {
            let Goal::Holds(node) = goal else { continue };
            let witness = self.witness(*node)?;
            let rank = |witness: &Witness| (witness.is_only, witness.is_default, witness.supplied.value.is_null());
            match best.is_none_or(|best| rank(witness) > rank(best)) {
                true if satisfies(table, goals, &witness.supplied.value) => best = Some(witness),
                true if witness.is_only => return None,
                _ => {}
            }
        }
        match best {
            Some(witness) => self.lend(witness),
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
        let size = |class| {
            let sizes =
                goals.iter().map(|goal| if let Goal::Holds(node) = goal { self.table.size(*node, class) } else { 1 });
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
