//! What the provider said about how the reply ended.

use super::asked::Asked;
use crate::provider::{Stop, stop_of};

/// The most of a provider's message or a refusal that is kept.
const MAX_MESSAGE: usize = 4096;

#[derive(Debug, Clone, Default)]
pub(super) struct Ending {
    /// The input was the model's text alone, so nothing is known of its ending.
    pub(super) is_bare_text: bool,
    pub(super) reason: Option<String>,
    stop: Option<Stop>,
    pub(super) has_marker: bool,
    /// Some servers send text after the finish reason, so that reason does not vouch for a body that broke off in some.
    pub(super) has_lost_text: bool,
    pub(super) stop_sequence: Option<String>,
    pub(super) explanation: Option<String>,
    pub(super) error: Option<String>,
    pub(super) block: Option<String>,
    pub(super) refusal: Vec<u8>,
    pub(super) output_tokens: Option<u64>,
    pub(super) reasoning_tokens: u64,
    pub(super) counts_reasoning_apart: bool,
}

impl Ending {
    /// A reason can come twice. A normal one does not take back another.
    pub(super) fn finish(&mut self, reason: &str) {
        let (stop, is_open) = (stop_of(reason), matches!(self.stop, None | Some(Stop::Normal)));
        if is_open || stop != Stop::Normal {
            self.stop = Some(stop);
            self.reason = Some(reason.to_owned());
        }
        self.reason.get_or_insert_with(|| reason.to_owned());
    }

    /// A gateway may call a cut call finished, and tell the truth only here.
    pub(super) fn native_finish(&mut self, reason: &str) {
        if let stop @ (Stop::Length | Stop::ContextFull) = stop_of(reason) {
            self.stop = Some(stop);
        }
    }

    pub(super) fn refuse(&mut self, text: &[u8]) {
        self.refusal.extend_from_slice(&text[..text.len().min(MAX_MESSAGE - self.refusal.len())]);
    }

    /// How the reply stopped, by the provider's weightiest word on it; `None` if it was dropped.
    pub(super) fn stop(&self) -> Option<Stop> {
        match self.stop {
            _ if self.error.is_some() => Some(Stop::Fault),
            _ if !self.refusal.is_empty() => Some(Stop::Refusal),
            _ if self.block.is_some() => Some(Stop::Filter),
            None | Some(Stop::Normal) if self.has_lost_text => None,
            None | Some(Stop::Normal) if self.stop_sequence.is_some() => Some(Stop::Sequence),
            None => (self.has_marker || self.is_bare_text).then_some(Stop::Normal),
            Some(Stop::ContextFull) => Some(Stop::Length),
            stop => stop,
        }
    }

    /// Whether the finish reason was length, even if an error came with it.
    pub(super) fn stopped_for_length(&self) -> bool {
        matches!(self.stop, Some(Stop::Length | Stop::ContextFull))
    }

    pub(super) fn is_context_full(&self) -> bool {
        self.stop == Some(Stop::ContextFull)
    }

    /// All tokens written, reasoning included. A count of 0 is a server's way of not counting.
    pub(super) fn tokens_used(&self) -> Option<u64> {
        let apart = if self.counts_reasoning_apart { self.reasoning_tokens } else { 0 };
        Some(self.output_tokens.unwrap_or(0).saturating_add(apart)).filter(|&tokens| tokens > 0)
    }

    /// Whether usage equals a limit that was asked for. Not every server counts reasoning against it.
    pub(super) fn used_up_limit(&self, asked: &Asked) -> bool {
        let unreasoned = self.output_tokens.filter(|_| self.counts_reasoning_apart);
        asked.request.token_limits.iter().any(|limit| [self.tokens_used(), unreasoned].contains(&Some(limit.tokens)))
    }
}
