//! Splits the text around a value into words, code fences and reasoning, and finds where a value may begin.

use std::hint::select_unpredictable;
use std::mem::replace;

use super::markers::{Block, Held, Marker, Match};
use crate::base::bytes::{ONES, byte_set, first_below, first_equal, short_word};

/// What the next thing that is not white space would open.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Opening {
    Reply,
    Fence,
    Line,
    Nothing,
}

/// What the bytes that the scanner has taken are.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Piece {
    /// One byte of white space.
    Blank,
    /// Prose within a line. A quote, a colon or a closing bracket is a piece of its own.
    Words,
    Reasoning,
    /// Part of what may be a fence, or of the name of its language.
    Marks,
    /// The last mark of a fence.
    Fence {
        closes: bool,
    },
    /// Part of what may be a marker.
    Held,
    /// The last byte of a marker.
    Markup,
    /// What was held is words or reasoning after all.
    Released,
    /// A marker that shows that all before it was reasoning.
    Restart {
        opens_line: bool,
        /// Whether no reasoning has ended before.
        is_first: bool,
    },
    /// No bytes were taken, and a value may begin with the next.
    Value(Opening),
}

/// What the scanner looks for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Sought {
    Anything,
    /// In a sentence after the answer, a marker that opens reasoning is only mentioned, and must not hide a rival.
    Rivals,
    /// In a broken value or after an error, only the markers and fences that open a line count.
    LineStarts,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum State {
    Text,
    Marker,
    Marks { mark: u8, count: u8 },
    Language,
}

#[derive(Debug, Clone)]
pub(super) struct Scanner {
    state: State,
    pub(super) held: Held,
    opening: Opening,
    reasoning: Option<Block>,
    is_fenced: bool,
    has_reasoned: bool,
    has_had_final: bool,
    /// The length of the run of white space that has just been read.
    blank: usize,
}

/// The longest run of words that is taken at once. White space within it is not counted.
const LONGEST_RUN: usize = 256;

static ENDS_RUN: [bool; 256] = byte_set(b"{[}])\":<`\n");

impl Scanner {
    pub(super) const NEW: Self = Self {
        state: State::Text,
        held: Held::EMPTY,
        opening: Opening::Reply,
        reasoning: None,
        is_fenced: false,
        has_reasoned: false,
        has_had_final: false,
        blank: 0,
    };

    /// Goes on after text that the reader has taken.
    pub(super) fn resume(&mut self, opening: Opening) {
        (self.state, self.opening, self.blank) = (State::Text, opening, 0);
    }

    pub(super) fn is_reasoning(&self) -> bool {
        self.reasoning.is_some()
    }

    pub(super) fn has_reasoned(&self) -> bool {
        self.has_reasoned
    }

    pub(super) fn blank_length(&self) -> usize {
        self.blank
    }

    pub(super) fn is_holding(&self) -> bool {
        matches!(self.state, State::Marker)
    }

    /// Gives up what may have been the beginning of a marker, since the text has ended.
    pub(super) fn release(&mut self) -> Option<Piece> {
        (replace(&mut self.state, State::Text) == State::Marker).then_some(Piece::Released)
    }

    /// Takes a short chunk from the middle of a line that holds nothing to stop for, as most tokens of prose are.
    #[inline(always)]
    pub(super) fn skip_words(&mut self, bytes: &[u8], most_blank: usize) -> Option<()> {
        let is_in_line = self.reasoning.is_some() || self.opening == Opening::Nothing;
        let is_short = (1..8).contains(&bytes.len()) && self.blank + bytes.len() <= most_blank;
        (matches!(self.state, State::Text) && is_in_line && is_short).then_some(())?;
        // The last byte comes to the top, and spaces fill the rest.
        let word = short_word(bytes) << (64 - 8 * bytes.len()) | (ONES * u64::from(b' ')) >> (8 * bytes.len());
        // Square and curly brackets differ in one bit.
        let brackets = b"{}".iter().fold(0, |signs, &sign| signs | first_equal(word | (ONES * 0x20), sign));
        let signs = b"<`\"'".iter().fold(first_below(word, b' '), |signs, &sign| signs | first_equal(word, sign));
        (signs | brackets == 0).then_some(())?;
        let spaces = (word ^ (ONES * u64::from(b' '))).leading_zeros() as usize / 8;
        self.blank = select_unpredictable(spaces == 8, self.blank + bytes.len(), spaces);
        Some(())
    }

