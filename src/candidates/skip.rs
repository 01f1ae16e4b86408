//! Finds the end of a broken value by its brackets, so that its inside is not searched for another.

use std::mem::take;

#[derive(Debug, Clone, Copy)]
pub(super) struct Skipper {
    depth: u32,
    quote: Option<u8>,
    is_escaped: bool,
    is_at_break: bool,
}

impl Skipper {
    /// For a value that broke inside `depth` containers, and inside a string if there is a `quote`.
    pub(super) fn new(depth: usize, quote: Option<u8>) -> Self {
        Self { depth: depth as u32, quote, is_escaped: false, is_at_break: true }
    }

    /// How many of the value's brackets are open.
    pub(super) fn depth(&self) -> usize {
        self.depth as usize
    }

    pub(super) fn skip(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.take_byte(byte));
    }

    fn take_byte(&mut self, byte: u8) {
        let is_at_break = take(&mut self.is_at_break);
        match (byte, self.quote) {
            _ if take(&mut self.is_escaped) => {}
            (b'\\', _) => self.is_escaped = true,
            (b'\n', Some(_)) => self.quote = None,
            (_, Some(quote)) => self.quote = Some(quote).filter(|&quote| quote != byte),
            (b'"', None) => self.quote = Some(byte),
            (b'{' | b'[', None) => self.depth += 1,
            (b'}' | b']', None) => self.depth = self.depth.saturating_sub(1),
            // An interval, such as `[0, 5)`.
            (b')', None) if is_at_break && self.depth == 1 => self.depth = 0,
            (_, None) => {}
        }
    }
}
