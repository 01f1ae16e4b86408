//! Checks a value against a schema token by token, with a stack that holds the live branches of each open container.
//!
//! A *branch* is one clause at work on an open container. It makes *demands* of the child being read, and a demand on a
//! child that is a container has branches of its own. A failure rises through them at once, and the value is refused
//! when it reaches the top. Without unions each level has one branch and one demand, and most tokens take the path in
//! `fast`.

mod array;
mod checker;
mod expected;
mod explain;
mod fast;
mod history;
mod levels;
mod object;
mod propagate;
mod reason;
mod records;
mod replay;
mod retract;
mod scalar;
mod scan;
mod wording;

pub(crate) use checker::Checker;
pub(crate) use reason::Subject;
pub(crate) use records::{Demand, Role};
pub(crate) use replay::accepts;
pub(crate) use scan::Scan;
