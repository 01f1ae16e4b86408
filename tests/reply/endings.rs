//! What counts against `complete`: endings that are not normal, marks on items, and second messages.

use json_sofar::Reply;
use serde_json::{Value, json};

use super::driver::{call, content, delta, finish, read, read_for, read_with, sse, summary, usage};

const WHOLE: &str = r#"{"a":1}"#;

fn ended(members: Value) -> Value {
    let mut last = finish("stop");
    last["choices"][0].as_object_mut().unwrap().extend(members.as_object().unwrap().clone());
    last
}

#[test]
fn only_a_listed_reason_is_normal_and_a_native_one_counts_too() {
    for word in ["stop", "END_TURN", "eos", "eos_token", "Complete", "completed", "stop_sequence", "tool_use"] {
        assert_eq!(summary(&read(sse([content(WHOLE), finish(word)]))), r#"complete | {"a":1}"#, "{word}");
    }
    for last in [
        finish("evicted"),
        ended(json!({"native_finish_reason": "evicted"})),
        ended(json!({"provider_specific_fields": {"native_finish_reason": "evicted"}})),
        ended(json!({"finish_reason": {"type": "evicted"}})),
    ] {
        let report = read(sse([content(WHOLE), last, finish("stop")]));
        assert_eq!(summary(&report), r#"cut provider-error | {"a":1}"#);
        assert!(report.message().contains("evicted"), "{report}");
    }
    let at_limit = ended(json!({"finish_reason": "length", "native_finish_reason": "evicted"}));
    assert_eq!(summary(&read(sse([content(WHOLE), at_limit]))), r#"cut token-limit | {"a":1}"#);
}

#[test]
fn after_a_stop_for_length_only_the_value_alone_is_complete() {
    let thought = delta(json!({"reasoning": "Wait."}));
    let free_text = call(json!({"index": 0, "id": "c", "custom": {"name": "shell", "input": "rm -r bu"}}));
    let cases = [
        (vec![content("<think>Hm.</think>\n```json\n{\"a\":1}\n```")], r#"complete | {"a":1}"#),
        (vec![thought.clone(), content(WHOLE)], r#"complete | {"a":1}"#),
        (vec![content(WHOLE), thought], r#"cut token-limit | {"a":1}"#),
        (vec![content(WHOLE), free_text], r#"cut token-limit | {"a":1}"#),
        (vec![content("{\"a\":1}\nBecause")], r#"cut token-limit | {"a":1}"#),
        (vec![content("Say {\"a\":1}")], r#"cut token-limit | {"a":1}"#),
        (vec![content("It wrote {\"a\":1} to game me")], "no-json token-limit | -"),
    ];
    for (events, expected) in cases {
        assert_eq!(summary(&read(sse(events.clone()) + &sse([finish("length")]))), expected, "{events:?}");
    }
    let hidden = sse([content("It wrote {\"a\":1} to game me"), finish("stop"), usage(9)]);
    assert_eq!(summary(&read_for(json!({"max_tokens": 9}), hidden)), "no-json token-limit | -");
}

#[test]
fn a_stop_sequence_cuts_a_number_only_if_it_could_be_part_of_it() {
    let body = sse([content("4"), finish("stop")]);
    assert!(summary(&read_for(json!({"stop": ["\n", "."]}), &body)).starts_with("cut stop-sequence"));
    assert_eq!(summary(&read_for(json!({"stop": ["\n"]}), &body)), "complete | 4");
}

#[test]
fn a_stretch_that_repeats_to_the_limit_is_a_loop() {
    let cause = |text: String| summary(&read(sse([content(&format!("[\"{text}")), finish("length")])))[..11].to_owned();
    assert_eq!(cause("It is so. ".repeat(110) + "It i"), "cut looping");
    assert_eq!(cause("It is so. ".repeat(90)), "cut token-l");
    let long: String = (0..40).map(|number| format!("{number} ")).collect();
    assert_eq!((cause(long.repeat(19)), cause(long.repeat(20))), ("cut token-l".to_owned(), "cut looping".to_owned()));
    let thought = delta(json!({"reasoning": "Wait, no. ".repeat(200)}));
    assert_eq!(summary(&read(sse([thought, finish("length")]))), "no-json looping | -");
}

#[test]
fn an_item_that_is_marked_incomplete_is_never_run() {
    for (arguments, completion) in [("", "{}"), (WHOLE, WHOLE)] {
        let item = json!({"type": "function_call", "call_id": "c", "name": "f", "arguments": arguments, "status": "incomplete"});
        let body = json!({"object": "response", "status": "completed", "output": [item]});
        let stream = sse([json!({"type": "response.completed", "response": body})]);
        for report in [read(body.to_string()), read(stream)] {
            assert_eq!(summary(&report), format!("cut provider-error | - | f cut {completion}"));
            assert!(report.calls()[0].value().is_err());
        }
    }
}

#[test]
fn a_fallback_replaces_the_incomplete_block_and_the_calls_before_it() {
    let start = |block: Value| json!({"type": "content_block_start", "index": 0, "content_block": block});
    let text = |text: &str| start(json!({"type": "text", "text": text}));
    let broken = json!({"type": "content_block_stop", "index": 0, "incomplete": true});
    let (fallback, end) =
        (start(json!({"type": "fallback"})), json!({"type": "message_delta", "delta": {"stop_reason": "end_turn"}}));
    let purge = start(json!({"type": "tool_use", "id": "t", "name": "purge", "input": {}}));
    let cases = [
        (vec![text("{\"a\""), text(":2,"), broken.clone(), fallback.clone(), text(":1}")], r#"complete | {"a":1}"#),
        (vec![purge.clone(), fallback, text(WHOLE)], r#"complete | {"a":1}"#),
        (vec![text(WHOLE), broken.clone()], r#"cut provider-error | {"a":1}"#),
        (vec![purge, broken], "cut provider-error | - | purge cut {}"),
    ];
    for (events, expected) in cases {
        assert_eq!(summary(&read(sse(events.clone()) + &sse([end.clone()]))), expected, "{events:?}");
    }
}

#[test]
fn a_chat_stream_that_starts_again_is_an_error() {
    let opening = |id: &str| json!({"id": id, "choices": [{"delta": {"role": "assistant"}}]});
    let pay = |id: &str| call(json!({"index": 0, "id": id, "function": {"name": "pay", "arguments": WHOLE}}));
    let report = read(sse([opening("1"), pay("a"), opening("2"), pay("b"), finish("tool_calls")]));
    assert_eq!(summary(&report), r#"cut provider-error | - | pay complete {"a":1}"#);
    assert!(report.message().contains("a second message"), "{report}");
    let before_any_output = read(sse([opening("1"), opening("2"), pay("b"), opening("2"), finish("tool_calls")]));
    assert_eq!(
        (&*summary(&before_any_output), before_any_output.id()),
        (r#"complete | - | pay complete {"a":1}"#, Some("2"))
    );
}

#[test]
fn a_closing_event_must_agree_with_the_deltas() {
    let event =
        |kind: &str, key: &str, text: &str| json!({"type": format!("response.{kind}"), "output_index": 0, key: text});
    let added = json!({"type": "response.output_item.added", "output_index": 0, "item": {"type": "function_call", "name": "f"}});
    let end = json!({"type": "response.completed"});
    for (closing, expected) in
        [(r#"{"a": 1}"#, r#"complete | - | f complete {"a":1}"#), (r#"{"a":12}"#, "invalid | - | f invalid -")]
    {
        let pieces = [
            event("function_call_arguments.delta", "delta", WHOLE),
            event("function_call_arguments.done", "arguments", closing),
        ];
        assert_eq!(summary(&read(sse([added.clone()]) + &sse(pieces) + &sse([end.clone()]))), expected);
    }
    let text = sse([event("output_text.delta", "delta", WHOLE), event("output_text.done", "text", r#"{"a":12}"#), end]);
    assert_eq!(summary(&read(text)), "invalid | -");
}

#[test]
fn cumulative_deltas_are_named() {
    for pieces in [&["{", "{\"a", "{\"a\":1}"][..], &["{\"a\":", "{\"a\":1}"], &["[1", "[1,", "[1,2]"]] {
        let report = read(sse(pieces.iter().map(|piece| content(piece)).chain([finish("stop")])));
        assert_eq!(summary(&report), "invalid | -", "{pieces:?}");
        assert!(report.message().contains("cumulative"), "{report}");
    }
    assert_eq!(summary(&read(sse([content("[[[1,"), finish("stop")]))), "cut ended-early | [[[1]]]");
}

#[test]
fn a_marker_stands_in_for_the_reason_only_in_a_chat_stream() {
    let text = json!({"type": "response.output_text.delta", "delta": WHOLE});
    assert_eq!(summary(&read(sse([text]) + "data: [DONE]\n\n")), r#"cut dropped | {"a":1}"#);
    assert_eq!(summary(&read(sse([content(WHOLE)]) + "data: [DONE]\n\n")), r#"complete | {"a":1}"#);
}

#[test]
fn another_choice_can_be_read_and_usage_is_shared_by_those_that_were_cut() {
    let choice = |index: u8, text: &str, reason: &str| json!({"index": index, "message": {"content": text}, "finish_reason": reason});
    let body = |second: &str| json!({"choices": [choice(0, "[1,", "length"), choice(1, "[2]", second)], "usage": {"completion_tokens": 120}});
    let options = Reply::options().max_tokens(100);
    assert_eq!(summary(&read_with(&options, body("stop").to_string())), "cut token-limit | [1]");
    assert_eq!(summary(&read_with(&options, body("length").to_string())), "cut hidden-limit | [1]");
    assert_eq!(summary(&read_with(&options.clone().choice(1), body("stop").to_string())), "complete | [2]");
    assert_eq!(
        summary(&read_with(&options.clone().choice(1), r#"{"response": "[]", "done": true}"#)),
        "failed provider-error | -"
    );
    assert!(read_with(&options.choice(2), body("stop").to_string()).message().contains("no choice with the index 2"));
}

#[test]
fn reasoning_that_is_the_value_alone_stands_for_missing_content() {
    let verdict = |thought: &str, reason| summary(&read(sse([delta(json!({"reasoning": thought})), finish(reason)])));
    assert_eq!(verdict(WHOLE, "stop"), r#"complete | {"a":1}"#);
    assert_eq!(verdict("{\"a\":1} maybe", "stop"), "no-json | -");
    let tagged = |text: &str| read(sse([content(text), finish("stop")]));
    assert_eq!(summary(&tagged("<think>{\"a\":1}</think>\n")), r#"complete | {"a":1}"#);
    assert_eq!(tagged("<think>{\"a\":1}</think>No.").message(), "The reply holds no JSON outside its reasoning.");
    assert_eq!(summary(&tagged("<think>{\"a\":1}")), "no-json | -");
    assert_eq!(verdict(WHOLE, "length"), "no-json reasoning-limit | -");
}
