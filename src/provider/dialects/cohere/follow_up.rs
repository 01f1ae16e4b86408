//! The next request after a reply that was cut or invalid.

use serde_json::{Value, json};

use crate::provider::dialects::messages::{Messages, Turn, TurnCall};

pub(super) static MESSAGES: Messages = Messages { assistant, takes_empty_schema: false, ..Messages::PLAIN };

fn assistant(turn: &Turn<'_>) -> Vec<Value> {
    vec![match turn.calls.as_slice() {
        [] => json!({"role": "assistant", "content": turn.text}),
        calls => json!({"role": "assistant", "tool_calls": calls.iter().map(TurnCall::function).collect::<Value>()}),
    }]
}
