//! What became of a reply.

use std::borrow::Cow;

use serde::de::DeserializeOwned;

use super::cause::{Cause, Outcome};
use crate::provider::Dialect;
use crate::{Completion, Error, ErrorKind, Mark, Note, View};

/// What became of a reply, from [`Reply::finish`](super::Reply::finish).
///
/// `Display` writes it as JSON with every number spelled as the model spelled it. `Serialize`
/// gives the same fields, with numbers passed through `u64`, `i64` or `f64`.
///
/// An agent runs a call only if it arrived whole:
///
/// ```
/// use json_sofar::{Cause, Reply, Schema};
///
/// let mut reply = Reply::new(&Schema::any());
/// reply.push(r#"{"type": "message", "stop_reason": "max_tokens", "content": [
///     {"type": "tool_use", "id": "a", "name": "count_rows", "input": {"table": "orders"}},
///     {"type": "tool_use", "id": "b", "name": "delete_rows", "input": {"table": "orders"}}]}"#)?;
/// let report = reply.finish();
/// assert_eq!(report.cause(), Some(Cause::TokenLimit));
///
/// // The second call looks whole, but only because the provider closed it.
/// let whole: Vec<_> = report.calls().iter().filter(|call| call.value().is_ok()).map(|call| call.name()).collect();
/// assert_eq!(whole, [Some("count_rows")]);
/// # Ok::<(), json_sofar::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Report {
    pub(super) outcome: Outcome,
    pub(super) cause: Option<Cause>,
    pub(super) message: Cow<'static, str>,
    pub(super) dialect: Option<Dialect>,
    pub(super) finish_reason: Option<String>,
    pub(super) output_tokens: Option<u64>,
    pub(super) tokens_asked: Option<u64>,
    pub(super) error: Option<Error>,
    pub(super) content: PartReport,
    pub(super) calls: Vec<PartReport>,
}

impl Report {
    /// The worst outcome of the parts. It is at best `Cut` if more may have followed them.
    pub fn outcome(&self) -> Outcome {
        self.outcome
    }

    /// Why the reply stopped, unless it is complete or nothing stopped it.
    pub fn cause(&self) -> Option<Cause> {
        self.cause
    }

    /// One line for a person: what happened, where, and what to change. Foreign text in it is escaped and shortened.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// `None` for model text, for deltas, and for a body that does not show its dialect, as most errors do not.
    pub fn dialect(&self) -> Option<Dialect> {
        self.dialect
    }

    /// The finish reason as the provider sent it.
    pub fn finish_reason(&self) -> Option<&str> {
        self.finish_reason.as_deref()
    }

    /// The output tokens as the provider counted them.
    pub fn output_tokens(&self) -> Option<u64> {
        self.output_tokens
    }

    /// The token limit that was asked for; of several, the lowest.
    pub fn tokens_asked(&self) -> Option<u64> {
        self.tokens_asked
    }

    /// Why the body was not read to its end: it is unreadable, it passed a limit, or the model was in a loop.
    pub fn error(&self) -> Option<&Error> {
        self.error.as_ref()
    }

    /// The answer. Beside calls it is usually prose or empty, which is no fault of the reply.
    pub fn content(&self) -> &PartReport {
        &self.content
    }

    /// Every tool call that began, whole or not, in order.
    pub fn calls(&self) -> &[PartReport] {
        &self.calls
    }

    /// The parts that the outcome rests on: the content, unless it is mere prose beside calls, and then the calls.
    pub fn parts(&self) -> impl Iterator<Item = &PartReport> + Clone {
        let counts = self.calls.is_empty() || self.content.outcome != Outcome::NoJson;
        counts.then_some(&self.content).into_iter().chain(&self.calls)
    }
}

/// What became of the content, or of one tool call.
#[derive(Debug, Clone)]
pub struct PartReport {
    pub(super) is_call: bool,
    pub(super) id: Option<String>,
    pub(super) name: Option<String>,
    pub(super) text: String,
    pub(super) outcome: Outcome,
    pub(super) completion: Option<Completion<'static>>,
    pub(super) notes: Vec<Note>,
    pub(super) error: Option<Error>,
}

impl PartReport {
    /// A call's id, if the provider gave one.
    pub fn id(&self) -> Option<&str> {
        self.id.as_deref()
    }

    /// A call's tool. A complete call always has one.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// The model's text as sent, without a prefill. Bytes that are not UTF-8 show as U+FFFD.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// What became of this part.
    pub fn outcome(&self) -> Outcome {
        self.outcome
    }

    /// The value, only if the model finished it and it satisfies its schema.
    pub fn value(&self) -> Result<View<'_>, Error> {
        match (&self.error, &self.completion) {
            (None, Some(whole)) => Ok(whole.view()),
            (error, _) => Err(error.clone().unwrap_or_else(|| Error::new(ErrorKind::Absent, "there is no value"))),
        }
    }

    /// The [`value`](Self::value) as a Rust type.
    pub fn deserialize<T: DeserializeOwned>(&self) -> Result<T, Error> {
        self.value()?.deserialize()
    }

    /// The whole value, or for a cut part a valid one with marks. `None` for other outcomes, and where none was found.
    pub fn completion(&self) -> Option<&Completion<'static>> {
        self.completion.as_ref()
    }

    /// What in the completion did not arrive whole.
    pub fn marks(&self) -> &[Mark] {
        self.completion.as_ref().map_or(&[], Completion::marks)
    }

    /// The slips that were mended.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    /// Why the part is not complete.
    pub fn error(&self) -> Option<&Error> {
        self.error.as_ref()
    }
}
