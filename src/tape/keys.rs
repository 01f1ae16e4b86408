//! Finds a key that an object already has, at a cost that does not grow with the object.

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashTable};

use super::arena::Arena;
use super::{CONTAINER_HEADER, Level, Repeat, Tape, Tip, View};
use crate::base::kind::Class;
use crate::base::name::{Name, Short, fingerprint};
use crate::lex::Validated;

/// An object with this many members gets an index for the keys that its Bloom filter leaves in doubt.
const INDEXED: u32 = 24;

/// The keys of one large open object.
#[derive(Debug, Clone)]
pub(super) struct KeyIndex {
    depth: usize,
    /// The node of each, and its hash.
    nodes: HashTable<(u32, u32)>,
    /// The node from which on keys may be missing, and whether the one that is there is not.
    next: usize,
    has_next: bool,
    /// Keyed, since the model chooses the keys.
    hasher: DefaultHashBuilder,
}

impl KeyIndex {
    /// Adds the key at `node`, unless there is one like it. Returns the node of the first with its name.
    #[inline(always)]
    fn add(&mut self, arena: &Arena, node: usize) -> usize {
        let (text, hash) = (arena.text(node), self.hasher.hash_one(arena.text(node)) as u32);
        let is_same = |&(other, other_hash): &(u32, u32)| other_hash == hash && arena.text(other as usize) == text;
        self.nodes.entry(spread(hash), is_same, |key| spread(key.1)).or_insert((node as u32, hash)).get().0 as usize
    }
}

/// The table takes its bits from both ends of a hash.
#[inline(always)]
fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl Level {
    /// Returns whether the filter shows the key to be new.
    #[inline(always)]
    fn add_key(&mut self, hash: u64) -> bool {
        let before = self.keys;
        self.keys |= fingerprint(hash);
        self.keys != before
    }
}

impl Tape {
    /// Ends the open key. Returns the hash of its name, and whether the Bloom filter shows it to be new.
    #[inline(always)]
    pub(crate) fn end_key(&mut self) -> (u64, bool) {
        self.seal_text();
        let hash = self.sealed_name().hash();
        self.tip = Tip::Awaited;
        (hash, self.top.add_key(hash))
    }

    /// As [`end_key`](Self::end_key), for a whole key, if there is room. It must then be [kept](Self::keep_key).
    #[inline(always)]
    pub(crate) fn draft_key<'t>(&mut self, key: Validated<Short<'t>>) -> Option<(Name<'t>, u64, bool)> {
        let name = key.name(self.arena.draft(Class::String, key)?);
        let hash = name.hash();
        Some((name, hash, self.top.add_key(hash)))
    }

    /// Adds a whole key that is known to be new, if there is room.
    #[inline(always)]
    pub(crate) fn push_new_key(&mut self, key: Validated<Short<'_>>, fingerprint: u64) -> Option<()> {
        self.arena.draft(Class::String, key)?;
        self.top.keys |= fingerprint;
        self.keep_key(key.length);
        Some(())
    }

    #[inline(always)]
    pub(crate) fn keep_key(&mut self, length: usize) {
        (self.tip, self.tip_node) = (Tip::Awaited, self.arena.len() as u32);
        self.arena.extend(length);
    }

    /// Looks for the key that has just ended among those before it. Returns whether it is new; if not, its member is
    /// hidden.
    pub(crate) fn look_for_repeat(&mut self) -> bool {
        let first = self.top.node as usize + CONTAINER_HEADER;
        let earlier = if self.top.count < INDEXED {
            keys_between(&self.arena, first, self.tip_node()).find(|&node| self.arena.text(node) == self.sealed_text())
        } else {
            self.look_up_key(first)
        };
        let depth = self.depth();
        self.repeats.extend(earlier.map(|node| Repeat { depth, first_value: self.arena.after(node) }));
        earlier.is_none()
    }

    fn look_up_key(&mut self, first: usize) -> Option<usize> {
        let depth = self.depth();
        if self.indexes.last().is_none_or(|index| index.depth != depth) {
            let nodes = HashTable::with_capacity(4 * INDEXED as usize);
            self.indexes.push(KeyIndex {
                depth,
                nodes,
                next: first,
                has_next: false,
                hasher: DefaultHashBuilder::default(),
            });
        }
        let (key, arena, index) = (self.tip_node(), &self.arena, self.indexes.last_mut()?);
        // Keys that were known to be new have not been added yet.
        for node in keys_between(arena, index.next, key).skip(usize::from(index.has_next)) {
            index.add(arena, node);
        }
        let first = index.add(arena, key);
        (index.next, index.has_next) = (key, first == key);
        (first != key).then_some(first)
    }

    #[inline(always)]
    pub(super) fn drop_index(&mut self) {
        if self.top.count >= INDEXED {
            self.pop_index();
        }
    }

    #[cold]
    fn pop_index(&mut self) {
        self.indexes.pop_if(|index| index.depth == self.top.depth());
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
        self.drop_open_member();
    }

    /// Removes the member whose key has ended, with all of its value so far.
    pub(crate) fn drop_open_member(&mut self) {
        let (key, depth) = (self.top.end, self.depth());
        let is_last = |index: &&mut KeyIndex| index.depth == depth && index.next == key as usize && index.has_next;
        if let Some(index) = self.indexes.last_mut().filter(is_last) {
            let hash = index.hasher.hash_one(self.arena.text(key as usize)) as u32;
            _ = index.nodes.find_entry(spread(hash), |&(node, _)| node == key).map(|entry| entry.remove());
            index.has_next = false;
        }
        self.arena.truncate(self.top.end as usize);
        self.tip = Tip::Nothing;
    }
}

/// The keys of the finished members from the node `start` up to `end`.
#[inline(always)]
fn keys_between(arena: &Arena, mut start: usize, end: usize) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let key = Some(start).filter(|&key| key < end)?;
        start = arena.after(arena.after(key));
        Some(key)
    })
}
