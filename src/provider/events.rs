//! Reads one event of any framing: by the learned frame if it fits, else by a full parse.

use base64::Engine;

use super::decoder::Decoder;
use super::delta::{Delta, Probe, Signal, Sink};
use super::dialects::spec::Context;
use super::dialects::{Dialect, errors};
use super::emitter::{Emitter, Memory};
use super::framing::sse::{self, Data};
use super::framing::{Framer, binary, objects};
use super::json::{self, Fault, Json, Tokens};
use super::learned::Frames;
use super::origin::Origin;
use super::pattern::Pattern;
use super::unreadable;
use crate::{Error, Limits};

/// How much deeper than the model's own JSON an envelope may be.
const ENVELOPE_DEPTH: usize = 16;

/// An error, by who raised it: only the wire's own have a place in the body.
#[derive(Debug)]
pub(super) enum Failure {
    Wire(Error),
    Passed(Error),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Wire(error)
    }
}

impl Failure {
    pub(super) fn into_error(self, offset: u64) -> Error {
        match self {
            Self::Wire(error) => unreadable::at_offset(error, offset),
            Self::Passed(error) => error,
        }
    }
}

#[derive(Debug, Clone)]
pub(super) struct Events {
    decoder: Decoder,
    tokens: Tokens,
    memory: Memory,
    frames: Frames,
    /// Set in a binary stream, where a frame covers the headers and payload of events with headers this long.
    headers_length: Option<usize>,
    learns_frames: bool,
    max_depth: usize,
    /// The error for the first event that no dialect knew. It stands if none ever does.
    stranger: Option<Error>,
    is_untouched: bool,
}

pub(super) fn max_depth(limits: &Limits) -> usize {
    // A body may echo the request's schemas, which a low limit on the model's JSON says nothing about.
    limits.depth.max(Limits::default().depth).saturating_add(ENVELOPE_DEPTH)
}

impl Events {
    #[inline(always)]
    pub(super) fn new(dialect: Option<Dialect>, choice: u64, limits: &Limits, learns_frames: bool) -> Self {
        let mut memory = Memory::default();
        memory.choice.0 = choice;
        Self {
            decoder: Decoder::new(dialect),
            tokens: Tokens::default(),
            memory,
            frames: Frames::default(),
            headers_length: None,
            learns_frames,
            max_depth: max_depth(limits),
            stranger: None,
            is_untouched: true,
        }
    }

    pub(super) fn dialect(&self) -> Option<Dialect> {
        if self.headers_length.is_some() { Some(Dialect::Bedrock) } else { self.decoder.dialect }
    }

    pub(super) fn origin(&self) -> &Origin {
        &self.memory.origin
    }

    /// Whether no data has been read yet.
    pub(super) fn is_untouched(&self) -> bool {
        self.is_untouched
    }

    /// The length that an event must have to fit the last frame, if there is one that reaches from event to event.
    #[inline(always)]
    pub(super) fn shortest_fit(&self) -> Option<usize> {
        self.frames.last().filter(|_| self.headers_length.is_none()).map(|(_, pattern)| pattern.shortest())
    }

    /// Appends the text of the events at the front of `input` that fit the last frame, until `enough` bytes are read.
    /// Returns their length.
    #[inline(always)]
    pub(super) fn replay(
        &self,
        input: &[u8],
        max_event: usize,
        enough: usize,
        sink: &mut (impl Sink + ?Sized),
    ) -> usize {
        let Some((channel, pattern)) = self.frames.last() else { return 0 };
        let Some(out) = sink.buffer(channel) else { return 0 };
        pattern.read(input, max_event, enough, out)
    }

    /// Has the sink take the appended text: one push for many events.
    #[inline(always)]
    pub(super) fn flush(&self, sink: &mut (impl Sink + ?Sized)) -> Result<(), Error> {
        let Some((channel, _)) = self.frames.last() else { return Ok(()) };
        sink.take_appended(channel)
    }

    /// Appends the text of one whole event, if it fits any frame.
    fn replay_one(&mut self, event: &[u8], sink: &mut dyn Sink) -> Result<bool, Failure> {
        let fits = |sink: &mut dyn Sink, channel, pattern: &Pattern| {
            sink.buffer(channel).is_some_and(|out| pattern.read_whole(event, out))
        };
        if self.frames.last().is_some_and(|(channel, pattern)| fits(sink, channel, pattern)) {
            return Ok(true);
        }
        self.flush(sink).map_err(Failure::Passed)?;
        Ok(self.frames.switch(|channel, pattern| fits(sink, channel, pattern)))
    }

