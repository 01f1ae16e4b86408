//! Hands what a dialect finds in one event to the sink, and notes whether the event was a mere piece of text.

use std::borrow::Cow;

use super::delta::{Channel, Delta, Sink};
use super::json::Node;
use super::pieces::Pieces;
use super::server::Server;
use crate::Error;

/// What a body says of where it comes from.
#[derive(Debug, Clone, Default)]
pub(crate) struct Origin {
    pub(crate) server: Option<Server>,
}

/// What outlasts an event.
#[derive(Debug, Clone, Default)]
pub(super) struct Memory {
    pub(super) pieces: Pieces,
    pub(super) origin: Origin,
    output_tokens: Option<u64>,
    reasoning_tokens: Option<(u64, bool)>,
}

/// The string at token `position` is more text for `channel`.
#[derive(Debug, Clone, Copy)]
pub(super) struct Piece {
    pub(super) channel: Channel,
    pub(super) position: usize,
    /// Whether the pieces of other channels still mean what they did before this one.
    pub(super) is_aloof: bool,
}

/// Keeps the sink's first error and drops all that follows, so that dialects need no error paths.
pub(crate) struct Emitter<'a> {
    sink: &'a mut dyn Sink,
    memory: &'a mut Memory,
    /// The body broke off inside this event, so what it says about the ending does not count.
    is_broken_off: bool,
    emitted: usize,
    piece: Option<Piece>,
    result: Result<(), Error>,
}

impl<'a> Emitter<'a> {
    pub(super) fn new(sink: &'a mut dyn Sink, memory: &'a mut Memory, is_broken_off: bool) -> Self {
        Self { sink, memory, is_broken_off, emitted: 0, piece: None, result: Ok(()) }
    }

    /// The piece of text, if that was all that the event held.
    pub(super) fn into_piece(self) -> Result<Option<Piece>, Error> {
        self.result?;
        Ok(self.piece.filter(|_| self.emitted == 1))
    }

    pub(super) fn origin(&mut self) -> &mut Origin {
        &mut self.memory.origin
    }

    pub(super) fn fail(&mut self, error: Error) {
        if self.result.is_ok() {
            self.result = Err(error);
        }
    }

    pub(super) fn delta(&mut self, delta: Delta<'_>) {
        self.emitted += 1;
        if self.result.is_ok() && (!self.is_broken_off || matches!(delta, Delta::Call { .. } | Delta::Reasoning(_))) {
            self.result = self.sink.delta(delta);
        }
    }

    /// A delta that holds the text of `node`, unless that is empty or no string.
    pub(super) fn word<'n>(&mut self, delta: fn(Cow<'n, str>) -> Delta<'n>, node: Node<'n>) {
        if let Some(text) = node.text() {
            self.delta(delta(text));
        }
    }

    pub(super) fn bytes(&mut self, channel: Channel, text: &[u8]) {
        self.emitted += 1;
        if self.result.is_ok() {
            self.result = self.sink.text(channel, text);
        }
    }

    /// Streamed text. The dialect promises that the same event again would only add that text again, even
    /// after pieces of other calls, unless it says to [`reroute`](Self::reroute).
    pub(super) fn piece(&mut self, channel: Channel, node: Node<'_>) -> bool {
        let has_text = self.text(channel, node);
        if has_text {
            self.piece = Some(Piece { channel, position: node.position(), is_aloof: true });
        }
        has_text
    }

    /// The event has changed where the pieces of other events go.
    pub(super) fn reroute(&mut self) {
        self.piece.iter_mut().for_each(|piece| piece.is_aloof = false);
    }

    /// Emits a string, and tells whether there was one with text in it.
    pub(super) fn text(&mut self, channel: Channel, node: Node<'_>) -> bool {
        if !node.is_string() || node.unmarked_spelling().is_empty() {
            node.spelling();
            return false;
        }
        self.emitted += 1;
        if self.result.is_ok() {
            self.result = self.memory.pieces.pass(channel, node.unmarked_spelling(), self.sink);
        }
        true
    }

    /// The model is reasoning, with no text to show.
    pub(super) fn reasoning(&mut self) {
        self.delta(Delta::Reasoning("".into()));
    }

    /// Starts a call or points at one, if there is an id or a name.
    pub(super) fn call(&mut self, index: Option<u64>, id: Node<'_>, name: Node<'_>) {
        let (id, name) = (id.text(), name.text());
        if id.is_some() || name.is_some() {
            self.delta(Delta::Call { index, id, name, arguments: "".into() });
        }
    }

    /// Arguments as the model's text in a string, or as the value that the provider made of it.
    pub(super) fn arguments(&mut self, index: Option<u64>, node: Node<'_>) -> bool {
        if node.is_string() {
            return self.text(Channel::Arguments(index), node);
        }
        if node.exists() {
            self.bytes(Channel::ParsedArguments(index), node.spelling());
        }
        node.exists()
    }

    /// As [`arguments`](Self::arguments), with the promise of [`piece`](Self::piece).
    pub(super) fn arguments_piece(&mut self, index: Option<u64>, node: Node<'_>) -> bool {
        if node.is_string() { self.piece(Channel::Arguments(index), node) } else { self.arguments(index, node) }
    }

    /// A count that has not changed is no news, which lets events that repeat it be learned.
    pub(super) fn usage(&mut self, node: Node<'_>) {
        if let Some(output_tokens) = node.count()
            && self.memory.output_tokens.replace(output_tokens) != Some(output_tokens)
        {
            self.delta(Delta::Usage { output_tokens });
        }
    }

    pub(super) fn reasoning_usage(&mut self, node: Node<'_>, included: bool) {
        if let Some(tokens) = node.count()
            && self.memory.reasoning_tokens.replace((tokens, included)) != Some((tokens, included))
        {
            self.delta(Delta::ReasoningUsage { tokens, included });
        }
    }
}
