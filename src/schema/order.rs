//! The order in which an object's keys have come, as a guess at the next one.
//!
//! A model keeps to one order, which the schema need not tell. A key that is expected needs neither a search for its
//! end nor a hash. A guess is always compared with the text, so it changes only the time.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU8, AtomicU16};

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, u8x32};

use crate::base::name::{Name, Short, WINDOW, fingerprint};
use crate::base::vector::BASELINE;

/// Only the first so many properties of a clause are ever predicted.
pub(super) const EXPECTED: usize = 64;

/// The order is frozen after so many changes, so that threads which share a schema stop writing to one cache line.
const CHANGES: u16 = 1024;

#[derive(Debug)]
pub(crate) struct Order {
    successors: [AtomicU8; EXPECTED],
    changes: AtomicU16,
}

impl Order {
    /// The property that followed `last` the previous time. A `last` of `u32::MAX` asks for the first.
    #[inline(always)]
    pub(crate) fn after(&self, last: u32) -> usize {
        usize::from(self.successor(last).load(Relaxed)) % EXPECTED
    }

    #[inline(always)]
    pub(crate) fn learn(&self, last: u32, next: usize) {
        let changes = self.changes.load(Relaxed);
        if changes < CHANGES && next < EXPECTED && self.after(last) != next {
            self.changes.store(changes + 1, Relaxed);
            self.successor(last).store(next as u8, Relaxed);
        }
    }

    #[inline(always)]
    fn successor(&self, last: u32) -> &AtomicU8 {
        &self.successors[last as usize % EXPECTED]
    }
}

impl Default for Order {
    fn default() -> Self {
        Self { successors: [const { AtomicU8::new(0) }; _], changes: AtomicU16::new(0) }
    }
}

/// The bytes of a key in compact JSON, with its closing quote and the colon, to compare the input with.
#[derive(Debug, Clone)]
pub(crate) struct Spelled {
    bytes: [u8; WINDOW],
    /// A bit for each byte that must match. A key that is never predicted has a bit that no comparison can set.
    mask: u64,
    length: u8,
    /// For the Bloom filter of an object's keys.
    pub(crate) fingerprint: u64,
}

impl Spelled {
    pub(super) const NEVER: Self = Self { bytes: [0; WINDOW], mask: 1 << WINDOW, length: 0, fingerprint: 0 };

    pub(super) fn of(name: Name<'_>) -> Self {
        let (mut bytes, text, length) = ([0; WINDOW], name.text().as_bytes(), name.text().len());
        if length + 2 > WINDOW || text.iter().any(|byte| matches!(byte, b'"' | b'\\' | ..b' ')) {
            return Self::NEVER;
        }
        bytes[..length].copy_from_slice(text);
        bytes[length..length + 2].copy_from_slice(b"\":");
        Self { bytes, mask: (1 << (length + 2)) - 1, length: length as u8, fingerprint: fingerprint(name.hash()) }
    }

    /// The key, if the window opens with it.
    #[inline(always)]
    pub(crate) fn find<'a>(&self, window: &'a [u8; WINDOW]) -> Option<Short<'a>> {
        let same = dispatch!(BASELINE, simd => {
            u8x32::load_array_ref(simd, window).simd_eq(u8x32::load_array_ref(simd, &self.bytes)).to_bitmask()
        });
        (self.mask & !same == 0).then_some(Short { window, length: usize::from(self.length) % WINDOW })
    }
}
