//! A scalar that has come whole, on its way to the checker. Its draft is on the tape. `None` leaves all as it was.
//!
//! One subschema is asked in line. The branches of a union and `uniqueItems` take a call.

use std::hash::BuildHasher;

use crate::check::Checker;
use crate::kind::{Class, Literal, Spelling};
use crate::name::Name;
use crate::schema::{Node, Plan, Table};
use crate::tape::Tape;

/// The name is made only if the length does not tell.
#[inline(always)]
pub(super) fn string<'a>(
    checker: &mut Checker,
    table: &Table,
    tape: &Tape,
    length: usize,
    name: impl Fn() -> Name<'a> + Copy,
) -> Option<()> {
    checker.pass_whole(
        table,
        #[inline(always)]
        |node| table.accepts_string(node, length, name),
        #[inline(always)]
        |checker| other_string(checker, table, tape, name().text(), name().head()),
    )
}

#[inline(never)]
fn other_string(checker: &mut Checker, table: &Table, tape: &Tape, text: &str, head: u128) -> Option<()> {
    let name = Name::from_parts(text, head);
    if checker.pass_tag_value(table, name).is_some()
        || checker
            .pass_branches(
                table,
                #[inline(always)]
                |node| table.accepts_string(node, text.len(), || name),
            )
            .is_some()
    {
        return Some(());
    }
    checker.pass_unique(
        table,
        #[inline(always)]
        |node| table.accepts_string(node, text.len(), || name),
        |hasher| (hasher.hash_one(text), tape.drafted().node()),
    )
}

#[inline(always)]
pub(super) fn number(
    checker: &mut Checker,
    table: &Table,
    tape: &Tape,
    text: &str,
    start: u128,
    spelling: Spelling,
) -> Option<()> {
    checker.pass_whole(
        table,
        #[inline(always)]
        |node| table.accepts_number(node, text, start, spelling),
        #[inline(always)]
        |checker| other_number(checker, table, tape, text, start, spelling),
    )
}

#[inline(never)]
fn other_number(
    checker: &mut Checker,
    table: &Table,
    tape: &Tape,
    text: &str,
    start: u128,
    spelling: Spelling,
) -> Option<()> {
    checker
        .pass_branches(
            table,
            #[inline(always)]
            |node| table.accepts_number(node, text, start, spelling),
        )
        .or_else(|| {
            let (holds, item) = (|node: &Node| table.accepts_number(node, text, start, spelling), tape.drafted());
            checker.pass_unique(table, holds, |hasher| (item.hash_with(hasher), item.node()))
        })
}

#[inline(always)]
pub(super) fn literal(checker: &mut Checker, table: &Table, literal: Literal) -> Option<()> {
    checker.pass_whole(table, |node| admits(node, literal), |checker| other_literal(checker, table, literal))
}

#[inline(never)]
fn other_literal(checker: &mut Checker, table: &Table, literal: Literal) -> Option<()> {
    checker.pass_branches(table, |node| admits(node, literal))
}

#[inline(always)]
fn admits(node: &Node, literal: Literal) -> bool {
    node.plans[Class::from(literal) as usize] == Plan::Always
}
