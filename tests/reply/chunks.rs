//! What client libraries make of a body, and the dialects that have no other tests.

use fastrand::Rng;
use json_sofar::{Dialect, Event, Reply, Schema};
use serde_json::{Value, json};

use super::bodies::{Format, Script};
use super::driver::{read, summary};

fn read_chunks(chunks: &[Value]) -> String {
    let mut reply = Reply::new(&Schema::any());
    chunks.iter().for_each(|chunk| reply.push_chunk(chunk).unwrap());
    summary(&reply.finish())
}

#[test]
fn a_dump_of_an_sdks_types_is_read() {
    let part = json!({"text": null, "thought": null, "function_call": {"id": null, "name": "f", "args": {"a": 1}, "partial_args": null}});
    let genai = json!({"sdk_http_response": {}, "candidates": [{"content": {"parts": [part]}, "finish_reason": "MAX_TOKENS", "index": null}]});
    assert!(read_chunks(&[genai]).starts_with("cut token-limit | - | f cut"));

    let text = json!({"contentBlockDelta": {"delta": {"text": "[1]"}, "contentBlockIndex": 0}});
    assert_eq!(read_chunks(&[text.clone(), json!({"messageStop": {"stopReason": "end_turn"}})]), "complete | [1]");
    assert_eq!(
        read_chunks(&[text, json!({"throttlingException": {"message": "Slow down."}})]),
        "cut provider-error | [1]"
    );

    let mistral = |text: &str, reason: Value| json!({"data": {"choices": [{"delta": {"content": text}, "finish_reason": reason}]}});
    assert_eq!(read_chunks(&[mistral("[1", Value::Null), mistral("]", "stop".into())]), "complete | [1]");

    let snapshot = json!({"type": "message", "model": "m", "content": [{"type": "text", "text": "[1]"}], "stop_reason": "end_turn"});
    let helper = [
        json!({"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": "[1]"}}),
        json!({"type": "text", "text": "[1]", "snapshot": "[1]"}),
        json!({"type": "message_delta", "delta": {"stop_reason": "end_turn"}}),
        json!({"type": "message_stop", "message": snapshot}),
    ];
    assert_eq!(read_chunks(&helper), "complete | [1]");
}

#[test]
fn reasoning_and_commentary_come_as_events() {
    let message = |phase: &str, text: &str| json!({"type": "message", "phase": phase, "content": [{"text": text}]});
    let output = json!([{"type": "reasoning", "summary": [{"text": "Hm."}]}, message("commentary", "On it."), message("final_answer", "[]")]);
    let mut told = Vec::new();
    let on_event = |_: json_sofar::Part<'_>, event: Event<'_>| match event {
        Event::Reasoning { text, .. } => told.push(format!("reasoning {text}")),
        Event::Prose { text, .. } => told.push(format!("prose {text}")),
        _ => {}
    };
    let response = json!({"object": "response", "status": "completed", "output": output});
    Reply::new(&Schema::any()).push_chunk_with(&response, on_event).unwrap();
    assert_eq!(told, ["reasoning Hm.", "prose On it."]);
}

#[test]
fn llama_cpps_own_completion_is_read() {
    for format in [Format::Stream(Dialect::LlamaCpp), Format::Plain(Dialect::LlamaCpp)] {
        let mut script = Script::of_content(["[1", ", 2,"]);
        assert_eq!(summary(&read(script.body(format, &mut Rng::new()))), "cut ended-early | [1,2]");
        script.stops_for_length = true;
        let report = read(script.body(format, &mut Rng::new()));
        assert_eq!((&*summary(&report), report.dialect()), ("cut token-limit | [1,2]", Some(Dialect::LlamaCpp)));
    }
}

#[test]
fn a_stored_interaction_gives_its_last_turn() {
    let output = |text: &str| json!({"type": "model_output", "content": [{"type": "text", "text": text}]});
    let steps = json!([{"type": "user_input"}, output("[0]"), {"type": "user_input"}, output("[1,")]);
    assert_eq!(summary(&read(json!({"status": "incomplete", "steps": steps}).to_string())), "cut token-limit | [1]");
}
