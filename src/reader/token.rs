//! A token on its way from the lexer to a checker.

use crate::base::kind::{Class, Container, Literal, Spelling};
use crate::base::num::Num;
use crate::check::{Checker, Subject};
use crate::schema::{Scalar, Table};
use crate::tape::{Tape, View};

/// A token, whose text is on the tape. One that ends a value holds the node of that value.
#[derive(Debug, Clone, Copy)]
pub(super) enum Token {
    Open(Container),
    Close(usize),
    /// With the hash of its name.
    Key(u64),
    BeginString,
    MoreString,
    EndString(usize),
    BeginNumber,
    EndNumber(usize, Spelling),
    BeginLiteral(Literal),
    EndLiteral(usize),
}

impl Token {
    /// Moves a checker past the token by a fast path, if one takes it.
    #[inline(always)]
    pub(super) fn check_fast(self, checker: &mut Checker, table: &Table, tape: &Tape) -> Option<()> {
        match self {
            Self::Open(container) => checker.fast_open(table, container),
            Self::Close(_) => checker.fast_close(),
            Self::Key(hash) => checker.fast_key(table, tape.sealed_name(), hash, false),
            Self::BeginString => checker.fast_begin_scalar(table, Class::String),
            Self::BeginNumber => checker.fast_begin_scalar(table, Class::Number),
            Self::BeginLiteral(literal) => checker.fast_begin_scalar(table, literal.into()),
            Self::MoreString if checker.watches(tape.tip_length()) => checker.fast_prefix(table, tape.tip_name()),
            Self::MoreString => Some(()),
            Self::EndString(_) => checker.fast_scalar(
                table,
                #[inline(always)]
                |node| table.accepts_string(node, tape.tip_length(), || tape.sealed_name()),
            ),
            Self::EndNumber(_, spelling) => checker.fast_scalar(
                table,
                #[inline(always)]
                |node| table.accepts_number(node, tape.sealed_text(), tape.sealed_name().head(), spelling),
            ),
            Self::EndLiteral(_) => checker.fast_scalar(table, |_| true),
        }
    }

    /// Lets a checker judge the token, which it may refuse.
    #[inline(always)]
    pub(super) fn check(self, checker: &mut Checker, table: &Table, tape: &Tape) {
        match self {
            Self::Open(container) => checker.begin(table, container.into()),
            Self::Close(node) => checker.close(table, View::finished(tape, node)),
            Self::Key(hash) => checker.key(table, tape.sealed_name(), hash),
            Self::BeginString => checker.begin(table, Class::String),
            Self::BeginNumber => checker.begin(table, Class::Number),
            Self::BeginLiteral(literal) => checker.begin(table, literal.into()),
            Self::MoreString => {
                if checker.watches(tape.tip_length()) {
                    checker.prefix(table, tape.tip_name());
                }
            }
            Self::EndString(node) => {
                if checker.awaits_scalar() {
                    checker.scalar(table, Scalar::String(tape.sealed_name()));
                }
                checker.end_scalar(table, View::finished(tape, node));
            }
            Self::EndNumber(node, spelling) => {
                if checker.awaits_scalar()
                    && let Some(number) = number(tape, spelling)
                {
                    checker.scalar(table, Scalar::Number(number));
                }
                checker.end_scalar(table, View::finished(tape, node));
            }
            Self::EndLiteral(node) => checker.end_scalar(table, View::finished(tape, node)),
        }
    }

    /// Moves a checker past a token that it has not refused.
    #[inline(always)]
    pub(super) fn admit(self, checker: &mut Checker, table: &Table, tape: &Tape) {
        match self {
            Self::Open(container) => checker.enter(table, container),
            Self::Close(node) => checker.leave(table, View::finished(tape, node)),
            Self::BeginString => checker.enter_string(),
            Self::EndString(node) | Self::EndNumber(node, _) | Self::EndLiteral(node) => {
                checker.keep(table, View::finished(tape, node));
            }
            Self::Key(_) | Self::MoreString | Self::BeginNumber | Self::BeginLiteral(_) => {}
        }
    }

    /// The token, for a message.
    pub(super) fn subject(self, tape: &Tape) -> Subject<'_> {
        match self {
            Self::Open(container) => Subject::Begun(container.into()),
            Self::Close(node) => Subject::Closed(View::finished(tape, node)),
            Self::Key(_) => Subject::Key,
            Self::BeginString => Subject::Begun(Class::String),
            Self::MoreString | Self::EndString(_) => Subject::Scalar(Scalar::String(tape.tip_name())),
            Self::BeginNumber => Subject::Begun(Class::Number),
            Self::EndNumber(_, spelling) => number(tape, spelling)
                .map_or(Subject::Begun(Class::Number), |number| Subject::Number(number, tape.sealed_text())),
            Self::BeginLiteral(literal) => Subject::Begun(literal.into()),
            Self::EndLiteral(node) => Subject::Begun(View::finished(tape, node).class()),
        }
    }
}

/// The number that has just been sealed; `None` if it is beyond `f64`.
#[inline(always)]
pub(super) fn number(tape: &Tape, spelling: Spelling) -> Option<Num> {
    if spelling == Spelling::Integer { Num::parse(tape.sealed_text()) } else { Num::parse_float(tape.sealed_text()) }
}
