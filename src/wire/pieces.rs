//! Decodes the pieces of a text, which may part in the middle of a surrogate pair.

use std::collections::BTreeMap;
use std::ops::Range;

use super::json::string;
use super::{Channel, Sink};
use crate::Error;

#[derive(Debug, Clone, Default)]
pub(super) struct Pieces {
    /// The spellings of consecutive pieces for one channel, which are decoded and passed on together.
    gathered: Vec<u8>,
    decoded: Vec<u8>,
    /// The escape of a high surrogate that ended a piece, until the next piece brings the low one.
    half_characters: BTreeMap<Channel, Vec<u8>>,
}

impl Pieces {
    /// Adds the piece that is spelled at `span` of `event`.
    #[inline(always)]
    pub(super) fn gather(&mut self, event: &[u8], span: Range<usize>) {
        let length = self.gathered.len() + span.len();
        // A copy of fixed size has no branches.
        match event[span.start..].first_chunk::<16>().filter(|_| span.len() <= 16) {
            Some(more) => self.gathered.extend_from_slice(more),
            None => self.gathered.extend_from_slice(&event[span]),
        }
        self.gathered.truncate(length);
    }

    /// Passes on what has been gathered.
    #[inline(always)]
    pub(super) fn flush(&mut self, channel: Channel, sink: &mut (impl Sink + ?Sized)) -> Result<(), Error> {
        if self.gathered.is_empty() {
            return Ok(());
        }
        self.decoded.clear();
        if !(self.half_characters.is_empty() && string::unescape_short(&mut self.gathered, &mut self.decoded)) {
            self.decode_with_care(channel);
        }
        self.gathered.clear();
        sink.text(channel, &self.decoded)
    }

    #[inline(never)]
    fn decode_with_care(&mut self, channel: Channel) {
        self.decoded.clear();
        if let Some(half) = self.half_characters.remove(&channel) {
            self.gathered.splice(..0, half);
        }
        let unfinished = string::unescape(&self.gathered, &mut self.decoded);
        if !unfinished.is_empty() {
            self.half_characters.insert(channel, unfinished.to_vec());
        }
    }

    /// Passes on one piece, which may be long. Nothing is gathered at the time.
    pub(super) fn pass(&mut self, channel: Channel, spelling: &[u8], sink: &mut dyn Sink) -> Result<(), Error> {
        self.gathered.reserve(256);
        self.decoded.reserve(256);
        self.gathered.extend_from_slice(spelling);
        self.decode_with_care(channel);
        self.gathered.clear();
        sink.text(channel, &self.decoded)
    }
}
