//! The shortest ending that makes a string valid.

use hashbrown::HashMap;
use regex_automata::hybrid::LazyStateID;
use smallvec::SmallVec;

use super::select::{Known, Selection};
use super::supply::scalar_satisfies;
use super::{Goal, Solver};
use crate::base::kind::Class;
use crate::base::name::Name;
use crate::schema::{Automaton, Scalar, Table, Walk};

/// ASCII, in the order in which we would rather add it. A space comes first, since it adds no meaning.
const PREFERRED: &str = concat!(
    " 0123456789aATZbcdefghijklmnopqrstuvwxyzBCDEFGHIJKLMNOPQRSUVWXY",
    "._-/:@+=,;!?#$%&*()[]{}<>|~^'\"`\\\n\t\r",
);

/// The state of each automaton; `None` for one that shall fail, and has.
type States = SmallVec<[Option<LazyStateID>; 2]>;

impl Solver<'_> {
    /// What to add to `text`.
    pub(super) fn ending(&mut self, goals: &[Goal], text: &str) -> Option<String> {
        let known = Known::Prefix(Scalar::Prefix(Name::new(text)));
        let (mut best, mut tries) = (None::<String>, 0);
        self.first(|solver, choices| {
            let selection = solver.select(goals, Class::String, known, choices)?;
            best = best
                .take()
                .into_iter()
                .chain(solver.shortest(goals, &selection, text))
                .min_by_key(|ending| ending.chars().count());
            tries += 1;
            // Another branch may have a shorter one, but they are not all worth a try.
            best.as_ref().filter(|best| best.len() <= 1 || tries >= 4).map(|_| ())
        });
        best
    }

    fn shortest(&mut self, goals: &[Goal], selection: &Selection, text: &str) -> Option<String> {
        let table = self.table;
        let holding = || selection.holding.iter().map(|pick| &table.strings[pick.rule]);
        let failing = || selection.failing.iter().map(|pick| &table.strings[pick.rule]);
        if let Some(listed) = holding().find_map(|rule| rule.fits(text)) {
            self.spend(listed.len() * goals.len() / 4)?;
            let mut best: Option<&str> = None;
            for choice in listed {
                let is_shorter = best.is_none_or(|best| choice.text().len() < best.len());
                if is_shorter && scalar_satisfies(table, goals, Scalar::String(choice.as_name())) {
                    best = Some(choice.text());
                }
            }
            return best.map(|best| best[text.len()..].to_owned());
        }
        let length = text.chars().count();
        let least = holding().map(|rule| rule.min_length).max().unwrap_or(0).saturating_sub(length);
        let most = holding().map(|rule| rule.max_length).min().unwrap_or(usize::MAX).checked_sub(length)?;
        let patterns =
            goals.iter().filter_map(|goal| if let Goal::Matches(pattern) = goal { Some(pattern) } else { None });
        let of_delegate = |&delegate: &u32| table.delegates[delegate as usize].automata();
        let mut automata: SmallVec<[_; 2]> =
            holding().flat_map(|rule| &rule.delegates).chain(patterns).flat_map(of_delegate).collect();
        let binding = automata.len();
        automata.extend(failing().flat_map(|rule| &rule.delegates).flat_map(of_delegate));

        let past_a_limit = failing().filter_map(|rule| rule.max_length.checked_add(1)?.checked_sub(length));
        let mut lengths =
            [least].into_iter().chain(past_a_limit.filter(|&more| more > least)).filter(|&least| least <= most);
        lengths.find_map(|least| {
            self.spend(least / 16)?;
            let search = Search { table, goals, automata: &automata, binding, text, least, most };
            let padded = automata.is_empty().then(|| " ".repeat(least)).filter(|padding| search.is_valid(padding));
            // The shortest ending seldom matches a pattern that it must not, so those join only the last, widest search.
            let narrow = Search { automata: &automata[..binding], ..search };
            let rounds = [(&narrow, 1), (&narrow, 2), (&search, 4 + 2 * goals.len())];
            padded.or_else(|| rounds.into_iter().find_map(|(search, visits)| search.run(self, visits)))
        })
    }
}

