//! Picks a way through unions, negations and conditionals: the clauses that shall hold, and those that shall fail.

use smallvec::SmallVec;

use super::cache::Cache;
use super::choices::Choices;
use super::goal::Goal;
use super::size::UNSATISFIABLE;
use super::solver::Solver;
use super::stray::Stray;
use crate::base::kind::Class;
use crate::base::name::Name;
use crate::check::Checker;
use crate::schema::{ClauseId, Formula, Gate, Plan, Progress, Scalar, Table, Verdict, Verdicts};

/// What has arrived of the value.
#[derive(Clone, Copy)]
pub(super) enum Known<'c> {
    Nothing,
    Prefix(Name<'c>, Progress),
    /// It is the open container at this depth. The flag tells whether a child of it is open.
    Open(&'c Checker, usize, bool),
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Pick {
    pub(super) clause: usize,
    /// Its branch, on an open container.
    pub(super) branch: Option<usize>,
    /// A bit for each of the selection's scopes in which its annotations count.
    pub(super) scopes: u32,
}

#[derive(Debug, Default)]
pub(super) struct Selection {
    pub(super) holding: SmallVec<[Pick; 2]>,
    pub(super) failing: SmallVec<[Pick; 2]>,
    /// The clauses whose `unevaluated*` applies, each with only the bit of its scope.
    pub(super) scopes: Vec<Pick>,
    pub(super) strays: Vec<Stray>,
    /// The scopes within which a nested `unevaluated*` evaluates every child.
    covered: u32,
    /// How many of the failing clauses come from earlier goals. One goal names no clause twice.
    earlier: usize,
}

impl Selection {
    /// The clauses whose `unevaluated*` applies, each with those that can evaluate a child for it.
    pub(super) fn open_scopes(&self) -> impl Iterator<Item = (Pick, impl Iterator<Item = Pick> + Clone)> {
        let open = self.scopes.iter().filter(|own| own.scopes & self.covered == 0);
        open.map(|own| (*own, self.holding.iter().copied().filter(|pick| pick.scopes & own.scopes != 0)))
    }

    #[inline]
    fn add(&mut self, pick: Pick, holds: bool) -> Option<()> {
        let (same, opposite) =
            if holds { (&mut self.holding, &self.failing) } else { (&mut self.failing, &self.holding) };
        let known = if holds { same.len() } else { self.earlier };
        match same[..known].iter_mut().find(|other| other.clause == pick.clause) {
            Some(other) => other.scopes |= pick.scopes,
            None => same.push(pick),
        }
        opposite.iter().all(|other| other.clause != pick.clause).then_some(())
    }
}

impl Known<'_> {
    /// The verdict of a clause by all that has arrived.
    #[inline]
    fn verdict(self, table: &Table, clause: ClauseId, branch: Option<usize>, holds: bool) -> Verdict {
        match (self, branch) {
            (Self::Prefix(text, mut progress), _) => {
                table.check_clause(clause, Scalar::Prefix(text), &mut progress).unwrap_or(Verdict::Fail)
            }
            (Self::Open(checker, ..), Some(branch)) if !checker.branch(branch).is_live() => Verdict::Fail,
            (Self::Open(checker, depth, has_child), Some(branch))
                if !holds && checker.is_met(table, depth, branch) && !(has_child && checker.has_unrecorded(depth)) =>
            {
                Verdict::Pass
            }
            _ => Verdict::Pending,
        }
    }

    /// Whether a clause that has failed stays so even if the open child is dropped.
    #[inline]
    fn is_settled(self, branch: Option<usize>) -> bool {
        match (self, branch) {
            (Self::Open(checker, depth, true), Some(branch)) => checker.failed_before_child(depth, branch),
            _ => true,
        }
    }
}

impl Solver<'_> {
    #[inline]
    pub(super) fn select(
        &mut self,
        goals: &[Goal],
        class: Class,
        known: Known<'_>,
        choices: &mut Choices,
    ) -> Option<Selection> {
        let mut selection = Selection::default();
        for goal in goals {
            let (node, holds) = match *goal {
                Goal::Holds(node) => (node, true),
                Goal::Fails(node) => (node, false),
                _ => continue,
            };
            selection.earlier = selection.failing.len();
            let first_branch =
                || if let Known::Open(checker, depth, _) = known { checker.first_branch(depth, node) } else { None };
            match self.table.plan(node, class) {
                plan @ (Plan::Always | Plan::Never) => (holds == (plan == Plan::Always)).then_some(())?,
                Plan::Clause(clause) => {
                    let branch = first_branch();
                    match (known.verdict(self.table, clause, branch, holds), holds) {
                        (Verdict::Fail, true) | (Verdict::Pass, false) => return None,
                        (Verdict::Fail, false) if known.is_settled(branch) => {}
                        _ => selection.add(Pick { clause: clause as usize, branch, scopes: 0 }, holds)?,
                    }
                }
                Plan::Formula(id) => {
                    let mut descent = Descent::new(self.table, id, known, first_branch());
                    self.spend(descent.formula.result())?;
                    descent.run(holds, &mut selection, choices, self)?;
                }
            }
        }
        Some(selection)
    }
}