    /// Makes way for an event that may change what the learned frames meant.
    fn leave_frames(&mut self, sink: &mut dyn Sink) -> Result<(), Failure> {
        self.flush(sink).map_err(Failure::Passed)?;
        self.frames.forget();
        Ok(())
    }

    pub(super) fn read(&mut self, framer: &Framer, event: &[u8], sink: &mut dyn Sink) -> Result<(), Failure> {
        match (framer, event) {
            (Framer::Binary(_), _) => self.read_binary(&binary::Message::open(event)?, sink),
            (Framer::Objects(_), &[first, ..]) if objects::is_separator(first) => Ok(()),
            _ if self.replay_one(event, sink)? => Ok(()),
            (Framer::Sse(_), _) => self.read_sse(event, false, sink),
            (Framer::Objects(_), [b'{', ..]) => self.parse(event, Context::default(), Some((event, 0)), sink),
            (Framer::Objects(_), b"]") => self.end(event, sink),
            (Framer::Objects(_), b"[") => Ok(()),
            (Framer::Objects(_), _) => Err(unreadable::quoting("expected a JSON object, found", &event[..1]).into()),
        }
    }

    /// Reads an event, or a body that is not streamed, whose framing a client library has taken off.
    pub(super) fn read_chunk(&mut self, chunk: &[u8], sink: &mut dyn Sink) -> Result<(), Failure> {
        match chunk.trim_ascii() {
            b"[DONE]" => self.end(chunk, sink),
            _ if self.replay_one(chunk, sink)? => Ok(()),
            [b'{', ..] => self.parse(chunk, Context::default(), Some((chunk, 0)), sink),
            _ => Err(unreadable::quoting("a chunk is not a JSON object", chunk).into()),
        }
    }

    /// Reads an event that the end of the body cut short, if only by its blank line.
    pub(super) fn read_last(&mut self, framer: &Framer, event: &[u8], sink: &mut dyn Sink) -> Result<(), Failure> {
        match framer {
            Framer::Sse(_) => self.read_sse(event, true, sink),
            Framer::Objects(_) => self.parse(event, Context { is_last: true, ..Context::default() }, None, sink),
            Framer::Binary(_) if self.is_untouched && event[0] != 0 => Err(unreadable::foreign(event).into()),
            Framer::Binary(_) => {
                self.headers_length.get_or_insert(0);
                Ok(())
            }
        }
    }

    fn read_sse(&mut self, event: &[u8], is_last: bool, sink: &mut dyn Sink) -> Result<(), Failure> {
        let fields = sse::fields(event);
        let (data, start) = match &fields.data {
            Data::InPlace(span) => (&event[span.clone()], Some(span.start)),
            Data::Joined(lines) => (lines.as_slice(), None),
            Data::None if event.starts_with(b"<") || self.is_untouched && !sse::opens_with_field(event) => {
                return Err(unreadable::foreign(event).into());
            }
            Data::None if !fields.is_damaged => return Ok(()),
            Data::None => (event, None),
        };
        if fields.is_damaged {
            return Err(unreadable::quoting("a line of the stream has lost its field name", event).into());
        }
        let context = Context { name: fields.name, is_sse: true, is_last };
        match data.trim_ascii() {
            [] => Ok(()),
            _ if self.decoder.skips(context.name) => Ok(()),
            b"[DONE]" => self.end(data, sink),
            [b'{', ..] => self.parse(data, context, start.filter(|_| !is_last).map(|start| (event, start)), sink),
            text if errors::names_error(context.name) => self.fail(String::from_utf8_lossy(text).into_owned(), sink),
            // A named event may hold anything. In an unnamed one, broken JSON could hide lost text.
            _ if is_last || !matches!(context.name, b"" | b"message") => Ok(()),
            text => match json::index(text, self.max_depth, self.tokens.get()) {
                Ok(()) => Ok(()),
                Err(_) => Err(unreadable::quoting("an event is not JSON", text).into()),
            },
        }
    }

