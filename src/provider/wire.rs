//! From the bytes of a response body to deltas.

use super::delta::Sink;
use super::dialects::Dialect;
use super::events::{Events, Failure};
use super::framing::{self, Framer};
use super::origin::Origin;
use super::unreadable;
use crate::{Error, Limits};

/// The holes of most events take no more bytes than this.
const USUAL_HOLES: usize = 128;

/// Reads one response body.
#[derive(Debug, Clone)]
pub(crate) struct Wire {
    /// `None` until the body's first byte has shown the framing.
    framer: Option<Framer>,
    events: Events,
    /// The beginning of an event that an earlier push left unfinished.
    pending: Vec<u8>,
    /// Where in the body the current event begins.
    offset: u64,
    max_event: usize,
}

impl Wire {
    #[inline(always)]
    pub(crate) fn new(dialect: Option<Dialect>, choice: u64, limits: &Limits, learns_frames: bool) -> Self {
        // The index holds offsets in 32 bits.
        let max_event = limits.event.min(i32::MAX as usize);
        let events = Events::new(dialect, choice, limits, learns_frames);
        Self { framer: None, events, pending: Vec::new(), offset: 0, max_event }
    }

    pub(crate) fn dialect(&self) -> Option<Dialect> {
        self.events.dialect()
    }

    pub(crate) fn origin(&self) -> &Origin {
        self.events.origin()
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, mut input: &[u8], sink: &mut impl Sink) -> Result<(), Error> {
        if self.pending.is_empty() {
            input = self.replay(input, sink);
        }
        if input.is_empty() { self.events.flush(sink) } else { self.push_rest(input, sink) }
    }

    pub(crate) fn push_chunk(&mut self, chunk: &[u8], sink: &mut dyn Sink) -> Result<(), Error> {
        if chunk.len() > self.max_event {
            return Err(unreadable::too_large(self.max_event));
        }
        let result = self.events.read_chunk(chunk, sink);
        self.events.flush(sink)?;
        result.map_err(|failure| failure.into_error(0))
    }

    #[inline(never)]
    fn push_rest(&mut self, mut input: &[u8], sink: &mut impl Sink) -> Result<(), Error> {
        if !self.pending.is_empty()
            && let Some(rest) = self.replay_pending(input, sink)
        {
            input = self.replay(rest, sink);
        }
        let result = self.frame_events(input, sink);
        self.events.flush(sink)?;
        result.map_err(|failure| failure.into_error(self.offset))
    }

    /// Takes the events that fit the learned frame off the front of `input`, without looking for their ends first.
    #[inline(always)]
    fn replay<'a>(&mut self, input: &'a [u8], sink: &mut (impl Sink + ?Sized)) -> &'a [u8] {
        let Some(enough) = self.events.shortest_fit().and_then(|shortest| input.len().checked_sub(shortest)) else {
            return input;
        };
        let length = self.events.replay(input, self.max_event, enough, sink);
        self.offset += length as u64;
        &input[length..]
    }

    /// The same for the one event that an earlier push left unfinished.
    fn replay_pending<'a>(&mut self, input: &'a [u8], sink: &mut impl Sink) -> Option<&'a [u8]> {
        let held = self.pending.len();
        let (shortest, framer) = (self.events.shortest_fit()?, self.framer.as_mut()?);
        if held + input.len() < shortest || held >= shortest + USUAL_HOLES {
            return None;
        }
        self.pending.extend_from_slice(&input[..input.len().min(shortest + USUAL_HOLES - held)]);
        let length = self.events.replay(&self.pending, self.max_event, 1, sink);
        if length == 0 {
            self.pending.truncate(held);
            return None;
        }
        framer.restart();
        self.pending.clear();
        self.offset += length as u64;
        Some(&input[length - held..])
    }

    fn frame_events(&mut self, mut input: &[u8], sink: &mut dyn Sink) -> Result<(), Failure> {
        while !input.is_empty() {
            let Some(framer) = &mut self.framer else {
                input = self.open(input);
                continue;
            };
            let end = framer.find_end(input, self.max_event)?;
            if self.pending.len() + end.unwrap_or(input.len()) > self.max_event {
                return Err(unreadable::too_large(self.max_event).into());
            }
            let Some(mut end) = end else {
                self.pending.extend_from_slice(input);
                break;
            };
            end += usize::from(input.get(end) == Some(&b'\n') && framer.ignores_line_feed_after(input[end - 1]));
            self.end_event(&input[..end], sink)?;
            input = self.replay(&input[end..], sink);
        }
        Ok(())
    }

    fn open<'a>(&mut self, input: &'a [u8]) -> &'a [u8] {
        let filler = framing::filler_length(input);
        self.offset += filler as u64;
        self.framer = input.get(filler).copied().map(Framer::for_first_byte);
        &input[filler..]
    }

    fn end_event(&mut self, remainder: &[u8], sink: &mut dyn Sink) -> Result<(), Failure> {
        let mut event = remainder;
        if !self.pending.is_empty() {
            self.pending.extend_from_slice(remainder);
            event = &self.pending;
        }
        match &self.framer {
            // The header block that `curl -i` prints ends like an event, and the body begins after it.
            Some(Framer::Sse(_)) if event.starts_with(b"HTTP/") && self.events.is_untouched() => self.framer = None,
            Some(framer) => self.events.read(framer, event, sink)?,
            None => {}
        }
        self.offset += event.len() as u64;
        self.pending.clear();
        Ok(())
    }

    /// Ends the body: reads what is left of its last event.
    pub(crate) fn finish(&mut self, sink: &mut dyn Sink) -> Result<(), Error> {
        if let Some(framer) = self.framer.as_ref().filter(|_| !self.pending.is_empty()) {
            self.events.read_last(framer, &self.pending, sink).map_err(|failure| failure.into_error(self.offset))?;
        }
        self.events.check_understood()
    }
}
