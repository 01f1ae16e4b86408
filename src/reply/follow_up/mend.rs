//! Changes the settings that caused a cut.

use std::fmt::Write;

use super::plan::Memory;
use crate::base::error::Excerpt;
use crate::provider::NextRequest;
use crate::reply::cause::Cause;
use crate::reply::reader::Reply;

/// The least limit that is sent where the request had none, and a default of the server's was reached.
const LEAST_NEW_LIMIT: u64 = 1024;

impl Memory {
    /// Notes what `cause` calls for, and says so in `reason`. A limit that was reached is doubled only if `doubles`.
    pub(super) fn mend(&mut self, cause: Cause, doubles: bool, reply: &Reply, next: &NextRequest, reason: &mut String) {
        let used = reply.assembly.ending.tokens_used();
        let asked = next.first.token_limits.iter().chain(reply.assembly.asked.lowest_limit());
        let limit = self.limit.or(asked.map(|limit| limit.tokens).min());
        let is_hidden = cause == Cause::HiddenLimit
            || cause == Cause::ReasoningLimit && limit.zip(used).is_some_and(|(limit, used)| used < limit - limit / 10);
        match cause {
            Cause::StopSequence => {
                for stop in suspected_stops(reply, &next.first.stops) {
                    _ = write!(reason, " It drops the stop sequence \"{}\".", Excerpt(stop, 40));
                    self.dropped_stops.push(stop.clone());
                }
            }
            _ if is_hidden => {
                let limit = limit.unwrap_or(used.unwrap_or(0).saturating_mul(2).max(LEAST_NEW_LIMIT));
                (self.limit, self.renames_limit) = (Some(limit), true);
                let name = next.limit_name();
                _ = match next.first.token_limits.as_slice() {
                    [sent] if sent.name.as_deref() == Some(name) => write!(reason, " The server's own limit stays."),
                    _ => write!(reason, " It sends a limit of {limit} tokens as `{name}`."),
                };
            }
            Cause::TokenLimit | Cause::ReasoningLimit if doubles => {
                self.limit = limit.or(used).map(|limit| limit.saturating_mul(2));
                self.limit.inspect(|limit| _ = write!(reason, " It doubles the token limit to {limit}."));
            }
            _ => {}
        }
    }

    /// Makes every change that any round has called for.
    pub(super) fn apply(&self, next: &mut NextRequest) {
        next.drop_stops(&self.dropped_stops);
        if let Some(tokens) = self.limit {
            next.set_limit(tokens, self.renames_limit);
        }
    }
}

/// The stop sequence that the provider named, else those that fit where the JSON stopped, else all.
fn suspected_stops<'a>(reply: &Reply, stops: &'a [String]) -> Vec<&'a String> {
    let last = reply.assembly.calls.standing().next_back().map_or(reply.content(), |call| call.parser());
    let fitting = reply.closing.as_ref().and_then(|closing| closing.fitting_stop.as_ref());
    let is_named = |stop: &String| reply.assembly.ending.stop_sequence.as_ref() == Some(stop);
    let fits = |stop: &String| fitting == Some(stop) || last.could_continue(stop);
    let tests: [&dyn Fn(&String) -> bool; 3] = [&is_named, &fits, &|_| true];
    let mut suspects = tests.iter().map(|test| stops.iter().filter(|stop| test(stop)).collect::<Vec<_>>());
    suspects.find(|stops| !stops.is_empty()).unwrap_or_default()
}
