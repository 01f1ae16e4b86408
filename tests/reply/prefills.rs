//! A reply after a last message that is the assistant's.

use serde_json::json;

use super::driver::{content, finish, read_for, sse, summary};

#[test]
fn a_reply_may_continue_the_prefill_repeat_it_or_start_over() {
    let cases = [
        ("[1,", " 2]", "stop", "complete | [1,2]"),
        ("[1,", "[1, 2, 3]", "stop", "complete | [1,2,3]"),
        ("[1,", "[1, 2, 3,", "length", "cut token-limit | [1,2,3]"),
        ("[1,", "[2]]", "stop", "complete | [1,[2]]"),
        ("[", "[1], [2]]", "stop", "complete | [[1],[2]]"),
        ("[", "[1]]", "stop", "complete | [[1]]"),
        ("[", "[1], [2,", "length", "cut token-limit | [[1],[2]]"),
        (r#"{"a": "It "#, r#"{"a": "It is"}"#, "stop", r#"complete | {"a":"It is"}"#),
        (r#"{"a":"#, r#"{"a":1}}"#, "stop", r#"complete | {"a":{"a":1}}"#),
        (r#"{"a":"#, r#"{"b":1,"a":2}"#, "stop", r#"complete | {"b":1,"a":2}"#),
        (r#"{"a":["#, r#"{"b":1}"#, "stop", r#"cut ended-early | {"a":[{"b":1}]}"#),
        ("[1,", "[5, 6]", "stop", "complete | [5,6]"),
        ("[[1],", "[2]", "stop", "cut ended-early | [[1],[2]]"),
        (r#"{"a":"#, r#"{"b":1}"#, "length", r#"cut token-limit | {"a":{"b":1}}"#),
        (r#"{"a":"#, "4 ", "stop", r#"cut ended-early | {"a":4}"#),
        (r#"{"a":1,"#, "```json\n{\"b\":2}\n```", "stop", r#"complete | {"b":2}"#),
        (r#"{"a":1,"#, r#"{"b":"x"#, "length", r#"cut token-limit | {"b":"x"}"#),
        (r#"{"a":1 "#, r#"{"b":2}}"#, "stop", "invalid | -"),
        (r#"{"a":1}"#, "Nothing to add.", "stop", "no-json | -"),
        (r#"{"a":1}"#, r#"{"a":2}"#, "stop", r#"complete | {"a":2}"#),
        ("Here it is:", r#"{"a":2}"#, "length", r#"complete | {"a":2}"#),
        ("[", "[1, 2]", "length", "cut token-limit | [1,2]"),
        ("<think>", r#"{"a":2}"#, "length", "no-json reasoning-limit | -"),
        ("<think>", r#"Try {"a":2}"#, "length", "no-json reasoning-limit | -"),
    ];
    for (prefill, reply, reason, expected) in cases {
        let request = json!({"max_tokens": 99, "messages": [{"role": "assistant", "content": prefill}]});
        let pieces = reply.split_inclusive(|_| true).map(content);
        for body in [sse([content(reply)]), sse(pieces)] {
            let report = read_for(request.clone(), body + &sse([finish(reason)]));
            assert_eq!((&*summary(&report), report.content().text()), (expected, reply), "{prefill}");
        }
    }
}

#[test]
fn a_stop_sequence_explains_an_open_join() {
    let request = json!({"stop": "}\n", "messages": [{"role": "assistant", "content": "{\"a\":"}]});
    let report = read_for(request, sse([content("{\"b\":1}"), finish("stop")]));
    assert_eq!(summary(&report), r#"cut stop-sequence | {"a":{"b":1}}"#);
}
