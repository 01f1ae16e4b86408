//! Holds a completion and its marks against the document that was cut.

use std::collections::{BTreeMap, BTreeSet};

use json_sofar::MarkKind;
use serde_json::Value;

use super::document::{Document, Part};
use super::values::{children, same};

/// What is wrong, and at which pointer.
#[derive(Debug, PartialEq)]
pub enum Fault {
    /// A finished value is missing, changed or marked.
    Lost(String),
    /// Something that did not arrive whole has no mark, or the wrong one.
    Mismarked(String),
    /// The text of an open string was thrown away.
    TextLost(String),
}

/// The values that a schema spells out, wherever they stand in it.
#[derive(Debug, Default)]
pub struct Literals {
    /// Strings under `enum` or `const`.
    choices: Vec<String>,
    defaults: Vec<Value>,
}

impl Literals {
    pub fn of<'a>(schemas: impl Iterator<Item = &'a Value>) -> Self {
        let mut literals = Self::default();
        schemas.for_each(|schema| literals.collect(schema, false));
        literals
    }

    fn collect(&mut self, value: &Value, in_choice: bool) {
        self.choices.extend(value.as_str().filter(|_| in_choice).map(String::from));
        self.defaults.extend(value.get("default").cloned());
        for (key, child) in children(value) {
            self.collect(child, in_choice || key == "enum" || key == "const");
        }
    }
}

#[derive(Debug)]
pub struct Judge<'a> {
    document: &'a Document<'a>,
    literals: &'a Literals,
    cut: usize,
    /// Every mark but `Dropped`, by pointer.
    marks: BTreeMap<String, MarkKind>,
    dropped: BTreeSet<String>,
}

impl<'a> Judge<'a> {
    pub fn new(document: &'a Document<'a>, literals: &'a Literals, cut: usize, marks: &[(&str, MarkKind)]) -> Self {
        let owned = marks.iter().map(|&(pointer, kind)| (pointer.to_owned(), kind));
        let (dropped, marks): (BTreeMap<_, _>, _) = owned.partition(|(_, kind)| *kind == MarkKind::Dropped);
        Self { document, literals, cut, marks, dropped: dropped.into_keys().collect() }
    }

    pub fn check(&self, completion: &Value) -> Result<(), Fault> {
        self.place("", Some(&self.document.root), Some(completion))
    }

    /// The pointer of the `Cut` string or number, if there is one, and its value just as it arrived.
    pub fn cut_scalar(&self) -> Option<(String, Value)> {
        let (mut pointer, mut part) = (String::new(), &self.document.root);
        while let Some((token, child)) = part.open_child(self.cut) {
            (pointer, part) = (format!("{pointer}/{token}"), child);
        }
        if !part.is_open(self.cut) || self.marks.get(&pointer) != Some(&MarkKind::Cut) {
            return None;
        }
        let arrived = match part.value {
            Value::Number(_) => {
                self.document.text[part.span.start..self.cut].trim_end_matches(['.', 'e', '+', '-']).parse().ok()?
            }
            _ => self.received(part)?.into(),
        };
        Some((pointer, arrived))
    }

    fn place(&self, pointer: &str, source: Option<&Part>, got: Option<&Value>) -> Result<(), Fault> {
        let mark = self.marks.get(pointer);
        let intact = source.zip(got).is_some_and(|(part, got)| same(part.value, got));
        if source.is_some_and(|part| part.is_finished(self.cut)) {
            let beneath = format!("{pointer}/");
            let marked = mark.is_some() || self.marks.keys().any(|other| other.starts_with(&beneath));
            return require(intact && !marked, Fault::Lost, pointer);
        }
        let open = source.filter(|part| part.is_open(self.cut));
        let Some(got) = got else {
            self.replaced(pointer, open)?;
            return require(open.is_none() || self.dropped.contains(pointer), Fault::Mismarked, pointer);
        };
        match (mark, open) {
            (Some(MarkKind::Cut), Some(part)) => self.cut_value(pointer, part, got),
            (Some(MarkKind::Implied), _) => {
                // The whole document is one valid continuation, so it must agree.
                require(intact, Fault::Mismarked, pointer)?;
                require(!open.is_some_and(|part| part.holds_finished(self.cut)), Fault::Lost, pointer)
            }
            (Some(MarkKind::Default), _) if self.literals.defaults.iter().any(|value| same(value, got)) => {
                self.replaced(pointer, open)
            }
            (Some(MarkKind::Invented), _) => self.replaced(pointer, open),
            // `true` may count as whole at its last letter or at the next byte.
            (None, Some(part)) if part.span.end == self.cut && !part.value.is_number() && intact => Ok(()),
            _ => Err(Fault::Mismarked(pointer.into())),
        }
    }

    fn cut_value(&self, pointer: &str, part: &Part, got: &Value) -> Result<(), Fault> {
        let same_type = std::mem::discriminant(part.value) == std::mem::discriminant(got);
        let keeps_text = self.received(part).zip(got.as_str()).is_none_or(|(text, got)| got.starts_with(&text));
        require(same_type && keeps_text, Fault::Mismarked, pointer)?;
        let mut places: BTreeMap<_, _> = part.children.iter().map(|(token, _)| (token.clone(), None)).collect();
        places.extend(children(got).into_iter().map(|(token, child)| (token, Some(child))));
        places.iter().try_for_each(|(token, got)| self.place(&format!("{pointer}/{token}"), part.child(token), *got))
    }

    /// An open value may be dropped or replaced only if nothing goes with it.
    fn replaced(&self, pointer: &str, open: Option<&Part>) -> Result<(), Fault> {
        require(!open.is_some_and(|part| part.holds_finished(self.cut)), Fault::Lost, pointer)?;
        require(!open.is_some_and(|part| self.is_in_text(part)), Fault::TextLost, pointer)
    }

    /// Whether the cut falls in a string that has text, and is no enum prefix.
    fn is_in_text(&self, part: &Part) -> bool {
        let is_prefix = |text: &str| text.is_empty() || self.literals.choices.iter().any(|it| it.starts_with(text));
        self.received(part).is_some_and(|text| !is_prefix(&text))
            || part.open_child(self.cut).is_some_and(|(_, child)| self.is_in_text(child))
    }

    /// The whole characters of an open string.
    fn received(&self, part: &Part) -> Option<String> {
        part.value.as_str()?;
        let raw = &self.document.text.as_bytes()[part.span.start..self.cut];
        (1..=raw.len()).rev().find_map(|length| serde_json::from_slice(&[&raw[..length], b"\""].concat()).ok())
    }
}

fn require(holds: bool, fault: fn(String) -> Fault, pointer: &str) -> Result<(), Fault> {
    if holds { Ok(()) } else { Err(fault(pointer.into())) }
}
