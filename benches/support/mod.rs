//! What the benchmarks share: pools of generated documents, and a table of ratios.

#![allow(dead_code, unreachable_pub, reason = "each benchmark uses a part of this module")]

pub mod documents;
pub mod pool;
pub mod race;
pub mod scaled;
pub mod schemas;
pub mod text;
