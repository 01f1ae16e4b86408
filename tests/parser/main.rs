//! The parser from outside: its promises as properties, and its defaults as tables.

mod coercion;
mod completion;
mod corpus;
mod errors;
mod events;
mod harness;
#[path = "../support/heap.rs"]
mod heap;
mod hostile;
mod judge;
mod limits;
mod marks;
mod model_text;
mod promises;
mod rules;
mod schemas;
mod sharing;
mod supplied;
#[path = "../support/mod.rs"]
mod support;
mod values;
mod which_value;
mod work;
