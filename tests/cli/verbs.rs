//! What each verb prints, and its exit code.

use serde_json::{Value, json};

use crate::run::{SCHEMA, file, path, run};

#[test]
fn parse_and_complete_differ_only_on_a_cut_reply() {
    let schema = file(SCHEMA);
    let whole = "{\"score\":4.50,\"verdict\":\"fail\"}\n";
    let cases = [
        ("Here:\n```json\n{\"score\": 4.50, \"verdict\": \"fail\"}\n```", (0, whole), (0, whole)),
        ("{\"score\": 4.50, \"verdict\": \"f", (3, ""), (0, whole)),
        ("{\"score\": \"high\"", (1, ""), (1, "")),
        ("I cannot say.", (4, ""), (4, "")),
        ("{\"error\": {\"message\": \"no credit\"}}", (4, ""), (4, "")),
    ];
    for (input, parsed, completed) in cases {
        for (verb, expected) in [("parse", parsed), ("complete", completed)] {
            let ran = run(&[verb, "--schema", path(&schema)], input);
            assert_eq!(ran.result(), expected, "{verb} {input}");
            assert_eq!(ran.err.is_empty(), parsed.0 == 0, "{ran:?}");
        }
    }
}

#[test]
fn complete_lists_its_marks_and_refuses_without_what_is_required() {
    let schema = file(SCHEMA);
    let complete = |pointer, input| run(&["complete", "--schema", path(&schema), "--require", pointer], input);
    let ran = complete("/score", "{\"score\": 4.2,");
    assert_eq!(ran.result(), (0, "{\"score\":4.2,\"verdict\":\"fail\"}\n"));
    assert!(ran.err.lines().any(|line| line.contains("/verdict") && line.contains("invented")), "{ran:?}");
    assert_eq!(complete("/score", "{\"score\": 4").result(), (3, ""));
    assert_eq!(complete("/verdict", "{\"score\": 4.2,").result(), (3, ""));
    assert_eq!(complete("/other", "{\"score\": 4, \"verdict\": \"pass\"}").result(), (1, ""));
    assert_eq!(complete("score", "").result(), (2, ""));
}

