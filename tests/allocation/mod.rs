//! Memory, counted on the workloads of the benchmarks.

#[path = "../support/heap.rs"]
mod heap;
#[path = "../../benches/support/mod.rs"]
mod support;

use std::hint::black_box;

use heap::measure;
use json_sofar::{Dialect, Event, Parser, Reply, Schema};
use support::pool::{Document, Pool, workloads};

use crate::reply_tests::bodies;

/// What a parser may take whatever its input.
const FIXED_BYTES: usize = 2048;

/// The pools with their schemas, each used once so that nothing it builds lazily is counted.
fn warm_workloads() -> impl Iterator<Item = (Pool, Schema)> {
    workloads().into_iter().map(|mut pool| {
        pool.documents.truncate(16);
        let schema = Schema::new(&pool.schema).unwrap();
        pool.documents.iter().for_each(|document| drop(read(&schema, document)));
        (pool, schema)
    })
}

fn read(schema: &Schema, document: &Document) -> Parser {
    let mut parser = Parser::new(schema);
    for chunk in document.chunks() {
        parser.push(chunk).unwrap();
        black_box(parser.view());
    }
    parser.finish().unwrap();
    parser
}

/// A few buffers that double: two calls for each doubling of the input, and a few for the stacks.
fn calls_for_growth(document: &Document) -> usize {
    8 + 2 * document.text.len().ilog2() as usize
}

#[test]
fn an_idle_parser_takes_under_two_kilobytes() {
    for (pool, schema) in warm_workloads() {
        let usage = measure(|| Box::new(Parser::new(&schema)));
        assert!(usage.held < FIXED_BYTES as isize, "{}: {usage:?}", pool.name);
    }
}

#[test]
fn a_push_allocates_only_to_grow() {
    for (pool, schema) in warm_workloads() {
        for document in &pool.documents {
            let usage = measure(|| read(&schema, document));
            assert!(usage.calls <= calls_for_growth(document), "{}: {usage:?}", pool.name);
        }
    }
}

#[test]
fn events_and_their_paths_allocate_nothing() {
    for (pool, schema) in warm_workloads() {
        let (document, mut parser) = (&pool.documents[0], Parser::new(&schema));
        let mut on_event = |event: Event<'_>| _ = black_box(event.path().matches("/steps/*/action"));
        let usage = measure(|| document.chunks().for_each(|chunk| parser.push_with(chunk, &mut on_event).unwrap()));
        assert!(usage.calls <= calls_for_growth(document), "{}: {usage:?}", pool.name);
    }
}

#[test]
fn the_peak_is_at_most_three_times_the_input() {
    for (pool, schema) in warm_workloads() {
        for document in &pool.documents {
            let (usage, length) = (measure(|| read(&schema, document)), document.text.len());
            assert!(usage.peak as usize <= FIXED_BYTES + 3 * length, "{}, {length} bytes: {usage:?}", pool.name);
        }
    }
}

#[test]
fn an_event_on_the_wire_allocates_nothing() {
    let (pool, schema) = warm_workloads().nth(1).unwrap();
    let script = bodies::Script::of_content(pool.documents[0].deltas());
    for &dialect in Dialect::ALL {
        let events = script.events(bodies::Format::Stream(dialect), &mut fastrand::Rng::with_seed(1));
        for options in [Reply::options(), Reply::options().parse_every_event()] {
            let mut reply = options.schema(&schema).build().unwrap();
            let usage = measure(|| events.iter().for_each(|event| reply.push(event).unwrap()));
            assert!(usage.calls <= 2 * calls_for_growth(&pool.documents[0]), "{dialect}: {usage:?}");
        }
    }
}
