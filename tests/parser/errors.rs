//! When an error comes, and what it says.

use json_sofar::{ErrorKind, Parser};

use crate::harness::{assert_rows, expect, fed, json, kind, schema};

#[test]
fn a_violation_is_reported_at_the_byte_that_shows_it() {
    let rows = [
        (r#"{"items": {"type": "number"}}"#, r#"[1, ""#),
        (r#"{"items": {"type": "string"}}"#, "[4"),
        (r#"{"items": {"type": "string"}}"#, "[null"),
        (r#"{"items": {"type": "object"}}"#, "[["),
        (r#"{"items": {"enum": ["pass", "fail"]}}"#, r#"["pax"#),
        (r#"{"items": {"maxLength": 2}}"#, r#"["éab"#),
        (r#"{"maxItems": 1}"#, r#"[1, ""#),
        (r#"{"items": {"minLength": 2}}"#, r#"["a""#),
        (r#"{"items": {"maximum": 5}}"#, "[6,"),
        (r#"{"items": {"required": ["a"]}}"#, r#"[{"b": 1}"#),
        (r#"{"items": {"anyOf": [{"maxLength": 1}, {"const": "abc"}]}}"#, r#"["abx"#),
    ];
    assert_rows(&rows, |(schema_text, text)| {
        let got = [&text[..text.len() - 1], text].map(|text| kind(Parser::strict(&schema(schema_text)).push(text)));
        expect(got == [Ok(()), Err(ErrorKind::Violation)], got)
    });
}

#[test]
fn an_unknown_key_is_reported_before_its_value() {
    let parser = fed(r#"{"properties": {"a": {}}, "additionalProperties": false}"#, r#"{"a": 1, "extra""#);
    assert_eq!(parser.error().map(|error| error.kind()), Some(ErrorKind::Violation));
}

#[test]
fn an_error_has_its_place_in_the_text_and_in_the_schema() {
    let schema =
        r##"{"properties": {"scores": {"items": {"$ref": "#/$defs/Score"}}}, "$defs": {"Score": {"maximum": 5}}}"##;
    let error = fed(schema, "Sure:\n{\n  \"scores\": [1, 7.5]\n}").finish().unwrap_err();
    assert_eq!((error.offset(), error.line(), error.column()), (Some(24), Some(3), Some(17)));
    assert_eq!((error.pointer(), error.schema_location()), ("/scores/1", Some("#/$defs/Score/maximum")));
    let shown = error.to_string();
    assert!(["/scores/1", "line 3", "column 17", "7.5"].iter().all(|part| shown.contains(part)), "{shown}");
}

#[test]
fn a_cut_names_the_innermost_open_value() {
    let error = fed("{}", "{\"a\": [\n\"x").finish().unwrap_err();
    assert_eq!((error.kind(), error.pointer(), error.line()), (ErrorKind::Cut, "/a/0", Some(2)));
}

#[test]
fn a_message_says_what_was_expected_and_what_came() {
    let rows: [(_, _, &[&str]); 9] = [
        (r#"{"type": "number"}"#, r#""3,5""#, &["number", "string"]),
        (r#"{"type": "array"}"#, r#""1, 2""#, &["array", "string"]),
        (r#"{"maximum": 5}"#, "78", &["5", "78"]),
        (r#"{"enum": ["pass", "fail"]}"#, r#""maybe""#, &["pass", "fail"]),
        (r#"{"required": ["score"]}"#, "{}", &["score"]),
        (r#"{"additionalProperties": false}"#, r#"{"extra": 1}"#, &["extra"]),
        (r#"{"format": "date"}"#, r#""2023-02-29""#, &["date", "2023-02-29"]),
        (r#"{"pattern": "^a+$"}"#, r#""b""#, &["^a+$"]),
        ("{}", r#"{"a" 1}"#, &[":", "1"]),
    ];
    assert_rows(&rows, |(item, text, words)| {
        let got = fed(&format!(r#"{{"items": {item}}}"#), format!("[{text}]")).finish().map(drop);
        expect(got.as_ref().is_err_and(|error| words.iter().all(|word| error.message().contains(word))), got)
    });
}

#[test]
fn a_union_names_the_branch_that_got_furthest() {
    let union = r#"{"anyOf": [
        {"properties": {"kind": {"const": "circle"}, "radius": {"type": "number"}}},
        {"properties": {"kind": {"const": "box"}, "width": {"type": "number"}}},
        {"type": "string"}
    ]}"#;
    let error = fed(union, r#"{"kind": "box", "width": "wide"}"#).finish().unwrap_err();
    assert_eq!((error.pointer(), error.schema_location()), ("/width", Some("#/anyOf/1/properties/width/type")));
    assert!(!error.message().contains("circle"), "{error}");
}

#[test]
fn a_message_is_short_and_holds_no_control_character() {
    let key = format!("\\u001b[2J\\n{}", "é".repeat(5_000));
    let shown =
        fed(r#"{"additionalProperties": false}"#, format!(r#"{{"{key}": 1}}"#)).finish().unwrap_err().to_string();
    assert!(shown.chars().count() < 600 && !shown.contains(char::is_control), "{shown:?}");
}

#[test]
fn an_error_is_sticky() {
    let mut parser = Parser::new(&schema(r#"{"items": {"type": "integer"}}"#));
    let error = parser.push("[1, true").unwrap_err();
    assert_eq!(parser.push(", 2]"), Err(error.clone()));
    assert_eq!(parser.push(""), Err(error.clone()));
    assert_eq!(parser.finish().map(drop), Err(error));
}

#[test]
fn keep_going_collects_violations_and_reads_to_the_end() {
    let schema =
        schema(r#"{"required": ["c"], "properties": {"a": {"type": "integer"}, "b": {"items": {"maximum": 5}}}}"#);
    let text = r#"{"a": "x", "b": [9, 1, 8]}"#;
    let mut parser = Parser::options().keep_going(true).build(&schema);
    parser.push(text).unwrap();
    let pointers: Vec<_> = parser.violations().iter().map(|error| error.pointer()).collect();
    assert_eq!(pointers, ["/a", "/b/0", "/b/2", ""]);
    assert_eq!(parser.view().unwrap().to_value(), json(text));
    assert_eq!(parser.finish().unwrap_err().pointer(), "/a");
}

#[test]
fn a_long_enum_is_named_in_part() {
    for (quote, text) in [("\"", r#"["z"]"#), ("", "[0,")] {
        let choices: Vec<_> = (100..200).map(|choice| format!("{quote}{choice}{quote}")).collect();
        let source = format!(r#"{{"items": {{"enum": [{}]}}}}"#, choices.join(","));
        let error = Parser::strict(&schema(&source)).push(text).unwrap_err();
        assert_eq!(error.expected(), Some(&*format!("{} or others", choices[..24].join(", "))));
    }
}
