//! Takes a token that has come whole to the checker, the tape and the listener in one step.
//!
//! A scalar is drafted on the tape, and kept only if it holds. One subschema is asked in line; the branches of a union
//! and `uniqueItems` take a call.

use super::document::Document;
use super::event::{Event, Listener};
use super::feed::Feed;
use super::token::Token;
use crate::base::kind::{Class, Kind, Literal, Spelling};
use crate::base::name::{Name, Short, WINDOW};
use crate::check::Checker;
use crate::lex::{Flow, Validated, WholeSink};
use crate::schema::{Node, Plan, Table};
use crate::tape::{Tape, hash_of_string};

impl<L: Listener> WholeSink for Feed<'_, L> {
    #[inline(always)]
    fn takes_whole(&self) -> bool {
        !self.document.is_unusual
    }

    #[inline(always)]
    fn expected_key(&mut self, window: Validated<&[u8; WINDOW]>) -> Option<usize> {
        let Document { checker, tape, .. } = &mut *self.document;
        checker.fast_expected_key(
            self.table,
            #[inline(always)]
            |spelled| {
                let key = window.before_quote(spelled.find(*window)?.length)?;
                tape.push_new_key(key, spelled.fingerprint).map(|()| key.length)
            },
        )
    }

    #[inline(always)]
    fn whole_key(&mut self, key: Validated<Short<'_>>) -> Option<Flow> {
        let Document { checker, tape, .. } = &mut *self.document;
        let (name, hash, is_new) = tape.draft_key(key)?;
        let has_passed = is_new && checker.fast_key(self.table, name, hash, true).is_some();
        tape.keep_key(key.length);
        Some(match (has_passed, is_new) {
            (true, _) => Ok(()),
            (false, true) => self.lend().take_other_key(name, hash),
            (false, false) => self.lend().take_doubtful_key(hash),
        })
    }

    #[inline(always)]
    fn whole_string(&mut self, string: Validated<Short<'_>>) -> Option<()> {
        let Document { checker, tape, .. } = &mut *self.document;
        let text = tape.draft(Class::String, string)?;
        fast_string(checker, self.table, tape, text.len(), move || string.name(text))?;
        self.keep_draft(Class::String, string.length);
        Some(())
    }

    #[inline(always)]
    fn written_string(&mut self, write: Validated<impl FnOnce(&mut [u8]) -> Option<usize>>) -> Option<()> {
        let Document { checker, tape, .. } = &mut *self.document;
        let length = tape.draft_with(write)?;
        fast_string(checker, self.table, tape, length, || tape.drafted_name())?;
        self.keep_draft(Class::String, length);
        Some(())
    }

    #[inline(always)]
    fn whole_number(&mut self, number: Validated<Short<'_>>, spelling: Spelling) -> Option<()> {
        let (Document { checker, tape, .. }, table) = (&mut *self.document, self.table);
        let text = tape.draft(Class::Number, number)?;
        match checker.next_node(table) {
            Some(node) => checker.fast_whole(table.accepts_number(node, text, number.start(), spelling))?,
            None => fast_other_number(checker, table, tape, text, number.start(), spelling)?,
        }
        self.keep_draft(Class::Number, number.length);
        Some(())
    }

    #[inline(always)]
    fn whole_literal(&mut self, literal: Literal) -> Option<()> {
        let Document { checker, tape, .. } = &mut *self.document;
        match checker.next_node(self.table) {
            Some(node) => checker.fast_whole(admits(node, literal))?,
            None => fast_other_literal(checker, self.table, literal)?,
        }
        let node = tape.seal_literal(literal);
        self.record(Token::EndLiteral(node));
        Some(())
    }
}

impl<L: Listener> Feed<'_, L> {
    /// Takes a key that is new, and that the summary does not settle.
    #[inline(never)]
    fn take_other_key(&mut self, name: Name<'_>, hash: u64) -> Flow {
        let checker = &mut self.document.checker;
        checker.key(self.table, name, hash);
        if checker.has_refused() { self.refuse(Token::Key(hash)) } else { Ok(()) }
    }

    /// As [`record`](Self::record), for all the tokens of a string or number whose draft has this length.
    #[inline(always)]
    fn keep_draft(&mut self, class: Class, length: usize) {
        let tape = &mut self.document.tape;
        let path = || tape.path(tape.depth());
        if class == Class::String {
            self.listener.hear(|| Some(Event::Begin { path: path(), kind: Kind::String }));
            self.listener.hear(|| (length > 0).then(|| Event::Text { path: path(), text: tape.drafted_name().text() }));
        }
        self.listener.hear(|| Some(Event::Value { path: path(), value: tape.drafted() }));
        tape.keep_draft(length);
    }
}

/// Checks a string in one piece. `name` is called only if the length does not settle it.
#[inline(always)]
fn fast_string<'a>(
    checker: &mut Checker,
    table: &Table,
    tape: &Tape,
    length: usize,
    name: impl FnOnce() -> Name<'a>,
) -> Option<()> {
    match checker.next_node(table) {
        Some(node) => checker.fast_whole(table.accepts_string(node, length, name)),
        None => {
            let name = name();
            fast_other_string(checker, table, tape, name.text(), name.head())
        }
    }
}

#[inline(never)]
fn fast_other_string(checker: &mut Checker, table: &Table, tape: &Tape, text: &str, head: u128) -> Option<()> {
    let name = Name::from_parts(text, head);
    if let Some(node) = checker.unique_node(table) {
        table.accepts_string(node, text.len(), || name).then_some(())?;
        return checker.fast_unique(tape.drafted(), |hasher| hash_of_string(text, hasher));
    }
    checker.fast_union(table, |node| table.accepts_string(node, text.len(), || name))
}

#[inline(never)]
fn fast_other_number(
    checker: &mut Checker,
    table: &Table,
    tape: &Tape,
    text: &str,
    start: u128,
    spelling: Spelling,
) -> Option<()> {
    if let Some(node) = checker.unique_node(table) {
        table.accepts_number(node, text, start, spelling).then_some(())?;
        return checker.fast_unique(tape.drafted(), |hasher| tape.drafted().hash_with(hasher));
    }
    checker.fast_union(table, |node| table.accepts_number(node, text, start, spelling))
}

#[inline(never)]
fn fast_other_literal(checker: &mut Checker, table: &Table, literal: Literal) -> Option<()> {
    checker.fast_union(table, |node| admits(node, literal))
}

#[inline(always)]
fn admits(node: &Node, literal: Literal) -> bool {
    node.plans[Class::from(literal) as usize] == Plan::Always
}
