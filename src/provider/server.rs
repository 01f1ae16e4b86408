//! The servers whose ways differ within a dialect.

use std::fmt;
use std::str::FromStr;

use super::unreadable;
use crate::base::error::Error;

/// The service or program that answers a request. Servers of one [`Dialect`](crate::Dialect) differ in the name of the
/// token limit, and in how a cut reply can go on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Server {
    /// OpenAI, and Azure OpenAI.
    OpenAi,
    /// Anthropic.
    Anthropic,
    /// The Gemini API, and Vertex AI.
    Gemini,
    /// Amazon Bedrock.
    Bedrock,
    /// Cohere.
    Cohere,
    /// Mistral.
    Mistral,
    /// DeepSeek.
    DeepSeek,
    /// Moonshot's Kimi.
    Kimi,
    /// Alibaba's Model Studio.
    Qwen,
    /// Groq.
    Groq,
    /// OpenRouter.
    OpenRouter,
    /// vLLM.
    Vllm,
    /// SGLang.
    Sglang,
    /// llama.cpp's server.
    LlamaCpp,
    /// Ollama.
    Ollama,
}

impl Server {
    /// Every server.
    pub const ALL: &'static [Self] = &[
        Self::OpenAi,
        Self::Anthropic,
        Self::Gemini,
        Self::Bedrock,
        Self::Cohere,
        Self::Mistral,
        Self::DeepSeek,
        Self::Kimi,
        Self::Qwen,
        Self::Groq,
        Self::OpenRouter,
        Self::Vllm,
        Self::Sglang,
        Self::LlamaCpp,
        Self::Ollama,
    ];

    /// Its name in lower case, such as `llama.cpp`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::OpenAi => "openai",
            Self::Anthropic => "anthropic",
            Self::Gemini => "gemini",
            Self::Bedrock => "bedrock",
            Self::Cohere => "cohere",
            Self::Mistral => "mistral",
            Self::DeepSeek => "deepseek",
            Self::Kimi => "kimi",
            Self::Qwen => "qwen",
            Self::Groq => "groq",
            Self::OpenRouter => "openrouter",
            Self::Vllm => "vllm",
            Self::Sglang => "sglang",
            Self::LlamaCpp => "llama.cpp",
            Self::Ollama => "ollama",
        }
    }
}

impl fmt::Display for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl FromStr for Server {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let server = Self::ALL.iter().copied().find(|server| server.as_str() == name);
        server.ok_or_else(|| unreadable::quoting("no server has this name", name.as_bytes()))
    }
}
