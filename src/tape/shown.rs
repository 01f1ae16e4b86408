//! Which values of a tape can be viewed, as it is or with a patch.

use std::sync::LazyLock;

use serde_json::Value;

use super::patch::{Ending, Patch, Supplied};
use super::view::View;
use super::{Tape, Tip};

impl Tape {
    #[inline]
    pub(crate) fn root(&self) -> Option<View<'_>> {
        match self.top.container {
            None if self.top.count > 0 => Some(View::finished(self, 0)),
            None => (self.tip == Tip::String).then_some(View { tape: self, node: 0, open: 1, patch: None }),
            Some(_) => Some(View { tape: self, node: 0, open: 1, patch: None }),
        }
    }

    /// The open container at `depth`, from 1.
    #[inline]
    pub(crate) fn container(&self, depth: usize) -> Option<View<'_>> {
        (depth > 0).then(|| View { tape: self, node: self.level(depth).node, open: depth as u32, patch: None })
    }

    /// The key that has come again, while its second value is being read, and the depth of its object.
    pub(crate) fn repeated_key(&self) -> Option<(usize, &str)> {
        let depth = self.repeats.first()?.depth;
        Some((depth, self.arena.text(self.level(depth).end as usize)))
    }

    /// The unfinished child of the container at `depth`, if it can be shown.
    #[inline]
    pub(crate) fn open_child(&self, depth: usize) -> Option<View<'_>> {
        let (deepest, tip) = self.shown();
        if depth < deepest {
            return self.container(depth + 1);
        }
        (tip == Tip::String).then_some(View { tape: self, node: self.tip_node, open: depth as u32 + 1, patch: None })
    }

    /// The value with a patch.
    #[inline]
    pub(crate) fn patched<'a>(&'a self, patch: &'a Patch<'a>) -> View<'a> {
        self.patched_child(0, patch).unwrap_or_else(|| patch.additions[0].supplied.view())
    }

    /// The unfinished child of the container at `depth` with a patch, if that keeps it.
    #[inline]
    pub(crate) fn patched_child<'a>(&'a self, depth: usize, patch: &'a Patch<'a>) -> Option<View<'a>> {
        static LITERALS: LazyLock<[Supplied; 3]> =
            LazyLock::new(|| [Value::Null, false.into(), true.into()].map(Supplied::new));
        let node = match patch.ending {
            _ if !patch.keeps_child(depth) => return None,
            _ if depth < patch.depth => self.level(depth + 1).node,
            Ending::Literal(literal, _) => return Some(LITERALS[literal as usize].view()),
            _ => self.tip_node,
        };
        Some(View { tape: self, node, open: depth as u32 + 1, patch: Some(patch) })
    }
}

impl Supplied {
    pub(crate) fn view(&self) -> View<'_> {
        View::finished(self.tape(), 0)
    }
}
