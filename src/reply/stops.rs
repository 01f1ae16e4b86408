//! Where a stop sequence can occur in a JSON reply.

use serde_json::Value;

use super::schema_json::objects;

/// The place, for a message; `None` if JSON of these schemas has none.
pub(super) fn place_in_json(stop: &str, schemas: &[&Value]) -> Option<&'static str> {
    let is_syntax = |character: char| character.is_ascii_whitespace() || "{}[],:\"".contains(character);
    if stop.chars().all(|character| character.is_ascii_whitespace()) {
        Some("between the members of indented JSON")
    } else if stop.chars().all(|character| is_syntax(character) || character.is_ascii_digit() || character == '.') {
        Some("in the syntax of the JSON")
    } else if stop.trim() == "```" || "```json\n".contains(stop) && stop.contains('`') {
        Some("in a code fence that opens the JSON")
    } else if schemas.iter().any(|schema| names(schema, stop.trim_matches(is_syntax))) {
        Some("in a key or a fixed value of the schema")
    } else {
        // A string holds no raw line break, and a model writes no special token into one.
        let is_special_token =
            stop.starts_with('<') && stop.ends_with('>') || stop.starts_with('[') && stop.ends_with(']');
        let fits_string = !is_special_token && !stop.contains(char::is_control);
        let has_free_text = schemas.is_empty() || schemas.iter().any(|schema| allows_free_text(schema));
        (fits_string && has_free_text).then_some("inside a string of the JSON")
    }
}

fn names(schema: &Value, word: &str) -> bool {
    objects(schema).any(|object| {
        let keys = object.get("properties").and_then(Value::as_object).into_iter().flat_map(|members| members.keys());
        let fixed = object.get("enum").and_then(Value::as_array).into_iter().flatten().chain(object.get("const"));
        keys.map(String::as_str).chain(fixed.filter_map(Value::as_str)).any(|text| text.contains(word))
    })
}

/// Whether the schema asks for a string of the model's choice, or says too little to tell.
fn allows_free_text(schema: &Value) -> bool {
    let is_string = |name: &Value| name.as_str().is_some_and(|name| name.eq_ignore_ascii_case("string"));
    let is_free_string = |object: &serde_json::Map<String, Value>| {
        let kind = object.get("type").unwrap_or(&Value::Null);
        let has_string = is_string(kind) || kind.as_array().is_some_and(|names| names.iter().any(is_string));
        has_string && !object.contains_key("enum") && !object.contains_key("const")
    };
    objects(schema).nth(1).is_none() || objects(schema).any(is_free_string)
}
