//! The generators and oracles of the property tests, for the fuzz targets.

#[path = "../../tests/support/mod.rs"]
mod support;

pub use support::*;
