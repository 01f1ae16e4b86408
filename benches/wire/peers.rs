//! The peers. Each gathers the text of a body, then parses and validates it once. Neither reads the finish reason.

use std::convert::Infallible;
use std::hint::black_box;
use std::sync::LazyLock;

use eventsource_stream::Eventsource;
use futures::{StreamExt, executor, stream};
use json_sofar::Dialect;
use jsonschema::Validator;
use memchr::memmem::Finder;
use serde_json::Value;
use sonic_rs::{JsonValueTrait, PointerNode};

fn validate(validator: &Validator, text: &str) {
    assert!(validator.is_valid(black_box(&serde_json::from_str(text).unwrap())));
}

/// The fastest way that we know of: one lookup an event, and a copy only of an event that two pieces share.
pub(crate) fn memchr_and_sonic(dialect: Dialect, validator: &Validator, pieces: &[&[u8]]) {
    static BLANK_LINE: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new("\n\n"));
    let key = |name: &'static str| PointerNode::from(name);
    let path: &[PointerNode] = match dialect {
        Dialect::OpenAiChat => &[key("choices"), PointerNode::Index(0), key("delta"), key("content")],
        Dialect::OpenAiResponses => &[key("delta")],
        _ => &[key("delta"), key("text")],
    };
    let (mut text, mut pending) = (String::new(), Vec::new());
    let mut read = |event: &[u8]| {
        let line =
            if event.starts_with(b"event:") { &event[memchr::memchr(b'\n', event).unwrap() + 1..] } else { event };
        if let Ok(delta) = sonic_rs::get(&line["data: ".len()..], path) {
            text.push_str(delta.as_str().unwrap_or_default());
        }
    };
    for &piece in pieces {
        let mut rest = piece;
        if pending.ends_with(b"\n") && rest.starts_with(b"\n") {
            read(&pending);
            pending.clear();
            rest = &rest[1..];
        }
        while let Some(end) = BLANK_LINE.find(rest) {
            if pending.is_empty() {
                read(&rest[..end]);
            } else {
                pending.extend_from_slice(&rest[..end]);
                read(&pending);
                pending.clear();
            }
            rest = &rest[end + 2..];
        }
        pending.extend_from_slice(rest);
    }
    validate(validator, &text);
}

/// The usual stack.
pub(crate) fn eventsource_and_serde(dialect: Dialect, validator: &Validator, pieces: &[&[u8]]) {
    let mut events = stream::iter(pieces.iter().map(Ok::<_, Infallible>)).eventsource();
    let mut text = String::new();
    executor::block_on(async {
        while let Some(event) = events.next().await {
            let Ok(event) = serde_json::from_str::<Value>(&event.unwrap().data) else { continue };
            let delta = match dialect {
                Dialect::OpenAiChat => &event["choices"][0]["delta"]["content"],
                Dialect::OpenAiResponses => &event["delta"],
                _ => &event["delta"]["text"],
            };
            text.push_str(delta.as_str().unwrap_or_default());
        }
    });
    validate(validator, &text);
}
