//! `ReplyStream`, polled by hand so that every pause is known.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Poll, Wake, Waker};

use futures::stream::{self, FusedStream};
use futures::{FutureExt, Stream, StreamExt};
use json_sofar::{Cause, Decision, Delta, Input, Outcome, OwnedEvent, Reply, ReplyStream, Schema, Update};
use serde_json::{Value, json};

/// A transport's error, which need not be an `Error` or `Clone`.
#[derive(Debug, PartialEq)]
struct Reset;

type Item<T> = Poll<Result<T, Reset>>;

fn reply() -> Reply {
    Reply::new(&Schema::any())
}

fn content(text: &str) -> Item<Delta<'_>> {
    Poll::Ready(Ok(Delta::Content(text.into())))
}

/// A source that follows a script, and must not be polled past its end.
fn source<T>(script: impl IntoIterator<Item = Item<T>>) -> impl Stream<Item = Result<T, Reset>> {
    let mut steps = script.into_iter().map(|step| step.map(Some)).chain([Poll::Ready(None)]);
    stream::poll_fn(move |_| steps.next().expect("polled after its end"))
}

/// Every item. Each `next()` that would wait is dropped, as a `select!` or a timeout would drop it.
fn drain<T: Input>(stream: &mut ReplyStream<impl Stream<Item = Result<T, Reset>>>) -> Vec<String> {
    let mut items = Vec::new();
    while !stream.is_terminated() {
        items.extend(stream.next().now_or_never().flatten().map(describe));
    }
    assert!(matches!(stream.next().now_or_never(), Some(None)));
    items
}

fn describe(item: Result<Update, Reset>) -> String {
    match item {
        Ok(Update::Event { call, event }) => format!("{call:?} {event:?}"),
        Ok(Update::Snapshot { call, value }) => format!("{call:?} {}", value.map_or("-".into(), |it| it.to_string())),
        Ok(Update::Report(report)) => format!("{:?} {:?}", report.outcome(), report.cause()),
        other => format!("{other:?}"),
    }
}

fn chat_event(delta: Value, finish_reason: Option<&str>) -> String {
    let choice = json!({"index": 0, "delta": delta, "finish_reason": finish_reason});
    format!("data: {}\n\n", json!({"object": "chat.completion.chunk", "choices": [choice]}))
}

#[test]
fn events_are_those_of_the_reply_however_the_source_splits_and_pauses() {
    let pieces = ["{\"a\": [1", "2, \"é", "\"]}"].map(|text| chat_event(json!({"content": text}), None));
    let body = pieces.concat() + &chat_event(json!({}), Some("stop"));
    let mut wanted = Vec::new();
    reply().push_with(&body, |_, event| wanted.push(format!("None {:?}", event.into_owned()))).unwrap();
    wanted.push("Complete None".into());
    assert_eq!(wanted.len(), 9);
    for size in [1, 7, body.len()] {
        let chunks = body.as_bytes().chunks(size);
        let script = chunks.flat_map(|chunk| [Poll::Pending, Poll::Ready(Ok(&[][..])), Poll::Ready(Ok(chunk))]);
        assert_eq!(drain(&mut ReplyStream::events(reply(), source(script))), wanted);
    }
}

#[test]
fn a_snapshot_comes_for_each_changed_part_when_the_source_pauses() {
    let call = |arguments: &'static str| {
        Poll::Ready(Ok(Delta::Call { index: Some(0), id: None, name: Some("f".into()), arguments: arguments.into() }))
    };
    let pause = || Poll::Pending;
    let script = [
        vec![content("[1,"), content("2,"), pause(), content("3"), pause()],
        vec![content("]\n</think>\n"), pause()],
        vec![content("[4]"), call("{\"a\": \"x"), pause(), call("y\"}")],
        vec![Poll::Ready(Ok(Delta::Finish("tool_calls".into())))],
    ];
    let wanted = ["None [1,2]", "None -", "None [4]", r#"Some(0) {"a":"x"}"#, r#"Some(0) {"a":"xy"}"#, "Complete None"];
    assert_eq!(drain(&mut ReplyStream::snapshots(reply(), source(script.into_iter().flatten()))), wanted);
}

#[test]
fn a_transport_error_comes_through_and_leaves_the_completion() {
    let script = [content(r#"{"score": 4.2, "why": "it"#), Poll::Ready(Err(Reset)), content("\"}")];
    let mut stream = ReplyStream::snapshots(reply(), source(script));
    assert_eq!(drain(&mut stream), ["Err(Reset)", r#"None {"score":4.2,"why":"it"}"#, "Cut Some(Dropped)"]);
    assert_eq!(stream.into_reply().content().complete().unwrap().get::<f64>("/score"), Ok(4.2));
}

#[test]
fn a_model_in_a_loop_is_hung_up_on() {
    let (connection, spaces) = (Rc::new(()), " ".repeat(1_000));
    let held = Rc::clone(&connection);
    let endless = [content("[1,")].into_iter().chain(std::iter::repeat_with(|| content(&spaces)));
    let mut stream = ReplyStream::snapshots(reply(), source(endless).inspect(move |_| _ = Rc::clone(&held)));
    assert!(matches!(stream.next().now_or_never(), Some(Some(Ok(Update::Snapshot { .. })))));
    assert_eq!(Rc::strong_count(&connection), 1);
    let Some(Some(Ok(Update::Report(report)))) = stream.next().now_or_never() else { panic!("no report") };
    assert_eq!((report.outcome(), report.cause()), (Outcome::Cut, Some(Cause::Looping)));
}

#[test]
fn nothing_is_read_beyond_the_event_that_decides_a_rule() {
    let mut reply = reply();
    let rule = reply.rule(&Schema::new(&json!({"properties": {"score": {"minimum": 4}}})).unwrap());
    let read = Cell::new(0);
    // An `async` block is not `Unpin`, and a `&Cell` is not `Send`.
    let deltas = source([r#"{"score": 4"#, ".2,", r#""why": "#, "1}"].map(content)).then(async |delta| {
        read.set(read.get() + 1);
        delta
    });
    let mut stream = ReplyStream::events(reply, deltas);
    while !matches!(stream.next().now_or_never(), Some(Some(Ok(Update::Event { event: OwnedEvent::Value { .. }, .. }))))
    {
    }
    assert_eq!((stream.reply().decision(rule), read.get()), (Decision::Accept, 2));
}

#[test]
fn a_source_that_is_always_ready_does_not_starve_other_tasks() {
    struct Woken(AtomicBool);
    impl Wake for Woken {
        fn wake(self: Arc<Self>) {
            self.0.store(true, Ordering::Relaxed);
        }
    }
    let woken = Arc::new(Woken(AtomicBool::new(false)));
    let mut stream = ReplyStream::events(reply(), source(std::iter::repeat_with(|| content("")).take(100_000)));
    assert!(stream.poll_next_unpin(&mut Context::from_waker(&Waker::from(Arc::clone(&woken)))).is_pending());
    assert!(woken.0.load(Ordering::Relaxed));
}

#[test]
fn it_can_move_to_another_thread_if_its_source_can() {
    let mut stream = ReplyStream::snapshots(reply(), source([content("[1,")]));
    let items = std::thread::spawn(move || drain(&mut stream)).join().unwrap();
    assert_eq!(items, ["None [1]", "Cut Some(Dropped)"]);
}
