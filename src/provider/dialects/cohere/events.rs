//! Recognises and reads its events.

use crate::provider::delta::{Channel, Delta};
use crate::provider::dialects::shared::numbered;
use crate::provider::dialects::spec::{Context, Decode};
use crate::provider::emitter::Emitter;
use crate::provider::json::Node;

pub(super) fn recognises(event: Node<'_>, _: Context<'_>) -> bool {
    let [kind, id, message, finish_reason] = event.pick(["type", "id", "message", "finish_reason"]);
    let is_event = matches!(&*kind.bytes(), b"message-start" | b"content-delta" | b"tool-call-start" | b"message-end");
    // The finish reason comes after the message, so a body that breaks off lacks it.
    let is_broken_body = event.is_open() && id.is_string() && message.get("role").is("assistant");
    is_event || message.is_object() && finish_reason.is_string() || is_broken_body
}

#[derive(Debug, Clone, Default)]
pub(super) struct Cohere;

impl Decode for Cohere {
    fn read(&mut self, event: Node<'_>, _: Context<'_>, out: &mut Emitter<'_>) {
        let [kind, index, delta, whole_message] = event.pick(["type", "index", "delta", "message"]);
        let [content, plan, calls] =
            delta.get("message").or(whole_message).pick(["content", "tool_plan", "tool_calls"]);
        match &*kind.bytes() {
            b"message-start" => out.begin_message(event.get("id"), event.get("model")),
            b"content-start" | b"content-delta" => read_content(content, out),
            b"tool-plan-delta" => _ = out.piece(Channel::Reasoning, plan),
            b"tool-call-start" | b"tool-call-delta" => read_call(index.count(), calls, out),
            b"message-end" => read_end(delta, out),
            b"" if whole_message.is_object() => {
                out.begin_message(event.get("id"), event.get("model"));
                out.text(Channel::Reasoning, plan);
                content.items().for_each(|part| read_content(part, out));
                numbered(calls).for_each(|(index, call)| read_call(index, call, out));
                read_end(event, out);
            }
            _ => {}
        }
    }
}

fn read_content(content: Node<'_>, out: &mut Emitter<'_>) {
    let [thinking, text] = content.pick(["thinking", "text"]);
    out.piece(Channel::Reasoning, thinking);
    out.piece(Channel::Content, text);
}

fn read_call(index: Option<u64>, call: Node<'_>, out: &mut Emitter<'_>) {
    let [id, function] = call.pick(["id", "function"]);
    let [name, arguments] = function.pick(["name", "arguments"]);
    out.call(index, id, name);
    out.arguments_piece(index, arguments);
}

fn read_end(holder: Node<'_>, out: &mut Emitter<'_>) {
    let [reason, error, usage] = holder.pick(["finish_reason", "error", "usage"]);
    // The billed count leaves tokens out that count against the limit.
    out.usage(usage.get("tokens").get("output_tokens"));
    out.word(Delta::Error, error);
    out.reason(Delta::Finish, reason);
    out.close();
}
