//! Reads one value from its first byte to its last: the lexer's tokens go to the checker, the tape and the listener.

mod coerce;
mod document;
mod event;
mod feed;
mod note;
mod refusal;
mod rule;
mod token;
mod whole;

pub use crate::base::slip::NoteKind;
pub(crate) use document::Document;
pub(crate) use event::{Dynamic, Listener, Silent};
pub use event::{Event, OwnedEvent};
pub use note::Note;
pub use rule::{Decision, Rule};

use crate::base::error::{Error, Place};
use crate::base::kind::Class;
use crate::base::kind::Container;
use crate::base::limits::Limits;
use crate::lex::{Chunk, Discard, Lexer, Sink, Stop};
use crate::schema::{NodeId, Schema, Table};
use coerce::{Coercer, Coercion};
use feed::Feed;

/// The most room that is made on the tape for a chunk, before it is known how much of that is JSON.
const MOST_RESERVED: usize = 1 << 22;

/// The first byte of each curly quote in UTF-8.
const CURLY_QUOTE_START: u8 = 0xE2;

/// How a value is read.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Mode {
    pub(crate) strict: bool,
    pub(crate) keep_going: bool,
    pub(crate) never_coerces: bool,
    /// Whether the fast paths are turned off, which only tests can do.
    pub(crate) without_fast_paths: bool,
}

/// What has become of the value when the reader stops.
#[derive(Debug)]
pub(crate) enum Progress {
    /// It goes on with the next byte.
    Open,
    Ended,
    /// A token was refused. The text may still be JSON, so [`Reader::discard`] can find its end.
    Refused(Error),
    /// The text is not JSON from the next byte on, or has passed a limit.
    Broken(Error),
}

/// Reads values one after another, and keeps the place in the whole text.
#[derive(Debug, Clone)]
pub(crate) struct Reader {
    pub(crate) lexer: Lexer,
    pub(crate) document: Document,
    pub(crate) schema: Schema,
    coercion: Option<Box<Coercion>>,
    /// Whether the text goes through the coercion, and not straight to the document.
    is_diverted: bool,
}

impl Reader {
    #[inline(always)]
    pub(crate) fn new(schema: Schema, mode: Mode, limits: Limits) -> Self {
        let document = Document::new(mode.keep_going, !mode.strict && !mode.never_coerces, mode.without_fast_paths);
        Self::of(schema, Lexer::new(mode.strict, limits), document)
    }

    #[inline(always)]
    fn of(schema: Schema, lexer: Lexer, document: Document) -> Self {
        Self { lexer, document, schema, coercion: None, is_diverted: false }
    }

    /// A value begins at the next byte. Returns that place.
    #[inline]
    pub(crate) fn begin(&mut self) -> Place {
        self.lexer.restart();
        (self.coercion, self.is_diverted) = (None, false);
        self.lexer.place()
    }

    /// Whether a value that is the whole reply or fence may begin with this byte, which is no bracket.
    pub(crate) fn may_begin_with(&self, byte: u8) -> bool {
        let table = self.schema.table();
        let admits = |class| table.admits(NodeId::ROOT, class);
        let may_be_word = || self.document.coerces && table.choices(NodeId::ROOT).next().is_some();
        match byte {
            b'"' | b'\'' | b'-' | b'0'..=b'9' | b't' | b'f' | b'n' | b'T' | b'F' | b'N' => true,
            b'.' => admits(Class::Number),
            // A remark in parentheses or curly quotes would swallow an answer within it.
            b'(' => admits(Class::Array) && !admits(Class::Object),
            CURLY_QUOTE_START if !admits(Class::Array) && !admits(Class::Object) => true,
            _ => (byte.is_ascii_alphabetic() || !byte.is_ascii()) && may_be_word(),
        }
    }

    /// Whether a coercion is at work, so that only [`read`](Self::read) takes text.
    pub(crate) fn is_diverted(&self) -> bool {
        self.is_diverted
    }

    /// Reads a chunk shorter than [`LONG_CHUNK`](crate::lex::LONG_CHUNK). If it must stop before the end, it returns
    /// how many bytes it took and why.
    #[inline(always)]
    pub(crate) fn read_short<L: Listener>(&mut self, bytes: &[u8], listener: &mut L) -> Option<(usize, Stop)> {
        let mut feed = Feed { document: &mut self.document, table: self.schema.table(), listener };
        match self.lexer.read_continuation(bytes, &mut feed) {
            Some(is_string) if is_string & feed.heeds_growth() => {
                self.pause_string(listener).then_some((bytes.len(), Stop::Halted))
            }
            Some(_) => None,
            None => Some(lex_bytes(&mut self.lexer, &mut self.document, self.schema.table(), bytes, listener))
                .filter(|&(_, stop)| stop != Stop::Starved),
        }
    }

    /// Returns whether the string was refused.
    #[inline(never)]
    fn pause_string<L: Listener>(&mut self, listener: &mut L) -> bool {
        Feed { document: &mut self.document, table: self.schema.table(), listener }.pause_string().is_err()
    }

