//! Simulated servers, and a listener that holds the events to their promises. The fuzz target shares this.

#![allow(dead_code, unreachable_pub, reason = "the tests and the fuzz target each use a part")]

use std::collections::BTreeMap;

use fastrand::Rng;
use json_sofar::{Dialect, Event, NoteKind, Outcome, Parser, Part, Reply, Report, Server, Way};
use serde_json::{Map, Value, json};

use super::bodies::{Format, Script, pieces};
use super::dice::Dice;
use super::values;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Continues,
    RepeatsPrefill,
    StartsOver,
    TakesNoPrefill,
    /// Asked for the rest of a list, it begins with the last items that it was shown.
    RepeatsItems,
    /// Asked for the rest, it writes the whole answer.
    Restates,
}

pub const KINDS: [Kind; 6] =
    [Kind::Continues, Kind::RepeatsPrefill, Kind::StartsOver, Kind::TakesNoPrefill, Kind::RepeatsItems, Kind::Restates];

/// A first request in a dialect, with a limit of 1,000 tokens.
pub fn request(dialect: Dialect, schema: &Value) -> Value {
    let messages = json!([{"role": "user", "content": "Answer as JSON."}]);
    match dialect {
        Dialect::OpenAiChat => json!({"messages": messages, "max_tokens": 1000,
            "response_format": {"type": "json_schema", "json_schema": {"name": "answer", "schema": schema}}}),
        Dialect::OpenAiResponses => json!({"input": "Answer as JSON.", "max_output_tokens": 1000,
            "text": {"format": {"type": "json_schema", "name": "answer", "schema": schema}}}),
        Dialect::Anthropic => json!({"messages": messages, "max_tokens": 1000,
            "output_config": {"format": {"type": "json_schema", "schema": schema}}}),
        Dialect::Gemini => json!({"contents": [{"role": "user", "parts": [{"text": "Answer as JSON."}]}],
            "generationConfig": {"maxOutputTokens": 1000, "responseJsonSchema": schema}}),
        Dialect::Ollama => json!({"messages": messages, "format": schema, "options": {"num_predict": 1000}}),
        Dialect::Bedrock => json!({"messages": [{"role": "user", "content": [{"text": "Answer as JSON."}]}],
            "inferenceConfig": {"maxTokens": 1000},
            "outputConfig": {"textFormat": {"structure": {"jsonSchema": {"schema": schema.to_string()}}}}}),
        _ => json!({"messages": messages, "max_tokens": 1000,
            "response_format": {"type": "json_object", "json_schema": schema}}),
    }
}

/// The content's schema in a request that [`request`] began.
pub fn schema_in(request: &Value) -> Option<Value> {
    let places = "/response_format/json_schema/schema /text/format/schema /output_config/format/schema /format \
        /generationConfig/responseJsonSchema /outputConfig/textFormat/structure/jsonSchema/schema /response_format/json_schema";
    let schema = places.split(' ').find_map(|place| request.pointer(place))?;
    Some(schema.as_str().map_or(schema.clone(), |text| serde_json::from_str(text).unwrap()))
}

/// The text of the last message that is the assistant's.
pub fn assistant_text(request: &Value) -> &str {
    let messages = ["messages", "contents", "input"].iter().find_map(|name| request[name].as_array()).unwrap();
    let last = messages.iter().rfind(|message| message["role"] == "assistant" || message["role"] == "model").unwrap();
    ["/content", "/content/0/text", "/parts/0/text"].iter().find_map(|place| last.pointer(place)?.as_str()).unwrap()
}

/// The strict schema that describes `value` most closely. An array's schema takes one of three forms.
fn describe(value: &Value, dice: &mut Dice) -> Value {
    match value {
        Value::Object(members) => {
            let properties: Map<_, _> =
                members.iter().map(|(key, value)| (key.clone(), describe(value, dice))).collect();
            let required: Vec<_> = members.keys().collect();
            json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
        }
        Value::Array(items) => match dice.below(3) {
            0 => json!({"type": "array", "uniqueItems": !has_equal_items(value)}),
            1 => json!({"type": "array", "minItems": items.len(), "maxItems": items.len()}),
            _ if items.is_empty() => json!({"type": "array"}),
            _ => {
                json!({"type": "array", "prefixItems": items.iter().map(|item| describe(item, dice)).collect::<Value>()})
            }
        },
        Value::String(_) => json!({"type": "string"}),
        _ => json!({"type": ["number", "boolean", "null"]}),
    }
}

fn has_equal_items(value: &Value) -> bool {
    // 1 and 1.0 are equal in JSON Schema.
    value.is_array() && !jsonschema::is_valid(&json!({"uniqueItems": true}), value)
}

