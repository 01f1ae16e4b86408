//! Reads one value from its first byte to its last: the lexer's tokens go to the checker, the tape and the listener.

mod document;
mod event;
mod feed;
mod note;
mod refusal;
mod rule;
mod token;
mod whole;

pub(crate) use document::Document;
pub(crate) use event::{Dynamic, Listener, Silent};
pub use event::{Event, OwnedEvent};
pub use note::{Note, NoteKind};
pub use rule::{Decision, Rule};

use crate::base::error::{Error, Place};
use crate::base::kind::Container;
use crate::base::limits::Limits;
use crate::complete::Offender;
use crate::lex::{Chunk, Discard, Fault, Lexer, Sink, Stop};
use crate::schema::{Schema, Table};
use crate::tape::push_token;
use feed::Feed;

/// The most room that is made on the tape for a chunk, before it is known how much of that is JSON.
const MOST_RESERVED: usize = 1 << 22;

/// How a value is read.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Mode {
    pub(crate) strict: bool,
    pub(crate) keep_going: bool,
    pub(crate) never_coerces: bool,
    /// Whether the fast paths are turned off, which only tests can do.
    pub(crate) without_fast_paths: bool,
    pub(crate) limits: Limits,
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
}

impl Reader {
    #[inline(always)]
    pub(crate) fn new(schema: &Schema, mode: &Mode) -> Self {
        Self {
            lexer: Lexer::new(mode.strict, mode.limits),
            document: Document::new(mode.keep_going, mode.without_fast_paths),
            schema: schema.clone(),
        }
    }

    /// A value begins at the next byte. Returns that place.
    #[inline]
    pub(crate) fn begin(&mut self) -> Place {
        self.lexer.restart();
        self.lexer.place()
    }

    /// Whether a value that is the whole reply or fence may begin with this byte, which is no bracket.
    pub(crate) fn may_begin_with(&self, byte: u8) -> bool {
        matches!(byte, b'"' | b'\'' | b'-' | b'0'..=b'9' | b't' | b'f' | b'n' | b'T' | b'F' | b'N')
    }

    /// Reads a chunk shorter than [`LONG_CHUNK`](crate::lex::LONG_CHUNK). If it must stop before the end, it returns
    /// how many bytes it took and why.
    #[inline(always)]
    pub(crate) fn read_short<L: Listener>(&mut self, bytes: &[u8], listener: &mut L) -> Option<(usize, Stop)> {
        let mut feed = Feed { document: &mut self.document, table: self.schema.table(), listener };
        match self.lexer.read_plain(bytes, &mut feed) {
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
            Stop::Ended => Progress::Ended,
            Stop::Halted => {
                self.document.resume(self.lexer.token_place(), listener).map_or(Progress::Open, Progress::Refused)
            }
            Stop::Faulted => {
                self.document.offender = match self.lexer.fault().0 {
                    Fault::InnerQuote => Offender::LastScalar,
                    Fault::Looping(_) => Offender::Nothing,
                    _ => Offender::Child,
                };
                Progress::Broken(self.fault())
            }
        }
    }

    /// Lexes on in a value that was refused, only to find its end.
    pub(crate) fn discard(&mut self, bytes: &[u8]) -> (usize, Progress) {
        match self.lexer.read(bytes, &mut Discard) {
            (taken, Stop::Starved | Stop::Halted) => (taken, Progress::Open),
            (taken, Stop::Ended) => (taken, Progress::Ended),
            (taken, Stop::Faulted) => (taken, Progress::Broken(self.fault())),
        }
    }

    /// The text has ended normally, which ends a token at the root that only the next byte could have ended.
    /// [`read`](Self::read), or [`discard`](Self::discard) if `is_refused`, then tells if the value has ended.
    pub(crate) fn end_of_text(&mut self, is_refused: bool, listener: &mut Dynamic<'_>) -> Progress {
        let flow = if is_refused {
            self.lexer.end_of_text(&mut Discard)
        } else {
            self.lexer.end_of_text(&mut Feed { document: &mut self.document, table: self.schema.table(), listener })
        };
        flow.map_or_else(|halt| self.progress(halt.into(), listener), |()| Progress::Open)
    }

    /// Opens an array at the root that has no text. Each value that is read from now on is an item of it.
    pub(crate) fn open_list(&mut self, listener: &mut Dynamic<'_>) {
        _ = Feed { document: &mut self.document, table: self.schema.table(), listener }.open(Container::Array);
    }

    pub(crate) fn close_list(&mut self, listener: &mut Dynamic<'_>) {
        _ = Feed { document: &mut self.document, table: self.schema.table(), listener }.close();
    }

    /// Whether the value broke where a template has a placeholder, such as `<number>`, `...` or a type's name.
    pub(crate) fn broke_at_placeholder(&self) -> bool {
        matches!(self.lexer.fault().0, Fault::Unexpected(_, b'<' | b'.'))
    }

    /// Whether `text` could come next in the value.
    pub(crate) fn could_continue(&self, text: &str) -> bool {
        self.lexer.clone().read(text.as_bytes(), &mut Discard).1 != Stop::Faulted
    }

    #[cold]
    fn fault(&self) -> Error {
        let (fault, place) = self.lexer.fault();
        let tape = &self.document.tape;
        let mut pointer = tape.tip_path().to_string();
        if fault == Fault::InnerQuote
            && let Some((child, _)) = tape.last_child()
        {
            push_token(&mut pointer, child);
        }
        Error::new(fault.kind(), fault.to_string()).at(place).with_pointer(pointer)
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
