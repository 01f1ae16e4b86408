//! The next request after a reply that was cut or invalid.

use serde_json::{Value, json};

use crate::provider::dialects::messages::{CONTINUE_FINAL_MESSAGE, Messages, Prefill, Turn, llama_cpp_prefill};
use crate::provider::server::Server;

pub(super) static MESSAGES: Messages = Messages { assistant, prefill, ..Messages::PLAIN };

fn assistant(turn: &Turn<'_>) -> Vec<Value> {
    let mut message = json!({"role": "assistant", "content": turn.text});
    let mut calls: Vec<_> = turn.calls.iter().map(|call| call.function()).collect();
    let mut details = Vec::new();
    for (kept, json) in turn.kept() {
        match (json, turn.call_of(kept).map(|index| &mut calls[index])) {
            (Value::Array(pieces), _) => pieces.into_iter().for_each(|piece| add_detail(&mut details, piece)),
            // Gemini's signature of a call.
            (extra, Some(call)) => call["extra_content"] = extra,
            (_, None) => {}
        }
    }
    if !calls.is_empty() {
        message["tool_calls"] = calls.into();
    }
    // DeepSeek and Kimi demand their reasoning back, and others refuse a member that they do not know.
    if !details.is_empty() {
        message["reasoning_details"] = details.into();
    } else if !turn.reasoning.is_empty() && matches!(turn.server, Some(Server::DeepSeek | Server::Kimi)) {
        message["reasoning_content"] = String::from_utf8_lossy(turn.reasoning).into();
    }
    vec![message]
}

/// OpenRouter streams a block of reasoning in pieces, with the signature in the last, and wants it back whole.
fn add_detail(details: &mut Vec<Value>, piece: Value) {
    let is_same_block = |last: &&mut Value| {
        let is_unsigned = last["signature"].as_str().is_none_or(str::is_empty);
        last["type"] == piece["type"] && last["index"] == piece["index"] && last["data"].is_null() && is_unsigned
    };
    let (Some(Value::Object(block)), Value::Object(members)) = (details.last_mut().filter(is_same_block), &piece)
    else {
        return details.push(piece);
    };
    for (name, value) in members.iter().filter(|(_, value)| !value.is_null()) {
        match (block.get_mut(name), value) {
            (Some(Value::String(text)), Value::String(more)) if name == "text" || name == "summary" => *text += more,
            _ => _ = block.insert(name.clone(), value.clone()),
        }
    }
}

fn prefill(request: &Value, server: Option<Server>) -> Option<Prefill> {
    let grammars = &["/response_format", "/structured_outputs", "/guided_json", "/json_schema"];
    let plain = Prefill { grammars, ..Prefill::default() };
    match server? {
        Server::LlamaCpp => llama_cpp_prefill(request),
        Server::Vllm => Some(Prefill { settings: CONTINUE_FINAL_MESSAGE, ..plain }),
        Server::Sglang => Some(Prefill { settings: &CONTINUE_FINAL_MESSAGE[..1], ..plain }),
        Server::Mistral => Some(Prefill { flag: Some("prefix"), ..plain }),
        Server::Kimi => Some(Prefill { flag: Some("partial"), ..plain }),
        Server::Groq | Server::Ollama => Some(plain),
        // DeepSeek takes one only under another URL, and Qwen only for some models.
        _ => None,
    }
}
