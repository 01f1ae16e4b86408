//! Schemas written around a value, so that it mostly satisfies them and values near it mostly do not.

use serde_json::{Map, Value, json};

use super::dice::Dice;
use super::values::{self, KEYS, near};

/// Which keywords a generated schema may use.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Keywords {
    /// Those under which a completion is always found.
    Basic,
    All,
}

/// The last stands for a schema without `$schema`.
const DRAFTS: [(u16, &str); 6] = [
    (2020, "https://json-schema.org/draft/2020-12/schema"),
    (2019, "https://json-schema.org/draft/2019-09/schema"),
    (7, "http://json-schema.org/draft-07/schema#"),
    (6, "http://json-schema.org/draft-06/schema#"),
    (4, "http://json-schema.org/draft-04/schema#"),
    (2020, ""),
];

const TYPES: [&str; 7] = ["null", "string", "integer", "number", "boolean", "array", "object"];
const PATTERNS: [&str; 8] = ["^a", "b$", "^[a-z]*$", r"\d", "^(ab|pass|fail)+", r"^\S+$", "^.{2,6}$", r"^[^x]*\.?$"];
const FORMATS: [&str; 6] = ["date", "email", "ipv4", "uuid", "hostname", "no-such-format"];

/// How many applicators one schema may have, which bounds its size.
const APPLICATORS: usize = 8;

pub fn schema_around(dice: &mut Dice, value: &Value, keywords: Keywords) -> Value {
    let (draft, uri) = dice.pick(&DRAFTS);
    let all = keywords == Keywords::All;
    let mut writer = Writer { dice, draft, all, applicators: APPLICATORS, definitions: Map::new() };
    let mut root = writer.schema(value);
    if !uri.is_empty() {
        root["$schema"] = uri.into();
    }
    if !writer.definitions.is_empty() {
        root[writer.definitions_keyword()] = writer.definitions.clone().into();
    }
    root
}

struct Writer<'a, 'b> {
    dice: &'a mut Dice<'b>,
    draft: u16,
    all: bool,
    applicators: usize,
    definitions: Map<String, Value>,
}

impl Writer<'_, '_> {
    fn schema(&mut self, value: &Value) -> Value {
        let mut schema = json!({});
        let applies = self.applicators > 0 && self.dice.one_in(3);
        self.applicators -= usize::from(applies);
        if !applies || self.dice.one_in(2) {
            self.describe(&mut schema, value);
        }
        if applies {
            self.apply(&mut schema, value);
        }
        if self.dice.one_in(8) {
            schema["default"] = near(self.dice, value);
        }
        schema
    }

    fn schema_of_another(&mut self, value: &Value) -> Value {
        let other = near(self.dice, value);
        self.schema(&other)
    }

    /// The schema of a member or an item: the only place where a reference to the root makes progress.
    fn child(&mut self, value: &Value) -> Value {
        match self.dice.below(16) {
            14 => json!({"anyOf": [{"$ref": "#"}, self.schema(value)]}),
            15 if self.draft > 4 => true.into(),
            _ => self.schema(value),
        }
    }

    /// Whether to use a keyword outside the basic ones, which came with the draft `since`.
    fn uses(&mut self, since: u16, odds: usize) -> bool {
        self.all && self.draft >= since && self.dice.one_in(odds)
    }

    fn describe(&mut self, schema: &mut Value, value: &Value) {
        match self.dice.below(12) {
            0..7 => schema["type"] = type_name(value).into(),
            7 => schema["type"] = distinct([type_name(value), self.dice.pick(&TYPES)].map(Value::from)),
            8 => schema["enum"] = distinct([near(self.dice, value), value.clone(), near(self.dice, value)]),
            9 if self.draft > 4 => schema["const"] = value.clone(),
            _ => {}
        }
        match value {
            Value::Number(_) => self.number(schema, value),
            Value::String(text) => self.string(schema, text),
            Value::Array(items) => self.array(schema, items),
            Value::Object(members) => self.object(schema, members),
            _ => {}
        }
    }

