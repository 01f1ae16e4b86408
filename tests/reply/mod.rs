//! `Reply`, from the bytes of a body to the report.

pub(crate) mod bodies;
mod calls;
mod causes;
mod dialects;
mod driver;
mod framing;
mod limits;
mod properties;
mod requests;
mod sources;