    fn read_binary(&mut self, message: &binary::Message<'_>, sink: &mut dyn Sink) -> Result<(), Failure> {
        let has_same_headers = self.headers_length.replace(message.headers_length) == Some(message.headers_length);
        if has_same_headers && self.replay_one(message.bytes, sink)? {
            return Ok(());
        }
        if !has_same_headers {
            self.leave_frames(sink)?;
        }
        let (headers, payload) = (message.headers()?, &message.bytes[message.headers_length..]);
        if headers.is_failure || headers.event_type == b"chunk" {
            let is_json = json::index(payload, self.max_depth, self.tokens.get()).is_ok();
            let json = Json { text: payload, tokens: if is_json { self.tokens.get() } else { &[] } };
            if headers.is_failure {
                let text = errors::bedrock_message(&headers, json.root());
                return self.fail(text, sink);
            }
            let event = base64::engine::general_purpose::STANDARD.decode(json.root().get("bytes").bytes());
            let event =
                event.map_err(|error| unreadable::because(format!("a Bedrock chunk is not base64: {error}")))?;
            self.parse(&event, Context::default(), None, sink)?;
        } else if !payload.is_empty() {
            let context = Context { name: headers.event_type, ..Context::default() };
            self.parse(payload, context, Some((message.bytes, message.headers_length)), sink)?;
        }
        Ok(())
    }

    /// `event` is the one that `text` stands in, and where, if a frame may be learned from it.
    fn parse(
        &mut self,
        text: &[u8],
        context: Context<'_>,
        event: Option<(&[u8], usize)>,
        sink: &mut dyn Sink,
    ) -> Result<(), Failure> {
        self.flush(sink).map_err(Failure::Passed)?;
        let is_first = std::mem::take(&mut self.is_untouched);
        let is_broken_off = match json::index(text, self.max_depth, self.tokens.get()) {
            Ok(()) => false,
            Err(Fault::Open) if context.is_last => true,
            Err(Fault::TooDeep) => return Err(unreadable::too_deep(self.max_depth).into()),
            Err(_) => return Err(unreadable::quoting("an event is not JSON", text).into()),
        };
        let json = Json { text, tokens: self.tokens.get() };
        // Half an event gives no text, but half a plain body is all there is.
        if is_broken_off && (context.is_sse || !is_first) {
            let mut probe = Probe::default();
            let mut emitter = Emitter::new(&mut probe, &mut self.memory, true);
            if emitter.is_closed() && !context.is_sse {
                emitter.fail(unreadable::second_message());
            }
            self.decoder.read(json.root(), context, &mut emitter);
            emitter.into_piece()?;
            if probe.has_text {
                sink.signal(Signal::LostText).map_err(Failure::Passed)?;
            }
            return Ok(());
        }
        let mut emitter = Emitter::new(sink, &mut self.memory, is_broken_off);
        self.decoder.read(json.root(), context, &mut emitter);
        match (emitter.into_piece().map_err(Failure::Passed)?, event) {
            (Some(piece), Some((event, start))) if self.learns_frames && !self.memory.pieces.has_half() => {
                self.frames.learn(event, start, &json, piece)
            }
            _ => self.frames.forget(),
        }
        if !is_broken_off {
            self.note_stranger(text);
        }
        Ok(())
    }

    fn end(&mut self, marker: &[u8], sink: &mut dyn Sink) -> Result<(), Failure> {
        self.leave_frames(sink)?;
        self.note_stranger(marker);
        self.memory.is_closed = true;
        if self.decoder.may_omit_reason() { sink.delta(Delta::End).map_err(Failure::Passed) } else { Ok(()) }
    }

    fn fail(&mut self, message: String, sink: &mut dyn Sink) -> Result<(), Failure> {
        self.leave_frames(sink)?;
        self.is_untouched = false;
        self.decoder.has_understood = true;
        sink.delta(Delta::Error(message.into())).map_err(Failure::Passed)
    }

    fn note_stranger(&mut self, text: &[u8]) {
        if !self.decoder.has_understood && self.stranger.is_none() {
            let reason = match self.decoder.dialect {
                Some(dialect) => format!("the body is not in the {dialect} format"),
                None => "the body is not in any provider's format (if it is of no dialect, but the text of a model, read it as text)".to_owned(),
            };
            self.stranger = Some(unreadable::quoting(&reason, text));
        }
    }

    /// A body of which nothing was understood must not pass for an empty reply.
    pub(super) fn check_understood(&mut self) -> Result<(), Error> {
        match (self.stranger.take(), self.memory.choice) {
            (Some(error), _) if !self.decoder.has_understood => Err(error),
            (_, (choice, false)) if self.memory.has_choices => Err(unreadable::no_choice(choice)),
            _ => Ok(()),
        }
    }
}
