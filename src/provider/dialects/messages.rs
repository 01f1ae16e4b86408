//! How a dialect writes the messages of a follow-up.

use serde_json::{Value, json};

use crate::provider::delta::Kept;
use crate::provider::server::Server;

#[derive(Debug)]
pub(crate) struct Messages {
    /// The member of a request that holds the conversation.
    pub(crate) conversation: &'static str,
    /// Brings the conversation of this request, with the messages that were added, into the form that is sent.
    pub(crate) to_send: fn(&Value, Vec<Value>) -> Vec<Value>,
    pub(crate) user: fn(&str) -> Value,
    pub(crate) assistant: fn(&Turn<'_>) -> Vec<Value>,
    /// The result that tells the model why a call was not run.
    pub(crate) tool_error: fn(&TurnCall, &str) -> Value,
    /// The messages that hold such results.
    pub(crate) tool_results: fn(Vec<Value>) -> Vec<Value>,
    /// How the server of this request takes a prefill, if it is known to.
    pub(crate) prefill: fn(&Value, Option<Server>) -> Option<Prefill>,
    /// The server's token for going on with a reply.
    pub(crate) token: fn(&Turn<'_>) -> Option<Token>,
    /// Whether the server takes a schema for an object that requires no member.
    pub(crate) takes_empty_schema: bool,
}

impl Messages {
    /// What most dialects share. It has no form for calls.
    pub(super) const PLAIN: Self = Self {
        conversation: "messages",
        to_send: |_, messages| messages,
        user: |text| json!({"role": "user", "content": text}),
        assistant: |turn| vec![json!({"role": "assistant", "content": turn.text})],
        tool_error: |call, text| json!({"role": "tool", "tool_call_id": call.id(), "content": text}),
        tool_results: |results| results,
        prefill: |_, _| None,
        token: |_| None,
        takes_empty_schema: true,
    };
}

/// What the assistant said in one reply.
#[derive(Debug, Clone, Default)]
pub(crate) struct Turn<'a> {
    pub(crate) text: &'a str,
    pub(crate) calls: Vec<TurnCall>,
    pub(crate) reasoning: &'a [u8],
    pub(crate) kept: &'a [Kept],
    /// The provider's id for the reply.
    pub(crate) id: Option<&'a str>,
    pub(crate) finish_reason: Option<&'a str>,
    pub(crate) server: Option<Server>,
    /// The request that it answered.
    pub(crate) request: Option<&'a Value>,
}

#[derive(Debug, Clone)]
pub(crate) struct TurnCall {
    pub(crate) position: usize,
    pub(crate) given_id: Option<String>,
    pub(crate) name: String,
    pub(crate) namespace: Option<String>,
    /// The JSON text of an object, since servers refuse a history with anything else.
    pub(crate) arguments: String,
}

impl<'a> Turn<'a> {
    /// Each piece that the dialect kept, with its JSON.
    pub(super) fn kept(&self) -> impl Iterator<Item = (&'a Kept, Value)> {
        self.kept.iter().filter_map(|kept| Some((kept, serde_json::from_slice(&kept.json).ok()?)))
    }

    /// Which of the calls was the latest when a piece was kept.
    pub(super) fn call_of(&self, kept: &Kept) -> Option<usize> {
        self.calls.iter().position(|call| call.position + 1 == kept.calls)
    }

    /// Each piece's JSON, with the reasoning that came since the piece before.
    pub(super) fn kept_after_reasoning(&self) -> impl Iterator<Item = (String, Value)> {
        self.kept().scan(0, |start, (kept, json)| {
            let range = std::mem::replace(start, kept.reasoning_end)..kept.reasoning_end;
            Some((String::from_utf8_lossy(self.reasoning.get(range).unwrap_or_default()).into_owned(), json))
        })
    }

    /// The last string that was kept, as the member `name`. It is good after `finish_reason` and after a stream that
    /// was dropped, but not at the token limit.
    pub(super) fn token(&self, name: &'static str, finish_reason: &str) -> Option<Token> {
        let (kept, token) = self.kept().filter(|(_, json)| json.is_string()).last()?;
        let is_good = self.finish_reason.is_none_or(|reason| reason == finish_reason);
        is_good.then(|| Token { members: vec![(name, token)], content_end: kept.content_end })
    }

    /// The text, unless it is blank: providers refuse a block of such text.
    pub(super) fn words(&self) -> Option<&'a str> {
        Some(self.text).filter(|text| !text.trim().is_empty())
    }
}

impl TurnCall {
    /// The provider's id, else one of nine letters and digits, which is all that Mistral takes.
    pub(super) fn id(&self) -> String {
        self.given_id.clone().unwrap_or_else(|| format!("call{:05}", self.position))
    }

    pub(super) fn object(&self) -> Value {
        serde_json::from_str(&self.arguments).unwrap_or_else(|_| json!({}))
    }

    /// In the form that OpenAI's chat gave it, and others took over.
    pub(super) fn function(&self) -> Value {
        json!({"id": self.id(), "type": "function", "function": {"name": self.name, "arguments": self.arguments}})
    }
}

/// What a request needs for its last message to be continued.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Prefill {
    /// A member of the message that must be true.
    pub(crate) flag: Option<&'static str>,
    /// Members of the request.
    pub(crate) settings: &'static [(&'static str, bool)],
    /// The JSON Pointers of members that constrain the output. They must go, or the server opens a new value.
    pub(crate) grammars: &'static [&'static str],
}

#[derive(Debug, Clone)]
pub(crate) struct Token {
    /// The members that the request needs for it. One that is `null` must go.
    pub(crate) members: Vec<(&'static str, Value)>,
    /// How long the reply's content was at the place where it goes on.
    pub(crate) content_end: usize,
}

/// The settings that make vLLM and SGLang continue the last message.
pub(crate) const CONTINUE_FINAL_MESSAGE: &[(&str, bool)] =
    &[("continue_final_message", true), ("add_generation_prompt", false)];

/// llama.cpp's grammar goes on from a prefill, unless it is the caller's own.
pub(super) fn llama_cpp_prefill(request: &Value) -> Option<Prefill> {
    (request["grammar"].is_null() && request["extra_body"]["grammar"].is_null()).then(Prefill::default)
}

/// Whether a model is a Claude of version 4.5 or older. Later ones refuse a prefill.
pub(super) fn is_claude_with_prefill(model: &Value) -> bool {
    let Some((_, name)) = model.as_str().and_then(|model| model.split_once("claude-")) else { return false };
    // A date, or the `v1:0` of Bedrock, may follow the version.
    let mut version = name.split(['-', '.', '@']).filter_map(|word| word.parse::<u8>().ok());
    version.next().is_some_and(|major| (major, version.next().unwrap_or(0)) <= (4, 5))
}
