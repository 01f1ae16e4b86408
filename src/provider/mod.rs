//! All that is particular to providers: a response body becomes deltas, and a request body becomes a [`Request`].
//!
//! In `wire`, `framing` finds the events. One that fits the `learned` frame gives its text at once. Any other goes to
//! `events`, which indexes its `json` and has one of the `dialects` read it.

mod decoder;
mod delta;
mod dialects;
mod emitter;
mod events;
mod finding;
mod framing;
mod json;
mod learned;
mod origin;
mod pattern;
mod pieces;
mod request;
mod server;
mod sniff;
mod stop;
mod unreadable;
mod wire;

pub(crate) use decoder::is_reply_text;
pub use delta::Delta;
pub(crate) use delta::{Channel, Kept, Signal, Sink};
pub use dialects::Dialect;
pub(crate) use dialects::messages::{Messages, Turn, TurnCall};
pub(crate) use dialects::{open_api, stop_of};
pub use finding::{Finding, FindingKind};
pub(crate) use framing::objects::Brackets;
pub(crate) use json::with_root;
pub(crate) use origin::Origin;
pub(crate) use request::{NextRequest, Request, SchemaText, TokenLimit, schema_inside};
pub use server::Server;
pub(crate) use sniff::{Signature, Sniffer};
pub(crate) use stop::{Stop, announces_calls};
pub(crate) use wire::Wire;