    /// Takes the next piece of a text that is not empty, and returns its length. `begins_scalar` tells whether a
    /// value other than an object or array may begin with a byte that has this opening.
    #[inline(always)]
    pub(super) fn scan(
        &mut self,
        bytes: &[u8],
        sought: Sought,
        most_blank: usize,
        begins_scalar: impl FnOnce(u8, Opening) -> bool,
    ) -> (usize, Piece) {
        let byte = bytes[0];
        match self.state {
            State::Text => {}
            State::Marker => return self.marker(self.held, byte, sought),
            State::Marks { mark, count } => return self.marks(mark, count, byte),
            State::Language => return self.language(byte),
        }
        if self.reasoning.is_some() {
            return match memchr::memchr2(b'<', b'[', bytes).unwrap_or(bytes.len()) {
                0 => self.marker(Held::EMPTY, byte, sought),
                length => (length, Piece::Reasoning),
            };
        }
        if let b' ' | b'\t' | b'\r' | b'\n' = byte {
            self.blank += 1;
            if byte == b'\n' {
                self.opening = self.opening.min(Opening::Line);
            }
            return (1, Piece::Blank);
        }
        self.blank = 0;
        let (seeks_values, opens_line) = (sought != Sought::LineStarts, self.opening != Opening::Nothing);
        match byte {
            b'{' | b'[' if seeks_values => (0, Piece::Value(self.opening)),
            b'<' | b'[' if seeks_values || opens_line => self.marker(Held::EMPTY, byte, sought),
            0xEF if self.opening == Opening::Reply => self.marker(Held::EMPTY, byte, sought),
            // Only backticks make a fence in the middle of a line.
            b'`' | b'~' if opens_line || (seeks_values && byte == b'`') => self.marks(byte, 0, byte),
            _ if seeks_values && opens_line && begins_scalar(byte, self.opening) => (0, Piece::Value(self.opening)),
            b'"' | b':' | b'}' | b']' | b')' => self.words(1),
            _ if most_blank < LONGEST_RUN => self.words(1),
            _ => {
                let rest = &bytes[1..bytes.len().min(LONGEST_RUN)];
                let run = rest.iter().position(|&byte| ENDS_RUN[usize::from(byte)]).unwrap_or(rest.len());
                self.words(bytes[..=run].trim_ascii_end().len().max(1))
            }
        }
    }

    fn words(&mut self, length: usize) -> (usize, Piece) {
        (self.state, self.opening) = (State::Text, Opening::Nothing);
        (length, Piece::Words)
    }

    #[inline(never)]
    fn marker(&mut self, mut held: Held, byte: u8, sought: Sought) -> (usize, Piece) {
        let found = held.push(byte);
        self.held = held;
        let (taken, piece) = match found {
            Match::Partial => {
                self.state = State::Marker;
                return (1, Piece::Held);
            }
            Match::Whole(marker) => (1, self.follow(marker, sought)),
            Match::None => (0, None),
        };
        self.state = State::Text;
        if piece.is_none() && self.reasoning.is_none() {
            self.opening = Opening::Nothing;
        }
        (taken, piece.unwrap_or(Piece::Released))
    }

    /// Acts on a whole marker. `None` if it does not count here, and is text.
    pub(super) fn follow(&mut self, marker: Marker, sought: Sought) -> Option<Piece> {
        let is_first_final = marker == Marker::Final && !replace(&mut self.has_had_final, true);
        self.reasoning = match (marker, self.reasoning) {
            (Marker::Closes(block), Some(open)) if block == open => None,
            (Marker::MessageEnd | Marker::Final, Some(Block::Harmony)) => None,
            (Marker::Markup, Some(Block::Harmony)) => return Some(Piece::Markup),
            (_, Some(_)) => return None,
            (Marker::Opens(_), None) if sought == Sought::Rivals && self.opening == Opening::Nothing => return None,
            (Marker::Opens(block), None) => Some(block),
            (Marker::Closes(_) | Marker::Final, None) if marker != Marker::Final || is_first_final => {
                let restart =
                    Piece::Restart { opens_line: self.opening != Opening::Nothing, is_first: !self.has_reasoned };
                *self = Self { has_reasoned: true, has_had_final: self.has_had_final, ..Self::NEW };
                return Some(restart);
            }
            (_, None) => None,
        };
        self.has_reasoned |= self.reasoning.is_some();
        (self.opening, self.blank) = (self.opening.min(Opening::Line), 0);
        Some(Piece::Markup)
    }

    fn marks(&mut self, mark: u8, count: u8, byte: u8) -> (usize, Piece) {
        if byte != mark {
            return self.words(0);
        }
        if count < 2 {
            self.state = State::Marks { mark, count: count + 1 };
            return (1, Piece::Marks);
        }
        let closes = self.is_fenced;
        (self.state, self.is_fenced) = (State::Language, !closes);
        self.opening = if closes { Opening::Nothing } else { Opening::Fence };
        (1, Piece::Fence { closes })
    }

    fn language(&mut self, byte: u8) -> (usize, Piece) {
        match byte {
            b'`' | b'~' | b'0'..=b'9' | b'+' | b'-' | b'_' => {}
            // Only a fence that opens names a language, so the one before it was never closed.
            b'a'..=b'z' | b'A'..=b'Z' => (self.is_fenced, self.opening) = (true, Opening::Fence),
            _ => self.state = State::Text,
        }
        (usize::from(self.state == State::Language), Piece::Marks)
    }
}
