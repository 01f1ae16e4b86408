//! The search down the open path, and what becomes of the value at its end.

use std::borrow::Cow;

use smallvec::{SmallVec, smallvec};

use super::choices::Choices;
use super::implied::{self, Fits};
use super::patch::{Ending, Patch};
use super::select::Known;
use super::supply::scalar_satisfies;
use super::{Addition, BACKTRACK, Completion, Goal, Goals, MarkKind, Solver, add_goal, admits};
use crate::check::{Checker, Role};
use crate::error::{Error, ErrorKind};
use crate::kind::{Class, Container, Literal};
use crate::num::Num;
use crate::schema::{NodeId, Scalar, Table};
use crate::tape::{Segment, Tape, Tip, View};

/// What the error that stopped a parser was about.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(crate) enum Offender {
    /// Nothing that has arrived is in doubt.
    #[default]
    Nothing,
    /// The child that the innermost container was reading.
    Child,
    /// The innermost container, at its closing bracket.
    Container,
    /// The last string, which may have ended at a quote that was meant as text.
    LastString,
}

/// The state of a parser, to be completed.
#[derive(Clone, Copy)]
pub(crate) struct Cutoff<'a> {
    pub(crate) table: &'a Table,
    pub(crate) tape: &'a Tape,
    pub(crate) checker: &'a Checker,
    pub(crate) offender: Offender,
    pub(crate) steps: usize,
}

/// The unfinished child of an open container.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Child {
    None,
    /// Only its key has come, or it is given up.
    Lost,
    Container {
        holds_something: bool,
    },
    Literal(Literal),
    String(Fits),
    Number,
}

/// What becomes of an unfinished child.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Fate {
    Dropped,
    Kept,
    /// Another value takes its place.
    Replaced,
}

/// An open container, as one pass of the search sees it.
#[derive(Clone, Copy)]
pub(super) struct Open<'p, 'a> {
    pub(super) cutoff: &'p Cutoff<'a>,
    pub(super) depth: usize,
    pub(super) child: Child,
    /// The depth whose unfinished child holds nothing, and so may yet be dropped or replaced.
    in_doubt: Option<usize>,
}

