//! A reply as the assistant's turn in the next request.

use serde_json::Value;

use super::wording;
use crate::provider::{Messages, Turn, TurnCall};
use crate::reply::cause::Outcome;
use crate::reply::reader::Reply;
use crate::reply::report::{PartReport, Report};

/// A reply with tool calls as it goes into the conversation, from [`Reply::tool_turn`](crate::Reply::tool_turn).
#[derive(Debug, Clone)]
pub struct ToolTurn {
    pub(super) messages: Vec<Value>,
    pub(super) results: Vec<Option<Value>>,
}

impl ToolTurn {
    /// `turn` has the reply's text and reasoning. This adds its calls.
    pub(super) fn new(mut turn: Turn<'_>, report: &Report, messages: &Messages) -> Self {
        turn.calls = report.calls().iter().map(in_history).collect();
        let calls = turn.calls.iter().zip(report.calls());
        let results = calls.map(|(call, part)| {
            let text = match part.outcome() {
                Outcome::Complete => return None,
                Outcome::Cut => wording::CUT_CALL.to_owned(),
                _ => wording::refuse_call(part),
            };
            Some((messages.tool_error)(call, &text))
        });
        Self { results: results.collect(), messages: (messages.assistant)(&turn) }
    }

    /// The assistant's turn in the dialect's form, with its reasoning and signatures. Arguments that were cut, or are
    /// not JSON, stand as `{}`, since servers refuse a history with anything else.
    pub fn messages(&self) -> &[Value] {
        &self.messages
    }

    /// One entry for each of [`Report::calls`]. It is `None` for a whole call, which you run. For any other it is the
    /// tool result to send beside yours: a message, block or part, as the dialect has it.
    pub fn results(&self) -> &[Option<Value>] {
        &self.results
    }
}

/// The reasoning and the signatures of the latest body, with `text` as what the assistant said.
pub(super) fn turn_of<'a>(reply: &'a Reply, text: &'a str, request: &'a Value) -> Turn<'a> {
    Turn {
        text,
        calls: Vec::new(),
        reasoning: &reply.assembly.reasoning,
        kept: &reply.assembly.kept,
        id: reply.input.origin().id.as_deref(),
        finish_reason: reply.assembly.ending.reason.as_deref(),
        server: reply.server(),
        request: Some(request),
    }
}

fn in_history(call: &PartReport) -> TurnCall {
    let written = match call.outcome() {
        Outcome::Cut => None,
        _ => Some(call.value().map_or_else(|_| call.text().to_owned(), |value| value.to_string())),
    };
    let is_object = |text: &String| serde_json::from_str::<Value>(text).is_ok_and(|value| value.is_object());
    TurnCall {
        position: call.position().unwrap_or(0),
        namespace: call.namespace().map(str::to_owned),
        given_id: call.id().map(str::to_owned),
        name: call.name().unwrap_or("unnamed").to_owned(),
        arguments: written.filter(is_object).unwrap_or_else(|| "{}".to_owned()),
    }
}
