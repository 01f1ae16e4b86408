//! Calls that are written in the content.

use json_sofar::{Event, Part, Reply, ReplyOptions, Source};
use serde_json::json;

use super::driver::{call, content, finish, read_with, sse, summary};

fn options() -> ReplyOptions {
    Reply::options().request(&json!({"max_tokens": 99, "tools": [{"name": "f", "parameters": {"required": ["a"]}}]}))
}

/// The summary, which must be the same for the text in one delta and a character at a time.
#[track_caller]
fn read(options: &ReplyOptions, text: &str, rest: &str) -> String {
    let whole = read_with(options, sse([content(text)]) + rest);
    assert_eq!(
        read_with(options, sse(text.split_inclusive(|_| true).map(content)) + rest).to_string(),
        whole.to_string()
    );
    summary(&whole)
}

#[test]
fn they_are_invalid_unless_they_are_asked_for_or_echo_a_proper_call() {
    let proper = sse([call(json!({"id": "c", "function": {"name": "f", "arguments": "{\"a\":{}}"}}))]);
    let (stop, one) = (sse([finish("stop")]), r#"complete | - | f complete {"a":{}}"#);
    for text in [
        "On it.\n<tool_call>\n{\"name\": \"f\", \"arguments\": {\"a\": {}}}\n</tool_call>",
        r#"<tool_call>{"arguments": {"a": {}}, "name": "f"}</tool_call>"#,
        r#"<tool_call>{"name": "f", "arguments": "{\"a\": {}}"}"#,
        r#"[TOOL_CALLS][{"name": "f", "arguments": {"a": {}}, "id": "x"}]"#,
        r#"[TOOL_CALLS]f[ARGS]{"a": {}}"#,
        r#"<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant<|channel|>commentary to=functions.f <|constrain|>json<|message|>{"a": {}}<|call|>"#,
        r#"<function=f>{"a": {}}</function>"#,
        r#"{"name": "f", "parameters": {"a": {}}}"#,
    ] {
        assert_eq!(read(&options(), text, &stop), "invalid | -", "{text}");
        assert_eq!(read(&options().text_calls(true), text, &stop), one, "{text}");
        for reads in [false, true] {
            assert_eq!(read(&options().text_calls(reads), text, &(proper.clone() + &stop)), one, "{text}");
        }
    }
}

#[test]
fn only_a_whole_and_valid_one_is_complete() {
    let tag = |arguments: &str| format!(r#"<tool_call>{{"name": "f", "arguments": {arguments}"#);
    let cases = [
        (tag(r#"{"a": "x"#), "length", r#"cut token-limit | - | f cut {"a":"x"}"#),
        (tag("{}}"), "stop", "invalid | - | f invalid -"),
        (tag("{\"a\":1}}") + &tag("{\"a\":2}}"), "stop", r#"complete | - | f complete {"a":1} | f complete {"a":2}"#),
        (tag("{\"a\":1}}\n{\"b\":2}"), "stop", r#"invalid | - | f complete {"a":1}"#),
        ("<tool_call>\n<function=f>\n<parameter=a>1</parameter>".to_owned(), "stop", "invalid | -"),
        (r#"[{"name": "f", "arguments": {"a": 1}}]"#.to_owned(), "stop", "invalid | -"),
        (tag(r#"{"a":1}, "b":2}}"#), "stop", "invalid | - | f invalid -"),
        (tag(r#"{"a":1}}</tool_call> but no"#), "length", r#"cut token-limit | - | f cut {"a":1}"#),
        (tag(r#"{"a":1}}</tool_call> no.</think>I cannot."#), "stop", "no-json | -"),
        (
            r#"[TOOL_CALLS][{"name": "f", "arguments": {"a":1}},"#.to_owned(),
            "stop",
            r#"invalid | - | f complete {"a":1}"#,
        ),
        (r#"[TOOL_CALLS]wipe[ARGS]{}"#.to_owned(), "stop", "invalid | - | wipe invalid -"),
    ];
    for (text, reason, expected) in cases {
        assert_eq!(read(&options().text_calls(true), &text, &sse([finish(reason)])), expected, "{text}");
    }
}

#[test]
fn a_marker_in_a_value_in_reasoning_or_in_a_sentence_is_only_text() {
    for text in
        [r#"{"a":"<tool_call>{}"}"#, "<think><tool_call>{\"name\": \"f\"}</think>{}", "No <tool_call> is needed:\n{}"]
    {
        assert!(read(&options(), text, &sse([finish("stop")])).starts_with("complete | {"), "{text}");
    }
}

#[test]
fn their_arguments_stream() {
    let (mut reply, mut shown) = (options().text_calls(true).source(Source::Text).build().unwrap(), String::new());
    let on_event = |part: Part<'_>, event: Event<'_>| {
        if let (Part::Call { name: Some("f"), .. }, Event::Text { text, .. }) = (part, event) {
            shown.push_str(text);
        }
    };
    reply.push_with(r#"<tool_call>{"name": "f", "arguments": {"a": "Dear"#, on_event).unwrap();
    assert_eq!(shown, "Dear");
}
