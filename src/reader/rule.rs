//! Rules: further schemas, which are decided rather than enforced.

use super::token::Token;
use crate::check::Checker;
use crate::schema::{NodeId, Schema, Verdict};
use crate::tape::Tape;

/// The handle of a rule; see [`Parser::rule`](crate::Parser::rule).
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Rule(pub(crate) usize);

/// What the model's bytes so far say of a [`Rule`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Decision {
    /// It may still go either way.
    Pending,
    /// Every continuation satisfies it.
    Accept,
    /// No continuation does.
    Reject,
}

/// One rule at work on one value.
#[derive(Debug, Clone)]
pub(super) struct RuleCheck {
    schema: Schema,
    checker: Checker,
}

impl RuleCheck {
    pub(super) fn new(schema: &Schema) -> Self {
        Self { schema: schema.clone(), checker: Checker::new(NodeId::ROOT, true) }
    }

    pub(super) fn schema(&self) -> &Schema {
        &self.schema
    }

    pub(super) fn restart(&mut self) {
        self.checker.restart();
    }

    #[inline]
    pub(super) fn is_pending(&self) -> bool {
        self.checker.verdict() == Verdict::Pending
    }

    /// Returns whether the token has decided it.
    #[inline]
    pub(super) fn follow(&mut self, token: Token, tape: &Tape) -> bool {
        if !self.is_pending() {
            return false;
        }
        token.check(&mut self.checker, self.schema.table(), tape);
        if self.is_pending() {
            token.admit(&mut self.checker, self.schema.table(), tape);
        }
        !self.is_pending()
    }

    pub(super) fn decision(&self) -> Decision {
        match self.checker.verdict() {
            Verdict::Pending => Decision::Pending,
            Verdict::Pass => Decision::Accept,
            Verdict::Fail => Decision::Reject,
        }
    }
}
