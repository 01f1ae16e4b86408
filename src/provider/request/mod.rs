//! Reads a request body of any dialect.

mod facts;
mod places;
mod tree;
mod walk;

pub(crate) use facts::{Request, SchemaText, TokenLimit};