/// What a model writes when it is shown `kept` and asked for the rest of `answer`.
fn rest(answer: &Value, kept: &Value, list: Option<&str>, repeats: usize) -> Value {
    if let (Value::Array(items), Value::Array(kept)) = (answer, kept) {
        assert_eq!(kept[..], items[..kept.len()]);
        return items[kept.len().saturating_sub(repeats)..].into();
    }
    let members = answer.as_object().unwrap().iter().filter_map(|(key, value)| match kept.get(key) {
        Some(kept) if list == Some(key) => Some((key, rest(value, kept, None, repeats))),
        Some(kept) => (kept != value).then(|| panic!("{kept} was kept in place of {value}")),
        None => Some((key, value.clone())),
    });
    members.collect()
}

/// Follows the events of the content, and panics if one contradicts another.
#[derive(Debug, Default)]
pub struct Listener {
    finished: BTreeMap<String, Value>,
    texts: BTreeMap<String, String>,
    pub restarts: usize,
}

impl Listener {
    pub fn hear(&mut self, part: Part<'_>, event: Event<'_>) {
        let pointer = event.path().to_string();
        match event {
            _ if part != Part::Content => {}
            Event::Restart { .. } => *self = Self { restarts: self.restarts + 1, ..Self::default() },
            Event::Begin { .. } => assert!(self.texts.insert(pointer, String::new()).is_none(), "it began twice"),
            Event::Text { text, .. } => self.texts.get_mut(&pointer).expect("it has begun").push_str(text),
            Event::Value { value, .. } => {
                assert!(value.as_str().zip(self.texts.get(&pointer)).is_none_or(|(whole, told)| whole == told));
                assert!(self.finished.insert(pointer, value.to_value()).is_none(), "it was finished twice");
            }
            _ => {}
        }
    }

    /// All that was told as finished is in the view, and a finished root was told.
    pub fn check(&self, parser: &Parser) {
        for (pointer, told) in &self.finished {
            let shown = parser.view().and_then(|view| view.pointer(pointer)).filter(|view| view.is_finished());
            assert_eq!(shown.map(|view| view.to_value()).as_ref(), Some(told), "{pointer} of {parser:?}");
        }
        assert!(parser.value().is_err() || self.finished.contains_key(""), "{parser:?}");
    }
}

/// The rounds of a trial, which are printed if it fails.
struct Log(String);

impl Drop for Log {
    fn drop(&mut self) {
        if std::thread::panicking() {
            println!("{}", self.0);
        }
    }
}

/// One conversation with a simulated server.
#[derive(Debug)]
pub struct Trial {
    pub answer: Value,
    pub schema: Value,
    pub kind: Kind,
    pub format: Format,
    pub is_indented: bool,
    /// After how many new bytes each reply is cut. Later ones are not.
    pub cuts: Vec<usize>,
    pub seed: u64,
}

impl Trial {
    pub fn generate(dice: &mut Dice) -> Self {
        let (kind, seed) = (dice.pick(&KINDS), dice.seed());
        let dialect = match kind {
            Kind::Continues | Kind::RepeatsPrefill | Kind::StartsOver => {
                dice.pick(&[Dialect::OpenAiChat, Dialect::Ollama])
            }
            _ => dice.pick(&[
                Dialect::OpenAiChat,
                Dialect::OpenAiResponses,
                Dialect::Anthropic,
                Dialect::Gemini,
                Dialect::Bedrock,
                Dialect::Cohere,
            ]),
        };
        let format = dice.pick(&[Format::Stream(dialect), Format::Plain(dialect)]);
        let (is_indented, shape) = (dice.one_in(3), dice.below(3));
        let cuts = (0..dice.below(3)).map(|_| dice.below(60)).collect();
        let mut list = || (0..dice.below(6)).map(|n| json!({"n": n, "v": values::value(dice, 1)})).collect::<Value>();
        let answer = match shape {
            0 => list(),
            1 => json!({"a": 4.5, "list": list(), "why": values::value(dice, 1)}),
            _ => values::container(dice, 2),
        };
        let schema = if dice.one_in(4) { json!({}) } else { describe(&answer, dice) };
        Self { answer, schema, kind, format, is_indented, cuts, seed }
    }

    pub fn spell(&self, value: &Value) -> String {
        if self.is_indented { format!("{value:#}") } else { value.to_string() }
    }

    /// The text that the server sends, in two parts: what it repeats at no cost, and what it generates.
    fn serve(&self, request: &Value, way: Option<Way>, rng: &mut Rng) -> (String, String) {
        let whole = self.spell(&self.answer);
        match (way, self.kind) {
            (Some(Way::Continue), Kind::Continues | Kind::RepeatsPrefill) => {
                let prefill = assistant_text(request);
                let echo = if self.kind == Kind::RepeatsPrefill { prefill } else { "" };
                (echo.into(), whole.strip_prefix(prefill).expect("the prefill is the model's text").into())
            }
            (Some(Way::Rest), kind) if kind != Kind::Restates => {
                let kept: Value = serde_json::from_str(assistant_text(request)).unwrap();
                // The model learns from the message which list was cut.
                let message = request.to_string();
                let is_cut = |key: &&String| message.contains(&format!(" \\\"{key}\\\" was cut after"));
                let list = kept.as_object().and_then(|kept| kept.keys().find(is_cut)).map(String::as_str);
                let exact = rest(&self.answer, &kept, list, 0);
                let narrowed = schema_in(request).unwrap_or(json!({}));
                assert!(jsonschema::is_valid(&narrowed, &exact), "{narrowed} refuses {exact}");
                let repeats = if kind == Kind::RepeatsItems { rng.usize(1..4) } else { 0 };
                (String::new(), self.spell(&rest(&self.answer, &kept, list, repeats)))
            }
            _ => (String::new(), whole),
        }
    }

