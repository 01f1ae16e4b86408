//! Which call a piece belongs to, and when a call can be trusted.

use json_sofar::{Decision, Delta, ErrorKind, Event, Reply, Schema};
use serde_json::{Value, json};

use super::driver::{call, content, finish, read, read_for, replay, schema, sse, summary, usage};

type Piece = (Option<u64>, &'static str, &'static str, &'static str);

fn body(pieces: &[Piece], reason: &str) -> String {
    let piece = |&(index, id, name, text): &Piece| {
        call(json!({"index": index, "id": id, "function": {"name": name, "arguments": text}}))
    };
    sse(pieces.iter().map(piece).chain([finish(reason)]))
}

#[test]
fn pieces_find_their_calls() {
    let two = r#"complete | - | f complete {"a":1} | g complete {"b":2}"#;
    let one = r#"complete | - | fg complete {"a":1}"#;
    let (a, b) = ("{\"a\":1}", "{\"b\":2}");
    let cases: [(&[Piece], &str); 11] = [
        (&[(None, "1", "f", a), (None, "2", "g", b)], two),
        (&[(None, "", "f", a), (None, "", "g", b)], two),
        (&[(Some(0), "1", "f", a), (Some(0), "2", "g", "{"), (Some(0), "", "", "\"b\":2}")], two),
        (&[(Some(0), "1", "f", a), (Some(1), "1", "g", "{"), (Some(1), "1", "", "\"b\":2}")], two),
        (
            &[(None, "1", "f", "{"), (None, "2", "g", "{"), (None, "1", "", "\"a\":1}"), (None, "2", "", "\"b\":2}")],
            two,
        ),
        (&[(Some(4_000_000_000), "1", "f", ""), (Some(3), "2", "g", b), (Some(4_000_000_000), "", "", a)], two),
        (&[(Some(0), "1", "fg", "{"), (Some(0), "1", "fg", "\"a\":1}"), (Some(0), "", "fg", "")], one),
        (&[(Some(0), "1", "f", ""), (Some(0), "", "g", a)], one),
        (&[(Some(0), "", "", "{"), (Some(0), "1", "fg", "\"a\":1}")], one),
        (&[(Some(0), "1", "fg", "{}"), (Some(0), "", "", a)], one),
        (&[(None, "", "f", "{}"), (None, "", "f", "{}")], "complete | - | f complete {} | f complete {}"),
    ];
    for (pieces, expected) in cases {
        assert_eq!(summary(&read(body(pieces, "tool_calls"))), expected, "{pieces:?}");
    }
}

#[test]
fn a_call_that_is_never_named_is_invalid() {
    assert_eq!(summary(&read(body(&[(Some(0), "1", "", "{}")], "stop"))), "invalid | - | ? invalid -");
}

#[test]
fn no_arguments_are_an_empty_object_only_after_a_normal_finish() {
    for text in ["", " ", "null"] {
        let pieces = [(Some(0), "1", "f", text)];
        assert_eq!(summary(&read(body(&pieces, "tool_calls"))), "complete | - | f complete {}");
        assert_eq!(summary(&read(body(&pieces, "length"))), "cut token-limit | - | f cut {}");
        assert_eq!(summary(&read(body(&pieces, ""))), "cut dropped | - | f cut {}");
        let at_limit = read_for(json!({"max_tokens": 9}), body(&pieces, "tool_calls") + &sse([usage(9)]));
        assert_eq!(summary(&at_limit), "cut token-limit | - | f cut {}");
    }
}

#[test]
fn whole_calls_that_stopped_for_length_keep_their_values_in_a_cut_reply() {
    assert_eq!(
        summary(&read(body(&[(Some(0), "1", "f", "{\"a\":1}")], "length"))),
        r#"cut token-limit | - | f complete {"a":1}"#
    );
}

fn tools(parameters: Value) -> Value {
    json!({"tools": [{"type": "function", "function": {"name": "f", "parameters": parameters}}, {"name": "g"}]})
}

#[test]
fn a_call_is_checked_against_its_own_tool_and_a_fault_stays_with_it() {
    let pieces = [(Some(0), "1", "f", "{\"a\":1}"), (Some(1), "2", "g", "{\"a\":1}")];
    for parameters in [json!({"required": ["b"]}), json!({"type": 7})] {
        let report = read_for(tools(parameters), body(&pieces, "tool_calls"));
        assert_eq!(summary(&report), r#"invalid | - | f invalid - | g complete {"a":1}"#);
        assert_eq!(report.finish_reason(), Some("tool_calls"));
    }
}

#[test]
fn prose_beside_calls_is_no_fault() {
    for prose in ["", "On it.", "I will try {\"a\": 1} and then {\"a\": 2}", "As in [1, ", "\"Well"] {
        let report = read(sse([content(prose)]) + &body(&[(Some(0), "1", "f", "{}")], "tool_calls"));
        assert_eq!(summary(&report), "complete | - | f complete {}", "{prose}");
    }
}

#[test]
fn a_call_that_the_provider_closed_is_cut_and_never_shown_as_finished() {
    let request =
        tools(json!({"type": "object", "required": ["table", "where"], "properties": {"where": {"type": "string"}}}));
    let line =
        r#"{"message": {"tool_calls": [{"function": {"name": "f", "arguments": {"table": "ord"}}}]}, "done": false}"#;
    let mut reply = Reply::options().request(&request).build().unwrap();
    let mut on_event = |_: json_sofar::Part<'_>, event: Event<'_>| assert!(!matches!(event, Event::Value { .. }));
    reply.push_with(format!("{line}\n{}", r#"{"done": true, "done_reason": "length"}"#), &mut on_event).unwrap();
    let report = reply.finish_with(&mut on_event);

    let call = &report.calls()[0];
    assert_eq!(call.text(), r#"{"table": "ord"}"#);
    assert_eq!(call.value().unwrap_err().kind(), ErrorKind::Cut);
    let mut marks: Vec<_> = call.marks().iter().map(|mark| format!("{} {}", mark.pointer(), mark.kind())).collect();
    marks.sort();
    assert_eq!(marks, [" cut", "/table cut", "/where invented"]);
    assert_eq!(summary(&read(line)), r#"cut dropped | - | f complete {"table":"ord"}"#);
}

#[test]
fn rules_follow_the_content_and_their_own_tools_calls() {
    let high = schema(json!({"type": "object", "required": ["score"], "properties": {"score": {"minimum": 4}}}));
    let mut reply = Reply::new(&Schema::any());
    let (on_content, on_f, on_any) = (reply.rule(&high), reply.call_rule("f", &high), reply.call_rule(None, &high));
    reply.push_delta(Delta::Content("{\"score\":4.2".into())).unwrap();
    assert_eq!(reply.decision(on_content), Decision::Pending);
    reply.push_delta(Delta::Content(",".into())).unwrap();
    assert_eq!(reply.decision(on_content), Decision::Accept);

    reply.push(body(&[(Some(0), "1", "f", "{\"score\":1,"), (Some(1), "2", "g", "{\"score\":5,")], "")).unwrap();
    let decisions: Vec<_> = reply.calls().iter().map(|call| (call.decision(on_f), call.decision(on_any))).collect();
    assert_eq!(decisions, [(Some(Decision::Reject), Some(Decision::Reject)), (None, Some(Decision::Accept))]);
}

#[test]
fn a_piece_without_an_index_goes_to_the_last_item_even_after_one_like_it_went_to_another() {
    let piece = |index: Option<u64>, text| json!({"type": "response.function_call_arguments.delta", "output_index": index, "delta": text});
    let item = json!({"type": "function_call", "call_id": "1", "name": "f"});
    let added = json!({"type": "response.output_item.added", "output_index": 0, "item": item});
    let body = sse([added, piece(None, "[1"), piece(Some(1), "[2"), piece(None, "3")]);
    let report = replay(&Reply::options(), [body.as_bytes()]);
    assert_eq!(report.calls().iter().map(|call| call.text()).collect::<Vec<_>>(), ["[1", "[23"]);
}

#[test]
fn a_call_that_is_sent_twice_is_one() {
    let (a, b) = ("{\"a\":1}", "{\"a\":2}");
    let (one, two) =
        (r#"complete | - | f complete {"a":1}"#, r#"complete | - | f complete {"a":1} | f complete {"a":2}"#);
    let cases: [(&[Piece], &str); 6] = [
        (&[(Some(0), "1", "f", a), (Some(1), "1", "f", "{\"a\": 1}")], one),
        (&[(Some(0), "1", "f", a), (Some(0), "1", "f", a)], one),
        (&[(Some(0), "1", "f", a), (Some(0), "1", "f", "")], one),
        (&[(Some(0), "1", "f", "{"), (Some(0), "2", "", "\"a\":1}"), (Some(0), "3", "", "")], one),
        (&[(Some(0), "1", "f", a), (Some(0), "1", "f", b)], two),
        (&[(Some(0), "1", "f", a), (Some(1), "2", "f", a)], &two.replace('2', "1")),
    ];
    for (pieces, expected) in cases {
        assert_eq!(summary(&read(body(pieces, "tool_calls"))), expected, "{pieces:?}");
    }
}

#[test]
fn a_call_to_a_tool_that_was_not_offered_is_invalid() {
    let pieces = body(&[(Some(0), "1", "wipe", "{}")], "tool_calls");
    let report = read_for(tools(json!({})), &pieces);
    assert_eq!(
        report.message(),
        "The call of `wipe` is invalid: no tool of this name was offered; the tools are: f, g."
    );
    for tools in [json!([]), json!([{"type": "bash_20250124", "name": "wipe"}]), json!([{"computerUse": {}}])] {
        assert_eq!(summary(&read_for(json!({"tools": tools}), &pieces)), "complete | - | wipe complete {}");
    }
}

#[test]
fn content_beside_calls_counts_if_it_is_alone_or_an_answer_to_its_schema() {
    let verdict = |request: &Value, text| {
        let report =
            read_for(request.clone(), sse([content(text)]) + &body(&[(Some(0), "1", "f", "{}")], "tool_calls"));
        summary(&report).replace(" | f complete {}", "")
    };
    let (free, graded) =
        (json!({}), json!({"format": {"properties": {"score": {"type": "number"}}, "required": ["score"]}}));
    assert_eq!(verdict(&free, "{\"a\": 1}"), r#"complete | {"a":1}"#);
    assert_eq!(verdict(&free, "{\"a\": 1, "), r#"cut ended-early | {"a":1}"#);
    assert_eq!(verdict(&free, "I will send:\n{\"a\": 1}"), "complete | -");
    assert_eq!(verdict(&graded, "I will change:\n```js\n{ a: b }\n```"), "complete | -");
    assert_eq!(verdict(&graded, "So far:\n{\"score\": \"high\"}"), "invalid | -");
}
