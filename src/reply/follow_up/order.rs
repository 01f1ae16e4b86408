//! Writes a changed request in the order of the text that it came from.
//!
//! A grammar follows the order of `properties`, but a `serde_json::Value` sorts its keys unless the whole program is
//! built with `preserve_order`.

use std::fmt::Write;

use hashbrown::{HashMap, HashSet};
use serde_json::{Map, Value};

use super::finished::begin_value;
use crate::tape::{Quoted, View};
use crate::{Parser, Schema};

/// `value` as JSON text, with the order of members and the spelling of numbers that it has in `original`.
pub(super) fn in_order_of(original: &str, value: &Value) -> String {
    let mut parser = Parser::new(&Schema::any());
    // What cannot be read gives no order, and the value is written all the same.
    _ = parser.push(original);
    let mut writer = Writer { text: String::new(), objects_by_key: HashMap::new() };
    parser.view().into_iter().for_each(|root| writer.index(root));
    writer.write(value, parser.view());
    writer.text
}

struct Writer<'a> {
    text: String,
    /// The objects of the original, for the parts of a schema that narrowing has moved.
    objects_by_key: HashMap<&'a str, Vec<View<'a>>>,
}

impl<'a> Writer<'a> {
    fn index(&mut self, original: View<'a>) {
        original.items().for_each(|item| self.index(item));
        for (key, value) in original.members() {
            self.objects_by_key.entry(key).or_default().push(original);
            self.index(value);
        }
    }

    /// `original` is what stood in the value's place.
    fn write(&mut self, value: &Value, original: Option<View<'a>>) {
        match value {
            Value::Array(items) => {
                let mut originals = original.into_iter().flat_map(View::items);
                self.text.push('[');
                for item in items {
                    begin_value(&mut self.text, None);
                    self.write(item, originals.next());
                }
                self.text.push(']');
            }
            Value::Object(members) => self.write_object(members, original),
            Value::String(text) => _ = write!(self.text, "{}", Quoted(text)),
            _ => match original.filter(|original| original.to_value() == *value) {
                Some(original) => _ = write!(self.text, "{original}"),
                None => _ = write!(self.text, "{value}"),
            },
        }
    }

    fn write_object(&mut self, members: &Map<String, Value>, original: Option<View<'a>>) {
        let has_all =
            |object: &View<'_>| object.members().filter(|(key, _)| members.contains_key(*key)).count() == members.len();
        let elsewhere = || {
            let objects = members.keys().filter_map(|key| self.objects_by_key.get(key.as_str()));
            objects.min_by_key(|objects| objects.len())?.iter().copied().filter(has_all).min_by_key(|view| view.len())
        };
        let original = original.filter(has_all).or_else(elsewhere).or(original);
        let known = original.into_iter().flat_map(View::members).map(|(key, value)| (key, Some(value)));
        let mut written = HashSet::new();
        self.text.push('{');
        for (key, original) in known.collect::<Vec<_>>().into_iter().chain(members.keys().map(|key| (&**key, None))) {
            if let Some(value) = members.get(key).filter(|_| written.insert(key)) {
                begin_value(&mut self.text, Some(key));
                self.write(value, original);
            }
        }
        self.text.push('}');
    }
}
