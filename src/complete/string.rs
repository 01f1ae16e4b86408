//! The shortest ending that makes a string valid.

use std::sync::Arc;

use hashbrown::HashMap;
use regex_automata::hybrid::LazyStateID;
use smallvec::SmallVec;

use super::candidate::Stem;
use super::formats;
use super::goal::{Goal, scalar_satisfies};
use super::select::{Known, Selection};
use super::solver::Solver;
use crate::base::kind::Class;
use crate::base::name::{Name, NameBuf};
use crate::check::Scan;
use crate::schema::{Automaton, Scalar};

/// ASCII, in the order in which we would rather add it. A space comes first, since it adds no meaning.
const PREFERRED: &str = concat!(
    " 0123456789aATZbcdefghijklmnopqrstuvwxyzBCDEFGHIJKLMNOPQRSUVWXY",
    "._-/:@+=,;!?#$%&*()[]{}<>|~^'\"`\\\n\t\r",
);

/// The state of each automaton; `None` for one that shall fail, and has.
type States = SmallVec<[Option<LazyStateID>; 2]>;

/// Is offered valid endings, the shortest first, until it returns `true`.
type Taker<'t, 'a> = &'t mut dyn FnMut(&mut Solver<'a>, &str) -> bool;

impl<'a> Solver<'a> {
    /// The shortest string that meets the goals.
    pub(super) fn string(&mut self, goals: &[Goal]) -> Option<String> {
        self.ending(goals, &mut Stem { text: "", scan: &mut Scan::default() })
    }

    /// Offers `take` strings that meet the goals, of which it may want about `count`.
    pub(super) fn strings(&mut self, goals: &[Goal], count: usize, take: Taker<'_, 'a>) -> Option<()> {
        self.first(|solver, choices| {
            let selection = solver.select(goals, Class::String, Known::Nothing, choices)?;
            solver.endings(goals, &selection, &mut Stem { text: "", scan: &mut Scan::default() }, count, take).map(drop)
        })
    }

    /// What to add to the stem.
    pub(super) fn ending(&mut self, goals: &[Goal], stem: &mut Stem<'_>) -> Option<String> {
        stem.scan.progress.characters(stem.text);
        let known = Known::Prefix(Name::new(stem.text), stem.scan.progress);
        let (mut best, mut tries) = (None::<String>, 0);
        self.first(|solver, choices| {
            let selection = solver.select(goals, Class::String, known, choices)?;
            let ending = solver.shortest(goals, &selection, stem);
            best = best.take().into_iter().chain(ending).min_by_key(|ending| ending.chars().count());
            tries += 1;
            // Another branch may have a shorter one, but they are not all worth a try.
            best.as_ref().filter(|best| best.len() <= 1 || tries >= 4).map(|_| ())
        });
        stem.scan.walks.retain(|walk| walk.is_reusable());
        best
    }

    fn shortest(&mut self, goals: &[Goal], selection: &Selection, stem: &mut Stem<'_>) -> Option<String> {
        let mut delegates = selection.holding.iter().flat_map(|pick| &self.table.strings[pick.clause].delegates);
        let preferred = delegates.find_map(|it| formats::opening(it)).and_then(|text| {
            let more = text.strip_prefix(stem.text)?;
            let ending =
                self.endings(goals, selection, &mut Stem { text, scan: &mut Scan::default() }, 1, &mut |_, _| true);
            Some(more.to_owned() + &ending?)
        });
        preferred.or_else(|| self.endings(goals, selection, stem, 1, &mut |_, _| true))
    }

