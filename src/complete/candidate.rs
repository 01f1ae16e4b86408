//! Tests a string with an ending added, at a cost that does not grow with the string.

use std::borrow::Cow;

use super::formats;
use super::goal::{Goal, admits};
use super::solver::Solver;
use crate::base::kind::Class;
use crate::base::name::Name;
use crate::check::Scan;
use crate::schema::{Delegate, StringSet, Text, Verdict};

/// Up to this many bytes it is cheaper to read a string again than to follow it with automata.
const SHORT: usize = 128;

/// The start of a string, and what is known of it.
pub(super) struct Stem<'s> {
    pub(super) text: &'s str,
    pub(super) scan: &'s mut Scan,
}

struct Candidate<'c, 's, 'a> {
    stem: &'c mut Stem<'s>,
    ending: &'c str,
    solver: &'c mut Solver<'a>,
}

impl Solver<'_> {
    /// Whether the stem with this ending meets the goals.
    pub(super) fn may_end(&mut self, goals: &[Goal], stem: &mut Stem<'_>, ending: &str) -> bool {
        let (table, text) = (self.table, stem.text);
        let mut candidate = Candidate { stem, ending, solver: self };
        goals.iter().all(|goal| match goal {
            &(Goal::Holds(node) | Goal::Fails(node)) => {
                let check = |_, clause| table.strings[clause as usize].check(&mut candidate).unwrap_or(Verdict::Fail);
                table.evaluate(table.plan(node, Class::String), check) == matches!(goal, Goal::Holds(_)).into()
            }
            Goal::Differs(other) => other.as_str().and_then(|other| other.strip_prefix(text)) != Some(ending),
            Goal::Matches(pattern) => candidate.test(pattern) == Verdict::Pass,
            Goal::Is(_) => admits(table, std::slice::from_ref(goal), Class::String),
        })
    }

    /// Pays for a delegate's test of this many bytes. The engine does not tell how much it has backtracked, so this
    /// assumes the most.
    pub(super) fn spend_on_test(&mut self, delegate: &Delegate, length: usize) -> Option<()> {
        self.spend(length / 128 + delegate.most_backtracks(length) / 16)
    }
}

impl Candidate<'_, '_, '_> {
    fn joined(&self) -> Cow<'_, str> {
        if self.ending.is_empty() { self.stem.text.into() } else { [self.stem.text, self.ending].concat().into() }
    }

    /// `None` where the automata cannot tell.
    fn matches(&mut self, delegate: &Delegate) -> Option<bool> {
        let Stem { text, scan } = self.stem;
        let automata = formats::automata(delegate);
        automata.first().filter(|automaton| automaton.is_exact)?;
        automata.iter().try_fold(true, |all, automaton| {
            let walk = scan.walk_of(automaton);
            let walk = &mut scan.walks[walk];
            let end = walk.follow(text).and_then(|state| walk.step(state, self.ending))?;
            Some(all & walk.matches(end)?)
        })
    }
}

impl Text for Candidate<'_, '_, '_> {
    fn bytes(&self) -> usize {
        self.stem.text.len() + self.ending.len()
    }

    fn characters(&mut self) -> usize {
        self.stem.scan.progress.characters(self.stem.text) + self.ending.chars().count()
    }

    fn is_among(&self, choices: &StringSet) -> bool {
        let text = self.stem.text;
        (text.len() <= SHORT || !choices.starting_with(text).is_empty()) && choices.has(Name::new(&self.joined()))
    }

    fn test(&mut self, delegate: &Delegate) -> Verdict {
        if let Some(matches) = (self.stem.text.len() > SHORT).then(|| self.matches(delegate)).flatten() {
            return matches.into();
        }
        let is_paid = self.solver.spend_on_test(delegate, self.bytes()).is_some();
        if is_paid { delegate.test(&self.joined()) } else { Verdict::Pending }
    }
}
