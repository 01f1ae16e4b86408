//! What the provider said about how the reply ended.

use super::asked::Asked;
use crate::provider::{Stop, stop_of};

/// The most of a provider's message or a refusal that is kept.
const MAX_MESSAGE: usize = 4096;

#[derive(Debug, Clone, Default)]
pub(super) struct Ending {
    /// The input was the model's text alone, so nothing is known of its ending.
    pub(super) is_bare_text: bool,
    /// It was only taken to be that.
    pub(super) was_guessed: bool,
    /// The finish reason as it was sent.
    pub(super) reason: Option<String>,
    /// The weightiest of the finish reasons, native ones included.
    stop: Option<Stop>,
    /// That reason, if it is a native one.
    pub(super) native_reason: Option<String>,
    /// Some finish reason or some output was of an unknown kind, so the reply is not complete whatever else is said.
    pub(super) has_unknown: bool,
    /// Why some output did not arrive whole or cannot be read, as a clause.
    pub(super) flaw: Option<String>,
    pub(super) has_marker: bool,
    /// That marker vouches only for parts that show themselves to be whole.
    pub(super) lacks_reason: bool,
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
    /// How many choices beside this one stopped for length.
    pub(super) other_cut_choices: u64,
}

impl Ending {
    /// A reason can come twice. A normal one does not take back another.
    pub(super) fn finish(&mut self, reason: &str) {
        let stop = stop_of(reason);
        self.has_unknown |= stop == Stop::Fault;
        if Some(stop) >= self.stop {
            (self.stop, self.native_reason) = (Some(stop), None);
            self.reason = None;
        }
        self.reason.get_or_insert_with(|| reason.to_owned());
    }

    /// A gateway may call a cut reply finished, and tell the truth only here.
    pub(super) fn native_finish(&mut self, reason: &str) {
        let stop = stop_of(reason);
        self.has_unknown |= stop == Stop::Fault;
        if stop > self.stop.unwrap_or(Stop::Normal) {
            (self.stop, self.native_reason) = (Some(stop), Some(reason.to_owned()));
        }
    }

    /// Where one server names the stop sequence, another gives its own finish reason, such as `max_tokens`.
    pub(super) fn stop_at(&mut self, sequence: String, asked: &Asked) {
        let is_word = sequence.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_');
        let is_reason = asked.has_request || stop_of(&sequence) != Stop::Fault;
        if is_word && is_reason && !asked.request.stops.contains(&sequence) {
            self.native_finish(&sequence);
        } else {
            self.stop_sequence = Some(sequence);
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
            Some(Stop::ContextFull) => Some(Stop::Length),
            Some(stop) if stop > Stop::Sequence => Some(stop),
            _ if self.has_lost_text => None,
            None if !self.has_marker && !self.is_bare_text && self.stop_sequence.is_none() => None,
            _ if self.flaw.is_some() => Some(Stop::Fault),
            _ if self.stop_sequence.is_some() => Some(Stop::Sequence),
            stop => stop.or(Some(Stop::Normal)),
        }
    }

    /// Whether the finish reason was length, even if an error came with it.
    pub(super) fn stopped_for_length(&self) -> bool {
        matches!(self.stop, Some(Stop::Length | Stop::ContextFull))
    }

    /// Whether the finish reason says that the model was stopped wherever it stood.
    pub(super) fn was_stopped(&self) -> bool {
        self.stop.is_some_and(|stop| stop > Stop::Sequence && stop != Stop::Pause)
    }

    pub(super) fn is_context_full(&self) -> bool {
        self.stop == Some(Stop::ContextFull)
    }

    /// The tokens written for this choice at most, reasoning included.
    /// A count of 0 is a server's way of not counting.
    pub(super) fn tokens_used(&self) -> Option<u64> {
        let apart = if self.counts_reasoning_apart { self.reasoning_tokens } else { 0 };
        let all_choices = self.output_tokens.unwrap_or(0).saturating_add(apart);
        Some(all_choices / (self.other_cut_choices + 1)).filter(|&tokens| tokens > 0)
    }

    /// Whether usage equals a limit that was asked for. Not every server counts reasoning against it.
    pub(super) fn used_up_limit(&self, asked: &Asked) -> bool {
        let unreasoned = self.output_tokens.filter(|_| self.counts_reasoning_apart);
        asked.request.token_limits.iter().any(|limit| [self.tokens_used(), unreasoned].contains(&Some(limit.tokens)))
    }
}
