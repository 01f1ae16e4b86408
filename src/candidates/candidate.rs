//! A stretch of the text that may be the value.

use super::leftovers::Lead;
use super::prose::Opening;
use crate::base::error::{Error, ErrorKind, Place};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    Object,
    Array,
    /// Anything else. It counts only if it is the whole reply or fence.
    Scalar,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Candidate {
    pub(super) start: Place,
    /// In bytes, once it has ended.
    pub(super) length: u32,
    pub(super) first_byte: u8,
    pub(super) form: Form,
    pub(super) opening: Opening,
    /// Whether it is an object or array, and the schema allows one.
    pub(super) is_root_type: bool,
    /// Whether an error in it is at once an error of the whole text.
    pub(super) is_decisive: bool,
    pub(super) follows_prose: bool,
    pub(super) lead: Lead,
    /// Whether only white space and commas part it from the answer, so that it is not within prose.
    pub(super) adjoins_answer: bool,
    /// Whether it counts as JSON although the lexer has not read enough to say so.
    pub(super) is_json: bool,
    /// Whether it is an array within prose that holds objects or arrays, as no citation does.
    pub(super) is_nested: bool,
    /// Whether it is an array that the rest of its line shows to be a citation, perhaps.
    pub(super) is_citation: bool,
}

impl Candidate {
    /// The one value of a strict text.
    pub(super) const SOLE: Self = Self {
        start: Place { offset: 0, line: 1, column: 1 },
        length: 0,
        first_byte: b'{',
        form: Form::Object,
        opening: Opening::Reply,
        is_root_type: true,
        is_decisive: true,
        follows_prose: false,
        lead: Lead::Nothing,
        adjoins_answer: false,
        is_json: false,
        is_nested: false,
        is_citation: false,
    };

    /// Whether it stands where an answer does: it is of the root type, and opens the reply, a line or a fence.
    pub(super) fn is_prominent(&self) -> bool {
        self.is_root_type && self.opening != Opening::Nothing
    }

    /// Whether it is a container that can only be a wrapper, so that its keys reach no tape.
    pub(super) fn may_be_wrapper(&self) -> bool {
        self.form != Form::Scalar && !self.is_root_type
    }

    pub(super) fn is_inline_array(&self) -> bool {
        self.form == Form::Array && self.opening == Opening::Nothing
    }

    /// Whether `other` counts instead, if both fit the schema.
    pub(super) fn yields_to(&self, other: &Self) -> bool {
        let is_aside = self.is_inline_array() && !self.is_nested && !self.adjoins_answer && !other.adjoins_answer;
        (self.is_citation && !other.is_citation) || (is_aside && other.form == Form::Object)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Flaw {
    /// It is JSON so far, but does not fit the schema.
    Misfit,
    Broken,
    /// It breaks at a placeholder, so it shows the format and is no try at the answer.
    Template,
}

/// Why a candidate cannot be the value.
#[derive(Debug, Clone)]
pub(super) struct Rejection {
    /// Its first error.
    pub(super) error: Error,
    pub(super) flaw: Flaw,
}

impl Rejection {
    pub(super) fn new(error: Error) -> Box<Self> {
        let flaw = if error.kind() == ErrorKind::Violation { Flaw::Misfit } else { Flaw::Broken };
        Box::new(Self { error, flaw })
    }
}

/// Which value counts when the text holds several.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
#[non_exhaustive]
pub enum Pick {
    /// None of them: that is an error, [`ErrorKind::Ambiguous`].
    #[default]
    Only,
    /// The first that fits the schema.
    First,
    /// The last. Errors wait for the end of the text, since a later value may still fit.
    Last,
    /// All of them, as in JSON Lines. The schema is each value's, and the result is the array of them. One that does
    /// not fit is an error.
    All,
}
