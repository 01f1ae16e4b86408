//! The one error type.

use std::borrow::Cow;
use std::fmt;

use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::Value;

/// What went wrong, and where.
///
/// The `Display` form is one line for a person. Model text in it is escaped and shortened. It serializes as an object
/// with `kind`, `message` and `pointer`, and with each of the other fields that it has.
///
/// ```
/// use json_sofar::{Parser, Schema};
/// use serde_json::json;
///
/// let schema = Schema::new(&json!({"properties": {"score": {"maximum": 5}}}))?;
/// let error = Parser::new(&schema).push(r#"{"score": 7,"#).unwrap_err();
/// assert_eq!(serde_json::to_value(&error).unwrap(), json!({
///     "kind": "violation", "message": "expected a number of at most 5, found 7", "pointer": "/score",
///     "keyword": "maximum", "expected": "a number of at most 5", "found": "7",
///     "schema_location": "#/properties/score/maximum", "offset": 10, "line": 1, "column": 11,
/// }));
/// # Ok::<(), json_sofar::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error(Box<Details>);

#[derive(Debug, Clone, PartialEq, Eq)]
struct Details {
    kind: ErrorKind,
    message: String,
    place: Option<Place>,
    pointer: String,
    schema_location: Option<String>,
    keyword: Option<Cow<'static, str>>,
    /// What was expected, and what was found.
    mismatch: Option<(String, String)>,
}

/// The kinds of [`Error`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The schema is malformed, or refers to something that was not handed in.
    Schema,
    /// The text is not JSON, and has no single reading as JSON.
    Syntax,
    /// The value breaks the schema.
    Violation,
    /// The text holds two different values that both fit the schema.
    Ambiguous,
    /// The text ended with the value open.
    Cut,
    /// The text is empty, or only prose.
    NoJson,
    /// A run of white space passed [`Limits::white_space`](crate::Limits::white_space): the model is in a loop.
    Looping,
    /// Another of the [`Limits`](crate::Limits) was passed.
    Limit,
    /// No valid value to stop with was found.
    NoCompletion,
    /// The value asked for did not arrive whole.
    Unfinished,
    /// The value asked for did not arrive at all.
    Absent,
    /// The value does not deserialize into the type asked for.
    WrongType,
    /// The response body cannot be read as any provider's.
    Wire,
    /// The request body is no provider's request.
    Request,
}

impl ErrorKind {
    /// The name in lower case, with hyphens: `no-json`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Schema => "schema",
            Self::Syntax => "syntax",
            Self::Violation => "violation",
            Self::Ambiguous => "ambiguous",
            Self::Cut => "cut",
            Self::NoJson => "no-json",
            Self::Looping => "looping",
            Self::Limit => "limit",
            Self::NoCompletion => "no-completion",
            Self::Unfinished => "unfinished",
            Self::Absent => "absent",
            Self::WrongType => "wrong-type",
            Self::Wire => "wire",
            Self::Request => "request",
        }
    }
}

/// A byte of the input. Lines and columns count from 1, and columns count bytes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Place {
    pub(crate) offset: usize,
    pub(crate) line: usize,
    pub(crate) column: usize,
}

