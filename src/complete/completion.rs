//! The valid value at a cutoff, as users hold it.

use std::borrow::Cow;
use std::fmt;
use std::sync::OnceLock;

use serde::{Deserialize, Serialize, Serializer};
use serde_json::Value;

use super::mark::Mark;
use super::mark::marks;
use crate::base::error::{Error, ErrorKind};
use crate::base::mark_kind::MarkKind;
use crate::tape::{Patch, Tape, View};

/// A value that satisfies the schema and holds all that had arrived, with a [`Mark`] on whatever did not arrive whole.
///
/// It borrows its parser, and copies nothing of what has arrived. `Display` writes JSON that keeps the
/// spelling of numbers; `{:#}` indents it.
///
/// ```
/// use json_sofar::{ErrorKind, MarkKind, Parser, Schema};
/// use serde_json::json;
///
/// let schema = Schema::new(&json!({"required": ["score", "verdict"], "properties": {"verdict": {"enum": ["pass", "fail"]}}}))?;
/// let mut parser = Parser::new(&schema);
/// parser.push(r#"{"score": 4.2, "reason": "The answer is wr"#)?;
///
/// let stop = parser.complete()?;
/// assert_eq!(stop.to_string(), r#"{"score":4.2,"reason":"The answer is wr","verdict":"fail"}"#);
/// let marks: Vec<_> = stop.marks().iter().map(|mark| (mark.pointer(), mark.kind())).collect();
/// assert_eq!(marks, [("", MarkKind::Cut), ("/reason", MarkKind::Cut), ("/verdict", MarkKind::Invented)]);
/// assert_eq!(stop.get::<f64>("/score")?, 4.2);
/// assert_eq!(stop.get::<&str>("/verdict").unwrap_err().kind(), ErrorKind::Absent);
/// # Ok::<(), json_sofar::Error>(())
/// ```
#[derive(Clone)]
pub struct Completion<'a> {
    source: Source<'a>,
    /// Whether the last finished child may not be whole, if it is a scalar.
    doubts_last: bool,
    marks: OnceLock<Vec<Mark>>,
    error: Option<Cow<'a, Error>>,
}

#[derive(Clone)]
enum Source<'a> {
    /// What arrived and, unless that is a finished value, the patch that completes it.
    Borrowed(&'a Tape, Option<Patch<'a>>),
    Owned(Box<Tape>),
}

impl<'a> Completion<'a> {
    #[inline]
    pub(super) fn new(tape: &'a Tape, patch: Option<Patch<'a>>, doubts_last: bool) -> Self {
        Self { source: Source::Borrowed(tape, patch), doubts_last, marks: OnceLock::new(), error: None }
    }

    pub(super) fn owned(tape: Box<Tape>, marks: Vec<Mark>, error: Option<Error>) -> Self {
        Self { source: Source::Owned(tape), doubts_last: false, marks: marks.into(), error: error.map(Cow::Owned) }
    }

    #[inline]
    pub(crate) fn after(mut self, error: Option<&'a Error>) -> Self {
        self.error = error.map(Cow::Borrowed);
        self
    }

    /// The marks, in the order in which their values begin. There are none if the model finished the value.
    pub fn marks(&self) -> &[Mark] {
        self.marks.get_or_init(|| match &self.source {
            Source::Borrowed(tape, Some(patch)) => marks(patch, tape, self.doubts_last),
            _ => Vec::new(),
        })
    }

    /// The error that had stopped the parser, if one had. The completion is of what came before it.
    pub fn error(&self) -> Option<&Error> {
        self.error.as_deref()
    }

