//! What the completions under one schema work out once, and share.

use std::sync::OnceLock;

use super::size::Sizes;
use crate::schema::Table;
use crate::tape::Supplied;

/// The value that stands in where a subschema's is missing.
pub(super) struct StandIn {
    pub(super) supplied: Supplied,
    /// The steps that each use of it is charged, so that many uses of a large one cannot exhaust memory.
    pub(super) size: usize,
    pub(super) is_default: bool,
    /// Whether no other value satisfies the subschema.
    pub(super) is_only: bool,
}

/// The stand-in of a subschema, if one was found, and the steps that the search for it took.
pub(super) type Found = (Option<Box<StandIn>>, usize);

pub(super) struct Cache {
    /// By node.
    pub(super) stand_ins: Box<[OnceLock<Found>]>,
    sizes: OnceLock<Sizes>,
}

impl Cache {
    #[inline]
    pub(super) fn of(table: &Table) -> &Self {
        let new = || Self { stand_ins: table.nodes.iter().map(|_| OnceLock::new()).collect(), sizes: OnceLock::new() };
        table.cache.get_or_init(|| Box::new(new())).downcast_ref().expect("nothing else fills the table's cache")
    }

    pub(super) fn sizes(&self, table: &Table) -> &Sizes {
        self.sizes.get_or_init(|| Sizes::new(table))
    }
}
