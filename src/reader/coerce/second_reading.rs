//! A wrapper that the schema allows until it ends, as an object that may have other keys. Its finished value is read
//! again as the root.

use std::mem::take;

use super::Coercer;
use super::answer::{is_answer, is_neutral, may_wrap};
use crate::base::kind::Kind;
use crate::base::slip::NoteKind;
use crate::lex::{Chunk, Lexer};
use crate::reader::document::Document;
use crate::reader::{Dynamic, Note, Progress, Reader};
use crate::schema::{NodeId, Table};
use crate::tape::{Segment, View, pointer_tokens, push_token};

impl Coercer<'_, '_> {
    /// The root has ended. With violations collected on the way, only now can it be seen to be a wrapper.
    pub(super) fn end(&mut self) -> Progress {
        let Document { violations, coerces, is_list, .. } = &*self.document;
        if !violations.is_empty() && *coerces && !is_list {
            self.read_again(0);
        }
        Progress::Ended
    }

    /// If the refused root at `node` is a wrapper around a value that fits, makes that value the document.
    pub(super) fn read_again(&mut self, node: usize) -> bool {
        let peeled = peel(self.schema.table(), View::finished(&self.document.tape, node));
        let Some((value, pointer, levels)) = peeled.filter(|_| !self.document.has_left_out_of_root()) else {
            return false;
        };
        let is_neutral = |token: &str| is_neutral(token) || token == "0";
        let has_neutral_keys = pointer_tokens(&pointer).into_iter().flatten().all(|token| is_neutral(&token));
        let text = format!("{value}\n");
        let mut reader =
            Reader::of(self.schema.clone(), Lexer::new(false, self.limits_within(levels)), self.document.sibling());
        reader.document.keep_going = false;
        let (mut chunk, mut progress) = (Chunk::new(text.as_bytes()), Progress::Open);
        while matches!(progress, Progress::Open) && !chunk.rest().is_empty() {
            let taken;
            (taken, progress) = reader.read(&chunk, &mut Dynamic(None));
            chunk.advance(taken);
        }
        if !matches!(progress, Progress::Ended)
            || !reader.document.tape.root().is_some_and(|root| is_answer(self.schema.table(), root, has_neutral_keys))
        {
            return false;
        }
        // The second reading has no offsets in the model's text, so its notes stand at the wrapper's end.
        let offset = self.lexer.token_place().offset;
        let within = |note: Note| {
            let rest = note.pointer.strip_prefix(&pointer).filter(|rest| rest.is_empty() || rest.starts_with('/'));
            Note { pointer: rest.unwrap_or_default().to_owned(), ..note }
        };
        let mut notes: Vec<_> = take(&mut self.document.notes).into_iter().map(within).collect();
        notes.push(Note { kind: NoteKind::Wrapper, pointer: String::new(), offset });
        notes.extend(take(&mut reader.document.notes).into_iter().map(|note| Note { offset, ..note }));
        (reader.document.notes, reader.document.keep_going) = (notes, self.document.keep_going);
        *self.document = reader.document;
        self.announce();
        true
    }
}

/// The value inside a refused root that is a wrapper, with its pointer and depth. Wrappers within that would be
/// refused as the root was are passed too, so that the value is not read again for each.
fn peel<'a>(table: &Table, root: View<'a>) -> Option<(View<'a>, String, usize)> {
    let only_child = |value: View<'a>| {
        let member = value.members().next().filter(|(key, _)| may_wrap(table, key));
        let child = member.map(|(key, child)| (Segment::Key(key), child));
        child.or_else(|| Some((Segment::Index(0), value.items().next()?))).filter(|_| value.len() == 1)
    };
    let (mut value, mut pointer, mut levels) = (root, String::new(), 0);
    while let Some((segment, child)) = only_child(value) {
        let is_like_root =
            value.class() == root.class() && (value.kind() == Kind::Object || child.kind() == Kind::Array);
        if levels > 0 && !is_like_root && table.admits(NodeId::ROOT, value.class()) {
            break;
        }
        push_token(&mut pointer, segment);
        (value, levels) = (child, levels + 1);
    }
    (levels > 0).then_some((value, pointer, levels))
}
