//! Tells a listener the text that is not the value: prose and reasoning.

use crate::base::bytes::whole_characters;
use crate::reader::{Dynamic, Event, Listener, Reader};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(super) enum Voice {
    #[default]
    Prose,
    Reasoning,
}

/// It holds nothing until somebody listens.
#[derive(Debug, Clone, Default)]
pub(super) struct Transcript(Option<Box<Untold>>);

#[derive(Debug, Clone, Default)]
struct Untold {
    /// The text of a candidate that may yet prove to be prose, and then what has followed it.
    kept: Vec<u8>,
    /// Where the candidate ends in that, once it has.
    end: Option<usize>,
    /// The first bytes of a character, and whose they are.
    partial: Vec<u8>,
    voice: Voice,
}

impl Transcript {
    #[inline]
    pub(super) fn keep(&mut self, bytes: &[u8]) {
        self.0.get_or_insert_default().kept.extend_from_slice(bytes);
    }

    #[inline]
    pub(super) fn end_candidate(&mut self, listener: &Dynamic<'_>) {
        if self.0.is_some() || listener.0.is_some() {
            let untold = self.0.get_or_insert_default();
            untold.end.get_or_insert(untold.kept.len());
        }
    }

    /// What is kept of the candidate.
    pub(super) fn candidate(&self) -> &[u8] {
        self.0.as_ref().map_or(&[], |untold| &untold.kept[..untold.end.unwrap_or(untold.kept.len())])
    }

    /// Tells what was kept, with the candidate's own text only if it `is_prose`.
    #[inline]
    pub(super) fn release(&mut self, is_prose: bool, reader: &Reader, listener: &mut Dynamic<'_>) {
        if let Some(untold) = &mut self.0 {
            untold.release(is_prose, reader, listener);
        }
    }

    #[inline]
    pub(super) fn tell(&mut self, voice: Voice, bytes: &[u8], reader: &Reader, listener: &mut Dynamic<'_>) {
        if listener.0.is_some() {
            self.0.get_or_insert_default().tell(voice, bytes, reader, listener);
        }
    }

    /// Tells the bytes of a character that will not be finished, as U+FFFD.
    #[inline]
    pub(super) fn flush(&mut self, reader: &Reader, listener: &mut Dynamic<'_>) {
        if let Some(untold) = &mut self.0 {
            untold.send(untold.partial.len(), reader, listener);
        }
    }
}

impl Untold {
    #[inline(never)]
    fn release(&mut self, is_prose: bool, reader: &Reader, listener: &mut Dynamic<'_>) {
        let (mut kept, end) = (std::mem::take(&mut self.kept), self.end.take());
        let start = if is_prose { 0 } else { end.unwrap_or(kept.len()) };
        self.tell(Voice::Prose, &kept[start..], reader, listener);
        kept.clear();
        self.kept = kept;
    }

    fn tell(&mut self, voice: Voice, bytes: &[u8], reader: &Reader, listener: &mut Dynamic<'_>) {
        if bytes.is_empty() {
            return;
        }
        if voice != self.voice {
            self.send(self.partial.len(), reader, listener);
        }
        self.voice = voice;
        self.partial.extend_from_slice(bytes);
        self.send(whole_characters(&self.partial).len(), reader, listener);
    }

    fn send(&mut self, length: usize, reader: &Reader, listener: &mut Dynamic<'_>) {
        let (path, text) = (reader.document.tape.path(0), &*String::from_utf8_lossy(&self.partial[..length]));
        listener.hear(|| match self.voice {
            _ if text.is_empty() => None,
            Voice::Prose => Some(Event::Prose { path, text }),
            Voice::Reasoning => Some(Event::Reasoning { path, text }),
        });
        self.partial.drain(..length);
    }
}
