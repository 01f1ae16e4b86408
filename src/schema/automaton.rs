//! A pattern as an automaton that can be stepped one character at a time.

use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};

use hashbrown::HashMap;
use regex_automata::hybrid::LazyStateID;
use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::nfa::thompson;
use regex_automata::util::start;
use regex_automata::{Anchored, MatchKind};
use regex_syntax::hir::{Class, Hir, HirKind, Look};

use super::ids::Verdict;

/// The bytes that the states of one automaton may take, and likewise its source.
const MEMORY: usize = 4 << 20;

pub(crate) struct Automaton {
    dfa: DFA,
    /// Characters outside ASCII that the pattern tells from others.
    pub(crate) wide: Vec<char>,
    /// Whether its keyword holds exactly when it, and any other automata of that keyword, match.
    pub(crate) is_exact: bool,
    /// Whether a text that it matches still matches the pattern whatever is added.
    is_open_ended: bool,
    /// What earlier searches have worked out.
    memories: Mutex<Vec<Memory>>,
}

struct Memory {
    cache: Cache,
    /// By state and least length: the first ending that was found to match, and the steps that this took.
    endings: HashMap<(LazyStateID, usize), (String, usize)>,
}

impl Automaton {
    /// For an ECMA-262 pattern: one for each look-ahead that it opens with, and one for the rest. Other look-arounds
    /// are left out, so they may match more than the pattern does.
    pub(super) fn for_pattern(pattern: &str) -> Vec<Arc<Self>> {
        let parts = jsonschema_regex::split_leading_lookaheads(pattern).unwrap_or_else(|| vec![pattern.to_owned()]);
        let build = |part: &String| {
            let regular = without_look_arounds(part);
            let mut automaton = Self::new(&jsonschema_regex::to_standard_regex(&regular).ok()?, regular == *part)?;
            automaton.is_open_ended &= regular == pattern;
            Some(automaton)
        };
        let automata: Vec<_> = parts.iter().filter_map(build).collect();
        let is_exact = automata.len() == parts.len() && automata.iter().all(|automaton| automaton.is_exact);
        automata.into_iter().map(|automaton| Arc::new(Self { is_exact, ..automaton })).collect()
    }

    /// For the strings in which `regex` finds a match.
    pub(crate) fn new(regex: &str, is_exact: bool) -> Option<Self> {
        let (hir, anything) = (regex_syntax::parse(regex).ok()?, regex_syntax::parse("(?s:.)*").ok()?);
        let is_open_ended = hir.properties().look_set().remove(Look::Start).is_empty();
        // With nothing before an anchored pattern, the automaton dies as soon as the text cannot match.
        let before = (!hir.properties().look_set_prefix().contains(Look::Start)).then(|| anything.clone());
        let hir = Hir::concat(before.into_iter().chain([hir, anything]).collect());
        let config = thompson::Config::new().nfa_size_limit(Some(MEMORY)).which_captures(thompson::WhichCaptures::None);
        let nfa = thompson::Compiler::new().configure(config).build_from_hir(&hir).ok()?;
        // Clearing a full cache would renumber the states that a search holds, so it is an error instead.
        let config = DFA::config().match_kind(MatchKind::All).cache_capacity(MEMORY).minimum_cache_clear_count(Some(0));
        let dfa = DFA::builder().configure(config.skip_cache_capacity_check(true)).build_from_nfa(nfa).ok()?;
        let mut wide = Vec::new();
        collect_wide(&hir, &mut wide);
        wide.sort_unstable();
        wide.dedup();
        wide.truncate(32);
        Some(Self { dfa, wide, is_exact, is_open_ended, memories: Mutex::default() })
    }

    /// Bytes of one class lead from any state to the same next one.
    pub(crate) fn class_of(&self, byte: u8) -> u8 {
        self.dfa.byte_classes().get(byte)
    }
}

impl fmt::Debug for Automaton {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Automaton").finish_non_exhaustive()
    }
}

/// An automaton's way through one string, which can go on as the string grows.
pub(crate) struct Walk {
    pub(crate) automaton: Arc<Automaton>,
    /// It is borrowed from the automaton, and goes back when the walk is dropped.
    memory: Option<Memory>,
    /// The state after so many bytes; `None` if there was no room for it.
    state: Option<LazyStateID>,
    read: usize,
}

