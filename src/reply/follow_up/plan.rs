//! The next request, with all that reading its answer needs.

use std::sync::Arc;

use serde_json::Value;

use super::finished::Finished;
use super::order::in_order_of;
use crate::reply::round::Way;

/// The next request after a reply that was cut or invalid, from [`Reply::follow_up`](crate::Reply::follow_up).
#[derive(Debug, Clone)]
pub struct FollowUp {
    pub(super) request: Value,
    pub(super) way: Way,
    pub(super) reason: String,
    pub(super) start: Start,
    pub(super) memory: Memory,
}

/// What the next answer builds on.
#[derive(Debug, Clone)]
pub(super) enum Start {
    Text(String),
    Finished(Arc<Finished>),
    Nothing,
}

/// What the rounds so far have shown. Each follow-up is made from the first request and this.
#[derive(Debug, Clone, Default)]
pub(super) struct Memory {
    pub(super) dropped_stops: Vec<String>,
    /// The token limit, if it is not to be left as it was.
    pub(super) limit: Option<u64>,
    pub(super) renames_limit: bool,
    /// The messages that corrections have added to the conversation.
    pub(super) corrections: Vec<Value>,
    /// A continuation has failed, or the text is no longer the model's own.
    pub(super) cannot_continue: bool,
    /// The size of the largest value that any round has ended with.
    pub(super) furthest: usize,
    /// How many rounds since then have got no further.
    pub(super) stalls: usize,
}

impl FollowUp {
    /// The body to send, to the same URL as the first request.
    pub fn request(&self) -> &Value {
        &self.request
    }

    /// The [`request`](Self::request) as JSON text, in the order that its members have in the first request's text.
    ///
    /// Use this if you sent that text and not a `Value`. A server's grammar follows the order of a schema's
    /// `properties`, and a `Value` sorts its keys unless `serde_json` has the feature `preserve_order`.
    pub fn request_text(&self, first_request_text: &str) -> String {
        in_order_of(first_request_text, &self.request)
    }

    /// How it gets to a whole answer.
    pub fn way(&self) -> Way {
        self.way
    }

    /// One line for a person: what became of the reply, and what this request does about it.
    pub fn reason(&self) -> &str {
        &self.reason
    }
}
