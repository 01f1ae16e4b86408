//! The value as it arrives: one append-only run of bytes, and the stack of what is still open.
//!
//! A node is its [`Class`] in one byte. A key, number or string goes on with its length in four bytes and its text.
//! A container goes on with the length of its children and their count, four bytes each, and then the children.
//! Lengths and counts are written when the node ends.

mod arena;
mod build;
mod compare;
mod de;
mod keys;
mod patch;
mod path;
mod quote;
mod shown;
mod view;
mod write;

pub(crate) use compare::hash_of_string;
pub(crate) use patch::{Addition, Ending, Patch, Supplied};
pub use path::{Path, Segment};
pub(crate) use path::{pointer_tokens, push_token};
pub use quote::{Escaped, Quoted};
pub use view::{Items, Members, View};

use crate::base::kind::{Class, Container, Literal};
use crate::base::name::{Name, Short};
use crate::base::stack::Stack;
use crate::lex::{Validated, Word};
use arena::Arena;
use keys::KeyIndex;

const TEXT_HEADER: usize = 5;
const CONTAINER_HEADER: usize = 9;

/// The most text that is read, so that every offset on the tape fits four bytes.
pub(crate) const MOST_TEXT: usize = 512 << 20;

/// What has begun inside the innermost open container, and is no container itself.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(crate) enum Tip {
    #[default]
    Nothing,
    Key,
    /// The key has ended, and its value has not begun.
    Awaited,
    String,
    /// A string that must be a listed one. It is not shown until it ends, since its spelling may yet be mended.
    Choice,
    Number,
    Literal(Literal),
    /// A value that was refused, or is held back for another reading. The tape has nothing of it.
    Refused,
}

/// An open container. Level 0 stands above the root value, and has it as its only child.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Level {
    pub(crate) container: Option<Container>,
    /// How many children have ended.
    pub(crate) count: u32,
    node: u32,
    /// Where the finished children end, and so where the open one begins.
    end: u32,
    /// A Bloom filter of the keys.
    keys: u64,
}

/// A member being read whose key came before. It is never shown.
#[derive(Debug, Clone, Copy)]
struct Repeat {
    depth: usize,
    first_value: usize,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Tape {
    arena: Arena,
    tip: Tip,
    /// Where the node of the last key, string or number begins.
    tip_node: u32,
    top: Stack<Level>,
    indexes: Vec<KeyIndex>,
    repeats: Vec<Repeat>,
}

impl Tape {
    pub(crate) fn clear(&mut self) {
        self.arena.truncate(0);
        (self.tip, self.top) = (Tip::Nothing, Stack::default());
        self.indexes.clear();
        self.repeats.clear();
    }

    #[inline(always)]
    pub(crate) fn open(&mut self, container: Container) {
        let node = self.arena.len();
        self.arena.push_header(container.into(), CONTAINER_HEADER);
        let end = (node + CONTAINER_HEADER) as u32;
        self.top.push(Level { container: Some(container), count: 0, node: node as u32, end, keys: 0 });
        self.tip = Tip::Nothing;
    }

    /// Makes the innermost container readable as a finished value, and returns its node. It stays open until
    /// [`close`](Self::close), so that a check can still refuse it.
    #[inline(always)]
    pub(crate) fn seal_container(&mut self) -> usize {
        let (node, end) = (self.top.node as usize, self.top.end as usize);
        self.arena.set_fields(node + 1, [(end - node - CONTAINER_HEADER) as u32, self.top.count]);
        node
    }

    /// Leaves the sealed container. It counts as a child only after [`keep`](Self::keep).
    #[inline(always)]
    pub(crate) fn close(&mut self) {
        self.drop_index();
        self.top.pop();
    }

    /// Closes the innermost container and counts it.
    pub(crate) fn end_container(&mut self) {
        self.seal_container();
        self.close();
        self.keep();
    }

    #[inline(always)]
    pub(crate) fn begin(&mut self, tip: Tip) {
        self.tip = tip;
        let class = match tip {
            Tip::Key | Tip::String | Tip::Choice => Class::String,
            Tip::Number => Class::Number,
            Tip::Nothing | Tip::Awaited | Tip::Literal(_) | Tip::Refused => return,
        };
        self.tip_node = self.arena.len() as u32;
        self.arena.push_header(class, TEXT_HEADER);
    }

    #[inline(always)]
    pub(crate) fn push_word(&mut self, word: Validated<Word>) {
        self.arena.push_word(word);
    }

    /// Makes room for about this much more text at once.
    pub(crate) fn reserve(&mut self, text: usize) {
        self.arena.expect(text + text / 8);
    }

    #[inline]
    pub(crate) fn push_text(&mut self, text: &str) {
        self.arena.push(text);
    }

    /// Lets `write` add text to the tip at the start of some room, and return how much.
    #[inline(always)]
    pub(crate) fn push_with(&mut self, write: Validated<impl FnOnce(&mut [u8]) -> usize>) {
        self.arena.push_with(write);
    }

