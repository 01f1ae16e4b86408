//! The transitions within a candidate, from its first byte until it is settled.

use super::candidate::{Candidate, Flaw, Form, Pick, Rejection};
use super::choice::Fate;
use super::doubt::{Doubt, Guess};
use super::leftovers::Lead;
use super::markers::Held;
use super::prose::{Opening, Piece};
use super::skip::Skipper;
use super::transcript::Voice;
use super::{Candidates, State};
use crate::base::error::{Error, ErrorKind};
use crate::base::kind::{Class, Kind};
use crate::lex::Chunk;
use crate::reader::{Dynamic, Listener, Progress};
use crate::schema::NodeId;

impl Candidates {
    /// A candidate begins with the chunk. Returns how many bytes it took.
    #[inline]
    pub(super) fn begin(&mut self, chunk: &Chunk<'_>, opening: Opening, listener: &mut Dynamic<'_>) -> usize {
        let (first_byte, has_answer) = (chunk.rest()[0], self.choice.answer().is_some());
        let admits = |class| self.list.is_some() || self.reader.schema.table().admits(NodeId::ROOT, class);
        let (form, is_root_type) = match first_byte {
            b'{' => (Form::Object, admits(Class::Object)),
            b'[' => (Form::Array, admits(Class::Array)),
            _ => (Form::Scalar, false),
        };
        // After the answer, an array that opens a line may be a footnote.
        let can_wait = self.pick == Pick::Last || (has_answer && (form == Form::Array || self.pick == Pick::First));
        self.transcript.flush(&self.reader, listener);
        self.current = Candidate {
            start: self.reader.begin(),
            length: 0,
            first_byte,
            form,
            opening,
            is_root_type,
            is_decisive: self.list.is_some() || (is_root_type && opening != Opening::Nothing && !can_wait),
            follows_prose: self.has_prose || has_answer,
            adjoins_answer: has_answer && self.leftovers.is_at_answer(),
            lead: self.leftovers.begin_candidate(first_byte),
            is_json: false,
            is_nested: false,
            is_citation: false,
        };
        self.choice.begin(&self.current, self.pick, &mut self.reader.document, listener);
        self.state = State::Reading;
        self.key_scanner.clear();
        if self.list.is_some() {
            self.begin_probe(listener);
        } else if !has_answer && self.choice.losers_error().is_none() {
            self.reader.reserve_for(chunk);
        }
        if !matches!(chunk.rest(), [b'['] | [b'[', b'T' | b'/', ..]) || self.mode.strict {
            return 0;
        }
        self.run(b"[", listener);
        let mut held = Held::EMPTY;
        held.push(b'[');
        self.lookahead = Some(Box::new(held)).filter(|_| !matches!(self.state, State::Closed));
        1
    }

    /// Returns how many bytes it took; `None` once it has taken all that it can.
    #[inline(always)]
    pub(super) fn read(&mut self, chunk: &Chunk<'_>, listener: &mut Dynamic<'_>) -> Option<usize> {
        let mut heard = if self.choice.hides_reader() { Dynamic(None) } else { listener.as_dynamic() };
        let (taken, progress) = self.reader.read(chunk, &mut heard);
        if listener.0.is_some() {
            self.keep_text(&chunk.rest()[..taken]);
        }
        if self.current.may_be_wrapper() {
            self.key_scanner.push(&chunk.rest()[..taken]);
        }
        let goes_on = !matches!(progress, Progress::Open) || !chunk.rest().is_empty();
        self.advance(progress, listener);
        goes_on.then_some(taken)
    }

    /// As [`read`](Self::read), for a candidate that is rejected.
    #[inline(never)]
    pub(super) fn discard(&mut self, bytes: &[u8], listener: &mut Dynamic<'_>) -> Option<usize> {
        // A decisive error is due the moment that the text proves to be JSON, so it goes a byte at a time till then.
        let is_awaited = self.current.is_decisive && self.error.is_none();
        let (taken, progress) = self.reader.discard(if is_awaited { &bytes[..bytes.len().min(1)] } else { bytes });
        if listener.0.is_some() {
            self.keep_text(&bytes[..taken]);
        }
        self.scan_for_keys(&bytes[..taken]);
        let goes_on = !matches!(progress, Progress::Open) || !bytes.is_empty();
        if matches!(progress, Progress::Open | Progress::Ended) {
            self.fail_if_due();
        }
        self.advance(progress, listener);
        goes_on.then_some(taken)
    }

    /// Takes a piece of a broken candidate. Returns whether the piece was part of it.
    pub(super) fn skip(&mut self, mut skipper: Skipper, piece: Piece, text: &[u8], listener: &mut Dynamic<'_>) -> bool {
        // Its brackets may never match, so a fence or a marker that opens a line ends it too.
        let is_part = !matches!(piece, Piece::Fence { .. } | Piece::Markup | Piece::Restart { .. });
        if is_part {
            skipper.skip(text);
            self.scan_for_keys(text);
            self.state = State::Skipping(skipper);
            if self.may_be_prose() {
                self.tell(Voice::Prose, text, listener);
            }
        }
        if skipper.depth() == 0 || !is_part {
            self.leftovers.leave_open(skipper.depth());
            self.end_value(listener);
        }
        is_part
    }

