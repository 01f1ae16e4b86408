//! What every valid continuation has in common. Each answer errs towards "there may be another".

use serde_json::Value;

use super::Solver;
use super::open::Open;
use crate::base::kind::Class;
use crate::base::name::Name;
use crate::base::num::Num;
use crate::check::{Checker, Role};
use crate::schema::{NodeId, NumberRule, Plan, RuleId, Scalar, Table, Verdict, Whole};
use crate::tape::Segment;

fn possible(may_hold: bool) -> Verdict {
    if may_hold { Verdict::Pending } else { Verdict::Fail }
}

/// Whether a subschema may allow some value other than `value`.
pub(super) fn admits_other(table: &Table, node: NodeId, value: &Value) -> bool {
    Class::ALL.into_iter().any(|class| match Class::of(value) == class {
        false => table.admits(node, class),
        true if class <= Class::True => false,
        true => {
            table.evaluate(table.plan(node, class), |_, rule| possible(rule_admits_other(table, rule, value)))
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
        (Plan::Rule(rule), Class::String) => table.strings[rule as usize].choices.as_ref().is_some_and(|choices| {
            choices.len() <= FEW && choices.iter().all(|choice| refuses(Scalar::String(choice.as_name())))
        }),
        (Plan::Rule(rule), Class::Number) => table.numbers[rule as usize].choices.as_ref().is_some_and(|choices| {
            choices.len() <= FEW && choices.iter().all(|&choice| refuses(Scalar::Number(choice)))
        }),
        _ => false,
    })
}

fn rule_admits_other(table: &Table, rule: RuleId, value: &Value) -> bool {
    let rule = rule as usize;
    match value {
        Value::Null | Value::Bool(_) => false,
        Value::Number(number) => Num::of(number).is_none_or(|number| has_other_number(&table.numbers[rule], number)),
        Value::String(text) => match &table.strings[rule].choices {
            Some(choices) => choices.iter().any(|choice| choice.text() != text),
            None => table.strings[rule].max_length > 0 || !text.is_empty(),
        },
        Value::Array(items) => {
            let rule = &table.arrays[rule];
            let is_closed = rule.max_items <= items.len() || table.node(rule.item(items.len())).refuses_all;
            !is_closed
                || rule.min_items < items.len()
                || items.iter().enumerate().any(|(index, item)| admits_other(table, rule.item(index), item))
        }
        Value::Object(members) => {
            let rule = &table.objects[rule];
            let refuses = |node| table.node(node).refuses_all;
            let (required, optional) = rule.properties.split_at(rule.required);
            let is_closed = rule.additional.is_some_and(refuses) && rule.patterns.is_empty();
            !(rule.max_properties <= rule.required
                || (is_closed && optional.iter().all(|property| refuses(property.node))))
                || required.len() != members.len()
                || required
                    .iter()
                    .any(|it| members.get(it.name.text()).is_none_or(|value| admits_other(table, it.node, value)))
        }
    }
}

fn has_other_number(rule: &NumberRule, number: Num) -> bool {
    // Whether the bound leaves no room beside the number.
    let pins = |bound: Option<crate::schema::Bound>| {
        bound.is_some_and(|bound| {
            let gap = (bound.value.as_f64() - number.as_f64()).abs();
            let is_exact = number.as_f64().abs() < 1e15;
            bound.value == number
                || (rule.whole != Whole::No && is_exact && (gap < 1.0 || (gap == 1.0 && bound.exclusive)))
        })
    };
    match &rule.choices {
        Some(choices) => choices.iter().any(|choice| *choice != number),
        None => !(pins(rule.minimum) && pins(rule.maximum)),
    }
}

impl Open<'_, '_> {
    /// Whether every valid continuation has `value` as this child of the container.
    pub(super) fn implies(&self, solver: &mut Solver<'_>, child: Segment<'_>, value: &Value) -> bool {
        let (table, checker) = (solver.table, self.cutoff.checker);
        checker.would_refuse(table, self.depth, |thread| {
            let rule = checker.thread(thread).rule as usize;
            let required = match child {
                _ if self.depth == 0 => Some(NodeId::ROOT),
                Segment::Index(index) => {
                    Some(&table.arrays[rule]).filter(|rule| index < rule.min_items).map(|rule| rule.item(index))
                }
                Segment::Key(key) => {
                    let (rule, key) = (&table.objects[rule], Name::new(key));
                    let is_due = |&property: &usize| property < rule.required || checker.has_seen(thread, property);
                    rule.find(key, key.hash()).filter(is_due).map(|property| rule.properties[property].node)
                }
            };
            let only = required.and_then(|node| solver.witness(node)).filter(|witness| witness.is_only);
            only.is_some_and(|only| jsonschema::json::cmp::equal(&only.supplied.value, value))
        })
    }
}

/// How many of the strings that the schema lists an open string can still become.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Fits {
    /// It can become a string that is not listed.
    Free,
    One,
    Several,
}

#[inline]
pub(super) fn fits(table: &Table, checker: &Checker, depth: usize, text: &str) -> Fits {
    if checker.may_be_listed() { fits_listed(table, checker, depth, text) } else { Fits::Free }
}

fn fits_listed(table: &Table, checker: &Checker, depth: usize, text: &str) -> Fits {
    let pending = checker.demands(depth).iter().filter(|demand| demand.verdict == Verdict::Pending);
    let plans = pending.map(|demand| &table.node(demand.node).plans[Class::String as usize]);
    let rules = plans.flat_map(|plan| table.rules(plan));
    let mut listed = rules.filter_map(|&rule| table.strings[rule as usize].fits(text)).flatten().peekable();
    let is_free = |rule: RuleId| {
        let prefix = table.check_rule(rule, Scalar::Prefix(Name::new(text)), &mut Default::default());
        possible(table.strings[rule as usize].choices.is_none() && prefix.is_ok())
    };
    if listed.peek().is_none() || !rules_out(table, checker, depth, Class::String, is_free) {
        return Fits::Free;
    }
    let is_allowed = |choice: &&crate::base::name::NameBuf| {
        let check = |rule| table.check_rule(rule, Scalar::String(choice.as_name()), &mut Default::default());
        !rules_out(table, checker, depth, Class::String, |rule| check(rule).unwrap_or(Verdict::Fail))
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
    let other = |rule: RuleId| possible(has_other_number(&table.numbers[rule as usize], number));
    let is_pinned = |demand: &crate::check::Demand| {
        table.evaluate(table.plan(demand.node, Class::Number), |_, rule| other(rule)) == Verdict::Fail
    };
    checker.demands(depth).iter().any(is_pinned) && rules_out(table, checker, depth, Class::Number, other)
}

/// Whether the root would fail if the rules on the open scalar had these verdicts.
fn rules_out(
    table: &Table,
    checker: &Checker,
    depth: usize,
    class: Class,
    verdict: impl Fn(RuleId) -> Verdict,
) -> bool {
    checker.would_refuse(table, depth, |thread| {
        let mut binding = checker.demands_of(depth, thread).iter().filter(|demand| demand.role == Role::Binding);
        binding.any(|demand| table.evaluate(table.plan(demand.node, class), |_, rule| verdict(rule)) == Verdict::Fail)
    })
}
