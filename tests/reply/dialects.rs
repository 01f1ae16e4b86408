//! The ways in which single providers differ.

use serde_json::{Value, json};

use super::bodies::bedrock_event;
use super::driver::{content, delta, finish, read, sse, summary};

const WHOLE: &str = r#"complete | {"a":1}"#;

#[test]
fn chat_servers_put_the_content_in_many_places() {
    let parts = json!([{"type": "thinking", "thinking": [{"type": "text", "text": "[0]"}]}, {"type": "text", "text": "{\"a\""}]);
    let beside = |new: &str, all: &str| json!({"choices": [{"delta": {"content": new}, "message": {"content": all}, "text": new}]});
    let plain = |choice: Value| json!({"choices": [choice]}).to_string();
    for body in [
        sse([delta(json!({"content": parts})), content(":1}"), finish("stop")]),
        sse([beside("{\"a\"", "{\"a\""), beside(":1}", "{\"a\":1}"), finish("stop")]),
        sse([content("{\"a\""), finish(""), finish("stop"), content(":1}")]),
        sse([content("{\"a\":1}")]) + "data: [DONE]\n\n",
        sse([json!({"choices": [{"message": {"content": "{\"a\":1}"}, "finish_reason": "stop"}]})]),
        sse([
            json!({"error": null, "choices": [{"delta": {"content": "{\"a\":1}", "refusal": ""}, "error": {}}]}),
            finish("stop"),
        ]),
        plain(json!({"delta": {"content": ""}, "message": {"content": "{\"a\":1}"}})),
        plain(json!({"message": {"content": {"a": 1}}})),
        r#"{"choices": [{"message": {"con\u0074ent": "{\"a\":1}"}}]}"#.to_owned(),
    ] {
        assert_eq!(summary(&read(&body)), WHOLE, "{body}");
    }
}

#[test]
fn several_choices_are_never_mixed() {
    let chat = |index: u8, text: &str, reason: Option<&str>| json!({"choices": [{"index": index, "delta": {"content": text}, "finish_reason": reason}]});
    let gemini = |index: u8, text: &str, reason: Option<&str>| json!({"candidates": [{"index": index, "content": {"parts": [{"text": text}]}, "finishReason": reason}]});
    for event in [chat, gemini] {
        let events = [
            (1, "[", None),
            (0, "{", None),
            (0, "\"a\"", None),
            (1, "2", None),
            (0, ":1}", Some("stop")),
            (1, ",", Some("length")),
        ];
        assert_eq!(summary(&read(sse(events.map(|(index, text, reason)| event(index, text, reason))))), WHOLE);
    }
}

#[test]
fn groq_has_usage_under_its_own_name() {
    let last = json!({"choices": [], "x_groq": {"usage": {"completion_tokens": 9}}});
    assert_eq!(read(sse([finish("stop"), last])).output_tokens(), Some(9));
}

fn response(kind: &str, mut members: Value) -> Value {
    members["type"] = format!("response.{kind}").into();
    members
}

#[test]
fn responses_leave_commentary_out() {
    let commentary =
        json!({"type": "message", "phase": "commentary", "content": [{"type": "output_text", "text": "[0]"}]});
    let answer = json!({"type": "message", "content": [{"type": "output_text", "text": "{\"a\":1}"}]});
    let whole = json!({"object": "response", "status": "completed", "output": [commentary, answer]});
    let stream = sse([
        response("output_item.added", json!({"output_index": 0, "item": commentary})),
        response("output_text.delta", json!({"output_index": 0, "item_id": "x", "delta": "[0]"})),
        response("output_item.added", json!({"output_index": 1, "item": {"type": "message"}})),
        response("output_text.delta", json!({"output_index": 1, "item_id": "y", "delta": "{\"a\""})),
        response("output_text.delta", json!({"output_index": 1, "item_id": "z", "delta": ":1}"})),
        response("output_item.done", json!({"output_index": 1, "item": answer})),
        response("completed", json!({"response": whole})),
    ]);
    for body in [stream, whole.to_string()] {
        assert_eq!(read(body).content().text(), "{\"a\":1}");
    }
}