    /// Returns the ending at which `take` had enough.
    fn endings(
        &mut self,
        goals: &[Goal],
        selection: &Selection,
        stem: &mut Stem<'_>,
        count: usize,
        take: Taker<'_, 'a>,
    ) -> Option<String> {
        let (table, text) = (self.table, stem.text);
        let holding = || selection.holding.iter().map(|pick| &table.strings[pick.clause]);
        let failing = || selection.failing.iter().map(|pick| &table.strings[pick.clause]);
        let delegates = || holding().chain(failing()).flat_map(|clause| &clause.delegates);
        if let Some(listed) = holding().find_map(|clause| clause.fits(text)) {
            self.spend(listed.len() * goals.len() / 4)?;
            let mut listed: SmallVec<[_; 8]> = listed.iter().collect();
            listed.sort_by_key(|choice| choice.text().len());
            let is_taken = |choice: &&NameBuf| {
                delegates().all(|delegate| self.spend_on_test(delegate, choice.text().len()).is_some())
                    && scalar_satisfies(table, goals, Scalar::String(choice.as_name()))
                    && take(self, &choice.text()[text.len()..])
            };
            return listed.into_iter().find(is_taken).map(|choice| choice.text()[text.len()..].to_owned());
        }
        let length = stem.scan.progress.characters(text);
        let least = holding().map(|clause| clause.min_length).max().unwrap_or(0).saturating_sub(length);
        let most = holding().map(|clause| clause.max_length).min().unwrap_or(usize::MAX).checked_sub(length)?;
        let patterns =
            goals.iter().filter_map(|goal| if let Goal::Matches(pattern) = goal { Some(pattern) } else { None });
        let binding = holding().flat_map(|clause| &clause.delegates).chain(patterns);
        let mut automata: SmallVec<[_; 2]> = binding.flat_map(|it| formats::automata(it)).collect();
        let binding = automata.len();
        automata.extend(failing().flat_map(|clause| &clause.delegates).flat_map(|it| formats::automata(it)));

        let past_a_limit = failing().filter_map(|clause| clause.max_length.checked_add(1)?.checked_sub(length));
        let mut lengths =
            [least].into_iter().chain(past_a_limit.filter(|&more| more > least)).filter(|&least| least <= most);
        lengths.find_map(|least| {
            self.spend(least / 16)?;
            let padding = automata.is_empty().then(|| " ".repeat(least));
            let padded = padding.filter(|padding| self.may_end(goals, stem, padding) && take(self, padding));
            // The shortest ending seldom matches a pattern that it must not, so those join only the last, widest
            // search.
            let rounds = [(binding, 1), (binding, 2), (automata.len(), 3 + count + 2 * goals.len())];
            padded.or_else(|| {
                rounds.into_iter().find_map(|(used, visits)| {
                    let walks = automata[..used].iter().map(|automaton| stem.scan.walk_of(automaton)).collect();
                    Search { goals, automata: &automata[..used], walks, binding, least, most, visits }
                        .run(self, stem, take)
                })
            })
        })
    }
}

/// A breadth-first search of the automata's product. They only lead the way: the goals have the last word.
struct Search<'s> {
    goals: &'s [Goal],
    automata: &'s [&'s Arc<Automaton>],
    /// Where the walk of each is in the stem's scan.
    walks: SmallVec<[usize; 2]>,
    /// How many of the first automata must match.
    binding: usize,
    /// How many characters to add.
    least: usize,
    most: usize,
    /// How often to go on from one state. With one visit, one character stands for all that the automata treat alike.
    visits: usize,
}

struct Step {
    before: usize,
    character: char,
    length: usize,
    states: States,
}

