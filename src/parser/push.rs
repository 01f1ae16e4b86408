//! Takes a chunk to the lexer by the shortest way. Whatever that cannot settle goes to the search.

use super::Parser;
use super::document::Document;
use super::event::{Dynamic, Listener, Silent};
use super::feed::Feed;
use super::search::Phase;
use crate::base::error::Error;
use crate::lex::{Chunk, LONG_CHUNK, Lexer, Sink, Stop};
use crate::schema::Table;
use crate::tape::MOST_TEXT;

/// The most room that is made on the tape for a chunk, before it is known how much of that is JSON.
const MOST_RESERVED: usize = 1 << 22;

impl Parser {
    #[inline(always)]
    pub(super) fn feed<L: Listener>(&mut self, bytes: &[u8], listener: &mut L) -> Result<(), Error> {
        if bytes.len() >= LONG_CHUNK {
            return self.search(None, bytes, &mut listener.as_dynamic());
        }
        if self.lexer.offset() + bytes.len() >= self.direct_until {
            return self.feed_indirectly(bytes, &mut listener.as_dynamic());
        }
        let mut feed = Feed { document: &mut self.document, table: self.schema.table(), listener };
        match self.lexer.read_plain(bytes, &mut feed) {
            Some(is_string) if is_string & feed.heeds_growth() => self.pause_string(listener),
            Some(_) => Ok(()),
            None => match self.lex(bytes, listener) {
                (_, Stop::Starved) => Ok(()),
                (taken, stop) => self.search(Some(stop), &bytes[taken..], &mut listener.as_dynamic()),
            },
        }
    }

    #[inline(never)]
    fn feed_indirectly(&mut self, bytes: &[u8], listener: &mut Dynamic<'_>) -> Result<(), Error> {
        let is_within_limit = self.lexer.offset() + bytes.len() <= self.most_text();
        let is_prose = matches!(self.phase, Phase::Prose) && is_within_limit && !self.options.is_plain;
        if is_prose && self.locator.pass_words(bytes).is_some() {
            self.lexer.pass_over_words(bytes.len());
            return Ok(());
        }
        self.search(None, bytes, listener)
    }

    #[inline(always)]
    pub(super) fn most_text(&self) -> usize {
        self.options.limits.text.min(MOST_TEXT)
    }

    #[inline(never)]
    fn pause_string<L: Listener>(&mut self, listener: &mut L) -> Result<(), Error> {
        let flow = Feed { document: &mut self.document, table: self.schema.table(), listener }.pause_string();
        flow.or_else(|halt| self.search(Some(halt.into()), b"", &mut listener.as_dynamic()))
    }

    #[inline(always)]
    fn lex<L: Listener>(&mut self, bytes: &[u8], listener: &mut L) -> (usize, Stop) {
        lex_bytes(&mut self.lexer, &mut self.document, self.schema.table(), bytes, listener)
    }

    /// Reads on in the candidate. Returns how many bytes it took; `None` once it has taken all that it can.
    #[inline(always)]
    pub(super) fn read(&mut self, chunk: &Chunk<'_>, listener: &mut Dynamic<'_>) -> Option<usize> {
        let left = chunk.rest().len();
        if !self.document.tape.has_begun() && self.contest.winner.is_none() && self.contest.loser.is_none() {
            self.document.tape.reserve(left.min(MOST_RESERVED));
        }
        let is_heard = listener.0.is_some() && !self.contest.is_hidden();
        let (taken, stop) = if is_heard { self.lex_chunk(chunk, listener) } else { self.lex_chunk(chunk, &mut Silent) };
        if stop == Stop::Starved {
            return (taken < left).then_some(taken);
        }
        self.after_reading(stop, listener);
        Some(taken)
    }

    #[inline(always)]
    fn lex_chunk<L: Listener>(&mut self, chunk: &Chunk<'_>, listener: &mut L) -> (usize, Stop) {
        match chunk.text().filter(|_| self.lexer.is_between_characters()) {
            Some(text) => lex_text(&mut self.lexer, &mut self.document, self.schema.table(), text, listener),
            None => self.lex(chunk.bytes(), listener),
        }
    }
}

// As separate arguments, the parts of the parser are known not to overlap.
#[inline(never)]
fn lex_bytes(
    lexer: &mut Lexer,
    document: &mut Document,
    table: &Table,
    bytes: &[u8],
    listener: &mut impl Listener,
) -> (usize, Stop) {
    lexer.read(bytes, &mut Feed { document, table, listener })
}

#[inline(never)]
fn lex_text(
    lexer: &mut Lexer,
    document: &mut Document,
    table: &Table,
    text: &str,
    listener: &mut impl Listener,
) -> (usize, Stop) {
    lexer.read_text(text, &mut Feed { document, table, listener })
}
