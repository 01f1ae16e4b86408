//! The schemas of a request.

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

    /// It as JSON Schema.
    pub(crate) fn parse(&self) -> serde_json::Result<Value> {
        let schema = serde_json::from_slice(&self.json)?;
        Ok(if self.is_open_api { open_api::to_json_schema(schema) } else { schema })
    }
}

/// Whether a member in a place that no dialect has is a schema all the same.
pub(super) fn looks_like_schema<'a>(key: &str, value: impl Tree<'a>) -> bool {
    if let Some(text) = value.text() {
        return text.starts_with('{') && (contains(key, "schema") || text.contains("\"properties\""));
    }
    let has = |name, shape| value.member(name).is_some_and(|member| member.shape() == shape);
    let kind = value.member("type").and_then(Tree::text).unwrap_or_default();
    let is_typed = ["object", "array"].iter().any(|name| kind.eq_ignore_ascii_case(name));
    is_typed || has("properties", Shape::Object) || has("$schema", Shape::String) || has("anyOf", Shape::Array)
}

/// Whether `key` has `word` in it, in any case.
pub(super) fn contains(key: &str, word: &str) -> bool {
    key.as_bytes().windows(word.len()).any(|part| part.eq_ignore_ascii_case(word.as_bytes()))
}