    /// Writes a whole string or number, if there is room. It counts for nothing until it is [kept](Self::keep_draft).
    #[inline(always)]
    pub(crate) fn draft<'t>(&mut self, class: Class, token: Validated<Short<'t>>) -> Option<&'t str> {
        self.arena.draft(class, token)
    }

    /// As [`draft`](Self::draft), for a string whose whole characters `write` puts at the start of some room.
    #[inline(always)]
    pub(crate) fn draft_with(&mut self, write: Validated<impl FnOnce(&mut [u8]) -> Option<usize>>) -> Option<usize> {
        self.arena.draft_with(write)
    }

    #[inline(always)]
    pub(crate) fn drafted(&self) -> View<'_> {
        View::finished(self, self.arena.len())
    }

    #[inline(always)]
    pub(crate) fn drafted_name(&self) -> Name<'_> {
        self.arena.name(self.arena.len() + TEXT_HEADER, self.arena.text(self.arena.len()))
    }

    /// Counts the draft, whose text has this length, as a finished child.
    #[inline(always)]
    pub(crate) fn keep_draft(&mut self, length: usize) {
        self.arena.extend(length);
        self.keep();
    }

    /// Makes a string or number readable as a finished value, and returns its node.
    #[inline(always)]
    pub(crate) fn seal_text(&mut self) -> usize {
        self.arena.set_fields(self.tip_node() + 1, [self.tip_length() as u32]);
        self.tip_node()
    }

    /// Writes a literal, and returns its node.
    #[inline(always)]
    pub(crate) fn seal_literal(&mut self, literal: Literal) -> usize {
        self.arena.push_header(literal.into(), 1);
        self.arena.len() - 1
    }

    /// Counts the value that has just ended as a finished child.
    #[inline(always)]
    pub(crate) fn keep(&mut self) {
        self.top.count += 1;
        self.top.end = self.arena.len() as u32;
        self.tip = Tip::Nothing;
    }

    /// Removes the scalar being read, and returns its text.
    pub(crate) fn retract_tip(&mut self) -> Vec<u8> {
        if !matches!(std::mem::replace(&mut self.tip, Tip::Refused), Tip::String | Tip::Choice | Tip::Number) {
            return Vec::new();
        }
        let text = self.arena.tail(self.tip_node() + TEXT_HEADER).to_vec();
        self.arena.truncate(self.tip_node());
        text
    }

    /// Shortens the open string to `length` bytes, which end a character.
    pub(crate) fn shorten_tip(&mut self, length: usize) {
        self.arena.truncate(self.tip_node() + TEXT_HEADER + self.tip_text()[..length].len());
    }

    /// A copy that ends after the finished children of the container at `depth`.
    pub(crate) fn cut_at(&self, depth: usize) -> Self {
        let top = self.top.up_to(depth);
        Self { arena: self.arena.prefix(top.end as usize), top, ..Self::default() }
    }

    /// How many containers are open.
    #[inline(always)]
    pub(crate) fn depth(&self) -> usize {
        self.top.depth()
    }

    #[inline(always)]
    pub(crate) fn level(&self, depth: usize) -> &Level {
        self.top.at(depth)
    }

    #[inline(always)]
    pub(crate) fn top(&self) -> &Level {
        &self.top
    }

    /// The depth and the tip, leaving out a member whose key came before.
    #[inline]
    pub(crate) fn shown(&self) -> (usize, Tip) {
        self.repeats.first().map_or((self.depth(), self.tip), |repeat| (repeat.depth, Tip::Nothing))
    }

    #[inline(always)]
    pub(crate) fn tip_length(&self) -> usize {
        self.arena.len().wrapping_sub(self.tip_node() + TEXT_HEADER)
    }

    /// The whole characters of the key, string or number at the tip.
    #[inline(always)]
    pub(crate) fn tip_text(&self) -> &str {
        let has_text = !matches!(self.tip, Tip::Nothing | Tip::Literal(_) | Tip::Refused);
        if has_text { self.arena.open_text(self.tip_node() + TEXT_HEADER) } else { "" }
    }

    #[inline(always)]
    pub(crate) fn tip_name(&self) -> Name<'_> {
        self.arena.name(self.tip_node() + TEXT_HEADER, self.tip_text())
    }

    /// The text of the key, string or number that has just been sealed.
    #[inline(always)]
    pub(crate) fn sealed_text(&self) -> &str {
        self.arena.text(self.tip_node())
    }

    #[inline(always)]
    pub(crate) fn sealed_name(&self) -> Name<'_> {
        self.arena.name(self.tip_node() + TEXT_HEADER, self.sealed_text())
    }

    #[inline(always)]
    fn tip_node(&self) -> usize {
        self.tip_node as usize
    }

    /// Whether the root value has ended.
    #[inline]
    pub(crate) fn is_finished(&self) -> bool {
        self.top.container.is_none() && self.top.count > 0
    }

    /// Whether the root value has begun.
    pub(crate) fn has_begun(&self) -> bool {
        self.arena.len() > 0 || self.tip != Tip::Nothing
    }

    /// The key of the unfinished member of the object at `depth`, once that key has ended.
    pub(crate) fn open_key(&self, depth: usize) -> Option<&str> {
        let level = self.level(depth);
        let has_key = depth < self.depth() || !matches!(self.tip, Tip::Nothing | Tip::Key);
        (level.container == Some(Container::Object) && has_key).then(|| self.arena.text(level.end as usize))
    }

    /// The last finished child of the innermost container.
    pub(crate) fn last_child(&self) -> Option<(Segment<'_>, View<'_>)> {
        let container = self.container(self.depth())?;
        let member = container.members().take(self.top.count as usize).last();
        let item = || container.items().take(self.top.count as usize).enumerate().last();
        member.map(|(key, value)| (Segment::Key(key), value)).or_else(|| item().map(|(i, v)| (Segment::Index(i), v)))
    }
}
