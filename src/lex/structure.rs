//! Brackets, commas, colons, literals and the white space between them.

use std::hint::select_unpredictable;

use super::fault::Expected;
use super::input::Input;
use super::number::Phase;
use super::whole::decline;
use super::{Fault, Lexer, Sink, Slip, State, Step, Stop};
use crate::base::bytes::{ONES, bytes_before};
use crate::base::kind::{Container, Literal};

impl Lexer {
    #[inline(always)]
    pub(super) fn value<S: Sink>(&mut self, input: &mut Input<'_>, sink: &mut S) -> Step {
        match self.peek_token(input)? {
            b'"' => {
                self.committed = true;
                if input.wants_whole() {
                    return self.whole_string(input, sink).ok_or_else(decline);
                }
                self.begin_quoted(State::String, b'"', input);
                Ok(sink.begin_string()?)
            }
            ..=b'9' if input.wants_whole() => self.whole_number(input, sink).ok_or_else(decline),
            b'0'..=b'9' | b'-' => {
                (input.state, self.phase, self.token) = (State::Number, Phase::Start, input.offset());
                Ok(sink.begin_number()?)
            }
            b'{' => self.open(Container::Object, input, sink),
            b'[' => self.open(Container::Array, input, sink),
            b']' if input.state == State::FirstItem => self.close(input, sink),
            _ if input.wants_whole() => self.whole_literal(input, sink).ok_or_else(decline),
            byte => input.apart(|input| self.other_value(byte, input, &mut sink.apart())),
        }
    }

    #[inline(never)]
    fn other_value<S: Sink>(&mut self, byte: u8, input: &mut Input<'_>, sink: &mut S) -> Step {
        let (literal, spelling): (_, &[u8]) = match byte {
            b't' => (Literal::True, b"true"),
            b'f' => (Literal::False, b"false"),
            b'n' => (Literal::Null, b"null"),
            b'T' if !self.strict => (Literal::True, b"True"),
            b'F' if !self.strict => (Literal::False, b"False"),
            b'N' if !self.strict => (Literal::Null, b"None"),
            _ => return self.odd_value(byte, input, sink),
        };
        (input.state, self.literal, self.token) = (State::Literal, (literal, spelling), input.offset());
        Ok(sink.begin_literal(literal)?)
    }

    #[inline(always)]
    pub(super) fn key<S: Sink>(&mut self, input: &mut Input<'_>, sink: &mut S) -> Step {
        match self.peek_token(input)? {
            b'"' => {
                self.committed = true;
                if input.wants_whole() {
                    return self.whole_key(input, sink).unwrap_or_else(|| Err(decline()));
                }
                self.begin_quoted(State::Key, b'"', input);
                sink.begin_key();
                Ok(())
            }
            b'}' if input.state == State::FirstKey => self.close(input, sink),
            _ if input.wants_whole() => Err(decline()),
            byte => input.apart(|input| self.odd_key(byte, input, &mut sink.apart())),
        }
    }

    #[inline(always)]
    pub(super) fn colon<S: Sink>(&mut self, input: &mut Input<'_>, sink: &mut S) -> Step {
        match self.peek_token(input)? {
            b':' if input.wants_whole() || !self.bare_key => {
                (input.state, self.committed) = (State::Value, true);
                input.advance(1);
                Ok(())
            }
            _ if input.wants_whole() => Err(decline()),
            b':' => self.end_bare_key(&mut sink.apart()),
            byte => input.apart(|input| self.comment_or(Expected::Colon, byte, input)),
        }
    }

    #[inline(always)]
    pub(super) fn after_value<S: Sink>(&mut self, input: &mut Input<'_>, sink: &mut S) -> Step {
        match (self.peek_token(input)?, self.nesting.in_object()) {
            (b',', in_object) => {
                input.state = if in_object { State::NextKey } else { State::NextItem };
                self.committed = true;
                input.advance(1);
                Ok(())
            }
            // One comparison, where two patterns would make three.
            (byte, in_object) if byte == b']' + (b'}' - b']') * u8::from(in_object) => self.close(input, sink),
            _ if input.wants_whole() => Err(decline()),
            (byte, _) => input.apart(|input| self.odd_separator(byte, input)),
        }
    }

    pub(super) fn after_root(&mut self, input: &mut Input<'_>) -> Step {
        if !self.strict {
            return Err(Stop::Ended);
        }
        self.white_space(input);
        input.peek()?;
        Err(self.fail(Fault::Trailing))
    }

    #[inline(always)]
    fn open<S: Sink>(&mut self, container: Container, input: &mut Input<'_>, sink: &mut S) -> Step {
        if self.nesting.depth >= self.limits.depth {
            return Err(self.fail(Fault::Depth(self.limits.depth)));
        }
        self.nesting.push(container);
        input.state = if container == Container::Object { State::FirstKey } else { State::FirstItem };
        self.token = input.offset();
        input.advance(1);
        Ok(sink.open(container)?)
    }

    #[inline(always)]
    fn close<S: Sink>(&mut self, input: &mut Input<'_>, sink: &mut S) -> Step {
        self.nesting.pop();
        self.end_value(input);
        (self.committed, self.token) = (true, input.offset());
        input.advance(1);
        sink.close()?;
        if input.wants_whole() && self.nesting.depth == 0 {
            return Err(if self.strict { decline() } else { Stop::Ended });
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn literal<S: Sink>(&mut self, input: &mut Input<'_>, sink: &mut S) -> Step {
        let (literal, spelling) = self.literal;
        for &letter in &spelling[input.offset() - self.token..] {
            if input.peek()? != letter {
                return Err(self.fail(Fault::Word));
            }
            input.advance(1);
        }
        self.end_value(input);
        let noted = if spelling[0].is_ascii_uppercase() { sink.slip(Slip::PythonLiteral, self.token) } else { Ok(()) };
        Ok(sink.end_literal(literal).and(noted)?)
    }

    /// The first byte of the next token.
    #[inline(always)]
    fn peek_token(&mut self, input: &mut Input<'_>) -> Result<u8, Stop> {
        let byte = input.peek()?;
        if byte > b' ' {
            return Ok(byte);
        }
        if input.wants_whole() {
            self.whole_blank(input).ok_or_else(decline)?;
        } else {
            self.limited_white_space(input)?;
        }
        input.peek()
    }

    #[inline(always)]
    fn limited_white_space(&mut self, input: &mut Input<'_>) -> Step {
        self.white_space(input);
        if self.blank.end - self.blank.start > self.limits.white_space {
            return Err(self.fail(Fault::Looping(self.limits.white_space)));
        }
        Ok(())
    }

    #[inline(always)]
    fn white_space(&mut self, input: &mut Input<'_>) {
        self.blank.start = select_unpredictable(self.blank.end == input.offset(), self.blank.start, input.offset());
        loop {
            // Nearly all white space is spaces or tabs, after at most one line feed.
            let word = input.word();
            let is_new_line = word as u8 == b'\n';
            self.lines.begin_if(is_new_line, input.offset() + 1, self.token);
            let blank =
                select_unpredictable((word >> 8) as u8 == b'\t', ONES * u64::from(b'\t'), ONES * u64::from(b' '));
            let spaces = (word ^ blank) & !(0xFF * u64::from(is_new_line));
            input.advance(bytes_before(spaces));
            match input.peek() {
                Ok(b'!'..) | Err(_) => break,
                Ok(b'\n') => {}
                Ok(b' ' | b'\r' | b'\t') => input.advance(1),
                Ok(_) => break,
            }
        }
        self.blank.end = input.offset();
    }
}
