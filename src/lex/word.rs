//! Words without quotes: keys, and values that are no JSON but that the reader may know or must name.

use super::characters::is_bare;
use super::fault::{Expected, Fault};
use super::input::Input;
use super::number::Phase;
use super::structure::LITERALS;
use super::{Lexer, Sink, State, Step};
use crate::base::slip::NoteKind;

/// A word is given up at this many bytes.
const LONGEST: usize = 256;

/// What a template writes in place of a value.
const TYPE_NAMES: &str =
    "any array bool boolean decimal dict double enum float int integer list number object str string text";

/// What JavaScript and Python write where JSON has no value. Prose has none of them in brackets.
const NOT_NUMBERS: [&str; 5] = ["NaN", "nan", "Infinity", "-Infinity", "undefined"];

/// The key without quotes that is being read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum BareKey {
    None,
    Word,
    /// It begins with a digit and touches a comma, as the `000` of `1,000` does.
    Digits,
    /// It has spaces or opens with a sign, and is read on only to see whether a colon shows it to be a key.
    Unreadable,
}

impl Lexer {
    #[cold]
    pub(super) fn bare_key<S: Sink>(&mut self, input: &mut Input<'_>, sink: &mut S) -> Step {
        loop {
            let character = self.peek_character(input)?;
            if !is_bare(character) {
                input.state = State::Colon;
                return Ok(());
            }
            sink.text(character.encode_utf8(&mut [0; 4]));
            self.take_character(input);
        }
    }

    /// A word is a key only once its colon has come.
    #[cold]
    pub(super) fn end_bare_key<S: Sink>(&mut self, sink: &mut S) -> Step {
        self.committed = true;
        if self.bare_key == BareKey::Unreadable {
            return Err(self.fail(Fault::UnreadableKey));
        }
        self.bare_key = BareKey::None;
        Ok(sink.end_key().and(sink.slip(NoteKind::BareKey, self.token))?)
    }

    /// Reads on in a value that has turned out to be a word, of which `begun` has been taken.
    pub(super) fn begin_word(&mut self, begun: &str, state: &mut State) {
        begun.clone_into(&mut self.word);
        *state = State::Word;
    }

    /// Gathers a word, with any spaces in it, and faults at its end.
    #[cold]
    pub(super) fn gather_word<S: Sink>(&mut self, input: &mut Input<'_>, sink: &mut S) -> Step {
        loop {
            let character = self.peek_character(input)?;
            if self.word == "." && character.is_ascii_digit() {
                self.forgive(NoteKind::LeadingPoint)?;
                input.state = State::LeadingPoint;
                return Ok(sink.begin_number()?);
            }
            // After a space, these marks open a comment.
            let goes_on = is_bare(character)
                || " +&".contains(character)
                || ("/#".contains(character) && !self.word.ends_with(' '))
                || (self.nesting.depth == 0 && !character.is_ascii());
            if !goes_on || self.word.len() >= LONGEST {
                self.committed |= self.nesting.depth > 0 && NOT_NUMBERS.contains(&self.word.trim_end());
                return Err(self.fail(Fault::Word));
            }
            self.word.push(character);
            self.take_character(input);
        }
    }

    /// Tells JSON that is escaped once too often, `{\"a\"` or `{\n  \"a\"`, from the `{\nu}` of LaTeX.
    pub(super) fn after_backslash(&mut self, input: &mut Input<'_>) -> Step {
        match (self.word.as_str(), input.peek()?) {
            ("", b'n') => self.word.push('n'),
            ("", b'"') | ("n", b' ' | b'\\' | b'{' | b'[') => {
                self.committed = true;
                return Err(self.fail(Fault::Escaped));
            }
            _ => return Err(self.fail(Fault::Unexpected(Expected::Value, '\\'))),
        }
        input.advance(1);
        Ok(())
    }

    /// Supplies the zero of `.5`, whose point has been taken.
    pub(super) fn leading_point<S: Sink>(&mut self, input: &mut Input<'_>, sink: &mut S) -> Step {
        (input.state, self.phase) = (State::Number, Phase::Point);
        sink.text("0.");
        Ok(sink.slip(NoteKind::LeadingPoint, self.token)?)
    }

    /// The word at which the lexer has faulted, if that is its fault.
    pub(crate) fn word(&self) -> Option<&str> {
        self.open_word().filter(|_| self.fault == Fault::Word).map(str::trim_end)
    }

    /// Takes the word at which it has faulted for a value, and goes on after it.
    pub(crate) fn accept_word(&mut self) {
        let mut state = self.after_a_value();
        self.offer_pending(&mut state);
        (self.state, self.string_end) = (state, 0);
    }

    /// Reads the literal or number that has just begun, or the literal that is open, as a word instead.
    /// Returns whether there was one.
    pub(crate) fn read_as_word(&mut self) -> bool {
        let taken = match self.state {
            State::Literal => &LITERALS[usize::from(self.literal)].1[..self.offset - self.token],
            State::Number => "",
            _ => return false,
        };
        taken.clone_into(&mut self.word);
        self.state = State::Word;
        true
    }

    /// As much of a word as has come, if the lexer is in one.
    pub(crate) fn open_word(&self) -> Option<&str> {
        (self.state == State::Word).then_some(&self.word)
    }

    /// Whether the fault is at what a template has in place of a value: `<number>`, `...` or a type's name.
    pub(crate) fn is_at_placeholder(&self) -> bool {
        let first_word = self.word().and_then(|word| word.split([' ', '/']).next());
        let is_type = |word: &str| TYPE_NAMES.split(' ').any(|name| name.eq_ignore_ascii_case(word));
        matches!(self.fault, Fault::Unexpected(_, '<' | '.' | '…'))
            || first_word.is_some_and(|word| word.starts_with("..") || is_type(word))
    }
}
