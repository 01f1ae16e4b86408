//! Tells a listener the text that is not the value: prose and reasoning.

use crate::base::bytes::whole_characters;
use crate::reader::{Dynamic, Event, Listener};
use crate::tape::Path;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(super) enum Voice {
    #[default]
    Prose,
    Reasoning,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Transcript {
    /// The text of a candidate that may yet prove to be prose, and then what has followed it.
    kept: Vec<u8>,
    /// Where the candidate ends in that, once it has.
    end: Option<usize>,
    /// The first bytes of a character.
    partial: Vec<u8>,
    voice: Voice,
}

impl Transcript {
    #[inline]
    pub(super) fn keep(&mut self, bytes: &[u8]) {
        self.kept.extend_from_slice(bytes);
    }

    pub(super) fn end_candidate(&mut self) {
        self.end = Some(self.kept.len());
    }

    /// What is kept of the candidate.
    pub(super) fn candidate(&self) -> &[u8] {
        &self.kept[..self.end.unwrap_or(self.kept.len())]
    }

    /// Tells what was kept, with the candidate's own text only if it `is_prose`.
    #[inline]
    pub(super) fn release(&mut self, is_prose: bool, root: Path<'_>, listener: &mut Dynamic<'_>) {
        let start = if is_prose { 0 } else { self.candidate().len() };
        if start < self.kept.len() {
            let kept = self.kept.split_off(start);
            self.tell(Voice::Prose, &kept, root, listener);
        }
        self.kept.clear();
        self.end = None;
    }

    pub(super) fn tell(&mut self, voice: Voice, bytes: &[u8], root: Path<'_>, listener: &mut Dynamic<'_>) {
        if listener.0.is_none() {
            return;
        }
        if voice != self.voice {
            self.flush(root, listener);
        }
        self.voice = voice;
        self.partial.extend_from_slice(bytes);
        self.send(whole_characters(&self.partial).len(), root, listener);
    }

    /// Tells the bytes of a character that will not be finished, as U+FFFD.
    #[inline]
    pub(super) fn flush(&mut self, root: Path<'_>, listener: &mut Dynamic<'_>) {
        if !self.partial.is_empty() {
            self.send(self.partial.len(), root, listener);
        }
    }

    fn send(&mut self, length: usize, path: Path<'_>, listener: &mut Dynamic<'_>) {
        let text = &*String::from_utf8_lossy(&self.partial[..length]);
        listener.hear(|| match self.voice {
            _ if text.is_empty() => None,
            Voice::Prose => Some(Event::Prose { path, text }),
            Voice::Reasoning => Some(Event::Reasoning { path, text }),
        });
        self.partial.drain(..length);
    }
}
