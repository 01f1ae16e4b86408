//! Reads the JSON that a language model is writing, while it is being written.

mod check;
mod complete;
mod error;
mod kind;
mod lex;
mod limits;
mod locate;
mod name;
mod num;
mod parser;
mod reply;
mod schema;
#[cfg(feature = "futures")]
mod stream;
mod tape;
mod wire;

pub use complete::{Completion, Mark, MarkKind};
pub use error::{Error, ErrorKind};
pub use kind::Kind;
pub use limits::Limits;
pub use parser::{Decision, Event, Note, NoteKind, OwnedEvent, Parser, ParserOptions, Pick, Rule};
pub use reply::{
    Call, CallRule, Cause, Finding, FindingKind, Outcome, Part, PartReport, Reply, ReplyOptions, Report, Source,
    check_request,
};
pub use schema::{Schema, SchemaOptions};
#[cfg(feature = "futures")]
pub use stream::{Input, ReplyStream, Update};
pub use tape::{Items, Members, Path, Segment, View};
pub use wire::{Delta, Dialect};
