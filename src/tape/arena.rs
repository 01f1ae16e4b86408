//! The tape's bytes, with room kept past the end so that short writes and reads need no loop.

use super::{CONTAINER_HEADER, TEXT_HEADER};
use crate::kind::Class;
use crate::name::{HEAD, Name};

/// Enough for any header, and for the head of a name after it.
const ROOM: usize = 8 + HEAD;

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

    /// Adds the first `length` of these bytes.
    #[inline(always)]
    pub(super) fn push_first<const N: usize>(&mut self, bytes: [u8; N], length: usize) {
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
    pub(super) fn push(&mut self, text: &[u8]) {
        self.write(text);
        self.len += text.len() as u32;
    }

    /// Writes at the end without moving it.
    #[inline(never)]
    fn write(&mut self, text: &[u8]) {
        let len = self.len();
        self.reserve(text.len());
        self.bytes[len..len + text.len()].copy_from_slice(text);
    }

    #[inline]
    pub(super) fn reserve(&mut self, more: usize) {
        let needed = self.len() + more + ROOM;
        if needed > self.bytes.len() {
            // Doubling would let a large tape reach more than three times its text.
            let size = needed + if self.len < 1 << 14 { self.len().max(512) } else { self.len() / 4 };
            self.bytes.reserve_exact(size - self.bytes.len());
            self.bytes.resize(size, 0);
        }
    }

    #[inline(always)]
    pub(super) fn set_field(&mut self, at: usize, value: usize) {
        self.bytes[at..at + 4].copy_from_slice(&(value as u32).to_le_bytes());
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

    /// The whole characters from `start`, where a node's text begins, to the end.
    #[inline(always)]
    pub(super) fn open_text(&self, start: usize) -> &str {
        let text = &self.bytes[start..self.len()];
        as_text(if text.last().is_none_or(u8::is_ascii) { text } else { whole_characters(text) })
    }

    #[inline(always)]
    pub(super) fn name<'a>(&self, start: usize, text: &'a str) -> Name<'a> {
        // There is always room past the start of a text.
        Name::in_window(text, self.bytes[start..start + HEAD].first_chunk().unwrap_or(&[0; HEAD]))
    }
}

#[inline]
fn whole_characters(text: &[u8]) -> &[u8] {
    let lead = text.iter().rposition(|byte| byte & 0xC0 != 0x80).unwrap_or(0);
    if text[lead].leading_ones() as usize == text.len() - lead { text } else { &text[..lead] }
}

/// Validating again would make each look at a growing string cost its whole length.
#[inline(always)]
#[allow(unsafe_code)]
fn as_text(bytes: &[u8]) -> &str {
    debug_assert!(std::str::from_utf8(bytes).is_ok());
    // SAFETY: a node's text comes from a `&str` or from the lexer, which passes on only bytes that it has validated
    // as UTF-8 and ends a string only between characters. Both callers pass the text of one node from its start, and
    // `open_text` leaves out an unfinished last character.
    unsafe { std::str::from_utf8_unchecked(bytes) }
}
