//! Reads a request body of any dialect.

mod edit;
mod facts;
mod places;
mod read;
mod schemas;
mod tools;
mod tree;
mod walk;

pub(crate) use edit::NextRequest;
pub(crate) use facts::{Request, TokenLimit};
pub(crate) use read::schema_inside;
pub(crate) use schemas::SchemaText;
