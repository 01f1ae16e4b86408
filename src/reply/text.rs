//! The text of one part of a reply, and the parser that reads it.

use crate::base::bytes::short_word;
use crate::{Error, ErrorKind, Event, Parser, Rule, Schema};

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
    /// Bytes that the parser was given and the model did not send, ahead of those.
    supplied: usize,
    parser: Parser,
}

impl Text {
    pub(super) fn new(parser: Parser) -> Self {
        Self { bytes: Vec::new(), counted: 0, parsed: 0, supplied: 0, parser }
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

    pub(super) fn is_unparsed(&self) -> bool {
        self.parsed == 0
    }

    /// Starts again with another parser. All the text is held back until the next [`parse`](Self::parse).
    pub(super) fn restart(&mut self, parser: Parser) {
        (self.parser, self.parsed, self.supplied) = (parser, 0, 0);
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
    pub(super) fn supply(&mut self, text: &str, part: Part<'_>, listener: &mut Listener<'_>) -> Result<(), Error> {
        self.supplied += text.len();
        push(&mut self.parser, text.as_bytes(), part, listener).or_else(|error| self.end_if_fatal(error))
    }

    #[cold]
    fn end_if_fatal(&mut self, error: Error) -> Result<(), Error> {
        if !matches!(error.kind(), ErrorKind::Limit | ErrorKind::Looping) {
            return Ok(());
        }
        // How much came after the error depends on how the body was split, and the report must not.
        self.bytes.truncate(error.offset().unwrap_or(usize::MAX).saturating_sub(self.supplied));
        (self.counted, self.parsed) = (self.bytes.len(), self.bytes.len());
        Err(error)
    }

    /// Ends the text. The result stays in the parser.
    pub(super) fn end(&mut self, is_normal: bool, part: Part<'_>, listener: &mut Listener<'_>) {
        match listener {
            Some(on_event) if !is_normal => self.parser.break_off(|event| on_event(part, event)),
            None if !is_normal => self.parser.break_off(|_| {}),
            Some(on_event) => _ = self.parser.finish_with(|event| on_event(part, event)),
            None => _ = self.parser.finish(),
        }
    }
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