    /// Takes a byte of a candidate that may be prose in brackets, unless the byte shows what it is.
    pub(super) fn examine(&mut self, mut doubt: Doubt, byte: u8, listener: &mut Dynamic<'_>) -> usize {
        match doubt.push(byte) {
            Guess::Undecided => {}
            Guess::Json => self.begin_skipping(listener),
            Guess::Prose => self.withdraw_open(listener),
        }
        let State::Doubting(_) = self.state else { return 0 };
        if listener.0.is_some() || self.list.is_some() {
            self.transcript.keep(&[byte]);
        }
        self.scan_for_keys(&[byte]);
        self.scanner.resume(Opening::Nothing);
        self.state = State::Doubting(doubt);
        if let Some((_, finding)) = self.leftovers.push(&[byte]) {
            self.take_finding(finding, 0, listener);
        }
        self.reader.lexer.pass_over(&[byte]);
        1
    }

    fn scan_for_keys(&mut self, text: &[u8]) {
        if self.error.is_none() {
            self.key_scanner.push(text);
        }
    }

    /// Whether the candidate's text is told as prose if it is not the value. JSON that opens the reply never is, which
    /// spares a copy of most values, and nor is an item of a list.
    #[inline]
    pub(super) fn may_be_prose(&self) -> bool {
        let Candidate { opening, is_root_type, follows_prose, .. } = self.current;
        let opens_reply = opening == Opening::Reply && is_root_type && !follows_prose;
        !((opens_reply && self.reader.lexer.is_committed()) || (self.list.is_some() && self.current.is_json))
    }

    #[inline]
    pub(super) fn keep_text(&mut self, text: &[u8]) {
        if self.may_be_prose() && self.list.is_none() {
            self.transcript.keep(text);
        }
    }

    /// Acts on why the reader has stopped.
    #[inline]
    pub(super) fn advance(&mut self, progress: Progress, listener: &mut Dynamic<'_>) {
        match progress {
            Progress::Open => {}
            Progress::Ended => {
                self.scanner.resume(Opening::Nothing);
                self.end_value(listener);
            }
            Progress::Refused(error) => {
                (self.state, self.rejection) = (State::Discarding, Some(Rejection::new(error)));
                self.fail_if_due();
            }
            Progress::Broken(_) if self.has_item_ended() => {
                self.scanner.resume(Opening::Line);
                self.end_value(listener);
            }
            Progress::Broken(fault) => self.break_value(fault, listener),
        }
    }

    fn fail_if_due(&mut self) {
        let may_be_template = !self.mode.strict && self.list.is_none();
        if let Some(rejection) = self.rejection.as_ref().filter(|it| it.flaw != Flaw::Template || !may_be_template)
            && self.current.is_decisive
            && self.is_json()
            && self.error.is_none()
        {
            self.fail(rejection.error.clone());
        }
    }

    /// The lexer cannot go on.
    #[inline(never)]
    pub(super) fn break_value(&mut self, fault: Error, listener: &mut Dynamic<'_>) {
        let lexer = &self.reader.lexer;
        let opens_line = lexer.at_line_start() && lexer.offset() > self.current.start.offset;
        let (is_json, is_in_brackets) = (self.is_json(), lexer.depth() > 0);
        self.scanner.resume(if opens_line { Opening::Line } else { Opening::Nothing });
        if fault.kind() != ErrorKind::Syntax {
            let error = self.error.take().unwrap_or(fault);
            self.fail(error);
            self.state = State::Closed;
            return;
        }
        // What opens the reply and has values of its own is an answer that was abridged.
        let has_values = self.reader.document.tape.root().is_some_and(|root| !root.is_empty());
        let is_abridged = has_values && self.current.opening == Opening::Reply && !self.current.follows_prose;
        let flaw = if self.reader.broke_at_placeholder() && !is_abridged { Flaw::Template } else { Flaw::Broken };
        self.rejection.get_or_insert_with(|| Rejection::new(fault)).flaw = flaw;
        match self.state {
            State::Probing if is_json => self.withdraw_open(listener),
            _ if is_json => self.begin_skipping(listener),
            _ if is_in_brackets => self.state = State::Doubting(Doubt::new(self.current.form == Form::Object)),
            _ => self.withdraw(listener),
        }
    }

    fn begin_skipping(&mut self, listener: &mut Dynamic<'_>) {
        let skipper = Skipper::new(self.reader.lexer.depth(), self.reader.lexer.open_quote());
        self.transcript.release(self.may_be_prose(), &self.reader, listener);
        (self.state, self.current.is_json) = (State::Skipping(skipper), true);
        self.fail_if_due();
        if skipper.depth() == 0 && !self.mode.strict {
            self.end_value(listener);
        }
    }

