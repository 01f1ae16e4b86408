//! Narrows a request's schema to what a cut answer lacks.
//!
//! It only takes keywords away, lowers counts and follows references, so a schema stays in whatever strict subset it
//! was in. What is taken away is still checked, since the merged answer is read under the whole schema.

use serde_json::{Map, Value};

use super::finished::Finished;

type Keywords = Map<String, Value>;

/// How many references are followed. Any others stay, and the model then repeats what they ask for.
const MAX_REFERENCES: usize = 256;
/// Keywords about a whole value, which say the wrong thing about the rest of one.
#[rustfmt::skip]
const ABOUT_THE_WHOLE: [&str; 17] = [
    "const", "enum", "default", "example", "examples", "not", "if", "then", "else", "discriminator",
    "dependencies", "dependentRequired", "dependentSchemas", "contains", "minContains", "maxContains", "unevaluatedItems",
];
/// The definition that holds the first schema, if references point into its root.
const WHOLE: &str = "whole_answer";

pub(super) fn narrowed(schema: &Value, finished: &Finished) -> Value {
    let mut rest = schema.clone();
    let mut narrowing = Narrowing { whole: schema, finished, references_left: MAX_REFERENCES };
    narrowing.narrow(&mut rest, finished.is_object());
    keep_references(&mut rest, schema);
    rest
}

struct Narrowing<'a> {
    whole: &'a Value,
    finished: &'a Finished,
    references_left: usize,
}

impl Narrowing<'_> {
    /// Narrows the schema of the root object, or else of the list. Returns whether what is finished may fit it.
    fn narrow(&mut self, schema: &mut Value, is_object: bool) -> bool {
        let Value::Object(keywords) = schema else { return true };
        while self.inline_reference(keywords) {}
        keywords.retain(|keyword, _| !ABOUT_THE_WHOLE.contains(&keyword.as_str()));
        // The member that told the branches apart may be gone.
        if let Some(branches) = keywords.remove("oneOf") {
            keywords.entry("anyOf").or_insert(branches);
        }
        for keyword in ["allOf", "anyOf", "any_of"] {
            let Some(Value::Array(branches)) = keywords.get_mut(keyword) else { continue };
            let fits: Vec<_> = branches.iter_mut().map(|branch| self.narrow(branch, is_object)).collect();
            if keyword != "allOf" && fits.contains(&true) {
                let mut fits = fits.into_iter();
                branches.retain(|_| fits.next() == Some(true));
            }
        }
        if is_object { self.drop_members(keywords) } else { self.drop_items(keywords) }
    }

    fn inline_reference(&mut self, keywords: &mut Keywords) -> bool {
        // Gemini's own form of schema has no dollar signs.
        let found = ["$ref", "ref"].into_iter().find_map(|keyword| {
            Some((keyword, self.whole.pointer(keywords.get(keyword)?.as_str()?.strip_prefix('#')?)?.as_object()?))
        });
        let Some((keyword, target)) = found.filter(|_| self.references_left > 0) else { return false };
        self.references_left -= 1;
        keywords.remove(keyword);
        for (keyword, value) in target.iter().filter(|(keyword, _)| !belongs_to_root(keyword)) {
            keywords.entry(keyword).or_insert_with(|| value.clone());
        }
        true
    }

    fn drop_members(&mut self, keywords: &mut Keywords) -> bool {
        let finished = self.finished;
        let is_closed = keywords.get("additionalProperties") == Some(&Value::Bool(false))
            && !keywords.contains_key("patternProperties");
        let fits = finished.keys().all(|key| match keywords.get("properties").and_then(|members| members.get(key)) {
            Some(member) => admits(member, || finished.member(key).map(|value| value.to_value())),
            None => !is_closed,
        });
        for keyword in ["required", "propertyOrdering", "property_ordering"] {
            if let Some(Value::Array(keys)) = keywords.get_mut(keyword) {
                keys.retain(|key| key.as_str().is_none_or(|key| finished.member(key).is_none()));
            }
        }
        let counts = ["minProperties", "maxProperties", "min_properties", "max_properties"];
        lower(keywords, counts, finished.keys().count());

        let Some(Value::Object(members)) = keywords.get_mut("properties") else { return fits };
        members.retain(|key, _| finished.member(key).is_none());
        if let Some((key, schema)) = finished.cut_member.as_deref().and_then(|key| Some((key, members.get_mut(key)?))) {
            if finished.list.is_some() {
                self.narrow(schema, false);
            }
            if let Value::Array(required) = keywords.entry("required").or_insert(Value::Array(Vec::new()))
                && !required.iter().any(|name| name == key)
            {
                required.push(key.into());
            }
        }
        fits
    }

    fn drop_items(&self, keywords: &mut Keywords) -> bool {
        let count = self.finished.list.as_ref().map_or(0, |list| list.len());
        lower(keywords, ["minItems", "maxItems", "min_items", "max_items"], count);
        for keyword in ["prefixItems", "items"] {
            let Some(Value::Array(tuple)) = keywords.get_mut(keyword) else { continue };
            tuple.drain(..count.min(tuple.len()));
            if tuple.is_empty() {
                keywords.remove(keyword);
                let others = keywords.remove("additionalItems").filter(|_| keyword == "items");
                keywords.extend(others.map(|others| (keyword.to_owned(), others)));
            }
        }
        keywords.get("type").and_then(Value::as_str).is_none_or(|name| name.eq_ignore_ascii_case("array"))
    }
}

