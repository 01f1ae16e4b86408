//! What every valid continuation has in common. Each answer errs towards "there may be another".

use serde_json::Value;

use super::cutoff::Fits;
use crate::base::kind::Class;
use crate::base::name::{Name, NameBuf};
use crate::base::num::Num;
use crate::check::{Checker, Demand, Role};
use crate::schema::{Bound, ClauseId, Integers, NodeId, NumberClause, Plan, Scalar, Table, Verdict};

fn possible(may_hold: bool) -> Verdict {
    if may_hold { Verdict::Pending } else { Verdict::Fail }
}

/// Whether a subschema may allow some value other than `value`.
pub(super) fn admits_other(table: &Table, node: NodeId, value: &Value) -> bool {
    Class::ALL.into_iter().any(|class| match Class::of(value) == class {
        false => table.admits(node, class),
        true if class <= Class::True => false,
        true => {
            table.evaluate(table.plan(node, class), |_, clause| possible(clause_admits_other(table, clause, value)))
                != Verdict::Fail
        }
    })
}

/// Whether the types of a subschema, and the few values that it lists, show that `other` refuses all that it allows.
pub(super) fn are_disjoint(table: &Table, node: NodeId, other: NodeId) -> bool {
    const FEW: usize = 64;
    let refuses = |scalar| table.verdict(other, scalar) == Verdict::Fail;
    Class::ALL.into_iter().all(|class| match (table.plan(node, class), class) {
        _ if !table.admits(node, class) || !table.admits(other, class) => true,
        (Plan::Clause(clause), Class::String) => {
            table.strings[clause as usize].choices.as_ref().is_some_and(|choices| {
                choices.len() <= FEW && choices.iter().all(|choice| refuses(Scalar::String(choice.as_name())))
            })
        }
        (Plan::Clause(clause), Class::Number) => {
            table.numbers[clause as usize].choices.as_ref().is_some_and(|choices| {
                choices.len() <= FEW && choices.iter().all(|&choice| refuses(Scalar::Number(choice)))
            })
        }
        _ => false,
    })
}

fn clause_admits_other(table: &Table, clause: ClauseId, value: &Value) -> bool {
    let clause = clause as usize;
    match value {
        Value::Null | Value::Bool(_) => false,
        Value::Number(number) => Num::of(number).is_none_or(|number| has_other_number(&table.numbers[clause], number)),
        Value::String(text) => match &table.strings[clause].choices {
            Some(choices) => choices.iter().any(|choice| choice.text() != text),
            None => table.strings[clause].max_length > 0 || !text.is_empty(),
        },
        Value::Array(items) => {
            let clause = &table.arrays[clause];
            let is_closed = clause.max_items <= items.len() || table.node(clause.item(items.len())).refuses_all;
            !is_closed
                || clause.min_items < items.len()
                || items.iter().enumerate().any(|(index, item)| admits_other(table, clause.item(index), item))
        }
        Value::Object(members) => {
            let clause = &table.objects[clause];
            let refuses = |node| table.node(node).refuses_all;
            let (required, optional) = clause.properties.split_at(clause.required);
            let is_closed = clause.additional.is_some_and(refuses) && clause.patterns.is_empty();
            !(clause.max_properties <= clause.required
                || (is_closed && optional.iter().all(|property| refuses(property.node))))
                || required.len() != members.len()
                || required
                    .iter()
                    .any(|it| members.get(it.name.text()).is_none_or(|value| admits_other(table, it.node, value)))
        }
    }
}

fn has_other_number(clause: &NumberClause, number: Num) -> bool {
    // Whether the bound leaves no room beside the number.
    let pins = |bound: Option<Bound>| {
        bound.is_some_and(|bound| {
            let gap = (bound.value.as_f64() - number.as_f64()).abs();
            let is_exact = number.as_f64().abs() < 1e15;
            bound.value == number
                || (clause.integers != Integers::No && is_exact && (gap < 1.0 || (gap == 1.0 && bound.exclusive)))
        })
    };
    match &clause.choices {
        Some(choices) => choices.iter().any(|choice| *choice != number),
        None => !(pins(clause.minimum) && pins(clause.maximum)),
    }
}

#[inline]
pub(super) fn fits(table: &Table, checker: &Checker, depth: usize, text: &str) -> Fits {
    if checker.may_be_listed() { fits_listed(table, checker, depth, text) } else { Fits::Free }
}

fn fits_listed(table: &Table, checker: &Checker, depth: usize, text: &str) -> Fits {
    let pending = checker.demands(depth).iter().filter(|demand| demand.verdict == Verdict::Pending);
    let plans = pending.map(|demand| &table.node(demand.node).plans[Class::String as usize]);
    let clauses = plans.flat_map(|plan| table.clauses(plan));
    let mut listed = clauses.filter_map(|&clause| table.strings[clause as usize].fits(text)).flatten().peekable();
    let is_free = |clause: ClauseId| {
        let prefix = table.check_clause(clause, Scalar::Prefix(Name::new(text)), &mut Default::default());
        possible(table.strings[clause as usize].choices.is_none() && prefix.is_ok())
    };
    if listed.peek().is_none() || !rules_out(table, checker, depth, Class::String, is_free) {
        return Fits::Free;
    }
    let is_allowed = |choice: &&NameBuf| {
        let check = |clause| table.check_clause(clause, Scalar::String(choice.as_name()), &mut Default::default());
        !rules_out(table, checker, depth, Class::String, |clause| check(clause).unwrap_or(Verdict::Fail))
    };
    let first = listed.clone().next().map(|choice| choice.text());
    if listed.clone().all(|choice| Some(choice.text()) == first) {
        return Fits::One;
    }
    let first = listed.find(is_allowed).map(|choice| choice.text());
    if listed.any(|choice| Some(choice.text()) != first && is_allowed(&choice)) { Fits::Several } else { Fits::One }
}

/// Whether every valid continuation of the open number is `number`.
pub(super) fn is_only_number(table: &Table, checker: &Checker, depth: usize, number: Num) -> bool {
    let other = |clause: ClauseId| possible(has_other_number(&table.numbers[clause as usize], number));
    let is_pinned = |demand: &Demand| {
        table.evaluate(table.plan(demand.node, Class::Number), |_, clause| other(clause)) == Verdict::Fail
    };
    checker.demands(depth).iter().any(is_pinned) && rules_out(table, checker, depth, Class::Number, other)
}

/// Whether the root would fail if the clauses on the open scalar had these verdicts.
fn rules_out(
    table: &Table,
    checker: &Checker,
    depth: usize,
    class: Class,
    verdict: impl Fn(ClauseId) -> Verdict,
) -> bool {
    checker.would_refuse(table, depth, |branch| {
        let mut binding = checker.demands_of(depth, branch).iter().filter(|demand| demand.role == Role::Binding);
        binding
            .any(|demand| table.evaluate(table.plan(demand.node, class), |_, clause| verdict(clause)) == Verdict::Fail)
    })
}
