//! Recognises and reads its events.

use crate::provider::delta::{Channel, Delta};
use crate::provider::dialects::spec::{Context, Decode};
use crate::provider::emitter::Emitter;
use crate::provider::json::{Node, Shape};

pub(super) const BODY_KEYS: &str = "context created_at done done_reason eval_count eval_duration load_duration message \
    model remote_host remote_model response thinking";

pub(super) fn recognises(event: Node<'_>, _: Context<'_>) -> bool {
    let [done, message, response, model, created_at] =
        event.pick(["done", "message", "response", "model", "created_at"]);
    // `done` comes after the text, so a body that breaks off has only the other two to show.
    let has_marks = matches!(done.shape(), Shape::True | Shape::False) || model.is_string() && created_at.is_string();
    // These few keys could be a model's own, so a body must open as Ollama's do.
    let is_own = |(key, _): (Node<'_>, _)| BODY_KEYS.split(' ').any(|known| key.is(known));
    has_marks
        && (model.is_string() || event.members().take(1).all(is_own))
        && (message.is_object() || response.is_string())
}

#[derive(Debug, Clone, Default)]
pub(super) struct Ollama {
    calls: u64,
}

impl Decode for Ollama {
    fn read(&mut self, event: Node<'_>, _: Context<'_>, out: &mut Emitter<'_>) {
        let [message, response, thinking, done] = event.pick(["message", "response", "thinking", "done"]);
        let [content, message_thinking, calls] = message.pick(["content", "thinking", "tool_calls"]);
        out.identify(event.get("id"), event.get("model"));
        out.piece(Channel::Reasoning, message_thinking.or(thinking));
        out.piece(Channel::Content, content.or(response));
        for call in calls.items() {
            let [id, function] = call.pick(["id", "function"]);
            self.calls += 1;
            out.call(Some(self.calls), id, function.get("name"));
            out.arguments(Some(self.calls), function.get("arguments"));
        }
        if done.is_true() {
            out.usage(event.get("eval_count"));
            out.reason(Delta::Finish, event.get("done_reason"));
            out.end();
        }
    }
}
