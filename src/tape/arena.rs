//! The tape's bytes, with room kept past the end so that short writes and reads need no loop.
//!
//! This is the one place that treats bytes as text without validating them. Text can enter only as a `&str`, or as
//! [`Validated`] by the lexer.

use super::{CONTAINER_HEADER, TEXT_HEADER};
use crate::base::bytes::whole_characters;
use crate::base::kind::Class;
use crate::base::name::{HEAD, Name, Short, WINDOW};
use crate::lex::{Validated, Word};

/// Enough for any header, and for a window after it.
const ROOM: usize = 8 + WINDOW;

/// How many bytes are cleared ahead of their use: few enough to be in the cache then.
const CLEARED: usize = 8 << 10;

#[derive(Debug, Clone, Default)]
pub(super) struct Arena {
    bytes: Vec<u8>,
    len: u32,
}

impl Arena {
    #[inline(always)]
    pub(super) fn len(&self) -> usize {
        self.len as usize
    }

    pub(super) fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len as u32);
    }

    pub(super) fn prefix(&self, len: usize) -> Self {
        let mut bytes = Vec::with_capacity(len + 256);
        bytes.extend_from_slice(&self.bytes[..len]);
        bytes.resize(len + 256, 0);
        Self { bytes, len: len as u32 }
    }

    #[inline(always)]
    pub(super) fn push_word(&mut self, word: Validated<Word>) {
        self.push_first(word.bytes.to_le_bytes(), word.length);
    }

    /// Adds the first `length` of these bytes.
    #[inline(always)]
    fn push_first<const N: usize>(&mut self, bytes: [u8; N], length: usize) {
        let len = self.len();
        match self.bytes.get_mut(len..len + ROOM) {
            Some(room) => room[..N].copy_from_slice(&bytes),
            None => self.write_first(bytes),
        }
        self.len = (len + length) as u32;
    }

    /// Takes the bytes by value, so that the caller need not put them in memory.
    #[cold]
    #[inline(never)]
    fn write_first<const N: usize>(&mut self, bytes: [u8; N]) {
        self.write(&bytes);
    }

    #[inline(always)]
    pub(super) fn push_header(&mut self, class: Class, length: usize) {
        self.push_first([class as u8], length);
    }

    #[inline]
    pub(super) fn push(&mut self, text: &str) {
        self.write(text.as_bytes());
        self.len += text.len() as u32;
    }

    /// Writes at the end without moving it.
    #[inline(never)]
    fn write(&mut self, text: &[u8]) {
        let len = self.len();
        self.make_room(text.len());
        self.bytes[len..len + text.len()].copy_from_slice(text);
    }

    /// Lets `write` add text at the start of some room, and return how much.
    #[inline(always)]
    pub(super) fn push_with(&mut self, write: Validated<impl FnOnce(&mut [u8]) -> usize>) {
        self.make_room(2 * ROOM);
        let (len, end) = (self.len(), self.bytes.len() - ROOM);
        self.len += write.into_inner()(&mut self.bytes[len..end]) as u32;
    }

    /// Writes a whole node past the end, where it counts for nothing until the arena is [extended](Self::extend).
    #[inline(always)]
    pub(super) fn draft<'t>(&mut self, class: Class, token: Validated<Short<'t>>) -> Option<&'t str> {
        let Short { window, length } = *token;
        let len = self.len();
        let room = self.bytes.get_mut(len..len + ROOM)?;
        room[..8].copy_from_slice(&(class as u64 | (length as u64) << 8).to_le_bytes());
        room[TEXT_HEADER..][..WINDOW].copy_from_slice(window);
        // Reading the copy would have to wait for its stores.
        window.get(..length).map(as_text)
    }

    /// As [`draft`](Self::draft), for a string whose whole characters `write` puts at the start of some room.
    #[inline(always)]
    pub(super) fn draft_with(&mut self, write: Validated<impl FnOnce(&mut [u8]) -> Option<usize>>) -> Option<usize> {
        let (len, end) = (self.len(), self.bytes.len().checked_sub(ROOM)?);
        let (header, room) = self.bytes.get_mut(len..end)?.split_first_chunk_mut::<TEXT_HEADER>()?;
        let length = write.into_inner()(room)?;
        header[0] = Class::String as u8;
        header[1..].copy_from_slice(&(length as u32).to_le_bytes());
        Some(length)
    }

    /// Takes in the drafted node, whose text has this length.
    #[inline(always)]
    pub(super) fn extend(&mut self, length: usize) {
        self.len += (TEXT_HEADER + length) as u32;
    }

    /// Allocates for this much more, most of which costs nothing until it is used.
    #[inline]
    pub(super) fn expect(&mut self, more: usize) {
        self.reserve(more);
        if self.bytes.is_empty() {
            self.clear_ahead(0);
        }
    }

    #[inline(always)]
    fn reserve(&mut self, more: usize) {
        let needed = self.len() + more + ROOM;
        // Doubling would let a large tape reach more than three times its text.
        let size = needed + if self.len < 1 << 14 { self.len().max(384) } else { self.len() / 4 };
        if self.bytes.capacity() == 0 {
            self.bytes = Vec::with_capacity(size);
        } else if needed > self.bytes.capacity() {
            self.bytes.reserve_exact(size - self.bytes.len());
        }
    }

    #[inline(always)]
    fn make_room(&mut self, more: usize) {
        if self.len() + more + ROOM > self.bytes.len() {
            self.grow(more);
        }
    }

    #[inline(never)]
    fn grow(&mut self, more: usize) {
        self.reserve(more);
        self.clear_ahead(more);
    }

    #[inline(always)]
    fn clear_ahead(&mut self, more: usize) {
        self.bytes.resize(self.bytes.capacity().min(self.len() + more + ROOM + CLEARED), 0);
    }

    #[inline(always)]
    pub(super) fn set_fields<const N: usize>(&mut self, at: usize, values: [u32; N]) {
        self.bytes[at..at + 4 * N].copy_from_slice(values.map(u32::to_le_bytes).as_flattened());
    }

    #[inline(always)]
    pub(super) fn field(&self, at: usize) -> usize {
        self.bytes[at..at + 4].first_chunk().map_or(0, |field| u32::from_le_bytes(*field) as usize)
    }

    #[inline(always)]
    pub(super) fn class(&self, node: usize) -> Class {
        Class::ALL[usize::from(self.bytes[node])]
    }

    /// Where the node after a finished one begins.
    #[inline(always)]
    pub(super) fn after(&self, node: usize) -> usize {
        match self.class(node) {
            Class::Null | Class::False | Class::True => node + 1,
            Class::Number | Class::String => node + TEXT_HEADER + self.field(node + 1),
            Class::Array | Class::Object => node + CONTAINER_HEADER + self.field(node + 1),
        }
    }

    /// The text of a finished key, number or string.
    #[inline(always)]
    pub(super) fn text(&self, node: usize) -> &str {
        as_text(&self.bytes[node + TEXT_HEADER..][..self.field(node + 1)])
    }

    #[inline(always)]
    pub(super) fn tail(&self, start: usize) -> &[u8] {
        &self.bytes[start..self.len()]
    }

    /// The whole characters from `start`, where a node's text begins, to the end.
    #[inline(always)]
    pub(super) fn open_text(&self, start: usize) -> &str {
        as_text(whole_characters(self.tail(start)))
    }

    #[inline(always)]
    pub(super) fn name<'a>(&self, start: usize, text: &'a str) -> Name<'a> {
        // There is always room past the start of a text.
        Name::in_window(text, self.bytes[start..start + HEAD].first_chunk().unwrap_or(&[0; HEAD]))
    }
}

/// Validating again would make each look at a growing string cost its whole length.
#[inline(always)]
#[allow(unsafe_code)]
fn as_text(bytes: &[u8]) -> &str {
    debug_assert!(std::str::from_utf8(bytes).is_ok());
    // SAFETY: the methods that add text take only a `&str` or what is `Validated`, which nothing outside the lexer can
    // make, and the lexer ends a token only between characters. Every caller passes the text of one node from its
    // start: a draft is a whole token, and `open_text` leaves out an unfinished last character.
    unsafe { std::str::from_utf8_unchecked(bytes) }
}
