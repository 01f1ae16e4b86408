//! Completes an object.

mod draft;
mod failing;
mod members;
