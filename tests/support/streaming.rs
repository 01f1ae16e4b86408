//! What must hold while any text streams, whether or not it is JSON.

use json_sofar::{
    Decision, Error, Event, Kind, Mark, Note, OwnedEvent, Parser, ParserOptions, Pick, Rule, Schema, View,
};
use serde_json::Value;

use super::dice::{Dice, chunks};
use super::trial::Trial;
use super::values::token;

/// A parser in any mode, with the trial's schema as its schema or as its rule.
pub fn any_parser(dice: &mut Dice, trial: &Trial) -> (Parser, Rule) {
    let options = any_mode(dice, trial.options);
    let mut parser = options.build(&if dice.one_in(2) { Schema::any() } else { trial.schema.clone() });
    let rule = parser.rule(&trial.schema);
    (parser, rule)
}

/// All that a caller can learn from a text.
#[derive(Debug, PartialEq)]
struct Transcript {
    events: Vec<OwnedEvent>,
    ending: Ending,
}

#[derive(Debug, PartialEq)]
struct Ending {
    error: Option<Error>,
    view: Option<String>,
    decisions: [Decision; 2],
    completion: Result<(String, Vec<Mark>), Error>,
    result: Result<String, Error>,
    notes: Vec<Note>,
    violations: Vec<Error>,
}

impl Transcript {
    fn of(mut parser: Parser, rule: Rule, chunks: &[&[u8]], listens: bool) -> Self {
        let mut events = Vec::new();
        let mut listen = |event: Event<'_>| join(&mut events, event.into_owned());
        // Pushing goes on after an error, which a `</think>` may yet clear.
        for chunk in chunks {
            _ = if listens { parser.push_with(chunk, &mut listen) } else { parser.push(chunk) };
        }
        let (error, early_decision) = (parser.error().cloned(), parser.decision(rule));
        let view = parser.view().map(|view| view.to_string());
        let completion = parser.complete().map(|completion| (completion.to_string(), completion.marks().to_vec()));
        let result = parser.finish_with(&mut listen).map(|view| view.to_string());
        let decisions = [early_decision, parser.decision(rule)];
        let (notes, violations) = (parser.notes().to_vec(), parser.violations().to_vec());
        Self { events, ending: Ending { error, view, decisions, completion, result, notes, violations } }
    }
}

/// Adds an event, joining the deltas of one string across any notes between them.
pub fn join(events: &mut Vec<OwnedEvent>, event: OwnedEvent) {
    if let (Some(OwnedEvent::Prose { text: joined }), OwnedEvent::Prose { text })
    | (Some(OwnedEvent::Reasoning { text: joined }), OwnedEvent::Reasoning { text }) = (events.last_mut(), &event)
    {
        return joined.push_str(text);
    }
    let last = events.iter().rposition(|event| !matches!(event, OwnedEvent::Note { .. }));
    let after_last = last.map_or(0, |last| last + 1);
    match (last.map(|last| &mut events[last]), &event) {
        (Some(OwnedEvent::Text { text: joined, .. }), OwnedEvent::Text { text, .. }) => joined.push_str(text),
        (_, OwnedEvent::Text { .. }) => events.insert(after_last, event),
        _ => events.push(event),
    }
}

/// One push, single bytes and random chunks give the same, and listening to events changes nothing.
pub fn check_chunking(parser: &Parser, rule: Rule, text: &[u8], seed: u64, schema: &Value) {
    let place = || format!("\nschema: {schema}\ntext: b\"{}\"", text.escape_ascii());
    let whole = Transcript::of(parser.clone(), rule, &[text], true);
    for chunks in [text.chunks(1).collect(), chunks(text, 7, seed), chunks(text, 80, seed)] {
        assert_eq!(Transcript::of(parser.clone(), rule, &chunks, true), whole, "{}", place());
        assert_eq!(Transcript::of(parser.clone(), rule, &chunks, false).ending, whole.ending, "{}", place());
    }
}

/// An owned copy of a view.
#[derive(Debug, PartialEq)]
struct Shown {
    kind: Kind,
    finished: bool,
    /// The text of a string, or the spelling of another scalar.
    text: String,
    children: Vec<(String, Shown)>,
}

impl Shown {
    fn of(view: View) -> Self {
        let (text, children): (String, Vec<_>) = match view.kind() {
            Kind::Object => (String::new(), view.members().map(|(key, it)| (token(key), Self::of(it))).collect()),
            Kind::Array => (String::new(), (0..).map(|i| format!("{i}")).zip(view.items().map(Self::of)).collect()),
            _ => (view.as_str().map_or_else(|| view.to_string(), String::from), Vec::new()),
        };
        Self { kind: view.kind(), finished: view.is_finished(), text, children }
    }

