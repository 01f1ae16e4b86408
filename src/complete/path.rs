//! The search down the open path.

use smallvec::{SmallVec, smallvec};

use super::choices::Choices;
use super::completion::Completion;
use super::cutoff::{Child, Cutoff, Fits, Offender};
use super::goal::{Goal, Goals};
use super::implied;
use super::open::{Fate, Open};
use super::solver::{BACKTRACK, Solver};
use crate::base::error::{Error, ErrorKind};
use crate::schema::NodeId;
use crate::tape::{Ending, Patch, Tip, View};

/// The terms of one search down the open path: how much of it is kept, and what may change.
#[derive(Clone, Copy)]
struct Pass {
    /// The depth of the deepest container that is kept, and its unfinished child.
    depth: usize,
    tip: Child,
    /// The depth of the deepest container that holds something which the model wrote, and so must be kept.
    holding: usize,
    /// Whether an open string or number must stay as it is.
    unchanged: bool,
}

/// How many searches that only ask whether a child can meet some goals may run within one another.
const MOST_PROBES: usize = 4;

struct Attempt {
    goals: Goals,
    choices: Choices,
    additions: usize,
}

impl<'a> Cutoff<'a> {
    pub(crate) fn complete(&self, uses_fast_path: bool) -> Result<Completion<'a>, Error> {
        if self.tape.is_finished() {
            return Ok(Completion::new(self.tape, None, false));
        }
        let pass = self.first_pass();
        let patch = match uses_fast_path.then(|| self.search_directly(pass)).flatten() {
            Some(patch) => patch,
            None => self.search_all(pass)?,
        };
        Ok(Completion::new(self.tape, Some(patch), self.offender == Offender::LastScalar))
    }

    /// Searches only below the containers that leave no choice. `None` where the whole search may find better.
    #[inline(always)]
    fn search_directly(&self, pass: Pass) -> Option<Patch<'a>> {
        let mut solver = Solver::new(self.table, self.steps / 8);
        let mut node = Some(NodeId::ROOT).filter(|_| pass.depth > 0 && self.offender == Offender::Nothing)?;
        let mut depth = 1;
        let ending = loop {
            let (open, additions) = (self.open(pass, depth), solver.additions.len());
            match solver.fill_directly(open, node) {
                Some((Fate::Kept, child)) if depth < pass.depth => (depth, node) = (depth + 1, child),
                Some((fate, child)) => break solver.end_child(open, fate, &[Goal::Holds(child)], false)?,
                None => {
                    solver.additions.truncate(additions);
                    let (end, ending, has_more) =
                        self.descend(&mut solver, pass, depth, smallvec![Goal::Holds(node)], MOST_PROBES)?;
                    depth = end;
                    break (!has_more || !ending.is_changed()).then_some(ending)?;
                }
            }
        };
        let patch = Patch::new(depth, ending, std::mem::take(&mut solver.additions));
        // A search that has run out of steps may have settled for less than the full one would.
        (solver.steps > 0 && (solver.unique.is_empty() || self.new_twin(&solver, &patch).is_none())).then_some(patch)
    }

    /// A finished item that the patch would repeat in a `uniqueItems` array, unless the search knew of it.
    #[inline(never)]
    fn new_twin(&self, solver: &Solver<'a>, patch: &Patch<'a>) -> Option<(usize, View<'a>)> {
        solver.unique.iter().find_map(|&depth| {
            let twin =
                self.checker.find_item(depth, self.tape.container(depth)?, self.tape.patched_child(depth, patch)?)?;
            solver.twins.iter().all(|(_, known)| known.node() != twin.node()).then_some((depth, twin))
        })
    }

    /// Of the budget, the direct search has had an eighth. Another is kept back for what may follow the full search.
    #[inline(never)]
    fn search_all(&self, pass: Pass) -> Result<Patch<'a>, Error> {
        let mut solver = Solver::new(self.table, self.steps / 4 * 3);
        Ok(match self.search(&mut solver, pass) {
            Some((patch, true)) if patch.ending.is_changed() => {
                let mut solver = Solver::new(self.table, self.steps / 8);
                self.search(&mut solver, Pass { unchanged: true, ..pass }).map_or(patch, |(patch, _)| patch)
            }
            Some((patch, _)) => patch,
            // An open value is given up only if it can become nothing valid, which a search that ran out has not shown.
            None if solver.steps == 0 => return Err(self.no_completion(true)),
            None => self.give_up_more(pass, solver.steps + self.steps / 8).ok_or_else(|| self.no_completion(false))?,
        })
    }

    #[inline(always)]
    fn first_pass(&self) -> Pass {
        let (depth, tip) = self.tape.shown();
        let tip = match tip {
            Tip::Nothing | Tip::Key => Child::None,
            _ if self.offender == Offender::Child => Child::Lost,
            Tip::Awaited | Tip::Refused => Child::Lost,
            Tip::Literal(literal) => Child::Literal(literal),
            Tip::Number => Child::Number,
            Tip::String | Tip::Choice => match implied::fits(self.table, self.checker, depth, self.tape.tip_text()) {
                Fits::One if self.string_has_rival(depth) => Child::String(Fits::Several),
                fits => Child::String(fits),
            },
        };
        let holding = if self.holds_something(tip) { depth } else { self.deepest_with_finished(depth) };
        Pass { depth, tip, holding, unchanged: false }
    }

    fn deepest_with_finished(&self, depth: usize) -> usize {
        (1..=depth).rev().find(|&depth| self.tape.level(depth).count > 0).unwrap_or(0)
    }

    /// Where what is open can become nothing valid, gives it up: first a scalar, then the containers that hold no
    /// finished value, then one that was refused.
    #[cold]
    fn give_up_more(&self, first: Pass, mut steps: usize) -> Option<Patch<'a>> {
        let scalar = (!matches!(first.tip, Child::None | Child::Lost)).then_some(first.depth);
        let empty = Some(self.deepest_with_finished(first.depth)).filter(|&depth| depth < first.depth);
        let refused = first.depth.checked_sub(1).filter(|_| self.offender == Offender::Container);
        [scalar, empty, refused].into_iter().flatten().find_map(|depth| {
            let pass = Pass { depth, tip: Child::Lost, holding: self.deepest_with_finished(depth), unchanged: false };
            let mut solver = Solver::new(self.table, steps / 2);
            let found = self.search(&mut solver, pass);
            steps = steps / 2 + solver.steps;
            Some(found?.0)
        })
    }

    #[cold]
    fn no_completion(&self, out_of_steps: bool) -> Error {
        let message = match out_of_steps {
            true => format!("no valid value to stop with was found within the limit of {} steps", self.steps),
            false if self.tape.has_begun() => "no valid value that holds what has arrived was found".to_owned(),
            false => "no value that satisfies the schema was found, or none of a size within the step limit".to_owned(),
        };
        Error::new(ErrorKind::NoCompletion, message)
    }

    /// A patch, and whether there were ways left untried.
    fn search(&self, solver: &mut Solver<'a>, pass: Pass) -> Option<(Patch<'a>, bool)> {
        loop {
            let (depth, ending, has_more) = self.descend(solver, pass, 0, Goals::new(), MOST_PROBES)?;
            let patch = Patch::new(depth, ending, std::mem::take(&mut solver.additions));
            let Some(twin) = self.new_twin(solver, &patch) else { return Some((patch, has_more)) };
            solver.twins.push(twin);
            solver.spend_tries(BACKTRACK)?;
        }
    }

    /// Searches from the container at `top` down. Returns the depth at which the path ends, how it does, and whether
    /// there were ways left untried.
    #[inline(never)]
    fn descend(
        &self,
        solver: &mut Solver<'a>,
        pass: Pass,
        top: usize,
        goals: Goals,
        probes: usize,
    ) -> Option<(usize, Ending, bool)> {
        let mut above: SmallVec<[Attempt; 6]> = SmallVec::new();
        let mut attempt = Attempt { goals, choices: Choices::default(), additions: solver.additions.len() };
        loop {
            let depth = top + above.len();
            let open = self.open(pass, depth);
            // The goals of a child that could not meet them.
            let mut unmet = match solver.fill(open, &attempt.goals, &mut attempt.choices) {
                None => None,
                Some((Fate::Kept, goals)) if depth < pass.depth && !solver.is_dead_end(depth + 1, &goals) => {
                    let next = Attempt { goals, choices: Choices::default(), additions: solver.additions.len() };
                    above.push(std::mem::replace(&mut attempt, next));
                    continue;
                }
                Some((fate, goals)) => match solver.end_child(open, fate, &goals, pass.unchanged) {
                    Some(ending) => {
                        return Some((
                            depth,
                            ending,
                            above.iter().chain([&attempt]).any(|attempt| attempt.choices.has_more()),
                        ));
                    }
                    None => Some(goals),
                },
            };
            loop {
                let depth = top + above.len();
                if attempt.choices.has_more_since_checkpoint()
                    && unmet.is_some_and(|goals| self.fails_anyway(solver, pass, depth, goals, probes))
                {
                    attempt.choices.back_to_checkpoint();
                }
                if attempt.choices.advance() {
                    break;
                }
                solver.dead_ends.push((depth, attempt.goals.clone()));
                unmet = Some(std::mem::replace(&mut attempt, above.pop()?).goals);
            }
            solver.spend_tries(BACKTRACK + solver.dead_ends.len() / 8)?;
            solver.additions.truncate(attempt.additions);
        }
    }

    #[inline(always)]
    fn open(&self, pass: Pass, depth: usize) -> Open<'_, 'a> {
        let child =
            if depth < pass.depth { Child::Container { holds_something: depth < pass.holding } } else { pass.tip };
        let all_stays = pass.holding == pass.depth && (pass.tip == Child::None || self.holds_something(pass.tip));
        Open { cutoff: self, depth, child, in_doubt: (!all_stays).then_some(pass.holding) }
    }

    /// Whether the child at `depth` fails even the subschemas that must hold of it. If so, there is no point in trying
    /// other ways to make the unwanted clauses fail.
    #[cold]
    fn fails_anyway(&self, solver: &mut Solver<'a>, pass: Pass, depth: usize, mut goals: Goals, probes: usize) -> bool {
        let count = goals.len();
        goals.retain(|goal| matches!(goal, Goal::Holds(_)));
        if goals.len() == count || solver.is_dead_end(depth + 1, &goals) {
            return true;
        }
        if depth == pass.depth {
            return solver.end_child(self.open(pass, depth), Fate::Kept, &goals, pass.unchanged).is_none();
        }
        probes > 0 && self.descend(solver, pass, depth + 1, goals, probes - 1).is_none()
    }
}
