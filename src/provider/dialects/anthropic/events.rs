//! Recognises and reads its events.

use std::collections::BTreeSet;

use crate::provider::delta::{Channel, Delta, Signal};
use crate::provider::dialects::spec::{Context, Decode};
use crate::provider::emitter::Emitter;
use crate::provider::json::Node;
use crate::provider::server::Server;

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

const INCOMPLETE: &str = "a block is marked `incomplete`";

#[derive(Debug, Clone, Default)]
pub(super) struct Anthropic {
    /// Blocks that may stream an input as calls do, but are none, such as those of tools that the server runs.
    other_blocks: BTreeSet<Option<u64>>,
    /// The index of the latest block, and where its text goes.
    latest: Option<(Option<u64>, Option<Channel>)>,
}

impl Decode for Anthropic {
    fn read(&mut self, event: Node<'_>, _: Context<'_>, out: &mut Emitter<'_>) {
        let [kind, index, delta] = event.pick(["type", "index", "delta"]);
        match &*kind.bytes() {
            b"content_block_delta" => self.read_delta(index.count(), delta, out),
            b"content_block_start" => self.read_block(index.count(), event.get("content_block"), true, out),
            b"content_block_stop" if event.get("incomplete").is_true() => {
                let latest = self.latest.filter(|(latest, _)| *latest == index.count());
                let channel = latest.map_or(Some(Channel::Arguments(index.count())), |(_, channel)| channel);
                out.signal(Signal::Incomplete(channel, INCOMPLETE));
            }
            b"content_block_stop" | b"ping" => out.skip(),
            b"message_start" => self.read_message(event.get("message"), out),
            b"message_delta" => {
                read_stop(delta, out);
                read_usage(event, out);
            }
            b"message_stop" => out.end(),
            b"message" | b"" if event.get("content").is_array() => {
                self.read_message(event, out);
                read_usage(event, out);
                out.close();
            }
            _ => {}
        }
    }
}

impl Anthropic {
    fn read_message(&mut self, message: Node<'_>, out: &mut Emitter<'_>) {
        let [id, model, content, incomplete] = message.pick(["id", "model", "content", "incomplete_content"]);
        out.begin_message(id, model);
        // llama.cpp gives its messages the ids of chat completions.
        out.origin().server = id.bytes().starts_with(b"chatcmpl-").then_some(Server::LlamaCpp);
        for (index, block) in (0..).map(Some).zip(content.items().chain(incomplete.items())) {
            self.read_block(index, block, false, out);
            out.check_marks(block, self.latest.and_then(|(_, channel)| channel));
        }
        if incomplete.has_children() {
            out.signal(Signal::Incomplete(None, INCOMPLETE));
        }
        read_stop(message, out);
    }

    fn read_block(&mut self, index: Option<u64>, block: Node<'_>, is_start: bool, out: &mut Emitter<'_>) {
        let [kind, text, id, name, input] = block.pick(["type", "text", "id", "name", "input"]);
        self.latest = Some((index, None));
        self.other_blocks.remove(&index);
        match &*kind.bytes() {
            b"text" | b"incomplete_text" => {
                self.latest = Some((index, Some(Channel::Content)));
                out.signal(Signal::TextBlock);
                out.text(Channel::Content, text);
            }
            b"thinking" | b"redacted_thinking" | b"incomplete_thinking" => {
                out.reasoning(block.get("thinking"));
                if block.get("signature").or(block.get("data")).text().is_some() {
                    out.keep(block);
                }
            }
            b"tool_use" | b"incomplete_tool_use" => {
                self.latest = Some((index, Some(Channel::Arguments(index))));
                out.call(index, id.or(block.get("tool_use_id")), name);
                out.namespace(block.get("toolset_name"));
                // A stream opens every call with `{}`, whatever follows.
                if !is_start || input.has_children() {
                    out.arguments(index, input.or(block.get("partial_json")));
                }
                if !kind.is("tool_use") {
                    out.signal(Signal::Incomplete(Some(Channel::Arguments(index)), INCOMPLETE));
                }
            }
            b"fallback" => out.signal(Signal::Fallback),
            name if text.is_string() && name != b"connector_text" && !block.is_open() => out.unknown(kind, None),
            _ => {
                self.other_blocks.insert(index);
                out.signal(Signal::OtherOutput);
            }
        }
    }

    fn read_delta(&self, index: Option<u64>, delta: Node<'_>, out: &mut Emitter<'_>) {
        let [kind, text, thinking, json] = delta.pick(["type", "text", "thinking", "partial_json"]);
        match &*kind.bytes() {
            b"text_delta" => _ = out.piece(Channel::Content, text),
            b"thinking_delta" => _ = out.piece(Channel::Reasoning, thinking),
            b"signature_delta" => out.keep(delta),
            _ if self.other_blocks.contains(&index) => {}
            b"input_json_delta" => _ = out.arguments_piece(index, json),
            _ if self.latest == Some((index, Some(Channel::Arguments(index)))) && !delta.is_open() => {
                out.unknown(kind, Some(Channel::Arguments(index)))
            }
            _ if text.or(json).exists() && !delta.is_open() => out.unknown(kind, None),
            _ => {}
        }
    }
}

fn read_usage(holder: Node<'_>, out: &mut Emitter<'_>) {
    let [tokens, details] = holder.get("usage").pick(["output_tokens", "output_tokens_details"]);
    out.usage(tokens);
    out.reasoning_usage(details.get("thinking_tokens"), true);
}

fn read_stop(holder: Node<'_>, out: &mut Emitter<'_>) {
    let [reason, sequence, details] = holder.pick(["stop_reason", "stop_sequence", "stop_details"]);
    out.word(Delta::StopSequence, sequence);
    out.word(Delta::Explanation, details.get("explanation"));
    if details.get("type").is("refusal") {
        out.word(Delta::NativeFinish, details.get("type"));
    }
    out.reason(Delta::Finish, reason);
}
