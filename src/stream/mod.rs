//! A [`Reply`] fed by an asynchronous stream.

mod ask;
mod input;
mod log;
mod mirror;
mod snapshot;
mod update;

use std::fmt;
use std::pin::Pin;
use std::task::{Context, Poll};

use futures_core::{FusedStream, Stream};

pub use input::{Chunk, Input};
pub use snapshot::Snapshot;
pub use update::Update;
use update::Updates;

use crate::Reply;

/// How many inputs one poll reads before it lets other tasks, and timeouts, run.
const INPUTS_PER_POLL: usize = 256;

/// Reads a stream of response bytes, of a client library's [`Chunk`]s or of [`Delta`](crate::Delta)s, and yields
/// [`Update`]s: events or snapshots, and last the report. It needs the feature `futures`, and no particular runtime.
///
/// - The source's own error comes through unchanged. It ends the input, and the report still follows.
/// - An error of the reply, such as a model in a loop, drops the source at once and is told in the report.
/// - It is cancel-safe: a `next()` that is given up loses nothing. Dropping it drops the source, which hangs up.
/// - The source need be neither `Send` nor `Unpin`.
///
/// ```
/// use futures::{StreamExt, stream};
/// use json_sofar::{Cause, Delta, OwnedEvent, Reply, ReplyStream, Schema, Update};
///
/// # futures::executor::block_on(async {
/// let deltas = stream::iter([Ok(Delta::Content(r#"{"score": 4.2, "why": "it"#.into())), Err("connection reset")]);
/// let mut updates = ReplyStream::events(Reply::new(&Schema::any()), deltas);
/// while let Some(update) = updates.next().await {
///     match update {
///         Ok(Update::Event { event: OwnedEvent::Value { pointer, value }, .. }) => println!("{pointer} is {value}"),
///         Ok(Update::Report(report)) => assert_eq!(report.cause(), Some(Cause::Dropped)),
///         Ok(_) => {}
///         Err(error) => assert_eq!(error, "connection reset"),
///     }
/// }
/// assert_eq!(updates.reply().content().complete()?.get::<f64>("/score")?, 4.2);
/// # Ok::<(), json_sofar::Error>(())
/// # }).unwrap();
/// ```
#[must_use = "a stream does nothing unless it is polled"]
pub struct ReplyStream<S> {
    reply: Reply,
    /// `None` once the input has ended.
    source: Option<Pin<Box<S>>>,
    updates: Updates,
}

impl<S> ReplyStream<S> {
    /// Yields an [`Update::Event`] for each event of the content and of the calls.
    pub fn events(reply: Reply, source: S) -> Self {
        Self { reply, source: Some(Box::pin(source)), updates: Updates::events() }
    }

    /// Yields an [`Update::Snapshot`] of each part that has changed, whenever the source has nothing more ready.
    ///
    /// A reader that falls behind gets one snapshot and not a backlog. Each [`Snapshot`] shares what is finished with
    /// those before it, so its cost does not grow with the value.
    pub fn snapshots(reply: Reply, source: S) -> Self {
        Self { updates: Updates::snapshots(&reply), reply, source: Some(Box::pin(source)) }
    }

    /// The reply, for its views, completions and decisions. It may be one input ahead of the events yielded.
    pub fn reply(&self) -> &Reply {
        &self.reply
    }

    /// Drops the source and keeps what has arrived.
    pub fn into_reply(self) -> Reply {
        self.reply
    }

    fn end(&mut self) {
        self.source = None;
        let report = self.reply.finish_with(|part, event| self.updates.record(part, event));
        self.updates.close(report);
    }
}

impl<S, T, E> Stream for ReplyStream<S>
where
    S: Stream<Item = Result<T, E>>,
    T: Input,
{
    type Item = Result<Update, E>;

    fn poll_next(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        let this = self.get_mut();
        for _ in 0..INPUTS_PER_POLL {
            if let Some(update) = this.updates.pop() {
                return Poll::Ready(Some(Ok(update)));
            }
            let Some(source) = &mut this.source else { return Poll::Ready(None) };
            match source.as_mut().poll_next(context) {
                Poll::Ready(Some(Ok(input))) => {
                    if input.push_to(&mut this.reply, |part, event| this.updates.record(part, event)).is_err() {
                        this.end();
                    }
                }
                Poll::Ready(Some(Err(error))) => {
                    this.end();
                    return Poll::Ready(Some(Err(error)));
                }
                Poll::Ready(None) => this.end(),
                Poll::Pending => {
                    this.updates.take_snapshots();
                    return this.updates.pop().map_or(Poll::Pending, |update| Poll::Ready(Some(Ok(update))));
                }
            }
        }
        context.waker().wake_by_ref();
        Poll::Pending
    }
}

impl<S, T, E> FusedStream for ReplyStream<S>
where
    S: Stream<Item = Result<T, E>>,
    T: Input,
{
    fn is_terminated(&self) -> bool {
        self.source.is_none() && self.updates.is_empty()
    }
}

// Nothing in it is pinned but the source, which has its own box.
impl<S> Unpin for ReplyStream<S> {}

impl<S> fmt::Debug for ReplyStream<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ReplyStream").field("reply", &self.reply).finish_non_exhaustive()
    }
}