impl Error {
    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        let message = message.into();
        let pointer = String::new();
        Self(Box::new(Details {
            kind,
            message,
            place: None,
            pointer,
            schema_location: None,
            keyword: None,
            mismatch: None,
        }))
    }

    /// Reads an error back from what `Serialize` wrote.
    pub(crate) fn from_fields(fields: &Value) -> Option<Self> {
        use ErrorKind::*;
        let text = |name: &str| fields[name].as_str().map(str::to_owned);
        let number = |name: &str| usize::try_from(fields[name].as_u64()?).ok();
        let place = || Some(Place { offset: number("offset")?, line: number("line")?, column: number("column")? });
        let kinds = [
            Schema,
            Syntax,
            Violation,
            Ambiguous,
            Cut,
            NoJson,
            Looping,
            Limit,
            NoCompletion,
            Unfinished,
            Absent,
            WrongType,
            Wire,
            Request,
        ];
        Some(Self(Box::new(Details {
            kind: kinds.into_iter().find(|kind| fields["kind"] == kind.as_str())?,
            message: text("message")?,
            place: place(),
            pointer: text("pointer")?,
            schema_location: text("schema_location"),
            keyword: text("keyword").map(Cow::Owned),
            mismatch: text("expected").zip(text("found")),
        })))
    }

    /// Sets the fields that the message puts into words.
    pub(crate) fn with_mismatch(mut self, expected: impl Into<String>, found: impl Into<String>) -> Self {
        self.0.mismatch = Some((expected.into(), found.into()));
        self
    }

    /// Adds a remark to the message.
    pub(crate) fn with_remark(mut self, remark: impl fmt::Display) -> Self {
        self.0.message = format!("{}; {remark}", self.0.message);
        self
    }

    pub(crate) fn with_keyword(mut self, keyword: Option<&'static str>) -> Self {
        self.0.keyword = keyword.map(Cow::Borrowed);
        self
    }

    pub(crate) fn at(mut self, place: Place) -> Self {
        self.0.place = Some(place);
        self
    }

    pub(crate) fn with_pointer(mut self, pointer: impl fmt::Display) -> Self {
        self.0.pointer = pointer.to_string();
        self
    }

    pub(crate) fn with_schema_location(mut self, location: String) -> Self {
        self.0.schema_location = Some(location);
        self
    }

    /// What kind of error this is.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The cause alone, without the place.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The offset in bytes of the offending token, for an error in the input.
    pub fn offset(&self) -> Option<usize> {
        self.0.place.map(|place| place.offset)
    }

    /// The line of [`offset`](Self::offset), from 1.
    pub fn line(&self) -> Option<usize> {
        self.0.place.map(|place| place.line)
    }

    /// The column of [`offset`](Self::offset), in bytes from 1.
    pub fn column(&self) -> Option<usize> {
        self.0.place.map(|place| place.column)
    }

    /// The JSON Pointer of the value concerned: empty for the root, or where there is none.
    pub fn pointer(&self) -> &str {
        &self.0.pointer
    }

    /// Where in the schema the keyword concerned stands, such as `#/properties/score/maximum`.
    pub fn schema_location(&self) -> Option<&str> {
        self.0.schema_location.as_deref()
    }

    /// The schema keyword that was violated or is malformed, such as `maximum`. A `false` subschema has none of its
    /// own, so it gives the one that it stands under, such as `additionalProperties`.
    pub fn keyword(&self) -> Option<&str> {
        self.0.keyword.as_deref()
    }

    /// What would have been accepted, in words: `a number of at most 5`. Every violation has it.
    pub fn expected(&self) -> Option<&str> {
        self.0.mismatch.as_ref().map(|(expected, _)| expected.as_str())
    }

    /// What stood there instead, in words or as escaped and shortened JSON. Every violation has it.
    pub fn found(&self) -> Option<&str> {
        self.0.mismatch.as_ref().map(|(_, found)| found.as_str())
    }
}

impl Serialize for Error {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let texts = [
            ("kind", Some(self.kind().as_str())),
            ("message", Some(self.message())),
            ("pointer", Some(self.pointer())),
            ("keyword", self.keyword()),
            ("expected", self.expected()),
            ("found", self.found()),
            ("schema_location", self.schema_location()),
        ];
        let numbers = [("offset", self.offset()), ("line", self.line()), ("column", self.column())];
        let texts = texts.into_iter().filter_map(|(name, text)| Some((name, text?)));
        let numbers = numbers.into_iter().filter_map(|(name, number)| Some((name, number?)));
        let mut map = serializer.serialize_map(Some(texts.clone().count() + numbers.clone().count()))?;
        texts.into_iter().try_for_each(|(name, text)| map.serialize_entry(name, text))?;
        numbers.into_iter().try_for_each(|(name, number)| map.serialize_entry(name, &number))?;
        map.end()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { message, place, pointer, schema_location, .. } = &*self.0;
        if !pointer.is_empty() {
            write!(f, "{}: ", Excerpt(pointer, 200))?;
        }
        f.write_str(message)?;
        match (place, schema_location.as_ref().map(|location| Excerpt(location, 200))) {
            (Some(Place { line, column, .. }), Some(schema)) => {
                write!(f, " (line {line}, column {column}; schema {schema})")
            }
            (Some(Place { line, column, .. }), None) => write!(f, " (line {line}, column {column})"),
            (None, Some(schema)) => write!(f, " (schema {schema})"),
            (None, None) => Ok(()),
        }
    }
}

impl std::error::Error for Error {}

/// Foreign text for a message: at most so many characters, with those that a terminal would act on escaped.
pub(crate) struct Excerpt<'a>(pub(crate) &'a str, pub(crate) usize);

impl fmt::Display for Excerpt<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut characters = self.0.chars();
        for character in characters.by_ref().take(self.1) {
            match character {
                '"' | '\'' | '\\' => write!(f, "{character}")?,
                _ => write!(f, "{}", character.escape_debug())?,
            }
        }
        f.write_str(if characters.next().is_some() { "..." } else { "" })
    }
}
