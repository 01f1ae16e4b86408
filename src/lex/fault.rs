//! What the lexer refuses, and the words for it.

use std::fmt;

use super::Lexer;
use crate::base::error::{Error, ErrorKind, Excerpt, Place};
use crate::base::slip::NoteKind;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Expected {
    Value,
    Key,
    Colon,
    /// With the closing bracket.
    CommaOr(char),
    SecondBrace,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fault {
    Unexpected(Expected, char),
    /// A slip in the strict mode.
    Slip(NoteKind),
    InnerQuote,
    MixedQuotes,
    TwoReadings,
    LoneSurrogate,
    Utf8,
    Number(char),
    Word,
    /// A `/` or `#` that opens no comment.
    NoComment(char),
    UnreadableKey,
    Escaped,
    Parentheses,
    Trailing,
    // These hold the limit that was passed.
    Depth(usize),
    NumberLength(usize),
    Looping(usize),
}

impl Fault {
    pub(crate) fn kind(self) -> ErrorKind {
        match self {
            Self::Looping(_) => ErrorKind::Looping,
            Self::Depth(_) | Self::NumberLength(_) => ErrorKind::Limit,
            _ => ErrorKind::Syntax,
        }
    }
}

impl Lexer {
    /// The fault after [`Stop::Faulted`](super::Stop::Faulted).
    pub(crate) fn fault(&self) -> Fault {
        self.fault
    }

    /// That fault as an error, with its place.
    #[cold]
    pub(crate) fn error(&self) -> Error {
        let mismatch = match (self.fault, self.word()) {
            (_, Some(word)) => Some((Expected::Value, format!("the word `{}`", Excerpt(word, 40)))),
            (Fault::Unexpected(expected, found), _) => Some((expected, Found(found).to_string())),
            _ => None,
        };
        let error = match mismatch {
            Some((expected, found)) => Error::new(ErrorKind::Syntax, format!("expected {expected}, found {found}"))
                .with_mismatch(expected.to_string(), found),
            None => Error::new(self.fault.kind(), self.fault.to_string()),
        };
        let Place { offset, line, column } = self.place();
        error.at(match self.fault {
            Fault::Looping(_) | Fault::NumberLength(_) | Fault::Word | Fault::UnreadableKey => self.token_place(),
            _ => Place { offset: offset - self.pending.len(), line, column: column - self.pending.len() },
        })
    }
}

impl fmt::Display for Expected {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Value => f.write_str("a value"),
            Self::Key => f.write_str("a key in double quotes"),
            Self::Colon => f.write_str("`:` after the key"),
            Self::CommaOr(closer) => write!(f, "`,` or `{closer}`"),
            Self::SecondBrace => f.write_str("a second `}` to match `{{`"),
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Unexpected(expected, found) => write!(f, "expected {expected}, found {}", Found(found)),
            Self::Slip(slip) => write!(f, "{} is not allowed in strict JSON", slip.description()),
            Self::InnerQuote => {
                f.write_str("text follows the quote that ends a string: unescaped inner quotes, or a missing comma")
            }
            Self::MixedQuotes => f.write_str("a plain quote in a string in curly quotes may or may not end it"),
            Self::TwoReadings => f.write_str(
                "the string has two readings: an unknown escape shows that backslashes are not escaped, so a \\b, \
                 \\f, \\n, \\r or \\t may be a backslash and a letter too",
            ),
            Self::LoneSurrogate => f.write_str("a \\u escape is a lone surrogate, which is no character"),
            Self::Utf8 => f.write_str("the text is not valid UTF-8"),
            Self::Number(found) => write!(f, "{} cannot come here in or after a number", Found(found)),
            Self::NoComment(mark) => {
                write!(f, "found `{mark}`, but a comment opens with `//`, `/*`, or `#` and a space")
            }
            Self::Word => f.write_str("expected a value, found a word"),
            Self::UnreadableKey => f.write_str("a key without quotes has spaces in it, or opens with a sign"),
            Self::Escaped => f.write_str("the JSON is escaped as if it stood in a string, but has no quotes around it"),
            Self::Parentheses => f.write_str("one value in parentheses may be that value, or a tuple that holds it"),
            Self::Trailing => f.write_str("text follows the JSON value"),
            Self::Depth(limit) => write!(f, "objects and arrays are nested past the depth limit of {limit}"),
            Self::NumberLength(limit) => write!(f, "a number is longer than the limit of {limit} bytes"),
            Self::Looping(limit) => {
                write!(f, "a run of white space is longer than the limit of {limit} bytes: the model is in a loop")
            }
        }
    }
}

struct Found(char);

impl fmt::Display for Found {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            '!'..='~' => write!(f, "`{}`", self.0),
            ' ' | '\t' | '\r' | '\n' => f.write_str("white space"),
            '\u{FEFF}' => f.write_str("a byte order mark"),
            '\u{FF01}'..='\u{FF5E}' => write!(f, "a full-width `{}`", self.0),
            other => write!(f, "`{}` (U+{:04X})", other.escape_debug(), u32::from(other)),
        }
    }
}
