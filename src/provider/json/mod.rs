//! The JSON of a provider's envelope.
//!
//! Unlike model text, an event is at hand whole, and most of it is never looked at. So it is indexed in place, which
//! also yields the offsets that a learned frame is cut from.

mod index;
mod inside;
mod node;
pub(super) mod string;

pub(crate) use index::{Fault, Shape, Token, Tokens, index};
pub(super) use inside::inside;
pub(crate) use node::{Json, Node, with_root};
