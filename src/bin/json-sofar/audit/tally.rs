//! What became of each reply, and the counts of that by model, outcome and cause.

use std::collections::BTreeMap;
use std::fmt;
use std::io::Write;
use std::path::Path;

use json_sofar::{Cause, Outcome, Quoted, Report};

use super::rows::Position;

/// How many models are told apart, and how many bytes of a name or an id are shown. Both bound the memory.
const MOST_MODELS: usize = 1_000;
const LONGEST_NAME: usize = 200;
const MOST_EXAMPLES: usize = 20;

/// A file, and where in it a row begins.
#[derive(Clone, Copy)]
pub(super) struct Place<'a> {
    pub(super) path: &'a Path,
    pub(super) position: Option<Position>,
}

impl fmt::Display for Place<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.path.display().fmt(f)?;
        let numbers = self.position.into_iter().flat_map(|position| [Some(position.line), position.column]);
        numbers.flatten().try_for_each(|number| write!(f, ":{number}"))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Verdict {
    Read(Outcome),
    /// It would be complete, but its request was not found.
    Unchecked,
    Unreadable,
}

impl Verdict {
    pub(super) const COMPLETE: Self = Self::Read(Outcome::Complete);

    pub(super) fn as_str(self) -> &'static str {
        match self {
            Self::Read(outcome) => outcome.as_str(),
            Self::Unchecked => "unchecked",
            Self::Unreadable => "unreadable",
        }
    }
}

/// One reply, or one row that should have been a reply.
pub(super) struct Entry<'a> {
    pub(super) place: Place<'a>,
    pub(super) id: Option<&'a str>,
    pub(super) verdict: Verdict,
    pub(super) message: &'a str,
    pub(super) report: Option<&'a Report>,
}

impl<'a> Entry<'a> {
    pub(super) fn unreadable(place: Place<'a>, id: Option<&'a str>, message: &'a str) -> Self {
        Self { place, id, verdict: Verdict::Unreadable, message, report: None }
    }

    pub(super) fn write_json(&self, out: &mut Vec<u8>) {
        let report = self.report;
        _ = write!(out, r#"{{"source":{}"#, Quoted(&self.place.to_string()));
        let texts = [
            ("id", self.id),
            ("model", report.and_then(Report::model)),
            ("outcome", Some(self.verdict.as_str())),
            ("cause", report.and_then(Report::cause).map(Cause::as_str)),
            ("message", Some(self.message)),
            ("finish_reason", report.and_then(Report::finish_reason)),
        ];
        texts.into_iter().for_each(|(key, text)| write_member(out, key, text.map(Quoted)));
        write_member(out, "output_tokens", report.and_then(Report::output_tokens));
        write_member(out, "tokens_asked", report.and_then(Report::tokens_asked));
        out.extend_from_slice(b"}\n");
    }

    fn example(&self) -> String {
        let id = self.id.map(|id| format!(" (id {})", shortened(id))).unwrap_or_default();
        format!("{}{id}: {}", self.place, self.message)
    }
}

fn write_member(out: &mut Vec<u8>, key: &str, value: Option<impl fmt::Display>) {
    [",\"", key, "\":"].iter().for_each(|text| out.extend_from_slice(text.as_bytes()));
    match value {
        Some(value) => _ = write!(out, "{value}"),
        None => out.extend_from_slice(b"null"),
    }
}

fn shortened(text: &str) -> &str {
    (0..=LONGEST_NAME).rev().find_map(|end| text.get(..end.min(text.len()))).unwrap_or_default()
}

/// A count, and the first few of what was counted.
#[derive(Default)]
pub(super) struct Examples {
    pub(super) count: u64,
    pub(super) first: Vec<String>,
}

impl Examples {
    pub(super) fn add(&mut self, example: impl FnOnce() -> String) {
        self.count += 1;
        if self.first.len() < MOST_EXAMPLES {
            self.first.push(example());
        }
    }

    pub(super) fn merge(&mut self, later: Self) {
        self.count += later.count;
        self.first.extend(later.first.into_iter().take(MOST_EXAMPLES - self.first.len()));
    }
}

/// The replies that ended alike.
pub(super) struct Group {
    pub(super) count: u64,
    /// The first of them: its place and its message.
    pub(super) example: String,
}

pub(super) type Groups = BTreeMap<(Verdict, Option<Cause>), Group>;

#[derive(Default)]
pub(super) struct Tally {
    /// Replies that name no model are under the empty name.
    pub(super) by_model: BTreeMap<String, Groups>,
    pub(super) replies: u64,
    /// The replies for which there was neither a request nor a schema.
    pub(super) without_request: u64,
    pub(super) unreadable: Examples,
}

impl Tally {
    pub(super) fn add(&mut self, entry: &Entry<'_>) {
        let Some(report) = entry.report else { return self.unreadable.add(|| entry.example()) };
        let model = shortened(report.model().unwrap_or_default());
        let groups = match self.by_model.get_mut(model) {
            Some(groups) => groups,
            None => self.by_model.entry(model.to_owned()).or_default(),
        };
        let first = || Group { count: 0, example: entry.example() };
        groups.entry((entry.verdict, report.cause())).or_insert_with(first).count += 1;
        self.replies += 1;
    }

    pub(super) fn merge(&mut self, later: Self) {
        for (model, groups) in later.by_model {
            let has_room = self.by_model.len() < MOST_MODELS || self.by_model.contains_key(&model);
            let known = self.by_model.entry(if has_room { model } else { "(others)".to_owned() }).or_default();
            for (ending, Group { count, example }) in groups {
                known.entry(ending).or_insert(Group { count: 0, example }).count += count;
            }
        }
        self.replies += later.replies;
        self.without_request += later.without_request;
        self.unreadable.merge(later.unreadable);
    }

    pub(super) fn is_all_complete(&self) -> bool {
        let mut endings = self.by_model.values().flat_map(Groups::keys);
        self.unreadable.count == 0 && endings.all(|&(verdict, _)| verdict == Verdict::COMPLETE)
    }
}
