//! Keys that need more than the checker: those with `\_`, and those of members that were left out.

use crate::base::error::{Error, ErrorKind};
use crate::base::slip::NoteKind;
use crate::complete::Offender;
use crate::lex::{Flow, Halt, Sink};
use crate::reader::document::Document;
use crate::reader::event::Listener;
use crate::reader::feed::Feed;
use crate::schema::Table;

impl<L: Listener> Feed<'_, L> {
    /// Looks at a key that has just ended. Returns what has become of it, unless it is to be taken as it is.
    #[cold]
    pub(in crate::reader) fn review_key(&mut self) -> Option<Flow> {
        if let Some(offset) = self.document.mending().escaped_underscore.take() {
            self.document.review();
            let Document { checker, tape, .. } = &mut *self.document;
            let unescaped = tape.sealed_text().replace("\\_", "_");
            let declares = |key| checker.declares(self.table, key);
            if !tape.in_repeat() && declares(&unescaped) && !declares(tape.sealed_text()) {
                tape.drop_open_member();
                self.begin_key();
                self.text(&unescaped);
                let flow = self.end_key();
                self.document.note(NoteKind::EscapedUnderscore, offset, self.listener);
                return Some(flow);
            }
            self.document.note(NoteKind::UnknownEscape, offset, self.listener);
        }
        let Document { tape, mending, refusal, offender, .. } = &mut *self.document;
        let mut here = mending.as_ref()?.left_out.iter().rev().take_while(|(depth, _)| *depth == tape.depth());
        here.any(|(_, key)| key == tape.sealed_text()).then(|| {
            let error = Error::new(ErrorKind::Syntax, "the key is repeated, after its first value was null");
            (*refusal, *offender) = (Some(error.with_pointer(tape.tip_path())), Offender::Child);
            Err(Halt)
        })
    }
}

impl Document {
    pub(super) fn has_left_out_of_root(&self) -> bool {
        self.notes.iter().any(|note| note.kind == NoteKind::NullLeftOut && note.pointer.rfind('/') == Some(0))
    }

    /// Removes the member whose `null` was refused. Its key is kept until its object ends, since it may come again.
    pub(super) fn leave_out(&mut self, table: &Table, offset: usize, listener: &mut impl Listener) {
        self.note(NoteKind::NullLeftOut, offset, listener);
        let depth = self.tape.depth();
        let member = self.tape.open_key(depth).map(|key| (depth, key.to_owned()));
        self.mending().left_out.extend(member);
        self.checker.retract_member(table);
        self.tape.drop_open_member();
        self.mending().deferred = None;
        self.review();
    }
}
