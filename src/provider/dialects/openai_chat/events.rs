//! Recognises and reads its events.

use super::servers;
use crate::provider::delta::{Channel, Delta, Signal};
use crate::provider::dialects::errors;
use crate::provider::dialects::shared::{chosen, numbered, read_openai_usage};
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
    has_begun: bool,
    has_finished: bool,
}

impl Decode for Chat {
    fn read(&mut self, event: Node<'_>, context: Context<'_>, out: &mut Emitter<'_>) {
        let [choices, usage, groq, id, model, failures, minimax] =
            event.pick(["choices", "usage", "x_groq", "id", "model", "errors", "base_resp"]);
        let choice = chosen(choices, |other| other.get("finish_reason").is("length"), out);
        let [delta, message, text, finish_reason, error] =
            choice.pick(["delta", "message", "text", "finish_reason", "error"]);
        if !self.has_begun && choice.exists() {
            out.origin().server = servers::of_event(event, choice);
        }
        let is_whole = message.is_object() && self.is_whole([delta, message, finish_reason], context);
        // A stream may end with the whole of what its deltas have said.
        if is_whole && (!self.has_begun || !context.is_sse || out.is_closed()) {
            out.begin_message(id, model);
            read_message(message, true, out);
        } else if choice.exists() {
            let has_output = || delta.get("content").text().is_some() || delta.get("tool_calls").has_children();
            if !self.has_begun
                || delta.get("role").exists()
                || self.has_finished && has_output()
                || text.exists() && !delta.exists() && !context.is_sse
            {
                out.identify(id, model);
            }
            if delta.is_object() {
                read_message(delta, false, out);
            } else if !message.is_object() {
                out.piece(Channel::Content, text);
            }
        }
        self.has_begun |= is_whole || delta.is_object() || text.exists();

        // Alibaba's servers have sent this word for none.
        if finish_reason.exists() && !finish_reason.is("null") {
            self.has_finished |= finish_reason.text().is_some();
            for holder in [choice, message, delta] {
                out.check_marks(holder, None);
            }
            for (position, call) in numbered(message.get("tool_calls")).filter(|_| context.is_sse) {
                let index = call.get("index").count().or(position);
                out.repeated(Channel::Arguments(index), [call.get("function").get("arguments")]);
            }
            read_finish(choice, finish_reason, out);
        }
        if failures.is_array() && failures.has_children() {
            out.delta(Delta::Error(errors::message(failures.first()).into()));
        }
        if let Some(code @ 1..) = minimax.get("status_code").count() {
            out.delta(Delta::Error(
                format!("{} ({code})", minimax.get("status_msg").text().unwrap_or_default()).into(),
            ));
        }
        for (holder, error) in [(choice, error), (groq, groq.get("error"))] {
            if errors::holds_error(error) {
                out.delta(Delta::Error(errors::message(holder).into()));
            }
        }
        let names = ["prompt_tokens", "completion_tokens", "completion_tokens_details"];
        read_openai_usage(usage.or(groq.get("usage")), names, out);
        if is_whole {
            if !finish_reason.exists() {
                out.signal(Signal::NoReason);
            }
            out.end();
        } else if text.exists() && finish_reason.text().is_some() && !delta.exists() {
            out.close();
        }
    }

    fn may_omit_reason(&self) -> bool {
        true
    }
}

impl Chat {
    /// Perplexity sends both: the message so far beside each delta, and an empty delta in a body that is not streamed.
    fn is_whole(&self, [delta, message, finish_reason]: [Node<'_>; 3], context: Context<'_>) -> bool {
        let (has_text, is_last) = (|holder: Node<'_>| holder.get("content").text().is_some(), finish_reason.text());
        match (context.is_sse, delta.is_object()) {
            (true, has_delta) => !has_delta && is_last.is_some(),
            (false, true) => !self.has_begun && (is_last.is_some() || has_text(message) && !has_text(delta)),
            (false, false) => true,
        }
    }
}

fn read_finish(choice: Node<'_>, reason: Node<'_>, out: &mut Emitter<'_>) {
    let [native, litellm, azure, vllm, sglang] = choice.pick([
        "native_finish_reason",
        "provider_specific_fields",
        "finish_details",
        "stop_reason",
        "matched_stop",
    ]);
    for native in [native, litellm.get("native_finish_reason"), azure.get("type")] {
        out.reason(Delta::NativeFinish, native);
    }
    if choice.get("content_filter_results").members().any(|(_, result)| result.get("filtered").is_true()) {
        out.delta(Delta::NativeFinish("content_filter".into()));
    }
    if reason.is("stop") || reason.is("stop_sequence") {
        out.word(Delta::StopSequence, vllm.or(sglang));
    }
    out.reason(Delta::Finish, reason);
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
    if reasoning_details.has_children() {
        if !has_reasoning_text {
            reasoning_details.items().for_each(|detail| out.reasoning(detail.get("text").or(detail.get("summary"))));
        }
        out.keep(reasoning_details);
    }
    read_content(content, out);
    out.piece(Channel::Refusal, refusal);
    for (position, call) in numbered(calls).chain(calls.is_object().then_some((None, calls))) {
        let [index, id, function, custom, extra] = call.pick(["index", "id", "function", "custom", "extra_content"]);
        // A custom tool takes free text.
        if function.exists() || !custom.exists() {
            let index = if is_whole { position } else { index.count() };
            read_call(index, id, function, out);
            out.check_marks(call, Some(Channel::Arguments(index)));
            out.keep(extra);
        } else {
            out.signal(Signal::OtherOutput);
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
            let [kind, text, thinking] = part.pick(["type", "text", "thinking"]);
            match &*kind.bytes() {
                b"text" | b"output_text" => _ = out.piece(Channel::Content, text),
                b"refusal" => _ = out.piece(Channel::Refusal, part.get("refusal")),
                b"thinking" | b"reasoning" => {
                    thinking.items().for_each(|piece| out.reasoning(piece.get("text")));
                    if !thinking.has_children() {
                        out.reasoning(thinking.or(text));
                    }
                }
                _ if text.exists() && !part.is_open() => out.unknown(kind, None),
                _ => {}
            }
        }
    } else if content.exists() {
        out.bytes(Channel::Content, content.spelling());
    }
}

fn read_call(index: Option<u64>, id: Node<'_>, function: Node<'_>, out: &mut Emitter<'_>) {
    let [name, arguments] = function.pick(["name", "arguments"]);
    out.call(index, id, name);
    if !out.arguments_piece(index, arguments)
        && function.members().any(|(key, value)| value.has_children() && !key.is("arguments"))
    {
        out.signal(Signal::Incomplete(Some(Channel::Arguments(index)), "a call's arguments are not under `arguments`"));
    }
}
