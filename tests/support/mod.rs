//! Generators and oracles, shared by the property tests and the fuzz targets.
//!
//! Every generator draws from [`dice::Dice`], a plain string of bytes, which proptest can shrink and a fuzzer can
//! mutate. Every oracle panics with the input that broke it.

#![allow(dead_code, unreachable_pub, missing_docs, reason = "each test binary and fuzz target uses a part")]

pub mod cutoffs;
pub mod dice;
pub mod document;
pub mod judge;
pub mod model_text;
pub mod records;
pub mod rules;
pub mod schemas;
pub mod slips;
pub mod streaming;
pub mod syntax;
pub mod trial;
pub mod values;
