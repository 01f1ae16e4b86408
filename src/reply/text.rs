//! The text of one part of a reply, and the parser that reads it.

use std::borrow::Cow;
use std::ops::Range;

use crate::base::bytes::short_word;
use crate::{Error, ErrorKind, Event, NoteKind, Parser, ParserOptions, Rule, Schema};

/// The part of a reply that an event belongs to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Part<'a> {
    /// The answer.
    Content,
    /// The arguments of a tool call.
    Call {
        /// Its place in [`Reply::calls`](super::Reply::calls).
        position: usize,
        /// Its id, if the provider gives one.
        id: Option<&'a str>,
        /// The tool's name.
        name: Option<&'a str>,
    },
}

pub(super) type Listener<'a> = Option<&'a mut dyn FnMut(Part<'_>, Event<'_>)>;

#[derive(Debug, Clone)]
pub(super) struct Text {
    /// As the model sent it.
    bytes: Vec<u8>,
    /// How many of them have been counted against the limit.
    counted: usize,
    /// How many of the bytes the parser has been given. The rest are held back.
    parsed: usize,
    /// Text that the parser was given and the model did not send here, ahead of those.
    supplied: Vec<u8>,
    /// The bytes that it was not given, such as a call that is written in the content.
    skipped: Vec<Range<usize>>,
    parser: Parser,
    /// Why the part is invalid, whatever its text.
    pub(super) fault: Option<Error>,
    /// The provider's closing event has other text.
    pub(super) is_contradicted: bool,
    /// The provider did not finish it, even if it looks whole.
    pub(super) is_unfinished: bool,
}

impl Text {
    #[inline(always)]
    pub(super) fn new(parser: Parser) -> Self {
        let (bytes, supplied, skipped) = Default::default();
        Self {
            bytes,
            counted: 0,
            parsed: 0,
            supplied,
            skipped,
            parser,
            fault: None,
            is_contradicted: false,
            is_unfinished: false,
        }
    }

    pub(super) fn parser(&self) -> &Parser {
        &self.parser
    }

    pub(super) fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub(super) fn rule(&mut self, schema: &Schema) -> Rule {
        self.parser.rule(schema)
    }

    pub(super) fn since_last_gap(&self) -> &[u8] {
        &self.bytes[self.skipped.last().map_or(0, |gap| gap.end)..]
    }

    pub(super) fn has_skipped(&self) -> bool {
        !self.skipped.is_empty()
    }

    /// Starts again with another parser. All the text is held back until the next [`parse`](Self::parse).
    pub(super) fn restart(&mut self, parser: Parser) {
        (self.parser, self.parsed, self.supplied, self.skipped) = (parser, 0, Vec::new(), Vec::new());
    }

    /// The same with this parser, which keeps its rules and takes back its events.
    pub(super) fn start_over(&mut self, part: Part<'_>, listener: &mut Listener<'_>) {
        self.parser.start_over(|event| tell(listener, part, event));
        (self.parsed, self.supplied, self.skipped) = (0, Vec::new(), Vec::new());
    }

    /// Takes a parser that has read `text` in place of the bytes, as one does that has read earlier rounds too.
    pub(super) fn replace_reading(&mut self, parser: Parser, text: Vec<u8>) {
        self.restart(parser);
        self.supplied = text;
    }

    /// Drops the text from `length` on. The parser must start over.
    pub(super) fn truncate(&mut self, length: usize) {
        self.bytes.truncate(length);
        self.counted = self.bytes.len();
    }

    pub(super) fn note(&mut self, kind: NoteKind, part: Part<'_>, listener: &mut Listener<'_>) {
        self.parser.note(kind, |event| tell(listener, part, event));
    }

