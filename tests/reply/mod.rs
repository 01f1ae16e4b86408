//! `Reply`, from the bytes of a body to the report.

pub(crate) mod bodies;
mod calls;
mod causes;
mod chunks;
mod dialects;
mod driver;
mod endings;
mod framing;
mod limits;
mod prefills;
mod properties;
mod reports;
mod requests;
mod sources;
mod strangers;
mod written;
