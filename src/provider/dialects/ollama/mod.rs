//! Ollama's `/api/chat` and `/api/generate`.

mod events;
mod follow_up;

use super::shared::ignores_response_format;
use super::spec::{Fit, Role, Spec};
use crate::provider::server::Server;

pub(super) static SPEC: Spec = Spec {
    name: "ollama",
    recognises: events::recognises,
    decoder: || Box::<events::Ollama>::default(),
    body_keys: events::BODY_KEYS,
    finish_reasons: &[],
    request: &[
        (Role::Settings, "options"),
        (Role::TokenLimit, "num_predict"),
        (Role::Schema, "format"),
        (Role::Other, "keep_alive think"),
    ],
    fit: |clues| Fit::Certain.when(clues.has("options format keep_alive think")),
    server: |_| Some(Server::Ollama),
    limit_names: |_, _| &["options.num_predict"],
    review: |clues, _| ignores_response_format(clues, "format"),
    messages: &follow_up::MESSAGES,
};
