//! A patch, which makes the open value on a tape a whole one. A view reads the two together, so nothing is copied.

use std::borrow::Cow;
use std::sync::OnceLock;

use serde_json::Value;

use super::{Tape, Tip};
use crate::base::kind::Literal;
use crate::base::mark_kind::MarkKind;
use crate::base::num::Num;

/// A value that we supply. It is put on a tape of its own when it is first viewed.
#[derive(Debug, Clone)]
pub(crate) struct Supplied {
    pub(crate) value: Value,
    tape: OnceLock<Box<Tape>>,
}

impl Supplied {
    pub(crate) fn new(value: Value) -> Self {
        Self { value, tape: OnceLock::new() }
    }

    pub(super) fn tape(&self) -> &Tape {
        self.tape.get_or_init(|| Box::new(Tape::of(&self.value)))
    }
}

/// A member or item that we supply.
#[derive(Debug, Clone)]
pub(crate) struct Addition<'a> {
    /// The depth of its container.
    pub(crate) depth: usize,
    pub(crate) name: Option<Cow<'a, str>>,
    pub(crate) supplied: Cow<'a, Supplied>,
    pub(crate) kind: MarkKind,
    /// Whether it takes the place of one that had begun.
    pub(crate) replaces: bool,
}

/// What becomes of the unfinished child of the deepest container that is kept.
#[derive(Debug, Clone)]
pub(crate) enum Ending {
    /// There is none, or an addition takes its place.
    Nothing,
    Dropped,
    Literal(Literal, MarkKind),
    String {
        added: String,
        kind: MarkKind,
    },
    /// So many bytes of what arrived, or else another number.
    Number {
        spelling: Result<usize, Num>,
        kind: MarkKind,
    },
}

impl Ending {
    /// Whether it changes a string or number that the model wrote, where the schema allowed other values too.
    pub(crate) fn is_changed(&self) -> bool {
        match self {
            Self::String { added, kind } => *kind == MarkKind::Cut && !added.is_empty(),
            Self::Number { spelling, kind } => *kind == MarkKind::Cut && spelling.is_err(),
            Self::Nothing | Self::Dropped | Self::Literal(..) => false,
        }
    }

    pub(crate) fn kind(&self) -> Option<MarkKind> {
        match *self {
            Self::Nothing => None,
            Self::Dropped => Some(MarkKind::Dropped),
            Self::Literal(_, kind) | Self::String { kind, .. } | Self::Number { kind, .. } => Some(kind),
        }
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Patch<'a> {
    /// How many of the open containers are kept.
    pub(crate) depth: usize,
    pub(crate) ending: Ending,
    /// From the root down.
    pub(crate) additions: Vec<Addition<'a>>,
    /// The text of the kept string or number, once it has been read, if that is not what arrived.
    changed_text: OnceLock<String>,
}

impl<'a> Patch<'a> {
    #[inline]
    pub(crate) fn new(depth: usize, ending: Ending, additions: Vec<Addition<'a>>) -> Self {
        Self { depth, ending, additions, changed_text: OnceLock::new() }
    }

    /// The additions to the container at `depth`.
    pub(crate) fn additions_at(&self, depth: usize) -> &[Addition<'a>] {
        let from = |depth| self.additions.partition_point(|addition| addition.depth < depth);
        &self.additions[from(depth)..from(depth + 1)]
    }

    /// Whether the unfinished child of the container at `depth` stays.
    pub(crate) fn keeps_child(&self, depth: usize) -> bool {
        depth < self.depth || (depth == self.depth && !matches!(self.ending, Ending::Nothing | Ending::Dropped))
    }

    /// The text of the string or number that is kept, given what has arrived of it.
    pub(super) fn text<'t>(&'t self, arrived: &'t str) -> &'t str {
        match &self.ending {
            Ending::String { added, .. } if !added.is_empty() => {
                self.changed_text.get_or_init(|| [arrived, added].concat())
            }
            Ending::Number { spelling: Ok(length), .. } => &arrived[..*length],
            Ending::Number { spelling: Err(number), .. } => self.changed_text.get_or_init(|| number.to_string()),
            _ => arrived,
        }
    }

    /// A copy of the completed value.
    pub(crate) fn apply(&self, source: &Tape) -> Tape {
        let mut tape = source.cut_at(self.depth);
        if let Some(key) = source.open_key(self.depth).filter(|_| self.keeps_child(self.depth)) {
            tape.push_key(key);
        }
        match &self.ending {
            Ending::Nothing | Ending::Dropped => {}
            Ending::Literal(literal, _) => tape.push_literal(*literal),
            Ending::String { added, .. } => tape.push_scalar(Tip::String, source.tip_text(), added),
            Ending::Number { .. } => tape.push_scalar(Tip::Number, self.text(source.tip_text()), ""),
        }
        for depth in (0..=self.depth).rev() {
            for addition in self.additions_at(depth) {
                addition.name.iter().for_each(|name| tape.push_key(name));
                tape.push_value(&addition.supplied.value);
            }
            if depth > 0 {
                tape.end_container();
            }
        }
        tape
    }
}
