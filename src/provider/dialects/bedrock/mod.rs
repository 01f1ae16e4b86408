//! Amazon Bedrock's Converse.

mod events;
mod follow_up;

use super::spec::{Fit, Role, Spec};
use crate::provider::server::Server;
use crate::provider::stop::Stop;

pub(super) static SPEC: Spec = Spec {
    name: "bedrock",
    recognises: events::recognises,
    decoder: || Box::<events::Bedrock>::default(),
    body_keys: "additionalModelResponseFields metrics output stopReason trace",
    finish_reasons: &[(Stop::Filter, "content_filtered guardrail_intervened")],
    request: &[
        (Role::Model, "modelId"),
        (Role::Settings, "inferenceConfig additionalModelRequestFields"),
        (Role::Body, "modelInput"),
        (Role::TokenLimit, "max_gen_len"),
        (Role::Schema, "outputConfig.textFormat.structure.jsonSchema.schema"),
        (Role::Tools, "toolConfig.tools messages.content.toolAddition"),
        (Role::Other, "guardrailConfig messages.content.text messages.content.type"),
    ],
    fit: |clues| {
        let has_untyped_blocks = clues.has("messages.content.text") && !clues.has("messages.content.type");
        Fit::Certain
            .when(has_untyped_blocks || clues.has("modelId inferenceConfig toolConfig.tools outputConfig.textFormat"))
    },
    server: |_| Some(Server::Bedrock),
    limit_names: |_, _| &["inferenceConfig.maxTokens"],
    review: |_, _| Vec::new(),
    messages: &follow_up::MESSAGES,
};
