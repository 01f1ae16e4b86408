//! Recognises and reads its events.

use super::servers;
use crate::provider::delta::{Channel, Delta};
use crate::provider::dialects::errors;
use crate::provider::dialects::shared::{first_alternative, numbered, read_openai_usage};
use crate::provider::dialects::spec::{Context, Decode};
use crate::provider::emitter::Emitter;
use crate::provider::json::Node;

pub(super) fn recognises(event: Node<'_>, _: Context<'_>) -> bool {
    let [object, choices, model, usage] = event.pick(["object", "choices", "model", "usage"]);
    let [delta, message, finish_reason] = choices.first().pick(["delta", "message", "finish_reason"]);
    let is_without_choice = choices.is_array() && !choices.has_children() && (model.exists() || usage.exists());
    object.bytes().starts_with(b"chat.completion")
        || object.is("text_completion")
        || delta.is_object()
        || message.is_object()
        || finish_reason.exists()
        || is_without_choice
}

#[derive(Debug, Clone, Default)]
pub(super) struct Chat {
    /// A delta or a message has come, so any later message only repeats.
    has_begun: bool,
}

impl Decode for Chat {
    fn read(&mut self, event: Node<'_>, context: Context<'_>, out: &mut Emitter<'_>) {
        let [choices, usage, groq] = event.pick(["choices", "usage", "x_groq"]);
        let choice = first_alternative(choices);
        let [delta, message, text, finish_reason, error] =
            choice.pick(["delta", "message", "text", "finish_reason", "error"]);
        if !self.has_begun && choice.exists() {
            out.origin().server = servers::of_event(event, choice);
        }
        // Perplexity sends both: the message so far beside each delta, and an empty delta in a plain body.
        let is_whole = message.is_object() && (!context.is_sse || !delta.is_object() && finish_reason.text().is_some());
        if is_whole && !self.has_begun {
            read_message(message, true, out);
        } else if delta.is_object() {
            read_message(delta, false, out);
        } else if !message.is_object() {
            out.piece(Channel::Content, text);
        }
        self.has_begun |= is_whole || delta.is_object();

        if finish_reason.exists() {
            let [native, vllm, sglang] = choice.pick(["native_finish_reason", "stop_reason", "matched_stop"]);
            out.word(Delta::NativeFinish, native);
            if finish_reason.is("stop") || finish_reason.is("stop_sequence") {
                out.word(Delta::StopSequence, vllm.or(sglang));
            }
            out.word(Delta::Finish, finish_reason);
        }
        if errors::holds_error(error) {
            out.delta(Delta::Error(errors::message(choice).into()));
        }
        let names = ["prompt_tokens", "completion_tokens", "completion_tokens_details"];
        read_openai_usage(usage.or(groq.get("usage")), names, out);
        if is_whole {
            out.delta(Delta::End);
        }
    }
}

fn read_message(message: Node<'_>, is_whole: bool, out: &mut Emitter<'_>) {
    let [content, refusal, calls, old_call, reasoning_content, reasoning, reasoning_details] = message.pick([
        "content",
        "refusal",
        "tool_calls",
        "function_call",
        "reasoning_content",
        "reasoning",
        "reasoning_details",
    ]);
    let has_reasoning_text =
        out.piece(Channel::Reasoning, reasoning_content) || out.piece(Channel::Reasoning, reasoning);
    if !has_reasoning_text && reasoning_details.has_children() {
        out.reasoning();
    }
    read_content(content, out);
    out.piece(Channel::Refusal, refusal);
    for (position, call) in numbered(calls) {
        let [index, id, function, custom] = call.pick(["index", "id", "function", "custom"]);
        // A custom tool takes free text.
        if function.exists() || !custom.exists() {
            read_call(if is_whole { position } else { index.count() }, id, function, out);
        }
    }
    if !calls.has_children() {
        read_call(None, old_call.get("id"), old_call, out);
    }
}

/// A string; at Mistral a list of parts; at Cloudflare the value itself.
fn read_content(content: Node<'_>, out: &mut Emitter<'_>) {
    let is_parts = content.is_array() && content.items().all(|part| part.get("type").is_string() || part.is_open());
    if content.is_string() {
        out.piece(Channel::Content, content);
    } else if is_parts {
        for part in content.items() {
            match &*part.get("type").bytes() {
                b"text" => _ = out.piece(Channel::Content, part.get("text")),
                b"refusal" => _ = out.piece(Channel::Refusal, part.get("refusal")),
                b"thinking" => out.reasoning(),
                _ => {}
            }
        }
    } else if content.is_object() || content.is_array() {
        out.bytes(Channel::Content, content.spelling());
    }
}

fn read_call(index: Option<u64>, id: Node<'_>, function: Node<'_>, out: &mut Emitter<'_>) {
    let [name, arguments] = function.pick(["name", "arguments"]);
    out.call(index, id, name);
    out.arguments_piece(index, arguments);
}
