//! What became of a reply.

use std::borrow::Cow;

use serde::de::DeserializeOwned;

use super::cause::{Cause, Outcome};
use super::round::Round;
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
    pub(super) id: Option<String>,
    pub(super) custom_id: Option<String>,
    pub(super) model: Option<String>,
    pub(super) finish_reason: Option<String>,
    pub(super) output_tokens: Option<u64>,
    pub(super) tokens_asked: Option<u64>,
    pub(super) error: Option<Error>,
    pub(super) content: PartReport,
    pub(super) calls: Vec<PartReport>,
    pub(super) rounds: Vec<Round>,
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

    /// The provider's id of the reply.
    pub fn id(&self) -> Option<&str> {
        self.id.as_deref()
    }

    /// The id of the Batch row that held the reply: its `custom_id`, `key` or `recordId`.
    pub fn custom_id(&self) -> Option<&str> {
        self.custom_id.as_deref()
    }

    /// The model that the body names, else the one that the request names.
    pub fn model(&self) -> Option<&str> {
        self.model.as_deref()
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

    /// Every tool call that began and was not withdrawn, whole or not, in order.
    pub fn calls(&self) -> &[PartReport] {
        &self.calls
    }

    /// Each request and what came of it, the first included. It is empty unless the reply was
    /// [resumed](super::Reply::resume).
    pub fn rounds(&self) -> &[Round] {
        &self.rounds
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
    pub(super) position: Option<usize>,
    pub(super) id: Option<String>,
    pub(super) name: Option<String>,
    pub(super) namespace: Option<String>,
    pub(super) text: String,
    pub(super) outcome: Outcome,
    pub(super) completion: Option<Completion<'static>>,
    pub(super) salvage: Option<Completion<'static>>,
    pub(super) violations: Vec<Error>,
    pub(super) notes: Vec<Note>,
    pub(super) error: Option<Error>,
}

impl PartReport {
    /// Makes it invalid for a reason that leaves none of its text to be trusted.
    pub(super) fn refuse(&mut self, error: Error) {
        self.violations = (error.kind() == ErrorKind::Violation).then(|| error.clone()).into_iter().collect();
        (self.outcome, self.completion, self.salvage, self.error) = (Outcome::Invalid, None, None, Some(error));
    }

    /// A call's place in [`Reply::calls`](crate::Reply::calls), which its events have too. `None` for the content.
    pub fn position(&self) -> Option<usize> {
        self.position
    }

    /// A call's id, if the provider gave one.
    pub fn id(&self) -> Option<&str> {
        self.id.as_deref()
    }

    /// A call's tool. A complete call always has one.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// The namespace or the toolset that a call's tool is in, where the provider has those.
    pub fn namespace(&self) -> Option<&str> {
        self.namespace.as_deref()
    }

    /// The model's text as sent, without a prefill. After a follow-up it is the text of the whole answer.
    /// Bytes that are not UTF-8 show as U+FFFD.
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
    /// After a follow-up whose answer cannot be used, that of the cut content before it stays, whatever the outcome.
    pub fn completion(&self) -> Option<&Completion<'static>> {
        self.completion.as_ref()
    }

    /// For an invalid part, a completion of what came before the error. Its [`get`](Completion::get) gives only what
    /// arrived whole, and all else is marked. `None` for other outcomes, and where it is unclear which value is meant.
    /// After a follow-up whose answer cannot be used, it is the completion from before that round.
    ///
    /// ```
    /// use json_sofar::{Reply, Schema, Source};
    /// use serde_json::json;
    ///
    /// let schema = Schema::new(&json!({"properties": {"verdict": {"enum": ["pass", "fail"]}}}))?;
    /// let mut reply = Reply::options().schema(&schema).source(Source::Text).build()?;
    /// reply.push(r#"{"score": 4, "verdict": "maybe"}"#)?;
    /// let report = reply.finish();
    /// assert!(report.content().value().is_err());
    /// assert_eq!(report.content().salvage().unwrap().get::<u8>("/score")?, 4);
    /// # Ok::<(), json_sofar::Error>(())
    /// ```
    pub fn salvage(&self) -> Option<&Completion<'static>> {
        self.salvage.as_ref()
    }

    /// Every way in which the part breaks its schema, in the order of the text, up to about 10,000.
    pub fn violations(&self) -> &[Error] {
        &self.violations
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
