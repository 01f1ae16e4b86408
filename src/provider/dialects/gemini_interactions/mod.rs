//! Gemini's Interactions.

mod events;
mod follow_up;

use super::spec::{Fit, Role, Spec};
use crate::provider::server::Server;
use crate::provider::stop::Stop;

pub(super) static SPEC: Spec = Spec {
    name: "gemini-interactions",
    recognises: events::recognises,
    decoder: || Box::<events::Interactions>::default(),
    body_keys: "agent continuation_token created event_type updated",
    finish_reasons: &[(Stop::Normal, "requires_action"), (Stop::Length, "requires_continuation")],
    request: &[
        (Role::Tools, "input.added_tools input.result"),
        (Role::Other, "previous_interaction_id agent continuation_token"),
    ],
    fit: |clues| {
        let is_googles = clues.has("generation_config agent") || clues.is_model("gemini");
        Fit::Certain.when(clues.has("previous_interaction_id") || clues.has("input") && is_googles)
    },
    server: |_| Some(Server::Gemini),
    limit_names: |_, _| &["generation_config.max_output_tokens"],
    review: |_, _| Vec::new(),
    messages: &follow_up::MESSAGES,
};
