//! Writes a scripted reply as each provider would send it. The tests, the benchmarks and the fuzzers share this.

#![allow(dead_code, unreachable_pub, unused_imports, reason = "each of them uses a part of this module")]

pub mod earned;
mod plain;
mod random;
mod streams;

use fastrand::Rng;
use json_sofar::Dialect;

pub use streams::{bedrock_event, bedrock_frame};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Stream(Dialect),
    Plain(Dialect),
    GeminiArray,
}

impl Format {
    /// Those that carry calls and reasoning.
    pub fn all() -> Vec<Self> {
        let of_dialect = |&dialect| [Self::Stream(dialect), Self::Plain(dialect)];
        Dialect::ALL
            .iter()
            .filter(|&&dialect| dialect != Dialect::LlamaCpp)
            .flat_map(of_dialect)
            .chain([Self::GeminiArray])
            .collect()
    }

    pub fn dialect(self) -> Dialect {
        match self {
            Self::Stream(dialect) | Self::Plain(dialect) => dialect,
            Self::GeminiArray => Dialect::Gemini,
        }
    }
}

#[derive(Debug, Clone)]
pub enum Step {
    Reasoning(String),
    Content(String),
    /// Calls are numbered from 0 in the order in which they begin.
    Begin(usize),
    Arguments(usize, String),
}

/// What a model does, step by step. Calls have the ids `call_0`, ... and the names `tool_0`, ...
#[derive(Debug, Clone, Default)]
pub struct Script {
    pub steps: Vec<Step>,
    pub stops_for_length: bool,
}

impl Script {
    pub fn of_content<'a>(pieces: impl IntoIterator<Item = &'a str>) -> Self {
        Self { steps: pieces.into_iter().map(|piece| Step::Content(piece.into())).collect(), stops_for_length: false }
    }

    pub fn content(&self) -> String {
        self.steps.iter().filter_map(|step| if let Step::Content(text) = step { Some(&**text) } else { None }).collect()
    }

    /// The text of each call's arguments.
    pub fn arguments(&self) -> Vec<String> {
        let mut calls = Vec::new();
        for step in &self.steps {
            match step {
                Step::Begin(_) => calls.push(String::new()),
                Step::Arguments(call, text) => calls[*call].push_str(text),
                _ => {}
            }
        }
        calls
    }

    pub fn finish_reason(&self, dialect: Dialect) -> &'static str {
        let reasons = match dialect {
            Dialect::OpenAiChat | Dialect::Ollama => ["stop", "length"],
            Dialect::OpenAiResponses => ["completed", "max_output_tokens"],
            Dialect::Anthropic | Dialect::Bedrock => ["end_turn", "max_tokens"],
            Dialect::Gemini => ["STOP", "MAX_TOKENS"],
            Dialect::GeminiInteractions => ["completed", "requires_continuation"],
            Dialect::LlamaCpp => ["eos", "limit"],
            _ => ["COMPLETE", "MAX_TOKENS"],
        };
        reasons[usize::from(self.stops_for_length)]
    }

    pub fn tokens(&self) -> u64 {
        self.steps.len() as u64
    }

    /// The body, an event at a time.
    pub fn events(&self, format: Format, rng: &mut Rng) -> Vec<Vec<u8>> {
        match format {
            Format::Stream(dialect) => streams::events(self, dialect, rng),
            Format::GeminiArray => streams::gemini_array(self),
            Format::Plain(dialect) => vec![plain::body(self, dialect).into_bytes()],
        }
    }

    pub fn body(&self, format: Format, rng: &mut Rng) -> Vec<u8> {
        self.events(format, rng).concat()
    }
}

fn quoted(text: &str) -> String {
    serde_json::to_string(text).expect("a string serializes")
}

/// `bytes` in pieces of 1 to `longest`.
pub fn pieces<'a>(mut bytes: &'a [u8], longest: usize, rng: &mut Rng) -> Vec<&'a [u8]> {
    std::iter::from_fn(|| bytes.split_off(..rng.usize(1..=longest).min(bytes.len().max(1)))).collect()
}
