//! The record of what was mended or passed over.

use std::fmt;

use serde::ser::{Serialize, SerializeStruct, Serializer};

use crate::base::error::Excerpt;
use crate::base::slip::NoteKind;

/// A slip in the model's text that has a single reading, and was read that way.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Note {
    pub(super) kind: NoteKind,
    pub(super) pointer: String,
    pub(super) offset: usize,
}

impl Note {
    /// What the slip was.
    pub fn kind(&self) -> NoteKind {
        self.kind
    }

    /// The JSON Pointer of the innermost value that had begun.
    pub fn pointer(&self) -> &str {
        &self.pointer
    }

    /// Where it is in the text, in bytes.
    pub fn offset(&self) -> usize {
        self.offset
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let place = if self.pointer.is_empty() { "(root)" } else { &self.pointer };
        write!(f, "{}: {} (byte {})", Excerpt(place, 200), self.kind.as_str().replace('-', " "), self.offset)
    }
}

impl Serialize for Note {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut note = serializer.serialize_struct("Note", 3)?;
        note.serialize_field("pointer", &self.pointer)?;
        note.serialize_field("kind", self.kind.as_str())?;
        note.serialize_field("offset", &self.offset)?;
        note.end()
    }
}