    /// Reads from a chunk of any length. Returns how many bytes it took, which may be only some though the value is open.
    #[inline(always)]
    pub(crate) fn read(&mut self, chunk: &Chunk<'_>, listener: &mut Dynamic<'_>) -> (usize, Progress) {
        if self.is_diverted {
            return self.coerce(listener, |coercer| coercer.run(None, chunk.rest()));
        }
        let (taken, stop) = if listener.0.is_some() { self.lex(chunk, listener) } else { self.lex(chunk, &mut Silent) };
        (taken, self.progress(stop, listener))
    }

    /// Makes room on the tape for a value that may fill the chunk.
    #[inline]
    pub(crate) fn reserve_for(&mut self, chunk: &Chunk<'_>) {
        self.document.tape.reserve(chunk.rest().len().min(MOST_RESERVED));
    }

    #[inline(always)]
    fn lex<L: Listener>(&mut self, chunk: &Chunk<'_>, listener: &mut L) -> (usize, Stop) {
        let (lexer, document, table) = (&mut self.lexer, &mut self.document, self.schema.table());
        match chunk.text().filter(|_| lexer.is_between_characters()) {
            Some(text) => lex_text(lexer, document, table, text, listener),
            None => lex_bytes(lexer, document, table, chunk.bytes(), listener),
        }
    }

    /// What it means for the value that the lexer has stopped so.
    #[inline]
    pub(crate) fn progress(&mut self, stop: Stop, listener: &mut Dynamic<'_>) -> Progress {
        match stop {
            Stop::Starved => Progress::Open,
            Stop::Ended if self.document.violations.is_empty() => Progress::Ended,
            Stop::Halted if self.is_diverted => Progress::Open,
            _ => self.coerce(listener, |coercer| coercer.run(Some(stop), b"").1),
        }
    }

    #[inline(never)]
    fn coerce<T>(&mut self, listener: &mut Dynamic<'_>, work: impl FnOnce(&mut Coercer<'_, '_>) -> T) -> T {
        let Self { coercion, lexer, document, schema, is_diverted } = self;
        let coercion = coercion.get_or_insert_default();
        let result = work(&mut Coercer { coercion, lexer, document, schema, listener });
        *is_diverted = coercion.diverts();
        result
    }

    /// Lexes on in a value that was refused, only to find its end.
    pub(crate) fn discard(&mut self, bytes: &[u8]) -> (usize, Progress) {
        // A character that waits is read by itself, as it would be if a chunk had ended after it.
        match self.lexer.read(if self.lexer.has_pending() { b"" } else { bytes }, &mut Discard) {
            (taken, Stop::Starved | Stop::Halted) => (taken, Progress::Open),
            (taken, Stop::Ended) => (taken, Progress::Ended),
            (taken, Stop::Faulted) => (taken, Progress::Broken(self.document.fault_error(&self.lexer))),
        }
    }

    /// The text has ended normally, which ends a token at the root that only the next byte could have ended.
    /// [`read`](Self::read), or [`discard`](Self::discard) if `is_refused`, then tells if the value has ended.
    pub(crate) fn end_of_text(&mut self, is_refused: bool, listener: &mut Dynamic<'_>) -> Progress {
        match is_refused.then(|| self.lexer.end_of_text(&mut Discard)) {
            Some(Stop::Faulted) => Progress::Broken(self.document.fault_error(&self.lexer)),
            Some(_) => Progress::Open,
            None if self.document.tape.is_finished() => Progress::Open,
            None => self.coerce(listener, |coercer| coercer.end_token()),
        }
    }

    /// Opens an array at the root that has no text. Each value that is read from now on is an item of it.
    pub(crate) fn open_list(&mut self, listener: &mut Dynamic<'_>) {
        self.document.is_list = true;
        _ = Feed { document: &mut self.document, table: self.schema.table(), listener }.open(Container::Array);
    }

    pub(crate) fn close_list(&mut self, listener: &mut Dynamic<'_>) {
        _ = Feed { document: &mut self.document, table: self.schema.table(), listener }.close();
    }

    /// The text so far of a string or word that is held back, since it may be coerced.
    #[inline]
    pub(crate) fn held(&self) -> &str {
        let held = self.coercion.as_ref().and_then(|coercion| coercion.held());
        held.or(self.lexer.open_word()).unwrap_or_default()
    }

    /// Whether the value broke where a template has a placeholder, such as `<number>`, `...` or a type's name.
    pub(crate) fn broke_at_placeholder(&self) -> bool {
        self.lexer.is_at_placeholder()
    }

    /// Whether `text` could come next in the value.
    pub(crate) fn could_continue(&self, text: &str) -> bool {
        let mut lexer = self.lexer.clone();
        lexer.read(text.as_bytes(), &mut Discard).1 != Stop::Faulted && lexer.open_word().is_none()
    }
}

// As separate arguments, the parts of the reader are known not to overlap.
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
