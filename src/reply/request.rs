//! Reads a request body of any dialect. No two dialects give one name different meanings, so all are looked for.

use serde_json::Value;

use super::asked::{Asked, LazySchema, TokenLimit};
use crate::provider::Dialect;

/// Paths are written in camel case where a provider has it, and are found in snake case too.
const CONTENT_SCHEMAS: [&str; 12] = [
    "response_format.json_schema.schema",
    "response_format.schema",
    "structured_outputs.json",
    "guided_json",
    "json_schema",
    "text.format.schema",
    "output_config.format.schema",
    "output_format.schema",
    "generationConfig.responseJsonSchema",
    "generationConfig.responseSchema",
    "outputConfig.textFormat.structure.jsonSchema.schema",
    "response_format.json_schema",
];
const TOOL_SCHEMAS: [&str; 4] = ["parametersJsonSchema", "parameters", "input_schema", "inputSchema.json"];
/// Where settings stand. A limit counts under any name in any of them, since a wrong name is what must be found out.
const SETTINGS: [&str; 6] = ["", "options", "generationConfig", "inferenceConfig", "parameters", "extra_body"];
const LIMIT_NAMES: [&str; 8] = [
    "maxTokens",
    "maxCompletionTokens",
    "maxOutputTokens",
    "maxNewTokens",
    "maxTokensToSample",
    "maxGenLen",
    "nPredict",
    "numPredict",
];

/// What only the checks of a request need to know of it.
#[derive(Debug, Clone, Default)]
pub(super) struct Traits {
    /// A guess: a request names its dialect only in the URL.
    pub(super) dialect: Option<Dialect>,
    pub(super) model: String,
    pub(super) streams_without_usage: bool,
}

pub(super) fn read(body: &Value, asked: &mut Asked) {
    asked.has_request = true;
    asked.content = content_schema(body).map(LazySchema::new);
    read_tools(body, asked);
    for path in SETTINGS {
        let holder = if path.is_empty() { Some(("", body)) } else { member(body, path) };
        if let Some((prefix, settings)) = holder {
            read_settings(prefix, settings, asked);
        }
    }
    asked.prefill = prefill(body).unwrap_or_default();
    let model = at(body, "model").and_then(Value::as_str).unwrap_or_default().to_ascii_lowercase();
    let is_on = |path| at(body, path) == Some(&Value::Bool(true));
    let streams_without_usage = is_on("stream") && !is_on("stream_options.include_usage");
    asked.traits = Traits { dialect: Some(guess_dialect(body, &model)), model, streams_without_usage };
}

/// Whether `key` is `name`, or its spelling in snake case.
pub(super) fn is_spelling_of(key: &str, name: &str) -> bool {
    let snake_case =
        |byte: u8| byte.is_ascii_uppercase().then_some(b'_').into_iter().chain([byte.to_ascii_lowercase()]);
    key == name || key.bytes().eq(name.bytes().flat_map(snake_case))
}

fn member<'a>(object: &'a Value, name: &str) -> Option<(&'a str, &'a Value)> {
    let mut members = object.as_object()?.iter().map(|(key, value)| (key.as_str(), value));
    members.find(|(key, value)| is_spelling_of(key, name) && !value.is_null())
}

fn at<'a>(value: &'a Value, path: &str) -> Option<&'a Value> {
    path.split('.').try_fold(value, |value, name| Some(member(value, name)?.1))
}

/// The items of a list; where a lone value stands for a list, that value.
fn list(value: Option<&Value>) -> &[Value] {
    match value {
        Some(Value::Array(items)) => items,
        Some(value) => std::slice::from_ref(value),
        None => &[],
    }
}

fn content_schema(body: &Value) -> Option<&Value> {
    let (path, schema) = match CONTENT_SCHEMAS.iter().find_map(|&path| Some((path, at(body, path)?))) {
        Some(found) => found,
        // Ollama's other value there is the word "json".
        None => return at(body, "format").filter(|format| format.is_object()),
    };
    // Cohere puts the schema itself where OpenAI has a wrapper, which may lack one.
    let is_bare_wrapper = path == "response_format.json_schema" && at(schema, "name").is_some_and(Value::is_string);
    (!is_bare_wrapper || at(schema, "type").is_some()).then_some(schema)
}