/// Assigns a verdict to the terms of one formula, from its result down to its clauses.
struct Descent<'t> {
    formula: &'t Formula,
    sizes: &'t [u32],
    first_branch: Option<usize>,
    /// The verdict of each term by all that has arrived. An option that contradicts it is skipped.
    now: Verdicts,
    /// The verdicts that stand even if the open child is dropped. Nothing need be done to bring those about.
    settled: Verdicts,
    assigned: Verdicts,
    /// Terms, whether each shall hold, and the scopes that they are in.
    work: SmallVec<[(usize, bool, u32); 8]>,
    /// Terms that shall fail.
    later: SmallVec<[usize; 8]>,
}

impl<'t> Descent<'t> {
    fn new(table: &'t Table, id: u32, known: Known<'_>, first_branch: Option<usize>) -> Self {
        let formula = &table.formulas[id as usize];
        let branch = |at| first_branch.map(|first| first + at);
        let now =
            formula.evaluate(|at, clause| known.verdict(table, clause, branch(at), false), |_, _| Verdict::Pending);
        let settle = |at: usize| {
            if now[at] == Verdict::Fail && known.is_settled(branch(at)) { Verdict::Fail } else { Verdict::Pending }
        };
        let is_same = (0..formula.clauses.len()).all(|at| settle(at) == now[at]);
        let settled = if is_same {
            Verdicts::from_slice(&now)
        } else {
            formula.evaluate(|at, _| settle(at), |_, _| Verdict::Pending)
        };
        let assigned = Verdicts::from_elem(Verdict::Pending, now.len());
        Self {
            formula,
            sizes: &Cache::of(table).sizes(table).terms[id as usize],
            first_branch,
            now,
            settled,
            assigned,
            work: SmallVec::new(),
            later: SmallVec::new(),
        }
    }

    fn may_be(&self, term: usize, holds: bool) -> bool {
        let opposite = Verdict::from(!holds);
        self.now[term] != opposite && self.assigned[term] != opposite && (!holds || self.sizes[term] != UNSATISFIABLE)
    }

    /// The inputs that may get this verdict, the smallest first.
    fn options(&self, inputs: &[usize], holds: bool) -> SmallVec<[usize; 8]> {
        let mut options: SmallVec<[usize; 8]> =
            inputs.iter().copied().filter(|&term| self.may_be(term, holds)).collect();
        options.sort_by_key(|&term| (self.settled[term] != holds.into(), if holds { self.sizes[term] } else { 0 }));
        options
    }

    fn run(
        &mut self,
        holds: bool,
        selection: &mut Selection,
        choices: &mut Choices,
        solver: &mut Solver<'_>,
    ) -> Option<()> {
        self.want(self.formula.result(), holds, 0);
        // All that shall hold comes first, so that a branch that cannot is not tried with each way to fail the others.
        self.work_off(selection, choices, solver)?;
        choices.checkpoint();
        let holding = selection.holding.len();
        while let Some(term) = self.later.pop() {
            self.work.push((term, false, 0));
            self.work_off(selection, choices, solver)?;
        }
        if selection.holding.len() > holding {
            choices.checkpoint();
        }
        Some(())
    }

