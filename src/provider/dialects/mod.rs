//! What each provider's events mean. A dialect is one file with `recognises` and `read`.
//!
//! All of them ignore unknown members and events, read `null` as absent, and rely on no order of keys.

mod anthropic;
mod bedrock;
mod cohere;
pub(super) mod errors;
mod gemini;
mod gemini_paths;
mod ollama;
mod openai_chat;
mod openai_responses;

use std::fmt;
use std::str::FromStr;

use super::emitter::Emitter;
use super::json::Node;
use super::{Delta, unreadable};
use crate::Error;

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
    ];

    /// Its name in a report, such as `openai-chat`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::OpenAiChat => "openai-chat",
            Self::OpenAiResponses => "openai-responses",
            Self::Anthropic => "anthropic",
            Self::Gemini => "gemini",
            Self::Ollama => "ollama",
            Self::Bedrock => "bedrock",
            Self::Cohere => "cohere",
        }
    }

    fn recognises(self, event: Node<'_>, context: Context<'_>) -> bool {
        match self {
            Self::OpenAiChat => openai_chat::recognises(event),
            Self::OpenAiResponses => openai_responses::recognises(event),
            Self::Anthropic => anthropic::recognises(event),
            Self::Gemini => gemini::recognises(event),
            Self::Ollama => ollama::recognises(event),
            Self::Bedrock => bedrock::recognises(event, context),
            Self::Cohere => cohere::recognises(event),
        }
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

/// What the framing says about an event.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Context<'a> {
    /// From SSE's `event` field or Bedrock's header; empty if there is none.
    pub(super) name: &'a [u8],
    pub(super) is_sse: bool,
    /// The body ended before the framing had ended the event.
    pub(super) is_last: bool,
}

pub(super) fn recognise(event: Node<'_>, context: Context<'_>) -> Option<Dialect> {
    Dialect::ALL.iter().copied().find(|dialect| dialect.recognises(event, context))
}

/// The dialect of one body, with what it must remember between events.
#[derive(Debug, Clone)]
pub(super) struct Decoder {
    state: Option<State>,
    dialect: Option<Dialect>,
    /// Some event was of the dialect, or an error.
    pub(super) has_understood: bool,
}

#[derive(Debug, Clone)]
enum State {
    OpenAiChat(openai_chat::Chat),
    OpenAiResponses(openai_responses::Responses),
    Anthropic(anthropic::Anthropic),
    Gemini(gemini::Gemini),
    Ollama(ollama::Ollama),
    Bedrock(bedrock::Bedrock),
    Cohere,
}

impl State {
    fn new(dialect: Dialect) -> Self {
        match dialect {
            Dialect::OpenAiChat => Self::OpenAiChat(Default::default()),
            Dialect::OpenAiResponses => Self::OpenAiResponses(Default::default()),
            Dialect::Anthropic => Self::Anthropic(Default::default()),
            Dialect::Gemini => Self::Gemini(Default::default()),
            Dialect::Ollama => Self::Ollama(Default::default()),
            Dialect::Bedrock => Self::Bedrock(Default::default()),
            Dialect::Cohere => Self::Cohere,
        }
    }
}

impl Decoder {
    pub(super) fn new(dialect: Option<Dialect>) -> Self {
        Self { state: dialect.map(State::new), dialect, has_understood: false }
    }

    pub(super) fn dialect(&self) -> Option<Dialect> {
        self.dialect
    }

    fn recognise(&mut self, event: Node<'_>, context: Context<'_>) {
        match self.dialect {
            Some(dialect) => self.has_understood = self.has_understood || dialect.recognises(event, context),
            None => {
                self.dialect = recognise(event, context);
                self.state = self.dialect.map(State::new);
                self.has_understood |= self.dialect.is_some();
            }
        }
    }

    pub(super) fn read(&mut self, event: Node<'_>, context: Context<'_>, out: &mut Emitter<'_>) {
        self.recognise(event, context);
        match &mut self.state {
            Some(State::OpenAiChat(chat)) => chat.read(event, context, out),
            Some(State::OpenAiResponses(responses)) => responses.read(event, out),
            Some(State::Anthropic(anthropic)) => anthropic.read(event, out),
            Some(State::Gemini(gemini)) => gemini.read(event, out),
            Some(State::Ollama(ollama)) => ollama.read(event, out),
            Some(State::Bedrock(bedrock)) => bedrock.read(event, context, out),
            Some(State::Cohere) => cohere::read(event, out),
            None => {}
        }
        let is_bare_error = !self.has_understood && errors::is_bare_message(event);
        if context.name == b"error" || errors::is_error(event) || is_bare_error {
            self.has_understood = true;
            out.delta(Delta::Error(errors::message(event).into()));
        }
    }
}

/// The first of several alternative replies, which is the only one that is read.
fn first_alternative(alternatives: Node<'_>) -> Node<'_> {
    alternatives.find(|alternative| alternative.get("index").count().unwrap_or(0) == 0)
}

/// The items of an array, each with its position as a call's index.
fn numbered(array: Node<'_>) -> impl Iterator<Item = (Option<u64>, Node<'_>)> {
    (0..).map(Some).zip(array.items())
}

/// OpenAI's usage object, given the names of its counts. Only the total shows that xAI counts reasoning apart.
fn read_openai_usage(usage: Node<'_>, [input, output, details]: [&str; 3], out: &mut Emitter<'_>) {
    let [input, output, details, total] = usage.pick([input, output, details, "total_tokens"]);
    out.usage(output);
    let reasoning = details.get("reasoning_tokens");
    if let Some(tokens @ 1..) = reasoning.count() {
        let sum = [input, output].iter().try_fold(tokens, |sum, node| sum.checked_add(node.count()?));
        out.reasoning_usage(reasoning, sum.is_none() || sum != total.count());
    }
}