/// Whether a value is among the fixed strings of a schema, if it has any. That is how a tag picks its branch.
fn admits(schema: &Value, value: impl FnOnce() -> Option<Value>) -> bool {
    let fixed = schema.get("const").map(std::slice::from_ref).or(schema["enum"].as_array().map(Vec::as_slice));
    fixed.is_none_or(|fixed| value().is_none_or(|value| !value.is_string() || fixed.contains(&value)))
}

fn lower(keywords: &mut Keywords, counts: [&str; 4], by: usize) {
    for (_, count) in keywords.iter_mut().filter(|(keyword, _)| counts.contains(&keyword.as_str())) {
        // Gemini may spell a count as a string.
        if let Some(number) = count.as_f64().or_else(|| count.as_str()?.parse().ok()) {
            *count = (number as u64).saturating_sub(by as u64).into();
        }
    }
}

fn belongs_to_root(keyword: &str) -> bool {
    matches!(keyword, "$defs" | "definitions" | "$schema" | "$id")
}

/// A reference such as `#` or `#/properties/name` meant the schema as it was, so that becomes a definition.
fn keep_references(rest: &mut Value, whole: &Value) {
    let definitions = if whole.get("definitions").is_some() { "definitions" } else { "$defs" };
    let name = (0..).map(|length| WHOLE.to_owned() + &"_".repeat(length));
    let name = name.into_iter().find(|name| whole[definitions].get(name).is_none()).unwrap_or_default();
    let home = format!("#/{definitions}/{name}");
    if !redirect(rest, &home) {
        return;
    }
    let keywords = whole.as_object().into_iter().flatten().filter(|(keyword, _)| !belongs_to_root(keyword));
    let mut whole = keywords.map(|(keyword, value)| (keyword.clone(), value.clone())).collect();
    redirect(&mut whole, &home);
    let all = rest.as_object_mut().map(|rest| rest.entry(definitions).or_insert(Value::Object(Map::new())));
    if let Some(Value::Object(all)) = all {
        all.insert(name, whole);
    }
}

/// Points the references into the root at `home`, and returns whether there were any.
fn redirect(schema: &mut Value, home: &str) -> bool {
    let mut has_changed = false;
    if let Some(Value::String(reference)) = schema.get_mut("$ref")
        && (reference == "#" || reference.starts_with("#/"))
        && !reference.split('/').nth(1).is_some_and(belongs_to_root)
    {
        reference.replace_range(..1, home);
        has_changed = true;
    }
    match schema {
        Value::Array(items) => items.iter_mut().for_each(|item| has_changed |= redirect(item, home)),
        Value::Object(members) => members.values_mut().for_each(|value| has_changed |= redirect(value, home)),
        _ => {}
    }
    has_changed
}
