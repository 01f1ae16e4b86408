//! A conversation in the chat dialect, whose replies a test writes out.

use json_sofar::{FollowUp, Reply, ReplyOptions, Report, Server, Way};
use serde_json::{Value, json};

use super::servers::{Listener, request};

pub(crate) fn grade() -> Value {
    let issue = json!({"type": "object", "properties": {"line": {"type": "integer"}}, "required": ["line"]});
    json!({
        "type": "object",
        "properties": {
            "score": {"type": "integer", "maximum": 5},
            "issues": {"type": "array", "items": issue},
            "verdict": {"enum": ["pass", "fail"]},
        },
        "required": ["score", "issues", "verdict"],
        "additionalProperties": false,
    })
}

pub(crate) struct Chat {
    pub(crate) first: Value,
    pub(crate) reply: Reply,
    pub(crate) listener: Listener,
}

impl Chat {
    pub(crate) fn new(schema: &Value, server: Server) -> Self {
        Self::of(request(json_sofar::Dialect::OpenAiChat, schema), Reply::options().server(server))
    }

    pub(crate) fn of(first: Value, options: ReplyOptions) -> Self {
        Self { reply: options.request(&first).build().unwrap(), first, listener: Listener::default() }
    }

    /// The model writes `text`. If it stops for length, that is at the first request's limit.
    pub(crate) fn says(&mut self, text: &str, finish_reason: &str) -> Report {
        let tokens = if finish_reason == "length" { 1000 } else { 10 };
        let choice = json!({"message": {"role": "assistant", "content": text}, "finish_reason": finish_reason});
        self.gets(&json!({"choices": [choice], "usage": {"completion_tokens": tokens}}).to_string())
    }

    pub(crate) fn gets(&mut self, body: &str) -> Report {
        _ = self.reply.push_with(body, |part, event| self.listener.hear(part, event));
        let report = self.reply.finish_with(|part, event| self.listener.hear(part, event));
        self.listener.check(self.reply.content());
        assert_eq!(report.to_string(), self.reply.finish().to_string());
        report
    }

    #[track_caller]
    pub(crate) fn follows(&mut self, way: Way) -> FollowUp {
        let follow_up = self.reply.follow_up(&self.first).expect("there is a follow-up");
        assert_eq!(follow_up.way(), way, "{}", follow_up.reason());
        let shown = self.shown();
        self.reply.resume(&follow_up);
        assert_eq!(self.shown(), shown, "what had arrived stays until the next reply comes");
        follow_up
    }

    pub(crate) fn has_follow_up(&self) -> bool {
        self.reply.follow_up(&self.first).is_some()
    }

    pub(crate) fn shown(&self) -> String {
        self.reply.content().view().map(|view| view.to_string()).unwrap_or_default()
    }
}

#[track_caller]
pub(crate) fn value(report: &Report) -> String {
    assert_eq!(report.outcome(), json_sofar::Outcome::Complete, "{report}");
    report.content().value().unwrap().to_string()
}

pub(crate) fn last_words(follow_up: &FollowUp) -> &str {
    follow_up.request()["messages"].as_array().unwrap().last().unwrap()["content"].as_str().unwrap()
}