/// A breadth-first search of the automata's product. They only lead the way: the goals have the last word.
struct Search<'s> {
    table: &'s Table,
    goals: &'s [Goal],
    automata: &'s [&'s Automaton],
    /// How many of the first automata must match.
    binding: usize,
    text: &'s str,
    /// How many characters to add.
    least: usize,
    most: usize,
}

struct Step {
    before: usize,
    character: char,
    length: usize,
    states: States,
}

impl Search<'_> {
    fn is_valid(&self, ending: &str) -> bool {
        scalar_satisfies(self.table, self.goals, Scalar::string(&[self.text, ending].concat()))
    }

    /// Goes on from each state at most `visits` times. With one visit, one character stands for all that the
    /// automata treat alike.
    fn run(&self, solver: &mut Solver<'_>, visits: usize) -> Option<String> {
        solver.spend(self.automata.len() * (1 + self.text.len() / 64))?;
        let mut walks: SmallVec<[Walk<'_>; 2]> = self.automata.iter().map(|automaton| automaton.walk()).collect();
        let starts: States = walks.iter_mut().map(Walk::start).collect();
        let states = self.step(&mut walks, &starts, self.text)?;
        if self.least == 0 && self.accepts(&mut walks, &states) && self.is_valid("") {
            return Some(String::new());
        }
        // With one automaton, the first ending that it matches depends on nothing but its state.
        let origin = states.first().copied().flatten().filter(|_| walks.len() == 1 && self.binding == 1 && visits == 1);
        let known = origin.and_then(|state| walks[0].recall(state, self.least));
        if let Some((known, tries)) =
            known.filter(|(known, _)| known.chars().count() <= self.most && self.is_valid(known))
        {
            // It costs what finding it did, so that no result depends on what was completed before.
            solver.spend_tries(tries)?;
            self.spend_on_test(solver, known.chars().count())?;
            return Some(known.to_owned());
        }
        let alphabet = self.alphabet(visits > 1);
        let tries = 1 + alphabet.len() * self.automata.len() / 4;
        let mut steps = vec![Step { before: 0, character: ' ', length: 0, states }];
        let mut visited: HashMap<(States, usize), usize> = HashMap::new();
        for before in 0.. {
            let length = steps.get(before).map(|step| step.length + 1).filter(|&length| length <= self.most)?;
            solver.spend_tries(tries)?;
            for &character in &alphabet {
                let Some(states) = self.step(&mut walks, &steps[before].states, character.encode_utf8(&mut [0; 4]))
                else {
                    continue;
                };
                let step = Step { before, character, length, states };
                if length >= self.least && self.accepts(&mut walks, &step.states) {
                    self.spend_on_test(solver, length)?;
                    let back = std::iter::successors(Some(&step), |step| Some(&steps[step.before])).take(length);
                    let ending: String =
                        back.map(|step| step.character).collect::<Vec<_>>().into_iter().rev().collect();
                    origin
                        .into_iter()
                        .for_each(|state| walks[0].remember(state, self.least, &ending, (before + 1) * tries));
                    if self.is_valid(&ending) {
                        return Some(ending);
                    }
                }
                let count = visited.entry((step.states.clone(), length.min(self.least))).or_default();
                *count += 1;
                steps.extend((*count <= visits).then_some(step));
            }
        }
        None
    }

    fn spend_on_test(&self, solver: &mut Solver<'_>, length: usize) -> Option<()> {
        solver.spend_tries(2 + self.goals.len() / 16)?;
        solver.spend((self.text.len() + length) / 16)
    }

    fn step(&self, walks: &mut [Walk<'_>], states: &States, text: &str) -> Option<States> {
        let next: States = walks.iter_mut().zip(states).map(|(walk, state)| walk.step((*state)?, text)).collect();
        next[..self.binding].iter().all(Option::is_some).then_some(next)
    }

    fn accepts(&self, walks: &mut [Walk<'_>], states: &States) -> bool {
        walks
            .iter_mut()
            .zip(states)
            .take(self.binding)
            .all(|(walk, state)| state.is_some_and(|state| walk.matches(state)))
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
