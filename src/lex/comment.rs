//! Comments, which count as white space unless they may be the rest of a string with an unescaped quote.

use super::fault::Fault;
use super::input::Input;
use super::{Lexer, Sink, State, Step};
use crate::base::slip::NoteKind;

/// How far into a comment the lexer is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
enum Part {
    #[default]
    Hash,
    Slash,
    /// A line comment has opened where its mark may be data, as in `4//2`, so a space must follow.
    Unsure,
    Line,
    Block,
    BlockStar,
}

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Comment {
    part: Part,
    /// The quote of the string that stands before it on its line, if one does.
    quote: Option<u8>,
    has_odd_quotes: bool,
    /// Whether its text so far ends in that quote, but for spaces.
    ends_in_quote: bool,
}

impl Lexer {
    /// Takes the `/` or `#` that may open a comment.
    pub(super) fn begin_comment(&mut self, mark: char, input: &mut Input<'_>) -> Step {
        let quote = if self.is_last_token(self.odd_quote) { self.quote } else { b'"' };
        let part = if mark == '#' { Part::Hash } else { Part::Slash };
        self.comment = Comment { part, quote: self.follows_string().then_some(quote), ..Comment::default() };
        self.resume = std::mem::replace(&mut input.state, State::Comment);
        input.advance(1);
        Ok(())
    }

    #[cold]
    pub(super) fn comment<S: Sink>(&mut self, input: &mut Input<'_>, sink: &mut S) -> Step {
        loop {
            let (part, byte) = (self.comment.part, input.peek()?);
            self.comment.part = match (part, byte) {
                (Part::Hash, b' ' | b'\t' | b'\r' | b'\n' | b'#') => return self.open_comment(Part::Line, input, sink),
                (Part::Hash, _) => return Err(self.fail(self.no_comment('#'))),
                (Part::Slash, b'/') if self.resume == State::Number => {
                    return self.open_comment(Part::Unsure, input, sink);
                }
                (Part::Unsure, b'!'..) => return Err(self.fail(Fault::Number('/'))),
                (Part::Unsure, _) => {
                    self.comment.part = Part::Line;
                    continue;
                }
                (Part::Slash, b'/') => return self.open_comment(Part::Line, input, sink),
                (Part::Slash, b'*') => return self.open_comment(Part::Block, input, sink),
                (Part::Slash, _) => return Err(self.fail(self.no_comment('/'))),
                _ if self.may_end_string(byte) => return Err(self.fail(Fault::InnerQuote)),
                (Part::Line, b'\n' | b'\r') | (Part::BlockStar, b'/') => {
                    input.advance(usize::from(byte == b'/'));
                    input.state = self.resume;
                    return Ok(());
                }
                (Part::Line, _) => Part::Line,
                (Part::Block | Part::BlockStar, b'*') => Part::BlockStar,
                (Part::Block | Part::BlockStar, _) => Part::Block,
            };
            input.advance(1);
            if byte == b'\n' {
                self.lines.begin(input.offset(), self.token);
            }
        }
    }

    /// Only now is it a comment, and a number before it has ended: `4/5` is not 4.
    fn open_comment<S: Sink>(&mut self, part: Part, input: &mut Input<'_>, sink: &mut S) -> Step {
        self.forgive(NoteKind::Comment)?;
        if let (State::Number, Some(spelling)) = (self.resume, self.phase.spelling()) {
            self.resume = State::AfterValue;
            sink.end_number(spelling)?;
        }
        let start = input.offset() - 1;
        input.advance(usize::from(std::mem::replace(&mut self.comment.part, part) == Part::Slash));
        Ok(sink.slip(NoteKind::Comment, start)?)
    }

    fn no_comment(&self, mark: char) -> Fault {
        match self.resume {
            State::Number => Fault::Number('/'),
            State::AfterValue if self.comment.quote.is_some() => Fault::InnerQuote,
            _ => Fault::NoComment(mark),
        }
    }

    /// Follows the quotes in a comment after a string, and returns whether the last could be that string's real end,
    /// as in `"see "//example.com" first"`. After a comma a comment is likelier, so quotes in pairs are let pass.
    fn may_end_string(&mut self, byte: u8) -> bool {
        let Comment { quote, has_odd_quotes, ends_in_quote, .. } = &mut self.comment;
        let is_quote = Some(byte) == *quote;
        let may_end = *ends_in_quote && b",]}\r\n".contains(&byte);
        *ends_in_quote = is_quote || (*ends_in_quote && byte == b' ');
        *has_odd_quotes ^= is_quote;
        may_end && (*has_odd_quotes || self.resume == State::AfterValue)
    }
}
