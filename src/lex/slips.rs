//! What stands between tokens, or opens one, and is not JSON: a slip with one reading, or else a fault.

use super::characters::{is_bare, is_other_quote, is_unicode_space, straightened};
use super::fault::{Expected, Fault};
use super::input::Input;
use super::number::Phase;
use super::position::Bracket;
use super::word::BareKey;
use super::{Lexer, Sink, State, Step};
use crate::base::kind::Class;
use crate::base::slip::NoteKind;

impl Lexer {
    /// Reads a byte that JSON does not allow in the present state.
    #[cold]
    #[inline(never)]
    pub(super) fn odd_byte<S: Sink>(&mut self, byte: u8, input: &mut Input<'_>, sink: &mut S) -> Step {
        if byte.is_ascii() {
            return self.odd(char::from(byte), input, sink);
        }
        self.resume = std::mem::replace(&mut input.state, State::Wide);
        Ok(())
    }

    pub(super) fn wide<S: Sink>(&mut self, input: &mut Input<'_>, sink: &mut S) -> Step {
        let character = self.peek_character(input)?;
        input.state = self.resume;
        self.odd(character, input, sink)
    }

    fn odd<S: Sink>(&mut self, character: char, input: &mut Input<'_>, sink: &mut S) -> Step {
        let offset = self.character_offset(input);
        // `"see "#3" above"` is likelier than a comment that touches a string, and `[#12](url)` is a link.
        let may_be_comment = character == '/'
            || (character == '#' && self.string_end != offset && (self.committed || self.blank.end == offset));
        let after_curly_string = input.state == State::AfterValue && self.follows_curly_string();
        match input.state {
            State::Number => self.odd_in_number(character, input, sink),
            _ if may_be_comment && !after_curly_string => self.begin_comment(character, input),
            _ if is_unicode_space(character) => self.unicode_space(input, sink),
            State::NextKey | State::NextItem if character == self.nesting.innermost().closer() => {
                self.forgive(NoteKind::TrailingComma)?;
                // The bracket is left to be read as that of an empty container would be.
                input.state = if input.state == State::NextKey { State::FirstKey } else { State::FirstItem };
                Ok(sink.slip(NoteKind::TrailingComma, offset)?)
            }
            State::FirstKey | State::FirstItem | State::AfterValue
                if character == self.nesting.innermost().closer() =>
            {
                self.odd_closer(input, sink)
            }
            State::FirstKey | State::FirstItem if character == '\\' => {
                self.word.clear();
                input.advance(1);
                input.state = State::Backslash;
                Ok(())
            }
            State::FirstKey | State::NextKey => self.odd_key(character, input, sink),
            State::Colon => self.odd_colon(character, input, sink),
            State::AfterValue => self.odd_separator(character, input, sink),
            _ => self.odd_value(character, input, sink),
        }
    }

    fn odd_value<S: Sink>(&mut self, character: char, input: &mut Input<'_>, sink: &mut S) -> Step {
        let offset = self.character_offset(input);
        if let Some(slip) = self.begin_odd_quotes(character, State::String, input)? {
            self.committed |= self.nesting.depth > 0;
            return Ok(sink.begin_string().and(sink.slip(slip, offset))?);
        }
        if character == '(' {
            self.forgive(NoteKind::Tuple)?;
            let opened = self.open(Bracket::Tuple, input, sink);
            return opened.and(sink.slip(NoteKind::Tuple, offset).map_err(Into::into));
        }
        if !is_bare(character) {
            return Err(self.fail(Fault::Unexpected(Expected::Value, character)));
        }
        self.token = offset;
        self.begin_word("", &mut input.state);
        Ok(())
    }

    fn odd_key<S: Sink>(&mut self, character: char, input: &mut Input<'_>, sink: &mut S) -> Step {
        let offset = self.character_offset(input);
        if let Some(slip) = self.begin_odd_quotes(character, State::Key, input)? {
            self.committed = true;
            sink.begin_key();
            return Ok(sink.slip(slip, offset)?);
        }
        if character == '{' && offset == self.token + 1 && input.state == State::FirstKey {
            self.forgive(NoteKind::DoubledBraces)?;
            self.nesting.double();
            input.advance(1);
            return Ok(sink.slip(NoteKind::DoubledBraces, self.token)?);
        }
        if "-@".contains(character) && !self.strict {
            self.take_character(input);
            (input.state, self.bare_key, self.token) = (State::BareKey, BareKey::Unreadable, offset);
            sink.begin_key();
            return Ok(());
        }
        if !is_bare(character) || character == '.' {
            self.committed |= is_other_quote(character);
            return Err(self.fail(Fault::Unexpected(Expected::Key, character)));
        }
        self.forgive(NoteKind::BareKey)?;
        let is_digits = character.is_ascii_digit() && self.blank.end != offset;
        self.bare_key = if is_digits { BareKey::Digits } else { BareKey::Word };
        (input.state, self.token, self.has_bare_keys) = (State::BareKey, offset, true);
        sink.begin_key();
        Ok(())
    }

    fn odd_colon<S: Sink>(&mut self, character: char, input: &mut Input<'_>, sink: &mut S) -> Step {
        match (character, self.bare_key) {
            ('：', BareKey::None) => self.full_width(State::Value, input, sink),
            (':' | '：', _) => self.end_bare_key(sink),
            (_, BareKey::Word | BareKey::Unreadable) if is_bare(character) && self.token >= self.lines.start => {
                (input.state, self.bare_key) = (State::BareKey, BareKey::Unreadable);
                Ok(())
            }
            _ => Err(self.fail(Fault::Unexpected(Expected::Colon, character))),
        }
    }

