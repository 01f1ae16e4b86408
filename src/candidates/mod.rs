//! Finds the candidates for the value among prose and reasoning, has them read, and decides which one counts.
//!
//! It is one state machine, [`Candidates`], whose [`State`] says who takes the next byte. The transitions are in
//! `between` (the text between candidates), `within` (a candidate's own text), `list` (for [`Pick::All`]) and `ending`.

mod between;
mod candidate;
mod choice;
mod doubt;
mod ending;
mod keys;
mod leftovers;
mod list;
mod markers;
mod prose;
mod rivals;
mod skip;
mod transcript;
mod within;

pub use candidate::Pick;

use crate::base::error::{Error, ErrorKind};
use crate::base::limits::Limits;
use crate::lex::{Chunk, LONG_CHUNK, Stop};
use crate::reader::{Decision, Document, Dynamic, Listener, Mode, NoteKind, Reader, Rule};
use crate::schema::Schema;
use crate::tape::MOST_TEXT;
use candidate::{Candidate, Rejection};
use choice::Choice;
use doubt::Doubt;
use keys::KeyScanner;
use leftovers::Leftovers;
use markers::Held;
use prose::Scanner;
use skip::Skipper;
use transcript::Transcript;

/// Who takes the next byte.
#[derive(Debug, Clone, Copy)]
enum State {
    /// The scanner, between candidates.
    Prose,
    /// The reader.
    Reading,
    /// The lexer alone, to find the end of a candidate that is rejected.
    Discarding,
    /// The doubt, in a candidate that broke before it was known to be JSON.
    Doubting(Doubt),
    /// The skipper, in a candidate that is not even JSON from here on.
    Skipping(Skipper),
    /// The scanner, after an array or a scalar, whose standing depends on what follows it.
    Trailing { has_punctuation: bool },
    /// The lexer alone, until it is known whether a candidate is an item for [`Pick::All`].
    Probing,
    /// Nobody: the text has ended, or has passed a limit.
    Closed,
}

/// What stands around the value in a text. Fences, white space and closed reasoning are not prose.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Surroundings {
    /// If there is no value, whether there is any prose.
    pub(crate) prose_before: bool,
    /// Reasoning that is still open counts here.
    pub(crate) prose_after: bool,
    pub(crate) in_reasoning: bool,
    /// Whether the text has had a marker of reasoning.
    pub(crate) has_reasoning: bool,
}

#[derive(Debug, Clone)]
pub(crate) struct Candidates {
    reader: Reader,
    /// Up to this offset a short chunk goes straight to the reader.
    direct_until: usize,
    state: State,
    /// The candidate that is being read, or else the last one.
    current: Candidate,
    rejection: Option<Box<Rejection>>,
    /// Finds those keys of the candidate that do not reach its tape.
    key_scanner: KeyScanner,
    /// The text from the `[` that began the candidate, while that may still be a marker such as `[THINK]`.
    lookahead: Option<Box<Held>>,
    choice: Choice,
    list: Option<Box<list::List>>,
    scanner: Scanner,
    leftovers: Leftovers,
    transcript: Transcript,
    /// Whether there has been more than white space, whether any of that was prose, and whether prose came last.
    has_text: bool,
    has_prose: bool,
    ends_in_prose: bool,
    /// Notes on the reply as a whole, which outlast any candidate.
    lasting_notes: Vec<NoteKind>,
    error: Option<Error>,
    /// Whether the error leaves it unclear what the value is, so that there is no completion.
    is_disputed: bool,
    /// Set once the text has ended.
    outcome: Option<Result<(), Error>>,
    mode: Mode,
    pick: Pick,
}

impl Candidates {
    #[inline(always)]
    pub(crate) fn new(schema: &Schema, mode: Mode, limits: Limits, pick: Pick) -> Self {
        let is_list = pick == Pick::All;
        let root = if is_list { schema.list() } else { schema.clone() };
        let list = is_list.then(|| Box::new(list::List::of(schema)));
        Self {
            reader: Reader::new(root, mode, limits),
            direct_until: 0,
            state: if mode.strict && !is_list { State::Reading } else { State::Prose },
            current: Candidate::SOLE,
            rejection: None,
            key_scanner: KeyScanner::default(),
            lookahead: None,
            choice: Choice::default(),
            list,
            scanner: Scanner::NEW,
            leftovers: Leftovers::default(),
            transcript: Transcript::default(),
            has_text: false,
            has_prose: false,
            ends_in_prose: false,
            lasting_notes: Vec::new(),
            error: None,
            is_disputed: false,
            outcome: None,
            mode,
            pick,
        }
    }

