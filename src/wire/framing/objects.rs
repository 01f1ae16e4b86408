//! JSON objects one after another: a plain body, NDJSON, or the items of Gemini's array.

use crate::wire::json::window;

/// Finds the end of an object. Each byte between objects is an event of its own.
#[derive(Debug, Clone, Default)]
pub(crate) struct Brackets {
    depth: usize,
    is_in_string: bool,
    is_after_backslash: bool,
}

impl Brackets {
    pub(crate) fn find_end(&mut self, input: &[u8]) -> Option<usize> {
        if self.depth == 0 && *input.first()? != b'{' {
            return Some(1);
        }
        let mut at = 0;
        while let Some(&byte) = input.get(at) {
            if self.is_after_backslash {
                self.is_after_backslash = false;
            } else if self.is_in_string {
                at = window::inside(input, at).end;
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
