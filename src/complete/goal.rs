//! What the search asks of a value, and whether a given value is so.

use std::rc::Rc;
use std::sync::Arc;

use serde_json::Value;
use smallvec::SmallVec;

use crate::base::kind::Class;
use crate::base::num::Num;
use crate::check;
use crate::schema::{Delegate, NodeId, Plan, Scalar, Table, Verdict};
use crate::tape::Tape;

/// Something that a value must be or do.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum Goal {
    Holds(NodeId),
    Fails(NodeId),
    Differs(Rc<Value>),
    Is(Class),
    /// A string that passes this delegate.
    Matches(Arc<Delegate>),
}

pub(super) type Goals = SmallVec<[Goal; 2]>;

/// Adds a goal, unless every value meets it or it is there already.
#[inline]
pub(super) fn add_goal(table: &Table, goals: &mut Goals, goal: Goal) {
    let is_trivial = match goal {
        Goal::Holds(node) => table.node(node).accepts_all && table.default_of(node).is_none(),
        Goal::Fails(node) => table.node(node).refuses_all,
        _ => false,
    };
    if !is_trivial && (matches!(goal, Goal::Differs(_)) || !goals.contains(&goal)) {
        goals.push(goal);
    }
}

/// Whether a value of this class may meet the goals.
pub(super) fn admits(table: &Table, goals: &[Goal], class: Class) -> bool {
    goals.iter().all(|goal| match *goal {
        Goal::Holds(node) => table.admits(node, class),
        Goal::Fails(node) => table.plan(node, class) != Plan::Always,
        Goal::Differs(ref value) => class > Class::True || Class::of(value) != class,
        Goal::Is(wanted) => class == wanted,
        Goal::Matches(_) => class == Class::String,
    })
}

/// The values that a value of this class must differ from.
pub(super) fn shunned(goals: &[Goal], class: Class) -> impl Iterator<Item = &Value> {
    goals.iter().filter_map(move |goal| match goal {
        Goal::Differs(value) if Class::of(value) == class => Some(&**value),
        _ => None,
    })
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
        (Goal::Differs(other), Scalar::Number(number)) => other.as_number().and_then(Num::of) != Some(number),
        (Goal::Matches(pattern), Scalar::String(text)) => pattern.test(text.text()) == Verdict::Pass,
        _ => admits(table, std::slice::from_ref(goal), scalar.class()),
    })
}
