//! The schemas of a request.

use std::borrow::Cow;

use serde_json::Value;

use super::tree::Tree;
use crate::provider::dialects::open_api;
use crate::provider::json::Shape;

/// A schema as JSON text, which takes a tenth of the memory of a `Value`. Most tools of a request are never called.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct SchemaText {
    json: Box<[u8]>,
    is_open_api: bool,
}

impl SchemaText {
    /// A schema is an object, or a string that holds one. `scratch` spares the text its growing.
    pub(super) fn new<'a>(value: impl Tree<'a>, is_open_api: bool, scratch: &mut Vec<u8>) -> Option<Self> {
        scratch.clear();
        match value.text() {
            Some(text) if text.trim_start().starts_with('{') => scratch.extend_from_slice(text.as_bytes()),
            _ if value.shape() == Shape::Object => value.write(scratch),
            _ => return None,
        }
        Some(Self { json: scratch.as_slice().into(), is_open_api })
    }

    /// The schema that asks for what both do. There is none if either has references, which it would break.
    pub(super) fn and(&self, other: &Self) -> Option<Self> {
        let both = [self.parse().ok()?, other.parse().ok()?];
        if both[0] == both[1] {
            return Some(self.clone());
        }
        let json = serde_json::json!({"allOf": both}).to_string();
        (!json.contains("\"$")).then(|| Self { json: json.into_bytes().into(), is_open_api: false })
    }

    /// It as JSON Schema.
    pub(crate) fn parse(&self) -> serde_json::Result<Value> {
        let schema = serde_json::from_slice(&self.json)?;
        Ok(if self.is_open_api { open_api::to_json_schema(schema) } else { schema })
    }
}

/// Whether a member in a place that no dialect has is a schema all the same.
pub(super) fn looks_like_schema<'a, T: Tree<'a>>(key: &str, value: T) -> bool {
    if let Some(text) = value.text() {
        return text.starts_with('{') && (contains(key, "schema") || text.contains("\"properties\""));
    }
    let is_typical = |(keyword, value): (Cow<'_, str>, T)| match (&*keyword, value.shape()) {
        ("type", _) => value.text().is_some_and(|kind| matches!(&*kind, "object" | "array" | "OBJECT" | "ARRAY")),
        ("properties", Shape::Object) | ("$schema" | "$ref", Shape::String) => true,
        (keyword, shape) => shape == Shape::Array && matches!(keyword, "required" | "anyOf" | "oneOf" | "allOf"),
    };
    value.shape() == Shape::Object && contains(key, "schema") || value.members().any(is_typical)
}

/// Whether `key` has `word` in it, in any case.
pub(super) fn contains(key: &str, word: &str) -> bool {
    key.as_bytes().windows(word.len()).any(|part| part.eq_ignore_ascii_case(word.as_bytes()))
}
