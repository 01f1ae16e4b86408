//! The answer as the only item of an array, or as the only member under a key that the schema does not declare.
//!
//! Mostly the checker refuses a wrapper at once, and the value inside streams as the root.

use std::mem::replace;

use super::answer::{is_answer, is_neutral, may_begin_answer, may_wrap};
use super::aside::{Met, Seen};
use super::{Coercer, Enclosure, Stage, Step};
use crate::base::error::{Error, Excerpt};
use crate::base::kind::Container;
use crate::base::slip::NoteKind;
use crate::lex::Stop;
use crate::reader::Progress;
use crate::reader::document::Document;
use crate::reader::event::{Event, Listener};
use crate::reader::feed::ended_node;
use crate::reader::token::Token;
use crate::schema::NodeId;
use crate::tape::View;

/// What holds after all if the wrappers turn out to be none.
#[derive(Debug, Clone)]
pub(super) struct Wrappers {
    /// The refusal of the outermost.
    error: Error,
    /// The document as it was then, once another has taken its place.
    document: Option<Document>,
    has_neutral_keys: bool,
}

impl Coercer<'_, '_> {
    /// Takes a refused token for a sign of a wrapper if it can be one, and else rejects it.
    pub(super) fn unwrap_at(&mut self, token: Token) -> Step {
        let may_unwrap = !self.document.keep_going && !self.document.is_list;
        if let (Token::Close(node), 1, true) = (token, self.document.tape.depth(), may_unwrap)
            && self.read_again(node)
        {
            return Ok(());
        }
        let tape = &self.document.tape;
        let (depth, is_new) = (tape.depth(), |depth| tape.level(depth).count == 0);
        let in_new_arrays =
            || (1..=depth).all(|depth| is_new(depth) && tape.level(depth).container == Some(Container::Array));
        let stage = match token {
            _ if !may_unwrap => None,
            Token::Open(Container::Object) if depth == 0 => Some(Stage::WrapperKey),
            Token::Open(Container::Array) if depth == 0 => Some(Stage::WrapperValue),
            Token::Open(Container::Array) if in_new_arrays() => Some(Stage::Reading),
            Token::Key(_) if depth == 1 && is_new(1) && !self.document.has_left_out_of_root() => {
                Some(Stage::WrapperKey)
            }
            _ => None,
        };
        let key = matches!(token, Token::Key(_)).then(|| tape.sealed_text().to_owned());
        _ = self.feed().reject(token);
        let Some(stage) = stage else { return Ok(()) };
        let place = self.lexer.token_place();
        if let Some(error) = self.document.refusal.take().map(|error| error.at(place)) {
            let first = || Box::new(Wrappers { error, document: None, has_neutral_keys: true });
            self.coercion.wrappers.get_or_insert_with(first);
        }
        self.coercion.stage = stage;
        self.coercion.text.clear();
        if let Stage::Reading = stage {
            // The arrays that are open begin again, one level further out.
            self.enter_wrapper(token);
            (1..depth).for_each(|_| _ = self.feed().take_slowly(token));
        }
        key.map_or(Ok(()), |key| self.end_wrapper_key(&key))
    }

    fn end_wrapper_key(&mut self, key: &str) -> Step {
        match &mut self.coercion.wrappers {
            Some(wrappers) if may_wrap(self.schema.table(), key) => wrappers.has_neutral_keys &= is_neutral(key),
            _ => return Err(self.no_wrapper()),
        }
        self.coercion.stage = Stage::WrapperValue;
        Ok(())
    }

    /// Acts on a token of a wrapper's own.
    pub(super) fn follow_wrapper(&mut self, met: Met) -> Step {
        let table = self.schema.table();
        let may_be_word = table.choices(NodeId::ROOT).next().is_some();
        match (self.coercion.stage, met.seen) {
            (Stage::WrapperValue, None) if may_be_word && met.stop == Stop::Faulted => self.enter_wrapper(None),
            (_, None) | (Stage::WrapperKey, Some(Seen::BeginKey)) => {}
            (Stage::WrapperKey, Some(Seen::EndKey)) => {
                let key = String::from_utf8_lossy(&self.coercion.text).into_owned();
                self.end_wrapper_key(&key)?;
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
        // One note stands for all the wrappers, since each restart tells the notes again.
        if wrappers.document.is_none() {
            self.document.note(NoteKind::Wrapper, wrappers.error.offset().unwrap_or_default(), self.listener);
        }
        wrappers.document.get_or_insert(earlier);
        (self.coercion.stage, self.document.is_wrapped) = (Stage::Reading, true);
        self.enclose(Some(Enclosure::Wrapper));
        _ = token.into().map(|token| self.feed().take_slowly(token));
    }

    /// Keeps back the token that ends an enclosed value.
    pub(super) fn hold_ending(&mut self, token: Token) -> Step {
        self.coercion.stage = Stage::Closing(token);
        let is_wrapped = matches!(self.coercion.enclosures.last(), Some((Enclosure::Wrapper, _)));
        let has_neutral_keys = self.coercion.wrappers.as_ref().is_some_and(|wrappers| wrappers.has_neutral_keys);
        let value = ended_node(token).map(|node| View::finished(&self.document.tape, node));
        if is_wrapped && value.is_some_and(|value| !is_answer(self.schema.table(), value, has_neutral_keys)) {
            Err(self.no_wrapper())
        } else {
            Ok(())
        }
    }

    fn no_wrapper(&self) -> Progress {
        self.coercion.wrappers.as_ref().map_or(Progress::Open, |wrappers| Progress::Refused(wrappers.error.clone()))
    }

    /// Puts the document back as it was when the outermost wrapper was refused, and returns that refusal. `inner` is
    /// the error since then, which stands if there was no wrapper.
    pub(super) fn give_up_wrappers(&mut self, inner: Error) -> Error {
        let Some(wrappers) = self.coercion.wrappers.take() else { return inner };
        let Wrappers { error, document: Some(document), .. } = *wrappers else { return wrappers.error };
        let has_got_inside = self.document.tape.depth() > 0 && inner != error;
        *self.document = document;
        self.announce();
        let pointer = Excerpt(inner.pointer(), 200);
        match (has_got_inside, inner.pointer()) {
            (false, _) => error,
            (true, "") => error.with_remark(format!("nor does the value inside fit: {}", inner.message())),
            (true, _) => error.with_remark(format!("nor does the value inside fit: {pointer}: {}", inner.message())),
        }
    }

    /// Tells the listener that the document has taken the place of another.
    pub(super) fn announce(&mut self) {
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
