//! Recognises and reads its events.

use super::partial_args::PathWriter;
use crate::provider::delta::{Channel, Delta, Signal};
use crate::provider::dialects::shared::chosen;
use crate::provider::dialects::spec::{Context, Decode};
use crate::provider::emitter::Emitter;
use crate::provider::json::{Node, Shape};

pub(super) fn recognises(event: Node<'_>, _: Context<'_>) -> bool {
    let [feedback, usage] = event.pick_either_case(["promptFeedback", "usageMetadata"]);
    let [content, finish_reason] = event.get("candidates").first().pick_either_case(["content", "finishReason"]);
    let [parts, role] = content.pick(["parts", "role"]);
    let has_counts = usage.pick_either_case(["promptTokenCount", "totalTokenCount"]).iter().any(|count| count.exists());
    let is_reply = parts.is_array() || role.is("model") || finish_reason.exists() && content.shape() != Shape::String;
    is_reply || feedback.is_object() || has_counts || event.get("usageMetadata").is_object()
}

#[derive(Debug, Clone, Default)]
pub(super) struct Gemini {
    calls: u64,
    /// The arguments of a call that is being streamed.
    streamed: Option<PathWriter>,
}

impl Decode for Gemini {
    fn read(&mut self, event: Node<'_>, _: Context<'_>, out: &mut Emitter<'_>) {
        let [candidates, feedback, usage, id, model] =
            event.pick_either_case(["candidates", "promptFeedback", "usageMetadata", "responseId", "modelVersion"]);
        out.identify(id, model);
        let candidate = chosen(candidates, |other| other.pick_either_case(["finishReason"])[0].is("MAX_TOKENS"), out);
        let [content, reason, explanation, token] =
            candidate.pick_either_case(["content", "finishReason", "finishMessage", "continuationToken"]);
        // A part that broke off might yet have turned out to be a thought.
        for part in content.get("parts").items().filter(|part| !part.is_open()) {
            self.read_part(part, out);
        }
        out.keep(token);
        read_usage(usage, out);
        if reason.exists() && !reason.is("FINISH_REASON_UNSPECIFIED") && !(reason.is_string() && reason.is("")) {
            out.word(Delta::Explanation, explanation);
            out.reason(Delta::Finish, reason);
            out.close();
            if candidate.pick_either_case(["safetyRatings"])[0].items().any(|rating| rating.get("blocked").is_true()) {
                out.delta(Delta::NativeFinish("SAFETY".into()));
            }
        }
        let [reason, message] = feedback.pick_either_case(["blockReason", "blockReasonMessage"]);
        if let Some(reason) = reason.text() {
            let message = message.text().map(|message| format!("{message} ({reason})"));
            out.delta(Delta::Blocked(message.map_or(reason, Into::into)));
        }
    }
}

impl Gemini {
    fn read_part(&mut self, part: Node<'_>, out: &mut Emitter<'_>) {
        let [text, thought, call, signature] =
            part.pick_either_case(["text", "thought", "functionCall", "thoughtSignature"]);
        out.piece(if thought.is_true() { Channel::Reasoning } else { Channel::Content }, text);
        if call.is_object() {
            self.read_call(call, out);
        } else if !text.exists() && part.members().any(|(_, value)| value.is_object()) {
            out.signal(Signal::OtherOutput);
        }
        if signature.exists() {
            out.keep(part);
        }
    }

    fn read_call(&mut self, call: Node<'_>, out: &mut Emitter<'_>) {
        let [id, name, whole, pieces, will_continue] =
            call.pick_either_case(["id", "name", "args", "partialArgs", "willContinue"]);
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

/// Thoughts are counted apart, unless the total shows otherwise.
fn read_usage(usage: Node<'_>, out: &mut Emitter<'_>) {
    let [output, thoughts, prompt, total] =
        usage.pick_either_case(["candidatesTokenCount", "thoughtsTokenCount", "promptTokenCount", "totalTokenCount"]);
    out.usage(output);
    if thoughts.exists() {
        let sum = prompt.count().zip(output.count()).and_then(|(prompt, output)| prompt.checked_add(output));
        out.reasoning_usage(thoughts, sum.is_some() && sum == total.count());
    }
}
