//! Replays a body, and writes small ones.

use json_sofar::{Reply, ReplyOptions, Report, Schema};
use serde_json::{Value, json};

pub(crate) fn replay<'a>(options: &ReplyOptions, pieces: impl IntoIterator<Item = &'a [u8]>) -> Report {
    let mut reply = options.build().unwrap();
    _ = pieces.into_iter().try_for_each(|piece| reply.push(piece));
    reply.finish()
}

/// The report on a body, which must be the same whole, byte by byte, and without learned frames.
#[track_caller]
pub(crate) fn read_with(options: &ReplyOptions, body: impl AsRef<[u8]>) -> Report {
    let body = body.as_ref();
    let report = replay(options, [body]);
    assert_eq!(replay(options, body.chunks(1)).to_string(), report.to_string());
    assert_eq!(replay(&options.clone().parse_every_event(), [body]).to_string(), report.to_string());
    report
}

#[track_caller]
pub(crate) fn read(body: impl AsRef<[u8]>) -> Report {
    read_with(&Reply::options(), body)
}

#[track_caller]
pub(crate) fn read_for(request: Value, body: impl AsRef<[u8]>) -> Report {
    read_with(&Reply::options().request(&request), body)
}

/// A report in short: `cut token-limit | {"a":1} | tool cut {}`. A part with no value is a dash.
pub(crate) fn summary(report: &Report) -> String {
    let value = |part: &json_sofar::PartReport| part.completion().map_or("-".to_owned(), ToString::to_string);
    let head = report.cause().map_or(report.outcome().to_string(), |cause| format!("{} {cause}", report.outcome()));
    let calls =
        report.calls().iter().map(|call| format!("{} {} {}", call.name().unwrap_or("?"), call.outcome(), value(call)));
    [head, value(report.content())].into_iter().chain(calls).collect::<Vec<_>>().join(" | ")
}

pub(crate) fn schema(json: Value) -> Schema {
    Schema::new(&json).unwrap()
}

pub(crate) fn sse(events: impl IntoIterator<Item = Value>) -> String {
    events.into_iter().map(|event| format!("data: {event}\n\n")).collect()
}

pub(crate) fn delta(delta: Value) -> Value {
    json!({"choices": [{"index": 0, "delta": delta}]})
}

pub(crate) fn content(text: &str) -> Value {
    delta(json!({"content": text}))
}

pub(crate) fn call(call: Value) -> Value {
    delta(json!({"tool_calls": [call]}))
}

pub(crate) fn finish(reason: &str) -> Value {
    json!({"choices": [{"index": 0, "delta": {}, "finish_reason": reason}]})
}

pub(crate) fn usage(tokens: u64) -> Value {
    json!({"choices": [], "usage": {"completion_tokens": tokens}})
}
