//! Hands what a dialect finds in one event to the sink, and notes whether the event was a mere piece of text.

use std::borrow::Cow;

use super::delta::{Channel, Delta, Signal, Sink};
use super::json::{Node, string};
use super::origin::Origin;
use super::pieces::Pieces;
use super::unreadable;
use crate::Error;

/// What outlasts an event.
#[derive(Debug, Clone, Default)]
pub(super) struct Memory {
    pub(super) pieces: Pieces,
    pub(super) origin: Origin,
    /// The choice to read, and whether it has come.
    pub(super) choice: (u64, bool),
    pub(super) has_choices: bool,
    /// Some content or a call has come.
    has_output: bool,
    /// The message has ended, so any more output is another's.
    pub(super) is_closed: bool,
    output_tokens: Option<u64>,
    reasoning_tokens: Option<(u64, bool)>,
}

/// The string at token `position` is more text for `channel`.
#[derive(Debug, Clone, Copy)]
pub(super) struct Piece {
    pub(super) channel: Channel,
    pub(super) position: usize,
    /// Whether the pieces of other channels still mean what they did before this one.
    pub(super) keeps_routes: bool,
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

    pub(super) fn is_silent(&self) -> bool {
        self.emitted == 0
    }

    /// The dialect knows the event, and it says nothing that matters.
    pub(super) fn skip(&mut self) {
        self.emitted += 1;
    }

    /// Heeds a mark of incompleteness on a block, an item or a message.
    pub(super) fn check_marks(&mut self, holder: Node<'_>, part: Option<Channel>) {
        let [incomplete, status] = holder.pick(["incomplete", "status"]);
        if incomplete.is_true() || status.is("incomplete") {
            self.signal(Signal::Incomplete(part, "a part of it is marked `incomplete`"));
        }
    }

    pub(super) fn is_closed(&self) -> bool {
        self.memory.is_closed
    }

    /// Whether the choice with this index is the one to read.
    pub(super) fn is_chosen(&mut self, index: u64) -> bool {
        self.memory.has_choices = true;
        let (chosen, has_come) = &mut self.memory.choice;
        *has_come |= index == *chosen;
        index == *chosen
    }

    /// A message begins, which must be the first to have any output.
    pub(super) fn begin_message(&mut self, id: Node<'_>, model: Node<'_>) {
        if self.memory.has_output || self.memory.is_closed {
            return self.fail(unreadable::second_message());
        }
        let origin = &mut self.memory.origin;
        (origin.id, origin.model) = (id.text().map(Cow::into_owned), model.text().map(Cow::into_owned));
    }

    /// For a stream with no opening event, in which a message is known by its id.
    pub(super) fn identify(&mut self, id: Node<'_>, model: Node<'_>) {
        let Origin { id: known_id, model: known_model, .. } = &self.memory.origin;
        let is_new = match known_id {
            Some(known) => id.text().is_some_and(|id| id != *known),
            None => !self.memory.has_output && (id.text().is_some() || known_model.is_none() && model.text().is_some()),
        };
        if is_new {
            self.emitted += 1;
            self.begin_message(id, model);
        }
    }

    /// The message is over. Unlike [`end`](Self::end), this does not stand in for a finish reason.
    pub(super) fn close(&mut self) {
        self.emitted += 1;
        self.memory.is_closed = true;
    }

    pub(super) fn end(&mut self) {
        self.close();
        self.delta(Delta::End);
    }

    fn note_output(&mut self) {
        if self.memory.is_closed {
            self.fail(unreadable::second_message());
        }
        if let (choice @ 1.., false) = self.memory.choice {
            self.fail(unreadable::no_choice(choice));
        }
        self.memory.has_output = true;
    }

    pub(super) fn signal(&mut self, signal: Signal<'_>) {
        self.emitted += 1;
        if self.result.is_ok() {
            self.result = self.sink.signal(signal);
        }
    }

    /// Keeps a value for a follow-up. It comes after the text or the call that it belongs to.
    pub(super) fn keep(&mut self, node: Node<'_>) {
        match node.spelling() {
            _ if !node.exists() || node.is_open() => {}
            inside if node.is_string() => self.signal(Signal::Keep(&[b"\"", inside, b"\""].concat())),
            json => self.signal(Signal::Keep(json)),
        }
    }

    /// What in a closing event repeats what has been streamed.
    pub(super) fn repeated<'n>(&mut self, channel: Channel, strings: impl IntoIterator<Item = Node<'n>>) {
        let mut text = std::mem::take(&mut self.memory.pieces.decoded);
        text.clear();
        for node in strings.into_iter().filter(|node| node.exists() && !node.is_open()) {
            if node.is_string() {
                string::unescape(node.spelling(), &mut text);
            } else {
                text.extend_from_slice(node.spelling());
            }
        }
        if !text.is_empty() && channel.is_part() {
            self.signal(Signal::Repeated(channel, &text));
        }
        self.memory.pieces.decoded = text;
    }

    /// Output of a type that the dialect does not know, and that may be a piece of the answer or of the call `part`.
    pub(super) fn unknown(&mut self, kind: Node<'_>, part: Option<Channel>) {
        let clause = format!("it holds output of the unknown type `{}`", kind.text().unwrap_or_default());
        self.signal(if part.is_some() { Signal::Incomplete(part, &clause) } else { Signal::Unreadable(&clause) });
    }

    /// A finish reason, or with [`Delta::NativeFinish`] another beside it. What is no string is a word too.
    pub(super) fn reason<'n>(&mut self, delta: fn(Cow<'n, str>) -> Delta<'n>, node: Node<'n>) {
        if node.is_string() {
            self.word(delta, node);
        } else if node.exists() {
            self.delta(delta(String::from_utf8_lossy(node.spelling())));
        }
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
        self.note_output();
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
            self.piece = Some(Piece { channel, position: node.position(), keeps_routes: true });
        }
        has_text
    }

    /// The event has changed where the pieces of other events go.
    pub(super) fn reroute(&mut self) {
        self.piece.iter_mut().for_each(|piece| piece.keeps_routes = false);
    }

    /// Emits a string, and tells whether there was one with text in it.
    pub(super) fn text(&mut self, channel: Channel, node: Node<'_>) -> bool {
        if !node.is_string() || node.unmarked_spelling().is_empty() {
            node.spelling();
            return false;
        }
        if channel.is_part() {
            self.note_output();
        }
        self.emitted += 1;
        if self.result.is_ok() {
            self.result = self.memory.pieces.pass(channel, node.unmarked_spelling(), self.sink);
        }
        true
    }

    /// The model is reasoning, with this text to show if it is any.
    pub(super) fn reasoning(&mut self, text: Node<'_>) {
        if !self.piece(Channel::Reasoning, text) {
            self.delta(Delta::Reasoning("".into()));
        }
    }

    pub(super) fn namespace(&mut self, node: Node<'_>) {
        if let Some(namespace) = node.text() {
            self.signal(Signal::Namespace(&namespace));
        }
    }

    /// Starts a call or points at one, if there is an id or a name.
    pub(super) fn call(&mut self, index: Option<u64>, id: Node<'_>, name: Node<'_>) {
        let (id, name) = (id.text(), name.text());
        if id.is_some() || name.is_some() {
            self.note_output();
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
