//! What a parser tells as it reads.

use serde_json::Value;

use super::note::Note;
use crate::base::kind::Kind;
use crate::tape::{Path, View};

/// Something that has just happened; see [`Parser::push_with`](crate::Parser::push_with).
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub enum Event<'a> {
    /// An object, array or string has begun.
    Begin {
        /// Where it is.
        path: Path<'a>,
        /// Which of them it is.
        kind: Kind,
    },
    /// A string has grown.
    Text {
        /// Where it is.
        path: Path<'a>,
        /// The new text: whole characters, at least one.
        text: &'a str,
    },
    /// A value has ended, and will not change. The root comes last.
    Value {
        /// Where it is.
        path: Path<'a>,
        /// All of it.
        value: View<'a>,
    },
    /// A slip was mended.
    Note {
        /// The innermost value that had begun.
        path: Path<'a>,
        /// What it was.
        note: &'a Note,
    },
    /// What was taken for the value is given up: forget all events about it. If a value that has already ended takes
    /// its place, a single `Value` event for the root follows, at the latest when the text ends.
    Restart {
        /// The root.
        path: Path<'a>,
    },
    /// More of the text around the value. A `Restart` does not take it back.
    Prose {
        /// The root.
        path: Path<'a>,
        /// The new text: whole characters, at least one.
        text: &'a str,
    },
    /// More of the model's reasoning, without its markers. A `Restart` does not take it back.
    Reasoning {
        /// The root.
        path: Path<'a>,
        /// The new text: whole characters, at least one.
        text: &'a str,
    },
}

/// An [`Event`] that outlives its parser, with a JSON Pointer for its path.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum OwnedEvent {
    /// See [`Event::Begin`].
    Begin {
        /// Where it is.
        pointer: String,
        /// An object, array or string.
        kind: Kind,
    },
    /// See [`Event::Text`].
    Text {
        /// Where it is.
        pointer: String,
        /// The new text.
        text: String,
    },
    /// See [`Event::Value`].
    Value {
        /// Where it is.
        pointer: String,
        /// All of it.
        value: Value,
    },
    /// See [`Event::Note`].
    Note {
        /// The innermost value that had begun.
        pointer: String,
        /// What was mended.
        note: Note,
    },
    /// See [`Event::Restart`].
    Restart {
        /// Empty: the root.
        pointer: String,
    },
    /// See [`Event::Prose`].
    Prose {
        /// The new text.
        text: String,
    },
    /// See [`Event::Reasoning`].
    Reasoning {
        /// The new text.
        text: String,
    },
}

impl<'a> Event<'a> {
    /// Where it happened.
    pub fn path(&self) -> Path<'a> {
        let (Self::Begin { path, .. }
        | Self::Text { path, .. }
        | Self::Value { path, .. }
        | Self::Note { path, .. }
        | Self::Prose { path, .. }
        | Self::Reasoning { path, .. }
        | Self::Restart { path }) = *self;
        path
    }

    /// A copy that borrows nothing.
    pub fn into_owned(self) -> OwnedEvent {
        let pointer = self.path().to_string();
        match self {
            Self::Begin { kind, .. } => OwnedEvent::Begin { pointer, kind },
            Self::Text { text, .. } => OwnedEvent::Text { pointer, text: text.to_owned() },
            Self::Value { value, .. } => OwnedEvent::Value { pointer, value: value.to_value() },
            Self::Note { note, .. } => OwnedEvent::Note { pointer, note: note.clone() },
            Self::Restart { .. } => OwnedEvent::Restart { pointer },
            Self::Prose { text, .. } => OwnedEvent::Prose { text: text.to_owned() },
            Self::Reasoning { text, .. } => OwnedEvent::Reasoning { text: text.to_owned() },
        }
    }
}

impl OwnedEvent {
    /// Where it happened, as a JSON Pointer.
    pub fn pointer(&self) -> &str {
        match self {
            Self::Begin { pointer, .. }
            | Self::Text { pointer, .. }
            | Self::Value { pointer, .. }
            | Self::Note { pointer, .. }
            | Self::Restart { pointer } => pointer,
            Self::Prose { .. } | Self::Reasoning { .. } => "",
        }
    }
}

/// Where events go. With [`Silent`], the code that makes them is compiled away.
pub(crate) trait Listener {
    const HEARS: bool;

    fn hear<'a>(&mut self, event: impl FnOnce() -> Option<Event<'a>>);
    /// The same listener, for code that is too rare to be compiled twice.
    fn as_dynamic(&mut self) -> Dynamic<'_>;
}

pub(crate) struct Silent;

impl Listener for Silent {
    const HEARS: bool = false;

    #[inline(always)]
    fn hear<'a>(&mut self, _: impl FnOnce() -> Option<Event<'a>>) {}

    fn as_dynamic(&mut self) -> Dynamic<'_> {
        Dynamic(None)
    }
}

pub(crate) struct Dynamic<'f>(pub(crate) Option<&'f mut dyn FnMut(Event<'_>)>);

impl Listener for Dynamic<'_> {
    const HEARS: bool = true;

    #[inline(always)]
    fn hear<'a>(&mut self, event: impl FnOnce() -> Option<Event<'a>>) {
        if let Some(listen) = &mut self.0
            && let Some(event) = event()
        {
            listen(event);
        }
    }

    fn as_dynamic(&mut self) -> Dynamic<'_> {
        Dynamic(self.0.as_mut().map(|listen| &mut **listen as &mut dyn FnMut(Event<'_>)))
    }
}
