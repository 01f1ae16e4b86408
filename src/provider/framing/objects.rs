//! JSON objects one after another: a plain body, NDJSON, or the items of Gemini's array.

use crate::provider::json::inside;

/// Finds the end of an object. Between objects, a run of separators or any other byte is an event of its own.
#[derive(Debug, Clone, Default)]
pub(crate) struct Brackets {
    depth: usize,
    is_in_string: bool,
    is_after_backslash: bool,
}

pub(crate) fn is_separator(byte: u8) -> bool {
    byte == b',' || byte.is_ascii_whitespace()
}

impl Brackets {
    /// The length of the run that opens `input`, up to `most`.
    pub(super) fn separators(&self, input: &[u8], most: usize) -> Option<usize> {
        let length = input.iter().take(most).take_while(|&&byte| self.depth == 0 && is_separator(byte)).count();
        (length > 0).then_some(length)
    }

    pub(crate) fn find_end(&mut self, input: &[u8]) -> Option<usize> {
        if self.depth == 0 && *input.first()? != b'{' {
            return Some(1);
        }
        let mut at = 0;
        while let Some(&byte) = input.get(at) {
            if self.is_after_backslash {
                self.is_after_backslash = false;
            } else if self.is_in_string {
                at = inside(input, at).end;
                (self.is_in_string, self.is_after_backslash) = (at >= input.len(), at > input.len());
            } else if byte == b'"' {
                self.is_in_string = true;
            } else if byte == b'{' {
                self.depth += 1;
            } else if byte == b'}' {
                self.depth -= 1;
                if self.depth == 0 {
                    return Some(at + 1);
                }
            }
            at += 1;
        }
        None
    }
}