    fn odd_separator<S: Sink>(&mut self, character: char, input: &mut Input<'_>, sink: &mut S) -> Step {
        let bracket = self.nesting.innermost();
        let next = if self.nesting.in_object() { State::NextKey } else { State::NextItem };
        if character == '，' {
            return self.full_width(next, input, sink);
        }
        if self.lacks_comma_before(character) {
            self.forgive(NoteKind::MissingComma)?;
            let offset = self.character_offset(input);
            (input.state, self.supplied_comma) = (next, offset as u32);
            return Ok(sink.slip(NoteKind::MissingComma, offset)?);
        }
        let is_inner_quote = self.follows_string() && !"]}".contains(character);
        let unexpected = Fault::Unexpected(Expected::CommaOr(bracket.closer()), character);
        Err(self.fail(if is_inner_quote { Fault::InnerQuote } else { unexpected }))
    }

    /// Whether `character` opens the next member or item, at the start of a line or between two containers.
    fn lacks_comma_before(&self, character: char) -> bool {
        let opens_line = self.token.max(self.string_end) < self.lines.start;
        let is_quote = "\"'".contains(character) || straightened(character).is_some();
        let opens_container = "{[(".contains(character);
        match self.nesting.innermost() {
            // In Python, strings on lines of their own in parentheses are one string.
            Bracket::Tuple => false,
            Bracket::Array if opens_container => opens_line || self.is_last_token(self.closed),
            Bracket::Array => opens_line && (is_quote || character.is_ascii_digit() || "-tfnTFN".contains(character)),
            // Among quoted keys, a word after a string is likelier to be the rest of that string.
            Bracket::Object | Bracket::Doubled => {
                let may_be_bare = self.has_bare_keys || self.string_end <= self.token;
                opens_line && (is_quote || (may_be_bare && is_bare(character)))
            }
        }
    }

    fn full_width<S: Sink>(&mut self, next: State, input: &mut Input<'_>, sink: &mut S) -> Step {
        self.forgive(NoteKind::FullWidthPunctuation)?;
        let offset = self.character_offset(input);
        self.take_character(input);
        (input.state, self.committed) = (next, true);
        Ok(sink.slip(NoteKind::FullWidthPunctuation, offset)?)
    }

    fn unicode_space<S: Sink>(&mut self, input: &mut Input<'_>, sink: &mut S) -> Step {
        self.forgive(NoteKind::UnicodeSpace)?;
        let offset = self.character_offset(input);
        self.take_character(input);
        self.add_blank(offset, input.offset())?;
        Ok(sink.slip(NoteKind::UnicodeSpace, offset)?)
    }

    /// Reads the `)` of a tuple, or the first of two closing braces.
    fn odd_closer<S: Sink>(&mut self, input: &mut Input<'_>, sink: &mut S) -> Step {
        if self.nesting.innermost() == Bracket::Doubled {
            input.advance(1);
            input.state = State::SecondBrace;
            return Ok(());
        }
        if input.state == State::AfterValue && sink.has_one_item() {
            return Err(self.fail(Fault::Parentheses));
        }
        self.close(input, sink)
    }

    pub(super) fn second_brace<S: Sink>(&mut self, input: &mut Input<'_>, sink: &mut S) -> Step {
        match self.peek_character(input)? {
            '}' => self.close(input, sink),
            other => Err(self.fail(Fault::Unexpected(Expected::SecondBrace, other))),
        }
    }

    pub(super) fn is_last_token(&self, offset: u32) -> bool {
        offset as usize == self.token
    }

    /// Whether the last token is a string that has ended on this line.
    pub(super) fn follows_string(&self) -> bool {
        self.string_end > self.token && self.string_end > self.lines.start
    }

    fn follows_curly_string(&self) -> bool {
        self.follows_string() && self.is_last_token(self.odd_quote) && self.text == State::CurlyString
    }

    /// Whether the fault may show that the last finished value, a scalar of this class, was meant to go on: as after
    /// an unescaped quote, or in `1,000`.
    pub(crate) fn may_have_split(&self, class: Class) -> bool {
        let state = if matches!(self.state, State::Wide | State::Comment) { self.resume } else { self.state };
        let in_array = !self.nesting.in_object();
        let is_in_bare_value = matches!(state, State::Word | State::Number);
        match class {
            Class::Array | Class::Object => false,
            _ if state == State::AfterValue || self.fault == Fault::InnerQuote => true,
            _ if self.is_last_token(self.supplied_comma)
                && (state == State::Colon || (in_array && is_in_bare_value)) =>
            {
                true
            }
            Class::String => {
                let is_before_token = matches!(state, State::NextKey | State::NextItem);
                let is_in_word = self.bare_key != BareKey::None || (in_array && state == State::Word);
                (is_before_token || is_in_word) && self.string_end > self.lines.start
            }
            Class::Number => {
                self.bare_key == BareKey::Digits
                    || (in_array && state == State::Number && self.phase == Phase::Zero && self.blank.end != self.token)
            }
            Class::Null | Class::False | Class::True => false,
        }
    }
}