    fn work_off(&mut self, selection: &mut Selection, choices: &mut Choices, solver: &mut Solver<'_>) -> Option<()> {
        while let Some((term, holds, scopes)) = self.work.pop() {
            if scopes == 0 && (self.settled[term] == holds.into() || self.assigned[term] == holds.into()) {
                continue;
            }
            self.may_be(term, holds).then_some(())?;
            solver.spend(2)?;
            self.assigned[term] = holds.into();
            match self.formula.gate(term) {
                None => selection.add(self.pick(term, scopes), holds)?,
                Some(gate) => self.open(gate, holds, scopes, selection, choices)?,
            }
        }
        Some(())
    }

    fn pick(&self, term: usize, scopes: u32) -> Pick {
        Pick {
            clause: self.formula.clauses[term] as usize,
            branch: self.first_branch.map(|first| first + term),
            scopes,
        }
    }

    /// A subschema that fails evaluates nothing, so it is in no scope.
    fn want(&mut self, term: usize, holds: bool, scopes: u32) {
        if holds {
            self.work.push((term, true, scopes));
        } else if self.settled[term] != Verdict::Fail {
            self.later.push(term);
        }
    }

    fn open(
        &mut self,
        gate: &Gate,
        holds: bool,
        scopes: u32,
        selection: &mut Selection,
        choices: &mut Choices,
    ) -> Option<()> {
        match (gate, holds) {
            (Gate::Constant(_), _) => {}
            (Gate::All(inputs), true) | (Gate::Any(inputs), false) => {
                inputs.iter().rev().for_each(|&input| self.want(input, holds, scopes));
            }
            (Gate::All(inputs), false) | (Gate::Any(inputs), true) => {
                let options = self.options(inputs, holds);
                let chosen = choices.index(options.len())?;
                // Under `unevaluated*` it can take several branches to evaluate every child.
                let further = options[chosen + 1..].iter().filter(|_| scopes != 0 && choices.flag());
                further.chain([&options[chosen]]).for_each(|&input| self.want(input, holds, scopes));
            }
            (Gate::One(inputs), true) => {
                let chosen = choices.among(&self.options(inputs, true))?;
                let position = inputs.iter().position(|&input| input == chosen);
                inputs.iter().enumerate().for_each(|(at, &input)| self.want(input, Some(at) == position, scopes));
            }
            (Gate::One(inputs), false) if choices.flag() => {
                let options = self.options(inputs, true);
                let first = choices.index(options.len().saturating_sub(1))?;
                self.want(options[first], true, 0);
                self.want(choices.among(&options[first + 1..])?, true, 0);
            }
            (Gate::One(inputs), false) => inputs.iter().for_each(|&input| self.want(input, false, 0)),
            (&Gate::Not(input), _) => self.want(input, !holds, 0),
            (&Gate::If([condition, then, otherwise]), _) => {
                let ways = [(false, otherwise), (true, then)].into_iter();
                let ways: SmallVec<[_; 2]> =
                    ways.filter(|&(met, branch)| self.may_be(condition, met) && self.may_be(branch, holds)).collect();
                let (met, branch) = choices.among(&ways)?;
                self.want(branch, holds, scopes);
                self.want(condition, met, scopes);
            }
            (&Gate::Unevaluated([rest, own]), true) => {
                let scope = 1_u32.checked_shl(selection.scopes.len() as u32)?;
                selection.covered |= scopes;
                selection.scopes.push(self.pick(own, scope));
                self.want(rest, true, scope);
            }
            (&Gate::Unevaluated([rest, _]), false) if choices.flag() => {
                selection.strays.push(Stray::new(self.formula, rest, |term| self.settled[term] == Verdict::Fail));
            }
            (&Gate::Unevaluated([rest, _]), false) => self.want(rest, false, 0),
        }
        Some(())
    }
}