    /// The whole value, in constant time. Every part of it reads as finished: only the [`marks`](Self::marks) tell what
    /// was.
    #[inline]
    pub fn view(&self) -> View<'_> {
        match &self.source {
            Source::Borrowed(tape, Some(patch)) => tape.patched(patch),
            Source::Borrowed(tape, None) => View::finished(tape, 0),
            Source::Owned(tape) => View::finished(tape, 0),
        }
    }

    /// A copy of the whole value, with what we supplied.
    pub fn to_value(&self) -> Value {
        self.view().to_value()
    }

    /// The value at a JSON Pointer, only if it arrived whole.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::Unfinished`] if it had begun but has a mark on it or in it, [`ErrorKind::Absent`] if it had not
    /// begun, even where the completion supplies it, and [`ErrorKind::WrongType`] if it is no `T`.
    pub fn get<'s, T: Deserialize<'s>>(&'s self, pointer: &str) -> Result<T, Error> {
        let is_under = |inner: &str, outer: &str| {
            inner.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        let bears = |mark: &&Mark| {
            is_under(&mark.pointer, pointer)
                || ((mark.kind != MarkKind::Cut || mark.is_doubted) && is_under(pointer, &mark.pointer))
        };
        let arrived = match &self.source {
            Source::Borrowed(tape, _) => tape.root(),
            Source::Owned(tape) => tape.root(),
        };
        let (kind, message) = match (self.marks().iter().find(bears), arrived.and_then(|root| root.pointer(pointer))) {
            _ if !pointer.is_empty() && !pointer.starts_with('/') => {
                (ErrorKind::Absent, "a JSON Pointer begins with `/`")
            }
            (None, Some(value)) => {
                return value.deserialize().map_err(|error| {
                    let whole = [pointer, error.pointer()].concat();
                    error.with_pointer(whole)
                });
            }
            (Some(mark), _) if mark.is_doubted => (ErrorKind::Unfinished, "what follows the value casts doubt on it"),
            (Some(mark), _) if mark.had_begun => (ErrorKind::Unfinished, "the value was cut before it ended"),
            _ => (ErrorKind::Absent, "the value did not arrive"),
        };
        Err(Error::new(kind, message).with_pointer(pointer))
    }

    /// Reads the whole value into a Rust type, if all that it holds is the model's. Containers and strings may be cut
    /// short; check the [`marks`](Self::marks) where that matters.
    ///
    /// # Errors
    ///
    /// The [`error`](Self::error) that had stopped the parser, since `serde`'s defaults would stand in for what was
    /// refused. [`ErrorKind::Absent`] or [`ErrorKind::Unfinished`] for the first value that we supplied or extended,
    /// for a cut number, and for a cut string where `T` takes only certain strings, as an enum does.
    /// [`ErrorKind::WrongType`] if the value is no `T`.
    pub fn deserialize<'s, T: Deserialize<'s>>(&'s self) -> Result<T, Error> {
        if let Some(error) = self.error() {
            return Err(error.clone());
        }
        let Some(mark) = self.marks().iter().find(|mark| !mark.is_closed_only) else {
            let last_cut = self.marks().iter().rfind(|mark| mark.kind == MarkKind::Cut);
            let cut = last_cut.and_then(|mark| Some((mark, self.view().pointer(&mark.pointer)?)));
            let Some((mark, text)) = cut.filter(|(_, value)| value.as_str().is_some()) else {
                return self.deserialize_filled();
            };
            return self.view().deserialize_with_cut(text)?.ok_or_else(|| {
                let message =
                    "the string was cut, and the type takes only certain strings, so it may have meant another";
                Error::new(ErrorKind::Unfinished, message).with_pointer(&mark.pointer)
            });
        };
        let (kind, fact) =
            if mark.had_begun { (ErrorKind::Unfinished, "was cut") } else { (ErrorKind::Absent, "did not arrive") };
        let message =
            format!("the value {fact}, so what the completion has here ({}) may not be the model's", mark.kind);
        Err(Error::new(kind, message).with_pointer(&mark.pointer))
    }

    /// Reads the whole value into a Rust type, with whatever we supplied.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::WrongType`] if the value is no `T`.
    pub fn deserialize_filled<'s, T: Deserialize<'s>>(&'s self) -> Result<T, Error> {
        self.view().deserialize()
    }

    /// A completion that outlives its parser.
    pub fn into_owned(self) -> Completion<'static> {
        self.marks();
        let tape = match self.source {
            Source::Borrowed(tape, Some(patch)) => Box::new(patch.apply(tape)),
            Source::Borrowed(tape, None) => Box::new(tape.cut_at(0)),
            Source::Owned(tape) => tape,
        };
        let error = self.error.map(|error| Cow::Owned(error.into_owned()));
        Completion { source: Source::Owned(tape), doubts_last: false, marks: self.marks, error }
    }
}

impl fmt::Display for Completion<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.view(), f)
    }
}

impl fmt::Debug for Completion<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let marks: Vec<_> = self.marks().iter().map(ToString::to_string).collect();
        f.debug_struct("Completion")
            .field("value", &self.view())
            .field("marks", &marks)
            .field("error", &self.error)
            .finish()
    }
}

impl Serialize for Completion<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.view().serialize(serializer)
    }
}
