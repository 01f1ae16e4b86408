//! Cuts a body into events. A framer only finds where each ends; the bytes stay with its caller.

pub(super) mod binary;
pub(super) mod objects;
pub(super) mod sse;

use crate::Error;

#[derive(Debug, Clone)]
pub(super) enum Framer {
    Sse(sse::Lines),
    Objects(objects::Brackets),
    Binary(binary::Prelude),
}

/// How many bytes of white space and byte order mark open `input`.
pub(super) fn filler_length(input: &[u8]) -> usize {
    input.iter().take_while(|byte| byte.is_ascii_whitespace() || "\u{feff}".as_bytes().contains(byte)).count()
}

impl Framer {
    /// The framing of a body, from its first byte that is not filler.
    pub(super) fn for_first_byte(byte: u8) -> Self {
        match byte {
            b'{' | b'[' => Self::Objects(objects::Brackets::default()),
            b' '..=b'~' => Self::Sse(sse::Lines::default()),
            _ => Self::Binary(binary::Prelude::default()),
        }
    }

    /// The current event has been read to its end by someone else.
    pub(super) fn restart(&mut self) {
        match self {
            Self::Sse(lines) => *lines = Default::default(),
            Self::Objects(brackets) => *brackets = Default::default(),
            Self::Binary(prelude) => *prelude = Default::default(),
        }
    }

    /// Reads on in the current event, and gives the length of its remainder if it ends within `input`.
    pub(super) fn find_end(&mut self, input: &[u8], max_event: usize) -> Result<Option<usize>, Error> {
        match self {
            Self::Sse(lines) => Ok(lines.find_end(input)),
            Self::Objects(brackets) => Ok(brackets.separators(input, max_event).or_else(|| brackets.find_end(input))),
            Self::Binary(prelude) => prelude.find_end(input, max_event),
        }
    }

    /// Whether a line feed after an event that ends in `last` means nothing. Taking it along lets one learned frame
    /// reach from event to event.
    pub(super) fn ignores_line_feed_after(&self, last: u8) -> bool {
        matches!((self, last), (Self::Sse(_), b'\r') | (Self::Objects(_), b'}'))
    }
}
