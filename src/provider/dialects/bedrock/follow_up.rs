//! The next request after a reply that was cut or invalid.

use serde_json::{Value, json};

use crate::provider::dialects::messages::{Messages, Prefill, Turn, is_claude_with_prefill};

pub(super) static MESSAGES: Messages = Messages {
    user: |text| json!({"role": "user", "content": [{"text": text}]}),
    assistant,
    // Only some models take a `status`.
    tool_error: |call, text| json!({"toolResult": {"toolUseId": call.id(), "content": [{"text": text}]}}),
    tool_results: |results| vec![json!({"role": "user", "content": results})],
    prefill: |request, _| {
        // Thinking, which rules a prefill out, is among the additional fields.
        let is_taken = is_claude_with_prefill(&request["modelId"]) && request["additionalModelRequestFields"].is_null();
        is_taken.then_some(Prefill { grammars: &["/outputConfig/textFormat"], ..Prefill::default() })
    },
    ..Messages::PLAIN
};

fn assistant(turn: &Turn<'_>) -> Vec<Value> {
    let reasoning = turn.kept_after_reasoning().map(|(reasoning, kept)| match kept.get("signature") {
        Some(signature) => json!({"reasoningContent": {"reasoningText": {"text": reasoning, "signature": signature}}}),
        None => json!({"reasoningContent": kept}),
    });
    // Models that do not sign their reasoning refuse to be sent any.
    let signed = reasoning.filter(|block| {
        let content = &block["reasoningContent"];
        content["reasoningText"]["signature"].is_string() || content["redactedContent"].is_string()
    });
    let text = turn.words().map(|text| json!({"text": text}));
    let calls = turn.calls.iter();
    let calls =
        calls.map(|call| json!({"toolUse": {"toolUseId": call.id(), "name": call.name, "input": call.object()}}));
    vec![json!({"role": "assistant", "content": signed.chain(text).chain(calls).collect::<Value>()})]
}
