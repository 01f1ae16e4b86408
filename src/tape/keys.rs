//! Finds a key that an object already has, at a cost that does not grow with the object.

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashTable};

use super::{CONTAINER_HEADER, Level, Repeat, Tape, Tip, View};
use crate::kind::Class;
use crate::name::{Name, Short};

/// An object with this many members gets an index; smaller ones have only their Bloom filter.
const INDEXED: u32 = 24;

/// The key nodes of one large open object.
#[derive(Debug, Clone, Default)]
pub(super) struct KeyIndex {
    depth: usize,
    nodes: HashTable<u32>,
    /// Keyed, since the model chooses the keys.
    hasher: DefaultHashBuilder,
}

impl Level {
    /// Returns whether the filter shows the key to be new, and is all that needs to know of it.
    #[inline(always)]
    fn add_new_key(&mut self, hash: u64) -> bool {
        let bits = 1 << (hash & 63) | 1 << (hash >> 58);
        let before = self.keys;
        self.keys |= bits;
        self.keys != before && self.count < INDEXED
    }
}

impl Tape {
    /// Ends the open key. Returns the hash of its name, and whether it is new; if not, its member is hidden.
    #[inline(always)]
    pub(crate) fn end_key(&mut self) -> (u64, bool) {
        self.seal_text();
        let hash = self.sealed_name().hash();
        self.tip = Tip::Awaited;
        (hash, self.top.add_new_key(hash) || self.record_key())
    }

    /// Writes a whole key, if there is room and it is plainly new, and returns its name with its hash. It must then
    /// be [kept](Self::keep_key).
    #[inline(always)]
    pub(crate) fn draft_key(&mut self, key: Short<'_>) -> Option<(Name<'_>, u64)> {
        let name = key.name(self.arena.draft(Class::String, key)?);
        let hash = name.hash();
        self.top.add_new_key(hash).then_some((name, hash))
    }

    #[inline(always)]
    pub(crate) fn keep_key(&mut self, length: usize) {
        (self.tip, self.tip_node) = (Tip::Awaited, self.arena.len() as u32);
        self.arena.extend(length);
    }

    #[inline(never)]
    fn record_key(&mut self) -> bool {
        let earlier = if self.top.count < INDEXED {
            self.key_nodes().find(|&node| self.arena.text(node) == self.tip_text())
        } else {
            self.index_key()
        };
        let depth = self.depth();
        self.repeats.extend(earlier.map(|node| Repeat { depth, first_value: self.arena.after(node) }));
        earlier.is_none()
    }

    fn key_nodes(&self) -> impl Iterator<Item = usize> {
        let first = self.top.node as usize + CONTAINER_HEADER;
        (0..self.top.count)
            .scan(first, |next, _| Some(std::mem::replace(next, self.arena.after(self.arena.after(*next)))))
    }

    fn index_key(&mut self) -> Option<usize> {
        let mut index = self.indexes.pop_if(|index| index.depth == self.outer.len()).unwrap_or_else(|| {
            let mut index = KeyIndex { depth: self.outer.len(), ..KeyIndex::default() };
            index.nodes.reserve(4 * INDEXED as usize, |_| 0);
            index
        });
        let text = |node: &u32| self.arena.text(*node as usize);
        let hash = |node: &u32| index.hasher.hash_one(text(node));
        if index.nodes.is_empty() {
            self.key_nodes().for_each(|node| _ = index.nodes.insert_unique(hash(&(node as u32)), node as u32, hash));
        }
        let new = self.tip_node;
        let found = *index.nodes.entry(hash(&new), |node| text(node) == text(&new), hash).or_insert(new).get();
        self.indexes.push(index);
        (found != new).then_some(found as usize)
    }

    #[inline(always)]
    pub(super) fn drop_index(&mut self) {
        if self.top.count >= INDEXED {
            self.pop_index();
        }
    }

    #[cold]
    fn pop_index(&mut self) {
        self.indexes.pop_if(|index| index.depth == self.outer.len());
    }

    /// Whether the tip is within a member whose key came before.
    #[inline]
    pub(crate) fn in_repeat(&self) -> bool {
        !self.repeats.is_empty()
    }

    /// If the value that has just ended is that of a repeated key, the value that the key had first.
    pub(crate) fn repeated(&self) -> Option<View<'_>> {
        let repeat = self.repeats.last().filter(|repeat| repeat.depth == self.depth())?;
        Some(View::finished(self, repeat.first_value))
    }

    /// Removes the repeated member that has just ended.
    pub(crate) fn drop_repeat(&mut self) {
        self.repeats.pop();
        self.arena.truncate(self.top.end as usize);
        self.tip = Tip::Nothing;
    }
}
