//! The record of what was mended or passed over.

use std::fmt;

use serde::ser::{Serialize, SerializeStruct, Serializer};

use crate::base::error::Excerpt;
use crate::lex::Slip;

/// The kinds of [`Note`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum NoteKind {
    /// A comma before a closing bracket.
    TrailingComma,
    /// `//`, `/* */` or `#`.
    Comment,
    /// A key or string in single quotes.
    SingleQuotes,
    /// A key without quotes.
    BareKey,
    /// `True`, `False` or `None`.
    PythonLiteral,
    /// A string has raw control characters, such as line breaks. They are kept.
    ControlCharacter,
    /// A string has unknown escapes. Their backslashes are kept.
    UnknownEscape,
    /// A key came again with the same value.
    RepeatedKey,
    /// The whole value came again.
    RepeatedValue,
    /// `{}` came directly before a call's real arguments.
    Placeholder,
    /// A closing bracket too many followed the value.
    SpareCloser,
    /// The provider began the reply again, and the new one has replaced the first.
    Retry,
    /// The reply repeated the prefill or started over, so it was read by itself.
    RepeatedPrefill,
    /// The provider sent the same call twice.
    RepeatedCall,
    /// The content was empty, and the reasoning was the value alone.
    AnswerInReasoning,
    /// The call was written in the content.
    TextCall,
    /// The answer to a follow-up began with items that had already arrived. They are left out.
    RepeatedItems,
}

impl NoteKind {
    /// The name, such as `trailing-comma`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::TrailingComma => "trailing-comma",
            Self::Comment => "comment",
            Self::SingleQuotes => "single-quotes",
            Self::BareKey => "bare-key",
            Self::PythonLiteral => "python-literal",
            Self::ControlCharacter => "control-character",
            Self::UnknownEscape => "unknown-escape",
            Self::RepeatedKey => "repeated-key",
            Self::RepeatedValue => "repeated-value",
            Self::Placeholder => "placeholder",
            Self::SpareCloser => "spare-closer",
            Self::Retry => "retry",
            Self::RepeatedPrefill => "repeated-prefill",
            Self::RepeatedCall => "repeated-call",
            Self::AnswerInReasoning => "answer-in-reasoning",
            Self::TextCall => "text-call",
            Self::RepeatedItems => "repeated-items",
        }
    }

    pub(super) fn of(slip: Slip) -> Self {
        match slip {
            Slip::TrailingComma => Self::TrailingComma,
            Slip::Comment => Self::Comment,
            Slip::SingleQuotes => Self::SingleQuotes,
            Slip::BareKey => Self::BareKey,
            Slip::PythonLiteral => Self::PythonLiteral,
            Slip::ControlCharacter => Self::ControlCharacter,
            Slip::UnknownEscape => Self::UnknownEscape,
        }
    }
}

impl fmt::Display for NoteKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

/// A slip in the model's text that has a single reading, and was read that way.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Note {
    pub(super) kind: NoteKind,
    pub(super) pointer: String,
    pub(super) offset: usize,
}

impl Note {
    /// What the slip was.
    pub fn kind(&self) -> NoteKind {
        self.kind
    }

    /// The JSON Pointer of the innermost value that had begun.
    pub fn pointer(&self) -> &str {
        &self.pointer
    }

    /// Where it is in the text, in bytes.
    pub fn offset(&self) -> usize {
        self.offset
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let place = if self.pointer.is_empty() { "(root)" } else { &self.pointer };
        write!(f, "{}: {} (byte {})", Excerpt(place, 200), self.kind.as_str().replace('-', " "), self.offset)
    }
}

impl Serialize for Note {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut note = serializer.serialize_struct("Note", 3)?;
        note.serialize_field("pointer", &self.pointer)?;
        note.serialize_field("kind", self.kind.as_str())?;
        note.serialize_field("offset", &self.offset)?;
        note.end()
    }
}
