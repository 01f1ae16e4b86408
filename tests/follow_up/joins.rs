//! How the answer to a follow-up is joined to what came before.

use json_sofar::{Cause, Decision, Event, NoteKind, Outcome, Schema, Server, Way};
use serde_json::json;

use super::driver::{Chat, grade, last_words, value};

const CUT: &str = r#"{"score": 4, "issues": [{"line": 1}, {"line": 2}, {"li"#;
const KEPT: &str = r#"{"score":4,"issues":[{"line":1},{"line":2},{}]}"#;
const WHOLE: &str = r#"{"score":4,"issues":[{"line":1},{"line":2},{"line":3}],"verdict":"pass"}"#;

fn cut(server: Server, way: Way) -> Chat {
    let mut chat = Chat::new(&grade(), server);
    chat.says(CUT, "length");
    chat.follows(way);
    chat
}

#[test]
fn a_continuation_goes_on_with_the_same_events_and_rules() {
    let mut chat = Chat::new(&grade(), Server::LlamaCpp);
    let passes = json!({"required": ["verdict"], "properties": {"verdict": {"const": "pass"}}});
    let rule = chat.reply.rule(&Schema::new(&passes).unwrap());
    chat.says(CUT, "length");
    chat.follows(Way::Continue);
    assert_eq!(chat.reply.decision(rule), Decision::Pending);
    let report = chat.says(r#"ne": 3}], "verdict": "pass"}"#, "stop");
    assert_eq!((value(&report).as_str(), chat.listener.restarts), (WHOLE, 0));
    assert_eq!(chat.reply.decision(rule), Decision::Accept);
    assert!(report.content().text().starts_with(CUT));
}

#[test]
fn a_continuation_may_repeat_the_prefill_or_start_over() {
    for text in [format!(r#"{CUT}ne": 3}}], "verdict": "pass"}}"#), WHOLE.to_owned()] {
        assert_eq!(value(&cut(Server::LlamaCpp, Way::Continue).says(&text, "stop")), WHOLE);
    }
}

#[test]
fn a_continuation_that_breaks_the_schema_leaves_what_had_arrived_and_leads_to_rest() {
    let mut chat = cut(Server::LlamaCpp, Way::Continue);
    let report = chat.says(r#"ne": 3}], "verdict": "maybe"}"#, "stop");
    assert_eq!((report.outcome(), chat.shown().as_str()), (Outcome::Invalid, KEPT));
    assert!(report.content().value().is_err());
    assert_eq!(report.content().completion().unwrap().get::<u8>("/score"), Ok(4));
    chat.follows(Way::Rest);
    assert_eq!(value(&chat.says(r#"{"issues": [{"line": 3}], "verdict": "pass"}"#, "stop")), WHOLE);
}

#[test]
fn a_server_that_starts_over_is_not_sent_a_prefill_again_and_the_longer_text_stays() {
    for (text, shown) in [
        (r#"{"score": 3, "iss"#, KEPT),
        (
            r#"{"score": 3,      "issues": [{"line": 10}, {"line": 20}], "#,
            r#"{"score":3,"issues":[{"line":10},{"line":20}]}"#,
        ),
    ] {
        let mut chat = cut(Server::LlamaCpp, Way::Continue);
        assert_eq!((chat.says(text, "length").outcome(), chat.shown().as_str()), (Outcome::Cut, shown));
        chat.follows(Way::Rest);
    }
}

#[test]
fn an_error_in_a_later_round_loses_nothing() {
    for (server, way) in [(Server::LlamaCpp, Way::Continue), (Server::OpenAi, Way::Rest)] {
        let mut chat = cut(server, way);
        let report = chat.gets(r#"{"error": {"message": "overloaded"}}"#);
        assert_eq!((report.outcome(), report.cause()), (Outcome::Cut, Some(Cause::ProviderError)));
        assert_eq!(report.content().completion().unwrap().get::<u8>("/issues/1/line"), Ok(2));
        assert!(chat.shown() == KEPT && !chat.has_follow_up());
    }
}

#[test]
fn the_rest_is_merged_in_any_order_and_spelling() {
    let answers = [
        r#"{"issues": [{"line": 3}], "verdict": "pass"}"#,
        r#"{"verdict": "pass", "issues": [{"line": 3}]}"#,
        "Here is the rest:\n```json\n{'issues': [{line: 3},], 'verdict': 'pass'}\n```",
        "{\"issues\": [{\"line\": 9}]}\n</think>\n{\"issues\": [{\"line\": 3}], \"verdict\": \"pass\"}",
        WHOLE,
    ];
    for answer in answers {
        let report = cut(Server::OpenAi, Way::Rest).says(answer, "stop");
        assert_eq!(value(&report).parse::<serde_json::Value>().unwrap(), WHOLE.parse::<serde_json::Value>().unwrap());
    }
}

#[test]
fn the_rest_streams_under_the_paths_of_the_whole() {
    let mut chat = cut(Server::OpenAi, Way::Rest);
    let mut finished = Vec::new();
    let delta = json_sofar::Delta::Content(r#"{"issues": [{"line": 3}, {"line": 4}, {"note": "Th"#.into());
    let pushed = chat.reply.push_delta_with(delta, |_, event| match event {
        Event::Restart { .. } => finished.clear(),
        Event::Value { path, value } if path.matches("/issues/*/line") => finished.push(format!("{path}={value}")),
        _ => {}
    });
    assert_eq!((pushed, finished.last().unwrap().as_str(), finished.len()), (Ok(()), "/issues/3/line=4", 4));
    assert!(chat.shown().ends_with(r#"{"line":4},{"note":"Th"}]}"#));
}

#[test]
fn leading_items_that_repeat_the_last_ones_are_dropped_with_a_note() {
    for repeats in [r#"{"line": 2}"#, r#"{"line": 1}, {"line": 2.0}"#, r#"{"line": "2"}"#] {
        let mut chat = cut(Server::OpenAi, Way::Rest);
        chat.says(&format!(r#"{{"issues": [{repeats}, {{"line": 3}}], "verd"#), "length");
        chat.follows(Way::Rest);
        let report = chat.says(r#"{"verdict": "pass"}"#, "stop");
        assert_eq!(value(&report), WHOLE);
        assert!(report.content().notes().iter().any(|note| note.kind() == NoteKind::RepeatedItems), "{report}");
    }
}

#[test]
fn a_list_that_repeats_left_short_is_asked_for_again() {
    let mut chat = Chat::new(&json!({"type": "array", "minItems": 4, "maxItems": 4}), Server::OpenAi);
    chat.says("[[1], [2], [", "length");
    chat.follows(Way::Rest);
    assert_eq!(chat.says("[[2], [3]]", "stop").outcome(), Outcome::Cut);
    chat.follows(Way::Rest);
    assert_eq!(value(&chat.says("[[4]]", "stop")), "[[1],[2],[3],[4]]");
}

#[test]
fn scalar_items_are_kept_only_if_they_must_be_unique() {
    let mut chat = Chat::new(&json!({"type": "array"}), Server::OpenAi);
    chat.says("[5, 3,", "length");
    chat.follows(Way::Again);

    let mut chat = Chat::new(&json!({"$ref": "#/$defs/set", "$defs": {"set": {"uniqueItems": true}}}), Server::OpenAi);
    chat.says("[5, 3,", "length");
    chat.follows(Way::Rest);
    assert_eq!(value(&chat.says("[3, 4]", "stop")), "[5,3,4]");
}

#[test]
fn an_answer_that_may_be_the_rest_or_something_else_is_not_merged() {
    let answers = [
        // An earlier item, but not the last.
        r#"{"issues": [{"line": 1}, {"line": 3}], "verdict": "pass"}"#,
        // The rest of the list, or a new one.
        r#"{"score": 4, "issues": [{"line": 3}], "verdict": "pass"}"#,
        r#"{"score": 2, "issues": [{"line": 3}], "verdict": "pass"}"#,
        r#"{"issues": [{"line": 3}, {"line": 1}], "verdict": "pass"}"#,
        // The item that was cut, or the whole list, is missing.
        r#"{"issues": [], "verdict": "pass"}"#,
        r#"{"verdict": "pass"}"#,
        r#"{"issues": [{"line": 3}]}"#,
        r#"{"issues": [{"line": 3}], "verdict": "maybe"}"#,
        r#"{"issues": [], "verdict": "pass"} or {"issues": [], "verdict": "fail"}"#,
        "There is no more.",
    ];
    for answer in answers {
        let mut chat = cut(Server::OpenAi, Way::Rest);
        let report = chat.says(answer, "stop");
        assert!(report.outcome() > Outcome::Cut && report.content().value().is_err(), "{answer}: {report}");
        assert_eq!(chat.shown(), KEPT);
        assert!(last_words(&chat.follows(Way::Correct)).contains("\n- "), "{answer}");
        assert_eq!(value(&chat.says(WHOLE, "stop")), WHOLE);
    }
}

#[test]
fn a_whole_new_answer_replaces_what_was_kept_and_is_never_mixed_with_it() {
    let other = r#"{"score":1,"issues":[{"line":1},{"line":7}],"verdict":"fail"}"#;
    assert_eq!(value(&cut(Server::OpenAi, Way::Rest).says(other, "stop")), other);
}

#[test]
fn a_rest_that_was_cut_after_its_brace_does_not_close_the_whole() {
    let mut chat = cut(Server::OpenAi, Way::Rest);
    let report = chat.says(r#"{"issues": [{"line": 3}], "verdict": "pass"} but on second thoughts"#, "length");
    assert!(report.outcome() == Outcome::Cut && report.content().value().is_err(), "{report}");
}

#[test]
fn a_member_that_was_cut_must_come_even_if_it_is_optional() {
    for text in [r#"{"a": 1, "b": "hel"#, r#"{"a": 1, "b": 2"#, r#"{"a": 1, "b":"#] {
        for answer in ["{}", r#"{"a": 2}"#, r#"{"error": "I cannot go on"}"#] {
            let mut chat = Chat::new(&json!({"properties": {"a": {}, "b": {}}}), Server::OpenAi);
            chat.says(text, "length");
            let follow_up = chat.follows(Way::Rest);
            assert!(last_words(&follow_up).contains(r#"including "b""#), "{text}");
            assert_eq!(follow_up.request()["response_format"]["json_schema"]["schema"]["required"], json!(["b"]));
            assert_eq!(chat.says(answer, "stop").outcome(), Outcome::Invalid, "{text} {answer}");
        }
    }
}

#[test]
fn a_continuation_that_joins_as_json_but_does_not_go_on_is_refused() {
    let rows = [
        (r#"{"a": 1, "b": 12 "#, "3}"),
        (r#"{"a": 1, "b": "hello wor"#, r#"hello world"}"#),
        (r#"{"a": 1, "b": "hello wor"#, r#"<think>hm</think>ld"}"#),
        (r#"{"a": 1, "b": ["#, r#"{"a": 2, "b": []}"#),
    ];
    for (text, continuation) in rows {
        let mut chat = Chat::new(&json!({"required": ["a"]}), Server::Vllm);
        chat.says(text, "length");
        chat.follows(Way::Continue);
        assert_eq!(chat.says(continuation, "stop").outcome(), Outcome::Invalid, "{continuation}");
        chat.follows(Way::Rest);
    }
}

#[test]
fn json_that_may_not_be_the_answer_is_never_kept() {
    let mut chat = Chat::new(&grade(), Server::OpenAi);
    chat.says(r#"The candidate wrote {"score": 5, "issues": ["#, "length");
    chat.follows(Way::Again);

    let mut chat = cut(Server::OpenAi, Way::Rest);
    chat.says(r#"The candidate wrote {"verdict": "pass", "issues": ["#, "length");
    assert_eq!(chat.shown(), KEPT);

    let first = json!({"messages": [], "tools": [{"function": {"name": "f"}}]});
    let mut chat = Chat::of(first, json_sofar::Reply::options().text_calls(true));
    chat.says(r#"{"name": "f", "parameters": {"a": 1, "#, "length");
    chat.follows(Way::Again);
}