    /// Runs the loop, with the first reply cut after `first_cut` bytes. With `damage`, which changes the text of
    /// the second, it ends after that one.
    pub fn run(&self, first_cut: usize, mut damage: Option<&mut dyn FnMut(&mut String)>) -> Report {
        let (first, rng) = (request(self.format.dialect(), &self.schema), &mut Rng::with_seed(self.seed));
        let takes_prefill = matches!(self.kind, Kind::Continues | Kind::RepeatsPrefill | Kind::StartsOver);
        let server = if takes_prefill { Server::LlamaCpp } else { Server::OpenAi };
        let mut reply = Reply::options().request(&first).server(server).build().unwrap();
        let (mut next, mut way, mut listener) = (first.clone(), None, Listener::default());
        let mut cuts = [first_cut].into_iter().chain(self.cuts.iter().copied());
        let mut log = Log(format!("{:?} {:?} {}", self.kind, self.format, self.schema));
        for _ in 0..40 {
            let (echo, mut text) = self.serve(&next, way, rng);
            let is_damaged = way.and(damage.as_mut()).map(|damage| damage(&mut text)).is_some();
            let cut = cuts.next().filter(|&cut| cut < text.len());
            text.truncate((0..=cut.unwrap_or(text.len())).rfind(|&at| text.is_char_boundary(at)).unwrap());
            let text = echo + &text;
            log.0 += &format!("\n{way:?}, cut: {}: {text}", cut.is_some());
            let tokens = text.split_inclusive(|_| rng.usize(..4) == 0);
            let script = Script { stops_for_length: cut.is_some(), ..Script::of_content(tokens) };
            for piece in pieces(&script.body(self.format, rng), 400, rng) {
                _ = reply.push_with(piece, |part, event| listener.hear(part, event));
            }
            let report = reply.finish_with(|part, event| listener.hear(part, event));
            listener.check(reply.content());
            if report.outcome() == Outcome::Complete {
                assert!(jsonschema::is_valid(&self.schema, &report.content().value().unwrap().to_value()), "{report}");
            }
            // Once a true item has been taken for a repeat, no server can tell which items are the rest.
            let goes_on = !is_damaged && !self.may_have_lost_a_twin(&report);
            let Some(follow_up) = reply.follow_up(&first).filter(|_| goes_on) else { return report };
            reply.resume(&follow_up);
            (next, way) = (follow_up.request().clone(), Some(follow_up.way()));
        }
        panic!("the follow-ups do not end: {self:?}");
    }

    /// The loop ends with the original value, or it fails; and it does not fail if only the first reply is cut,
    /// unless it was ended at a twin.
    pub fn check(&self, first_cut: usize) -> Report {
        let report = self.run(first_cut, None);
        if report.outcome() != Outcome::Complete {
            assert!(
                (!self.cuts.is_empty() || self.may_have_lost_a_twin(&report)) && report.content().value().is_err(),
                "cut at {first_cut}: {self:?} {report}"
            );
        } else if report.content().value().unwrap().to_value() != self.answer {
            assert!(self.may_have_lost_a_twin(&report), "cut at {first_cut}: {self:?} {report}");
        }
        report
    }

    /// An item that equals the one before it cannot be told from a repeat, and a note says so.
    fn may_have_lost_a_twin(&self, report: &Report) -> bool {
        let is_noted = report.content().notes().iter().any(|note| note.kind() == NoteKind::RepeatedItems);
        let mut lists = self.answer.as_object().into_iter().flat_map(Map::values).chain([&self.answer]);
        is_noted && lists.any(has_equal_items)
    }

    /// Whatever the first follow-up is answered with, the events hold together and a complete answer is valid.
    pub fn check_damaged(&self, dice: &mut Dice) {
        const SCRAPS: [&str; 14] =
            ["", "\"", "}", "]", "{", "[", ",", " ", "7", "{}", "\"a\": 1,", "Sure: ", "\n</think>\n", "\n```\n"];
        let first_cut = dice.place(self.spell(&self.answer).len());
        self.run(
            first_cut,
            Some(&mut |text: &mut String| {
                if dice.one_in(4) {
                    *text = self.spell(&values::near(dice, &self.answer));
                }
                for _ in 0..dice.below(3) {
                    let mut characters: Vec<_> = text.chars().collect();
                    let at = dice.place(characters.len());
                    characters.splice(at..characters.len().min(at + dice.below(3)), dice.pick(&SCRAPS).chars());
                    *text = characters.into_iter().collect();
                }
            }),
        );
    }
}
