//! What in a request risks a cut.

use std::fmt;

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
    /// The schema is under a name that the server ignores.
    IgnoredSchema,
    /// A call in the conversation has arguments that are not whole JSON, which servers answer with an error.
    CutCall,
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
            Self::IgnoredSchema => "ignored-schema",
            Self::CutCall => "cut-call",
        }
    }
}

impl Finding {
    pub(crate) fn new(kind: FindingKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }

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
