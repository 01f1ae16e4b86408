//! How the verdicts of clauses combine, in a logic with a third value for what is not known yet.

use smallvec::SmallVec;

use super::ids::{ClauseId, NodeId, Verdict};

/// The verdict of each term of a formula.
pub(crate) type Verdicts = SmallVec<[Verdict; 64]>;

/// An operator over terms.
#[derive(Debug, Clone)]
pub(crate) enum Gate<T = usize> {
    Constant(bool),
    All(Box<[T]>),
    Any(Box<[T]>),
    One(Box<[T]>),
    Not(T),
    /// The condition, `then` and `else`.
    If([T; 3]),
    /// The rest of a subschema, and its clause that has `unevaluatedProperties` or `unevaluatedItems`.
    Unevaluated([T; 2]),
}

impl<T> Gate<T> {
    pub(crate) fn inputs(&self) -> &[T] {
        match self {
            Self::Constant(_) => &[],
            Self::All(terms) | Self::Any(terms) | Self::One(terms) => terms,
            Self::Not(term) => std::slice::from_ref(term),
            Self::If(terms) => terms,
            Self::Unevaluated(terms) => terms,
        }
    }

    pub(super) fn map<U>(&self, mut map: impl FnMut(&T) -> U) -> Gate<U> {
        match self {
            Self::Constant(holds) => Gate::Constant(*holds),
            Self::All(terms) => Gate::All(terms.iter().map(map).collect()),
            Self::Any(terms) => Gate::Any(terms.iter().map(map).collect()),
            Self::One(terms) => Gate::One(terms.iter().map(map).collect()),
            Self::Not(term) => Gate::Not(map(term)),
            Self::If(terms) => Gate::If(terms.each_ref().map(map)),
            Self::Unevaluated(terms) => Gate::Unevaluated(terms.each_ref().map(map)),
        }
    }
}

/// Its terms are the clauses and then the gates. A gate reads only earlier terms, and the last is the result.
/// A subschema that is reached twice is one term, so nothing grows exponentially.
#[derive(Debug, Clone)]
pub(crate) struct Formula {
    pub(crate) clauses: Box<[ClauseId]>,
    pub(crate) gates: Box<[Gate]>,
    /// The subschema that each gate comes from.
    pub(crate) nodes: Box<[NodeId]>,
    /// Whether it is one `anyOf` or `oneOf` over all its clauses, each once.
    pub(crate) is_flat: bool,
}

impl Formula {
    pub(crate) fn result(&self) -> usize {
        self.clauses.len() + self.gates.len() - 1
    }

    /// `None` for a term that is a clause.
    #[inline]
    pub(crate) fn gate(&self, term: usize) -> Option<&Gate> {
        self.gates.get(term.checked_sub(self.clauses.len())?)
    }

    /// The verdict of every term. `clause` judges a clause by its term; `covered` judges an `Unevaluated` gate whose
    /// first
    /// input has passed.
    #[inline]
    pub(crate) fn evaluate(
        &self,
        mut clause: impl FnMut(usize, ClauseId) -> Verdict,
        mut covered: impl FnMut([usize; 2], &[Verdict]) -> Verdict,
    ) -> Verdicts {
        let mut all = Verdicts::from_elem(Verdict::Pending, self.clauses.len() + self.gates.len());
        let verdicts = all.as_mut_slice();
        for (term, &id) in self.clauses.iter().enumerate() {
            verdicts[term] = clause(term, id);
        }
        for (term, gate) in (self.clauses.len()..).zip(&self.gates) {
            verdicts[term] = match *gate {
                Gate::Constant(holds) => holds.into(),
                Gate::All(ref terms) => terms.iter().fold(Verdict::Pass, |all, &term| all.min(verdicts[term])),
                Gate::Any(ref terms) => terms.iter().fold(Verdict::Fail, |any, &term| any.max(verdicts[term])),
                Gate::One(ref terms) => {
                    let count = |verdict| terms.iter().filter(|&&term| verdicts[term] == verdict).count();
                    match (count(Verdict::Pass), count(Verdict::Pending)) {
                        (0, 0) | (2.., _) => Verdict::Fail,
                        (1, 0) => Verdict::Pass,
                        _ => Verdict::Pending,
                    }
                }
                Gate::Not(input) => !verdicts[input],
                Gate::If([condition, then, otherwise]) => match verdicts[condition] {
                    Verdict::Pass => verdicts[then],
                    Verdict::Fail => verdicts[otherwise],
                    Verdict::Pending if verdicts[then] == verdicts[otherwise] => verdicts[then],
                    Verdict::Pending => Verdict::Pending,
                },
                Gate::Unevaluated(terms) if verdicts[terms[0]] == Verdict::Pass => covered(terms, verdicts),
                Gate::Unevaluated([rest, _]) => verdicts[rest],
            };
        }
        all
    }

    /// The terms under a passing one whose annotations count, itself included.
    pub(crate) fn passing_under(&self, top: usize, verdicts: &[Verdict]) -> Vec<usize> {
        let mut counts = vec![false; top + 1];
        counts[top] = true;
        for term in (0..=top).rev() {
            let inputs = match self.gate(term) {
                _ if !counts[term] => continue,
                None | Some(Gate::Not(_)) => continue,
                Some(&Gate::If([condition, then, _])) if verdicts[condition] == Verdict::Pass => &[condition, then][..],
                Some(&Gate::If([_, _, otherwise])) => &[otherwise][..],
                Some(gate) => gate.inputs(),
            };
            inputs.iter().for_each(|&input| counts[input] |= verdicts[input] == Verdict::Pass);
        }
        (0..=top).filter(|&term| counts[term]).collect()
    }

    #[inline(never)]
    pub(super) fn verdict(&self, clause: impl FnMut(usize, ClauseId) -> Verdict) -> Verdict {
        self.evaluate(clause, |_, _| Verdict::Pending)[self.result()]
    }
}
