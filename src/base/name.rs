//! Keys and enum strings in a form that hashes and compares without a loop when they are short.

use std::hash::BuildHasher;

use crate::base::bytes::short_word;

/// How many bytes of a name are held inline.
pub(crate) const HEAD: usize = 16;

/// How many bytes are read at once in the hope of a whole token.
pub(crate) const WINDOW: usize = 32;

/// A key, string or number: the first `length` bytes of a window, which are whole characters of UTF-8.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Short<'a> {
    pub(crate) window: &'a [u8; WINDOW],
    pub(crate) length: usize,
}

impl Short<'_> {
    /// The first bytes of the window, which may run past the token's end.
    #[inline(always)]
    pub(crate) fn start(self) -> u128 {
        self.window.first_chunk().map_or(0, |start| u128::from_le_bytes(*start))
    }

    /// `text` is the token's.
    #[inline(always)]
    pub(crate) fn name(self, text: &str) -> Name<'_> {
        Name::in_window(text, &self.start().to_le_bytes())
    }
}

/// A string with its first bytes at hand.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Name<'a> {
    text: &'a str,
    head: u128,
}

impl<'a> Name<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        let bytes = text.as_bytes();
        let word =
            |bytes: &[u8]| bytes.first_chunk().map_or_else(|| short_word(bytes), |word| u64::from_le_bytes(*word));
        Self { text, head: u128::from(word(bytes)) | u128::from(word(bytes.get(8..).unwrap_or_default())) << 64 }
    }

    /// `window` begins where `text` does, and may run past its end.
    #[inline(always)]
    pub(crate) fn in_window(text: &'a str, window: &[u8; HEAD]) -> Self {
        Self { text, head: u128::from_le_bytes(*window) & first_bytes(text.len()) }
    }

    /// Rebuilds a name from its [`text`](Self::text) and [`head`](Self::head). A call passes those two in registers.
    #[inline(always)]
    pub(crate) fn from_parts(text: &'a str, head: u128) -> Self {
        Self { text, head }
    }

    #[inline(always)]
    pub(crate) fn text(self) -> &'a str {
        self.text
    }

    /// Its first bytes, and then zeros.
    #[inline(always)]
    pub(crate) fn head(self) -> u128 {
        self.head
    }

    /// This hash has no secret key, so it is only for tables whose contents the model cannot choose.
    #[inline(always)]
    pub(crate) fn hash(self) -> u64 {
        match self.text.len() {
            ..=HEAD => mix(self.head),
            _ => mix(self.head ^ u128::from(tail(self.text).map_or_else(|| hash_of_long(self.text), mix))),
        }
    }
}

#[inline(always)]
fn mix(bytes: u128) -> u64 {
    let (low, high) = (bytes as u64, (bytes >> 64) as u64);
    let product = u128::from(low ^ 0x9E37_79B9_7F4A_7C15) * u128::from(high ^ 0xD6E8_FEB8_6659_FD93);
    product as u64 ^ (product >> 64) as u64
}

/// The bits that stand for a name in a Bloom filter, given its hash.
#[inline(always)]
pub(crate) fn fingerprint(hash: u64) -> u64 {
    1 << (hash & 63) | 1 << (hash >> 58)
}

/// The last bytes of a name that is longer than its head, if the two together are all of it.
#[inline(always)]
fn tail(text: &str) -> Option<u128> {
    text.as_bytes().last_chunk().filter(|_| text.len() <= 2 * HEAD).map(|tail| u128::from_le_bytes(*tail))
}

/// Compares two names that are known to have the same head and length.
#[inline(always)]
fn has_same_rest(text: &str, other: &str) -> bool {
    tail(text).map_or_else(|| text == other, |same| tail(other) == Some(same))
}

#[inline(never)]
fn hash_of_long(text: &str) -> u64 {
    foldhash::fast::FixedState::default().hash_one(text)
}

/// An owned [`Name`].
#[derive(Debug, Clone)]
pub(crate) struct NameBuf {
    text: Box<str>,
    head: u128,
}

impl NameBuf {
    pub(crate) fn new(text: &str) -> Self {
        Self { text: text.into(), head: Name::new(text).head }
    }

    #[inline(always)]
    pub(crate) fn as_name(&self) -> Name<'_> {
        Name { text: &self.text, head: self.head }
    }

    #[inline(always)]
    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    #[inline(always)]
    pub(crate) fn is(&self, name: Name<'_>) -> bool {
        (self.head == name.head) & (self.text.len() == name.text.len())
            && (name.text.len() <= HEAD || has_same_rest(&self.text, name.text))
    }

    /// In the order of `str`.
    #[inline(always)]
    pub(crate) fn is_before(&self, name: Name<'_>) -> bool {
        if self.head == name.head { *self.text < *name.text } else { self.head.swap_bytes() < name.head.swap_bytes() }
    }

    #[inline(always)]
    pub(crate) fn starts_with(&self, prefix: Name<'_>) -> bool {
        (self.head & first_bytes(prefix.text.len()) == prefix.head) & (self.text.len() >= prefix.text.len())
            && (prefix.text.len() <= HEAD || self.text.starts_with(prefix.text))
    }
}

impl AsRef<Self> for NameBuf {
    #[inline(always)]
    fn as_ref(&self) -> &Self {
        self
    }
}

#[inline(always)]
fn first_bytes(count: usize) -> u128 {
    static MASKS: [u128; HEAD + 1] = {
        let mut masks = [0; HEAD + 1];
        let mut count = 1;
        while count <= HEAD {
            masks[count] = masks[count - 1] << 8 | 0xFF;
            count += 1;
        }
        masks
    };
    MASKS[count.min(HEAD)]
}
