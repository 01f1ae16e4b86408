//! Says why a value was refused: which keyword, what it expected and what came.

use std::fmt::Write;

use super::replay::string_or_number;
use super::wording::{MOST_LISTED, list, of_scalar, quoted};
use super::{Checker, Demand, NONE, Role, Thread, Tick, accepts};
use crate::base::error::{Error, ErrorKind};
use crate::base::kind::Class;
use crate::base::name::Name;
use crate::base::num::Num;
use crate::schema::{Formula, Gate, Keyword, NodeId, Plan, Scalar, Table, Verdict};
use crate::tape::{Segment, Tape, View, push_token};

/// The token that was refused.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Subject<'a> {
    Key,
    Begun(Class),
    Scalar(Scalar<'a>),
    /// With its spelling.
    Number(Num, &'a str),
    Closed(View<'a>),
}

/// Why a subschema refuses a value.
pub(super) struct Reason {
    node: NodeId,
    /// Empty where it is the subschema as a whole.
    keyword: &'static str,
    expected: String,
    found: String,
    message: String,
}

impl Reason {
    pub(super) fn new(node: NodeId, keyword: &'static str, expected: impl Into<String>, found: impl ToString) -> Self {
        let (expected, found) = (expected.into(), found.to_string());
        Self { node, keyword, message: format!("expected {expected}, found {found}"), expected, found }
    }

    /// Replaces the usual sentence, "expected this, found that".
    pub(super) fn worded(self, message: impl Into<String>) -> Self {
        Self { message: message.into(), ..self }
    }
}

/// The term of a formula that its failure comes down to.
pub(super) struct Culprit {
    pub(super) term: usize,
    in_union: bool,
}

impl Checker {
    /// The error for the token that has just been refused.
    #[cold]
    pub(crate) fn explain(&self, table: &Table, tape: &Tape, subject: Subject<'_>) -> Error {
        if let Some(node) = self.undecided {
            let message = "a pattern passed its limit on backtracking before it could tell whether this text matches";
            let error = Error::new(ErrorKind::Limit, message).with_pointer(tape.path(self.depth()));
            return error.with_keyword(Some("pattern")).with_schema_location(table.location(node));
        }
        let (Reason { node, keyword, expected, found, message }, pointer) = self.reason(table, tape, subject);
        let mut location = table.location(node);
        if !keyword.is_empty() && !location.ends_with("/enum") && !location.ends_with("/const") {
            _ = write!(location, "/{keyword}");
        }
        let keyword = Some(keyword).filter(|keyword| !keyword.is_empty()).or_else(|| table.keyword_above(node));
        Error::new(ErrorKind::Violation, message)
            .with_keyword(keyword)
            .with_mismatch(expected, found)
            .with_pointer(pointer)
            .with_schema_location(location)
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
        let reason =
            |keyword, expected: String, found: &dyn ToString| Reason::new(node, keyword, expected, found.to_string());
        let about_child =
            is_recent && matches!(thread.why, Keyword::Unwanted(_) | Keyword::PropertyNames | Keyword::UniqueItems);
        let reason = match thread.why {
            Keyword::Unwanted(node) if is_recent => unwanted(table, rule, tape.segment(depth), node),
            Keyword::Unwanted(_) | Keyword::Child => return of_earlier_child(table, tape, depth, rule, node),
            Keyword::PropertyNames => {
                let key = tape.open_key(depth).filter(|_| is_recent).map_or("a key that is not".to_owned(), quoted);
                reason("propertyNames", "a key that is an allowed name".to_owned(), &key)
            }
            Keyword::UniqueItems => reason("uniqueItems", "unique items".to_owned(), &"one twice"),
            Keyword::MaxItems => reason("maxItems", format!("at most {} items", table.arrays[rule].max_items), &"more"),
            Keyword::MaxProperties => {
                reason("maxProperties", format!("at most {} members", table.objects[rule].max_properties), &"more")
            }
            Keyword::MinItems => reason("minItems", format!("at least {} items", table.arrays[rule].min_items), &count),
            Keyword::MinProperties => {
                reason("minProperties", format!("at least {} members", table.objects[rule].min_properties), &count)
            }
            Keyword::MinContains => {
                reason("contains", format!("at least {} items that match `contains`", contains().0), &thread.found)
            }
            Keyword::MaxContains => {
                reason("maxContains", format!("at most {} items that match `contains`", contains().1), &"more")
            }
            Keyword::DependentRequired => {
                let (key, needed) = self.unmet_dependency(index, &table.objects[rule]).unwrap_or_default();
                reason("dependentRequired", format!("the member {}", name(needed)), &"the end of the object")
                    .worded(format!("the member {} is missing, which {} requires", name(needed), name(key)))
            }
            _ => {
                let missing = (0..table.objects[rule].required).filter(|&property| !self.has_seen(index, property));
                let missing: Vec<_> = missing.map(name).collect();
                let (noun, verb) = if missing.len() == 1 { ("member", "is") } else { ("members", "are") };
                let missing = list(missing, "and");
                reason("required", format!("the {noun} {missing}"), &"the end of the object")
                    .worded(format!("the required {noun} {missing} {verb} missing"))
            }
        };
        (reason, tape.path(depth - usize::from(!about_child)).to_string())
    }
}

/// For a child of a container with this rule, whose subschema `node` refuses everything.
fn unwanted(table: &Table, rule: usize, child: Segment<'_>, node: NodeId) -> Reason {
    let Segment::Key(key) = child else {
        return Reason::new(node, "", "the end of the array", "another item").worded("no item is allowed here");
    };
    let (rule, allows) = (&table.objects[rule], |node| !table.node(node).refuses_all);
    let named = rule.properties.iter().filter(|property| allows(property.node)).map(|it| quoted(it.name.text()));
    let patterns =
        rule.patterns.iter().filter(|(_, node)| allows(*node)).map(|(pattern, _)| {
            format!("a key that matches {}", quoted(pattern.argument().as_str().unwrap_or_default()))
        });
    let allowed: Vec<_> = named.chain(patterns).take(MOST_LISTED + 1).collect();
    let expected = match rule.additional.is_none_or(allows) {
        true => "another key".to_owned(),
        false if allowed.is_empty() => "an empty object".to_owned(),
        false => list(allowed, "or"),
    };
    let message = format!("the key {} is not allowed here: expected {expected}", quoted(key));
    Reason::new(node, "", expected, quoted(key)).worded(message)
}

/// For a rule that failed on a child some time ago, and has only now been found to apply, as `then` may be.
fn of_earlier_child(table: &Table, tape: &Tape, depth: usize, rule: usize, node: NodeId) -> (Reason, String) {
    let mut pointer = tape.path(depth - 1).to_string();
    let mut demands = Vec::new();
    if let Some(container) = tape.container(depth) {
        let items = container.items().enumerate();
        demands.extend(items.map(|(index, item)| (Segment::Index(index), item, table.arrays[rule].item(index))));
        for (key, value) in container.members() {
            table.objects[rule].each_subschema(Name::new(key), |node| demands.push((Segment::Key(key), value, node)));
        }
    }
    let misfit =
        |node| Reason::new(node, "", "a value that fits the subschema that applies to it", "one that does not");
    let Some((segment, child, node)) = demands.into_iter().find(|&(_, child, node)| !accepts(table, node, child))
    else {
        return (misfit(node), pointer);
    };
    push_token(&mut pointer, segment);
    let reason = match string_or_number(child) {
        _ if table.node(node).refuses_all => unwanted(table, rule, segment, node),
        _ if !table.admits(node, child.class()) => of_scalar(table, &[node], Subject::Begun(child.class())),
        Some(Scalar::Number(number)) => {
            of_scalar(table, &[node], Subject::Number(number, child.as_number_text().unwrap_or_default()))
        }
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
            Reason::new(node, "oneOf", "a value that fits exactly one branch", format!("one that fits {count}"))
        }
        (Some(Gate::Not(_)), _) => Reason::new(node, "not", "another value", "one that the schema excludes"),
        (Some(Gate::Unevaluated(_)), Some((position, value))) => match value.members().nth(position) {
            Some((key, _)) => {
                Reason::new(node, "unevaluatedProperties", "only members that the schema describes", quoted(key))
                    .worded(format!("the member {} is not allowed here", quoted(key)))
            }
            None => Reason::new(
                node,
                "unevaluatedItems",
                "only items that the schema describes",
                format!("one at {position}"),
            )
            .worded(format!("the item at {position} is not allowed here")),
        },
        _ => Reason::new(node, "", "another value", "one that the schema does not allow"),
    }
}
