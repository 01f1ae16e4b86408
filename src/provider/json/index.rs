//! Finds where each value of a JSON text begins and ends, without recursion and without decoding.

use std::cell::Cell;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use super::inside::{Inside, inside};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shape {
    Null,
    True,
    False,
    Number,
    String,
    Array,
    Object,
}

/// A key or a value. The children of a container follow it, each key directly before its value.
#[derive(Debug, Clone)]
pub(crate) struct Token {
    start: u32,
    end: u32,
    /// The first token past this one and its children. While a container is being indexed, its parent.
    pub(super) next: u32,
    pub(crate) shape: Shape,
    pub(super) has_escapes: bool,
    /// The text ended inside this value.
    pub(super) is_open: bool,
    /// What was made of the event may depend on the spelling of this token.
    pub(crate) was_read: Cell<bool>,
}

impl Token {
    /// Where it stands in the text; for a string, without the quotes.
    pub(crate) fn span(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// Room for the tokens of one event after another. The mutex is never locked: it only makes their owner `Sync`.
#[derive(Debug, Default)]
pub(crate) struct Tokens(Mutex<Vec<Token>>);

impl Tokens {
    pub(crate) fn get(&mut self) -> &mut Vec<Token> {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Clone for Tokens {
    fn clone(&self) -> Self {
        Self::default()
    }
}

/// Why a text is not one whole JSON value.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fault {
    Open,
    Syntax,
    TooDeep,
}

const NO_PARENT: u32 = u32::MAX;

/// Replaces `tokens` with those of `text`, which is under 4 GiB. After a fault they describe what came before it.
pub(crate) fn index(text: &[u8], max_depth: usize, tokens: &mut Vec<Token>) -> Result<(), Fault> {
    tokens.clear();
    tokens.reserve(64);
    let mut indexer = Indexer { text, at: 0, tokens, open: NO_PARENT, depth_left: max_depth };
    let result = indexer.run();
    while indexer.open != NO_PARENT {
        indexer.close().is_open = true;
    }
    result
}

struct Indexer<'a> {
    text: &'a [u8],
    at: usize,
    tokens: &'a mut Vec<Token>,
    open: u32,
    depth_left: usize,
}

impl Indexer<'_> {
    #[inline(always)]
    fn run(&mut self) -> Result<(), Fault> {
        let mut in_object = false;
        loop {
            if in_object {
                self.key()?;
            }
            match self.peek()? {
                b'"' => self.string()?,
                opener @ (b'{' | b'[') => {
                    in_object = opener == b'{';
                    self.begin(if in_object { Shape::Object } else { Shape::Array })?;
                    if self.peek()? != closer(in_object) {
                        continue;
                    }
                }
                b'n' => self.literal(b"null", Shape::Null)?,
                b't' => self.literal(b"true", Shape::True)?,
                b'f' => self.literal(b"false", Shape::False)?,
                b'-' | b'0'..=b'9' => self.number()?,
                _ => return Err(Fault::Syntax),
            }
            loop {
                if self.open == NO_PARENT {
                    return if self.peek().is_err() { Ok(()) } else { Err(Fault::Syntax) };
                }
                let byte = self.peek()?;
                self.at += 1;
                if byte == b',' {
                    break;
                } else if byte != closer(in_object) {
                    return Err(Fault::Syntax);
                }
                self.close();
                in_object = self.tokens.get(self.open as usize).is_some_and(|parent| parent.shape == Shape::Object);
            }
        }
    }

    /// The next byte that is not white space.
    #[inline(always)]
    fn peek(&mut self) -> Result<u8, Fault> {
        loop {
            let byte = *self.text.get(self.at).ok_or(Fault::Open)?;
            if byte > b' ' || !byte.is_ascii_whitespace() {
                return Ok(byte);
            }
            self.at += 1;
        }
    }

    #[inline(always)]
    fn add(&mut self, shape: Shape, span: Range<usize>, has_escapes: bool) -> &mut Token {
        let at = self.tokens.len();
        let (start, end, next) = (span.start as u32, span.end as u32, at as u32 + 1);
        self.tokens.push(Token { start, end, next, shape, has_escapes, is_open: false, was_read: Cell::new(false) });
        self.at = span.end;
        &mut self.tokens[at]
    }

    #[inline(always)]
    fn begin(&mut self, shape: Shape) -> Result<(), Fault> {
        self.depth_left = self.depth_left.checked_sub(1).ok_or(Fault::TooDeep)?;
        let parent = std::mem::replace(&mut self.open, self.tokens.len() as u32);
        self.add(shape, self.at..self.at + 1, false).next = parent;
        Ok(())
    }

    #[inline(always)]
    fn close(&mut self) -> &mut Token {
        let next = self.tokens.len() as u32;
        let container = &mut self.tokens[self.open as usize];
        self.open = std::mem::replace(&mut container.next, next);
        self.depth_left += 1;
        container.end = self.at as u32;
        container
    }

    #[inline(always)]
    fn key(&mut self) -> Result<(), Fault> {
        if self.peek()? != b'"' {
            return Err(Fault::Syntax);
        }
        self.string()?;
        if self.peek()? != b':' {
            return Err(Fault::Syntax);
        }
        self.at += 1;
        Ok(())
    }

    #[inline(always)]
    fn string(&mut self) -> Result<(), Fault> {
        let start = self.at + 1;
        let Inside { end, has_escapes } = inside(self.text, start);
        if end >= self.text.len() {
            self.add(Shape::String, start..self.text.len(), has_escapes).is_open = true;
            return Err(Fault::Open);
        }
        self.add(Shape::String, start..end, has_escapes);
        self.at += 1;
        Ok(())
    }

    #[inline(always)]
    fn literal(&mut self, word: &[u8], shape: Shape) -> Result<(), Fault> {
        let rest = &self.text[self.at..];
        if !rest.starts_with(word) {
            return Err(if word.starts_with(rest) { Fault::Open } else { Fault::Syntax });
        }
        self.add(shape, self.at..self.at + word.len(), false);
        Ok(())
    }

    /// The spelling is checked by whoever reads the number.
    #[inline(always)]
    fn number(&mut self) -> Result<(), Fault> {
        let is_part = |byte: &u8| matches!(byte, b'0'..=b'9' | b'-' | b'+' | b'.' | b'e' | b'E');
        let length = self.text[self.at..].iter().take_while(|byte| is_part(byte)).count();
        if self.at + length == self.text.len() && self.open != NO_PARENT {
            return Err(Fault::Open);
        }
        self.add(Shape::Number, self.at..self.at + length, false);
        Ok(())
    }
}

fn closer(in_object: bool) -> u8 {
    if in_object { b'}' } else { b']' }
}