    /// Takes a short chunk within a value straight to the reader, and any other to the state machine.
    #[inline(always)]
    pub(crate) fn push<L: Listener>(&mut self, bytes: &[u8], listener: &mut L) -> Result<(), Error> {
        if bytes.len() >= LONG_CHUNK || self.reader.lexer.offset() + bytes.len() >= self.direct_until {
            return self.push_indirectly(bytes, listener.as_dynamic());
        }
        let stop = self.reader.read_short(bytes, listener);
        if L::HEARS {
            self.keep_text(&bytes[..stop.map_or(bytes.len(), |(taken, _)| taken)]);
        }
        stop.map_or(Ok(()), |(taken, stop)| self.push_after(stop, &bytes[taken..], listener.as_dynamic()))
    }

    /// Acts on why the reader has stopped, and reads on. It is a call of its own to keep `push` small.
    #[inline(never)]
    fn push_after(&mut self, stop: Stop, rest: &[u8], mut listener: Dynamic<'_>) -> Result<(), Error> {
        let progress = self.reader.progress(stop, &mut listener);
        self.advance(progress, &mut listener);
        self.push_generally(rest, None, &mut listener)
    }

    /// As [`push`](Self::push), without validating a long text again.
    #[inline]
    pub(crate) fn push_str(&mut self, text: &str) -> Result<(), Error> {
        self.push_generally(text.as_bytes(), Some(text), &mut Dynamic(None))
    }

    /// Passes over a short chunk from the middle of prose that nobody listens to, and reads any other.
    #[inline(never)]
    fn push_indirectly(&mut self, bytes: &[u8], mut listener: Dynamic<'_>) -> Result<(), Error> {
        let changes_nothing = matches!(self.state, State::Prose)
            && (self.ends_in_prose || self.scanner.is_reasoning())
            && self.leftovers.is_idle()
            && self.error.is_none()
            && listener.0.is_none()
            && self.reader.lexer.offset() + bytes.len() <= self.most_text()
            && !self.mode.without_fast_paths;
        if changes_nothing && self.scanner.skip_words(bytes, self.reader.lexer.limits().white_space).is_some() {
            self.reader.lexer.pass_over_words(bytes.len());
            return Ok(());
        }
        self.push_generally(bytes, None, &mut listener)
    }

    /// Takes a chunk through the state machine. `text` is the bytes, if they are known to be UTF-8.
    #[inline(never)]
    fn push_generally(&mut self, bytes: &[u8], text: Option<&str>, listener: &mut Dynamic<'_>) -> Result<(), Error> {
        if self.outcome.is_some() && self.error.is_none() && !bytes.is_empty() {
            return Err(Error::new(ErrorKind::Syntax, "text was pushed after `finish`"));
        }
        let most = self.most_text();
        let (bytes, excess) = bytes.split_at(bytes.len().min(most.saturating_sub(self.bytes_read())));
        match text.filter(|_| excess.is_empty() && !self.mode.without_fast_paths) {
            Some(text) => self.run_chunk(Chunk::of_text(text), listener),
            None => self.run(bytes, listener),
        }
        if !excess.is_empty() {
            self.refuse_excess(listener);
        }
        let is_direct = matches!(self.state, State::Reading)
            && self.lookahead.is_none()
            && !self.reader.is_diverted()
            && !self.current.may_be_wrapper()
            && !self.choice.hides_reader();
        self.direct_until = if is_direct && !self.mode.without_fast_paths { most } else { 0 };
        self.error.clone().map_or(Ok(()), Err)
    }

    fn run(&mut self, bytes: &[u8], listener: &mut Dynamic<'_>) {
        self.run_chunk(if self.mode.without_fast_paths { Chunk::of_bytes(bytes) } else { Chunk::new(bytes) }, listener);
    }

    fn run_chunk(&mut self, mut chunk: Chunk<'_>, listener: &mut Dynamic<'_>) {
        while let Some(taken) = self.step(&chunk, listener) {
            chunk.advance(taken);
        }
    }

    /// Returns how many bytes it took; `None` once it has taken all that it can.
    #[inline(always)]
    fn step(&mut self, chunk: &Chunk<'_>, listener: &mut Dynamic<'_>) -> Option<usize> {
        let rest = chunk.rest();
        if let Some(held) = &self.lookahead {
            return Some(self.look_for_marker(**held, *rest.first()?, listener));
        }
        match self.state {
            State::Reading => self.read(chunk, listener),
            State::Discarding => self.discard(rest, listener),
            State::Closed => None,
            _ if rest.is_empty() => None,
            State::Doubting(doubt) => Some(self.examine(doubt, rest[0], listener)),
            State::Probing => Some(self.probe(rest[0], listener)),
            State::Prose | State::Skipping(_) | State::Trailing { .. } => Some(self.scan(chunk, listener)),
        }
    }

    #[inline(always)]
    fn most_text(&self) -> usize {
        self.reader.lexer.limits().text.min(MOST_TEXT)
    }

    #[cold]
    fn refuse_excess(&mut self, listener: &mut Dynamic<'_>) {
        self.end_lookahead(listener);
        if self.error.is_none() {
            let message = format!("the text is longer than the limit of {} bytes", self.most_text());
            let error = Error::new(ErrorKind::Limit, message).at(self.reader.lexer.place());
            self.fail(error.with_pointer(self.reader.document.tape.tip_path()));
        }
        self.state = State::Closed;
    }

