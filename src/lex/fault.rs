//! What the lexer refuses or forgives, and the words for it.

use std::fmt;

use crate::base::error::ErrorKind;

/// Something that is not JSON but has a single reading.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Slip {
    TrailingComma,
    Comment,
    SingleQuotes,
    BareKey,
    PythonLiteral,
    ControlCharacter,
    UnknownEscape,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Expected {
    Value,
    Key,
    Colon,
    CommaOrBrace,
    CommaOrBracket,
    Comment,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fault {
    Unexpected(Expected, u8),
    /// A slip in the strict mode.
    Slip(Slip),
    InnerQuote,
    TwoReadings,
    LoneSurrogate,
    Utf8,
    Number(u8),
    Word,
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

impl fmt::Display for Slip {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::TrailingComma => "a trailing comma",
            Self::Comment => "a comment",
            Self::SingleQuotes => "a string in single quotes",
            Self::BareKey => "a key without quotes",
            Self::PythonLiteral => "Python's True, False or None",
            Self::ControlCharacter => "a raw control character in a string",
            Self::UnknownEscape => "an unknown escape",
        })
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Unexpected(expected, found) => {
                let expected = match expected {
                    Expected::Value => "a value",
                    Expected::Key => "a key in double quotes",
                    Expected::Colon => "`:` after the key",
                    Expected::CommaOrBrace => "`,` or `}`",
                    Expected::CommaOrBracket => "`,` or `]`",
                    Expected::Comment => "`/` or `*` after `/`",
                };
                write!(f, "expected {expected}, found {}", Byte(found))
            }
            Self::Slip(slip) => write!(f, "{slip} is not allowed in strict JSON"),
            Self::InnerQuote => {
                f.write_str("text follows the quote that ends a string: unescaped inner quotes, or a missing comma")
            }
            Self::TwoReadings => f.write_str(
                "the string has two readings: it holds an unknown escape, so its \\b, \\f, \\n, \\r or \\t before a \
                 letter may be an unescaped backslash too",
            ),
            Self::LoneSurrogate => f.write_str("a \\u escape is a lone surrogate, which is no character"),
            Self::Utf8 => f.write_str("the string is not valid UTF-8"),
            Self::Number(found) => write!(f, "malformed number: {} cannot come here", Byte(found)),
            Self::Word => f.write_str("expected a value, found a word that is not true, false or null"),
            Self::Trailing => f.write_str("text follows the JSON value"),
            Self::Depth(limit) => write!(f, "objects and arrays are nested past the depth limit of {limit}"),
            Self::NumberLength(limit) => write!(f, "a number is longer than the limit of {limit} bytes"),
            Self::Looping(limit) => {
                write!(f, "a run of white space is longer than the limit of {limit} bytes: the model is in a loop")
            }
        }
    }
}

struct Byte(u8);

impl fmt::Display for Byte {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            b'!'..=b'~' => write!(f, "`{}`", char::from(self.0)),
            b' ' | b'\t' | b'\r' | b'\n' => f.write_str("white space"),
            0xEF => f.write_str("the byte 0xEF, which may begin a byte order mark"),
            byte => write!(f, "the byte 0x{byte:02X}"),
        }
    }
}
