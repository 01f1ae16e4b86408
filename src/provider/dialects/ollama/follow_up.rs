//! The next request after a reply that was cut or invalid.

use serde_json::{Value, json};

use crate::provider::dialects::messages::{Messages, Prefill, Turn};

pub(super) static MESSAGES: Messages = Messages {
    assistant,
    tool_error: |call, text| json!({"role": "tool", "tool_name": call.name, "content": text}),
    prefill: |_, _| Some(Prefill { grammars: &["/format"], ..Prefill::default() }),
    ..Messages::PLAIN
};

fn assistant(turn: &Turn<'_>) -> Vec<Value> {
    let mut message = json!({"role": "assistant", "content": turn.text});
    if !turn.reasoning.is_empty() {
        message["thinking"] = String::from_utf8_lossy(turn.reasoning).into();
    }
    if !turn.calls.is_empty() {
        let calls = turn.calls.iter().map(|call| json!({"function": {"name": call.name, "arguments": call.object()}}));
        message["tool_calls"] = calls.collect();
    }
    vec![message]
}
