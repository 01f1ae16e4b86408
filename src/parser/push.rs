//! Takes a chunk to the lexer by the shortest way. Whatever that cannot settle goes to the search.

use super::Parser;
use super::search::Phase;
use crate::base::error::Error;
use crate::lex::{Chunk, LONG_CHUNK};
use crate::reader::{Dynamic, Listener, Progress};
use crate::tape::MOST_TEXT;

impl Parser {
    #[inline(always)]
    pub(super) fn feed<L: Listener>(&mut self, bytes: &[u8], listener: &mut L) -> Result<(), Error> {
        if bytes.len() >= LONG_CHUNK {
            return self.search(None, bytes, &mut listener.as_dynamic());
        }
        if self.reader.lexer.offset() + bytes.len() >= self.direct_until {
            return self.feed_indirectly(bytes, &mut listener.as_dynamic());
        }
        let Some((taken, stop)) = self.reader.read_short(bytes, listener) else { return Ok(()) };
        let progress = self.reader.progress(stop, &mut listener.as_dynamic());
        self.search(Some(progress), &bytes[taken..], &mut listener.as_dynamic())
    }

    #[inline(never)]
    fn feed_indirectly(&mut self, bytes: &[u8], listener: &mut Dynamic<'_>) -> Result<(), Error> {
        let is_within_limit = self.reader.lexer.offset() + bytes.len() <= self.most_text();
        let is_prose = matches!(self.phase, Phase::Prose) && is_within_limit && !self.options.mode.without_fast_paths;
        if is_prose && self.locator.pass_words(bytes).is_some() {
            self.reader.lexer.pass_over_words(bytes.len());
            return Ok(());
        }
        self.search(None, bytes, listener)
    }

    #[inline(always)]
    pub(super) fn most_text(&self) -> usize {
        self.options.limits.text.min(MOST_TEXT)
    }

    /// Reads on in the candidate. Returns how many bytes it took; `None` once it has taken all that it can.
    #[inline(always)]
    pub(super) fn read(&mut self, chunk: &Chunk<'_>, listener: &mut Dynamic<'_>) -> Option<usize> {
        if !self.reader.document.tape.has_begun() && self.contest.winner.is_none() && self.contest.loser.is_none() {
            self.reader.reserve_for(chunk);
        }
        let mut heard = if self.contest.is_hidden() { Dynamic(None) } else { listener.as_dynamic() };
        let (taken, progress) = self.reader.read(chunk, &mut heard);
        if let (Progress::Open, true) = (&progress, chunk.rest().is_empty()) {
            return None;
        }
        self.after_reading(progress, listener);
        Some(taken)
    }
}
