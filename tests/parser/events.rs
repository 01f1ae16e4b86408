//! The events of a reply, and their paths.

use json_sofar::{Event, Parser, Schema};

fn describe(event: Event<'_>) -> String {
    match event {
        Event::Begin { path, kind } => format!("begin {path} {kind:?}"),
        Event::Text { path, text } => format!("text {path} {text}"),
        Event::Value { path, value } => format!("value {path} {value}"),
        Event::Note { path, .. } => format!("note {path}"),
        Event::Restart { .. } => "restart".into(),
        Event::Prose { text, .. } => format!("prose {text:?}"),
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
    let wanted = [r#"begin  Array; value /0 1; value  [1]; prose "\n""#, "restart; begin  Object; value  {}", ""];
    assert_eq!(events(&["[1]\n", "</think>{}"]), wanted);
}

#[test]
fn prose_and_reasoning_are_the_text_that_is_not_the_value() {
    let rows = [
        ("\u{feff}<think>Hm é, <b> [1].</think>So: {\"a\": 1} 好。", "So:  好。", "Hm é, <b> [1]."),
        ("[THINK]Hm.[/THINK]```json\n{\"a\": 1}\n```", "```json\n\n```", "Hm."),
        ("<|channel|>analysis<|message|>Hm.<|end|><|channel|>final<|message|>{\"a\": 1}<|return|>", "", "Hm."),
        ("As [1], [a](b) and {c} say, {\"a\": 1} <thi", "As [1], [a](b) and {c} say,  <thi", ""),
        ("4 of 5, not {\"b\": 2} or {\"b\": x}:\n{\"a\": 1}", "4 of 5, not {\"b\": 2} or {\"b\": x}:\n", ""),
        ("Use:\n```js\n{ b: c }\n```\nDone.", "Use:\n```js\n{ b: c }\n```\nDone.", ""),
    ];
    let schema = Schema::new(&serde_json::json!({"type": "object", "required": ["a"]})).unwrap();
    for (text, prose, reasoning) in rows {
        for size in [1, 3, text.len()] {
            let (mut parser, mut got) = (Parser::new(&schema), (String::new(), String::new()));
            let mut listen = |event: Event<'_>| match event {
                Event::Prose { text, .. } => got.0 += text,
                Event::Reasoning { text, .. } => got.1 += text,
                _ => {}
            };
            text.as_bytes().chunks(size).for_each(|chunk| _ = parser.push_with(chunk, &mut listen));
            _ = parser.finish_with(&mut listen);
            assert_eq!((got.0.as_str(), got.1.as_str()), (prose, reasoning), "{text:?} in chunks of {size}");
        }
    }
}

#[test]
fn a_value_that_is_displaced_again_and_again_is_told_once_more_at_the_end() {
    let (mut parser, mut roots) = (Parser::new(&Schema::any()), 0);
    let mut listen =
        |event: Event<'_>| roots += usize::from(matches!(event, Event::Value { path, .. } if path.depth() == 0));
    parser.push_with(format!("see [1, 2] and{}", " {x} ".repeat(100)), &mut listen).unwrap();
    assert_eq!(parser.finish_with(&mut listen).unwrap().to_string(), "[1,2]");
    assert_eq!(roots, 2);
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
