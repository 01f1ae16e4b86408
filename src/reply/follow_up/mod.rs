//! From a cut or invalid reply to the request that gets the rest, and from its answer to a whole one.
//!
//! `choice` picks the way and writes the request. `resumed` joins the answer to what came before it.

mod choice;
mod finished;
mod mend;
mod merge;
mod methods;
mod narrow;
mod order;
mod plan;
mod reading;
pub(super) mod resumed;
mod seam;
mod turn;
mod wording;

pub use plan::FollowUp;
pub use turn::ToolTurn;
