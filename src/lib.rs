//! Reads the JSON that a language model is writing, while it is being written.
//!
//! After any byte it knows what has arrived, whether that can still satisfy a JSON Schema, and a valid value to stop
//! with. For whole, well-formed documents, `serde_json` and `jsonschema` are the simpler choice.
//!
//! | You have | Use |
//! |---|---|
//! | A provider's HTTP response body, or a client library's deltas | [`Reply`], which ends in a [`Report`] with the [`Cause`] of a cut |
//! | Only the model's text | [`Parser`] |
//! | A reply that was cut or is invalid | [`Reply::follow_up`], which writes the request that gets the rest |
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

mod base;
mod candidates;
mod check;
mod complete;
mod lex;
mod parser;
mod provider;
mod reader;
mod reply;
mod schema;
#[cfg(feature = "futures")]
mod stream;
mod tape;

pub use base::error::*;
pub use base::kind::Kind;
pub use base::limits::Limits;
pub use candidates::Pick;
pub use complete::*;
pub use parser::*;
pub use provider::*;
pub use reader::*;
pub use reply::*;
pub use schema::*;
#[cfg(feature = "futures")]
pub use stream::*;
pub use tape::*;

// These tests turn the fast paths off, which no other crate can.
#[cfg(test)]
extern crate self as json_sofar;
#[cfg(test)]
#[path = "../tests/allocation/mod.rs"]
mod allocation_tests;
#[cfg(test)]
#[path = "../tests/fast_paths/mod.rs"]
mod fast_path_tests;
#[cfg(test)]
#[path = "../tests/reply/mod.rs"]
mod reply_tests;

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/model-text.md")]
#[doc = include_str!("../docs/providers.md")]
#[doc = include_str!("../docs/follow-ups.md")]
#[cfg_attr(feature = "schemars", doc = include_str!("../docs/clients.md"))]
struct Manual;
