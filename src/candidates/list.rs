//! The transitions for [`Pick::All`](super::Pick::All), where each value is an item of one array.
//!
//! An item cannot be taken back. So a candidate is only lexed until it is known to be a value, and is then read again.

use super::candidate::Form;
use super::prose::Opening;
use super::{Candidates, State};
use crate::base::error::{Error, ErrorKind};
use crate::base::kind::Class;
use crate::lex::Lexer;
use crate::reader::{Dynamic, Progress};
use crate::schema::{NodeId, Schema};

#[derive(Debug, Clone)]
pub(super) struct List {
    pub(super) item: Schema,
    /// The lexer as it was at the candidate's first byte.
    start: Option<Lexer>,
    /// Whether the candidate is an array of whole numbers so far, as a citation is.
    is_numeric: bool,
    /// How many items had ended before it.
    count: u32,
}

impl List {
    pub(super) fn of(item: &Schema) -> Self {
        Self { item: item.clone(), start: None, is_numeric: false, count: 0 }
    }
}

impl Candidates {
    pub(super) fn begin_probe(&mut self, listener: &mut Dynamic<'_>) {
        let Some(list) = &mut self.list else { return };
        (list.start, list.is_numeric) = (Some(self.reader.lexer.clone()), self.current.form == Form::Array);
        self.state = State::Probing;
        if self.mode.strict {
            self.admit(listener);
        }
    }

    /// Returns whether it took the byte.
    pub(super) fn probe(&mut self, byte: u8, listener: &mut Dynamic<'_>) -> usize {
        let is_scalar = self.current.form == Form::Scalar;
        if is_scalar && byte == b'\n' && self.reader.lexer.open_quote().is_some() {
            // A quote that its line does not close would swallow the values after it.
            self.scanner.resume(Opening::Nothing);
            self.withdraw(listener);
            return 0;
        }
        let (taken, progress) = self.reader.discard(&[byte]);
        self.transcript.keep(&[byte][..taken]);
        let Some(list) = &mut self.list else { return taken };
        list.is_numeric &= taken == 0 || matches!(byte, b'0'..=b'9' | b'[' | b']' | b',' | b' ');
        let (is_json, is_numeric) = (self.reader.lexer.is_committed(), list.is_numeric);
        match progress {
            Progress::Broken(_) if is_json && !(is_numeric && self.current.is_inline_array()) => self.admit(listener),
            Progress::Broken(fault) => self.break_value(fault, listener),
            _ if is_json && !is_scalar && !is_numeric => self.admit(listener),
            Progress::Ended => {
                self.scanner.resume(Opening::Nothing);
                self.transcript.end_candidate(listener);
                self.current.length = self.transcript.candidate().len() as u32;
                self.state = State::Trailing { has_punctuation: false };
            }
            Progress::Open | Progress::Refused(_) => {}
        }
        taken
    }

    /// A scalar has proved to be alone on its line, or the line of an array of numbers has shown what that is.
    pub(super) fn settle_probe(&mut self, listener: &mut Dynamic<'_>) {
        let admits_arrays = self.list.as_ref().is_some_and(|list| list.item.table().admits(NodeId::ROOT, Class::Array));
        let is_one_number = !self.transcript.candidate().contains(&b',');
        if (self.current.is_citation && (is_one_number || !admits_arrays))
            || (self.current.is_inline_array() && !admits_arrays)
        {
            return self.withdraw(listener);
        }
        let after = (self.reader.lexer.clone(), self.scanner.clone());
        self.admit(listener);
        self.end_root_token(listener);
        if !matches!(self.state, State::Prose | State::Closed) {
            self.end_value(listener);
        }
        (self.reader.lexer, self.scanner) = after;
    }

    /// The text has ended in a candidate, which is a cut item unless it is a word.
    pub(super) fn end_probe(&mut self, listener: &mut Dynamic<'_>) {
        let text = self.transcript.candidate();
        let is_literal = ["true", "false", "null"].iter().any(|literal| literal.as_bytes().starts_with(text));
        if self.current.first_byte.is_ascii_punctuation() || self.current.first_byte.is_ascii_digit() || is_literal {
            self.admit(listener);
        } else {
            self.withdraw(listener);
        }
    }

    /// Reads the candidate so far again, as the next item.
    fn admit(&mut self, listener: &mut Dynamic<'_>) {
        let Some(list) = &mut self.list else { return };
        if let Some(start) = list.start.take() {
            self.reader.lexer = start;
        }
        if !self.reader.document.tape.has_begun() {
            self.reader.open_list(listener);
        }
        list.count = self.reader.document.tape.top().count;
        let text = self.transcript.candidate().to_vec();
        self.reader.begin();
        (self.state, self.current.is_json) = (State::Reading, true);
        self.run(&text, listener);
    }

    /// In a list of strings or numbers, a line that only begins with one cannot be told from an item that is broken.
    pub(super) fn refuse_lost_scalar(&mut self) {
        let Some(list) = self.list.as_ref().filter(|_| self.error.is_none()) else { return };
        let admits = |class| list.item.table().admits(NodeId::ROOT, class);
        let class = if self.current.first_byte == b'"' { Class::String } else { Class::Number };
        if matches!(self.current.first_byte, b'"' | b'0'..=b'9') && admits(class) && !admits(Class::Object) {
            let message = "the line begins like a value, but is not one value alone";
            self.fail(Error::new(ErrorKind::Syntax, message).at(self.current.start));
        }
    }

    /// Whether the item being read has ended. The strict lexer does not say so, but reads on to the next value.
    pub(super) fn has_item_ended(&self) -> bool {
        let tape = &self.reader.document.tape;
        let has_ended = |list: &List| tape.depth() == 1 && tape.top().count > list.count;
        self.mode.strict && self.list.as_deref().is_some_and(has_ended)
    }

    /// In a strict list only white space may stand between the values.
    pub(super) fn refuse_prose(&mut self) {
        self.fail(
            Error::new(ErrorKind::Syntax, "expected a JSON value, found other text").at(self.reader.lexer.place()),
        );
    }

    /// The text has ended normally, so no more items will come.
    pub(super) fn close_list(&mut self, listener: &mut Dynamic<'_>) {
        let is_between_items = matches!(self.state, State::Prose) || self.has_item_ended();
        if is_between_items && self.error.is_none() && self.reader.document.tape.has_begun() {
            self.reader.close_list(listener);
        }
    }
}
