//! What a refusal is put together from, and which part of a formula is to blame for one.

use super::records::Tick;
use crate::base::kind::Class;
use crate::base::num::Num;
use crate::schema::{Formula, Gate, NodeId, Scalar, Verdict};
use crate::tape::{Quoted, View};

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
    pub(super) node: NodeId,
    /// Empty where it is the subschema as a whole.
    pub(super) keyword: &'static str,
    pub(super) expected: String,
    pub(super) found: String,
    pub(super) message: String,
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
    pub(super) in_union: bool,
}

/// In a union, the branch that got furthest by `progress` is to blame.
pub(super) fn culprit(formula: &Formula, verdicts: &[Verdict], progress: impl Fn(usize) -> (Tick, u32)) -> Culprit {
    let mut culprits: Vec<Culprit> = Vec::with_capacity(verdicts.len());
    for term in 0..verdicts.len() {
        let rank = |input: &&usize| {
            Some(culprits[**input].term).map(|at| if at < formula.clauses.len() { progress(at) } else { (0, 0) })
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
    let node = formula.nodes[term - formula.clauses.len()];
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

/// So many keys or values are named, which is enough for a model to correct itself under most schemas.
pub(super) const MOST_LISTED: usize = 24;

pub(super) fn list(mut words: Vec<String>, conjunction: &str) -> String {
    if words.len() > MOST_LISTED {
        words.truncate(MOST_LISTED);
        words.push("others".to_owned());
    }
    let last = words.pop().unwrap_or_default();
    if words.is_empty() { last } else { format!("{} {conjunction} {last}", words.join(", ")) }
}

pub(super) fn quoted(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((end, _)) => format!("{}...", Quoted(&text[..end])),
        None => Quoted(text).to_string(),
    }
}
