//! The ways in which a value of a completion can fall short of having arrived whole.

use std::fmt;

/// How a value in a [`Completion`](crate::Completion) came to be there. A mark other than `Cut` covers everything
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
