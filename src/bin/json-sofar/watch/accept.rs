//! The rule of `--accept`.

use json_sofar::{CallRule, Decision, Reply, Rule, Schema};

use crate::exit::Exit;

/// One rule on the content and on every call. The first part to decide it gives the verdict.
#[derive(Debug, Clone, Copy)]
pub(super) struct Acceptance {
    content: Rule,
    calls: CallRule,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Verdict {
    Accepted,
    Rejected,
}

impl Acceptance {
    pub(super) fn new(reply: &mut Reply, rule: &Schema) -> Self {
        Self { content: reply.rule(rule), calls: reply.call_rule(None, rule) }
    }

    pub(super) fn verdict(self, reply: &Reply, with_content: bool) -> Option<Verdict> {
        let calls =
            reply.calls().iter().filter(|call| !call.is_withdrawn()).filter_map(|call| call.decision(self.calls));
        with_content.then(|| reply.decision(self.content)).into_iter().chain(calls).find_map(
            |decision| match decision {
                Decision::Accept => Some(Verdict::Accepted),
                Decision::Reject => Some(Verdict::Rejected),
                Decision::Pending => None,
            },
        )
    }
}

impl Verdict {
    pub(super) fn exit(self) -> Exit {
        if self == Self::Accepted { Exit::Success } else { Exit::Rejected }
    }

    pub(super) fn as_str(self) -> &'static str {
        if self == Self::Accepted { "accepted" } else { "rejected" }
    }
}
