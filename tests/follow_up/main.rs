//! Follow-ups, from a cut or invalid reply to a whole answer.

#[path = "../reply/bodies/mod.rs"]
mod bodies;
#[allow(dead_code, unreachable_pub, reason = "the parser's tests use the rest")]
#[path = "../support/dice.rs"]
mod dice;
#[allow(dead_code, unreachable_pub, reason = "the parser's tests use the rest")]
#[path = "../support/values.rs"]
mod values;

#[cfg(feature = "futures")]
mod asking;
mod dialects;
mod driver;
mod joins;
mod narrowing;
mod properties;
mod servers;
mod ways;