    fn apply(&mut self, schema: &mut Value, value: &Value) {
        match self.dice.below(if self.all { 8 } else { 4 }) {
            0 | 1 => schema["anyOf"] = self.branches(value),
            2 => {
                let definition = self.schema(value);
                schema["$ref"] = self.define(|_| definition).into();
            }
            3 => schema["$ref"] = self.define(tree).into(),
            4 => schema["oneOf"] = self.branches(value),
            5 => schema["allOf"] = json!([self.schema(value), self.schema(value)]),
            6 if self.draft >= 7 => {
                schema["if"] = self.schema_of_another(value);
                let (taken, other) = self.dice.pick(&[("else", "then"), ("then", "else")]);
                schema[taken] = self.schema(value);
                schema[other] = self.schema_of_another(value);
            }
            _ => schema["not"] = self.schema_of_another(value),
        }
        if self.uses(2019, 4) {
            let keyword = if value.is_array() { "unevaluatedItems" } else { "unevaluatedProperties" };
            schema[keyword] = self.dice.pick(&[json!(false), json!({"type": ["string", "number"]})]);
        }
    }

    fn branches(&mut self, value: &Value) -> Value {
        let mut branches: Vec<_> = (0..=self.dice.below(2)).map(|_| self.schema_of_another(value)).collect();
        let place = self.dice.below(branches.len() + 1);
        branches.insert(place, self.schema(value));
        branches.into()
    }

