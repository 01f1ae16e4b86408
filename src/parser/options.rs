//! How a parser reads.

use super::Parser;
use crate::base::limits::Limits;
use crate::candidates::{Candidates, Pick};
use crate::reader::Mode;
use crate::schema::Schema;

/// How to make a [`Parser`].
///
/// ```
/// use json_sofar::{Parser, Pick, Schema};
///
/// let mut parser = Parser::options().pick(Pick::Last).build(&Schema::any());
/// parser.push("For example:\n{\"spam\": true}\nMy answer:\n{\"spam\": false}")?;
/// assert_eq!(parser.finish()?.to_string(), r#"{"spam":false}"#);
/// # Ok::<(), json_sofar::Error>(())
/// ```
#[derive(Debug, Clone, Copy, Default)]
#[must_use]
pub struct ParserOptions {
    pub(crate) mode: Mode,
    pub(crate) pick: Pick,
    pub(crate) limits: Limits,
}

impl ParserOptions {
    /// Whether the text must be exactly one RFC 8259 text, with no prose and no slips.
    pub fn strict(mut self, strict: bool) -> Self {
        self.mode.strict = strict;
        self
    }

    /// Which of several values counts.
    pub fn pick(mut self, pick: Pick) -> Self {
        self.pick = pick;
        self
    }

    /// Whether to read on after a violation, to grade a reply rather than use it.
    ///
    /// [`Parser::violations`] collects them, and [`Parser::view`] has the whole value. [`Parser::finish`] and
    /// [`Parser::complete`] still fail with the first, so that a wrong value never passes for a right one.
    pub fn keep_going(mut self, keep_going: bool) -> Self {
        self.mode.keep_going = keep_going;
        self
    }

    /// Whether a value in the wrong form that has one reading under the schema, such as `"4"` for a number, is read
    /// that way, with a note. Default: yes. Strict parsing never coerces.
    pub fn coerce(mut self, coerce: bool) -> Self {
        self.mode.never_coerces = !coerce;
        self
    }

    /// Sets the limits.
    pub fn limits(mut self, limits: Limits) -> Self {
        self.limits = limits;
        self
    }

    /// Turns the fast paths off, for tests that hold them against the general way.
    #[cfg(any(test, fuzzing))]
    pub fn without_fast_paths(mut self) -> Self {
        self.mode.without_fast_paths = true;
        self
    }

    /// A parser for one text.
    #[inline(always)]
    pub fn build(self, schema: &Schema) -> Parser {
        Parser(Candidates::new(schema, self.mode, self.limits, self.pick))
    }
}
