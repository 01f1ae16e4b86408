//! Valid documents with slips and wrong forms put in, and what must hold while they are read.

use fastrand::Rng;
use json_sofar::{Decision, Event, Parser, Schema};
use serde_json::{Map, Value, json};

use super::dice::{Dice, chunks};
use super::model_text::damage;
use super::schemas::Keywords;
use super::streaming::{any_parser, check_chunking, check_finality, check_nothing_invalid};
use super::trial::{Trial, read};
use super::values::{self, children, same};

/// A value, a text with slips, and a schema under which the value is that text's one reading.
#[derive(Debug)]
pub struct Slipped {
    pub value: Value,
    pub text: String,
    pub schema: Value,
}

impl Slipped {
    pub fn of(value: &Value, seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let wrappers = if children(value).is_empty() { 0 } else { rng.usize(..6).saturating_sub(3) };
        // Inside a wrapper that the schema allows until it ends, the schema cannot help to read words and keys.
        let is_closed = rng.bool();
        let mut writer = Writer { rng, is_closed, knows_schema: is_closed || wrappers == 0 };
        let (schema, mut text) = writer.value(value, true);
        for _ in 0..wrappers {
            let in_array = value.is_object() && writer.rng.bool();
            text = if in_array { format!("[{text}]") } else { format!("{{\"result\": {text}}}") };
        }
        if value.is_object() && writer.slips() {
            text = Value::from(text).to_string();
        }
        Self { value: value.clone(), text, schema }
    }
}

struct Writer {
    rng: Rng,
    is_closed: bool,
    knows_schema: bool,
}

