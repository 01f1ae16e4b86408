//! The next request after a reply that was cut or invalid.

use serde_json::{Value, json};

use crate::provider::dialects::messages::{Messages, Token, Turn, TurnCall};

pub(super) static MESSAGES: Messages = Messages {
    conversation: "input",
    to_send,
    user: |text| json!({"type": "user_input", "content": [{"type": "text", "text": text}]}),
    assistant,
    tool_error: |call, text| json!({"type": "function_result", "call_id": call.id(), "name": call.name, "is_error": true, "result": text}),
    token,
    takes_empty_schema: false,
    ..Messages::PLAIN
};

/// The first input may have been the content of one step, and not steps.
fn to_send(_: &Value, input: Vec<Value>) -> Vec<Value> {
    let is_content =
        |item: &Value| matches!(item["type"].as_str(), Some("text" | "image" | "audio" | "video" | "document"));
    let (content, steps): (Vec<_>, Vec<_>) = input.into_iter().partition(is_content);
    (!content.is_empty()).then(|| json!({"type": "user_input", "content": content})).into_iter().chain(steps).collect()
}

fn assistant(turn: &Turn<'_>) -> Vec<Value> {
    let signatures = turn.kept().filter(|(_, kept)| kept["signature"].is_string());
    let thoughts = signatures.map(|(_, kept)| json!({"type": "thought", "signature": kept["signature"]}));
    let text = turn.words().map(|text| json!({"type": "model_output", "content": [{"type": "text", "text": text}]}));
    let call = |call: &TurnCall| json!({"type": "function_call", "id": call.id(), "name": call.name, "arguments": call.object()});
    thoughts.chain(text).chain(turn.calls.iter().map(call)).collect()
}

/// A stored interaction is named by its id, in place of the input.
fn token(turn: &Turn<'_>) -> Option<Token> {
    let mut token = turn.token("continuation_token", "requires_continuation")?;
    if turn.request?["store"] != false {
        token.members.extend([("previous_interaction_id", turn.id?.into()), ("input", Value::Null)]);
    }
    Some(token)
}
