//! Decodes the pieces of a text, which may part in the middle of a surrogate pair.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::delta::{Channel, Sink};
use super::json::string;
use crate::Error;

#[derive(Debug, Clone, Default)]
pub(super) struct Pieces {
    pub(super) decoded: Vec<u8>,
    /// The escape of a high surrogate that ended a piece, until the next piece brings the low one.
    half_characters: BTreeMap<Channel, Vec<u8>>,
}

impl Pieces {
    /// Whether half of a character is waiting for the next piece.
    #[inline(always)]
    pub(super) fn has_half(&self) -> bool {
        !self.half_characters.is_empty()
    }

    /// Passes on a piece, given as it is spelled.
    pub(super) fn pass(&mut self, channel: Channel, spelling: &[u8], sink: &mut dyn Sink) -> Result<(), Error> {
        let spelling = match self.half_characters.remove(&channel) {
            Some(half) => Cow::Owned([&half, spelling].concat()),
            None => Cow::Borrowed(spelling),
        };
        self.decoded.clear();
        let unfinished = string::unescape(&spelling, &mut self.decoded);
        if !unfinished.is_empty() {
            self.half_characters.insert(channel, unfinished.to_vec());
        }
        if self.decoded.is_empty() { Ok(()) } else { sink.text(channel, &self.decoded) }
    }
}
