//! Finds what in a request risks a cut, before it is sent.

use std::fmt;

use serde_json::Value;

use super::asked::Asked;
use super::request::{limit_names, reads_limit};
use super::{Reply, stops};
use crate::base::error::Excerpt;
use crate::provider::Dialect;
use crate::{Error, Limits, Parser, Schema};

/// JSON averages three to four bytes a token, so a limit is only called too small with the benefit of the doubt.
const BYTES_PER_TOKEN: usize = 4;

/// Something in a request that risks a cut. `Display` says what it is and what to change.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Finding {
    kind: FindingKind,
    message: String,
}

/// The kinds of [`Finding`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FindingKind {
    /// A stop sequence can occur inside the JSON.
    StopSequence,
    /// The token limit is under a name that the server may ignore or refuse.
    LimitName,
    /// The token limit is under both of OpenAI's names, which some providers refuse.
    BothLimitNames,
    /// The token limit is too small for the schema's smallest value.
    LimitTooSmall,
    /// A stream does not ask for usage, without which a hidden limit cannot be told from the one asked for.
    NoUsage,
}

impl FindingKind {
    /// Its name in lower case, such as `limit-name`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::StopSequence => "stop-sequence",
            Self::LimitName => "limit-name",
            Self::BothLimitNames => "both-limit-names",
            Self::LimitTooSmall => "limit-too-small",
            Self::NoUsage => "no-usage",
        }
    }
}

impl Finding {
    /// What kind of finding this is.
    pub fn kind(&self) -> FindingKind {
        self.kind
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

/// What in a request body risks a cut. The dialect is guessed from the body;
/// [`ReplyOptions::check`](super::ReplyOptions::check) takes it, and schemas, from the caller.
///
/// ```
/// use json_sofar::{FindingKind, check_request};
/// use serde_json::json;
///
/// let findings = check_request(&json!({"model": "gpt-4o", "messages": [], "stop": ["}"]}))?;
/// assert_eq!(findings[0].kind(), FindingKind::StopSequence);
/// # Ok::<(), json_sofar::Error>(())
/// ```
///
/// # Errors
///
/// If a schema in the request does not compile.
pub fn check_request(body: &Value) -> Result<Vec<Finding>, Error> {
    Reply::options().request(body).check()
}

pub(super) fn findings(
    asked: &Asked,
    content: Option<&Schema>,
    dialect: Option<Dialect>,
    limits: &Limits,
) -> Result<Vec<Finding>, Error> {
    let mut findings: Vec<_> = stop_sequences(asked).collect();
    findings.extend(dialect.map(|dialect| limit_names_sent(asked, dialect)).unwrap_or_default());
    findings.extend(content.and_then(|schema| too_small(asked, schema, "the schema")));
    for (name, schema) in &asked.tools {
        let owner = format!("the tool `{}`", Excerpt(name, 80));
        findings.extend(too_small(asked, schema.get(Some(name), limits)?, &owner));
    }
    if dialect == Some(Dialect::OpenAiChat) && asked.traits.streams_without_usage {
        let message = "The stream does not ask for usage, so a hidden limit cannot be told from yours. Send \
            `\"stream_options\": {\"include_usage\": true}`.";
        findings.push(Finding { kind: FindingKind::NoUsage, message: message.to_owned() });
    }
    Ok(findings)
}

fn stop_sequences(asked: &Asked) -> impl Iterator<Item = Finding> {
    let mut schemas: Vec<_> = asked.content.iter().chain(asked.tools.values()).map(|schema| schema.source()).collect();
    if schemas.is_empty() {
        schemas.push(&Value::Null);
    }
    asked.stops.iter().filter_map(move |stop| {
        let (place, stop) = (stops::place_in_json(stop, &schemas)?, Excerpt(stop, 40));
        let message =
            format!("The stop sequence \"{stop}\" can occur {place}, and would cut the reply there. Remove it.");
        Some(Finding { kind: FindingKind::StopSequence, message })
    })
}

fn limit_names_sent(asked: &Asked, dialect: Dialect) -> Vec<Finding> {
    let names = asked.token_limits.iter().filter_map(|limit| limit.name.as_deref());
    let (read, unread): (Vec<_>, Vec<_>) = names.partition(|name| reads_limit(dialect, name));
    let misnamed = |message| Finding { kind: FindingKind::LimitName, message };
    let right = limit_names(dialect)[0];
    let model = asked.traits.model.as_str();
    let is_one_of = |families: &[&str]| families.iter().any(|family| model.starts_with(family));
    let is_reasoning = is_one_of(&["o1", "o3", "o4", "gpt-5"]);
    let is_openai = is_reasoning || is_one_of(&["gpt-3", "gpt-4", "chatgpt-"]);
    match read[..] {
        [] => {
            let message = |name| format!("A server of the {dialect} dialect may ignore `{name}`. Send `{right}`.");
            unread.into_iter().map(message).map(misnamed).collect()
        }
        _ if dialect != Dialect::OpenAiChat => Vec::new(),
        ["max_tokens"] if is_reasoning => {
            vec![misnamed("OpenAI's reasoning models refuse `max_tokens`. Send `max_completion_tokens`.".to_owned())]
        }
        ["max_completion_tokens"] if !is_openai => {
            let message = "DeepSeek and Ollama ignore `max_completion_tokens`, and Mistral refuses it. Unless your \
                server is known to read it, send `max_tokens`.";
            vec![misnamed(message.to_owned())]
        }
        // The servers that run these families take both names.
        [_, _] if !["deepseek", "llama", "qwen", "gemma"].iter().any(|family| model.contains(family)) => {
            let keep = if is_openai { "max_completion_tokens" } else { "max_tokens" };
            let message = format!(
                "OpenAI, Volcengine and Mistral refuse a request with both `max_tokens` and `max_completion_tokens`. \
                 Send only `{keep}`."
            );
            vec![Finding { kind: FindingKind::BothLimitNames, message }]
        }
        _ => Vec::new(),
    }
}

fn too_small(asked: &Asked, schema: &Schema, owner: &str) -> Option<Finding> {
    let limit = asked.lowest_limit()?.tokens;
    let bytes = Parser::strict(schema).complete().ok()?.to_string().len();
    let tokens = bytes.div_ceil(BYTES_PER_TOKEN) as u64;
    let message = format!(
        "The token limit of {limit} is too small: the smallest value of {owner} has {bytes} bytes, which is about \
         {tokens} tokens. Raise the limit."
    );
    (limit < tokens).then_some(Finding { kind: FindingKind::LimitTooSmall, message })
}
