//! A pattern as an automaton that can be stepped one character at a time.

use std::fmt;
use std::sync::{Mutex, PoisonError};

use regex_automata::hybrid::LazyStateID;
use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::nfa::thompson;
use regex_automata::util::start;
use regex_automata::{Anchored, MatchKind};
use regex_syntax::hir::{Class, Hir, HirKind, Look};

/// The bytes that the states of one automaton may take, and likewise its source.
const MEMORY: usize = 4 << 20;

pub(crate) struct Automaton {
    dfa: DFA,
    /// Characters outside ASCII that the pattern tells from others.
    pub(crate) wide: Vec<char>,
    /// States worked out by earlier searches.
    caches: Mutex<Vec<Cache>>,
}

impl Automaton {
    /// For an ECMA-262 pattern. Look-arounds are left out, so it may match more than the pattern does.
    pub(super) fn for_pattern(pattern: &str) -> Option<Self> {
        Self::new(&jsonschema_regex::to_standard_regex(&without_look_arounds(pattern)).ok()?)
    }

    /// For the strings in which `regex` finds a match.
    pub(super) fn new(regex: &str) -> Option<Self> {
        let (hir, anything) = (regex_syntax::parse(regex).ok()?, regex_syntax::parse("(?s:.)*").ok()?);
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
        Some(Self { dfa, wide, caches: Mutex::default() })
    }

    pub(crate) fn walk(&self) -> Walk<'_> {
        let cache = self.caches.lock().unwrap_or_else(PoisonError::into_inner).pop();
        Walk { automaton: self, cache: Some(cache.unwrap_or_else(|| self.dfa.create_cache())) }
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

/// One search's use of an automaton.
pub(crate) struct Walk<'a> {
    automaton: &'a Automaton,
    cache: Option<Cache>,
}

impl Walk<'_> {
    pub(crate) fn start(&mut self) -> Option<LazyStateID> {
        self.automaton.dfa.start_state(self.cache.as_mut()?, &start::Config::new().anchored(Anchored::Yes)).ok()
    }

    /// `None` if nothing that goes on this way matches.
    pub(crate) fn step(&mut self, state: LazyStateID, text: &str) -> Option<LazyStateID> {
        let (dfa, cache) = (&self.automaton.dfa, self.cache.as_mut()?);
        text.bytes()
            .try_fold(state, |state, byte| dfa.next_state(cache, state, byte).ok().filter(|next| !next.is_dead()))
    }

    pub(crate) fn matches(&mut self, state: LazyStateID) -> bool {
        let end = self.cache.as_mut().map(|cache| self.automaton.dfa.next_eoi_state(cache, state));
        end.is_some_and(|end| end.is_ok_and(|end| end.is_match()))
    }
}

impl Drop for Walk<'_> {
    fn drop(&mut self) {
        // A cache is kept only while it is small, so that what came before cannot make a later search run out of room.
        let cache = self.cache.take().filter(|cache| cache.memory_usage() < MEMORY / 8);
        self.automaton.caches.lock().unwrap_or_else(PoisonError::into_inner).extend(cache);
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