impl Search<'_> {
    fn run<'a>(&self, solver: &mut Solver<'a>, stem: &mut Stem<'_>, take: Taker<'_, 'a>) -> Option<String> {
        solver.spend(self.automata.len())?;
        let ends: States = self.walks.iter().map(|&walk| stem.scan.walks[walk].follow(stem.text)).collect();
        let states = self.step(stem.scan, &ends, "")?;
        let mut offer = |solver: &mut Solver<'a>, stem: &mut Stem<'_>, ending: &str| {
            solver.spend_tries(2 + self.goals.len() / 16 + ending.len() / 128).is_some()
                && solver.may_end(self.goals, stem, ending)
                && take(solver, ending)
        };
        if self.least == 0 && self.accepts(stem.scan, &states) && offer(solver, stem, "") {
            return Some(String::new());
        }
        // With one automaton, the first ending that it matches depends on nothing but its state.
        let origin =
            states.first().copied().flatten().filter(|_| states.len() == 1 && self.binding == 1 && self.visits == 1);
        let known = origin.and_then(|state| stem.scan.walks[self.walks[0]].recall(state, self.least));
        if let Some((known, work)) = known.filter(|(known, _)| known.chars().count() <= self.most) {
            // It costs what finding it did, so that no result depends on what was completed before.
            let steps = solver.steps;
            solver.spend(work)?;
            if offer(solver, stem, &known) {
                return Some(known);
            }
            solver.steps = steps;
        }
        let (alphabet, budget) = (self.alphabet(self.visits > 1), solver.steps);
        let mut steps = vec![Step { before: 0, character: ' ', length: 0, states }];
        let mut visited: HashMap<(States, usize), usize> = HashMap::new();
        for before in 0.. {
            let length = steps.get(before).map(|step| step.length + 1).filter(|&length| length <= self.most)?;
            solver.spend_tries(1 + alphabet.len() * self.automata.len().max(1) / 4)?;
            for &character in &alphabet {
                let Some(states) = self.step(stem.scan, &steps[before].states, character.encode_utf8(&mut [0; 4]))
                else {
                    continue;
                };
                let step = Step { before, character, length, states };
                if length >= self.least && self.accepts(stem.scan, &step.states) {
                    let back = std::iter::successors(Some(&step), |step| Some(&steps[step.before])).take(length);
                    let ending: String =
                        back.map(|step| step.character).collect::<SmallVec<[_; 16]>>().into_iter().rev().collect();
                    if let Some(state) = origin {
                        stem.scan.walks[self.walks[0]].remember(state, self.least, &ending, budget - solver.steps);
                    }
                    if offer(solver, stem, &ending) {
                        return Some(ending);
                    }
                }
                let count = visited.entry((step.states.clone(), length.min(self.least))).or_default();
                *count += 1;
                steps.extend((*count <= self.visits).then_some(step));
            }
        }
        None
    }

    /// `None` if nothing that goes on this way matches the binding automata.
    fn step(&self, scan: &mut Scan, states: &States, text: &str) -> Option<States> {
        let step = |(&walk, state): (&usize, &Option<_>)| {
            scan.walks[walk].step((*state)?, text).filter(|next| !next.is_dead())
        };
        let next: States = self.walks.iter().zip(states).map(step).collect();
        next[..self.binding].iter().all(Option::is_some).then_some(next)
    }

    fn accepts(&self, scan: &mut Scan, states: &States) -> bool {
        let mut binding = self.walks.iter().zip(states).take(self.binding);
        binding.all(|(&walk, state)| state.and_then(|state| scan.walks[walk].matches(state)) == Some(true))
    }

    fn alphabet(&self, whole: bool) -> Vec<char> {
        let mut seen = Vec::new();
        let is_new = |byte: &u8| {
            let class = self
                .automata
                .iter()
                .fold(0_u64, |class, automaton| class.rotate_left(7) ^ u64::from(automaton.class_of(*byte)));
            let is_new = !seen.contains(&class);
            seen.extend(is_new.then_some(class));
            is_new || whole
        };
        // Where a pattern or format takes a space as well as a digit, the digit is less of a surprise.
        let (first, rest) = PREFERRED.split_at(usize::from(self.binding > 0 || whole));
        let ascii = rest.bytes().chain(first.bytes()).filter(is_new).map(char::from);
        ascii.chain(self.automata.iter().flat_map(|automaton| automaton.wide.iter().copied())).collect()
    }
}
