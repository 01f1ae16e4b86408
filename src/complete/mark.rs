//! The marks on what in a completion did not arrive whole.

use std::fmt;

use serde::ser::{Serialize, SerializeStruct, Serializer};

use crate::base::error::Excerpt;
use crate::base::kind::Class;
use crate::base::mark_kind::MarkKind;
use crate::tape::{Ending, Patch, Segment, Tape, push_token};

/// A place in a [`Completion`](super::Completion) whose value did not arrive whole.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Mark {
    pub(super) pointer: String,
    pub(super) kind: MarkKind,
    pub(super) extended: bool,
    pub(super) had_begun: bool,
    /// Whether we only closed or dropped it, so that all that stands there is the model's.
    pub(super) is_closed_only: bool,
    /// Whether the value seemed to have ended, but what came next casts doubt on all of it.
    pub(super) is_doubted: bool,
}

impl Mark {
    /// The place, as a JSON Pointer: empty for the root.
    pub fn pointer(&self) -> &str {
        &self.pointer
    }

    /// How the value came to be there.
    pub fn kind(&self) -> MarkKind {
        self.kind
    }

    /// Whether this is a `Cut` string to which characters were added, for `minLength`, `pattern` or the like.
    pub fn is_extended(&self) -> bool {
        self.extended
    }
}

impl fmt::Display for Mark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let place = if self.pointer.is_empty() { "(root)" } else { &self.pointer };
        write!(f, "{}: {}{}", Excerpt(place, 200), self.kind, if self.extended { ", extended" } else { "" })
    }
}

impl Serialize for Mark {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut mark = serializer.serialize_struct("Mark", 2 + usize::from(self.extended))?;
        mark.serialize_field("pointer", &self.pointer)?;
        mark.serialize_field("kind", self.kind.as_str())?;
        if self.extended {
            mark.serialize_field("extended", &true)?;
        }
        mark.end()
    }
}

/// The marks of a patched value, in the order in which their values begin. With `doubts_last`, the last finished child
/// may not be whole if it is a scalar.
pub(super) fn marks(patch: &Patch<'_>, source: &Tape, doubts_last: bool) -> Vec<Mark> {
    let mark = |pointer, kind, had_begun| Mark {
        pointer,
        kind,
        had_begun,
        is_closed_only: false,
        is_doubted: false,
        extended: false,
    };
    let under = |depth: usize, child: Segment<'_>| {
        let mut pointer = source.path(depth.saturating_sub(1)).to_string();
        if depth > 0 {
            push_token(&mut pointer, child);
        }
        pointer
    };
    let closed = |pointer| Mark { is_closed_only: true, ..mark(pointer, MarkKind::Cut, true) };
    let mut marks: Vec<_> = (0..patch.depth).map(|depth| closed(source.path(depth).to_string())).collect();
    let last = doubts_last.then(|| source.last_child()).flatten();
    let last = last.filter(|(_, value)| value.class() < Class::Array && patch.depth == source.depth());
    let repeated = source.repeated_key().filter(|&(depth, _)| depth == patch.depth);
    // A key that has come again may turn out to have two values, and then it has neither.
    let doubted = repeated.map(|(_, key)| Segment::Key(key)).or(last.map(|(child, _)| child));
    marks
        .extend(doubted.map(|child| Mark { is_doubted: true, ..mark(under(patch.depth, child), MarkKind::Cut, true) }));
    if let Some(kind) = patch.ending.kind() {
        let added = if let Ending::String { added, .. } = &patch.ending { Some(added) } else { None };
        marks.push(Mark {
            extended: kind == MarkKind::Cut && added.is_some_and(|added| !added.is_empty()),
            is_closed_only: kind == MarkKind::Dropped || (kind == MarkKind::Cut && added.is_some_and(String::is_empty)),
            ..mark(source.path(patch.depth).to_string(), kind, true)
        });
    }
    for depth in (0..=patch.depth).rev() {
        let first = source.level(depth).count as usize + usize::from(patch.keeps_child(depth));
        for (index, addition) in (first..).zip(patch.additions_at(depth)) {
            let child = addition.name.as_deref().map_or(Segment::Index(index), Segment::Key);
            marks.push(mark(under(depth, child), addition.kind, addition.replaces));
        }
    }
    marks
}