    fn definitions_keyword(&self) -> &'static str {
        if self.draft >= 2019 { "$defs" } else { "definitions" }
    }

    /// Adds a definition, which is told the reference to itself, and returns that reference.
    fn define(&mut self, definition: impl FnOnce(&str) -> Value) -> String {
        let name = format!("d{}", self.definitions.len());
        let reference = format!("#/{}/{name}", self.definitions_keyword());
        self.definitions.insert(name, definition(&reference));
        reference
    }

    fn number(&mut self, schema: &mut Value, value: &Value) {
        for _ in 0..self.dice.below(3) {
            let bound = values::number(self.dice);
            let below = bound.as_f64() < value.as_f64() || (bound.as_f64() == value.as_f64() && self.dice.one_in(2));
            let (inclusive, exclusive) =
                if below { ("minimum", "exclusiveMinimum") } else { ("maximum", "exclusiveMaximum") };
            match (self.dice.one_in(3), self.draft) {
                (true, 4) => (schema[inclusive], schema[exclusive]) = (bound, true.into()),
                (true, _) => schema[exclusive] = bound,
                (false, _) => schema[inclusive] = bound,
            }
        }
        if self.uses(4, 5) {
            schema["multipleOf"] = self.dice.pick(&[json!(1), json!(2), json!(3), json!(0.25)]);
        }
    }

    fn size(&mut self, schema: &mut Value, unit: &str, size: usize) {
        if self.dice.one_in(4) {
            schema[format!("min{unit}")] = size.saturating_sub(self.dice.below(3)).into();
        }
        if self.dice.one_in(4) {
            schema[format!("max{unit}")] = (size + self.dice.below(3)).into();
        }
    }

    fn string(&mut self, schema: &mut Value, text: &str) {
        self.size(schema, "Length", text.chars().count());
        for (keyword, choices) in [("pattern", &PATTERNS[..]), ("format", &FORMATS[..])] {
            if self.uses(4, 4) {
                let start = self.dice.below(choices.len());
                let mut choices = choices.iter().cycle().skip(start).take(choices.len());
                if let Some(choice) = choices.find(|choice| fits(&json!({keyword: choice}), text)) {
                    schema[keyword] = (*choice).into();
                }
            }
        }
    }

    fn array(&mut self, schema: &mut Value, items: &[Value]) {
        self.size(schema, "Items", items.len());
        let (mut rest_keyword, mut rest) = ("items", items);
        if !items.is_empty() && self.uses(4, 3) {
            let (leading, keyword);
            (leading, rest) = items.split_at(1 + self.dice.below(items.len()));
            (keyword, rest_keyword) =
                if self.draft == 2020 { ("prefixItems", "items") } else { ("items", "additionalItems") };
            schema[keyword] = leading.iter().map(|item| self.child(item)).collect();
        }
        if !self.dice.one_in(5) && (!rest.is_empty() || self.draft > 4) {
            schema[rest_keyword] = self.any_of(rest.iter());
        }
        if self.uses(4, 4) {
            schema["uniqueItems"] = true.into();
        }
        if !items.is_empty() && self.uses(6, 4) {
            let item = self.dice.pick(items);
            schema["contains"] = self.child(&item);
            self.size(schema, "Contains", 2);
        }
    }

    /// One schema for all of `values`: `false` where there are none.
    fn any_of<'v>(&mut self, values: impl Iterator<Item = &'v Value>) -> Value {
        let mut branches: Vec<_> = values.map(|value| self.child(value)).collect();
        match branches.len() {
            0 => false.into(),
            1 => branches.remove(0),
            _ => json!({"anyOf": branches}),
        }
    }

    fn object(&mut self, schema: &mut Value, members: &Map<String, Value>) {
        let mut unlisted = Vec::new();
        for (key, member) in members {
            match self.dice.below(8) {
                6 => unlisted.push(member),
                7 if self.all => {
                    let start: String = key.chars().take(1).collect();
                    schema["patternProperties"][format!("^{start}")] = self.child(member);
                }
                _ => schema["properties"][key] = self.child(member),
            }
        }
        let absent = self.dice.pick(&KEYS);
        if !members.contains_key(absent) && self.dice.one_in(3) {
            let member = values::value(self.dice, 0);
            schema["properties"][absent] = self.child(&member);
        }
        let required: Vec<_> = members.keys().filter(|_| !self.dice.one_in(3)).collect();
        if !required.is_empty() {
            schema["required"] = json!(required);
        }
        if self.dice.one_in(2) {
            schema["additionalProperties"] = self.any_of(unlisted.into_iter());
        }
        if self.all {
            self.whole_object(schema, members);
        }
    }

    /// The keywords that look at more than one member.
    fn whole_object(&mut self, schema: &mut Value, members: &Map<String, Value>) {
        self.size(schema, "Properties", members.len());
        if self.uses(6, 6) {
            let listed = distinct(members.keys().map(|key| json!(key)).chain([json!("b")]));
            schema["propertyNames"] =
                self.dice.pick(&[json!({"maxLength": 5}), json!({"pattern": "^[^z]*$"}), json!({"enum": listed})]);
        }
        let keys: Vec<_> = members.keys().map(String::as_str).chain([self.dice.pick(&KEYS)]).collect();
        let keyword = |draft, modern| if draft >= 2019 { modern } else { "dependencies" };
        if self.uses(4, 5) {
            schema[keyword(self.draft, "dependentRequired")][self.dice.pick(&keys)] = json!([self.dice.pick(&keys)]);
        }
        if self.applicators > 0 && self.uses(4, 6) {
            self.applicators -= 1;
            let dependent = self.schema(&members.clone().into());
            schema[keyword(self.draft, "dependentSchemas")][self.dice.pick(&keys)] = dependent;
        }
    }
}

/// A recursive definition that most values satisfy.
fn tree(itself: &str) -> Value {
    json!({"anyOf": [
        {"type": "object", "additionalProperties": {"$ref": itself}},
        {"type": "array", "items": {"$ref": itself}, "maxItems": 4},
        {"type": ["string", "number", "boolean", "null"], "minimum": -2.5},
    ]})
}

fn type_name(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(number) if number.is_f64() => "number",
        Value::Number(_) => "integer",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    }
}

/// Draft 4 refuses a list with repeats.
fn distinct(values: impl IntoIterator<Item = Value>) -> Value {
    let mut kept = Vec::new();
    for value in values {
        if !kept.iter().any(|other| values::same(other, &value)) {
            kept.push(value);
        }
    }
    kept.into()
}

fn fits(schema: &Value, text: &str) -> bool {
    let validator = jsonschema::options().should_validate_formats(true).build(schema);
    validator.expect("a valid schema").is_valid(&text.into())
}