    /// All that the parser has been given.
    pub(super) fn reading(&self) -> Cow<'_, [u8]> {
        if self.supplied.is_empty() && self.skipped.is_empty() {
            return self.bytes[..self.parsed].into();
        }
        let (mut reading, mut at) = (self.supplied.clone(), 0);
        for gap in self.skipped.iter().chain([&(self.parsed..self.parsed)]) {
            reading.extend_from_slice(&self.bytes[std::mem::replace(&mut at, gap.end)..gap.start]);
        }
        reading.into()
    }

    /// Keeps the bytes up to `end` from the parser.
    pub(super) fn skip_to(&mut self, end: usize) {
        let start = std::mem::replace(&mut self.parsed, end);
        match self.skipped.last_mut() {
            Some(gap) if gap.end == start => gap.end = end,
            _ => self.skipped.extend((start < end).then_some(start..end)),
        }
    }

    /// Where text is appended.
    #[inline(always)]
    pub(super) fn buffer(&mut self) -> &mut Vec<u8> {
        &mut self.bytes
    }

    /// Counts what was appended since the last call against `budget`, and cuts off what is beyond it.
    /// Returns how much stays, and whether that is all.
    #[inline(always)]
    pub(super) fn count(&mut self, budget: &mut usize) -> (usize, bool) {
        let appended = self.bytes.len() - self.counted;
        let kept = appended.min(*budget);
        if kept < appended {
            self.bytes.truncate(self.counted + kept);
        }
        (self.counted, *budget) = (self.bytes.len(), *budget - kept);
        (kept, kept == appended)
    }

    /// Parses all that has been appended, but for the last `held` bytes.
    ///
    /// Only an error that ends the whole reply comes back. Any other stays in the parser.
    #[inline(always)]
    pub(super) fn parse(&mut self, held: usize, part: Part<'_>, listener: &mut Listener<'_>) -> Result<(), Error> {
        let end = self.parsed.max(self.bytes.len() - held);
        let start = std::mem::replace(&mut self.parsed, end);
        push(&mut self.parser, &self.bytes[start..end], part, listener).or_else(|error| self.end_if_fatal(error))
    }

    /// Parses text that is not the model's: a prefill, or what empty arguments stand for.
    pub(super) fn supply(&mut self, text: &[u8], part: Part<'_>, listener: &mut Listener<'_>) -> Result<(), Error> {
        self.supplied.extend_from_slice(text);
        push(&mut self.parser, text, part, listener).or_else(|error| self.end_if_fatal(error))
    }

    #[cold]
    fn end_if_fatal(&mut self, error: Error) -> Result<(), Error> {
        if !matches!(error.kind(), ErrorKind::Limit | ErrorKind::Looping) {
            return Ok(());
        }
        // How much came after the error depends on how the body was split, and the report must not.
        let own = error.offset().unwrap_or(usize::MAX).saturating_sub(self.supplied.len());
        let skipped: usize = self.skipped.iter().map(Range::len).sum();
        self.truncate(own.saturating_add(skipped).max(self.skipped.last().map_or(0, |gap| gap.end)));
        self.parsed = self.bytes.len();
        Err(error)
    }

    /// Ends the text. The result stays in the parser.
    pub(super) fn end(&mut self, is_normal: bool, part: Part<'_>, listener: &mut Listener<'_>) {
        match listener {
            _ if !is_normal => self.parser.break_off(|event| tell(listener, part, event)),
            Some(on_event) => _ = self.parser.finish_with(|event| on_event(part, event)),
            None => _ = self.parser.finish(),
        }
    }
}

fn tell(listener: &mut Listener<'_>, part: Part<'_>, event: Event<'_>) {
    if let Some(on_event) = listener {
        on_event(part, event);
    }
}

/// A parser that has read `text` to its end, with no one listening.
pub(super) fn trial(options: ParserOptions, schema: Option<&Schema>, text: &[u8], is_normal: bool) -> Parser {
    let mut parser = options.build(&schema.cloned().unwrap_or_else(Schema::any));
    _ = parser.push(text);
    if is_normal {
        _ = parser.finish();
    } else {
        parser.break_off(|_| {});
    }
    parser
}

/// Whether the text holds a value with nothing beside it but fences, white space and closed reasoning.
pub(super) fn is_alone(parser: &Parser) -> bool {
    let around = parser.surroundings();
    parser.has_begun() && !around.prose_before && !around.prose_after && !around.in_reasoning
}

/// Whether two texts are one value, if differently spelled.
pub(super) fn is_same_json(one: &[u8], other: &[u8]) -> bool {
    let value = |text| serde_json::from_slice::<serde_json::Value>(text).ok();
    one.trim_ascii() == other.trim_ascii() || value(one).is_some_and(|one| Some(one) == value(other))
}

#[inline(always)]
pub(super) fn append(buffer: &mut Vec<u8>, bytes: &[u8]) {
    if buffer.capacity() == 0 {
        buffer.reserve(512);
    }
    let length = buffer.len() + bytes.len();
    if let 1..8 = bytes.len() {
        // `memcpy` branches on the length, which for a token is as good as random.
        buffer.extend_from_slice(&short_word(bytes).to_le_bytes());
        buffer.truncate(length);
    } else {
        buffer.extend_from_slice(bytes);
    }
}

#[inline(always)]
fn push(parser: &mut Parser, bytes: &[u8], part: Part<'_>, listener: &mut Listener<'_>) -> Result<(), Error> {
    match listener {
        Some(on_event) => parser.push_with(bytes, |event| on_event(part, event)),
        None => parser.push(bytes),
    }
}
