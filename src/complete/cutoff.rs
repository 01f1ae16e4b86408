//! The state of a parser, as a completion sees it.

use crate::base::kind::Literal;
use crate::check::Checker;
use crate::schema::Table;
use crate::tape::Tape;

/// What the error that stopped a parser was about.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(crate) enum Offender {
    /// Nothing that has arrived is in doubt.
    #[default]
    Nothing,
    /// The child that the innermost container was reading.
    Child,
    /// The innermost container, at its closing bracket.
    Container,
    /// The last finished child, if it is a scalar: the error may show that it had not ended, as in `4/5` or `"a "b"`.
    LastScalar,
}

/// The state of a parser, to be completed.
#[derive(Clone, Copy)]
pub(crate) struct Cutoff<'a> {
    pub(crate) table: &'a Table,
    pub(crate) tape: &'a Tape,
    pub(crate) checker: &'a Checker,
    pub(crate) offender: Offender,
    pub(crate) steps: usize,
    /// Whether the reader coerces, so that an open token may yet be read as another value than it spells.
    pub(crate) coerces: bool,
    /// The start of a string or word that the reader holds back from the tape, since it may be coerced.
    pub(crate) held: &'a str,
}

/// The unfinished child of an open container.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Child {
    None,
    /// Only its key has come, or it is given up.
    Lost,
    Container {
        holds_something: bool,
    },
    Literal(Literal),
    String(Fits),
    Number,
}

/// How many of the strings that the schema lists an open string can still become.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Fits {
    /// It can become a string that is not listed.
    Free,
    One,
    Several,
}

impl Cutoff<'_> {
    /// Whether dropping the child would lose something that the model wrote.
    #[inline(always)]
    pub(super) fn holds_something(&self, child: Child) -> bool {
        match child {
            Child::Container { holds_something } => holds_something,
            Child::Literal(_) => true,
            Child::String(Fits::Free | Fits::One) => self.tape.tip_length() > 3 || !self.tape.tip_text().is_empty(),
            Child::None | Child::Lost | Child::Number | Child::String(Fits::Several) => false,
        }
    }
}
