//! The events of a reply, and their paths.

use json_sofar::{Event, Parser, Schema};

fn describe(event: Event<'_>) -> String {
    match event {
        Event::Begin { path, kind } => format!("begin {path} {kind:?}"),
        Event::Text { path, text } => format!("text {path} {text}"),
        Event::Value { path, value } => format!("value {path} {value}"),
        Event::Note { path, .. } => format!("note {path}"),
        Event::Restart { .. } => "restart".into(),
        other => panic!("unknown event {other:?}"),
    }
}

/// The events of each chunk, and then those of `finish`.
fn events(chunks: &[&str]) -> Vec<String> {
    let mut parser = Parser::new(&Schema::any());
    let mut by_chunk = vec![Vec::new(); chunks.len() + 1];
    for (chunk, events) in chunks.iter().zip(&mut by_chunk) {
        parser.push_with(chunk, |event| events.push(describe(event))).unwrap();
    }
    parser.finish_with(|event| by_chunk[chunks.len()].push(describe(event))).unwrap();
    by_chunk.iter().map(|events| events.join("; ")).collect()
}

#[test]
fn each_event_comes_with_the_chunk_that_causes_it() {
    let wanted = [
        "begin  Object",
        "value /score 4.2; begin /why Array; begin /why/0 String; text /why/0 it i",
        r#"text /why/0 s; value /why/0 "it is""#,
        r#"note /why; value /why ["it is"]; value  {"score":4.2,"why":["it is"]}"#,
        "",
    ];
    assert_eq!(events(&[r#"{"score": 4"#, r#".2, "why": ["it i"#, r#"s","#, "]}"]), wanted);
}

#[test]
fn a_number_at_the_root_comes_with_finish() {
    assert_eq!(events(&["4", "2"]), ["", "", "value  42"]);
}

#[test]
fn a_candidate_that_is_given_up_is_announced() {
    let wanted = ["begin  Array; value /0 1; value  [1]", "restart; begin  Object; value  {}", ""];
    assert_eq!(events(&["[1]\n", "</think>\n{}"]), wanted);
}

#[test]
fn a_path_matches_a_pointer_with_wildcards() {
    let text = r#"{"issues": [{"a/b": 1}, {"a/b": 2, "c": 3}], "c": 4}"#;
    let matching = |pattern| {
        let mut values = Vec::new();
        let pushed = Parser::new(&Schema::any()).push_with(text, |event| match event {
            Event::Value { path, value } if path.matches(pattern) => values.push(value.to_string()),
            _ => {}
        });
        pushed.map(|()| values.join(" ")).unwrap()
    };
    assert_eq!(matching("/issues/*/a~1b"), "1 2");
    assert_eq!(matching("/issues/1/*"), "2 3");
    assert_eq!(matching("/c"), "4");
    assert_eq!(matching("/issues/*/*/*"), "");
}
