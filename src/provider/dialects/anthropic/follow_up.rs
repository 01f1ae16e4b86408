//! The next request after a reply that was cut or invalid.

use serde_json::{Value, json};

use crate::provider::dialects::messages::{Messages, Prefill, Turn, is_claude_with_prefill, llama_cpp_prefill};
use crate::provider::server::Server;

pub(super) static MESSAGES: Messages = Messages {
    assistant,
    tool_error: |call, text| json!({"type": "tool_result", "tool_use_id": call.id(), "is_error": true, "content": text}),
    tool_results: |results| vec![json!({"role": "user", "content": results})],
    prefill,
    ..Messages::PLAIN
};

/// A thinking block counts only with its signature, so one that was cut is left out.
fn assistant(turn: &Turn<'_>) -> Vec<Value> {
    if turn.kept.is_empty() && turn.calls.is_empty() {
        return (Messages::PLAIN.assistant)(turn);
    }
    let thinking = turn.kept_after_reasoning().map(|(reasoning, kept)| match kept["type"].as_str() {
        Some("signature_delta") => json!({"type": "thinking", "thinking": reasoning, "signature": kept["signature"]}),
        _ => kept,
    });
    let text = turn.words().map(|text| json!({"type": "text", "text": text}));
    let calls = turn.calls.iter();
    let calls =
        calls.map(|call| json!({"type": "tool_use", "id": call.id(), "name": call.name, "input": call.object()}));
    vec![json!({"role": "assistant", "content": thinking.chain(text).chain(calls).collect::<Value>()})]
}

fn prefill(request: &Value, server: Option<Server>) -> Option<Prefill> {
    let may_think = request["thinking"]["type"].as_str().is_some_and(|kind| kind != "disabled");
    let prefill = Prefill { grammars: &["/output_config/format", "/output_format"], ..Prefill::default() };
    match server? {
        Server::LlamaCpp => llama_cpp_prefill(request),
        Server::Anthropic | Server::Bedrock if !may_think && is_claude_with_prefill(&request["model"]) => Some(prefill),
        _ => None,
    }
}
