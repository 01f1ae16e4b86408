//! The small values by which the parts of a table refer to one another.

/// A subschema.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct NodeId(pub(crate) u32);

impl NodeId {
    /// The subschema that allows anything. It stands wherever the schema gives none.
    pub(crate) const ANY: Self = Self(0);
    pub(crate) const ROOT: Self = Self(1);
    /// An index beyond any table, so that looking it up finds nothing.
    pub(crate) const NONE: Self = Self(u32::MAX);

    #[inline(always)]
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

/// An index into the clauses of one class.
pub(crate) type ClauseId = u32;

/// What a subschema asks of a value of one class.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Plan {
    Always,
    Never,
    Clause(ClauseId),
    Formula(u32),
}

/// Whether a value satisfies something, with a third answer for "not known yet".
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Verdict {
    // In this order `and` is the lesser of two, and `or` the greater.
    Fail,
    Pending,
    Pass,
}

impl From<bool> for Verdict {
    #[inline(always)]
    fn from(holds: bool) -> Self {
        if holds { Self::Pass } else { Self::Fail }
    }
}

impl std::ops::Not for Verdict {
    type Output = Self;

    fn not(self) -> Self {
        match self {
            Self::Fail => Self::Pass,
            Self::Pending => Self::Pending,
            Self::Pass => Self::Fail,
        }
    }
}