impl Walk {
    pub(crate) fn new(automaton: &Arc<Automaton>) -> Self {
        let memory = automaton.memories.lock().unwrap_or_else(PoisonError::into_inner).pop();
        let mut memory =
            memory.unwrap_or_else(|| Memory { cache: automaton.dfa.create_cache(), endings: HashMap::new() });
        let state = automaton.dfa.start_state(&mut memory.cache, &start::Config::new().anchored(Anchored::Yes)).ok();
        Self { automaton: automaton.clone(), memory: Some(memory), state, read: 0 }
    }

    /// The state after `text`, which begins with the text of the last call.
    pub(crate) fn follow(&mut self, text: &str) -> Option<LazyStateID> {
        self.state = self.state.and_then(|state| self.step(state, &text[self.read..]));
        self.read = text.len();
        self.state
    }

    /// The verdict on all strings that begin with `text`, which is [followed](Self::follow).
    pub(crate) fn judge_prefix(&mut self, text: &str) -> Verdict {
        match self.follow(text) {
            Some(state) if state.is_dead() => Verdict::Fail,
            Some(state) if self.automaton.is_open_ended && self.matches(state) == Some(true) => Verdict::Pass,
            _ => Verdict::Pending,
        }
    }

    /// `None` if the cache is full.
    pub(crate) fn step(&mut self, state: LazyStateID, text: &str) -> Option<LazyStateID> {
        let cache = &mut self.memory.as_mut()?.cache;
        text.bytes().try_fold(state, |state, byte| self.automaton.dfa.next_state(cache, state, byte).ok())
    }

    /// Whether a string that ends in this state matches; `None` if the cache is full.
    pub(crate) fn matches(&mut self, state: LazyStateID) -> Option<bool> {
        Some(self.automaton.dfa.next_eoi_state(&mut self.memory.as_mut()?.cache, state).ok()?.is_match())
    }

    pub(crate) fn recall(&self, state: LazyStateID, least: usize) -> Option<(String, usize)> {
        self.memory.as_ref()?.endings.get(&(state, least)).cloned()
    }

    /// Keeps the first ending that was found from a state, if that takes little room.
    pub(crate) fn remember(&mut self, state: LazyStateID, least: usize, ending: &str, work: usize) {
        if let Some(memory) = self.memory.as_mut().filter(|memory| ending.len() <= 128 && memory.endings.len() < 1024) {
            memory.endings.entry((state, least)).or_insert_with(|| (ending.to_owned(), work));
        }
    }

    /// Only a small cache is used again, so that what came before cannot make a later search run out of room.
    pub(crate) fn is_reusable(&self) -> bool {
        self.memory.as_ref().is_some_and(|memory| memory.cache.memory_usage() < MEMORY / 8)
    }
}

impl Drop for Walk {
    fn drop(&mut self) {
        if self.is_reusable() {
            self.automaton.memories.lock().unwrap_or_else(PoisonError::into_inner).extend(self.memory.take());
        }
    }
}

fn collect_wide(hir: &Hir, wide: &mut Vec<char>) {
    match hir.kind() {
        HirKind::Literal(literal) => wide.extend(String::from_utf8_lossy(&literal.0).chars().filter(|c| !c.is_ascii())),
        HirKind::Class(Class::Unicode(class)) => {
            let printable = class.ranges().iter().filter(|range| range.end() > '\u{A0}');
            wide.extend(printable.take(2).map(|range| range.start().max('\u{A1}')));
        }
        kind => kind.subs().iter().for_each(|sub| collect_wide(sub, wide)),
    }
}

fn without_look_arounds(pattern: &str) -> String {
    let mut kept = String::new();
    let (mut depth, mut in_class, mut escaped) = (0_usize, false, false);
    for (at, character) in pattern.char_indices() {
        let was_inside = depth > 0;
        match character {
            _ if escaped => escaped = false,
            '\\' => escaped = true,
            '[' | ']' => in_class = character == '[',
            _ if in_class => {}
            '(' if was_inside || ["(?=", "(?!", "(?<=", "(?<!"].iter().any(|open| pattern[at..].starts_with(open)) => {
                depth += 1
            }
            ')' if was_inside => depth -= 1,
            _ => {}
        }
        match (was_inside, depth > 0) {
            (false, false) => kept.push(character),
            (false, true) => kept.push_str("(?:)"),
            (true, _) => {}
        }
    }
    kept
}
