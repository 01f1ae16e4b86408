//! Questions about a schema that its JSON answers.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::{Parser, Schema};

/// Every object in a schema's JSON, found without recursion.
pub(super) fn objects(schema: &Value) -> impl Iterator<Item = &serde_json::Map<String, Value>> {
    let mut to_visit = vec![schema];
    std::iter::from_fn(move || {
        loop {
            match to_visit.pop()? {
                Value::Array(items) => to_visit.extend(items),
                Value::Object(members) => {
                    to_visit.extend(members.values());
                    return Some(members);
                }
                _ => {}
            }
        }
    })
}

/// The keys that a schema names, at any depth.
pub(super) fn named_keys(schema: &Schema) -> BTreeSet<&str> {
    let mut keys = BTreeSet::new();
    for object in objects(schema.as_json()) {
        let declared = object.get("properties").and_then(Value::as_object).into_iter().flat_map(|keys| keys.keys());
        let required = object.get("required").and_then(Value::as_array).into_iter().flatten();
        keys.extend(declared.map(String::as_str).chain(required.filter_map(Value::as_str)));
    }
    keys
}

/// Whether fitting the schema says something of a value. One that `{}` satisfies fits nearly any object.
pub(super) fn is_demanding(schema: &Schema) -> bool {
    let mut parser = Parser::strict(schema);
    parser.push("{}").is_err() || parser.finish().is_err()
}