/// One try at the whole path.
#[derive(Clone, Copy)]
struct Pass {
    /// The depth of the deepest container that is kept, and its unfinished child.
    depth: usize,
    tip: Child,
    /// The containers down to this depth hold something of the model's.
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
    pub(crate) fn complete(&self) -> Result<Completion<'a>, Error> {
        if self.tape.is_finished() {
            return Ok(Completion::new(self.tape, None));
        }
        let pass = self.first_pass();
        let patch = match self.search_directly(pass) {
            Some(patch) => patch,
            None => self.search_all(pass)?,
        };
        Ok(Completion::new(self.tape, Some(patch)))
    }

    /// Searches only below the containers that leave no choice. `None` where the whole search may find better.
    #[inline(always)]
    fn search_directly(&self, pass: Pass) -> Option<Patch<'a>> {
        let mut solver = Solver::new(self.table, self.steps);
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
        Some(Patch { depth, ending, additions: solver.additions, doubts_last: false })
    }

    #[inline(never)]
    fn search_all(&self, pass: Pass) -> Result<Patch<'a>, Error> {
        let mut solver = Solver::new(self.table, self.steps);
        Ok(match self.search(&mut solver, pass) {
            Some((patch, true)) if patch.ending.is_changed() => {
                let mut solver = Solver::new(self.table, self.steps / 50);
                self.search(&mut solver, Pass { unchanged: true, ..pass }).map_or(patch, |(patch, _)| patch)
            }
            Some((patch, _)) => patch,
            None if solver.steps == 0 => return Err(self.no_completion(true)),
            None => self.give_up_more(pass).ok_or_else(|| self.no_completion(false))?,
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
            Tip::String => Child::String(implied::fits(self.table, self.checker, depth, self.tape.tip_text())),
        };
        let holding = if self.holds_something(tip) { depth } else { self.deepest_with_finished(depth) };
        Pass { depth, tip, holding, unchanged: false }
    }

    #[inline]
    pub(super) fn holds_something(&self, child: Child) -> bool {
        match child {
            Child::Container { holds_something } => holds_something,
            Child::Literal(_) => true,
            Child::String(Fits::Free | Fits::One) => !self.tape.tip_text().is_empty(),
            Child::None | Child::Lost | Child::Number | Child::String(Fits::Several) => false,
        }
    }

    fn deepest_with_finished(&self, depth: usize) -> usize {
        (1..=depth).rev().find(|&depth| self.tape.level(depth).count > 0).unwrap_or(0)
    }

    /// Where what is open can become nothing valid, gives it up: first a scalar, then the containers that hold no
    /// finished value, then one that was refused.
    #[cold]
    fn give_up_more(&self, first: Pass) -> Option<Patch<'a>> {
        let scalar = (!matches!(first.tip, Child::None | Child::Lost)).then_some(first.depth);
        let empty = Some(self.deepest_with_finished(first.depth)).filter(|&depth| depth < first.depth);
        let refused = first.depth.checked_sub(1).filter(|_| self.offender == Offender::Container);
        [scalar, empty, refused].into_iter().flatten().find_map(|depth| {
            let pass = Pass { depth, tip: Child::Lost, holding: self.deepest_with_finished(depth), unchanged: false };
            Some(self.search(&mut Solver::new(self.table, self.steps), pass)?.0)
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
        let (depth, ending, has_more) = self.descend(solver, pass, 0, Goals::new(), MOST_PROBES)?;
        let doubts_last = self.offender == Offender::LastString;
        Some((Patch { depth, ending, additions: std::mem::take(&mut solver.additions), doubts_last }, has_more))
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
            solver.spend(BACKTRACK + solver.dead_ends.len() / 8)?;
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

    /// Whether the child at `depth` fails even the goals that it has however other rules are made to fail. Then no
    /// other way to do that is worth a try.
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

impl<'a> Open<'_, 'a> {
    /// How many children have ended.
    #[inline]
    pub(super) fn count(&self) -> usize {
        self.cutoff.tape.level(self.depth).count as usize
    }

    pub(super) fn view(&self) -> Option<View<'a>> {
        self.cutoff.tape.container(self.depth)
    }

    /// Adds what a thread demands of the unfinished child. One that is lost may have been refused before that was said.
    #[inline]
    pub(super) fn add_demands(&self, thread: Option<usize>, goals: &mut Goals) {
        let Some(thread) = thread.filter(|_| !matches!(self.child, Child::None | Child::Lost)) else { return };
        let binding =
            self.cutoff.checker.demands_of(self.depth, thread).iter().filter(|demand| demand.role == Role::Binding);
        binding.for_each(|demand| add_goal(self.cutoff.table, goals, Goal::Holds(demand.node)));
    }

    /// Decides for the unfinished child, whose goals so far are `goals`.
    #[inline]
    pub(super) fn fate(&self, required: bool, goals: &mut Goals, choices: &mut Choices) -> Fate {
        match self.child {
            Child::None => Fate::Dropped,
            child if self.cutoff.holds_something(child) => Fate::Kept,
            _ if !required && !choices.flag() => Fate::Dropped,
            Child::Lost => Fate::Replaced,
            Child::Number | Child::String(Fits::Several)
                if admits(self.cutoff.table, goals, Class::Null) && !choices.flag() =>
            {
                goals.push(Goal::Is(Class::Null));
                Fate::Replaced
            }
            _ => Fate::Kept,
        }
    }

    /// Whether a rule that shall fail has done so on a part of the unfinished child that is sure to stay.
    pub(super) fn has_failed(&self, thread: Option<usize>, fate: Fate) -> bool {
        let checker = self.cutoff.checker;
        let has_failed = |thread| match (self.child, self.in_doubt) {
            (Child::Container { .. }, Some(depth)) => checker.failed_before_child(depth, thread),
            _ => !checker.thread(thread).is_live(),
        };
        fate == Fate::Kept && thread.is_some_and(has_failed)
    }

    /// Whether the unfinished child, if it is kept, can still meet a goal.
    pub(super) fn may_meet(&self, goal: &Goal) -> bool {
        let class = match (self.child, self.cutoff.tape.level(self.depth + 1).container) {
            (Child::Container { .. }, Some(container)) => container.into(),
            (Child::Literal(literal), _) => literal.into(),
            (Child::String(_), _) => Class::String,
            _ => Class::Number,
        };
        admits(self.cutoff.table, std::slice::from_ref(goal), class)
    }
}

