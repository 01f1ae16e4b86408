//! Reads the JSON that a language model is writing, while it is being written.
//!
//! After any byte it knows what has arrived, whether that can still satisfy a JSON Schema, and a valid value to stop
//! with. For whole, well-formed documents, `serde_json` and `jsonschema` are the simpler choice.
//!
//! | You have | Use |
//! |---|---|
//! | A provider's HTTP response body, or a client library's deltas | [`Reply`], which ends in a [`Report`] with the [`Cause`] of a cut |
//! | Only the model's text | [`Parser`] |
//! | A request that is yet to be sent | [`check_request`] |
//!
//! ```
//! use json_sofar::{ErrorKind, Parser, Schema};
//! use serde_json::json;
//!
//! let schema = Schema::new(&json!({
//!     "properties": {"score": {"type": "number"}, "verdict": {"enum": ["pass", "fail"]}},
//!     "required": ["score", "verdict"],
//! }))?;
//! let mut parser = Parser::new(&schema);
//! parser.push(r#"{"score": 4.2, "reason": "The answer is wrong bec"#)?;
//! assert_eq!(parser.finish().unwrap_err().kind(), ErrorKind::Cut);
//!
//! let stop = parser.complete()?;
//! assert_eq!(stop.to_string(), r#"{"score":4.2,"reason":"The answer is wrong bec","verdict":"fail"}"#);
//! assert_eq!(stop.get::<f64>("/score")?, 4.2);
//! assert!(stop.get::<String>("/verdict").is_err(), "it is ours, not the model's");
//! # Ok::<(), json_sofar::Error>(())
//! ```
//!
//! There are four ways to look at a value before it has ended:
//!
//! - A [`View`] shows what has arrived, and nothing else.
//! - [`Event`]s tell of each value the moment that it is final.
//! - A [`Rule`] is a second schema that is decided as early as it can be, so that you can hang up.
//! - A [`Completion`] satisfies the schema, with a [`Mark`] on all that did not arrive whole.
//!
//! # Features
//!
//! None is on by default.
//!
//! - `futures`: `ReplyStream`, over an asynchronous stream of bytes or deltas.
//! - `schemars`: `Schema::of::<T>()`, the schema of a Rust type.
//! - `tracing`: one warning for each reply that is cut.
//! - `cli`: the binary `json-sofar`.

mod bytes;
mod check;
mod complete;
mod error;
mod escapes;
mod kind;
mod lex;
mod limits;
mod locate;
mod name;
mod num;
mod parser;
mod reply;
mod schema;
mod stack;
#[cfg(feature = "futures")]
mod stream;
mod tape;
mod vector;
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

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/model-text.md")]
#[doc = include_str!("../docs/providers.md")]
struct Manual;
