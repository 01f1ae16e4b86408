//! What `ReplyStream` adds to a `Reply` that is fed by hand.

mod support;

use std::convert::Infallible;
use std::hint::black_box;
use std::task::Poll;

use futures::stream::FusedStream;
use futures::{FutureExt, StreamExt, stream};
use json_sofar::{Delta, Reply, ReplyStream, Schema};
use support::pool::{Document, Pool};
use support::race::Race;
use support::{documents, schemas};

fn main() {
    let mut race = Race::from_args();
    let mut by_size = Vec::new();
    for (name, steps) in [("arguments-4KB", 17), ("arguments-40KB", 170)] {
        let pool = Pool::generate(name, schemas::plan(), 16, |rng| documents::plan(rng, steps));
        let reply = Reply::new(&Schema::new(&pool.schema).unwrap());
        let mut time = |way, read: fn(Reply, &Document)| {
            let work = || pool.documents.iter().for_each(|document| read(reply.clone(), document));
            race.time(&format!("stream/{name}"), way, pool.chunks(), work)
        };
        let (borrowed, owned) = (time("by-hand", by_hand), time("events", streamed));
        by_size.push(time("snapshots", snapshots));
        race.compare("ns a delta: borrowed events by hand, owned events from the stream", name, borrowed, owned);
    }
    race.compare("ns a delta: usual size, ten times that", "snapshots", by_size[0], by_size[1]);
    race.finish();
}

fn deltas(document: &Document) -> impl Iterator<Item = Delta<'_>> {
    document.deltas().map(|text| Delta::Content(text.into())).chain([Delta::Finish("stop".into())])
}

fn by_hand(mut reply: Reply, document: &Document) {
    deltas(document).for_each(|delta| reply.push_delta_with(delta, |_, event| _ = black_box(event)).unwrap());
    black_box(reply.finish());
}

fn streamed(reply: Reply, document: &Document) {
    let mut updates = ReplyStream::events(reply, stream::iter(deltas(document).map(Ok::<_, Infallible>)));
    while !matches!(black_box(updates.next().now_or_never()), Some(None)) {}
}

/// The source pauses after each delta, as a network does, and the reader keeps the latest snapshot.
fn snapshots(reply: Reply, document: &Document) {
    let mut steps = deltas(document).flat_map(|delta| [Poll::Ready(Some(Ok::<_, Infallible>(delta))), Poll::Pending]);
    let source = stream::poll_fn(move |_| steps.next().unwrap_or(Poll::Ready(None)));
    let (mut updates, mut latest) = (ReplyStream::snapshots(reply, source), None);
    while !updates.is_terminated() {
        latest = black_box(updates.next().now_or_never().or(latest));
    }
}
