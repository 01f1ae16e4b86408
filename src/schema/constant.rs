//! `enum` and `const`. An array or object under them becomes a schema that only it satisfies, so that it is checked
//! and completed like any other.

use std::sync::Arc;

use serde_json::Value;

use super::compile::Compiler;
use super::containers::{ArrayRule, ObjectRule};
use super::listing::Listing;
use super::plan::{Source, Term};
use super::scalars::{NumberRule, StringRule, Whole};
use super::table::{NodeId, Origin};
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

    pub(super) fn take_strings(&mut self) -> Option<Arc<Listing>> {
        self.classes[Class::String as usize].then(|| Listing::new(std::mem::take(&mut self.strings)).into())
    }
}

impl<'r> Compiler<'r> {
    pub(super) fn constant(&mut self, node: NodeId, value: &'r Value) -> Source {
        let mut choices = Choices::new([value]);
        let part = |compiler: &mut Self, value| compiler.constant_node(Origin::under(node, "", None), value);
        let term = match value {
            Value::Null | Value::Bool(_) => Term::Always,
            Value::Number(_) => {
                let choices = choices.take_numbers();
                let rule =
                    NumberRule { node, whole: Whole::No, minimum: None, maximum: None, multiple_of: None, choices };
                Term::push(&mut self.table.numbers, rule)
            }
            Value::String(_) => {
                let (choices, delegates) = (choices.take_strings(), smallvec::SmallVec::new());
                let rule = StringRule { node, min_length: 0, max_length: usize::MAX, choices, delegates };
                Term::push(&mut self.table.strings, rule)
            }
            Value::Array(items) => {
                let prefix = items.iter().map(|item| part(self, item)).collect();
                let (min_items, max_items) = (items.len(), items.len());
                let rule = ArrayRule { prefix, min_items, max_items, constant: true, ..ArrayRule::new(node) };
                Term::push(&mut self.table.arrays, rule)
            }
            Value::Object(members) => {
                let mut rule = ObjectRule::new(node, members.len());
                for (key, value) in members {
                    let index = rule.intern(key);
                    rule.properties[index].node = part(self, value);
                }
                rule.additional = Some(self.add(Origin::under(node, "", None), Source::never()));
                (rule.required, rule.constant) = (members.len(), true);
                Term::push(&mut self.table.objects, rule)
            }
        };
        let mut source = Source::never();
        source.rules[Class::of(value) as usize] = term;
        source
    }
}
