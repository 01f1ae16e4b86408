//! What a source may yield.

use serde::Serialize;

use crate::{Delta, Error, Event, Part, Reply};

/// What the source of a [`ReplyStream`](crate::ReplyStream) yields: bytes of the response body, a [`Chunk`] or a [`Delta`].
pub trait Input {
    /// Pushes this to `reply`, handing on the events.
    fn push_to(self, reply: &mut Reply, on_event: impl FnMut(Part<'_>, Event<'_>)) -> Result<(), Error>;
}

impl<T: AsRef<[u8]>> Input for T {
    fn push_to(self, reply: &mut Reply, on_event: impl FnMut(Part<'_>, Event<'_>)) -> Result<(), Error> {
        reply.push_with(self, on_event)
    }
}

impl Input for Delta<'_> {
    fn push_to(self, reply: &mut Reply, on_event: impl FnMut(Part<'_>, Event<'_>)) -> Result<(), Error> {
        reply.push_delta_with(self, on_event)
    }
}

/// A chunk that a client library has decoded, which goes in as by [`Reply::push_chunk`]: `chunks.map_ok(Chunk)`.
#[derive(Debug, Clone, Copy)]
pub struct Chunk<T>(pub T);

impl<T: Serialize> Input for Chunk<T> {
    fn push_to(self, reply: &mut Reply, on_event: impl FnMut(Part<'_>, Event<'_>)) -> Result<(), Error> {
        reply.push_chunk_with(&self.0, on_event)
    }
}
