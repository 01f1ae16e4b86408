//! The answer as the only item of an array, or as the only member under a key that the schema does not declare.
//!
//! Mostly the checker refuses a wrapper at once, and the value inside streams as the root. Where the schema allows
//! other keys, it refuses the wrapper only at its end, and the finished value inside is read again.

use std::mem::{replace, take};

use super::aside::{Met, Seen};
use super::{Coercer, Enclosure, Stage, Step};
use crate::base::error::Error;
use crate::base::kind::{Class, Container, Kind};
use crate::base::slip::NoteKind;
use crate::lex::{Chunk, Lexer, Stop};
use crate::reader::document::Document;
use crate::reader::event::{Event, Listener};
use crate::reader::feed::ended_node;
use crate::reader::token::Token;
use crate::reader::{Dynamic, Note, Progress, Reader};
use crate::schema::{NodeId, Plan, Table};
use crate::tape::{Segment, View, push_token};

/// What holds after all if the wrappers turn out to be none.
#[derive(Debug, Clone)]
pub(super) struct Wrappers {
    /// The refusal of the outermost.
    error: Error,
    /// The document as it was then, once another has taken its place.
    document: Option<Document>,
    /// Where the innermost was met.
    offset: usize,
}

impl Coercer<'_, '_> {
    /// Takes a refused token for a sign of a wrapper, if it can be one. Returns whether it has.
    pub(super) fn unwrap_at(&mut self, token: Token) -> bool {
        let (tape, table) = (&self.document.tape, self.schema.table());
        let is_first_child = tape.depth() == 1 && tape.top().count == 0;
        let in_array = tape.top().container == Some(Container::Array);
        let stage = match token {
            _ if self.document.keep_going || self.document.is_list => return false,
            Token::Close(node) if tape.depth() == 1 => return self.read_again(node),
            Token::Open(Container::Object) if tape.depth() == 0 => Stage::WrapperKey,
            Token::Open(Container::Array) if tape.depth() == 0 => Stage::WrapperValue,
            Token::Open(Container::Array) if is_first_child && in_array => Stage::Reading,
            Token::Key(_) if is_first_child && may_wrap(table, tape.sealed_text()) => Stage::WrapperValue,
            _ => return false,
        };
        _ = self.feed().reject(token);
        let place = self.lexer.token_place();
        if let Some(error) = self.document.refusal.take().map(|error| error.at(place)) {
            let first = || Box::new(Wrappers { error, document: None, offset: 0 });
            self.coercion.wrappers.get_or_insert_with(first).offset = place.offset;
        }
        self.coercion.stage = stage;
        self.coercion.text.clear();
        if let Stage::Reading = stage {
            self.enter_wrapper(token);
        }
        true
    }

    /// Acts on a token of a wrapper's own.
    pub(super) fn follow_wrapper(&mut self, met: Met) -> Step {
        let table = self.schema.table();
        let may_be_word = table.choices(NodeId::ROOT).next().is_some();
        match (self.coercion.stage, met.seen) {
            (Stage::WrapperValue, None) if may_be_word && met.stop == Stop::Faulted => self.enter_wrapper(None),
            (_, None) | (Stage::WrapperKey, Some(Seen::BeginKey)) => {}
            (Stage::WrapperKey, Some(Seen::EndKey))
                if may_wrap(table, &String::from_utf8_lossy(&self.coercion.text)) =>
            {
                self.coercion.stage = Stage::WrapperValue;
            }
            (Stage::WrapperValue, Some(Seen::Value(token))) if may_be_word || may_begin_answer(table, token) => {
                self.enter_wrapper(token);
            }
            (Stage::Closing(token), Some(Seen::Close)) => {
                self.note_slip(met);
                return self.close_enclosure(token);
            }
            _ => return Err(self.no_wrapper()),
        }
        self.note_slip(met);
        Ok(())
    }

    /// Starts the document afresh, with the first token inside a wrapper if that is no word.
    fn enter_wrapper(&mut self, token: impl Into<Option<Token>>) {
        let Some(wrappers) = &mut self.coercion.wrappers else { return };
        let fresh = self.document.sibling();
        let earlier = replace(self.document, fresh);
        if earlier.is_shown() {
            self.listener.hear(|| Some(Event::Restart { path: earlier.tape.path(0) }));
        }
        earlier.notes.iter().for_each(|note| self.document.note(note.kind, note.offset, self.listener));
        self.document.note(NoteKind::Wrapper, wrappers.offset, self.listener);
        wrappers.document.get_or_insert(earlier);
        (self.coercion.stage, self.document.is_wrapped) = (Stage::Reading, true);
        self.enclose(Some(Enclosure::Wrapper));
        _ = token.into().map(|token| self.feed().take_slowly(token));
    }

