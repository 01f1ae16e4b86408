//! The generators and oracles of the property tests, for the fuzz targets.

#[path = "../../tests/wire/bodies/mod.rs"]
pub mod bodies;
#[path = "../../tests/support/mod.rs"]
mod support;
pub mod wire;

pub use support::*;
