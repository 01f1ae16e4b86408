//! Counts what the current thread allocates. A binary that includes this file gets it as its allocator.
//!
//! The counts are kept by thread because tests run side by side.

#![allow(unsafe_code, reason = "an allocator cannot be written without it")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Usage {
    /// Allocations and resizings.
    pub(crate) calls: usize,
    /// The sizes that they asked for, summed.
    pub(crate) bytes: usize,
    /// Bytes still held at the end, and the most held at once.
    pub(crate) held: isize,
    pub(crate) peak: isize,
}

thread_local! {
    static USAGE: Cell<Usage> = const { Cell::new(Usage { calls: 0, bytes: 0, held: 0, peak: 0 }) };
}

/// What `work` allocates. Its result is still held when the count ends.
pub(crate) fn measure<T>(work: impl FnOnce() -> T) -> Usage {
    USAGE.take();
    let _result = std::hint::black_box(work());
    USAGE.get()
}

fn count(old_size: usize, new_size: usize) {
    let Usage { calls, bytes, held, peak } = USAGE.get();
    let held = held + new_size as isize - old_size as isize;
    USAGE.set(Usage { calls: calls + usize::from(new_size > 0), bytes: bytes + new_size, held, peak: peak.max(held) });
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: every call is passed to `System` unchanged, and counting neither allocates nor unwinds.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(0, layout.size());
        // SAFETY: the caller keeps the same contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        count(layout.size(), 0);
        // SAFETY: the caller keeps the same contract.
        unsafe { System.dealloc(block, layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        count(layout.size(), new_size);
        // SAFETY: the caller keeps the same contract.
        unsafe { System.realloc(block, layout, new_size) }
    }
}
