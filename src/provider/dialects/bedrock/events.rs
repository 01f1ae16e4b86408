//! Recognises and reads its events.

use std::collections::BTreeSet;

use crate::provider::delta::{Channel, Delta, Signal};
use crate::provider::dialects::errors;
use crate::provider::dialects::shared::numbered;
use crate::provider::dialects::spec::{Context, Decode};
use crate::provider::emitter::Emitter;
use crate::provider::json::Node;

const EVENTS: [&str; 5] = ["messageStart", "contentBlockStart", "contentBlockDelta", "messageStop", "metadata"];

/// An event's name and payload. The name is in the frame's header, or inside a `chunk` is the payload's key.
fn unwrap<'a>(event: Node<'a>, context: Context<'_>) -> Option<(&'static str, Node<'a>)> {
    let named = EVENTS.into_iter().find(|name| name.as_bytes() == context.name).map(|name| (name, event));
    named.or_else(|| EVENTS.into_iter().zip(event.pick(EVENTS)).find(|(_, payload)| payload.is_object()))
}

pub(super) fn recognises(event: Node<'_>, context: Context<'_>) -> bool {
    let [output, stop_reason] = event.pick(["output", "stopReason"]);
    let [role, content] = output.get("message").pick(["role", "content"]);
    let is_body = role.is_string() || content.is_array() || output.is_object() && stop_reason.is_string();
    is_body || unwrap(event, context).is_some_and(|(name, _)| name != "metadata")
}

#[derive(Debug, Clone, Default)]
pub(super) struct Bedrock {
    /// Blocks that stream an input as calls do, but that the server runs itself.
    server_blocks: BTreeSet<Option<u64>>,
}

impl Decode for Bedrock {
    fn read(&mut self, event: Node<'_>, context: Context<'_>, out: &mut Emitter<'_>) {
        let Some((name, payload)) = unwrap(event, context) else { return self.read_body(event, out) };
        let index = payload.get("contentBlockIndex").count();
        match name {
            "messageStart" => out.begin_message(payload.get("id"), payload.get("model")),
            "contentBlockStart" => self.begin_call(index, payload.get("start").get("toolUse"), out),
            "contentBlockDelta" => {
                let [text, reasoning, call] = payload.get("delta").pick(["text", "reasoningContent", "toolUse"]);
                read_reasoning(reasoning, out);
                out.piece(Channel::Content, text);
                if !self.server_blocks.contains(&index) {
                    out.arguments_piece(index, call.get("input"));
                }
            }
            "messageStop" => read_stop(payload, out),
            "metadata" => {
                out.usage(payload.get("usage").get("outputTokens"));
                out.end();
            }
            _ => {}
        }
    }
}

impl Bedrock {
    fn begin_call(&mut self, index: Option<u64>, call: Node<'_>, out: &mut Emitter<'_>) {
        let [kind, id, name, input] = call.pick(["type", "toolUseId", "name", "input"]);
        if kind.is("server_tool_use") {
            self.server_blocks.insert(index);
            out.signal(Signal::OtherOutput);
        } else if call.is_object() {
            self.server_blocks.remove(&index);
            out.call(index, id, name);
            out.arguments(index, input);
        }
    }

    fn read_body(&mut self, body: Node<'_>, out: &mut Emitter<'_>) {
        let output = body.get("output");
        if !output.is_object() {
            // An SDK gives an exception as an event under its name.
            for (_, exception) in body.members().filter(|(name, _)| name.bytes().ends_with(b"Exception")) {
                out.delta(Delta::Error(errors::message(exception).into()));
            }
            return;
        }
        out.begin_message(body.get("id"), body.get("model"));
        for (index, block) in numbered(output.get("message").get("content")) {
            let [text, cited, call, reasoning] =
                block.pick(["text", "citationsContent", "toolUse", "reasoningContent"]);
            read_reasoning(reasoning, out);
            out.text(Channel::Content, text);
            for part in cited.get("content").items() {
                out.text(Channel::Content, part.get("text"));
            }
            self.begin_call(index, call, out);
        }
        read_stop(body, out);
        out.usage(body.get("usage").get("outputTokens"));
        out.close();
    }
}

fn read_reasoning(reasoning: Node<'_>, out: &mut Emitter<'_>) {
    let [text, whole, signature, redacted] = reasoning.pick(["text", "reasoningText", "signature", "redactedContent"]);
    if reasoning.exists() {
        out.reasoning(text.or(whole.get("text")));
    }
    if whole.or(signature).or(redacted).exists() {
        out.keep(reasoning);
    }
}

fn read_stop(holder: Node<'_>, out: &mut Emitter<'_>) {
    let [sequence, native] = holder.get("additionalModelResponseFields").pick(["stop_sequence", "stop_reason"]);
    out.word(Delta::StopSequence, sequence);
    out.reason(Delta::NativeFinish, native);
    out.reason(Delta::Finish, holder.get("stopReason"));
}