    /// The candidate's text has ended, whether it is whole or not.
    #[inline]
    pub(super) fn end_value(&mut self, listener: &mut Dynamic<'_>) {
        let is_whole = !matches!(self.state, State::Skipping(_));
        if let (State::Skipping(skipper), Some(rejection)) = (self.state, &mut self.rejection)
            && skipper.depth() > 0
        {
            // A template that never ends may have swallowed the answer.
            rejection.flaw = Flaw::Broken;
        }
        self.current.length = (self.reader.lexer.offset() - self.current.start.offset) as u32;
        self.transcript.end_candidate(listener);
        self.ends_in_prose = self.error.is_some() && self.choice.hides_reader();
        if self.error.is_some() || self.list.is_some() {
            self.transcript.release(self.error.is_some() && self.may_be_prose(), &self.reader, listener);
            (self.state, self.rejection) = (State::Prose, None);
            return self.follow_answer();
        }
        let document = &self.reader.document;
        // Violations that were collected leave a decisive candidate the answer.
        if let Some(violation) = document.violations.first().filter(|_| !self.current.is_decisive) {
            self.rejection.get_or_insert_with(|| Rejection::new(violation.clone()));
        }
        // A wrapper stands as what it held, so that the citation `[1]` is no number.
        let unwrapped = document.tape.root().filter(|_| self.rejection.is_none() && self.current.form != Form::Scalar);
        match unwrapped.map(|root| root.kind()) {
            None => {}
            Some(Kind::Array) => self.current.form = Form::Array,
            Some(Kind::Object) => self.current.form = Form::Object,
            Some(_) if self.current.opening > Opening::Fence => return self.withdraw(listener),
            Some(_) => self.current.form = Form::Scalar,
        }
        if self.rejection.is_none() && !self.choice.hides_reader() {
            self.follow_answer();
        }
        match self.current.form {
            Form::Object => self.settle(listener),
            Form::Scalar if !is_whole => self.settle(listener),
            Form::Array | Form::Scalar => self.state = State::Trailing { has_punctuation: false },
        }
    }

    /// Watches what follows the candidate for members or items that it has lost.
    #[inline]
    fn follow_answer(&mut self) {
        if let opener @ (b'{' | b'[') = self.current.first_byte {
            self.leftovers.follow_answer(if opener == b'{' { b'}' } else { b']' }, self.current.lead);
        }
    }

    /// Decides whether the candidate is the answer, now that its standing is known.
    #[inline]
    pub(super) fn settle(&mut self, listener: &mut Dynamic<'_>) {
        if self.list.is_some() {
            return self.settle_probe(listener);
        }
        let was_hidden = self.choice.hides_reader();
        let mut fate = match self.rejection.take() {
            None => self.choice.fit(&self.current, self.pick, &mut self.reader.document, listener),
            Some(rejection) => {
                let keys = self.key_scanner.keys();
                self.choice.reject(&self.current, *rejection, keys, self.pick, &mut self.reader, listener)
            }
        };
        if let (Fate::Answer, Lead::AnotherKey) = (&fate, self.current.lead) {
            let message = "members come before the value, which is one of them: their object lacks its opening brace";
            fate = Fate::Rival(Error::new(ErrorKind::Syntax, message).at(self.current.start));
        }
        let is_prose = self.current.is_citation || matches!(fate, Fate::PassedOver | Fate::Rival(_));
        self.transcript.release(is_prose && self.may_be_prose(), &self.reader, listener);
        self.state = State::Prose;
        if !matches!(fate, Fate::Answer) {
            (self.has_prose, self.ends_in_prose) = (true, self.ends_in_prose || self.choice.answer().is_some());
        }
        match fate {
            Fate::Answer if was_hidden => self.follow_answer(),
            Fate::Rival(error) => self.dispute(error, listener),
            Fate::Answer | Fate::Repeat | Fate::PassedOver => {}
        }
    }

    /// As [`withdraw`](Self::withdraw), for a candidate whose brackets are still open.
    pub(super) fn withdraw_open(&mut self, listener: &mut Dynamic<'_>) {
        self.leftovers.leave_open(self.reader.lexer.depth());
        self.withdraw(listener);
    }

    /// What was taken for a candidate is prose.
    pub(super) fn withdraw(&mut self, listener: &mut Dynamic<'_>) {
        self.refuse_lost_scalar();
        self.drop_candidate(listener);
        self.transcript.release(true, &self.reader, listener);
        (self.has_text, self.has_prose, self.ends_in_prose) = (true, true, true);
    }

    pub(super) fn drop_candidate(&mut self, listener: &mut Dynamic<'_>) {
        (self.state, self.rejection) = (State::Prose, None);
        if self.list.is_none() {
            self.choice.drop_candidate(&mut self.reader.document, listener);
        }
    }

    /// Gives the whole text an error that leaves it unclear what the value is.
    pub(super) fn dispute(&mut self, error: Error, listener: &mut Dynamic<'_>) {
        if let State::Doubting(_) = self.state {
            self.withdraw(listener);
        }
        self.transcript.release(self.choice.hides_reader(), &self.reader, listener);
        self.choice.restore(&self.reader.document, listener);
        (self.state, self.rejection, self.is_disputed) = (State::Prose, None, true);
        self.fail(error);
    }
}
