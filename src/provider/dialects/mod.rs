//! One folder for each dialect, with all that is particular to it. Its `SPEC` is all that the rest of the crate sees.
//!
//! All of them read `null` as absent, and rely on no order of keys. They skip an unknown member or event, unless it
//! may hold a piece of the answer.

mod anthropic;
mod bedrock;
mod cohere;
pub(super) mod envelope;
pub(super) mod errors;
mod gemini;
mod gemini_interactions;
mod llama_cpp;
pub(super) mod messages;
mod ollama;
mod openai_chat;
mod openai_responses;
mod shared;
pub(super) mod spec;

use std::fmt;
use std::str::FromStr;
use std::sync::LazyLock;

use super::stop::Stop;
use super::unreadable;
use crate::Error;
pub(crate) use gemini::open_api;
use spec::Spec;

/// The format of a provider's API.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Dialect {
    /// OpenAI's Chat Completions, and the many servers that are compatible with it.
    OpenAiChat,
    /// OpenAI's Responses.
    OpenAiResponses,
    /// Anthropic's Messages.
    Anthropic,
    /// Gemini's `generateContent`, on Vertex AI too.
    Gemini,
    /// Ollama's `/api/chat` and `/api/generate`.
    Ollama,
    /// Amazon Bedrock's Converse, and its binary event stream.
    Bedrock,
    /// Cohere's Chat, version 2.
    Cohere,
    /// Gemini's Interactions.
    GeminiInteractions,
    /// The `/completion` of llama.cpp's server.
    LlamaCpp,
}

impl Dialect {
    /// Every dialect.
    pub const ALL: &'static [Self] = &[
        Self::OpenAiChat,
        Self::OpenAiResponses,
        Self::Anthropic,
        Self::Gemini,
        Self::Ollama,
        Self::Bedrock,
        Self::Cohere,
        Self::GeminiInteractions,
        Self::LlamaCpp,
    ];

    pub(crate) fn spec(self) -> &'static Spec {
        match self {
            Self::OpenAiChat => &openai_chat::SPEC,
            Self::OpenAiResponses => &openai_responses::SPEC,
            Self::Anthropic => &anthropic::SPEC,
            Self::Gemini => &gemini::SPEC,
            Self::Ollama => &ollama::SPEC,
            Self::Bedrock => &bedrock::SPEC,
            Self::Cohere => &cohere::SPEC,
            Self::GeminiInteractions => &gemini_interactions::SPEC,
            Self::LlamaCpp => &llama_cpp::SPEC,
        }
    }

    /// Its name in a report, such as `openai-chat`.
    pub fn as_str(self) -> &'static str {
        self.spec().name
    }
}

impl fmt::Display for Dialect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl FromStr for Dialect {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let dialect = Self::ALL.iter().copied().find(|dialect| dialect.as_str() == name);
        dialect.ok_or_else(|| unreadable::quoting("no dialect has this name", name.as_bytes()))
    }
}

pub(super) fn specs() -> impl Iterator<Item = &'static Spec> {
    Dialect::ALL.iter().map(|dialect| dialect.spec())
}

/// The kind of a finish reason. Gateways pass on another provider's, so the words of every dialect count in all.
pub(crate) fn stop_of(reason: &str) -> Stop {
    static WORDS: LazyLock<Vec<(&str, Stop)>> = LazyLock::new(|| {
        let lists = specs().flat_map(|spec| spec.finish_reasons);
        lists.flat_map(|&(stop, words)| words.split(' ').map(move |word| (word, stop))).collect()
    });
    WORDS.iter().find(|(word, _)| word.eq_ignore_ascii_case(reason)).map_or(Stop::Fault, |&(_, stop)| stop)
}
