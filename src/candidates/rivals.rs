//! Tells whether another candidate could be the answer too, by the keys that it shares with the answer.

use hashbrown::{HashMap, HashSet};

use super::candidate::{Candidate, Flaw, Form, Rejection};
use super::keys::keys_on;
use crate::base::error::{Error, ErrorKind, Excerpt};
use crate::schema::Table;
use crate::tape::Tape;

/// Stands among the keys of an array, since any two arrays may be tries at the same answer.
const ARRAY: &str = "\0[]";

/// A candidate, with its tape and those of its keys that did not reach the tape.
#[derive(Clone, Copy)]
pub(super) struct Read<'a>(pub(super) &'a Candidate, pub(super) &'a Tape, pub(super) &'a [String]);

impl Read<'_> {
    fn keys(self) -> Vec<String> {
        let Self(candidate, tape, more) = self;
        let mut keys = keys_on(tape);
        keys.extend_from_slice(more);
        if candidate.form == Form::Array && candidate.is_root_type && !candidate.is_citation {
            keys.push(ARRAY.to_owned());
        }
        keys
    }
}

#[derive(Debug, Clone, Default)]
pub(super) struct Rivals {
    answer_keys: Option<HashSet<String>>,
    /// Rejected candidates that are rivals of a later answer, and for each of their keys one that has it.
    rejected: Vec<Rejection>,
    by_key: HashMap<String, usize>,
    /// The first rejected candidate with a key that the schema names, and that key.
    declared: Option<(String, Error)>,
}

impl Rivals {
    pub(super) fn forget_answer(&mut self) {
        self.answer_keys = None;
    }

    /// The first key of a later candidate that the answer has too.
    pub(super) fn shared_key(&mut self, answer: Read<'_>, later: Read<'_>) -> Option<String> {
        let known = self.answer_keys.get_or_insert_with(|| answer.keys().into_iter().collect());
        later.keys().into_iter().find(|key| known.contains(key))
    }

    /// The error if a rejected candidate is a rival of the answer before it.
    pub(super) fn later(&mut self, answer: Read<'_>, later: Read<'_>, error: &Error) -> Option<Error> {
        let Read(candidate, ..) = later;
        let likeness = match self.shared_key(answer, later) {
            Some(key) => likeness(&key),
            None if candidate.adjoins_answer && !candidate.is_citation && candidate.form != Form::Scalar => {
                "comes directly after the first".to_owned()
            }
            None => return None,
        };
        Some(rival("a later", &likeness, error, candidate))
    }

    /// Remembers a rejected candidate, in case an answer comes after it.
    pub(super) fn remember(&mut self, read: Read<'_>, rejection: &Rejection, table: &Table) {
        let (Read(candidate, ..), keys) = (read, read.keys());
        if let Some(key) = keys.iter().find(|key| *key != ARRAY && table.declares_at_root(key)) {
            self.declared.get_or_insert_with(|| (key.clone(), rejection.error.clone()));
        }
        let is_broken = rejection.flaw == Flaw::Broken;
        let has_wrong_member =
            candidate.form == Form::Object && candidate.is_root_type && !rejection.error.pointer().is_empty();
        if is_broken || has_wrong_member {
            for key in keys {
                let at = self.by_key.entry(key).or_insert(self.rejected.len());
                *at = if is_broken { self.rejected.len() } else { *at };
            }
            self.rejected.push(rejection.clone());
        }
    }

    /// The error if a rejected candidate before the answer is its rival.
    pub(super) fn earlier(&self, answer: Read<'_>) -> Option<Error> {
        let Read(candidate, ..) = answer;
        // One that only breaks the schema is a draft if its own line corrects it, or the answer stands out.
        let is_rival = |Rejection { flaw, error }: &Rejection| {
            *flaw == Flaw::Broken || (!candidate.is_prominent() && error.line() < Some(candidate.start.line))
        };
        let keys = if self.rejected.is_empty() { Vec::new() } else { answer.keys() };
        let mut shared = keys.iter().filter_map(|key| Some((key, &self.rejected[*self.by_key.get(key)?])));
        let (key, rejection) = shared.find(|(_, rejection)| is_rival(rejection))?;
        Some(rival("an earlier", &likeness(key), &rejection.error, candidate))
    }

    /// The error if a rejected candidate has a key that the schema names, and the answer has none.
    pub(super) fn likelier(&self, answer: Read<'_>, table: &Table) -> Option<Error> {
        let ((key, error), Read(candidate, ..)) = (self.declared.as_ref()?, answer);
        let has_none = candidate.form == Form::Object && !answer.keys().iter().any(|key| table.declares_at_root(key));
        has_none.then(|| rival("another", &likeness(key), error, candidate))
    }
}

fn likeness(key: &str) -> String {
    if key == ARRAY { "is an array too".to_owned() } else { format!("has the key \"{}\"", Excerpt(key, 60)) }
}

fn rival(which: &str, likeness: &str, error: &Error, at: &Candidate) -> Error {
    let message =
        format!("{which} value {likeness}, and so may be the answer or part of it, but is not valid: {error}");
    Error::new(ErrorKind::Ambiguous, message).at(at.start)
}
