//! `enum` and `const`. An array or object under them becomes a schema that only it satisfies, so that it is checked
//! and completed like any other.

use std::sync::Arc;

use serde_json::Value;

use super::compile::Compiler;
use super::containers::{ArrayClause, ObjectClause};
use super::ids::NodeId;
use super::keyword::{ArrayKeyword, ObjectKeyword};
use super::plan::{Source, Term};
use super::scalars::{Integers, NumberClause, StringClause};
use super::string_set::StringSet;
use super::table::Origin;
use crate::base::kind::Class;
use crate::base::num::Num;

/// The values that a subschema lists, by class.
#[derive(Default)]
pub(super) struct Choices<'r> {
    pub(super) classes: [bool; 7],
    pub(super) containers: Vec<&'r Value>,
    numbers: Vec<Num>,
    strings: Vec<&'r str>,
}

impl<'r> Choices<'r> {
    pub(super) fn new(values: impl IntoIterator<Item = &'r Value>) -> Self {
        let mut choices = Self::default();
        for value in values {
            choices.classes[Class::of(value) as usize] = true;
            match value {
                Value::Null | Value::Bool(_) => {}
                Value::Number(number) => choices.numbers.extend(Num::of(number)),
                Value::String(text) => choices.strings.push(text),
                Value::Array(_) | Value::Object(_) => choices.containers.push(value),
            }
        }
        choices
    }

    pub(super) fn take_numbers(&mut self) -> Option<Box<[Num]>> {
        self.numbers.sort();
        self.numbers.dedup();
        self.classes[Class::Number as usize].then(|| std::mem::take(&mut self.numbers).into())
    }

    pub(super) fn take_strings(&mut self) -> Option<Arc<StringSet>> {
        self.classes[Class::String as usize].then(|| StringSet::new(std::mem::take(&mut self.strings)).into())
    }
}

impl<'r> Compiler<'r> {
    pub(super) fn constant(&mut self, node: NodeId, value: &'r Value) -> Source {
        use {ArrayKeyword::*, ObjectKeyword::*};
        let mut choices = Choices::new([value]);
        let part = |compiler: &mut Self, value| compiler.constant_node(Origin::under(node, "", None), value);
        let term = match value {
            Value::Null | Value::Bool(_) => Term::Always,
            Value::Number(_) => {
                Term::push(&mut self.table.numbers, NumberClause::new(node, Integers::No, choices.take_numbers()))
            }
            Value::String(_) => Term::push(&mut self.table.strings, StringClause::new(node, choices.take_strings())),
            Value::Array(items) => {
                let prefix = items.iter().map(|item| part(self, item)).collect();
                let (min_items, max_items) = (items.len(), items.len());
                let clause = ArrayClause {
                    prefix,
                    min_items,
                    max_items,
                    constant: true,
                    ..ArrayClause::new(node, &[PrefixItems, MinItems, MaxItems])
                };
                Term::push(&mut self.table.arrays, clause)
            }
            Value::Object(members) => {
                let mut clause = ObjectClause::new(node, &[Required, Properties, AdditionalProperties], members.len());
                for (key, value) in members {
                    let index = clause.intern(key);
                    clause.properties[index].node = part(self, value);
                }
                clause.additional = Some(self.add(Origin::under(node, "", None), Source::never()));
                (clause.required, clause.constant) = (members.len(), true);
                Term::push(&mut self.table.objects, clause)
            }
        };
        let mut source = Source::never();
        source.clauses[Class::of(value) as usize] = term;
        source
    }
}
