//! Reads the JSON that a language model is writing, while it is being written.

mod error;
mod limits;

pub use error::{Error, ErrorKind};
pub use limits::Limits;