fn read_tools(body: &Value, asked: &mut Asked) {
    for tool in ["tools", "functions", "toolConfig.tools"].into_iter().flat_map(|path| list(at(body, path))) {
        let inner = ["function", "functionDeclarations", "toolSpec"].into_iter().find_map(|name| at(tool, name));
        for function in list(inner.or(Some(tool))) {
            let name = at(function, "name").and_then(Value::as_str);
            if let Some((name, schema)) = name.zip(TOOL_SCHEMAS.into_iter().find_map(|path| at(function, path))) {
                asked.tools.entry(name.to_owned()).or_insert_with(|| LazySchema::new(schema));
            }
        }
    }
}

fn read_settings(prefix: &str, settings: &Value, asked: &mut Asked) {
    for (key, value) in LIMIT_NAMES.into_iter().filter_map(|name| member(settings, name)) {
        // A negative limit is llama.cpp's and Ollama's way to ask for none.
        if let Some(tokens) = value.as_f64().filter(|tokens| *tokens >= 0.0) {
            let name = if prefix.is_empty() { key.to_owned() } else { format!("{prefix}.{key}") };
            asked.token_limits.push(TokenLimit { name: Some(name), tokens: tokens as u64 });
        }
    }
    let stops = ["stop", "stopSequences"].into_iter().flat_map(|name| list(at(settings, name)));
    asked.stops.extend(stops.filter_map(Value::as_str).filter(|stop| !stop.is_empty()).map(str::to_owned));
}

/// The text of a last message that is the assistant's, which the model goes on from.
fn prefill(body: &Value) -> Option<String> {
    let last = ["messages", "contents", "input"].into_iter().find_map(|name| at(body, name)?.as_array()?.last())?;
    if !matches!(at(last, "role")?.as_str()?, "assistant" | "model") || !list(at(last, "tool_calls")).is_empty() {
        return None;
    }
    let parts = list(at(last, "content").or(at(last, "parts"))).iter();
    let answer = parts.filter(|part| at(part, "thought") != Some(&Value::Bool(true)));
    Some(answer.filter_map(|part| at(part, "text").unwrap_or(part).as_str()).collect())
}

fn guess_dialect(body: &Value, model: &str) -> Dialect {
    let has = |paths: &[&str]| paths.iter().any(|path| at(body, path).is_some());
    let first_tool_has = |name| list(at(body, "tools")).first().is_some_and(|tool| at(tool, name).is_some());
    let first_block = list(at(body, "messages")).first().and_then(|message| at(message, "content")?.get(0));
    let has_untyped_blocks =
        first_block.is_some_and(|block| at(block, "text").is_some() && at(block, "type").is_none());
    let has_chat_marks = has(&["stop", "stream_options", "max_completion_tokens", "response_format.json_schema.name"]);
    if has(&["contents", "generationConfig"]) {
        Dialect::Gemini
    } else if has(&["inferenceConfig", "toolConfig.tools", "outputConfig.textFormat"]) || has_untyped_blocks {
        Dialect::Bedrock
    } else if has(&["input", "text.format", "previous_response_id"]) {
        Dialect::OpenAiResponses
    } else if has(&["options", "format", "keep_alive", "think"]) {
        Dialect::Ollama
    } else if has(&["system", "anthropic_version", "output_config", "output_format"]) || first_tool_has("input_schema")
    {
        Dialect::Anthropic
    } else if has_chat_marks {
        Dialect::OpenAiChat
    } else if model.starts_with("command") || has(&["stop_sequences"]) && has(&["response_format"]) {
        Dialect::Cohere
    } else if has(&["stop_sequences"]) || model.starts_with("claude") && !has(&["response_format"]) {
        Dialect::Anthropic
    } else {
        Dialect::OpenAiChat
    }
}

/// The names under which a dialect's servers read the token limit, the one that most of them honour first.
pub(super) fn limit_names(dialect: Dialect) -> &'static [&'static str] {
    match dialect {
        Dialect::OpenAiChat => &["max_tokens", "max_completion_tokens"],
        Dialect::OpenAiResponses => &["max_output_tokens"],
        Dialect::Anthropic | Dialect::Cohere => &["max_tokens"],
        Dialect::Gemini => &["generationConfig.maxOutputTokens"],
        Dialect::Ollama => &["options.num_predict"],
        Dialect::Bedrock => &["inferenceConfig.maxTokens"],
    }
}

/// Whether a dialect has a token limit under `name`. Only Gemini takes both cases.
pub(super) fn reads_limit(dialect: Dialect, name: &str) -> bool {
    limit_names(dialect).iter().any(|&known| {
        let (parts, known_parts) = (name.split('.'), known.split('.'));
        let is_respelled = parts.clone().count() == known_parts.clone().count()
            && parts.zip(known_parts).all(|(part, known)| is_spelling_of(part, known));
        name == known || dialect == Dialect::Gemini && is_respelled
    })
}
