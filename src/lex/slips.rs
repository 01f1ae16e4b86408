//! What models write that is not JSON, yet has one reading: comments, single quotes, bare keys and the like.

use super::fault::Expected;
use super::input::Input;
use super::{Fault, Lexer, Sink, Slip, State, Step};

/// How far into a comment the lexer is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Comment {
    Hash,
    Slash,
    Line,
    Block,
    BlockStar,
}

impl Lexer {
    #[cold]
    pub(super) fn odd_value<S: Sink>(&mut self, byte: u8, input: &mut Input<'_>, sink: &mut S) -> Step {
        match byte {
            b'\'' => {
                self.forgive(Slip::SingleQuotes)?;
                self.begin_quoted(State::String, byte, input);
                let begun = sink.begin_string();
                Ok(sink.slip(Slip::SingleQuotes, self.token).and(begun)?)
            }
            b']' if input.state == State::NextItem => self.trailing_comma(State::FirstItem, input, sink),
            b'T' | b'F' | b'N' => Err(self.fail(Fault::Word)),
            _ => self.comment_or(Expected::Value, byte, input),
        }
    }

    #[cold]
    pub(super) fn odd_key<S: Sink>(&mut self, byte: u8, input: &mut Input<'_>, sink: &mut S) -> Step {
        match byte {
            b'\'' => {
                self.forgive(Slip::SingleQuotes)?;
                self.begin_quoted(State::Key, byte, input);
                sink.begin_key();
                Ok(sink.slip(Slip::SingleQuotes, self.token)?)
            }
            b'}' => self.trailing_comma(State::FirstKey, input, sink),
            _ if is_bare(byte) && !b"-.".contains(&byte) => {
                self.forgive(Slip::BareKey)?;
                (input.state, self.bare_key, self.token) = (State::BareKey, true, input.offset());
                sink.begin_key();
                Ok(())
            }
            _ => self.comment_or(Expected::Key, byte, input),
        }
    }

    #[cold]
    pub(super) fn odd_separator(&mut self, byte: u8, input: &mut Input<'_>) -> Step {
        let after_string = self.string_end > self.token && self.string_end > self.lines.start;
        // `"see "#3" above"` is more likely than a comment that touches a string.
        let touches = self.string_end == input.offset();
        if after_string && !b"]}/".contains(&byte) && (byte != b'#' || touches) {
            return Err(self.fail(Fault::InnerQuote));
        }
        let expected = if self.nesting.in_object() { Expected::CommaOrBrace } else { Expected::CommaOrBracket };
        self.comment_or(expected, byte, input)
    }

    /// Leaves the closing bracket to be read as that of an empty container would be.
    fn trailing_comma<S: Sink>(&mut self, closable: State, input: &mut Input<'_>, sink: &mut S) -> Step {
        self.forgive(Slip::TrailingComma)?;
        input.state = closable;
        Ok(sink.slip(Slip::TrailingComma, input.offset())?)
    }

    #[cold]
    pub(super) fn bare_key<S: Sink>(&mut self, input: &mut Input<'_>, sink: &mut S) -> Step {
        let length = input.rest().iter().take_while(|&&byte| is_bare(byte)).count();
        sink.text(&input.rest()[..length]);
        input.advance(length);
        input.peek()?;
        input.state = State::Colon;
        Ok(())
    }

    /// A word is a key only once its colon has come.
    #[cold]
    pub(super) fn end_bare_key<S: Sink>(&mut self, sink: &mut S) -> Step {
        (self.bare_key, self.committed) = (false, true);
        sink.end_key()?;
        Ok(sink.slip(Slip::BareKey, self.token)?)
    }

    #[cold]
    pub(super) fn comment_or(&mut self, expected: Expected, byte: u8, input: &mut Input<'_>) -> Step {
        let comment = match byte {
            b'/' => Comment::Slash,
            // `[#12](url)` is a link.
            b'#' if self.committed || self.blank.end == input.offset() => Comment::Hash,
            _ => return Err(self.fail(Fault::Unexpected(expected, byte))),
        };
        self.forgive(Slip::Comment)?;
        (self.comment, input.state) = ((comment, input.state), State::Comment);
        input.advance(1);
        Ok(())
    }

    #[cold]
    pub(super) fn comment<S: Sink>(&mut self, input: &mut Input<'_>, sink: &mut S) -> Step {
        loop {
            let (comment, resume) = self.comment;
            let byte = input.peek()?;
            self.comment.0 = match (comment, byte) {
                (Comment::Hash, _) => {
                    self.comment.0 = Comment::Line;
                    return Ok(sink.slip(Slip::Comment, input.offset() - 1)?);
                }
                (Comment::Slash, b'/') => Comment::Line,
                (Comment::Slash, b'*') => Comment::Block,
                (Comment::Slash, _) => return Err(self.fail(Fault::Unexpected(Expected::Comment, byte))),
                (Comment::Line, b'\n' | b'\r') | (Comment::BlockStar, b'/') => {
                    input.advance(usize::from(byte == b'/'));
                    input.state = resume;
                    return Ok(());
                }
                (Comment::Line, _) => Comment::Line,
                (Comment::Block | Comment::BlockStar, b'*') => Comment::BlockStar,
                (Comment::Block | Comment::BlockStar, _) => Comment::Block,
            };
            input.advance(1);
            if byte == b'\n' {
                self.lines.begin(input.offset(), self.token);
            }
            if comment == Comment::Slash {
                sink.slip(Slip::Comment, input.offset() - 2)?;
            }
        }
    }
}

fn is_bare(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_$-.".contains(&byte)
}
