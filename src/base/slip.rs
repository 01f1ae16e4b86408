//! Every slip that is mended and noted, in one table.

use std::fmt;

/// The kinds of [`Note`](crate::Note).
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum NoteKind {
    /// A comma before a closing bracket.
    TrailingComma,
    /// No comma at the end of a line, or between two objects or arrays.
    MissingComma,
    /// `//`, `/* */` or `#`.
    Comment,
    /// A key or string in single quotes.
    SingleQuotes,
    /// A key or string in curly quotes.
    CurlyQuotes,
    /// A full-width `：` or `，` between tokens.
    FullWidthPunctuation,
    /// A no-break space, or another of Unicode's, between tokens.
    UnicodeSpace,
    /// A key without quotes.
    BareKey,
    /// `True`, `False` or `None`.
    PythonLiteral,
    /// An array in parentheses.
    Tuple,
    /// A number such as `.5`.
    LeadingPoint,
    /// An object in the `{{` and `}}` of a template.
    DoubledBraces,
    /// A string has raw control characters, such as line breaks. They are kept.
    ControlCharacter,
    /// A string has unknown escapes. Their backslashes are kept.
    UnknownEscape,
    /// `\'` in a string in double quotes.
    EscapedApostrophe,
    /// `\_` in a key that the schema declares without the backslash.
    EscapedUnderscore,
    /// A key came again with the same value.
    RepeatedKey,
    /// A number or boolean came in quotes, where the schema allows no such string.
    QuotedScalar,
    /// A string of an `enum` or `const` came in another case, with white space around it, or without quotes.
    EnumSpelling,
    /// An array or object came as a string of JSON.
    JsonInString,
    /// An optional member that may not be null came as `null`, and is left out.
    NullLeftOut,
    /// The value came as the only item of an array, or as the only member under an undeclared key.
    Wrapper,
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
        self.words().0
    }

    /// The slip in words, for a message that refuses it.
    pub(crate) fn description(self) -> &'static str {
        self.words().1
    }

    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::TrailingComma => ("trailing-comma", "a trailing comma"),
            Self::MissingComma => ("missing-comma", "a missing comma"),
            Self::Comment => ("comment", "a comment"),
            Self::SingleQuotes => ("single-quotes", "a string in single quotes"),
            Self::CurlyQuotes => ("curly-quotes", "a string in curly quotes"),
            Self::FullWidthPunctuation => ("full-width-punctuation", "a full-width colon or comma"),
            Self::UnicodeSpace => ("unicode-space", "a no-break space or another Unicode space"),
            Self::BareKey => ("bare-key", "a key without quotes"),
            Self::PythonLiteral => ("python-literal", "Python's True, False or None"),
            Self::Tuple => ("tuple", "a tuple in parentheses"),
            Self::LeadingPoint => ("leading-point", "a number with no digit before its point"),
            Self::DoubledBraces => ("doubled-braces", "a doubled brace"),
            Self::ControlCharacter => ("control-character", "a raw control character in a string"),
            Self::UnknownEscape => ("unknown-escape", "an unknown escape"),
            Self::EscapedApostrophe => ("escaped-apostrophe", "an escaped apostrophe"),
            Self::EscapedUnderscore => ("escaped-underscore", "an escaped underscore"),
            Self::RepeatedKey => ("repeated-key", "a repeated key"),
            Self::QuotedScalar => ("quoted-scalar", "a number or boolean in quotes"),
            Self::EnumSpelling => ("enum-spelling", "another spelling of a listed string"),
            Self::JsonInString => ("json-in-string", "an array or object sent as a string"),
            Self::NullLeftOut => ("null-left-out", "null for a member that is left out"),
            Self::Wrapper => ("wrapper", "a wrapper around the value"),
            Self::RepeatedValue => ("repeated-value", "a repeated value"),
            Self::Placeholder => ("placeholder", "a placeholder before the arguments"),
            Self::SpareCloser => ("spare-closer", "a closing bracket too many"),
            Self::Retry => ("retry", "a reply that was begun again"),
            Self::RepeatedPrefill => ("repeated-prefill", "a repeated prefill"),
            Self::RepeatedCall => ("repeated-call", "a repeated call"),
            Self::AnswerInReasoning => ("answer-in-reasoning", "an answer in the reasoning"),
            Self::TextCall => ("text-call", "a call in the content"),
            Self::RepeatedItems => ("repeated-items", "repeated items"),
        }
    }
}

impl fmt::Display for NoteKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}
