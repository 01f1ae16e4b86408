//! Recognises and reads its events.

use crate::provider::delta::{Channel, Delta};
use crate::provider::dialects::spec::{Context, Decode};
use crate::provider::emitter::Emitter;
use crate::provider::json::Node;

pub(super) fn recognises(event: Node<'_>, _: Context<'_>) -> bool {
    let [content, slot, predicted] = event.pick(["content", "id_slot", "tokens_predicted"]);
    content.is_string() && slot.or(predicted).exists()
}

#[derive(Debug, Clone, Default)]
pub(super) struct Completion;

impl Decode for Completion {
    fn read(&mut self, event: Node<'_>, _: Context<'_>, out: &mut Emitter<'_>) {
        let [index, content, stop] = event.pick(["index", "content", "stop"]);
        if !content.is_string() || !out.is_chosen(index.count().unwrap_or(0)) {
            return;
        }
        out.piece(Channel::Content, content);
        if stop.is_true() {
            let [model, tokens, reason, word, is_truncated] =
                event.pick(["model", "tokens_predicted", "stop_type", "stopping_word", "truncated"]);
            out.origin().model = model.text().map(String::from);
            out.usage(tokens);
            out.word(Delta::StopSequence, word);
            if is_truncated.is_true() && reason.is("limit") {
                out.delta(Delta::NativeFinish("model_length".into()));
            }
            out.reason(Delta::Finish, reason);
            out.close();
        }
    }
}
