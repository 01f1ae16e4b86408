//! What a search has found, and the value and marks that follow from it.

use super::{Addition, Mark, MarkKind};
use crate::base::kind::{Class, Literal};
use crate::base::num::Num;
use crate::tape::{Segment, Tape, Tip, push_token};

/// What becomes of the unfinished child of the deepest container that is kept.
#[derive(Debug, Clone)]
pub(super) enum Ending {
    /// There is none, or an addition takes its place.
    Nothing,
    Dropped,
    Literal(Literal),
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
    /// Whether it changes what the model wrote, though another value could have come.
    pub(super) fn is_changed(&self) -> bool {
        match self {
            Self::String { added, kind } => *kind == MarkKind::Cut && !added.is_empty(),
            Self::Number { spelling, kind } => *kind == MarkKind::Cut && spelling.is_err(),
            Self::Nothing | Self::Dropped | Self::Literal(_) => false,
        }
    }

    fn kind(&self) -> Option<MarkKind> {
        match *self {
            Self::Nothing => None,
            Self::Dropped => Some(MarkKind::Dropped),
            Self::Literal(_) => Some(MarkKind::Implied),
            Self::String { kind, .. } | Self::Number { kind, .. } => Some(kind),
        }
    }
}

#[derive(Debug, Clone)]
pub(super) struct Patch<'a> {
    /// How many of the open containers are kept.
    pub(super) depth: usize,
    pub(super) ending: Ending,
    /// From the root down.
    pub(super) additions: Vec<Addition<'a>>,
    /// Whether the last finished child is a scalar that may not be whole.
    pub(super) doubts_last: bool,
}

impl Patch<'_> {
    /// The additions of each container, from the deepest up.
    fn levels(&self) -> impl Iterator<Item = (usize, &[Addition<'_>])> {
        let from = |depth| self.additions.partition_point(|addition| addition.depth < depth);
        (0..=self.depth).rev().map(move |depth| (depth, &self.additions[from(depth)..from(depth + 1)]))
    }

    fn keeps_child(&self) -> bool {
        !matches!(self.ending, Ending::Nothing | Ending::Dropped)
    }

    /// The completed value.
    pub(super) fn apply(&self, source: &Tape) -> Tape {
        let mut tape = source.cut_at(self.depth);
        if let Some(key) = source.open_key(self.depth).filter(|_| self.keeps_child()) {
            tape.push_key(key);
        }
        match &self.ending {
            Ending::Nothing | Ending::Dropped => {}
            Ending::Literal(literal) => tape.push_literal(*literal),
            Ending::String { added, .. } => tape.push_scalar(Tip::String, source.tip_text(), added),
            Ending::Number { spelling: Ok(length), .. } => {
                tape.push_scalar(Tip::Number, &source.tip_text()[..*length], "")
            }
            Ending::Number { spelling: Err(number), .. } => tape.push_scalar(Tip::Number, &number.to_string(), ""),
        }
        for (depth, additions) in self.levels() {
            for addition in additions {
                addition.name.iter().for_each(|name| tape.push_key(name));
                tape.push_value(&addition.value);
            }
            if depth > 0 {
                tape.end_container();
            }
        }
        tape
    }

    /// In the order in which their values begin in the completed text.
    pub(super) fn marks(&self, source: &Tape) -> Vec<Mark> {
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
        let mut marks: Vec<_> = (0..self.depth).map(|depth| closed(source.path(depth).to_string())).collect();
        let last = self.doubts_last.then(|| source.last_child()).flatten();
        let last = last.filter(|(_, value)| value.class() < Class::Array && self.depth == source.depth());
        let repeated = source.repeated_key().filter(|&(depth, _)| depth == self.depth);
        // A key that has come again may turn out to have two values, and then it has neither.
        let doubted = repeated.map(|(_, key)| Segment::Key(key)).or(last.map(|(child, _)| child));
        marks.extend(
            doubted.map(|child| Mark { is_doubted: true, ..mark(under(self.depth, child), MarkKind::Cut, true) }),
        );
        if let Some(kind) = self.ending.kind() {
            let added = if let Ending::String { added, .. } = &self.ending { Some(added) } else { None };
            marks.push(Mark {
                extended: kind == MarkKind::Cut && added.is_some_and(|added| !added.is_empty()),
                is_closed_only: kind == MarkKind::Dropped
                    || (kind == MarkKind::Cut && added.is_some_and(String::is_empty)),
                ..mark(source.path(self.depth).to_string(), kind, true)
            });
        }
        for (depth, additions) in self.levels() {
            let first = source.level(depth).count as usize + usize::from(depth < self.depth || self.keeps_child());
            for (index, addition) in (first..).zip(additions) {
                let child = addition.name.as_deref().map_or(Segment::Index(index), Segment::Key);
                marks.push(mark(under(depth, child), addition.kind, addition.replaces));
            }
        }
        marks
    }
}
