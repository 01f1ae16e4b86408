//! The next request after a reply that was cut or invalid.

use serde_json::{Value, json};

use crate::provider::dialects::messages::{Messages, Turn, TurnCall};

/// Only older models take a prefill, and the model's name is in the URL. So none is sent.
pub(super) static MESSAGES: Messages = Messages {
    conversation: "contents",
    user: |text| json!({"role": "user", "parts": [{"text": text}]}),
    assistant,
    tool_error: |call, text| json!({"functionResponse": function(call, "response", json!({"error": text}))}),
    tool_results: |results| vec![json!({"role": "user", "parts": results})],
    token: |turn| turn.token("continuationToken", "CONTINUATION"),
    takes_empty_schema: false,
    ..Messages::PLAIN
};

/// Each signature goes back on the part that it came on.
fn assistant(turn: &Turn<'_>) -> Vec<Value> {
    let mut text = turn.words().map(|text| json!({"text": text}));
    let calls = turn.calls.iter().map(|call| json!({"functionCall": function(call, "args", call.object())}));
    let mut calls: Vec<_> = calls.collect();
    for (kept, signed) in turn.kept() {
        let call = turn.call_of(kept).map(|index| &mut calls[index]);
        let part = if signed["functionCall"].is_object() { call } else { text.as_mut() };
        if let Some((part, signature)) = part.zip(signed.get("thoughtSignature")) {
            part["thoughtSignature"] = signature.clone();
        }
    }
    vec![json!({"role": "model", "parts": text.into_iter().chain(calls).collect::<Value>()})]
}

fn function(call: &TurnCall, name: &str, value: Value) -> Value {
    let mut function = json!({"name": call.name, name: value});
    if let Some(id) = &call.given_id {
        function["id"] = id.as_str().into();
    }
    function
}
