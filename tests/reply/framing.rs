//! The framings, as the standards have them and as servers bend them.

use base64::Engine;
use json_sofar::{Dialect, ErrorKind, Reply, Schema};
use serde_json::json;

use super::bodies::{bedrock_event, bedrock_frame};
use super::driver::{call, content, finish, read, sse, summary};

const WHOLE: &str = r#"complete | {"a":1}"#;

fn stream() -> String {
    sse([content("{"), content("\"a\""), content(":1"), content("}"), finish("stop")])
}

#[test]
fn sse_is_read_in_every_spelling() {
    let clean = stream();
    for body in [
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        clean.replace("data: ", "data:"),
        clean.replace("[{", "[\ndata: {"),
        clean.replace("data: ", ": comment {\nid: 7\nretry: 5\nunknown\nevent: message\ndata: "),
        clean.replace("\n\n", "\n\n\n: keep-alive\n\nevent: ping\ndata: pong\n\ndata\n\ndata: null\n\n"),
        clean.trim_end().to_owned(),
        format!("\u{feff}\n\n{clean}data: [DONE]\n\n"),
        format!("x-first: 1\n\ndata: {{\"unknown\": true}}\n\n{clean}"),
        format!("HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\n\r\n{clean}"),
    ] {
        assert_eq!(summary(&read(&body)), WHOLE, "{body:?}");
    }
}

