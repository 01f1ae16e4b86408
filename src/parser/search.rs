//! Drives the locator and the lexer over the text, one candidate for the value after another.

use super::contest::Standing;
use super::{Parser, Pick};
use crate::base::error::{Error, ErrorKind};
use crate::base::kind::Class;
use crate::lex::{Chunk, Fault};
use crate::locate::{Opening, Seeking, Sign, Skipper};
use crate::reader::{Dynamic, Progress};
use crate::schema::NodeId;

/// Who reads the next byte.
#[derive(Debug, Clone)]
#[repr(u8)]
pub(super) enum Phase {
    Prose,
    Reading,
    /// The candidate is given up, for this error if for any, and is lexed only to find its end.
    Discarding(Option<Error>),
    /// The candidate is not even JSON from here on.
    Skipping(Skipper, Option<Error>),
    /// A scalar has ended, perhaps with an error. It counts only if nothing follows it.
    AfterScalar(Option<Error>),
    /// The parser has its error. Only a closing think tag can still undo that.
    Failed,
    /// Nothing more is read.
    Closed,
}

impl Parser {
    /// Handles why the lexer has stopped, if it has, and reads on.
    #[inline(never)]
    pub(super) fn search(
        &mut self,
        stop: Option<Progress>,
        bytes: &[u8],
        listener: &mut Dynamic<'_>,
    ) -> Result<(), Error> {
        if self.outcome.is_some() && self.error.is_none() && !bytes.is_empty() {
            return Err(Error::new(ErrorKind::Syntax, "text was pushed after `finish`"));
        }
        let most = self.most_text();
        let (bytes, excess) = bytes.split_at(bytes.len().min(most.saturating_sub(self.reader.lexer.offset())));
        stop.into_iter().for_each(|stop| self.after_reading(stop, listener));
        let mut chunk = if self.options.mode.without_fast_paths { Chunk::of_bytes(bytes) } else { Chunk::new(bytes) };
        if matches!((&self.phase, self.reader.lexer.offset(), bytes), (Phase::Prose, 0, [b'{', ..]))
            && !self.options.mode.without_fast_paths
        {
            // All that the locator would find in most replies.
            self.begin(b'{', Opening::Reply, listener);
        }
        while let Some(taken) = self.step(&chunk, listener) {
            chunk.advance(taken);
        }
        if !excess.is_empty() && !matches!(self.phase, Phase::Closed) {
            let error = Error::new(ErrorKind::Limit, format!("the text is longer than the limit of {most} bytes"));
            let error = self.error.take().unwrap_or_else(|| {
                error.at(self.reader.lexer.place()).with_pointer(self.reader.document.tape.tip_path())
            });
            self.fail(error);
            self.phase = Phase::Closed;
        }
        let is_direct =
            matches!(self.phase, Phase::Reading) && !self.contest.is_hidden() && !self.options.mode.without_fast_paths;
        self.direct_until = if is_direct { most } else { 0 };
        self.error.clone().map_or(Ok(()), Err)
    }

    /// Returns how many bytes it took; `None` once it has taken all that it can.
    #[inline(always)]
    fn step(&mut self, chunk: &Chunk<'_>, listener: &mut Dynamic<'_>) -> Option<usize> {
        match self.phase {
            Phase::Reading => self.read(chunk, listener),
            Phase::Discarding(_) | Phase::Skipping(..) => self.pass_by(chunk.rest(), listener),
            Phase::Prose | Phase::AfterScalar(_) | Phase::Failed if !chunk.rest().is_empty() => {
                self.locate(chunk.rest(), listener)
            }
            _ => None,
        }
    }