    /// Gives the whole text this error. Only a marker that ends reasoning can undo it.
    fn fail(&mut self, error: Error) {
        self.is_disputed |= self.choice.hides_reader() && !matches!(self.state, State::Prose);
        if self.mode.strict || matches!(error.kind(), ErrorKind::Limit | ErrorKind::Looping) {
            self.state = State::Closed;
        }
        self.error = Some(error);
    }

    /// The document that the caller sees.
    #[inline]
    pub(crate) fn shown(&self) -> &Document {
        self.choice.shown(&self.reader.document)
    }

    pub(crate) fn schema(&self) -> &Schema {
        &self.reader.schema
    }

    pub(crate) fn error(&self) -> Option<&Error> {
        self.error.as_ref()
    }

    pub(crate) fn bytes_read(&self) -> usize {
        self.reader.lexer.offset() + self.lookahead.as_ref().map_or(0, |held| held.bytes().len() - 1)
    }

    pub(crate) fn add_rule(&mut self, rule: &Schema) -> Rule {
        self.reader.document.add_rule(rule)
    }

    #[inline]
    pub(crate) fn decision(&self, rule: Rule) -> Decision {
        let decision = self.shown().decision(rule);
        if decision == Decision::Pending || self.can_decide() { decision } else { Decision::Pending }
    }

    /// A judge may quote a score before giving its own, so most values decide nothing until the text has ended.
    fn can_decide(&self) -> bool {
        let shown = self.choice.shown_candidate(&self.current);
        let is_json = self.choice.answer().is_some_and(|answer| answer.start == shown.start)
            || (self.rejection.is_none() && self.reader.lexer.is_committed());
        let counts_already = match self.pick {
            Pick::Only => is_json && shown.is_root_type && !shown.follows_prose,
            Pick::First => is_json && shown.is_root_type && !shown.is_inline_array() && !shown.is_citation,
            Pick::Last => false,
            Pick::All => true,
        };
        self.error.is_none() && (counts_already || self.outcome.is_some())
    }

    /// Whether enough of the candidate has been read to tell it from prose in brackets.
    #[inline]
    fn is_json(&self) -> bool {
        self.reader.lexer.is_committed() || self.current.is_json
    }

    /// Whether some JSON has begun, even if it is broken.
    pub(crate) fn has_begun(&self) -> bool {
        (self.shown().tape.has_begun() && !self.is_half_a_word()) || self.choice.losers_error().is_some()
    }

    /// Whether a candidate of the root type has opened the reply, a line or a fence, and is shown.
    pub(crate) fn has_prominent_value(&self) -> bool {
        self.shown().tape.has_begun() && self.choice.shown_candidate(&self.current).is_prominent()
    }

    /// Whether the next byte is outside every value and all reasoning.
    pub(crate) fn is_in_prose(&self) -> bool {
        let is_json = matches!(self.state, State::Reading | State::Discarding) && self.reader.lexer.is_committed();
        !is_json && !self.scanner.is_reasoning()
    }

    pub(crate) fn surroundings(&self) -> Surroundings {
        let (has_value, in_reasoning) = (self.shown().tape.has_begun(), self.scanner.is_reasoning());
        let is_within =
            matches!(self.state, State::Reading | State::Discarding | State::Doubting(_) | State::Skipping(_));
        let ends_in_prose = if is_within { self.choice.hides_reader() } else { self.ends_in_prose };
        Surroundings {
            prose_before: if has_value {
                self.choice.shown_candidate(&self.current).follows_prose
            } else {
                self.has_prose
            },
            prose_after: has_value && (ends_in_prose || in_reasoning),
            in_reasoning,
            has_reasoning: self.scanner.has_reasoned(),
        }
    }

    /// Whether the value is open, and `text` could come next in it.
    pub(crate) fn could_continue(&self, text: &str) -> bool {
        let tape = &self.shown().tape;
        tape.has_begun() && !tape.is_finished() && self.reader.could_continue(text)
    }

    /// Adds a note on the reply as a whole.
    pub(crate) fn note(&mut self, kind: NoteKind, listener: &mut Dynamic<'_>) {
        let offset = self.bytes_read();
        self.choice.noted(&mut self.reader.document).note(kind, offset, listener);
        self.lasting_notes.push(kind);
    }

    /// Forgets all the text, and keeps the rules.
    pub(crate) fn start_over(&mut self, listener: &mut Dynamic<'_>) {
        self.choice.forget(&mut self.reader.document, listener);
        let schema = self.list.as_ref().map_or(&self.reader.schema, |list| &list.item);
        let mut fresh = Self::new(schema, self.mode, self.reader.lexer.limits(), self.pick);
        std::mem::swap(&mut fresh.reader.document, &mut self.reader.document);
        *self = fresh;
    }
}
