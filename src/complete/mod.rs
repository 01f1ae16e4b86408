//! From the open stack to a valid value, as a short patch over the tape.
//!
//! The search goes down the open path. At each container it picks which clauses shall hold and which shall fail
//! (`select`), adds what they still need (`object`, `array`), and hands the open child its goals. A patch is valid by
//! construction; only scalars are proposed and then tested (`string`, `number`).

mod array;
mod cache;
mod candidate;
mod choices;
mod coerced;
mod completion;
mod cutoff;
mod direct;
mod formats;
mod goal;
mod implied;
mod mark;
mod number;
mod object;
mod open;
mod path;
mod saved;
mod select;
mod size;
mod solver;
mod stray;
mod string;
mod supply;

pub use completion::Completion;
pub(crate) use cutoff::{Cutoff, Offender};
pub use mark::Mark;

pub use crate::base::mark_kind::MarkKind;
