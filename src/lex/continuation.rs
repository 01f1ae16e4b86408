//! The fast path for a short chunk that only continues the open key, string, number or indent, as most of a model's
//! tokens do.
//!
//! The processor cannot predict whether a chunk is such a one, so a single branch decides, on a table lookup.

use std::hint::select_unpredictable;

use super::number::Phase;
use super::{Lexer, Sink, State, Validated, Word};
use crate::base::bytes::short_word;

const ANY: u8 = 1;
const NOT_TEXT: u8 = 2;
const NOT_DIGIT: u8 = 4;
const NOT_SPACE: u8 = 8;

static CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0;
    while byte < 256 {
        classes[byte] = match byte as u8 {
            b'0'..=b'9' => ANY | NOT_SPACE,
            b' ' => ANY | NOT_DIGIT,
            b'\t' => ANY | NOT_DIGIT | NOT_TEXT,
            ..b' ' | b'"' | b'\'' | b'\\' => ANY | NOT_DIGIT | NOT_SPACE | NOT_TEXT,
            _ => ANY | NOT_DIGIT | NOT_SPACE,
        };
        byte += 1;
    }
    classes
};

/// The classes of byte that do more than continue, by state and phase.
static STOPS: [[u8; 8]; 32] = {
    let mut stops = [[ANY; 8]; 32];
    stops[State::Key as usize] = [NOT_TEXT; 8];
    stops[State::String as usize] = [NOT_TEXT; 8];
    stops[State::Number as usize][Phase::Integer as usize] = NOT_DIGIT;
    stops[State::Number as usize][Phase::Fraction as usize] = NOT_DIGIT;
    let mut between_tokens = State::Value as usize;
    while between_tokens <= State::AfterValue as usize {
        stops[between_tokens] = [NOT_SPACE; 8];
        between_tokens += 1;
    }
    stops
};

impl Lexer {
    /// Returns whether the chunk was a string's; `None` leaves it to [`read`](Self::read).
    #[inline(always)]
    pub(crate) fn read_continuation<S: Sink>(&mut self, bytes: &[u8], sink: &mut S) -> Option<bool> {
        let length = bytes.len();
        (1..8).contains(&length).then_some(())?;
        let class = |at: usize| CLASSES[usize::from(bytes[at.min(length - 1)])];
        let classes = class(0) | class(1) | class(2) | class(3) | class(4) | class(5) | class(usize::MAX);
        (classes & STOPS[self.state as usize][self.phase as usize] == 0).then_some(())?;
        let (end, is_blank) = (self.offset + length, self.state as u8 >= State::Value as u8);
        let blank_start = select_unpredictable(self.blank.end == self.offset, self.blank.start, self.offset);
        let start = select_unpredictable(is_blank, blank_start, self.token);
        let most = select_unpredictable(is_blank, self.limits.white_space, self.limits.number);
        (end - start <= select_unpredictable(self.state as u8 <= State::String as u8, usize::MAX, most))
            .then_some(())?;
        let word = short_word(bytes);
        self.utf8 = self.utf8.after_text(word)?;
        sink.word(Validated::new(Word { bytes: word, length: select_unpredictable(is_blank, 0, length) }));
        self.blank = blank_start..select_unpredictable(is_blank, end, 0);
        self.offset = end;
        Some(self.state == State::String)
    }
}
