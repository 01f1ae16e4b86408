//! Picks the way to follow up a reply, and writes the request.

use std::sync::Arc;

use serde_json::Value;

use super::finished::Finished;
use super::narrow::narrowed;
use super::order::in_order_of;
use super::plan::{FollowUp, Memory, Start};
use super::reading::Reading;
use super::turn::{ToolTurn, turn_of};
use super::wording;
use crate::provider::NextRequest;
use crate::reply::assembly::Assembly;
use crate::reply::cause::{Cause, Outcome};
use crate::reply::reader::Reply;
use crate::reply::report::Report;
use crate::reply::round::Way;
use crate::reply::text::trial;
use crate::{Error, ErrorKind, Parser, Pick};

pub(super) struct Choice<'a> {
    pub(super) reply: &'a Reply,
    pub(super) report: &'a Report,
    pub(super) request: &'a Value,
    pub(super) first: NextRequest,
    pub(super) memory: Memory,
    /// What the next request must mend.
    pub(super) cause: Option<Cause>,
}

impl Choice<'_> {
    pub(super) fn make(mut self) -> FollowUp {
        let (report, reading) = (self.report, Reading::of(&self.reply.assembly));
        let is_cut = |outcome| outcome == Outcome::Cut;
        // The model cannot correct what went wrong on the way.
        let is_of_wire = |error: &Error| error.kind() == ErrorKind::Wire;
        if !report.calls().is_empty() {
            let is_lost =
                report.calls().iter().any(|call| is_cut(call.outcome()) || call.error().is_some_and(is_of_wire));
            return if is_lost { self.again() } else { self.correct_calls(&reading.text) };
        }
        let outcome = report.content().outcome();
        let has_join_failed = self.last_way() == Some(Way::Continue) && outcome > Outcome::Cut;
        match (outcome, report.cause()) {
            (_, Some(Cause::Looping)) => return self.again(),
            // It is unclear whether the reply repeated the prefill or went on from it, so neither can be built on.
            _ if self.reply.assembly.content.may_be_cut_join => return self.again(),
            _ if report.content().error().is_some_and(is_of_wire) => return self.again(),
            (Outcome::Invalid, _) | (Outcome::NoJson, None) if !has_join_failed => return self.correct(&reading),
            _ => {}
        }
        let is_open = is_cut(outcome) || has_join_failed;
        if let Some((next, text)) = self.by_token(&reading.text).filter(|_| reading.parser.value().is_err()) {
            // A token is good only with the request that it came from, so nothing is mended.
            self.cause = None;
            return self.finish(Way::Continue, next, Start::Text(text));
        }
        if let Some((next, text)) = is_open.then(|| self.by_prefill(&reading.text)).flatten() {
            return self.finish(Way::Continue, next, Start::Text(text));
        }
        match Finished::of(&reading.parser).filter(|_| is_open && self.is_the_answer(&reading.parser)) {
            Some(finished) => self.rest(finished),
            None => self.again(),
        }
    }

    /// Whether an open value is surely the answer. It may be a quotation in a sentence, a call that is written as
    /// content, or a list of our own making.
    fn is_the_answer(&self, parser: &Parser) -> bool {
        let Assembly { asked, schema, content, .. } = &self.reply.assembly;
        !parser.is_tentative() && (schema.is_some() || !asked.has_tools()) && content.options.pick != Pick::All
    }

    fn last_way(&self) -> Option<Way> {
        self.report.rounds().last()?.way()
    }

    /// The first request with the conversation so far, which ends in a message that is not the assistant's.
    fn conversation(&self) -> NextRequest {
        let mut next = self.first.clone();
        // A last message of the assistant's is a prefill, unless it holds an earlier answer.
        let last = next.first.prefill.as_bytes();
        if !last.is_empty() && trial(Parser::options(), None, last, false).value().is_err() {
            next.remove_prefill();
        }
        next.add_messages(&self.memory.corrections);
        next
    }

    /// `text` as the assistant's, and then `words` as the user's.
    fn exchange(&self, text: &str, words: &str) -> Vec<Value> {
        let text = if text.trim().is_empty() { wording::NO_TEXT } else { text };
        let mut turn = turn_of(self.reply, text, self.request);
        if matches!(self.last_way(), Some(Way::Continue | Way::Rest)) {
            // A signature is bound to the messages before it, and those of that round are not sent again.
            (turn.reasoning, turn.kept) = (&[], &[]);
        }
        let messages = self.first.messages();
        (messages.assistant)(&turn).into_iter().chain([(messages.user)(words)]).collect()
    }

    fn by_token(&self, text: &str) -> Option<(NextRequest, String)> {
        let token = (self.first.messages().token)(&turn_of(self.reply, text, self.request));
        let token = token.filter(|_| !self.memory.cannot_continue)?;
        // What came after the token will come again.
        let after_token = self.reply.assembly.content.text.bytes().len().checked_sub(token.content_end)?;
        let text = text.get(..text.len().checked_sub(after_token)?)?.to_owned();
        let mut next = if self.memory.corrections.is_empty() { self.first.clone() } else { self.conversation() };
        next.set_token(token);
        Some((next, text))
    }

    fn by_prefill(&self, text: &str) -> Option<(NextRequest, String)> {
        // After reasoning in a channel of its own, a server may take what follows a prefill for more of it.
        if self.memory.cannot_continue || !self.reply.assembly.reasoning.is_empty() {
            return None;
        }
        // Anthropic refuses white space at the end, and elsewhere the model writes it a second time.
        let text = text.trim_end();
        Some((self.conversation().with_prefill(text)?, text.to_owned()))
    }

    fn rest(mut self, finished: Finished) -> FollowUp {
        let mut next = self.conversation();
        next.add_messages(&self.exchange(&finished.to_json(), &wording::ask_for_rest(&finished)));
        narrow_schema(&mut next, &finished);
        self.memory.cannot_continue = true;
        self.finish(Way::Rest, next, Start::Finished(Arc::new(finished)))
    }

    fn correct(mut self, reading: &Reading) -> FollowUp {
        let Assembly { asked, schema, content, .. } = &self.reply.assembly;
        let exchange = if content.text.has_skipped() {
            self.exchange(&String::from_utf8_lossy(content.text.bytes()), wording::WRITTEN_CALL)
        } else {
            let refused = self.reply.resumed.as_ref().and_then(|resumed| resumed.refused_text.as_ref());
            let words = wording::ask_to_correct(self.report.content(), schema.is_none() && asked.has_tools());
            self.exchange(refused.unwrap_or(&reading.text), &words)
        };
        self.memory.corrections.extend(exchange);
        let next = self.conversation();
        self.finish(Way::Correct, next, Start::Nothing)
    }

    fn correct_calls(mut self, text: &str) -> FollowUp {
        let (turn, messages) = (turn_of(self.reply, text, self.request), self.first.messages());
        let turn = ToolTurn::new(turn, self.report, messages);
        self.memory.corrections.extend(turn.messages);
        self.memory.corrections.extend((messages.tool_results)(turn.results.into_iter().flatten().collect()));
        let next = self.conversation();
        self.finish(Way::Correct, next, Start::Nothing)
    }

    fn again(mut self) -> FollowUp {
        self.memory.corrections.clear();
        let next = self.first.clone();
        self.finish(Way::Again, next, Start::Nothing)
    }

    fn finish(mut self, way: Way, mut next: NextRequest, start: Start) -> FollowUp {
        let mut reason = wording::reason(self.report, way, &start);
        let is_stuck = self.reply.resumed.as_ref().is_some_and(|resumed| resumed.is_stuck);
        let doubles = way == Way::Again || is_stuck && self.last_way() == Some(Way::Rest);
        if let Some(cause) = self.cause {
            self.memory.mend(cause, doubles, self.reply, &next, &mut reason);
        }
        self.memory.apply(&mut next);
        FollowUp { request: next.json, way, reason, start, memory: self.memory }
    }
}

fn narrow_schema(next: &mut NextRequest, finished: &Finished) {
    let takes_empty_schema = next.messages().takes_empty_schema;
    let Some(schema) = next.schema() else { return };
    if let Value::String(text) = schema {
        if let Ok(whole) = serde_json::from_str(text) {
            *text = in_order_of(text, &narrowed(&whole, finished));
        }
        return;
    }
    *schema = narrowed(schema, finished);
    if !takes_empty_schema && finished.is_object() && finished.missing().is_empty() {
        next.remove_schema();
    }
}