    /// Keeps back the token that ends an enclosed value.
    pub(super) fn hold_ending(&mut self, token: Token) -> Step {
        self.coercion.stage = Stage::Closing(token);
        let is_wrapped = matches!(self.coercion.enclosures.last(), Some((Enclosure::Wrapper, _)));
        let value = ended_node(token).map(|node| View::finished(&self.document.tape, node));
        if is_wrapped && value.is_some_and(|value| !is_answer(self.schema.table(), value)) {
            Err(self.no_wrapper())
        } else {
            Ok(())
        }
    }

    fn no_wrapper(&self) -> Progress {
        self.coercion.wrappers.as_ref().map_or(Progress::Open, |wrappers| Progress::Refused(wrappers.error.clone()))
    }

    /// Puts the document back as it was when the outermost wrapper was refused, and returns that refusal.
    pub(super) fn give_up_wrappers(&mut self) -> Option<Error> {
        let Wrappers { error, document, .. } = *self.coercion.wrappers.take()?;
        if let Some(document) = document {
            *self.document = document;
            self.announce();
        }
        Some(error)
    }

    /// The root has ended. With violations collected on the way, only now can it be seen to be a wrapper.
    pub(super) fn end(&mut self) -> Progress {
        let Document { violations, coerces, is_list, .. } = &*self.document;
        if !violations.is_empty() && *coerces && !is_list {
            self.read_again(0);
        }
        Progress::Ended
    }

    /// If the refused root at `node` is a wrapper around a value that fits, makes that value the document.
    fn read_again(&mut self, node: usize) -> bool {
        let Some((value, pointer, levels)) = peel(self.schema.table(), View::finished(&self.document.tape, node))
        else {
            return false;
        };
        let text = format!("{value}\n");
        let mut reader =
            Reader::of(self.schema, Lexer::new(false, self.limits_within(levels)), self.document.sibling());
        reader.document.keep_going = false;
        let (mut chunk, mut progress) = (Chunk::new(text.as_bytes()), Progress::Open);
        while matches!(progress, Progress::Open) && !chunk.rest().is_empty() {
            let taken;
            (taken, progress) = reader.read(&chunk, &mut Dynamic(None));
            chunk.advance(taken);
        }
        if !matches!(progress, Progress::Ended)
            || !reader.document.tape.root().is_some_and(|root| is_answer(self.schema.table(), root))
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

    /// Tells the listener that the document has taken the place of another.
    fn announce(&mut self) {
        let (path, root) = (self.document.tape.path(0), self.document.tape.root());
        self.listener.hear(|| Some(Event::Restart { path }));
        self.document.notes.iter().for_each(|note| self.listener.hear(|| Some(Event::Note { path, note })));
        self.listener.hear(|| {
            root.map(|value| match value.is_finished() {
                true => Event::Value { path, value },
                false => Event::Begin { path, kind: value.kind() },
            })
        });
    }
}

/// What stands under `error` tells why there is no answer, however well it fits.
fn may_wrap(table: &Table, key: &str) -> bool {
    !["error", "errors"].iter().any(|word| word.eq_ignore_ascii_case(key)) && !table.declares_at_root(key)
}

/// Whether the schema means the root to be of this class. One with `properties` and no `type` admits any number, but
/// `{"extra": 1}` is no wrapper around the answer 1.
fn is_meant(table: &Table, class: Class) -> bool {
    let plans = table.node(NodeId::ROOT).plans;
    plans[class as usize] != Plan::Never && (plans[class as usize] != Plan::Always || plans.contains(&Plan::Never))
}

fn may_begin_answer(table: &Table, token: Token) -> bool {
    match token {
        Token::BeginNumber => is_meant(table, Class::Number),
        Token::BeginLiteral(literal) => is_meant(table, literal.into()),
        Token::BeginString => is_meant(table, Class::String) || !table.admits(NodeId::ROOT, Class::String),
        _ => true,
    }
}

/// An empty value fits too many schemas to show that it is the answer.
fn is_answer(table: &Table, value: View<'_>) -> bool {
    let is_empty = match value.kind() {
        Kind::Null => true,
        Kind::Bool | Kind::Number => false,
        Kind::String => value.as_str() == Some(""),
        Kind::Array | Kind::Object => value.is_empty(),
    };
    !is_empty && is_meant(table, value.class())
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
