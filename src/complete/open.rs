//! One open container, and what becomes of its unfinished child.

use std::borrow::Cow;

use serde_json::Value;
use smallvec::smallvec;

use super::candidate::Stem;
use super::choices::Choices;
use super::cutoff::{Child, Cutoff, Fits};
use super::goal::{Goal, Goals, add_goal, admits, satisfies, scalar_satisfies};
use super::implied::{self};
use super::select::Known;
use super::solver::Solver;
use crate::base::kind::{Class, Container};
use crate::base::mark_kind::MarkKind;
use crate::base::name::Name;
use crate::base::num::Num;
use crate::check::Role;
use crate::schema::{NodeId, Scalar};
use crate::tape::{Addition, Ending, Segment, Supplied, View};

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
    /// The depth of the container whose unfinished child holds nothing of the model's, and so may be dropped.
    pub(super) in_doubt: Option<usize>,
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

    /// Adds what a branch demands of the unfinished child. A lost child gets none, since they may not have been made.
    #[inline]
    pub(super) fn add_demands(&self, branch: Option<usize>, goals: &mut Goals) {
        let Some(branch) = branch.filter(|_| !matches!(self.child, Child::None | Child::Lost)) else { return };
        let binding =
            self.cutoff.checker.demands_of(self.depth, branch).iter().filter(|demand| demand.role == Role::Binding);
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

    /// Whether a clause that shall fail has done so on a part of the unfinished child that is sure to stay.
    pub(super) fn has_failed(&self, branch: Option<usize>, fate: Fate) -> bool {
        let checker = self.cutoff.checker;
        let has_failed = |branch| match (self.child, self.in_doubt) {
            (Child::Container { .. }, Some(depth)) => checker.failed_before_child(depth, branch),
            _ => !checker.branch(branch).is_live(),
        };
        fate == Fate::Kept && branch.is_some_and(has_failed)
    }

    /// Whether every valid continuation has `value` as this child of the container.
    fn implies(&self, solver: &mut Solver<'_>, child: Segment<'_>, value: &Value) -> bool {
        let (table, checker) = (solver.table, self.cutoff.checker);
        checker.would_refuse(table, self.depth, |branch| {
            let clause = checker.branch(branch).clause as usize;
            let required = match child {
                _ if self.depth == 0 => Some(NodeId::ROOT),
                Segment::Index(index) => Some(&table.arrays[clause])
                    .filter(|clause| index < clause.min_items)
                    .map(|clause| clause.item(index)),
                Segment::Key(key) => {
                    let (clause, key) = (&table.objects[clause], Name::new(key));
                    let is_due = |&property: &usize| property < clause.required || checker.has_seen(branch, property);
                    clause.find(key, key.hash()).filter(is_due).map(|property| clause.properties[property].node)
                }
            };
            let only = required.and_then(|node| solver.stand_in(node)).filter(|stand_in| stand_in.is_only);
            only.is_some_and(|only| jsonschema::json::cmp::equal(&only.supplied.value, value))
        })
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
    pub(super) fn fill(&mut self, open: Open<'_, 'a>, goals: &[Goal], choices: &mut Choices) -> Option<(Fate, Goals)> {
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
            let others: Vec<_> = others.filter_map(|pick| pick.branch).collect();
            let unevaluated =
                open.cutoff.checker.first_unevaluated(self.table, open.depth, own.branch?, &others, open.view()?);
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
        let (mut supplied, mut kind) = self.supply(goals)?;
        if let Some(cutoff) = open
            .map(|open| open.cutoff)
            .filter(|cutoff| replaces && kind != MarkKind::Implied && !cutoff.held.is_empty())
            && let Some(reading) = self.reading_of_held(cutoff, goals)
        {
            (supplied, kind) = (Cow::Owned(Supplied::new(reading)), MarkKind::Invented);
        }
        let place = name.as_deref().map_or(Segment::Index(index), Segment::Key);
        if kind == MarkKind::Implied && !open.is_some_and(|open| open.implies(self, place, &supplied.value)) {
            kind = MarkKind::Invented;
        }
        self.additions.push(Addition { depth: open.map_or(0, |open| open.depth), name, supplied, kind, replaces });
        Some(())
    }

    /// A value that meets the goals and agrees with the text that the reader holds back.
    #[cold]
    fn reading_of_held(&mut self, cutoff: &Cutoff<'_>, goals: &[Goal]) -> Option<Value> {
        let nodes = goals.iter().filter_map(|goal| if let Goal::Holds(node) = goal { Some(*node) } else { None });
        let mut readings = nodes.flat_map(|node| cutoff.readings_of_held(node));
        readings.find(|reading| self.spend_tries(1).is_some() && satisfies(self.table, goals, reading))
    }

    #[inline]
    pub(super) fn is_dead_end(&self, depth: usize, goals: &Goals) -> bool {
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
            Child::Literal(literal) => {
                let kind = if open.cutoff.literal_has_rival(open.depth, literal) {
                    MarkKind::Invented
                } else {
                    MarkKind::Implied
                };
                admits(self.table, goals, literal.into()).then_some(Ending::Literal(literal, kind))
            }
            Child::String(fits) => {
                let is_free =
                    |goal: &Goal| matches!(goal, Goal::Holds(node) if self.table.node(*node).strings.takes(text.len()));
                let mut added = String::new();
                if !goals.iter().all(is_free) {
                    let stem = &mut Stem { text, scan: &mut open.cutoff.checker.scan(text.len()) };
                    if !self.may_end(goals, stem, "") {
                        added = (!unchanged || fits != Fits::Free).then(|| self.ending(goals, stem))??;
                    }
                }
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
