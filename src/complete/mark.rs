//! The marks on what in a completion did not arrive whole.

use std::fmt;

use serde::ser::{Serialize, SerializeStruct, Serializer};

use crate::base::error::Excerpt;

/// How a value in a [`Completion`](super::Completion) came to be there. A mark other than `Cut` covers everything
/// beneath it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum MarkKind {
    /// It had begun. It holds what arrived, closed, and extended only as far as the schema demands.
    Cut,
    /// Every valid continuation has this very value here: a required `const`, `tru`, an enum prefix with one fit.
    Implied,
    /// Required, not received, and the schema's `default` is valid here.
    Default,
    /// Required and not received: `null` where that is allowed, else the smallest valid value.
    Invented,
    /// An optional member or item had begun and is left out. The pointer is where it would be.
    Dropped,
}

impl MarkKind {
    /// The name in lower case.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Cut => "cut",
            Self::Implied => "implied",
            Self::Default => "default",
            Self::Invented => "invented",
            Self::Dropped => "dropped",
        }
    }
}

impl fmt::Display for MarkKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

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
