//! Reads a value that has come in the wrong form, where the schema leaves it one reading.
//!
//! Nothing here runs until the checker refuses a token. That token is then taken back, and the lexer's next tokens go
//! [aside](Aside) until it is clear what was meant. The document gets the tokens of that reading, which are checked like
//! any others; if there is none, it gets them as they were written, and refuses them after all.

mod answer;
mod aside;
mod json_string;
mod key;
mod scalar;
mod second_reading;
mod wrapper;

use super::document::{Document, Pause};
use super::feed::Feed;
use super::token::Token;
use super::{Dynamic, Progress, lex_bytes};
use crate::base::bytes::whole_characters;
use crate::lex::{Lexer, Stop};
use crate::schema::Schema;
use crate::tape::Tip;
use aside::{Aside, Met, Seen};
use json_string::JsonString;
use wrapper::Wrappers;

/// How much of a held string a completion gets to see.
const LONGEST_HELD: usize = 2048;

/// The error is what has become of the value, if the reader cannot go on.
type Step = Result<(), Progress>;

/// What the innermost lexer's tokens are for.
#[derive(Debug, Clone, Copy, Default)]
enum Stage {
    /// They go to the document.
    #[default]
    Reading,
    /// The text of a refused string is gathered.
    String,
    /// A refused literal may yet turn out to be a word, such as `NaN`.
    Literal,
    /// A refused literal or number is read as a word, which may be a listed string.
    Word,
    WrapperKey,
    /// The first token inside a wrapper is awaited.
    WrapperValue,
    /// This token ends a value, and waits until all that encloses that value has ended too.
    Closing(Token),
}

/// Something around a value that is no part of it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Enclosure {
    Wrapper,
    /// The quotes of a string of JSON.
    Quotes,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Coercion {
    stage: Stage,
    /// The text that has gone aside.
    text: Vec<u8>,
    /// From the outermost in, each with the tape's depth around its value.
    enclosures: Vec<(Enclosure, usize)>,
    /// The open strings of JSON. Each has a lexer, which reads what the one before it has decoded.
    strings: Vec<JsonString>,
    wrappers: Option<Box<Wrappers>>,
}

impl Coercion {
    /// Whether the text cannot go straight from the reader's own lexer to the document.
    pub(super) fn diverts(&self) -> bool {
        !matches!(self.stage, Stage::Reading) || !self.strings.is_empty()
    }

    /// The text so far of the held string, or of a word within a string of JSON.
    pub(super) fn held(&self) -> Option<&str> {
        match self.stage {
            Stage::String => {
                std::str::from_utf8(whole_characters(&self.text[..self.text.len().min(LONGEST_HELD)])).ok()
            }
            _ => self.strings.last()?.lexer.open_word(),
        }
    }
}

/// A coercion at work on the parts of a reader.
pub(super) struct Coercer<'a, 'f> {
    pub(super) coercion: &'a mut Coercion,
    pub(super) lexer: &'a mut Lexer,
    pub(super) document: &'a mut Document,
    pub(super) schema: &'a Schema,
    pub(super) listener: &'a mut Dynamic<'f>,
}

