//! Scans the prose around a value for where one may begin, past code fences and think blocks.

mod skip;

pub(crate) use skip::Skipper;

use std::hint::select_unpredictable;

use crate::base::bytes::{ONES, first_below, first_equal, short_word};

/// What the next thing that is not white space would open.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Opening {
    Reply,
    Fence,
    Line,
    Nothing,
}

/// What the locator stops for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Sign {
    /// The next byte is a bracket, or may begin a scalar that is the whole reply or fence.
    Value(Opening),
    /// A closing think tag that nothing opened: all before it was reasoning.
    ThinkEnd {
        opens_line: bool,
    },
    /// Only for [`Seeking::Company`]: whether the scalar has turned out to be alone in its fence, or not to be alone.
    Alone(bool),
    Looping,
    /// A comma, a key and a colon have followed an object, so it was closed too soon.
    MoreMembers,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Seeking {
    /// A first value. Until there is one, a long run of white space is a loop.
    First,
    Another,
    /// Anything after a scalar.
    Company,
    /// Nothing but a closing think tag.
    ThinkEnd,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum State {
    Prose,
    /// So many bytes of one of the [`TAGS`] have come, the first that they fit.
    Tag {
        tag: u8,
        length: u8,
    },
    Marks {
        mark: u8,
        count: u8,
    },
    /// The word after the marks of a fence.
    Language,
    /// What has come of `, "key":` directly after an object.
    Comma,
    Key,
    AfterKey,
}

const TAGS: [&[u8]; 5] = [b"</think>", b"</thinking>", b"<think>", b"<thinking>", BYTE_ORDER_MARK];
const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";

#[derive(Debug, Clone)]
pub(crate) struct Locator {
    state: State,
    opening: Opening,
    thinking: bool,
    fenced: bool,
    after_object: bool,
    has_read_prose: bool,
    blank: usize,
    most_blank: usize,
}

impl Locator {
    pub(crate) fn new(most_blank: usize) -> Self {
        Self {
            state: State::Prose,
            opening: Opening::Reply,
            thinking: false,
            fenced: false,
            after_object: false,
            has_read_prose: false,
            blank: 0,
            most_blank,
        }
    }

    /// Goes on after text that someone else has read.
    pub(crate) fn resume(&mut self, opening: Opening) {
        (self.state, self.opening, self.blank, self.after_object) = (State::Prose, opening, 0, false);
    }

    /// The text that someone else has read is an object that counts.
    pub(crate) fn follow_object(&mut self) {
        self.after_object = true;
    }

    /// What was taken for a value is prose.
    pub(crate) fn count_as_prose(&mut self) {
        self.has_read_prose = true;
    }

    /// Whether there has been more than white space and a byte order mark.
    pub(crate) fn has_read_prose(&self) -> bool {
        self.has_read_prose
    }

    /// Takes a short chunk from the middle of a line that holds nothing to stop for, as most tokens of prose are.
    /// It is not for [`Seeking::Company`].
    #[inline(always)]
    pub(crate) fn pass_words(&mut self, bytes: &[u8]) -> Option<()> {
        let is_in_line = self.thinking || (self.opening == Opening::Nothing && !self.after_object);
        let is_short = (1..8).contains(&bytes.len()) && self.blank + bytes.len() <= self.most_blank;
        (self.state == State::Prose && is_in_line && self.has_read_prose && is_short).then_some(())?;
        // The last byte comes to the top, and spaces fill the rest.
        let word = short_word(bytes) << (64 - 8 * bytes.len()) | (ONES * u64::from(b' ')) >> (8 * bytes.len());
        let signs = b"{[<`".iter().fold(first_below(word, b' '), |signs, &sign| signs | first_equal(word, sign));
        (signs == 0).then_some(())?;
        let spaces = (word ^ (ONES * u64::from(b' '))).leading_zeros() as usize / 8;
        self.blank = select_unpredictable(spaces == 8, self.blank + bytes.len(), spaces);
        Some(())
    }

    /// Returns how many bytes it took, and the sign at which it stopped.
    #[inline]
    pub(crate) fn scan(&mut self, bytes: &[u8], seeking: Seeking) -> (usize, Option<Sign>) {
        let mut at = 0;
        while let Some(&byte) = bytes.get(at) {
            let (taken, sign) = match self.state {
                State::Prose if self.thinking && byte != b'<' => {
                    (memchr::memchr(b'<', &bytes[at..]).unwrap_or(bytes.len() - at), None)
                }
                State::Prose => self.prose(&bytes[at..], seeking),
                State::Tag { tag, length } => self.tag(&TAGS[usize::from(tag)][..usize::from(length)], byte, seeking),
                State::Marks { mark, count } => self.marks(mark, count, byte, seeking),
                State::Language => self.language(byte),
                State::Comma | State::Key | State::AfterKey => self.member(byte),
            };
            at += taken;
            if sign.is_some() {
                return (at, sign);
            }
        }
        (at, None)
    }

    #[inline]
    fn prose(&mut self, bytes: &[u8], seeking: Seeking) -> (usize, Option<Sign>) {
        let byte = bytes[0];
        if let b' ' | b'\t' | b'\r' | b'\n' = byte {
            self.blank += 1;
            if byte == b'\n' && self.opening == Opening::Nothing {
                self.opening = Opening::Line;
            }
            return (1, (self.blank > self.most_blank && seeking == Seeking::First).then_some(Sign::Looping));
        }
        self.blank = 0;
        if std::mem::take(&mut self.after_object) && byte == b',' {
            self.wrote(seeking);
            self.state = State::Comma;
            return (1, None);
        }
        let wants_values = matches!(seeking, Seeking::First | Seeking::Another);
        let may_be_scalar = matches!(self.opening, Opening::Reply | Opening::Fence);
        match byte {
            b'{' | b'[' if wants_values => (0, Some(Sign::Value(self.opening))),
            b'"' | b'\'' | b'-' | b'0'..=b'9' | b't' | b'f' | b'n' | b'T' | b'F' | b'N'
                if wants_values && may_be_scalar =>
            {
                (0, Some(Sign::Value(self.opening)))
            }
            b'<' => self.tag(b"", byte, seeking),
            0xEF if self.opening == Opening::Reply => self.tag(b"", byte, seeking),
            b'`' | b'~' => self.marks(byte, 0, byte, seeking),
            _ if seeking == Seeking::Company => (0, self.wrote(seeking)),
            _ => {
                // The spaces at the end of the run are left to be counted.
                let run = bytes
                    .iter()
                    .skip(1)
                    .take(256)
                    .take_while(|byte| !matches!(byte, b'{' | b'[' | b'<' | b'`' | b'\n'))
                    .count();
                let words = bytes[..=run].trim_ascii_end().len().max(1);
                (if self.most_blank < 256 { 1 } else { words }, self.wrote(seeking))
            }
        }
    }

    fn wrote(&mut self, seeking: Seeking) -> Option<Sign> {
        (self.state, self.opening, self.has_read_prose) = (State::Prose, Opening::Nothing, true);
        (seeking == Seeking::Company).then_some(Sign::Alone(false))
    }

    fn tag(&mut self, begun: &[u8], byte: u8, seeking: Seeking) -> (usize, Option<Sign>) {
        let tags = if self.thinking || seeking == Seeking::ThinkEnd { &TAGS[..2] } else { &TAGS };
        let Some(index) = tags.iter().position(|tag| tag.starts_with(begun) && tag.get(begun.len()) == Some(&byte))
        else {
            self.state = State::Prose;
            return (usize::from(begun.is_empty()), if self.thinking { None } else { self.wrote(seeking) });
        };
        if begun.len() + 1 < TAGS[index].len() {
            self.state = State::Tag { tag: index as u8, length: begun.len() as u8 + 1 };
            return (1, None);
        }
        self.state = State::Prose;
        if TAGS[index] == BYTE_ORDER_MARK {
            return (1, None);
        }
        self.has_read_prose = true;
        let closes = TAGS[index][1] == b'/';
        let is_lone = !std::mem::replace(&mut self.thinking, !closes) && closes;
        let opens_line = self.opening != Opening::Nothing;
        if is_lone {
            (self.opening, self.fenced) = (Opening::Reply, false);
        } else if !opens_line {
            self.opening = Opening::Line;
        }
        (1, is_lone.then_some(Sign::ThinkEnd { opens_line }))
    }

    fn marks(&mut self, mark: u8, count: u8, byte: u8, seeking: Seeking) -> (usize, Option<Sign>) {
        // Only backticks make a fence in the middle of a line.
        if byte != mark || (mark == b'~' && self.opening == Opening::Nothing) {
            return (usize::from(count == 0), self.wrote(seeking));
        }
        if count < 2 {
            self.state = State::Marks { mark, count: count + 1 };
            return (1, None);
        }
        (self.state, self.fenced, self.has_read_prose) = (State::Language, !self.fenced, true);
        self.opening = if self.fenced { Opening::Fence } else { Opening::Nothing };
        (1, (seeking == Seeking::Company).then_some(Sign::Alone(!self.fenced)))
    }

    fn member(&mut self, byte: u8) -> (usize, Option<Sign>) {
        match (self.state, byte) {
            (State::Comma, b'\n') => self.opening = Opening::Line,
            (State::Comma | State::AfterKey, b' ' | b'\t' | b'\r') => {}
            (State::Comma, b'"') => (self.state, self.opening) = (State::Key, Opening::Nothing),
            (State::Key, b'"') => self.state = State::AfterKey,
            (State::Key, _) if !b"{[<`\n".contains(&byte) => {}
            (state, _) => {
                self.state = State::Prose;
                return (0, (state == State::AfterKey && byte == b':').then_some(Sign::MoreMembers));
            }
        }
        (1, None)
    }

    fn language(&mut self, byte: u8) -> (usize, Option<Sign>) {
        match byte {
            b'`' | b'~' => {}
            // Only a fence that opens names a language, so the one before it was never closed.
            b'a'..=b'z' | b'A'..=b'Z' => (self.fenced, self.opening) = (true, Opening::Fence),
            b'0'..=b'9' | b'+' | b'-' | b'_' => {}
            _ => self.state = State::Prose,
        }
        (usize::from(self.state == State::Language), None)
    }
}
