//! `watch` in a pipe.

use std::io::{BufRead, BufReader, Write};

use serde_json::Value;

use crate::run::{command, file, path, run};

const RULE: &str = r#"{"type": "object", "required": ["score"], "properties": {"score": {"minimum": 4}}}"#;

#[test]
fn each_event_is_written_before_more_input_comes() {
    let mut child = command(&["watch"]).spawn().unwrap();
    let (mut input, mut lines) = (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    input.write_all(br#"{"score": 4.20, "why": "It"#).unwrap();
    for expected in [
        r#"{"event":"begin","pointer":"","kind":"object"}"#,
        r#"{"event":"value","pointer":"/score","value":4.20}"#,
        r#"{"event":"begin","pointer":"/why","kind":"string"}"#,
        r#"{"event":"text","pointer":"/why","text":"It"}"#,
    ] {
        assert_eq!(lines.next().unwrap().unwrap(), expected);
    }
    drop(input);
    let last: Value = lines.next().unwrap().unwrap().parse().unwrap();
    assert_eq!((&last["event"], &last["report"]["outcome"]), (&"report".into(), &"cut".into()));
    assert_eq!(child.wait().unwrap().code(), Some(3));
}

#[test]
fn accept_ends_it_while_the_input_is_still_open() {
    let rule = file(RULE);
    for (text, code, last) in
        [("{\"score\":4.2,", 0, "{\"event\":\"accepted\"}\n"), ("{\"score\":1,", 5, "{\"event\":\"rejected\"}\n")]
    {
        let mut child = command(&["watch", "--accept", path(&rule)]).spawn().unwrap();
        let mut input = child.stdin.take().unwrap();
        input.write_all(text.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!(output.status.code(), Some(code));
        assert!(output.stdout.ends_with(last.as_bytes()));
    }
}

#[test]
fn accept_leaves_a_cut_reply_undecided_and_judges_calls_too() {
    let rule = file(RULE);
    assert_eq!(run(&["watch", "--accept", path(&rule)], "{\"score\":4").code, 3);
    assert_eq!(run(&["watch", "--accept", path(&rule)], "No.").code, 4);
    for (score, code) in [(1, 5), (5, 0)] {
        let call = format!(r#"{{"function": {{"name": "f", "arguments": {{"score": {score}}}}}}}"#);
        let ran = run(
            &["watch", "--accept", path(&rule)],
            format!(r#"{{"message": {{"tool_calls": [{call}]}}, "done": true}}"#),
        );
        assert!(ran.code == code && ran.out.contains(r#","call":0,"name":"f"}"#), "{ran:?}");
    }
}
