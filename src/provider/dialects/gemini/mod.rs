//! Gemini's `generateContent`.

mod events;
mod follow_up;
pub(crate) mod open_api;
mod partial_args;

use super::spec::{Fit, Role, Spec};
use crate::provider::server::Server;
use crate::provider::stop::Stop;

pub(super) static SPEC: Spec = Spec {
    name: "gemini",
    recognises: events::recognises,
    decoder: || Box::<events::Gemini>::default(),
    body_keys: "candidates createTime modelVersion promptFeedback responseId usageMetadata",
    finish_reasons: &[
        (Stop::Length, "continuation"),
        (Stop::Filter, "safety recitation blocklist prohibited_content spii language model_armor escalation"),
        (Stop::Filter, "image_safety image_prohibited_content image_recitation pup_limited_disabled"),
    ],
    request: &[
        (Role::Conversation, "contents"),
        (Role::Settings, "generationConfig config"),
        (Role::Body, "request"),
        (Role::Schema, "responseJsonSchema responseFormat.text.schema"),
        (Role::OpenApiSchema, "responseSchema"),
        (Role::Other, "systemInstruction safetySettings cachedContent"),
    ],
    fit: |clues| Fit::Certain.when(clues.has("contents")).max(Fit::Typical.when(clues.has("generationConfig"))),
    server: |_| Some(Server::Gemini),
    limit_names: |_, _| {
        &[
            "generationConfig.maxOutputTokens",
            "generationConfig.max_output_tokens",
            "generation_config.max_output_tokens",
            "generation_config.maxOutputTokens",
            "config.max_output_tokens",
        ]
    },
    review: |_, _| Vec::new(),
    messages: &follow_up::MESSAGES,
};
