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
fn prose_and_reasoning_have_lines_too() {
    let ran = run(&["watch"], "<think>Hm.</think>Well, so:\n[]");
    let expected = [r#"{"event":"reasoning","text":"Hm."}"#, r#"{"event":"prose","text":"Well, so:\n"}"#];
    assert_eq!(ran.out.lines().take(2).collect::<Vec<_>>(), expected);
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

#[test]
fn the_output_is_linear_in_the_input() {
    fn call(name: &str, arguments: &str) -> String {
        format!(
            r#"{{"message": {{"tool_calls": [{{"function": {{"name": "{name}", "arguments": {arguments}}}}}]}}, "done": true}}"#
        )
    }
    type Shape = fn(usize) -> String;
    let shapes: [(&str, Shape); 9] = [
        ("a long key", |size| format!(r#"{{"{}": [{}1]}}"#, "k".repeat(size), "1,".repeat(size))),
        ("slips under a long key", |size| format!(r#"{{"{}": [{}1]}}"#, "k".repeat(size), "{a: 1,},".repeat(size))),
        ("a long name", |size| call(&"f".repeat(size), &format!(r#"{{"a": [{}1]}}"#, "1,".repeat(size)))),
        ("deep items", |size| format!("{}{}1{}", "[".repeat(size / 20), "1,".repeat(size), "]".repeat(size / 20))),
        ("deep text", |size| format!("{}{:?}{}", "[".repeat(size / 20), "x".repeat(99 * size), "]".repeat(size / 20))),
        ("braces after a value", |size| format!("see [{}1]{}", "1,".repeat(size), " {x} ".repeat(size))),
        ("citations after a value", |size| format!("see [{}1]{}", "1,".repeat(size), " [2] and".repeat(size))),
        ("reasoning between prose", |size| "<think>{}</think> so ".repeat(size)),
        ("repeats of a value", |size| r#"{"a": [1, 2]} "#.repeat(size)),
    ];
    for (name, shape) in shapes {
        let [usual, tenfold] = [500, 5_000].map(|size| run(&["watch"], shape(size)).out.len());
        assert!(tenfold < 12 * usual, "{name}: {usual} bytes, then {tenfold}");
    }
}

#[test]
fn a_long_pointer_gives_way_to_a_depth_and_a_deep_container_is_not_repeated() {
    let key = "k".repeat(256);
    let ran = run(&["watch"], format!(r#"{{"{key}": ["x"]}}"#));
    let expected = [
        format!(r#"{{"event":"begin","depth":1,"key":"{key}","kind":"array"}}"#),
        r#"{"event":"begin","depth":2,"index":0,"kind":"string"}"#.to_owned(),
        r#"{"event":"text","depth":2,"text":"x"}"#.to_owned(),
        r#"{"event":"value","depth":2,"index":0,"value":"x"}"#.to_owned(),
    ];
    assert_eq!(ran.out.lines().skip(1).take(4).collect::<Vec<_>>(), expected);

    let ran = run(&["watch"], "[".repeat(18) + &"]".repeat(18));
    let expected = [
        format!(r#"{{"event":"end","pointer":"{}"}}"#, "/0".repeat(17)),
        format!(r#"{{"event":"value","pointer":"{}","value":[[]]}}"#, "/0".repeat(16)),
    ];
    assert_eq!(ran.out.lines().skip(18).take(2).collect::<Vec<_>>(), expected);
}

#[test]
fn the_report_is_linear_however_many_faults_lie_under_a_long_key() {
    let schema = file(r#"{"additionalProperties": {"items": {"type": "number"}}}"#);
    for item in ["true,", "\"1\","] {
        let input = |size| format!(r#"{{"{}": [{}1]}}"#, "k".repeat(size), item.repeat(size));
        let [usual, tenfold] =
            [500, 5_000].map(|size| run(&["watch", "--schema", path(&schema)], input(size)).out.len());
        assert!(tenfold < 12 * usual, "{item}: {usual} bytes, then {tenfold}");
    }
}
