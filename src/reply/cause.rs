//! The names for what became of a reply, and why.

use std::fmt;

/// What became of a reply or of one of its parts, from best to worst.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Outcome {
    /// The model finished it, and it satisfies its schema.
    Complete,
    /// It stopped before its end.
    Cut,
    /// A syntax error, a violation of the schema, two different values, or one of the [`Limits`](crate::Limits).
    Invalid,
    /// It is empty, or only prose.
    NoJson,
    /// An error, a filter or a refusal came before any JSON, or the body is unreadable.
    Failed,
}

impl Outcome {
    /// Its name in a report, such as `no-json`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Complete => "complete",
            Self::Cut => "cut",
            Self::Invalid => "invalid",
            Self::NoJson => "no-json",
            Self::Failed => "failed",
        }
    }
}

/// Why a reply stopped. It is `Ord` and `Hash`, so that cuts can be counted in a map.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Cause {
    /// It reached the token limit that was asked for, or one of unknown origin.
    TokenLimit,
    /// It stopped for length well short of what was asked for: an ignored parameter name, a server's default, or a
    /// full context window.
    HiddenLimit,
    /// It reached the token limit while still reasoning.
    ReasoningLimit,
    /// The model wrote white space without end, or repeated itself until it was stopped.
    Looping,
    /// A stop sequence ended it.
    StopSequence,
    /// The provider finished normally with the JSON open, and nothing explains it.
    EndedEarly,
    /// The body ended with neither a finish reason nor a terminal marker.
    Dropped,
    /// The provider's filter stopped it.
    Filtered,
    /// The model refused.
    Refused,
    /// The provider reported an error, gave a finish reason that is not known to be normal, or sent a body that
    /// cannot be read.
    ProviderError,
}

impl Cause {
    /// Its name in a report, such as `hidden-limit`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::TokenLimit => "token-limit",
            Self::HiddenLimit => "hidden-limit",
            Self::ReasoningLimit => "reasoning-limit",
            Self::Looping => "looping",
            Self::StopSequence => "stop-sequence",
            Self::EndedEarly => "ended-early",
            Self::Dropped => "dropped",
            Self::Filtered => "filtered",
            Self::Refused => "refused",
            Self::ProviderError => "provider-error",
        }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}
