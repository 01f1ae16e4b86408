//! What a source may yield.

use crate::{Delta, Error, Event, Part, Reply};

/// What the source of a [`ReplyStream`](crate::ReplyStream) yields: bytes of the response body, or a [`Delta`].
///
/// Implement it on a wrapper around a client library's chunk to give several deltas at once.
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