    /// Goes on to the end of a candidate that is given up.
    #[inline(never)]
    fn pass_by(&mut self, bytes: &[u8], listener: &mut Dynamic<'_>) -> Option<usize> {
        if let Phase::Skipping(skipper, error) = &mut self.phase {
            let (taken, has_ended) = skipper.skip(bytes);
            self.reader.lexer.pass_over(&bytes[..taken]);
            let (opens_line, error) = has_ended.then(|| (skipper.at_line_start(), error.take()))?;
            self.lose(error, listener);
            self.resume_prose(opens_line);
            return Some(taken);
        }
        // An answer's error is due the moment that it proves to be JSON, so it goes a byte at a time till then.
        let piece = if self.is_decisive() { &bytes[..bytes.len().min(1)] } else { bytes };
        let (taken, progress) = self.reader.discard(piece);
        let goes_on = !matches!(progress, Progress::Open) || !bytes.is_empty();
        self.after_discarding(progress, listener);
        goes_on.then_some(taken)
    }

    #[inline(never)]
    fn locate(&mut self, bytes: &[u8], listener: &mut Dynamic<'_>) -> Option<usize> {
        let (taken, sign) = self.locator.scan(bytes, self.seeking());
        self.reader.lexer.pass_over(&bytes[..taken]);
        self.follow(sign?, bytes.get(taken).copied().unwrap_or_default(), listener);
        Some(taken)
    }

    fn seeking(&self) -> Seeking {
        match (&self.phase, self.contest.winner) {
            (Phase::AfterScalar(_), _) => Seeking::Company,
            (Phase::Failed, _) => Seeking::ThinkEnd,
            (_, None) => Seeking::First,
            (_, Some(Standing::Tentative | Standing::Answer))
                if self.options.pick == Pick::First && !self.contest.after_placeholder =>
            {
                Seeking::ThinkEnd
            }
            (_, Some(_)) => Seeking::Another,
        }
    }

    /// `byte` is the next one.
    fn follow(&mut self, sign: Sign, byte: u8, listener: &mut Dynamic<'_>) {
        match sign {
            Sign::Value(opening) => self.begin(byte, opening, listener),
            Sign::ThinkEnd { opens_line: false } if matches!(self.phase, Phase::Failed) => {}
            Sign::ThinkEnd { .. } => {
                self.start_over(listener);
                (self.phase, self.error) = (Phase::Prose, None);
            }
            Sign::Alone(is_alone) => self.settle_scalar(is_alone, listener),
            Sign::MoreMembers => {
                let message = "members follow the brace that ends the object: it was closed too soon";
                self.fail(Error::new(ErrorKind::Syntax, message).at(self.reader.lexer.place()));
            }
            Sign::Looping => {
                let fault = Fault::Looping(self.options.limits.white_space);
                self.fail(Error::new(fault.kind(), fault.to_string()).at(self.reader.lexer.place()));
            }
        }
    }

    #[inline(always)]
    fn begin(&mut self, byte: u8, opening: Opening, listener: &mut Dynamic<'_>) {
        let admits = |class| self.reader.schema.table().admits(NodeId::ROOT, class);
        let (standing, is_root_type) = match byte {
            b'{' | b'[' => {
                let is_root_type = admits(if byte == b'{' { Class::Object } else { Class::Array });
                let lesser = if byte == b'{' { Standing::Tentative } else { Standing::Citation };
                (if is_root_type && opening != Opening::Nothing { Standing::Answer } else { lesser }, is_root_type)
            }
            // An apostrophe would swallow the answer that follows it.
            b'\'' if admits(Class::Object) || admits(Class::Array) => {
                self.locator.count_as_prose();
                return self.locator.resume(Opening::Nothing);
            }
            _ => (Standing::Scalar, false),
        };
        self.reader.lexer.restart();
        (self.start, self.first_byte) = (self.reader.lexer.place(), byte);
        let is_read = self.enter(standing, is_root_type, listener);
        self.phase = if is_read { Phase::Reading } else { Phase::Discarding(None) };
    }

    pub(super) fn after_reading(&mut self, progress: Progress, listener: &mut Dynamic<'_>) {
        match progress {
            Progress::Open => {}
            Progress::Ended => self.end(self.reader.document.violations.first().cloned(), listener),
            Progress::Refused(error) => {
                self.phase = Phase::Discarding(Some(error));
                self.after_discarding(Progress::Open, listener);
            }
            Progress::Broken(fault) => self.after_fault(Some(fault.clone()), fault, listener),
        }
    }

