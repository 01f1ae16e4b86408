//! The generators and oracles of the property tests, for the fuzz targets.

#[path = "../../tests/reply/bodies/mod.rs"]
pub mod bodies;
#[path = "../../tests/fast_paths/oracle.rs"]
pub mod shortcuts;
#[path = "../../tests/support/mod.rs"]
mod support;
pub mod wire;

pub use support::*;
