//! Gemini's `generateContent`.

mod events;
mod follow_up;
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
        (Stop::Filter, "safety recitation blocklist prohibited_content spii language model_armor"),
        (Stop::Filter, "image_safety image_prohibited_content image_recitation image_other"),
        (Stop::Fault, "other unexpected_tool_call too_many_tool_calls malformed_function_call"),
    ],
    request: &[
        (Role::Conversation, "contents"),
        (Role::Settings, "generationConfig"),
        (Role::Schema, "responseJsonSchema responseSchema"),
        (Role::Other, "systemInstruction safetySettings cachedContent"),
    ],
    fit: |clues| Fit::Certain.when(clues.has("contents generationConfig")),
    server: |_| Some(Server::Gemini),
    limit_names: |_, _| {
        &[
            "generationConfig.maxOutputTokens",
            "generationConfig.max_output_tokens",
            "generation_config.max_output_tokens",
            "generation_config.maxOutputTokens",
        ]
    },
    review: |_, _| Vec::new(),
};