#[test]
fn parse_prints_a_line_per_call() {
    let call = |arguments| format!(r#"{{"function": {{"name": "f", "arguments": {arguments}}}}}"#);
    let calls = [call("{\"a\": 1}"), call("{}")].join(",");
    let body = format!(r#"{{"message": {{"content": "On it.", "tool_calls": [{calls}]}}, "done": true}}"#);
    assert_eq!(run(&["parse"], body).result(), (0, "{\"a\":1}\n{}\n"));
}

#[test]
fn options_choose_how_the_input_is_read() {
    let two = "{\"a\": 1}\n{\"a\": 2}";
    assert_eq!(run(&["parse"], two).result(), (1, ""));
    assert_eq!(run(&["parse", "--pick", "first"], two).result(), (0, "{\"a\":1}\n"));
    assert_eq!(run(&["parse", "--pick", "last", "-"], two).result(), (0, "{\"a\":2}\n"));
    assert_eq!(run(&["parse", "--pick", "all"], two).result(), (0, "[{\"a\":1},{\"a\":2}]\n"));
    assert_eq!(run(&["parse", "--strict"], "[1,]").result(), (1, ""));
    assert_eq!(run(&["parse", "--from", "text"], "{\"error\": \"x\"}").result(), (0, "{\"error\":\"x\"}\n"));
    assert_eq!(run(&["parse", "--from", "gemini"], "{\"response\": \"{}\", \"done\": true}").result(), (4, ""));
}

#[test]
fn report_diagnoses_real_recordings() {
    for (recording, cause) in [
        ("examples/recordings/hidden-limit", "hidden-limit"),
        ("tests/recordings/stop-brace", "stop-sequence"),
        ("tests/recordings/tool-cut", "token-limit"),
    ] {
        let ran = run(&["report", "--request", &format!("{recording}.request.json"), &format!("{recording}.sse")], "");
        let report: Value = ran.out.parse().unwrap();
        assert_eq!((ran.code, &report["outcome"], &report["cause"]), (0, &"cut".into(), &cause.into()));
        let part = report["calls"].get(0).unwrap_or(&report["content"]);
        assert!(part["value"]["insight_score"].is_number() && part["value"]["verdict"].is_string(), "{report}");
    }
}

#[test]
fn check_request_exits_with_1_on_findings() {
    let ran = run(&["check-request", "tests/recordings/stop-brace.request.json"], "");
    assert!(ran.code == 1 && ran.out.starts_with("stop-sequence: "), "{ran:?}");
    assert_eq!(run(&["check-request"], r#"{"max_tokens": 99}"#).result(), (0, ""));
    assert_eq!(run(&["check-request", "--from", "ollama"], r#"{"max_tokens": 99}"#).code, 1);
    assert_eq!(run(&["check-request"], "[]").code, 2);
}

#[test]
fn controls_never_come_out_raw() {
    let controls = r"\u001b[2J\u009b\u202e\u007f";
    let named = format!(
        r#"{{"message": {{"tool_calls": [{{"function": {{"name": "{controls}", "arguments": "[1,"}}}}]}}, "done": true}}"#
    );
    let inputs = [
        format!(r#"{{"{controls}": "{controls}"#),
        format!(r#"{{"error": "{controls}"}}"#),
        named,
        "\x1b[2J\u{9b}".into(),
    ];
    for input in inputs {
        for verb in ["parse", "complete", "report", "watch"] {
            let ran = run(&[verb], &input);
            let shown = format!("{}{}", ran.out, ran.err);
            assert!(shown.contains("[2J") && shown.chars().all(|c| c == '\n' || (' '..='~').contains(&c)), "{ran:?}");
        }
    }
}

#[test]
fn what_is_required_can_be_had_from_an_invalid_reply() {
    let (schema, input) = (file(SCHEMA), r#"{"score": 4, "verdict": "maybe"}"#);
    let complete = |options: &[&str]| run(&[&["complete", "--schema", path(&schema)], options].concat(), input);
    let ran = complete(&["--require", "/score"]);
    assert!(ran.code == 0 && ran.out.starts_with(r#"{"score":4,"#) && !ran.out.contains("maybe"), "{ran:?}");
    assert!(ran.err.contains("mark: /verdict") && ran.err.contains("invalid: "), "{ran:?}");
    assert_eq!(complete(&["--require", "/verdict"]).result(), (1, ""));
    assert_eq!(complete(&["--require", ""]).result(), (1, ""));
    assert_eq!(complete(&[]).result(), (1, ""));
}

#[test]
fn coercion_choices_and_calls_in_the_text_have_options() {
    let (schema, quoted) = (file(SCHEMA), r#"{"score": "4", "verdict": "pass"}"#);
    assert_eq!(
        run(&["parse", "--schema", path(&schema)], quoted).result(),
        (0, "{\"score\":4,\"verdict\":\"pass\"}\n")
    );
    assert_eq!(run(&["parse", "--schema", path(&schema), "--no-coerce"], quoted).result(), (1, ""));

    let choice =
        |index| format!(r#"{{"index": {index}, "message": {{"content": "[{index}]"}}, "finish_reason": "stop"}}"#);
    let body = format!(r#"{{"choices": [{}, {}]}}"#, choice(0), choice(1));
    assert_eq!(run(&["parse", "--choice", "1"], body).result(), (0, "[1]\n"));

    let request = file(r#"{"messages": [], "tools": [{"name": "f", "input_schema": {"type": "object"}}]}"#);
    let written = r#"<tool_call>{"name": "f", "arguments": {"a": 1}}</tool_call>"#;
    assert_eq!(run(&["parse", "--request", path(&request)], written).result(), (1, ""));
    assert_eq!(run(&["parse", "--request", path(&request), "--text-calls"], written).result(), (0, "{\"a\":1}\n"));
}

#[test]
fn a_follow_up_is_printed_and_its_answer_is_joined() {
    let body = |text: &str, finish_reason: &str| {
        file(json!({"choices": [{"message": {"content": text}, "finish_reason": finish_reason}]}).to_string())
    };
    let request = file(format!(
        r#"{{"temperature": 0.50, "messages": [], "response_format": {{"json_schema": {{"name": "g", "schema": {SCHEMA}}}}}}}"#
    ));
    let (first, second) = (body(r#"{"score": 4, "verd"#, "length"), body(r#"{"verdict": "pass"}"#, "stop"));
    let (first, second) = (path(&first), path(&second));
    let with = |verb, bodies: &[&str]| run(&[&[verb, "--request", path(&request)], bodies].concat(), "");

    let ran = with("follow-up", &[first]);
    assert!(
        ran.code == 0 && ran.out.starts_with(r#"{"temperature":0.50,"#) && ran.err.starts_with("rest: "),
        "{ran:?}"
    );
    let next: Value = ran.out.parse().unwrap();
    assert_eq!(next["response_format"]["json_schema"]["schema"]["required"], json!(["verdict"]));

    assert_eq!(with("parse", &[first, second]).result(), (0, "{\"score\":4,\"verdict\":\"pass\"}\n"));
    assert_eq!(with("report", &[first, second]).out.parse::<Value>().unwrap()["rounds"][1]["way"], "rest");
    let ran = with("follow-up", &[first, second]);
    assert!(ran.result() == (1, "") && ran.err.contains("complete"), "{ran:?}");
    for ran in
        [with("parse", &[first, second, second]), run(&["parse", first, second], ""), run(&["follow-up", first], "")]
    {
        assert!(ran.result() == (2, "") && ran.err.contains("follow-up"), "{ran:?}");
    }
}
