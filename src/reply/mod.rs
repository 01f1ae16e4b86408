//! From deltas to a report: a parser for the content and for each call, and the cause of a cut.

mod asked;
mod assembly;
mod cache;
mod call;
mod calls;
mod cause;
mod check;
mod closing;
mod content;
mod diagnosis;
mod ending;
mod follow_up;
mod input;
mod judge;
mod options;
mod parts;
mod prefill;
mod reader;
mod repetition;
mod report;
mod report_json;
mod round;
mod schema_json;
mod stops;
mod text;
#[cfg(feature = "tracing")]
mod trace;
mod written;

pub use cache::SchemaCache;
pub use call::{Call, CallRule};
pub use cause::{Cause, Outcome};
pub use follow_up::{FollowUp, ToolTurn};
pub use input::Source;
pub use options::{ReplyOptions, check_request};
pub use reader::Reply;
pub use report::{PartReport, Report};
pub use round::{Round, Way};
pub use text::Part;
