//! How the servers of this dialect differ, and how to tell them apart.

use crate::provider::dialects::shared::openai_generation;
use crate::provider::dialects::spec::Clues;
use crate::provider::finding::{Finding, FindingKind};
use crate::provider::json::Node;
use crate::provider::server::Server;

/// A member that only one server takes shows it. So does a model's name in the form that only its maker's API has.
pub(super) fn of_request(clues: &Clues) -> Option<Server> {
    let model = clues.model.as_str();
    let is_dated = |suffix: &str| suffix == "latest" || suffix.len() == 4 && suffix.parse::<u16>().is_ok();
    let is_mistral = clues.is_model("mistral- ministral- magistral- codestral- devstral- pixtral-")
        && !model.contains(char::is_uppercase)
        && model.rsplit('-').next().is_some_and(is_dated);
    let signs = [
        (Server::LlamaCpp, clues.has("n_predict cache_prompt id_slot") || model.ends_with(".gguf")),
        (Server::Vllm, clues.has("structured_outputs guided_json")),
        (Server::Sglang, clues.has("separate_reasoning")),
        (Server::Mistral, clues.has("safe_prompt random_seed") || is_mistral),
        (Server::OpenAi, openai_generation(model).is_some()),
        (Server::DeepSeek, clues.is_model("deepseek-chat deepseek-reasoner")),
        (Server::Kimi, clues.is_model("moonshot-v")),
        (Server::Qwen, clues.is_model("qwen-plus qwen-max qwen-flash qwen-turbo")),
    ];
    signs.into_iter().find_map(|(server, shows)| shows.then_some(server))
}

/// The server that the first event of a body shows.
pub(super) fn of_event(event: Node<'_>, choice: Node<'_>) -> Option<Server> {
    let [id, fingerprint, timings, groq, provider] =
        event.pick(["id", "system_fingerprint", "timings", "x_groq", "provider"]);
    let has_key = |holder: Node<'_>, name: &[u8]| holder.members().any(|(key, _)| key.spelling() == name);
    let signs = [
        (Server::OpenRouter, provider.is_string() && id.bytes().starts_with(b"gen-")),
        // Its fingerprint is its build number and its commit.
        (Server::LlamaCpp, timings.exists() || matches!(*fingerprint.bytes(), [b'b', b'0'..=b'9', ..])),
        (Server::Ollama, fingerprint.is("fp_ollama")),
        (Server::Groq, groq.exists()),
        (Server::Sglang, has_key(choice, b"matched_stop")),
        (Server::Vllm, has_key(event, b"prompt_token_ids")),
    ];
    signs.into_iter().find_map(|(server, shows)| shows.then_some(server))
}

pub(super) fn limit_names(clues: &Clues, server: Option<Server>) -> &'static [&'static str] {
    match server {
        // Its reasoning models refuse the older name.
        Some(Server::OpenAi) if openai_generation(&clues.model) >= Some(5) => &["max_completion_tokens"],
        Some(Server::OpenAi) => &["max_completion_tokens", "max_tokens"],
        Some(Server::DeepSeek | Server::Ollama | Server::Mistral) => &["max_tokens"],
        Some(Server::LlamaCpp) => &["max_tokens", "max_completion_tokens", "n_predict"],
        _ => &["max_tokens", "max_completion_tokens"],
    }
}

pub(super) fn review(clues: &Clues, server: Option<Server>) -> Vec<Finding> {
    let (has_old_name, has_new_name) = (clues.has("max_tokens"), clues.has("max_completion_tokens"));
    // The gateways that name a model after its maker take both names, as do the servers that run these families.
    let takes_both = match server {
        Some(server) => !matches!(server, Server::OpenAi | Server::Mistral),
        None => clues.model.contains('/') || clues.is_model("deepseek llama qwen gemma"),
    };
    let is_unknown = server.is_none() && !clues.is_model("openai/ azure/");
    let risks = [
        (
            FindingKind::LimitName,
            has_new_name && !has_old_name && is_unknown,
            "DeepSeek and Ollama ignore `max_completion_tokens`, and Mistral refuses it. Unless your server is known \
             to read it, send `max_tokens`."
                .to_owned(),
        ),
        (
            FindingKind::BothLimitNames,
            has_new_name && has_old_name && !takes_both,
            format!(
                "OpenAI, Volcengine and Mistral refuse a request with both `max_tokens` and `max_completion_tokens`. \
                 Send only `{}`.",
                limit_names(clues, server)[0]
            ),
        ),
        (
            FindingKind::IgnoredSchema,
            clues.has("guided_json") && !clues.has("structured_outputs response_format"),
            "vLLM now ignores `guided_json`, so nothing holds the model to the schema. Send it as \
             `structured_outputs.json`, or in `response_format`."
                .to_owned(),
        ),
        (
            FindingKind::NoUsage,
            // Mistral sends usage unasked, and refuses to be asked.
            clues.has("stream") && !clues.has("stream_options.include_usage") && server != Some(Server::Mistral),
            "The stream does not ask for usage, so a hidden limit cannot be told from yours. Send \
             `\"stream_options\": {\"include_usage\": true}`."
                .to_owned(),
        ),
    ];
    risks.into_iter().filter(|risk| risk.1).map(|(kind, _, message)| Finding::new(kind, message)).collect()
}
