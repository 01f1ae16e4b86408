//! Recognises and reads its events.

use super::partial_args::PathWriter;
use crate::provider::delta::{Channel, Delta};
use crate::provider::dialects::shared::first_alternative;
use crate::provider::dialects::spec::{Context, Decode};
use crate::provider::emitter::Emitter;
use crate::provider::json::Node;

pub(super) fn recognises(event: Node<'_>, _: Context<'_>) -> bool {
    let [candidates, feedback, usage] = event.pick(["candidates", "promptFeedback", "usageMetadata"]);
    let [content, finish_reason] = candidates.first().pick(["content", "finishReason"]);
    let [parts, role] = content.pick(["parts", "role"]);
    parts.is_array() || role.is("model") || finish_reason.exists() || feedback.is_object() || usage.is_object()
}

#[derive(Debug, Clone, Default)]
pub(super) struct Gemini {
    calls: u64,
    /// The arguments of a call that is being streamed.
    streamed: Option<PathWriter>,
}

impl Decode for Gemini {
    fn read(&mut self, event: Node<'_>, _: Context<'_>, out: &mut Emitter<'_>) {
        let [candidates, feedback, usage] = event.pick(["candidates", "promptFeedback", "usageMetadata"]);
        let [content, reason, explanation] =
            first_alternative(candidates).pick(["content", "finishReason", "finishMessage"]);
        // A part that broke off might yet have turned out to be a thought.
        for part in content.get("parts").items().filter(|part| !part.is_open()) {
            let [text, thought, call] = part.pick(["text", "thought", "functionCall"]);
            out.piece(if thought.is_true() { Channel::Reasoning } else { Channel::Content }, text);
            if call.is_object() {
                self.read_call(call, out);
            }
        }
        let [output_tokens, thought_tokens] = usage.pick(["candidatesTokenCount", "thoughtsTokenCount"]);
        out.usage(output_tokens);
        out.reasoning_usage(thought_tokens, false);
        if !reason.is("FINISH_REASON_UNSPECIFIED") {
            out.word(Delta::Explanation, explanation);
            out.word(Delta::Finish, reason);
        }
        if let Some(reason) = feedback.get("blockReason").text() {
            let message = feedback.get("blockReasonMessage").text().map(|message| format!("{message} ({reason})"));
            out.delta(Delta::Blocked(message.map_or(reason, Into::into)));
        }
    }
}

impl Gemini {
    fn read_call(&mut self, call: Node<'_>, out: &mut Emitter<'_>) {
        let [id, name, whole, pieces, will_continue] = call.pick(["id", "name", "args", "partialArgs", "willContinue"]);
        if name.text().is_some() {
            self.calls += 1;
            self.streamed = None;
            out.call(Some(self.calls), id, name);
            if will_continue.is_true() || pieces.has_children() {
                self.streamed = Some(PathWriter::default());
                out.bytes(Channel::Arguments(Some(self.calls)), b"{");
            } else {
                out.arguments(Some(self.calls), whole);
            }
        }
        let Some(writer) = &mut self.streamed else { return };
        writer.write_members(whole, Some(self.calls), out);
        for piece in pieces.items() {
            writer.write(piece, Some(self.calls), out);
        }
        if !will_continue.is_true() {
            writer.close(Some(self.calls), out);
            self.streamed = None;
        }
    }
}
