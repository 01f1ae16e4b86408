//! Decodes the pieces of a text, which may part in the middle of a surrogate pair.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::json::string;
use super::{Channel, Sink};
use crate::Error;

#[derive(Debug, Clone, Default)]
pub(super) struct Pieces {
    /// The text of consecutive pieces for one channel, which is passed on together.
    gathered: Vec<u8>,
    /// The escape of a high surrogate that ended a piece, until the next piece brings the low one.
    half_characters: BTreeMap<Channel, Vec<u8>>,
}

impl Pieces {
    /// Where to append whole characters, unless half of one is waiting.
    #[inline(always)]
    pub(super) fn room(&mut self) -> Option<&mut Vec<u8>> {
        self.half_characters.is_empty().then_some(&mut self.gathered)
    }

    /// Adds a piece as it is spelled.
    pub(super) fn gather(&mut self, channel: Channel, spelling: &[u8]) {
        let spelling = match self.half_characters.remove(&channel) {
            Some(half) => Cow::Owned([&half, spelling].concat()),
            None => Cow::Borrowed(spelling),
        };
        self.gathered.reserve((spelling.len() + 64).max(256));
        let unfinished = string::unescape(&spelling, &mut self.gathered);
        if !unfinished.is_empty() {
            self.half_characters.insert(channel, unfinished.to_vec());
        }
    }

    /// Passes on what has been gathered.
    #[inline(always)]
    pub(super) fn flush(&mut self, channel: Channel, sink: &mut (impl Sink + ?Sized)) -> Result<(), Error> {
        if self.gathered.is_empty() {
            return Ok(());
        }
        let result = sink.text(channel, &self.gathered);
        self.gathered.clear();
        result
    }
}