#[test]
fn an_error_in_mid_stream_is_heard_in_every_form() {
    for error in [
        "data: {\"error\": {\"message\": \"busy\"}}\n\n",
        "event: error\ndata: {\"message\": \"busy\"}\n\n",
        "event: error\ndata: busy\n\n",
        "error: {\"message\": \"busy\"}\n\n",
        "error: busy\n\n",
        "{\n  \"error\": {\n    \"message\": \"busy\"\n  }\n}\n",
        "data: {\"choices\": [{\"error\": {\"message\": \"busy\"}}]}\n\ndata: [DONE]\n\n",
    ] {
        let report = read(sse([content("{\"a\": \"x")]) + error);
        assert_eq!(summary(&report), r#"cut provider-error | {"a":"x"}"#, "{error:?}");
        assert!(report.message().ends_with("error: busy"), "{}", report.message());
    }
}

#[test]
fn every_shape_of_error_body_is_a_failure_with_its_message() {
    for body in [
        json!({"id": "1", "error": {"message": "no credit", "code": 402}}),
        json!({"type": "error", "error": {"type": "billing", "message": "no credit"}}),
        json!({"code": "x", "error": "no credit"}),
        json!({"object": "error", "message": {"detail": "no credit"}}),
        json!({"message": "no credit"}),
        json!({"detail": [{"msg": "no credit"}]}),
        json!([{"error": {"message": "no credit", "status": "RESOURCE_EXHAUSTED"}}]),
    ] {
        let report = read(format!("{body:#}"));
        assert_eq!(summary(&report), "failed provider-error | -", "{body}");
        assert!(report.message().contains("no credit") && report.error().is_none(), "{report}");
    }
}

#[test]
fn a_body_that_cannot_be_read_says_what_it_is() {
    let cases: [(&[u8], &str); 9] = [
        (
            b"<html>\r\n<head><title>502 Bad Gateway</title></head>\r\n</html>",
            "HTML page came in place of a reply: 502 Bad",
        ),
        (b"upstream connect error", "not in any provider's format: upstream connect error"),
        (b"{\"score\": 4}", "not in any provider's format"),
        (b"data: {\"score\": 4}\n\ndata: [DONE]\n\n", "not in any provider's format"),
        (b"[]", "not in any provider's format"),
        (b"data: {\"choices\": [}\n\n", "an event is not JSON"),
        (b"\xff\xfed\0a\0t\0a\0:\0 \0{\0", "UTF-16"),
        (b"\x1f\x8b\x08\0\0\0\0\0\0\x03\xab\x56", "gzip"),
        (b"\x1f\x8b\x08", "gzip"),
    ];
    for (body, words) in cases {
        let report = read(body);
        assert_eq!(summary(&report), "failed provider-error | -");
        assert_eq!(report.error().unwrap().kind(), ErrorKind::Wire);
        assert!(report.message().contains(words), "{}", report.message());
    }
}

#[test]
fn a_broken_event_ends_the_reading_and_keeps_what_came_before() {
    let first = sse([content("[1,")]);
    let mut reply = Reply::new(&Schema::any());
    let error =
        reply.push(format!("{first}data: {{\"choices\n\n{}", sse([content("3]"), finish("stop")]))).unwrap_err();
    assert!(error.to_string().ends_with(&format!("(byte {} of the body)", first.len())), "{error}");
    assert_eq!(reply.push(""), Err(error));
    assert_eq!(summary(&reply.finish()), "cut provider-error | [1]");
}

#[test]
fn a_surrogate_pair_is_joined_across_deltas_and_a_lone_one_is_named() {
    let event = |text: &str| format!("data: {{\"choices\":[{{\"delta\":{{\"content\":\"{text}\"}}}}]}}\n\n");
    let body = |texts: &[&str]| texts.iter().map(|text| event(text)).collect::<String>() + "data: [DONE]\n\n";
    let joined = read(body(&["[", "\\\"", "a\\ud83d", "\\ude00", "\\ud83d\\ude00\\u00e9\\\"]"]));
    assert_eq!(joined.content().text(), "[\"a😀😀é\"]");
    let lone = read(body(&["[", "\\\"", "\\ud83d", "x\\\"]"]));
    assert!(summary(&lone) == "invalid | -" && lone.message().contains("surrogate"), "{lone}");
}

#[test]
fn a_plain_body_that_breaks_off_is_dropped_and_keeps_its_text() {
    let report = read(r#"{"choices": [{"finish_reason": "stop", "message": {"content": "{\"a\": \"x\u00"#);
    assert_eq!((&*summary(&report), report.finish_reason()), (r#"cut dropped | {"a":"x"}"#, None));
    assert_eq!(summary(&read(r#"{"candidates": [{"content": {"parts": [{"text": "{}", "thou"#)), "no-json dropped | -");
    assert_eq!(summary(&read("")), "no-json dropped | -");
}

#[test]
fn half_an_event_after_the_finish_reason_matters_only_if_it_had_text() {
    let finished = sse([call(json!({"id": "1", "function": {"name": "f"}})), finish("tool_calls")]);
    let late_arguments = r#"data: {"choices": [{"delta": {"tool_calls": [{"function": {"arguments": "{\"a"#;
    assert_eq!(summary(&read(finished.clone() + late_arguments)), "cut dropped | - | f cut {}");
    assert_eq!(summary(&read(finished + r#"data: {"choices": [], "usage": {"#)), "complete | - | f complete {}");
}

#[test]
fn bedrock_checks_both_checksums() {
    let first = bedrock_event("contentBlockDelta", r#"{"delta": {"text": "[1,"}}"#);
    let second = bedrock_event("contentBlockDelta", r#"{"delta": {"text": "2,"}}"#);
    for at in [3, second.len() - 9] {
        let mut damaged = second.clone();
        damaged[at] ^= 1;
        let report = read([&first[..], &damaged].concat());
        assert_eq!(summary(&report), "cut provider-error | [1]");
        assert!(report.message().contains("checksum"));
    }
}

#[test]
fn bedrock_failures_come_in_headers() {
    let exception = [(":message-type", "exception"), (":exception-type", "throttlingException")];
    let error = [(":message-type", "error"), (":error-code", "throttlingException"), (":error-message", "slow down")];
    for frame in [bedrock_frame(&exception, br#"{"message": "slow down"}"#), bedrock_frame(&error, b"")] {
        let report = read(frame);
        assert_eq!((&*summary(&report), report.dialect()), ("failed provider-error | -", Some(Dialect::Bedrock)));
        assert!(report.message().ends_with("slow down (throttlingException)"));
    }
}

#[test]
fn bedrock_chunks_hold_the_models_own_events() {
    let anthropic = [
        json!({"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": "{\"a\":1}"}}),
        json!({"type": "message_stop"}),
    ];
    let nova = [
        json!({"contentBlockDelta": {"delta": {"text": "{\"a\":1}"}}}),
        json!({"messageStop": {"stopReason": "end_turn"}}),
    ];
    for events in [anthropic, nova] {
        let bytes = events.map(|event| base64::engine::general_purpose::STANDARD.encode(event.to_string()));
        let frames = bytes.map(|bytes| bedrock_event("chunk", &json!({"bytes": bytes}).to_string()));
        assert_eq!(summary(&read(frames.concat())), WHOLE);
    }
}