impl<'a> Solver<'a> {
    /// Adds what one open container lacks. Returns the fate of its unfinished child, and the goals of that child.
    #[inline]
    fn fill(&mut self, open: Open<'_, 'a>, goals: &[Goal], choices: &mut Choices) -> Option<(Fate, Goals)> {
        let Some(container) = open.cutoff.tape.level(open.depth).container else {
            let mut goals = smallvec![Goal::Holds(NodeId::ROOT)];
            let fate = if open.child == Child::None { Fate::Replaced } else { open.fate(true, &mut goals, choices) };
            if fate == Fate::Replaced {
                self.add(Some(open), None, 0, &goals, open.child != Child::None)?;
            }
            return Some((fate, goals));
        };
        let known = Known::Open(open.cutoff.checker, open.depth, open.child != Child::None);
        let selection = self.select(goals, container.into(), known, choices)?;
        for (own, others) in selection.open_scopes() {
            let others: Vec<_> = others.filter_map(|pick| pick.thread).collect();
            let unevaluated =
                open.cutoff.checker.first_unevaluated(self.table, open.depth, own.thread?, &others, open.view()?);
            unevaluated.is_none().then_some(())?;
        }
        match container {
            Container::Object => self.fill_object(goals, &selection, Some(open), choices),
            Container::Array => self.fill_array(goals, &selection, Some(open), choices),
        }
    }

    /// Supplies the member with this name, or else the item at this index.
    #[inline(always)]
    pub(super) fn add(
        &mut self,
        open: Option<Open<'_, 'a>>,
        name: Option<Cow<'a, str>>,
        index: usize,
        goals: &[Goal],
        replaces: bool,
    ) -> Option<()> {
        let (value, mut kind) = self.supply(goals)?;
        let place = name.as_deref().map_or(Segment::Index(index), Segment::Key);
        if kind == MarkKind::Implied && !open.is_some_and(|open| open.implies(self.table, place, &value)) {
            kind = MarkKind::Invented;
        }
        self.additions.push(Addition { depth: open.map_or(0, |open| open.depth), name, value, kind, replaces });
        Some(())
    }

    #[inline]
    fn is_dead_end(&self, depth: usize, goals: &Goals) -> bool {
        self.dead_ends.iter().any(|(at, dead)| *at == depth && dead == goals)
    }

    /// Ends the path at this child: a string, number or literal that is kept is made to meet its goals.
    #[inline]
    pub(super) fn end_child(
        &mut self,
        open: Open<'_, 'a>,
        fate: Fate,
        goals: &[Goal],
        unchanged: bool,
    ) -> Option<Ending> {
        let text = open.cutoff.tape.tip_text();
        match open.child {
            _ if fate == Fate::Replaced => Some(Ending::Nothing),
            Child::None => Some(Ending::Nothing),
            _ if fate == Fate::Dropped => Some(Ending::Dropped),
            Child::Lost | Child::Container { .. } => None,
            Child::Literal(literal) => admits(self.table, goals, literal.into()).then_some(Ending::Literal(literal)),
            Child::String(fits) => {
                let as_it_is = scalar_satisfies(self.table, goals, Scalar::String(open.cutoff.tape.tip_name()));
                let may_grow = !unchanged || fits != Fits::Free;
                let added = if as_it_is { String::new() } else { may_grow.then(|| self.ending(goals, text))?? };
                let kind = match fits {
                    Fits::Free => MarkKind::Cut,
                    Fits::One => MarkKind::Implied,
                    Fits::Several => MarkKind::Invented,
                };
                Some(Ending::String { added, kind })
            }
            Child::Number => {
                let digits = text.trim_end_matches(['.', 'e', 'E', '+', '-']);
                let spelled =
                    Num::parse(digits).filter(|&number| scalar_satisfies(self.table, goals, Scalar::Number(number)));
                // Digits beyond `f64` stand for its edge, and a lone sign for zero.
                let nearest = || {
                    Num::parse(digits)
                        .or_else(|| Num::from_f64(digits.parse().unwrap_or(0.0_f64).clamp(f64::MIN, f64::MAX)))
                };
                let number = spelled.or_else(|| (!unchanged).then(|| self.number(goals, nearest()))?)?;
                let is_only = implied::is_only_number(self.table, open.cutoff.checker, open.depth, number);
                let kind = if is_only { MarkKind::Implied } else { MarkKind::Cut };
                Some(Ending::Number { spelling: if spelled.is_some() { Ok(digits.len()) } else { Err(number) }, kind })
            }
        }
    }
}
