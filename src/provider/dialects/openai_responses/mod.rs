//! OpenAI's Responses.

mod events;
mod follow_up;

use super::shared::{ignores_response_format, openai_generation};
use super::spec::{Fit, Role, Spec};
use crate::provider::server::Server;
use crate::provider::stop::Stop;

pub(super) static SPEC: Spec = Spec {
    name: "openai-responses",
    recognises: events::recognises,
    decoder: || Box::<events::Responses>::default(),
    body_keys: "background billing completed_at content_filters conversation created_at frequency_penalty \
        incomplete_details instructions max_output_tokens max_tool_calls metadata output status",
    finish_reasons: &[(Stop::Normal, "completed"), (Stop::Length, "max_output_tokens")],
    request: &[
        (Role::Conversation, "input"),
        (Role::TokenLimit, "max_output_tokens"),
        (Role::Schema, "text.format.schema"),
        (Role::Tools, "input.tools"),
        (Role::PastArguments, "input.arguments"),
        (Role::Other, "previous_response_id instructions reasoning conversation store"),
    ],
    fit: |clues| Fit::Typical.when(clues.has("input text.format previous_response_id")),
    server: |clues| openai_generation(&clues.model).map(|_| Server::OpenAi),
    limit_names: |_, _| &["max_output_tokens"],
    review: |clues, _| ignores_response_format(clues, "text.format"),
    messages: &follow_up::MESSAGES,
};
