//! What no dialect has, and that may be a lost piece of the reply or a word against it.

use json_sofar::{Outcome, Reply, Source};
use serde_json::{Value, json};

use super::driver::{call, content, finish, read, read_with, sse, summary};

#[test]
fn a_line_that_has_lost_its_field_name_is_an_error() {
    let piece = content("0");
    let body = |line: &str| format!("{}{line}\n\n{}", sse([content("[1")]), sse([content("]"), finish("stop")]));
    for line in [format!(" data: {piece}"), format!("ata: {piece}"), piece.to_string()[5..].to_owned()] {
        assert!(summary(&read(body(&line))).starts_with("cut provider-error"), "{line}");
    }
    for line in [format!(": {piece}"), format!("x-trace: {piece}")] {
        assert_eq!(summary(&read(body(&line))), "complete | [1]");
    }
}

#[test]
fn an_error_in_any_shape_counts_before_a_normal_finish() {
    for event in [
        json!({"message": "Internal error", "code": 500}),
        json!({"type": "stream_error", "message": "Lost."}),
        json!({"choices": [], "errors": [{"message": "Lost."}]}),
        json!({"choices": [], "base_resp": {"status_code": 1027, "status_msg": "Lost."}}),
        json!({"choices": [{"delta": {}, "finish_reason": "stop", "status": "incomplete"}]}),
        json!({"choices": [{"index": 0, "delta": {}}, {"index": 0, "delta": {"content": " or {}"}}]}),
    ] {
        assert_eq!(
            summary(&read(sse([content("[]"), event.clone(), finish("stop")]))),
            "cut provider-error | []",
            "{event}"
        );
    }
    let notice = json!({"type": "status", "message": "Searching."});
    assert_eq!(summary(&read(sse([content("[]"), notice, finish("stop")]))), "complete | []");
}

#[test]
fn arguments_that_were_not_read_never_become_an_empty_object() {
    let block = json!({"type": "tool_use", "id": "t", "name": "f", "input": {}});
    let anthropic = [
        json!({"type": "content_block_start", "index": 0, "content_block": block}),
        json!({"type": "content_block_delta", "index": 0, "delta": {"type": "input_patch", "patch": "{}"}}),
        json!({"type": "message_delta", "delta": {"stop_reason": "tool_use"}}),
    ];
    let chat = [call(json!({"function": {"name": "f", "parameters": {"only": "tmp"}}})), finish("tool_calls")];
    for body in [sse(anthropic), sse(chat)] {
        assert_eq!(summary(&read(body)), "cut provider-error | - | f cut {}");
    }
    for message in [json!({"tool_calls": [{"function": {"name": "f", "arguments": ""}}]}), json!({"content": "12"})] {
        assert!(summary(&read(json!({"choices": [{"message": message}]}).to_string())).starts_with("cut dropped"));
    }
    let snapshot = json!({"type": "message", "content": [block], "stop_reason": null});
    assert_eq!(read(snapshot.to_string()).outcome(), Outcome::Cut);
}

#[test]
fn arguments_are_an_object_and_no_sentence() {
    for arguments in ["5", "[1]", "{\"a\": 1} or not", "{\"a\": 1}</think>{\"a\": 2}"] {
        let body = sse([call(json!({"function": {"name": "f", "arguments": arguments}})), finish("tool_calls")]);
        assert!(read(body).calls()[0].value().is_err(), "{arguments}");
    }
}

#[test]
fn prose_is_no_answer_when_the_call_that_it_announces_is_missing() {
    let report = read(sse([content("I will look up source [1] now."), finish("tool_calls")]));
    assert_eq!(summary(&report), "no-json provider-error | -");
    assert!(report.message().contains("announces a call"), "{report}");
}

#[test]
fn a_body_with_text_around_it_is_not_the_answer() {
    let body = json!({"choices": [{"message": {"content": "[1,"}, "finish_reason": "length"}]});
    assert_eq!(
        summary(&read_with(&Reply::options().source(Source::Auto), format!("1a\r\n{body}\r\n0"))),
        "invalid | -"
    );
}

#[test]
fn a_file_that_was_mixed_up_is_no_request_and_of_two_schemas_both_count() {
    let (loose, strict) = (json!({"type": "object"}), json!({"required": ["a"]}));
    let referring = json!({"$ref": "#/$defs/strict", "$defs": {"strict": strict}});
    let two = |other: &Value| json!({"response_format": {"schema": loose}, "structured_outputs": {"json": other}});
    for request in [json!({"model": "m", "choices": []}), json!({"type": "string", "format": "date"}), two(&referring)]
    {
        assert!(Reply::options().request(&request).build().is_err(), "{request}");
    }
    let report = read_with(&Reply::options().request(&two(&strict)), sse([content("{}"), finish("stop")]));
    assert_eq!(summary(&report), "invalid | -");
}
