//! Anthropic's Messages.

mod events;
mod follow_up;

use super::spec::{Fit, Role, Spec};
use crate::provider::finding::{Finding, FindingKind};
use crate::provider::server::Server;
use crate::provider::stop::Stop;

pub(super) static SPEC: Spec = Spec {
    name: "anthropic",
    recognises: events::recognises,
    decoder: || Box::<events::Anthropic>::default(),
    body_keys: "container content context_management role stop_details stop_reason stop_sequence type",
    finish_reasons: &[
        (Stop::Normal, "end_turn tool_use"),
        (Stop::Sequence, "stop_sequence"),
        (Stop::Length, "max_tokens"),
        (Stop::ContextFull, "model_context_window_exceeded"),
        (Stop::Pause, "pause_turn compaction"),
        (Stop::Refusal, "refusal"),
    ],
    request: &[
        (Role::TokenLimit, "max_tokens_to_sample"),
        (Role::StopSequences, "stop_sequences"),
        (Role::Schema, "output_config.format.schema output_format.schema"),
        (Role::Tools, "messages.content.tool"),
        (Role::Body, "params"),
        (Role::Other, "system anthropic_version thinking resumption tools.input_schema"),
    ],
    fit: |clues| {
        let is_likely = (clues.has("stop_sequences") || clues.is_model("claude")) && !clues.has("response_format");
        let has_member = clues.has("system anthropic_version output_config.format output_format tools.input_schema");
        Fit::Typical.when(has_member).max(Fit::Weak.when(is_likely && !clues.is_model("command")))
    },
    server: |clues| (clues.is_model("claude") || clues.has("anthropic_version")).then_some(Server::Anthropic),
    limit_names: |_, _| &["max_tokens"],
    review: |clues, _| {
        let lacks_limit = clues.has("messages") && !clues.has("max_tokens max_tokens_to_sample max_output_tokens");
        let finding =
            || Finding::new(FindingKind::LimitName, "This API refuses a request with no limit. Send `max_tokens`.");
        lacks_limit.then(finding).into_iter().collect()
    },
    messages: &follow_up::MESSAGES,
};