impl<'f> Coercer<'_, 'f> {
    /// Handles why the lexer has stopped, if it has, and reads on in `bytes` as long as they are diverted.
    #[inline(never)]
    pub(super) fn run(&mut self, stop: Option<Stop>, bytes: &[u8]) -> (usize, Progress) {
        let mut rest = bytes;
        let mut step = stop.map_or(Ok(()), |stop| self.settle(Met::of(stop)));
        while step.is_ok() && (rest.is_empty() || self.coercion.diverts()) {
            let met = self.lex_innermost(&mut rest);
            step = self.settle(met);
            if step.is_ok() && met.is_starved() {
                step = self.decode_more(&mut rest);
            }
        }
        let progress = self.conclude(step.err().unwrap_or(Progress::Open));
        (bytes.len() - rest.len(), progress)
    }

    fn conclude(&mut self, progress: Progress) -> Progress {
        let progress = match progress {
            Progress::Refused(error) => Progress::Refused(self.give_up_wrappers(error)),
            other => other,
        };
        if !matches!(progress, Progress::Open) {
            *self.coercion = Coercion::default();
        }
        progress
    }

    fn lex_innermost(&mut self, rest: &mut &[u8]) -> Met {
        let Coercion { stage, text, strings, .. } = self.coercion;
        let (document, table) = (&mut *self.document, self.schema.table());
        let mut lex = |lexer: &mut Lexer, bytes: &[u8]| match stage {
            Stage::Reading => {
                let (taken, stop) = lex_bytes(lexer, document, table, bytes, self.listener);
                (taken, Met::of(stop))
            }
            _ => Aside::read(lexer, bytes, text),
        };
        match strings.last_mut() {
            Some(string) => string.read_with(lex),
            None => {
                let (taken, met) = lex(self.lexer, rest);
                *rest = &rest[taken..];
                met
            }
        }
    }

    /// Acts on what the innermost lexer has met.
    fn settle(&mut self, met: Met) -> Step {
        match self.coercion.stage {
            Stage::Reading | Stage::Word => {}
            Stage::String => return self.examine_string(met),
            Stage::Literal => {
                if let Some(Seen::EndLiteral(literal)) = met.seen {
                    self.end_literal(literal);
                }
            }
            Stage::WrapperKey | Stage::WrapperValue | Stage::Closing(_) => self.follow_wrapper(met)?,
        }
        self.attend()?;
        match met.stop {
            Stop::Starved | Stop::Halted => Ok(()),
            Stop::Ended if self.coercion.strings.is_empty() => Err(self.end()),
            Stop::Ended => self.end_json(),
            Stop::Faulted => self.read_word(),
        }
    }

    /// Acts on what the document has paused for.
    fn attend(&mut self) -> Step {
        while let Some(pause) = self.document.mending().pause.take() {
            match pause {
                Pause::Refused(token) => self.reconsider(token)?,
                Pause::Ending(token) => self.hold_ending(token)?,
            }
        }
        self.document
            .resume(self.lexer.token_place(), self.listener)
            .map_or(Ok(()), |error| Err(Progress::Refused(error)))
    }

    /// Looks for another reading of a token that the checker has refused.
    fn reconsider(&mut self, token: Token) -> Step {
        let is_choice = self.document.tape.shown().1 == Tip::Choice;
        match token {
            Token::BeginString => self.hold_string(Met::of(Stop::Starved))?,
            Token::MoreString if is_choice => self.hold_string(Met::of(Stop::Starved))?,
            Token::EndString(_) if is_choice => self.hold_string(Met::END_OF_STRING)?,
            Token::BeginLiteral(literal) => self.hold_literal(literal),
            Token::BeginNumber => self.hold_number(),
            _ => self.unwrap_at(token)?,
        }
        Ok(())
    }

    /// The text has ended, which ends a number at the root and a word.
    pub(super) fn end_token(&mut self) -> Progress {
        if self.may_be_cut_choice() {
            return Progress::Open;
        }
        let stop = match self.coercion.stage {
            Stage::Reading | Stage::Word | Stage::Literal if self.coercion.strings.is_empty() => {
                self.lexer.end_of_text(&mut Feed {
                    document: self.document,
                    table: self.schema.table(),
                    listener: self.listener,
                })
            }
            _ => Stop::Starved,
        };
        self.run(Some(stop), b"").1
    }

    fn enclose(&mut self, enclosure: Option<Enclosure>) {
        match enclosure {
            Some(enclosure) => self.coercion.enclosures.push((enclosure, self.document.tape.depth())),
            None => _ = self.coercion.enclosures.pop(),
        }
        self.document.mending().enclosed_depth = self.coercion.enclosures.last().map(|&(_, depth)| depth);
        self.document.mending().string_offset =
            (!self.coercion.strings.is_empty()).then(|| self.lexer.token_place().offset);
        self.document.review();
    }

    /// The innermost enclosure has ended. If it was its value's last, the document gets the token that has waited.
    fn close_enclosure(&mut self, token: Token) -> Step {
        let depth = self.document.mending().enclosed_depth;
        self.enclose(None);
        if self.document.mending().enclosed_depth == depth {
            return self.hold_ending(token);
        }
        self.coercion.stage = Stage::Reading;
        self.document.is_wrapped &= depth != Some(0);
        _ = self.feed().take_slowly(token);
        self.attend()
    }

    fn note_slip(&mut self, met: Met) {
        if let Some((slip, offset)) = met.slip {
            self.document.note(slip, offset, self.listener);
        }
    }

    fn innermost_lexer(&mut self) -> &mut Lexer {
        self.coercion.strings.last_mut().map_or(self.lexer, |string| &mut string.lexer)
    }

    fn feed(&mut self) -> Feed<'_, Dynamic<'f>> {
        Feed { document: self.document, table: self.schema.table(), listener: self.listener }
    }
}