    fn after_discarding(&mut self, progress: Progress, listener: &mut Dynamic<'_>) {
        let is_due = self.is_decisive() && self.reader.lexer.is_committed() && !self.is_placeholder();
        let Phase::Discarding(error) = &mut self.phase else { return };
        match (error.take(), progress) {
            (Some(error), _) if is_due => self.fail(error),
            (error, Progress::Open | Progress::Refused(_)) => self.phase = Phase::Discarding(error),
            (Some(error), Progress::Ended) => self.end(Some(error), listener),
            (None, Progress::Ended) => self.resume_prose(false),
            (error, Progress::Broken(fault)) => self.after_fault(error, fault, listener),
        }
    }

    /// Whether an error in the candidate is an error of the whole text.
    pub(super) fn is_decisive(&self) -> bool {
        self.options.mode.strict || (self.contest.standing == Standing::Answer && self.options.pick != Pick::Last)
    }

    /// Whether the candidate is a call's `{}`, just ended.
    fn is_placeholder(&self) -> bool {
        let tape = &self.reader.document.tape;
        let is_empty = || tape.root().is_some_and(|root| root.class() == Class::Object && root.is_empty());
        self.options.arguments && !self.options.mode.strict && self.reader.lexer.depth() == 0 && is_empty()
    }

    /// The lexer cannot go on. `error` is the candidate's first.
    fn after_fault(&mut self, error: Option<Error>, fault: Error, listener: &mut Dynamic<'_>) {
        let opens_line = self.reader.lexer.at_line_start();
        let is_limit = fault.kind() != ErrorKind::Syntax;
        match error {
            _ if is_limit => self.fail(fault),
            _ if !self.reader.lexer.is_committed() => {
                self.withdraw(listener);
                self.resume_prose(opens_line);
            }
            Some(error) if self.is_decisive() => self.fail(error),
            error => {
                self.phase = Phase::Skipping(
                    Skipper::new(self.reader.lexer.depth(), self.reader.lexer.open_quote(), opens_line),
                    error,
                )
            }
        }
    }

    /// The candidate has ended, with this error if it does not fit.
    fn end(&mut self, error: Option<Error>, listener: &mut Dynamic<'_>) {
        let (is_placeholder, fits) = (self.is_placeholder(), error.is_none());
        self.resume_prose(is_placeholder);
        if self.contest.standing == Standing::Scalar {
            self.phase = Phase::AfterScalar(error);
            return;
        }
        if is_placeholder {
            self.contest.standing = Standing::Tentative;
        }
        match error {
            // Violations that were collected leave an answer the answer.
            Some(_) if !self.is_decisive() => self.lose(error, listener),
            _ => self.win(listener),
        }
        self.contest.after_placeholder = is_placeholder;
        if fits && self.first_byte == b'{' && self.error.is_none() {
            self.locator.follow_object();
        }
    }

    pub(super) fn settle_scalar(&mut self, is_alone: bool, listener: &mut Dynamic<'_>) {
        let Phase::AfterScalar(error) = std::mem::replace(&mut self.phase, Phase::Prose) else { return };
        match error {
            _ if !is_alone => self.withdraw(listener),
            Some(_) => self.lose(error, listener),
            None => self.win(listener),
        }
    }

    fn resume_prose(&mut self, opens_line: bool) {
        self.phase = Phase::Prose;
        self.locator.resume(if opens_line { Opening::Line } else { Opening::Nothing });
    }

    /// Gives the whole text this error.
    pub(super) fn fail(&mut self, error: Error) {
        self.give_way_to_winner();
        self.resume_prose(self.reader.lexer.at_line_start());
        let is_final = self.options.mode.strict || matches!(error.kind(), ErrorKind::Limit | ErrorKind::Looping);
        (self.phase, self.error) = (if is_final { Phase::Closed } else { Phase::Failed }, Some(error));
    }
}
