//! The methods of [`Reply`] for follow-ups.

use std::sync::Arc;

use serde_json::Value;

use super::choice::Choice;
use super::plan::{FollowUp, Memory, Start};
use super::reading::Reading;
use super::resumed::{Resumed, size};
use super::turn::{ToolTurn, turn_of};
use crate::ErrorKind;
use crate::provider::NextRequest;
use crate::reply::asked::Asked;
use crate::reply::assembly::Assembly;
use crate::reply::cause::{Cause, Outcome};
use crate::reply::input::Source;
use crate::reply::reader::Reply;
use crate::reply::report::Report;
use crate::reply::round::Way;

/// There is no follow-up after this many rounds that got no further.
const MAX_STALLS: usize = 2;

impl Reply {
    /// The request that gets a whole answer, after [`finish`](Self::finish). Give it the first request in every round.
    ///
    /// It is `None` if the reply is complete, or if nothing can help: after a filter, a refusal, a provider's error or
    /// a full context window, and after two rounds that got no further. It is `None` too if any call is whole, since
    /// that must be run first; see [`tool_turn`](Self::tool_turn).
    ///
    /// ```
    /// use json_sofar::{Reply, Way};
    /// use serde_json::json;
    ///
    /// let request = json!({"messages": [{"role": "user", "content": "Grade this as JSON: 2 + 2 = 5"}]});
    /// let body = |text, reason| json!({"choices": [{"message": {"content": text}, "finish_reason": reason}]});
    /// let mut reply = Reply::options().request(&request).build()?;
    /// reply.push(body(r#"{"score": 0, "why": "It is"#, "length").to_string())?;
    /// reply.finish();
    ///
    /// let follow_up = reply.follow_up(&request).unwrap();
    /// assert_eq!(follow_up.way(), Way::Rest);
    /// reply.resume(&follow_up);
    /// // The answer to `follow_up.request()`:
    /// reply.push(body(r#"{"why": "It is 4."}"#, "stop").to_string())?;
    /// assert_eq!(reply.finish().content().value()?.to_string(), r#"{"score":0,"why":"It is 4."}"#);
    /// # Ok::<(), json_sofar::Error>(())
    /// ```
    pub fn follow_up(&self, first_request: &Value) -> Option<FollowUp> {
        let report = self.report().filter(|report| self.can_be_helped(report))?;
        let memory = match &self.resumed {
            Some(resumed) => resumed.memory.clone(),
            None => Memory { furthest: size(&self.assembly), ..Memory::default() },
        };
        let first = NextRequest::new(first_request, self.dialect(), self.server())?;
        let cause = match report.rounds() {
            // After a continuation that failed, the limit that called for it is still too low.
            [.., cut, failed] if failed.way() == Some(Way::Continue) && failed.cause().is_none() => {
                cut.cause().filter(|&cause| cause == Cause::TokenLimit)
            }
            _ => report.cause(),
        };
        let choice = Choice { reply: self, report: &report, request: first_request, first, memory, cause };
        (choice.memory.stalls < MAX_STALLS).then(|| choice.make())
    }

    /// Makes ready to read the answer to `follow_up`, which goes in as the first body did.
    ///
    /// The content, its rules and its events go on, and what has arrived stays until the answer replaces or extends
    /// it. Any [`Restart`](crate::Event::Restart) comes with a later push. [`calls`](Self::calls) begins anew.
    pub fn resume(&mut self, follow_up: &FollowUp) {
        let (report, earlier) = (self.finish(), &self.assembly);
        let mut asked = Asked::default();
        (asked.server, asked.own_tools) = (self.server(), earlier.asked.own_tools.clone());
        asked.cache = earlier.asked.cache.clone();
        asked.read(|request| request.read(&follow_up.request));
        if let Start::Text(text) = &follow_up.start {
            asked.request.prefill.clone_from(text);
        }
        let mut setup = self.setup;
        if matches!(setup.source, Source::Auto | Source::Live) {
            // A piece of an answer would show less well than the first body did what it is.
            setup.source = if earlier.ending.is_bare_text { Source::Text } else { Source::Provider };
        }
        let mut assembly =
            Assembly::new(earlier.schema.as_ref(), Arc::new(asked), earlier.content.options, setup.text_calls);
        let resumed = Resumed::new(follow_up, earlier, report, &mut assembly);
        *self = Self::from_parts(setup, assembly);
        self.resumed = Some(Box::new(resumed));
    }

    /// A reply with tool calls as it goes into the conversation, after [`finish`](Self::finish): the assistant's turn,
    /// and the result to send for each call that must not be run. `None` if it has no calls.
    pub fn tool_turn(&self, first_request: &Value) -> Option<ToolTurn> {
        let report = self.report().filter(|report| !report.calls().is_empty())?;
        let messages = NextRequest::new(first_request, self.dialect(), self.server())?.messages();
        Some(ToolTurn::new(turn_of(self, &Reading::of(&self.assembly).text, first_request), &report, messages))
    }

    fn can_be_helped(&self, report: &Report) -> bool {
        let mut errors = report.parts().filter_map(|part| part.error()).chain(report.error());
        !matches!(report.outcome(), Outcome::Complete | Outcome::Failed)
            && !matches!(report.cause(), Some(Cause::Filtered | Cause::Refused | Cause::ProviderError))
            && !self.assembly.ending.is_context_full()
            && report.calls().iter().all(|call| call.outcome() != Outcome::Complete)
            // These are about the caller's own limits and schemas.
            && !errors.any(|error| matches!(error.kind(), ErrorKind::Limit | ErrorKind::Schema))
    }
}
