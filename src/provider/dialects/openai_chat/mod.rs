//! OpenAI's Chat Completions, as its many compatible servers speak it.

mod events;
mod follow_up;
mod servers;

use super::spec::{Fit, Role, Spec};
use crate::provider::stop::Stop;

pub(super) static SPEC: Spec = Spec {
    name: "openai-chat",
    recognises: events::recognises,
    decoder: || Box::<events::Chat>::default(),
    body_keys: "choices citations copilot_usage cost created id kv_transfer_params model moderation object \
        prompt_filter_results provider service_tier system_fingerprint timings usage",
    finish_reasons: &[
        (Stop::Normal, "stop tool_calls function_call eos eos_token"),
        (Stop::Length, "length"),
        (Stop::ContextFull, "model_length"),
        (Stop::Filter, "content_filter sensitive"),
        (Stop::Loop, "repetition repetition_detected repetition_truncation"),
    ],
    request: &[
        (Role::Model, "model"),
        (Role::Conversation, "messages"),
        (Role::TokenLimit, "max_tokens max_completion_tokens max_new_tokens"),
        (Role::StopSequences, "stop"),
        (Role::Schema, "response_format.json_schema.schema response_format.schema response_format.value"),
        (Role::Schema, "structured_outputs.json guided_json json_schema grammar.value"),
        (Role::Tools, "tools functions messages.tools"),
        (Role::Settings, "parameters sampling_params"),
        (Role::PastArguments, "messages.tool_calls.function.arguments messages.function_call.arguments"),
        (Role::Body, "extra_body body"),
        (Role::Other, "prompt stream stream_options.include_usage response_format.json_schema.name tool_choice n seed"),
        (Role::Other, "temperature top_p top_k frequency_penalty presence_penalty logprobs reasoning_effort user"),
        (Role::Other, "metadata prediction chat_template_kwargs cache_prompt id_slot safe_prompt random_seed"),
        (Role::Other, "separate_reasoning"),
    ],
    fit: |clues| {
        Fit::Likely.when(clues.has("stop stream_options max_completion_tokens response_format.json_schema.name"))
    },
    server: servers::of_request,
    limit_names: servers::limit_names,
    review: servers::review,
    messages: &follow_up::MESSAGES,
};
