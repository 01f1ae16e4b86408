//! Cohere's Chat, version 2.

mod events;
mod follow_up;

use super::spec::{Fit, Role, Spec};
use crate::provider::server::Server;
use crate::provider::stop::Stop;

pub(super) static SPEC: Spec = Spec {
    name: "cohere",
    recognises: events::recognises,
    decoder: || Box::<events::Cohere>::default(),
    body_keys: "finish_reason message",
    finish_reasons: &[
        (Stop::Normal, "complete tool_call"),
        (Stop::Filter, "error_toxic"),
        (Stop::ContextFull, "error_limit"),
    ],
    request: &[(Role::Schema, "response_format.json_schema"), (Role::Other, "documents safety_mode")],
    fit: |clues| {
        Fit::Weak.when(clues.is_model("command") || clues.has("stop_sequences") && clues.has("response_format"))
    },
    server: |_| Some(Server::Cohere),
    limit_names: |_, _| &["max_tokens"],
    review: |_, _| Vec::new(),
    messages: &follow_up::MESSAGES,
};