impl Writer {
    fn slips(&mut self) -> bool {
        self.rng.u8(..5) == 0
    }

    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.rng.usize(..choices.len())]
    }

    fn value(&mut self, value: &Value, is_root: bool) -> (Value, String) {
        let (schema, text) = match value {
            Value::Null => (json!({"type": "null"}), self.pick(&["null", "None"]).to_owned()),
            Value::Bool(true) => (json!({"type": "boolean"}), self.pick(&["true", "True", "\"TRUE\""]).to_owned()),
            Value::Bool(false) => (json!({"type": "boolean"}), self.pick(&["false", "False", "'false'"]).to_owned()),
            Value::Number(number) => (json!({"type": "number"}), self.number(number.to_string())),
            Value::String(text) => self.string(text),
            Value::Array(items) => self.array(items),
            Value::Object(members) => self.object(members),
        };
        let is_in_string = !is_root && (value.is_array() || value.is_object()) && self.slips();
        let text = if is_in_string { Value::from(format!(" {text}\n")).to_string() } else { text };
        let is_nullable = !is_root && self.slips();
        (if is_nullable { json!({"anyOf": [schema, {"type": "null"}]}) } else { schema }, text)
    }

    fn number(&mut self, spelling: String) -> String {
        match spelling.strip_prefix("0.") {
            _ if self.slips() => self.quoted(&spelling),
            Some(fraction) if self.rng.bool() => format!(".{fraction}"),
            _ => spelling,
        }
    }

    fn string(&mut self, text: &str) -> (Value, String) {
        if text.is_empty() || self.rng.bool() {
            return (json!({"type": "string"}), self.quoted(text));
        }
        let is_word = text.chars().all(|it| it.is_ascii_alphabetic()) && self.knows_schema && text != "true";
        let spelled = match self.rng.u8(..4) {
            0 => self.quoted(&text.to_ascii_uppercase()),
            1 => self.quoted(&format!(" {text} ")),
            2 if is_word => text.to_owned(),
            _ => self.quoted(text),
        };
        (json!({"enum": [text, "paSSable", "Ab ovo"]}), spelled)
    }

    fn quoted(&mut self, text: &str) -> String {
        let plain = Value::from(text).to_string();
        let inside = &plain[1..plain.len() - 1];
        match self.rng.u8(..8) {
            0 => format!("'{}'", inside.replace('\'', "\\'")),
            1 => format!("{}{inside}{}", self.pick(&["“", "”"]), self.pick(&["“", "”"])),
            2 => plain.replace('\'', "\\'"),
            _ => plain,
        }
    }

    fn items(&mut self, items: &[Value]) -> (Value, Vec<String>) {
        let (schemas, texts): (Vec<_>, Vec<_>) = items.iter().map(|item| self.value(item, false)).unzip();
        let mut schema = json!({"type": "array", "items": false, "minItems": items.len()});
        if !items.is_empty() {
            schema["prefixItems"] = schemas.into();
        }
        (schema, texts)
    }

    fn array(&mut self, items: &[Value]) -> (Value, String) {
        let (schema, texts) = self.items(items);
        (schema, format!("[{}]", self.join(texts, true)))
    }

    fn object(&mut self, members: &Map<String, Value>) -> (Value, String) {
        let mut properties = Map::from_iter([("spare".to_owned(), json!({"type": "string"}))]);
        let mut texts = Vec::new();
        for (key, member) in members {
            let (schema, text) = match member {
                Value::Array(items) if items.len() != 1 && self.slips() => self.tuple(items),
                _ => self.value(member, false),
            };
            properties.insert(key.clone(), schema);
            texts.push(format!("{}{}{text}", self.key(key), self.pick(&[":", ": ", ": ", "：", ":\u{a0}"])));
        }
        if self.slips() {
            texts.insert(self.rng.usize(..=texts.len()), "\"spare\": null".to_owned());
        }
        let required: Vec<_> = members.keys().collect();
        let schema = json!({
            "type": "object", "properties": properties, "required": required, "additionalProperties": !self.is_closed,
        });
        let inside = self.join(texts, true);
        (schema, if self.slips() { format!("{{{{{inside}}}}}") } else { format!("{{{inside}}}") })
    }

    fn tuple(&mut self, items: &[Value]) -> (Value, String) {
        let (schema, texts) = self.items(items);
        (schema, format!("({})", self.join(texts, false)))
    }

    fn key(&mut self, key: &str) -> String {
        match self.rng.u8(..6) {
            0 if !key.is_empty() && !key.contains('/') => key.to_owned(),
            1 if self.knows_schema => format!("\"{}\"", key.replace('_', "\\_")),
            _ => self.quoted(key),
        }
    }

    fn join(&mut self, texts: Vec<String>, may_lack_commas: bool) -> String {
        let mut joined = String::new();
        for text in texts {
            let is_quoted = text.starts_with(['"', '\'', '“', '”']);
            joined += match self.pick(&[",", ", ", ",\n  ", "，", ", /* so */ ", "\n"]) {
                _ if joined.is_empty() => "",
                "\n" if !(may_lack_commas && is_quoted) => ",",
                separator => separator,
            };
            joined += &text;
        }
        if !joined.is_empty() && self.slips() { joined + "," } else { joined }
    }
}

