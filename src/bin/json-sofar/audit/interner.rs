//! Numbers distinct byte strings, and keeps each once.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

/// All strings are in one buffer, so that each costs about 20 bytes beyond its text.
#[derive(Default)]
pub(super) struct Interner {
    text: Vec<u8>,
    ends: Vec<usize>,
    numbers: HashTable<u32>,
    hasher: RandomState,
}

impl Interner {
    pub(super) fn len(&self) -> usize {
        self.ends.len()
    }

    pub(super) fn get(&self, number: u32) -> &[u8] {
        slice(&self.text, &self.ends, number)
    }

    pub(super) fn find(&self, string: &[u8]) -> Option<u32> {
        self.numbers.find(self.hasher.hash_one(string), |&number| self.get(number) == string).copied()
    }

    /// The number of `string`. Numbers count from zero, in the order of first sight.
    pub(super) fn intern(&mut self, string: &[u8]) -> u32 {
        let Self { text, ends, numbers, hasher } = self;
        let is_equal = |&number: &u32| slice(text, ends, number) == string;
        let rehash = |&number: &u32| hasher.hash_one(slice(text, ends, number));
        let number = *numbers.entry(hasher.hash_one(string), is_equal, rehash).or_insert(ends.len() as u32).get();
        if number as usize == ends.len() {
            text.extend_from_slice(string);
            ends.push(text.len());
        }
        number
    }
}

fn slice<'a>(text: &'a [u8], ends: &[usize], number: u32) -> &'a [u8] {
    let number = number as usize;
    &text[number.checked_sub(1).map_or(0, |before| ends[before])..ends[number]]
}
