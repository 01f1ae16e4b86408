//! The `/completion` of llama.cpp's server, which has no reasoning and no calls of its own.

mod events;
mod follow_up;

use super::spec::{Fit, Role, Spec};
use crate::provider::server::Server;
use crate::provider::stop::Stop;

pub(super) static SPEC: Spec = Spec {
    name: "llama.cpp",
    recognises: events::recognises,
    decoder: || Box::<events::Completion>::default(),
    body_keys: "content generation_settings has_new_line id_slot index stop tokens",
    finish_reasons: &[(Stop::Sequence, "word"), (Stop::Length, "limit")],
    request: &[(Role::TokenLimit, "n_predict")],
    fit: |clues| Fit::Typical.when(clues.has("prompt") && clues.has("n_predict json_schema cache_prompt id_slot")),
    server: |_| Some(Server::LlamaCpp),
    limit_names: |_, _| &["n_predict", "max_tokens", "max_completion_tokens"],
    review: |_, _| Vec::new(),
    messages: &follow_up::MESSAGES,
};