/// Promises 1 to 5 on a text with slips that has one reading: it is read as that at the end, and at no cutoff as
/// anything else.
pub fn check_one_reading(dice: &mut Dice) {
    let slipped = Slipped::of(&values::container(dice, 2), dice.seed());
    let (Slipped { value, text, schema }, seed) = (&slipped, dice.seed());
    let (trial, place) = (Trial::new(schema.clone(), Vec::new()), format!("\nschema: {schema}\ntext: {text}"));
    let mut parser = Parser::new(&trial.schema);
    let rule = parser.rule(&Schema::new(&json!({"const": value})).expect("a constant is a schema"));
    check_chunking(&parser, rule, text.as_bytes(), seed, schema);
    check_finality(parser.clone(), text.as_bytes(), seed, schema);

    // Until it ends, a wrapper that the schema allows is shown as it is written.
    let is_as_written = text.contains("result") && schema["additionalProperties"] == true;
    for byte in text.bytes() {
        let cut = parser.clone().finish().map(|view| view.to_value());
        assert!(cut.is_err(), "{cut:?} from {} bytes{place}", parser.bytes_read());
        let pushed = parser.push_with([byte], |event| match event {
            Event::Value { path, value: got } if !is_as_written => {
                let wanted = value.pointer(&path.to_string());
                assert!(wanted.is_some_and(|wanted| same(wanted, &got.to_value())), "{got} at {path}{place}");
            }
            _ => {}
        });
        assert_eq!(pushed, Ok(()), "{place}");
        if !is_as_written {
            assert_ne!(parser.decision(rule), Decision::Reject, "after {} bytes{place}", parser.bytes_read());
            check_cutoff(&parser, &trial, value, &place);
        }
    }
    let result = parser.finish().map(|view| view.to_value());
    assert!(result.as_ref().is_ok_and(|got| same(got, value)), "got {result:?}{place}");
    assert_eq!(parser.decision(rule), Decision::Accept, "{place}");
    let is_clean = text.parse::<Value>().is_ok_and(|written| same(&written, value));
    assert!(is_clean || !parser.notes().is_empty(), "no note{place}");
}

/// The completion is valid, and what it hands out as the model's is in the original.
fn check_cutoff(parser: &Parser, trial: &Trial, original: &Value, place: &str) {
    let at = parser.bytes_read();
    let completion = parser.complete().unwrap_or_else(|error| panic!("{error} after {at} bytes{place}"));
    assert!(trial.oracle.is_valid(&completion.to_value()), "{completion} after {at} bytes{place}");
    let mut parts = vec![(String::new(), original)];
    while let Some((pointer, part)) = parts.pop() {
        let is_finished = parser.view().and_then(|view| view.pointer(&pointer)).is_some_and(|it| it.is_finished());
        match completion.get::<Value>(&pointer) {
            Ok(got) => assert!(same(&got, part), "{got} at {pointer} after {at} bytes{place}"),
            Err(error) => assert!(!is_finished, "{error} after {at} bytes{place}"),
        }
        parts.extend(children(part).into_iter().map(|(token, child)| (format!("{pointer}/{token}"), child)));
    }
}

/// Promises 1 to 4 on a text with slips under any schema and in any mode, where it may have no reading or two.
pub fn check_any_schema(dice: &mut Dice) {
    let trial = Trial::generate(dice, Keywords::All).with_few_steps();
    let (parser, rule) = any_parser(dice, &trial);
    let slipped = Slipped::of(&dice.pick(&trial.values), dice.seed());
    let (mut text, seed) = (slipped.text.into_bytes(), dice.seed());
    damage(dice, &mut text);
    check_chunking(&parser, rule, &text, seed, &trial.source);
    check_finality(parser, &text, seed, &trial.source);
    for trial in [trial, Trial::new(slipped.schema, Vec::new()).with_few_steps()] {
        let mut parser = Parser::new(&trial.schema);
        let rule = parser.rule(&trial.schema);
        check_chunking(&parser, rule, &text, seed, &trial.source);
        check_finality(parser, &text, seed, &trial.source);
        check_nothing_invalid(&trial, &text, seed);
        if let Ok(written) = serde_json::from_slice(&text) {
            check_changes_are_noted(&trial, &written, seed);
        }
    }
}

/// A value that is valid as written comes through as it is, and any other that is accepted is valid and has a note.
pub fn check_changes_are_noted(trial: &Trial, written: &Value, seed: u64) {
    let (mut parser, text) = (Parser::new(&trial.schema), written.to_string());
    let result = read(&mut parser, &chunks(text.as_bytes(), 7, seed));
    let is_right = match (&result, trial.oracle.is_valid(written)) {
        (Ok(got), true) => same(got, written) && parser.notes().is_empty(),
        (Ok(got), false) => trial.oracle.is_valid(got) && !parser.notes().is_empty(),
        (Err(_), is_valid) => !is_valid,
    };
    assert!(is_right, "got {result:?}\nschema: {}\ntext: {text}", trial.source);
}
