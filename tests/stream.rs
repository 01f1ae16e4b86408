//! `ReplyStream`, polled by hand so that every pause is known.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Poll, Wake, Waker};

use futures::stream::{self, FusedStream};
use futures::{FutureExt, Stream, StreamExt};
use json_sofar::{
    Cause, Chunk, Decision, Delta, Input, Outcome, OwnedEvent, Reply, ReplyStream, Schema, Snapshot, Update,
};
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

/// The snapshots of the content when the source pauses after each piece, each with the view at that moment.
fn snapshots_and_views(reply: Reply, pieces: &[&str]) -> Vec<(Option<Snapshot>, Option<Value>)> {
    let mut stream =
        ReplyStream::snapshots(reply, source(pieces.iter().flat_map(|piece| [content(piece), Poll::Pending])));
    let (mut pairs, mut latest) = (Vec::new(), None);
    for _ in pieces {
        if let Some(Some(Ok(Update::Snapshot { value, .. }))) = stream.next().now_or_never() {
            latest = value;
        }
        pairs.push((latest.clone(), stream.reply().content().view().map(|view| view.to_value())));
    }
    pairs
}

#[test]
fn each_snapshot_is_the_view_of_its_moment_and_stays_so() {
    let typed = json!({"type": "object", "required": ["a"], "additionalProperties": false,
        "properties": {"a": {"type": "array", "items": {"type": "number"}}, "b": {"enum": ["yes"]}, "c": {"type": "string"}}});
    let cases = [
        (json!({}), r#"{"a": [1, [], {}, [null, true, "x\ny"], 5, 6, 7, 8, 9, 10], "b": {"c": "long text"}}"#),
        (json!({}), r#"See [1, 2] and {x} or {y}, then {'a': [3,], b: None} and {z}."#),
        (json!({}), r#"{"a": [1, "x"], "a": [1, "x"], "b": 2, "b": 2} {"a": [1, "x"], "b": 2}"#),
        (json!({}), r#"{"a": [1, "x"], "a": [2]}"#),
        (json!({}), r#"{"a": [1, "x" 2 oops"#),
        (typed.clone(), r#"{"a": "[1, \"2\"]", "b": "YES", "c": null}"#),
        (typed.clone(), r#"{"answer": {"a": ["1", 2], "c": "text"}}"#),
        (typed, r#"{"a": [1], "b": "no", "c": "text"}"#),
    ];
    for (schema, text) in cases {
        for size in [1, 3, 10] {
            let pieces: Vec<_> = text.as_bytes().chunks(size).map(|piece| str::from_utf8(piece).unwrap()).collect();
            for (snapshot, view) in snapshots_and_views(Reply::new(&Schema::new(&schema).unwrap()), &pieces) {
                assert_eq!(snapshot.map(Value::from), view, "{text} in pieces of {size}");
            }
        }
    }
}

#[test]
fn snapshots_go_on_from_what_a_reply_has_already_read() {
    let mut begun = reply();
    begun.push_delta(Delta::Content(r#"{"a": [1], "b": ["x"#.into())).unwrap();
    let request = json!({"messages": [{"role": "assistant", "content": r#"{"a": [1], "b": ["x"#}]});
    for reply in [begun, Reply::options().request(&request).build().unwrap()] {
        let (snapshot, _) = snapshots_and_views(reply, &["y\", 2,"]).remove(0);
        assert_eq!(snapshot.unwrap(), json!({"a": [1], "b": ["xy", 2]}));
    }
}

#[test]
fn snapshots_share_what_is_finished() {
    let pieces: Vec<_> = [r#"{"rows": ["#].into_iter().chain([r#"{"name": "x"},"#; 100]).collect();
    let snapshots: Vec<_> = snapshots_and_views(reply(), &pieces).into_iter().filter_map(|pair| pair.0).collect();
    let name = |snapshot: &Snapshot| snapshot.pointer("/rows/0/name").unwrap().as_str().unwrap().as_ptr();
    assert_eq!(name(&snapshots[1]), name(&snapshots[100]));
    assert_eq!((snapshots[1]["rows"].len(), snapshots[100]["rows"].len()), (1, 100));
    assert!(snapshots[1]["rows"][1].is_null() && snapshots[100]["rows"][99]["name"] == "x");
}

#[test]
fn a_client_librarys_chunks_go_in_as_they_are() {
    let chunk = |text: &str, finish_reason: Option<&str>| {
        let choice = json!({"index": 0, "delta": {"content": text}, "finish_reason": finish_reason});
        let chunk =
            json!({"id": "c", "object": "chat.completion.chunk", "created": 1, "model": "m", "choices": [choice]});
        let chunk: async_openai::types::chat::CreateChatCompletionStreamResponse =
            serde_json::from_value(chunk).unwrap();
        Poll::Ready(Ok(Chunk(chunk)))
    };
    let mut stream = ReplyStream::snapshots(reply(), source([chunk("[1,", None), chunk("2,", Some("length"))]));
    assert_eq!(drain(&mut stream), ["None [1,2]", "Cut Some(TokenLimit)"]);
}
