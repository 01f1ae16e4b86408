//! Brackets, commas, colons, literals and the white space between them.

use std::hint::select_unpredictable;

use super::input::{Input, indent_length};
use super::number::Phase;
use super::position::Bracket;
use super::whole::decline;
use super::word::BareKey;
use super::{Exit, Fault, Lexer, Sink, State, Step, Stop};
use crate::base::kind::{Container, Literal};
use crate::base::slip::NoteKind;

/// The spellings of the literals: JSON's, and then Python's.
pub(super) const LITERALS: [(Literal, &str); 6] = [
    (Literal::True, "true"),
    (Literal::False, "false"),
    (Literal::Null, "null"),
    (Literal::True, "True"),
    (Literal::False, "False"),
    (Literal::Null, "None"),
];

pub(crate) fn literal_of(word: &str) -> Option<Literal> {
    LITERALS.iter().find(|(_, spelling)| *spelling == word).map(|&(literal, _)| literal)
}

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
            b'{' => self.open(Bracket::Object, input, sink),
            b'[' => self.open(Bracket::Array, input, sink),
            b']' if input.state == State::FirstItem && self.nesting.is_closed_by(b']') => self.close(input, sink),
            _ if input.wants_whole() => self.whole_literal(input, sink).ok_or_else(decline),
            byte => input.apart(|input| self.other_value(byte, input, &mut sink.apart())),
        }
    }

    #[inline(never)]
    fn other_value<S: Sink>(&mut self, byte: u8, input: &mut Input<'_>, sink: &mut S) -> Step {
        let known = &LITERALS[..if self.strict { 3 } else { 6 }];
        let Some(index) = known.iter().position(|(_, spelling)| spelling.as_bytes()[0] == byte) else {
            return self.odd_byte(byte, input, sink);
        };
        (input.state, self.literal, self.token) = (State::Literal, index as u8, input.offset());
        Ok(sink.begin_literal(known[index].0)?)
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
            b'}' if input.state == State::FirstKey && self.nesting.is_closed_by(b'}') => self.close(input, sink),
            _ if input.wants_whole() => Err(decline()),
            byte => input.apart(|input| self.odd_byte(byte, input, &mut sink.apart())),
        }
    }

    #[inline(always)]
    pub(super) fn colon<S: Sink>(&mut self, input: &mut Input<'_>, sink: &mut S) -> Step {
        match self.peek_token(input)? {
            b':' if input.wants_whole() || self.bare_key == BareKey::None => {
                (input.state, self.committed) = (State::Value, true);
                input.advance(1);
                Ok(())
            }
            _ if input.wants_whole() => Err(decline()),
            byte => input.apart(|input| self.odd_byte(byte, input, &mut sink.apart())),
        }
    }

    #[inline(always)]
    pub(super) fn after_value<S: Sink>(&mut self, input: &mut Input<'_>, sink: &mut S) -> Step {
        match self.peek_token(input)? {
            b',' => {
                input.state = if self.nesting.in_object() { State::NextKey } else { State::NextItem };
                self.committed = true;
                input.advance(1);
                Ok(())
            }
            byte if self.nesting.is_closed_by(byte) => self.close(input, sink),
            _ if input.wants_whole() => Err(decline()),
            byte => input.apart(|input| self.odd_byte(byte, input, &mut sink.apart())),
        }
    }

    pub(super) fn after_root(&mut self, input: &mut Input<'_>) -> Step {
        if !self.strict {
            return Err(Exit::Stop(Stop::Ended));
        }
        self.skip_blanks(input);
        input.peek()?;
        Err(self.fail(Fault::Trailing))
    }

    #[inline(always)]
    pub(super) fn open<S: Sink>(&mut self, bracket: Bracket, input: &mut Input<'_>, sink: &mut S) -> Step {
        if self.nesting.depth >= self.limits.depth {
            return Err(self.fail(Fault::Depth(self.limits.depth)));
        }
        let container = bracket.container();
        self.nesting.push(bracket);
        input.state = if container == Container::Object { State::FirstKey } else { State::FirstItem };
        self.token = input.offset();
        input.advance(1);
        Ok(sink.open(container)?)
    }

    #[inline(always)]
    pub(super) fn close<S: Sink>(&mut self, input: &mut Input<'_>, sink: &mut S) -> Step {
        self.nesting.pop();
        input.state = self.after_a_value();
        (self.committed, self.token, self.closed) = (true, input.offset(), input.offset() as u32);
        input.advance(1);
        sink.close()?;
        if input.wants_whole() && self.nesting.depth == 0 {
            return Err(if self.strict { decline() } else { Exit::Stop(Stop::Ended) });
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn literal<S: Sink>(&mut self, input: &mut Input<'_>, sink: &mut S) -> Step {
        let (literal, spelling) = LITERALS[usize::from(self.literal)];
        for &letter in &spelling.as_bytes()[input.offset() - self.token..] {
            if input.peek()? != letter {
                input.apart(|input| self.begin_word(&spelling[..input.offset() - self.token], &mut input.state));
                return Ok(());
            }
            input.advance(1);
        }
        input.state = self.after_a_value();
        let is_python = spelling.as_bytes()[0].is_ascii_uppercase();
        let noted = if is_python { sink.slip(NoteKind::PythonLiteral, self.token) } else { Ok(()) };
        Ok(sink.end_literal(literal).and(noted)?)
    }

    /// The first byte of the next token.
    #[inline(always)]
    fn peek_token(&mut self, input: &mut Input<'_>) -> Result<u8, Exit> {
        let byte = input.peek()?;
        if byte > b' ' {
            return Ok(byte);
        }
        let start = input.offset();
        if input.wants_whole() {
            self.short_blank(input).ok_or_else(decline)?;
            self.blank = start..input.offset();
        } else {
            self.skip_blanks(input);
            self.add_blank(start, input.offset())?;
        }
        input.peek()
    }

    /// Adds white space to the run that it continues, which has a limit.
    #[inline(always)]
    pub(super) fn add_blank(&mut self, start: usize, end: usize) -> Step {
        self.blank = select_unpredictable(self.blank.end == start, self.blank.start, start)..end;
        if end - self.blank.start > self.limits.white_space {
            return Err(self.fail(Fault::Looping(self.limits.white_space)));
        }
        Ok(())
    }

    /// Takes a run of white space. Nearly all of it is an indent, after at most one line feed.
    #[inline(always)]
    fn skip_blanks(&mut self, input: &mut Input<'_>) {
        loop {
            let is_new_line = input.word() as u8 == b'\n';
            self.lines.begin_if(is_new_line, input.offset() + 1, self.token);
            input.advance(input.indent(is_new_line));
            match input.peek() {
                Ok(b'!'..) | Err(_) => break,
                Ok(b'\n') => {}
                Ok(b' ' | b'\r' | b'\t') => input.advance(1),
                Ok(_) => break,
            }
        }
    }

    /// Takes the run if it is one space, or one line end and an indent. A loop here would slow down every token.
    #[inline(always)]
    fn short_blank(&mut self, input: &mut Input<'_>) -> Option<()> {
        let block = input.block()?;
        let line = match block {
            [b' ', b'!'..=u8::MAX, ..] => {
                input.advance(1);
                return Some(());
            }
            [b'\n', ..] => 1,
            [b'\r', b'\n', ..] => 2,
            _ => return None,
        };
        let mut length = line + indent_length(&block[line..], false);
        if block[length] <= b' ' {
            length += indent_length(&block[length..], false);
            (block[length] > b' ').then_some(())?;
        }
        self.lines.begin(input.offset() + line, self.token);
        input.advance(length);
        Some(())
    }
}
