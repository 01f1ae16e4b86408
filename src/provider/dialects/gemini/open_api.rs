//! Rewrites Gemini's `Schema` message, which is in the style of OpenAPI, as JSON Schema.

use serde_json::{Map, Value};

use crate::provider::dialects::spec::is_same_name;

const COUNTS: [&str; 6] = ["minItems", "maxItems", "minLength", "maxLength", "minProperties", "maxProperties"];
const SUBSCHEMAS: [&str; 7] = ["items", "prefixItems", "additionalProperties", "anyOf", "oneOf", "allOf", "not"];

/// Deeper subschemas are left as they are, which bounds the recursion.
const MAX_DEPTH: usize = 128;

/// Whether the root of a schema is spelled as only that message is.
pub(crate) fn is_styled(schema: &Value) -> bool {
    let has_upper_case_type = schema["type"].as_str().is_some_and(|name| name.starts_with(char::is_uppercase));
    let has_own_keyword = schema["any_of"].is_array() || schema["ref"].is_string() && schema["defs"].is_object();
    schema.get("$schema").is_none() && (has_upper_case_type || has_own_keyword)
}

pub(crate) fn to_json_schema(schema: Value) -> Value {
    rewrite(schema, MAX_DEPTH)
}

fn rewrite(schema: Value, depth: usize) -> Value {
    let Some(depth) = depth.checked_sub(1) else { return schema };
    let members = match schema {
        Value::Array(schemas) => return schemas.into_iter().map(|schema| rewrite(schema, depth)).collect(),
        Value::Object(members) => members,
        other => return other,
    };
    let kind = members.get("type").and_then(Value::as_str).unwrap_or_default().to_ascii_lowercase();
    let mut rewritten = Map::new();
    // Clients send the fields that are not set as `null`.
    for (key, value) in members.into_iter().filter(|(key, value)| !value.is_null() || key == "const") {
        let keyword = COUNTS.iter().chain(&SUBSCHEMAS).find(|keyword| is_same_name(&key, keyword));
        let (key, value) = match (keyword.map_or(key.as_str(), |keyword| keyword), value) {
            ("type", Value::String(_)) if kind == "type_unspecified" => continue,
            ("type", Value::String(_)) => ("type", kind.as_str().into()),
            ("ref" | "$ref", Value::String(target)) => ("$ref", target.replacen("#/defs/", "#/$defs/", 1).into()),
            ("enum", Value::Array(choices)) if matches!(&*kind, "integer" | "number" | "boolean") => {
                ("enum", choices.into_iter().map(unquoted).collect())
            }
            (key @ ("properties" | "defs" | "$defs" | "definitions"), Value::Object(schemas)) => {
                let schemas = schemas.into_iter().map(|(name, schema)| (name, rewrite(schema, depth)));
                (if key == "defs" { "$defs" } else { key }, schemas.collect())
            }
            (key, value) if COUNTS.contains(&key) => (key, unquoted(value)),
            (key, value) if SUBSCHEMAS.contains(&key) => (key, rewrite(value, depth)),
            other => other,
        };
        rewritten.insert(key.to_owned(), value);
    }
    rewritten.into()
}

/// The message holds its counts, and the choices of any `enum`, as strings.
fn unquoted(value: Value) -> Value {
    value.as_str().and_then(|text| text.parse().ok()).unwrap_or(value)
}
