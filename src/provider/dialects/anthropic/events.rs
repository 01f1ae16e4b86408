//! Recognises and reads its events.

use std::collections::BTreeSet;

use crate::provider::delta::{Channel, Delta};
use crate::provider::dialects::shared::numbered;
use crate::provider::dialects::spec::{Context, Decode};
use crate::provider::emitter::Emitter;
use crate::provider::json::Node;

pub(super) fn recognises(event: Node<'_>, _: Context<'_>) -> bool {
    let [kind, content, role, model] = event.pick(["type", "content", "role", "model"]);
    match &*kind.bytes() {
        b"message_start" | b"message_delta" | b"content_block_start" | b"content_block_delta" => true,
        b"message" => content.is_array() || role.is("assistant") && model.is_string(),
        // With sorted keys, the type comes last.
        b"" => content.is_array() && role.is("assistant") && model.is_string(),
        _ => false,
    }
}

#[derive(Debug, Clone, Default)]
pub(super) struct Anthropic {
    /// Blocks that stream an input as calls do, but that the server runs itself.
    server_blocks: BTreeSet<Option<u64>>,
}

impl Decode for Anthropic {
    fn read(&mut self, event: Node<'_>, _: Context<'_>, out: &mut Emitter<'_>) {
        let [kind, index, delta] = event.pick(["type", "index", "delta"]);
        match &*kind.bytes() {
            b"content_block_delta" => self.read_delta(index.count(), delta, out),
            b"content_block_start" => self.read_block(index.count(), event.get("content_block"), true, out),
            b"message_start" => self.read_message(event.get("message"), out),
            b"message_delta" => {
                read_stop(delta, out);
                out.usage(event.get("usage").get("output_tokens"));
            }
            b"message_stop" => out.delta(Delta::End),
            b"message" | b"" if event.get("content").is_array() => {
                self.read_message(event, out);
                out.usage(event.get("usage").get("output_tokens"));
                out.delta(Delta::End);
            }
            _ => {}
        }
    }
}

impl Anthropic {
    fn read_message(&mut self, message: Node<'_>, out: &mut Emitter<'_>) {
        for (index, block) in numbered(message.get("content")) {
            self.read_block(index, block, false, out);
        }
        read_stop(message, out);
    }

    fn read_block(&mut self, index: Option<u64>, block: Node<'_>, is_start: bool, out: &mut Emitter<'_>) {
        let [kind, text, id, name, input] = block.pick(["type", "text", "id", "name", "input"]);
        match &*kind.bytes() {
            b"text" => _ = out.text(Channel::Content, text),
            b"thinking" | b"redacted_thinking" => out.reasoning(),
            b"tool_use" => {
                self.server_blocks.remove(&index);
                out.call(index, id, name);
                // A stream opens every call with `{}`, whatever follows.
                if !is_start || input.has_children() {
                    out.arguments(index, input);
                }
            }
            _ => _ = self.server_blocks.insert(index),
        }
    }

    fn read_delta(&self, index: Option<u64>, delta: Node<'_>, out: &mut Emitter<'_>) {
        let [kind, text, thinking, json] = delta.pick(["type", "text", "thinking", "partial_json"]);
        match &*kind.bytes() {
            b"text_delta" => out.piece(Channel::Content, text),
            b"thinking_delta" => out.piece(Channel::Reasoning, thinking),
            b"input_json_delta" if !self.server_blocks.contains(&index) => out.piece(Channel::Arguments(index), json),
            _ => false,
        };
    }
}

fn read_stop(holder: Node<'_>, out: &mut Emitter<'_>) {
    let [reason, sequence, details] = holder.pick(["stop_reason", "stop_sequence", "stop_details"]);
    out.word(Delta::StopSequence, sequence);
    out.word(Delta::Explanation, details.get("explanation"));
    out.word(Delta::Finish, reason);
}
