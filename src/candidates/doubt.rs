//! Tells a value that breaks at its first token, such as `{\"a\": 1}` or `[NaN, {}]`, from prose in brackets.

/// How far the first key or item may reach.
const LONGEST: u8 = 64;

#[derive(Debug, Clone, Copy)]
pub(super) struct Doubt {
    is_object: bool,
    length: u8,
    has_blank: bool,
    last_visible: u8,
}

pub(super) enum Guess {
    Undecided,
    Json,
    Prose,
}

impl Doubt {
    pub(super) fn new(is_object: bool) -> Self {
        Self { is_object, length: 0, has_blank: false, last_visible: b'a' }
    }

    /// Takes the byte only if it decides nothing.
    pub(super) fn push(&mut self, byte: u8) -> Guess {
        match byte {
            // One word, or anything in quotes of some kind, is a key.
            b':' if self.is_object && (!self.has_blank || !self.last_visible.is_ascii_alphanumeric()) => {
                return Guess::Json;
            }
            b'{' | b'[' | b'"' if self.last_visible == b',' => return Guess::Json,
            b'{' | b'[' if self.is_object && self.last_visible == b'=' => return Guess::Json,
            b'{' | b'[' | b'}' | b']' | b':' | b'<' | b'`' | b'\n' => return Guess::Prose,
            _ if self.length == LONGEST => return Guess::Prose,
            b' ' | b'\t' | b'\r' => self.has_blank = true,
            _ => self.last_visible = byte,
        }
        self.length += 1;
        Guess::Undecided
    }
}
