//! The next request after a reply that was cut or invalid.

use serde_json::{Value, json};

use crate::provider::dialects::messages::{Messages, Turn, TurnCall};

pub(super) static MESSAGES: Messages = Messages {
    conversation: "input",
    to_send,
    assistant: |turn| with_reasoning(turn).unwrap_or_else(|| without_ids(turn)),
    tool_error: |call, text| json!({"type": "function_call_output", "call_id": call.id(), "output": text}),
    ..Messages::PLAIN
};

/// The server has added the input and the reply to a stored `conversation`, so only what follows them is sent.
fn to_send(request: &Value, mut input: Vec<Value>) -> Vec<Value> {
    let is_of_reply = |item: &Value| item["role"] == "assistant" || item["type"] == "function_call";
    if let Some(last) = input.iter().rposition(is_of_reply).filter(|_| !request["conversation"].is_null()) {
        input.drain(..=last);
    }
    input
}

/// The reply's own items. A reasoning item is refused unless the item that followed it comes too, under its id.
fn with_reasoning(turn: &Turn<'_>) -> Option<Vec<Value>> {
    let mut items: Vec<_> = turn.kept().map(|(_, item)| item).collect();
    let is_reasoning = |item: &Value| item["type"] == "reasoning";
    let is_stored = turn.request.is_some_and(|request| request["store"] != false);
    let is_usable = |item: &Value| is_stored || !is_reasoning(item) || item["encrypted_content"].is_string();
    if !items.iter().any(is_reasoning) || !items.iter().all(is_usable) || items.last().is_some_and(is_reasoning) {
        return None;
    }
    let (mut calls, mut text) = (turn.calls.iter(), turn.words());
    for item in &mut items {
        match item["type"].as_str()? {
            "function_call" => {
                let call = calls.next().filter(|call| item["call_id"] == call.id())?;
                item["arguments"] = call.arguments.as_str().into();
            }
            "message" if item["phase"] != "commentary" => {
                item["content"] = json!([{"type": "output_text", "text": text.take()?, "annotations": []}]);
            }
            _ => continue,
        }
        item["status"] = "completed".into();
    }
    (calls.next().is_none() && text.is_none()).then_some(items)
}

fn without_ids(turn: &Turn<'_>) -> Vec<Value> {
    let call = |call: &TurnCall| {
        let mut item =
            json!({"type": "function_call", "call_id": call.id(), "name": call.name, "arguments": call.arguments});
        if let Some(namespace) = &call.namespace {
            item["namespace"] = namespace.as_str().into();
        }
        item
    };
    let text = turn.words().map(|text| json!({"role": "assistant", "content": text}));
    text.into_iter().chain(turn.calls.iter().map(call)).collect()
}
