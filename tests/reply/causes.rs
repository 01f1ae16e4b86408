//! The outcome, the cause and the message.

use json_sofar::{Delta, ErrorKind, Reply, Schema};
use serde_json::{Value, json};

use super::driver::{content, delta, finish, read, read_for, sse, summary, usage};

const OPEN: &str = "{\"a\": {\"b\": \"c\"";

fn verdict(request: Value, events: &[Value]) -> String {
    let body = sse(events.iter().cloned());
    let report = if request.is_null() { read(body) } else { read_for(request, body) };
    summary(&report).split(" | ").next().unwrap().to_owned()
}

#[test]
fn each_ending_has_its_cause() {
    let ended = |members: Value| {
        let mut last = finish("stop");
        last["choices"][0].as_object_mut().unwrap().extend(members.as_object().unwrap().clone());
        last
    };
    let (none, hundred) = (Value::Null, json!({"max_tokens": 100}));
    let apart = json!({"prompt_tokens": 5, "completion_tokens": 30, "total_tokens": 105, "completion_tokens_details": {"reasoning_tokens": 70}});
    let cases = [
        (&none, vec![finish("length"), usage(5)], "cut token-limit"),
        (&hundred, vec![finish("length")], "cut token-limit"),
        (&hundred, vec![finish("length"), usage(90)], "cut token-limit"),
        (&hundred, vec![finish("length"), usage(89)], "cut hidden-limit"),
        (&hundred, vec![finish("length"), json!({"choices": [], "usage": apart})], "cut token-limit"),
        (&json!({"max_tokens": null, "n_predict": -1}), vec![finish("length")], "cut hidden-limit"),
        (&hundred, vec![finish("stop"), usage(100)], "cut token-limit"),
        (&hundred, vec![finish("stop"), usage(99)], "cut ended-early"),
        (&none, vec![ended(json!({"native_finish_reason": "max_output_tokens"}))], "cut token-limit"),
        (&none, vec![finish("length"), finish("stop")], "cut token-limit"),
        (&hundred, vec![ended(json!({"stop_reason": "}"})), usage(100)], "cut stop-sequence"),
        (&none, vec![ended(json!({"stop_reason": 128009}))], "cut ended-early"),
        (&json!({"stop": "}"}), vec![finish("stop")], "cut stop-sequence"),
        (&json!({"stop": ["]"]}), vec![finish("stop")], "cut ended-early"),
        (&hundred, vec![], "cut dropped"),
        (&hundred, vec![finish("content_filter"), usage(100)], "cut filtered"),
        (&none, vec![delta(json!({"refusal": "No."})), finish("content_filter")], "cut refused"),
        (&none, vec![finish("error")], "cut provider-error"),
    ];
    for (request, ending, expected) in cases {
        assert_eq!(verdict(request.clone(), &[&[content(OPEN)], &ending[..]].concat()), expected, "{ending:?}");
    }
}

#[test]
fn the_outcome_depends_on_how_far_the_json_got() {
    let thought = delta(json!({"reasoning": "Hm."}));
    let cases = [
        (vec![content("{}"), finish("length")], "complete"),
        (vec![content("{}")], "cut dropped"),
        (vec![content("{}"), finish("error")], "cut provider-error"),
        (vec![content("42"), finish("stop")], "complete"),
        (vec![content("42"), finish("length")], "cut token-limit"),
        (vec![content("Sorry."), finish("stop")], "no-json"),
        (vec![content("Sorry."), finish("content_filter")], "failed filtered"),
        (vec![content("{\"a\": 1 2"), finish("stop")], "invalid"),
        (vec![thought.clone(), content("\n"), finish("length")], "no-json reasoning-limit"),
        (vec![content("<think>\n{\"draft\": 1}"), finish("length")], "no-json reasoning-limit"),
        (vec![content("<think>Hm.</think> So"), finish("length")], "no-json token-limit"),
        (vec![thought.clone(), content("So"), finish("length")], "no-json token-limit"),
        (vec![thought, content("{"), finish("length")], "cut token-limit"),
    ];
    for (events, expected) in cases {
        assert_eq!(verdict(Value::Null, &events), expected, "{events:?}");
    }
}

#[test]
fn a_blocked_prompt_is_filtered() {
    let report = read(r#"{"promptFeedback": {"blockReason": "SAFETY"}}"#);
    assert_eq!(report.message(), "The reply stopped before any JSON. The provider's filter stopped it: SAFETY");
}

#[test]
fn a_hidden_limit_gives_both_numbers_and_the_name_to_try() {
    let body = sse([content(OPEN), finish("length"), usage(256)]);
    assert_eq!(
        read_for(json!({"max_output_tokens": 4096}), &body).message(),
        "The reply was cut inside /a (line 1, column 16). The request asks for 4096 tokens, but the server stopped \
         after 256 tokens. This kind of server may not read `max_output_tokens`: send `max_tokens`."
    );
    assert!(read_for(json!({"max_completion_tokens": 4096}), &body).message().contains("try `max_tokens`"));
    let ollama = r#"{"response": "[", "done": true, "done_reason": "length", "eval_count": 128}"#;
    assert!(read_for(json!({"max_tokens": 4096}), ollama).message().contains("send `options.num_predict`"));
}

#[test]
fn a_loop_fails_the_push_so_that_the_caller_can_hang_up() {
    let mut reply = Reply::new(&Schema::any());
    reply.push(sse([content("{\"a\": 1,")])).unwrap();
    let error = (0..20_000).find_map(|_| reply.push(sse([content("\n")])).err()).unwrap();
    assert_eq!(error.kind(), ErrorKind::Looping);
    assert_eq!(summary(&reply.finish()), r#"cut looping | {"a":1}"#);
}

#[test]
fn the_report_keeps_the_spelling_of_numbers_and_escapes_controls() {
    let report = read(sse([
        content("[1.50, 12345678901234567890123, \"\u{9b}\u{202e}\"]"),
        json!({"error": "\u{1b}[2J\u{9b}"}),
    ]));
    let text = report.to_string();
    assert!(text.contains("\"value\":[1.50,12345678901234567890123,"), "{text}");
    assert!(text.is_ascii() && !report.message().contains(char::is_control), "{text}");
    let (mut spelled, mut serialized) = (text.parse::<Value>().unwrap(), serde_json::to_value(&report).unwrap());
    assert_eq!(spelled["content"]["value"].take()[2], serialized["content"]["value"].take()[2]);
    assert_eq!(spelled, serialized);
}

#[test]
fn finishing_twice_gives_the_same_report_and_ends_the_input() {
    let mut reply = Reply::new(&Schema::any());
    reply.push_delta(Delta::Call { index: None, id: None, name: Some("f".into()), arguments: "".into() }).unwrap();
    std::io::copy(&mut sse([finish("stop")]).as_bytes(), &mut reply).unwrap();
    let first = reply.finish();
    assert_eq!(summary(&first), "complete | - | f complete {}");
    assert!(reply.push_delta(Delta::Error("late".into())).is_err());
    assert_eq!(reply.finish().to_string(), first.to_string());
}
