//! Small pieces that any stage may use: errors, limits, kinds, numbers and names, and scans by word and by vector.

pub(crate) mod bytes;
pub(crate) mod error;
pub(crate) mod escapes;
pub(crate) mod kind;
pub(crate) mod limits;
pub(crate) mod mark_kind;
pub(crate) mod name;
pub(crate) mod num;
pub(crate) mod slip;
pub(crate) mod stack;
pub(crate) mod vector;
