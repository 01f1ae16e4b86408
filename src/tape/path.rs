//! Where a value is, read from the open containers only when someone asks.

use std::borrow::Cow;
use std::fmt::{self, Write};

use super::{Tape, Tip};
use crate::base::kind::Container;

/// The place of a value in its document. It costs nothing until it is read.
///
/// `Display` writes it as a JSON Pointer.
#[derive(Clone, Copy)]
pub struct Path<'a> {
    tape: &'a Tape,
    depth: usize,
}

/// One step of a [`Path`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Segment<'a> {
    /// A member of an object.
    Key(&'a str),
    /// An item of an array.
    Index(usize),
}

impl Tape {
    /// The path of the unfinished child of the container at `depth`; at 0, of the root.
    #[inline]
    pub(crate) fn path(&self, depth: usize) -> Path<'_> {
        Path { tape: self, depth }
    }

    /// The path of the innermost value that has begun, or whose key has ended.
    pub(crate) fn tip_path(&self) -> Path<'_> {
        self.path(self.depth().saturating_sub(usize::from(matches!(self.tip, Tip::Nothing | Tip::Key))))
    }

    /// The key or index of the unfinished child of the container at `depth`, from 1.
    pub(crate) fn segment(&self, depth: usize) -> Segment<'_> {
        let level = self.level(depth);
        match level.container {
            Some(Container::Object) => Segment::Key(self.arena.text(level.end as usize)),
            _ => Segment::Index(level.count as usize),
        }
    }
}

impl<'a> Path<'a> {
    /// How many segments there are: zero for the root.
    pub fn depth(self) -> usize {
        self.depth
    }

    /// The keys and indexes, from the root down.
    pub fn segments(self) -> impl DoubleEndedIterator<Item = Segment<'a>> + ExactSizeIterator {
        (1..self.depth + 1).map(|depth| self.tape.segment(depth))
    }

    /// Whether this is the place that a JSON Pointer names, where `*` stands for any one key or index.
    ///
    /// ```
    /// use json_sofar::{Event, Parser, Schema};
    ///
    /// let mut issues = Vec::new();
    /// Parser::new(&Schema::any()).push_with(r#"{"issues": ["typo", "tone"], "score": 3}"#, |event| match event {
    ///     Event::Value { path, value } if path.matches("/issues/*") => issues.push(value.to_value()),
    ///     _ => {}
    /// })?;
    /// assert_eq!(issues, ["typo", "tone"]);
    /// # Ok::<(), json_sofar::Error>(())
    /// ```
    pub fn matches(self, pattern: &str) -> bool {
        let mut rest = pattern;
        for segment in self.segments() {
            let Some(tokens) = rest.strip_prefix('/') else { return false };
            let token;
            (token, rest) = tokens.split_at(tokens.bytes().position(|byte| byte == b'/').unwrap_or(tokens.len()));
            let fits = match segment {
                _ if token == "*" => true,
                Segment::Key(key) if token.bytes().any(|byte| byte == b'~') => {
                    referencing::unescape_segment(token) == key
                }
                Segment::Key(key) => token == key,
                Segment::Index(index) => referencing::parse_index(token) == Some(index),
            };
            if !fits {
                return false;
            }
        }
        rest.is_empty()
    }
}

impl fmt::Display for Path<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut pointer = String::with_capacity(64);
        self.segments().for_each(|segment| push_token(&mut pointer, segment));
        f.pad(&pointer)
    }
}

impl fmt::Debug for Path<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Path({:?})", self.to_string())
    }
}

/// Extends a JSON Pointer.
pub(crate) fn push_token(pointer: &mut String, segment: Segment<'_>) {
    pointer.push('/');
    match segment {
        Segment::Key(key) => referencing::write_escaped_str(pointer, key),
        Segment::Index(index) => _ = write!(pointer, "{index}"),
    }
}

/// The unescaped tokens of a JSON Pointer; `None` if it is not one.
pub(crate) fn pointer_tokens(pointer: &str) -> Option<impl Iterator<Item = Cow<'_, str>>> {
    let mut tokens = pointer.split('/');
    (tokens.next() == Some("")).then(|| tokens.map(referencing::unescape_segment))
}
