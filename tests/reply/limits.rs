//! The limits of the wire, each at its edge.

use json_sofar::{ErrorKind, Limits, Outcome, Reply, ReplyOptions, Schema, Source};
use serde_json::json;

use super::bodies::bedrock_event;
use super::driver::{call, content, finish, read, read_with, sse, summary};

fn limited(set: impl FnOnce(&mut Limits)) -> ReplyOptions {
    let mut limits = Limits::default();
    set(&mut limits);
    Reply::options().limits(limits)
}

#[test]
fn an_event_may_be_as_long_as_the_limit() {
    let long = format!("\"{}\"]", "x".repeat(99));
    let line = |text: &str, done: bool| json!({"response": text, "done": done}).to_string();
    let frame = |text: &str| bedrock_event("contentBlockDelta", &json!({"delta": {"text": text}}).to_string());
    let bodies = [
        [sse([content("[1,")]), sse([content(&long)]), sse([finish("stop")])].map(String::into_bytes),
        [line("[1,", false), line(&long, false), line("", true)].map(String::into_bytes),
        [frame("[1,"), frame(&long), bedrock_event("metadata", "{}")],
    ];
    for events in bodies {
        let (longest, body) = (events[1].len(), events.concat());
        assert_eq!(read_with(&limited(|limits| limits.event = longest), &body).outcome(), Outcome::Complete);
        let report = read_with(&limited(|limits| limits.event = longest - 1), &body);
        assert_eq!(summary(&report), "invalid | [1]");
        assert!(report.message().contains("`Limits::event`"), "{}", report.message());
    }
}

#[test]
fn an_endless_event_is_refused_at_the_limit() {
    for (opening, source) in [
        ("data: ", Source::Provider),
        (": ", Source::Provider),
        ("{\"choices\":[{\"delta\":{\"content\":\"", Source::Auto),
    ] {
        let mut reply = limited(|limits| limits.event = 10_000).source(source).build().unwrap();
        reply.push(opening).unwrap();
        assert_eq!((0..101).find_map(|_| reply.push([b'x'; 100]).err()).unwrap().kind(), ErrorKind::Limit);
    }
}

#[test]
fn a_bedrock_frame_that_claims_4_gb_is_refused_at_its_prelude() {
    let mut prelude = [u32::MAX - 15, 0].map(u32::to_be_bytes).concat();
    prelude.extend(crc32fast::hash(&prelude).to_be_bytes());
    assert_eq!(Reply::new(&Schema::any()).push(&prelude).unwrap_err().kind(), ErrorKind::Limit);
    assert_eq!(summary(&read_with(&Reply::options().source(Source::Auto), &prelude)), "invalid | -");
}

#[test]
fn calls_are_counted() {
    let calls = |count| {
        sse((0..count).map(|id| call(json!({"id": id.to_string(), "function": {"name": "f", "arguments": "{}"}}))))
    };
    let body = |count: usize| calls(count) + "data: [DONE]\n\n";
    assert_eq!(read(body(1024)).outcome(), Outcome::Complete);
    let report = read(body(1025));
    assert_eq!((report.outcome(), report.calls().len()), (Outcome::Invalid, 1024));
    assert!(report.message().contains("`Limits::calls`"));
}

#[test]
fn the_text_of_all_parts_counts_together_even_after_an_error() {
    let body = sse([content("{]...."), call(json!({"function": {"name": "f", "arguments": "[10]"}})), finish("stop")]);
    assert!(read_with(&limited(|limits| limits.text = 10), &body).error().is_none());
    assert_eq!(read_with(&limited(|limits| limits.text = 9), &body).error().unwrap().kind(), ErrorKind::Limit);
}

#[test]
fn a_deep_event_is_refused() {
    let body = format!("data: {{\"choices\": {}\n\n", "[".repeat(1_000_000));
    assert_eq!(Reply::new(&Schema::any()).push(body).unwrap_err().kind(), ErrorKind::Limit);
}

#[test]
fn a_limit_of_a_part_fails_the_push() {
    let report = read_with(&limited(|limits| limits.depth = 2), sse(["[", "[", "[", "["].map(content)));
    assert_eq!((report.outcome(), report.error().unwrap().kind()), (Outcome::Invalid, ErrorKind::Limit));
}
