//! An array or object sent as a string. A lexer of its own reads the string's text as it is decoded, so it streams.

use super::aside::{Aside, Met, Seen};
use super::scalar::MOST_PADDING;
use super::{Coercer, Enclosure, Stage, Step};
use crate::base::error::{Error, ErrorKind};
use crate::base::kind::Class;
use crate::base::limits::Limits;
use crate::base::slip::NoteKind;
use crate::complete::Offender;
use crate::lex::{Discard, Fault, Lexer, Stop};
use crate::reader::Progress;

#[derive(Debug, Clone)]
pub(super) struct JsonString {
    pub(super) lexer: Lexer,
    /// What has been decoded, and how much of it the lexer has read.
    text: Vec<u8>,
    taken: usize,
    /// What came after that text. It is acted on once the text has been read, so that chunks make no difference.
    then: Option<Met>,
}

impl JsonString {
    fn rest(&self) -> &[u8] {
        &self.text[self.taken..]
    }

    pub(super) fn read_with(&mut self, lex: impl FnOnce(&mut Lexer, &[u8]) -> (usize, Met)) -> Met {
        let (taken, met) = lex(&mut self.lexer, &self.text[self.taken..]);
        self.taken += taken;
        met
    }
}

impl Coercer<'_, '_> {
    /// Whether the text of the held string opens a container that may stand in its place, or a string again.
    pub(super) fn opens_json(&mut self, text: &str) -> bool {
        let json = text.trim_ascii_start();
        let (array, object) = (Class::Array, Class::Object);
        let classes: &[_] = match json.bytes().next() {
            Some(b'[') if self.document.tape.depth() > 0 => &[array],
            Some(b'{') if self.document.tape.depth() > 0 => &[object],
            // At the root, either bracket may open a wrapper.
            Some(b'[' | b'{' | b'"') => &[array, object],
            _ => return false,
        };
        let is_json = || {
            let (taken, stop) = Lexer::new(false, self.lexer.limits()).read(json.as_bytes(), &mut Discard);
            stop == Stop::Ended && json[taken..].trim_ascii().is_empty()
        };
        // A syntax error would stop a reader that is to keep going, so for it such a string is only a violation.
        text.len() - json.len() <= MOST_PADDING
            && (!self.document.keep_going || is_json())
            && classes.iter().any(|&class| self.admits(class))
    }

    pub(super) fn open_json(&mut self, text: Vec<u8>, then: Met) -> Step {
        let limits = self.limits_within(1);
        if limits.depth == 0 {
            return Err(self.too_deep());
        }
        self.document.note(NoteKind::JsonInString, self.lexer.token_place().offset, self.listener);
        self.document.checker.reopen_place();
        self.coercion.strings.push(JsonString { lexer: Lexer::new(false, limits), text, taken: 0, then: Some(then) });
        self.coercion.stage = Stage::Reading;
        self.enclose(Some(Enclosure::Quotes));
        // The checker expects a value, so its first token must come before anyone looks at the document.
        let met = self.lex_innermost(&mut &b""[..]);
        self.settle(met)
    }

    /// The limits for a value that is so many levels further in than the innermost lexer.
    pub(super) fn limits_within(&mut self, levels: usize) -> Limits {
        let lexer = self.innermost_lexer();
        let mut limits = lexer.limits();
        limits.depth = limits.depth.saturating_sub(lexer.depth() + levels);
        limits
    }

    /// Finds the innermost lexer more text, from the strings around it or from `rest`.
    pub(super) fn decode_more(&mut self, rest: &mut &[u8]) -> Step {
        for level in (0..self.coercion.strings.len()).rev() {
            let (outer, [string, ..]) = self.coercion.strings.split_at_mut(level) else { break };
            if !string.rest().is_empty() {
                return Ok(());
            }
            if let Some(then) = string.then.take() {
                return self.after_text(level, then);
            }
            let mut decode = |lexer: &mut Lexer, bytes: &[u8]| {
                string.text.clear();
                string.taken = 0;
                Aside::read(lexer, bytes, &mut string.text)
            };
            let then = match outer.last_mut() {
                Some(outer) if !outer.rest().is_empty() => outer.read_with(decode),
                None if !rest.is_empty() => {
                    let (taken, met) = decode(self.lexer, rest);
                    *rest = &rest[taken..];
                    met
                }
                _ => continue,
            };
            string.then = Some(then);
            return Ok(());
        }
        if rest.is_empty() { Err(Progress::Open) } else { Ok(()) }
    }

    /// Acts on what followed the text of the string at `level`, all of which has been read.
    fn after_text(&mut self, level: usize, then: Met) -> Step {
        self.note_slip(then);
        let is_innermost = level + 1 == self.coercion.strings.len();
        match (then.stop, then.seen, self.coercion.stage, self.coercion.enclosures.last()) {
            (Stop::Faulted, ..) => Err(self.broken(level)),
            (_, Some(Seen::EndString), Stage::Closing(token), Some((Enclosure::Quotes, _))) if is_innermost => {
                self.coercion.strings.pop();
                self.close_enclosure(token)
            }
            (_, Some(Seen::EndString), ..) => Err(self.broken_json("it ends with the value open")),
            _ => Ok(()),
        }
    }

    /// The value in the innermost string has ended, and only white space may follow it.
    pub(super) fn end_json(&mut self) -> Step {
        match self.coercion.strings.last_mut() {
            Some(string) if string.rest().trim_ascii().is_empty() => {
                string.taken = string.text.len();
                Ok(())
            }
            _ => Err(self.broken_json("text follows the value")),
        }
    }

    /// What becomes of the value when the lexer at `level` has faulted. The reader's own is at level 0.
    pub(super) fn broken(&mut self, level: usize) -> Progress {
        let Some(lexer) = level.checked_sub(1).map(|index| &self.coercion.strings[index].lexer) else {
            let error = self.document.fault_error(self.lexer);
            self.document.blame(self.lexer);
            return Progress::Broken(error);
        };
        let (fault, error) = (lexer.fault(), lexer.error());
        self.document.blame(lexer);
        match fault {
            Fault::Depth(_) => self.too_deep(),
            _ if error.kind() == ErrorKind::Syntax => Progress::Refused(self.error_in_string(error.message())),
            _ => Progress::Broken(self.locate(error)),
        }
    }

    fn broken_json(&mut self, cause: &str) -> Progress {
        self.document.offender = Offender::Child;
        Progress::Refused(self.error_in_string(cause))
    }

    fn error_in_string(&self, cause: &str) -> Error {
        let (expected, found) = ("JSON in the string", "broken JSON");
        let error = Error::new(
            ErrorKind::Violation,
            format!("the value came as a string, and the JSON in it is broken: {cause}"),
        );
        self.locate(error.with_mismatch(expected, found).with_keyword(Some("type")))
    }

    fn too_deep(&self) -> Progress {
        let fault = Fault::Depth(self.lexer.limits().depth);
        Progress::Broken(self.locate(Error::new(fault.kind(), fault.to_string())))
    }

    /// An error within a string has the place of that string's opening quote.
    fn locate(&self, error: Error) -> Error {
        error.at(self.lexer.token_place()).with_pointer(self.document.tape.tip_path())
    }
}