#[test]
fn responses_use_a_repeat_only_where_no_delta_came() {
    let item = json!({"type": "function_call", "id": "fc", "call_id": "c", "name": "f", "arguments": "{\"a\":1}"});
    let added = response(
        "output_item.added",
        json!({"item": {"type": "function_call", "id": "fc", "call_id": "c", "name": "f"}}),
    );
    let carriers = [
        response("function_call_arguments.delta", json!({"item_id": "fc", "delta": "{\"a\":1}"})),
        response("function_call_arguments.done", json!({"item_id": "fc", "arguments": "{\"a\":1}"})),
        response("output_item.done", json!({"item": item})),
        response("completed", json!({"response": {"output": [item]}})),
    ];
    for first in 0..carriers.len() {
        for opening in [sse([added.clone()]), String::new()] {
            let report = read(opening + &sse(carriers[first..].iter().cloned()));
            assert_eq!(summary(&report), r#"complete | - | f complete {"a":1}"#);
            assert_eq!(report.calls()[0].text(), "{\"a\":1}");
        }
    }
}

#[test]
fn tools_that_the_server_runs_are_not_calls() {
    let anthropic = sse([
        json!({"type": "content_block_start", "index": 0, "content_block": {"type": "server_tool_use", "id": "s", "name": "search"}}),
        json!({"type": "content_block_delta", "index": 0, "delta": {"type": "input_json_delta", "partial_json": "{}"}}),
        json!({"type": "content_block_start", "index": 1, "content_block": {"type": "text", "text": "{\"a\":1}"}}),
        json!({"type": "message_stop"}),
    ]);
    let bedrock = [
        (
            "contentBlockStart",
            r#"{"contentBlockIndex": 0, "start": {"toolUse": {"name": "s", "type": "server_tool_use"}}}"#,
        ),
        ("contentBlockDelta", r#"{"contentBlockIndex": 0, "delta": {"toolUse": {"input": "{}"}}}"#),
        ("contentBlockDelta", r#"{"contentBlockIndex": 1, "delta": {"text": "{\"a\":1}"}}"#),
        ("messageStop", r#"{"stopReason": "end_turn"}"#),
    ];
    assert_eq!(summary(&read(anthropic)), WHOLE);
    assert_eq!(summary(&read(bedrock.map(|(name, payload)| bedrock_event(name, payload)).concat())), WHOLE);
}

#[test]
fn bedrock_citations_are_text() {
    let content = json!([{"text": "{\"a\""}, {"citationsContent": {"content": [{"text": ":1}"}]}}]);
    assert_eq!(
        summary(&read(json!({"output": {"message": {"content": content}}, "stopReason": "end_turn"}).to_string())),
        WHOLE
    );
}

fn vertex(pieces: &[Value], reason: &str) -> String {
    let call = |call: Value| json!({"candidates": [{"content": {"parts": [{"functionCall": call}]}}]});
    let pieces = pieces.iter().map(|piece| call(json!({"partialArgs": [piece], "willContinue": true})));
    let end = [call(json!({})), json!({"candidates": [{"finishReason": reason}]})];
    sse([call(json!({"name": "f", "willContinue": true}))].into_iter().chain(pieces).chain(end))
}

#[test]
fn vertex_streams_arguments_by_path() {
    let pieces = [
        json!({"jsonPath": "$.rows[0].n", "numberValue": 1.5}),
        json!({"jsonPath": "$.rows[0]['it\\'s']", "nullValue": null}),
        json!({"jsonPath": "$.rows[1][0]", "boolValue": false}),
        json!({"jsonPath": "$.to", "stringValue": "a\"", "willContinue": true}),
        json!({"jsonPath": "$.to", "stringValue": "b", "willContinue": true}),
    ];
    let value = r#"{"rows":[{"n":1.5,"it's":null},[false]],"to":"a\"b"}"#;
    assert_eq!(summary(&read(vertex(&pieces, "STOP"))), format!("complete | - | f complete {value}"));
    assert_eq!(summary(&read(vertex(&pieces, "MAX_TOKENS"))), format!("cut token-limit | - | f cut {value}"));
    assert_eq!(summary(&read(vertex(&[], "STOP"))), "complete | - | f complete {}");
    let skipping = read(vertex(&[json!({"jsonPath": "$.rows[4000000000]", "numberValue": 1})], "STOP"));
    assert_eq!(summary(&skipping), "cut provider-error | - | f cut {}");
}