    fn grows_into(&self, later: &Self) -> bool {
        if self.finished {
            return self == later;
        }
        matches!(self.kind, Kind::String | Kind::Array | Kind::Object)
            && self.kind == later.kind
            && later.text.starts_with(&self.text)
            && self.children.len() <= later.children.len()
            && self.children.iter().zip(&later.children).all(|(a, b)| a.0 == b.0 && a.1.grows_into(&b.1))
    }

    fn find(&self, pointer: &str) -> Option<&Self> {
        pointer.split('/').skip(1).try_fold(self, |shown, token| {
            shown.children.iter().find(|(name, _)| name == token).map(|(_, child)| child)
        })
    }
}

/// What the view and the events have told since the last `Restart`.
#[derive(Default)]
struct Told {
    shown: Option<Shown>,
    finished: Vec<(String, Shown)>,
    open_text: Option<(String, String)>,
}

impl Told {
    fn listen(&mut self, event: Event<'_>) {
        let pointer = event.path().to_string();
        match event {
            Event::Restart { .. } => *self = Self::default(),
            Event::Begin { kind, .. } => self.open_text = (kind == Kind::String).then(|| (pointer, String::new())),
            Event::Text { text, .. } => {
                let (open, joined) = self.open_text.as_mut().expect("text comes after a string's beginning");
                assert!(*open == pointer && !text.is_empty(), "{text:?} at {pointer:?}, in the string at {open:?}");
                joined.push_str(text);
            }
            Event::Value { value, .. } => {
                if let Some((open, joined)) = self.open_text.take() {
                    assert_eq!((open.as_str(), Some(joined.as_str())), (pointer.as_str(), value.as_str()));
                }
                self.finished.push((pointer, Shown::of(value)));
            }
            _ => {}
        }
    }

    /// Takes in the present view, or says what it goes back on.
    fn keep_to(&mut self, view: Option<View>) -> Result<(), String> {
        let now = view.map(Shown::of);
        let find = |pointer| now.as_ref().and_then(|now| now.find(pointer));
        if self.shown.as_ref().is_some_and(|before| !now.as_ref().is_some_and(|now| before.grows_into(now))) {
            return Err(format!("the view was {:?}", self.shown));
        }
        if let Some(told) = self.finished.iter().find(|(at, value)| !value.finished || find(at) != Some(value)) {
            return Err(format!("an event gave {told:?}"));
        }
        if let Some(told) = self.open_text.as_ref().filter(|(at, text)| find(at).is_none_or(|it| it.text != *text)) {
            return Err(format!("events gave the text {told:?}"));
        }
        self.finished.clear();
        self.shown = now;
        Ok(())
    }
}

/// Between one `Restart` and the next the view only grows, and it holds all that the events have told.
pub fn check_finality(mut parser: Parser, text: &[u8], seed: u64, schema: &Value) {
    let (mut told, mut fed) = (Told::default(), 0);
    for chunk in chunks(text, 3, seed).into_iter().map(Some).chain([None]) {
        match chunk {
            Some(chunk) => _ = parser.push_with(chunk, |event| told.listen(event)),
            None => _ = parser.finish_with(|event| told.listen(event)),
        }
        fed += chunk.map_or(0, <[u8]>::len);
        if let Err(earlier) = told.keep_to(parser.view()) {
            let (view, read) = (parser.view().map(|view| view.to_string()), text[..fed].escape_ascii());
            panic!("{earlier}, but the view is {view:?}\nschema: {schema}\nread: b\"{read}\"");
        }
    }
}

/// Whatever the text, a value that is handed out satisfies the schema.
pub fn check_nothing_invalid(trial: &Trial, text: &[u8], seed: u64) {
    let mut parser = trial.options.build(&trial.schema);
    let check = |value: Result<Value, Error>, fed: usize| {
        let Ok(value) = value else { return };
        let read = text[..fed].escape_ascii();
        assert!(trial.oracle.is_valid(&value), "{value} is invalid\nschema: {}\nread: b\"{read}\"", trial.source);
    };
    let mut fed = 0;
    for chunk in chunks(text, 15, seed) {
        _ = parser.push(chunk);
        fed += chunk.len();
        check(parser.complete().map(|completion| completion.to_value()), fed);
    }
    check(parser.finish().map(|view| view.to_value()), fed);
    check(parser.complete().map(|completion| completion.to_value()), fed);
}

/// Any of the ways to read.
pub fn any_mode(dice: &mut Dice, options: ParserOptions) -> ParserOptions {
    let options = options.strict(dice.one_in(5)).keep_going(dice.one_in(5));
    options.pick(dice.pick(&[Pick::Only, Pick::Only, Pick::First, Pick::Last, Pick::All]))
}
