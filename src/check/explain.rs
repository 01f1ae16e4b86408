//! Says why a value was refused: which keyword, what it expected and what came.

use std::fmt::Write;

use super::replay::string_or_number;
use super::wording::{list, of_scalar, quoted};
use super::{Checker, Demand, NONE, Role, Thread, Tick, accepts};
use crate::base::error::{Error, ErrorKind};
use crate::base::kind::Class;
use crate::base::name::Name;
use crate::schema::{Formula, Gate, Keyword, NodeId, Plan, Scalar, Table, Verdict};
use crate::tape::{Segment, Tape, View, push_token};

/// The token that was refused.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Subject<'a> {
    Key,
    Begun(Class),
    Scalar(Scalar<'a>),
    Closed(View<'a>),
}

/// A message, and the subschema and keyword that it is about.
pub(super) struct Reason(pub(super) String, pub(super) NodeId, pub(super) &'static str);

/// The term of a formula that its failure comes down to.
pub(super) struct Culprit {
    pub(super) term: usize,
    in_union: bool,
}

impl Checker {
    /// The error for the token that has just been refused.
    #[cold]
    pub(crate) fn explain(&self, table: &Table, tape: &Tape, subject: Subject<'_>) -> Error {
        let (Reason(message, node, keyword), pointer) = self.reason(table, tape, subject);
        let mut location = table.location(node);
        if !keyword.is_empty() && !location.ends_with("/enum") && !location.ends_with("/const") {
            _ = write!(location, "/{keyword}");
        }
        Error::new(ErrorKind::Violation, message).with_pointer(pointer).with_schema_location(location)
    }

    /// Follows the failure down from the root. Also returns the pointer of the value that it is about.
    fn reason(&self, table: &Table, tape: &Tape, subject: Subject<'_>) -> (Reason, String) {
        let (mut depth, mut thread, mut in_union) = (0, 0, false);
        loop {
            let failed = |demand: &&Demand| demand.role == Role::Binding && demand.verdict == Verdict::Fail;
            let demand = self.demands_of(depth, thread).iter().find(failed);
            let Thread { why, failed: when, .. } = self.threads[thread];
            let Some(demand) = demand.filter(|_| why == Keyword::Child && when == self.tick) else {
                return self.of_thread(table, tape, depth, thread);
            };
            if demand.threads == NONE {
                let rivals =
                    self.demands(depth).iter().filter(|other| in_union && failed(other) && other.failed == self.tick);
                let nodes: Vec<_> = [demand].into_iter().chain(rivals).map(|demand| demand.node).collect();
                return (of_scalar(table, &nodes, subject), tape.path(depth).to_string());
            }
            (depth, thread) = (depth + 1, demand.threads as usize);
            let Plan::Formula(id) = table.plan(demand.node, self.class_at(depth)) else { continue };
            let (formula, threads) = (&table.formulas[id as usize], &self.threads[thread..]);
            let closed =
                if let (Subject::Closed(value), true) = (subject, depth == self.depth()) { Some(value) } else { None };
            let verdict =
                |at: usize, _| if closed.is_some() { threads[at].is_live().into() } else { threads[at].verdict() };
            let mut unevaluated = None;
            let verdicts = formula.evaluate(verdict, |terms, verdicts| {
                let Some(value) = closed else { return Verdict::Pending };
                let child = self.unevaluated_child(table, formula, thread, terms, verdicts, value);
                unevaluated = child.map(|position| (position, value)).or(unevaluated);
                child.is_none().into()
            });
            let culprit = culprit(formula, &verdicts, |at| (threads[at].failed, threads[at].seen.count_ones()));
            if culprit.term >= formula.rules.len() {
                return (of_gate(formula, culprit.term, &verdicts, unevaluated), tape.path(depth - 1).to_string());
            }
            (thread, in_union) = (thread + culprit.term, in_union | culprit.in_union);
        }
    }

    fn of_thread(&self, table: &Table, tape: &Tape, depth: usize, index: usize) -> (Reason, String) {
        let (thread, count) = (&self.threads[index], self.frame(depth).begun);
        let rule = thread.rule as usize;
        let is_array = self.class_at(depth) == Class::Array;
        let node = if is_array { table.arrays[rule].node } else { table.objects[rule].node };
        let name = |property: usize| quoted(table.objects[rule].properties[property].name.text());
        let is_recent = thread.failed == self.tick;
        let contains = || table.arrays[rule].contains.map_or((0, 0), |contains| (contains.min, contains.max));
        let (keyword, message, about_child) = match thread.why {
            Keyword::Unwanted(node) if is_recent => {
                return (unwanted(tape.segment(depth), node), tape.path(depth).to_string());
            }
            Keyword::Unwanted(_) | Keyword::Child => return of_earlier_child(table, tape, depth, rule, node),
            Keyword::PropertyNames => {
                ("propertyNames", "found a key that is not an allowed name".to_owned(), is_recent)
            }
            Keyword::UniqueItems => ("uniqueItems", "expected unique items, found one twice".to_owned(), is_recent),
            Keyword::MaxItems => {
                ("maxItems", format!("expected at most {} items, found more", table.arrays[rule].max_items), false)
            }
            Keyword::MaxProperties => (
                "maxProperties",
                format!("expected at most {} members, found more", table.objects[rule].max_properties),
                false,
            ),
            Keyword::MinItems => {
                ("minItems", format!("expected at least {} items, found {count}", table.arrays[rule].min_items), false)
            }
            Keyword::MinProperties => {
                let least = table.objects[rule].min_properties;
                ("minProperties", format!("expected at least {least} members, found {count}"), false)
            }
            Keyword::MinContains => (
                "contains",
                format!("expected at least {} items that match `contains`, found {}", contains().0, thread.found),
                false,
            ),
            Keyword::MaxContains => (
                "maxContains",
                format!("expected at most {} items that match `contains`, found more", contains().1),
                false,
            ),
            Keyword::DependentRequired => {
                let (key, needed) = self.unmet_dependency(index, &table.objects[rule]).unwrap_or_default();
                (
                    "dependentRequired",
                    format!("the member {} is missing, which {} requires", name(needed), name(key)),
                    false,
                )
            }
            _ => {
                let missing = (0..table.objects[rule].required).filter(|&property| !self.has_seen(index, property));
                let missing: Vec<_> = missing.map(name).collect();
                let (noun, verb) = if missing.len() == 1 { ("member", "is") } else { ("members", "are") };
                ("required", format!("the required {noun} {} {verb} missing", list(missing, "and")), false)
            }
        };
        (Reason(message, node, keyword), tape.path(depth - usize::from(!about_child)).to_string())
    }
}

fn unwanted(child: Segment<'_>, node: NodeId) -> Reason {
    match child {
        Segment::Key(key) => Reason(format!("the key {} is not allowed here", quoted(key)), node, ""),
        Segment::Index(_) => Reason("no item is allowed here".to_owned(), node, ""),
    }
}

/// For a rule that failed on a child some time ago, and has only now been found to apply, as `then` may be.
fn of_earlier_child(table: &Table, tape: &Tape, depth: usize, rule: usize, node: NodeId) -> (Reason, String) {
    let mut pointer = tape.path(depth - 1).to_string();
    let mut demands = Vec::new();
    if let Some(container) = tape.container(depth) {
        let items = container.items().enumerate();
        demands.extend(items.map(|(index, item)| (Segment::Index(index), item, table.arrays[rule].item(index))));
        for (key, value) in container.members() {
            table.objects[rule]
                .each_subschema(table, Name::new(key), |node| demands.push((Segment::Key(key), value, node)));
        }
    }
    let misfit = |node| Reason("the value does not fit the subschema that applies to it".to_owned(), node, "");
    let Some((segment, child, node)) = demands.into_iter().find(|&(_, child, node)| !accepts(table, node, child))
    else {
        return (misfit(node), pointer);
    };
    push_token(&mut pointer, segment);
    let reason = match string_or_number(child) {
        _ if table.node(node).refuses_all => unwanted(segment, node),
        _ if !table.admits(node, child.class()) => of_scalar(table, &[node], Subject::Begun(child.class())),
        Some(scalar) => of_scalar(table, &[node], Subject::Scalar(scalar)),
        None => misfit(node),
    };
    (reason, pointer)
}

/// In a union, the branch that got furthest by `progress` is to blame.
pub(super) fn culprit(formula: &Formula, verdicts: &[Verdict], progress: impl Fn(usize) -> (Tick, u32)) -> Culprit {
    let mut culprits: Vec<Culprit> = Vec::with_capacity(verdicts.len());
    for term in 0..verdicts.len() {
        let rank = |input: &&usize| {
            Some(culprits[**input].term).map(|at| if at < formula.rules.len() { progress(at) } else { (0, 0) })
        };
        let failed = |inputs: &'_ [usize]| {
            inputs.iter().filter(|&&input| verdicts[input] == Verdict::Fail).copied().collect::<Vec<_>>()
        };
        let (input, is_union) = match formula.gate(term) {
            Some(Gate::Any(inputs) | Gate::One(inputs)) if failed(inputs).len() == inputs.len() => {
                (inputs.iter().rev().max_by_key(rank).copied(), true)
            }
            Some(Gate::All(inputs)) => (failed(inputs).iter().min_by_key(rank).copied(), false),
            Some(Gate::If([condition, _, otherwise])) if verdicts[*condition] == Verdict::Fail => {
                (Some(*otherwise), false)
            }
            Some(Gate::If([_, then, _])) => (Some(*then), false),
            Some(Gate::Unevaluated([rest, _])) => (failed(&[*rest]).pop(), false),
            _ => (None, false),
        };
        let culprit = input.map_or(Culprit { term, in_union: false }, |input| Culprit {
            term: culprits[input].term,
            in_union: is_union | culprits[input].in_union,
        });
        culprits.push(culprit);
    }
    culprits.swap_remove(formula.result())
}

pub(super) fn of_gate(
    formula: &Formula,
    term: usize,
    verdicts: &[Verdict],
    unevaluated: Option<(usize, View<'_>)>,
) -> Reason {
    let node = formula.nodes[term - formula.rules.len()];
    match (formula.gate(term), unevaluated) {
        (Some(Gate::One(inputs)), _) => {
            let count = inputs.iter().filter(|&&input| verdicts[input] == Verdict::Pass).count();
            Reason(format!("expected a value that fits exactly one branch, found one that fits {count}"), node, "oneOf")
        }
        (Some(Gate::Not(_)), _) => Reason("found a value that the schema excludes".to_owned(), node, "not"),
        (Some(Gate::Unevaluated(_)), Some((position, value))) => match value.members().nth(position) {
            Some((key, _)) => {
                Reason(format!("the member {} is not allowed here", quoted(key)), node, "unevaluatedProperties")
            }
            None => Reason(format!("the item at {position} is not allowed here"), node, "unevaluatedItems"),
        },
        _ => Reason("the schema allows no such value here".to_owned(), node, ""),
    }
}
