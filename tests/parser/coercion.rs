//! Values in the wrong form: which are read, with what notes, and which are not.

use json_sofar::ErrorKind::{Cut, Limit, NoJson, Syntax, Violation};
use json_sofar::{Decision, Event, NoteKind, Parser, Pick};
use serde_json::Value;

use crate::harness::{assert_readings, assert_rows, expect, fed, json, kind, schema, settle};
use crate::heap::measure;

const GRADE: &str = r#"{"type": "object", "required": ["score"], "additionalProperties": false, "properties": {
    "score": {"type": "integer", "maximum": 5}, "ok": {"type": "boolean"}, "is_new": {"type": "boolean"},
    "verdict": {"enum": ["pass", "PAUSE", "fail", "In progress", "none", "3"]},
    "tags": {"type": "array", "items": {"type": "string"}}, "size": {"enum": ["auto", 1, 2]}}}"#;
const OPEN: &str = r#"{"type": "object", "required": ["score"], "properties": {"score": {"type": "integer"}}}"#;
const IDS: &str = r#"{"type": "array", "items": {"type": "integer"}}"#;
const VERDICT: &str = r#"{"enum": ["Yes", "No", "通过", null]}"#;
const FOUR: &str = r#"{"score": 4}"#;

/// A schema, a text, its value, and its notes.
const READ: [(&str, &str, &str, &str); 32] = [
    (GRADE, r#"{"score": "4"}"#, FOUR, "quoted-scalar /score"),
    (GRADE, r#"{"score": 4, "ok": "FALSE"}"#, r#"{"score": 4, "ok": false}"#, "quoted-scalar /ok"),
    (GRADE, r#"{"score": 4, "size": "2"}"#, r#"{"score": 4, "size": 2}"#, "quoted-scalar /size"),
    (GRADE, r#"{"score": 4, "verdict": " pause\n"}"#, r#"{"score": 4, "verdict": "PAUSE"}"#, "enum-spelling /verdict"),
    (GRADE, r#"{"verdict": fail, "score": 4}"#, r#"{"score": 4, "verdict": "fail"}"#, "enum-spelling /verdict"),
    (GRADE, r#"{"score": 4, "verdict": 3}"#, r#"{"score": 4, "verdict": "3"}"#, "enum-spelling /verdict"),
    (
        GRADE,
        "{\"score\": 4, \"verdict\": in progress }",
        r#"{"score": 4, "verdict": "In progress"}"#,
        "enum-spelling /verdict",
    ),
    (GRADE, r#"{"ok": null, "verdict": null, "score": 4}"#, FOUR, "null-left-out /ok, null-left-out /verdict"),
    (GRADE, r#"{"score": 4, "tags": "[\"a\"]"}"#, r#"{"score": 4, "tags": ["a"]}"#, "json-in-string /tags"),
    (GRADE, r#"{"score": 4, "is\_new": true}"#, r#"{"score": 4, "is_new": true}"#, "escaped-underscore /is_new"),
    (GRADE, r#""{\"score\": \"4\"}""#, FOUR, "json-in-string , quoted-scalar /score"),
    (GRADE, r#""\"{\\\"score\\\": 4}\"""#, FOUR, "json-in-string , json-in-string "),
    (GRADE, r#"[{"score": 4}]"#, FOUR, "wrapper "),
    (GRADE, r#"{"grade": {"score": 4}}"#, FOUR, "wrapper "),
    (GRADE, r#"{"a": [{"b": {"score": 4}}]}"#, FOUR, "wrapper "),
    (GRADE, r#"{"arguments": "{\"score\": 4}"}"#, FOUR, "wrapper , json-in-string "),
    (OPEN, r#"{"grade": {'score': "4"}}"#, FOUR, "single-quotes , wrapper , quoted-scalar /score"),
    (OPEN, r#"{"a": {"b": [{"score": 4}]}}"#, FOUR, "wrapper "),
    (OPEN, r#"{"score": 4, "a\_b": 1}"#, r#"{"score": 4, "a\\_b": 1}"#, r"unknown-escape /a\_b"),
    (IDS, r#"{"ids": [1, 2]}"#, "[1, 2]", "wrapper "),
    (IDS, "[[1, 2]]", "[1, 2]", "wrapper "),
    (r#"{"items": {"items": {"type": "integer"}}}"#, "[[[1], [2]]]", "[[1], [2]]", "wrapper "),
    (r#"{"type": "boolean"}"#, r#"{"answer": true}"#, "true", "wrapper "),
    (IDS, r#"["1", "-2e1"]"#, "[1, -2e1]", "quoted-scalar /0, quoted-scalar /1"),
    (r#"{"type": "number"}"#, r#""4.5""#, "4.5", "quoted-scalar "),
    (r#"{"type": "number"}"#, r#"{"score": 4}"#, "4", "wrapper "),
    (VERDICT, "No", r#""No""#, "enum-spelling "),
    (VERDICT, "```\nyes\n```", r#""Yes""#, "enum-spelling "),
    (VERDICT, "通过", r#""通过""#, "enum-spelling "),
    (VERDICT, r#"["yes"]"#, r#""Yes""#, "wrapper , enum-spelling "),
    (r#"{"items": {"enum": ["Mb", "mB"]}}"#, r#"["Mb "]"#, r#"["Mb"]"#, "enum-spelling /0"),
    (r#"{"items": {"enum": [true, "fail"]}}"#, "[fail, true]", r#"["fail", true]"#, "enum-spelling /0"),
];

#[test]
fn a_wrong_form_with_one_reading_is_read_with_a_note() {
    assert_rows(&READ, |(schema_text, text, value, notes)| {
        let mut parser = Parser::new(&schema(schema_text));
        let got = settle(&mut parser, text);
        let noted: Vec<_> = parser.notes().iter().map(|note| format!("{} {}", note.kind(), note.pointer())).collect();
        expect(got == Ok(json(value)) && noted.join(", ") == *notes, (got, noted))
    });
}

#[test]
fn a_reader_that_keeps_going_reads_the_same() {
    assert_rows(&READ, |(schema_text, text, value, _)| {
        let got = settle(&mut Parser::options().keep_going(true).build(&schema(schema_text)), text);
        expect(got == Ok(json(value)), got)
    });
    let text = r#"{"score": "high", "tags": "[draft", "verdict": "maybe", "ok": "true"}"#;
    let mut parser = Parser::options().keep_going(true).build(&schema(GRADE));
    parser.push(text).unwrap();
    let pointers: Vec<_> = parser.violations().iter().map(|error| error.pointer()).collect();
    assert_eq!(pointers, ["/score", "/tags", "/verdict"]);
    assert_eq!(parser.view().unwrap().to_value(), json(&text.replace("\"true\"", "true")));
}

#[test]
fn nothing_is_coerced_when_that_is_off_or_strict() {
    let coerced: Vec<_> = READ.iter().filter(|(_, text, ..)| !text.contains("\\_")).collect();
    assert_rows(&coerced, |(schema_text, text, ..)| {
        let options = [Parser::options().coerce(false), Parser::options().strict(true)];
        let got = options.map(|options| settle(&mut options.build(&schema(schema_text)), text));
        expect(got.iter().all(Result::is_err), got)
    });
}

#[test]
fn a_scalar_is_read_only_if_it_is_spelled_exactly() {
    let texts = [" 4", "4 ", "04", "+4", "4.", ".5", "4/5", "1,000", "80%", "0x4", "٤", "", "null", "true", "4e"];
    assert_rows(&texts, |text| {
        let got = kind(settle(&mut Parser::new(&schema(IDS)), format!("[\"{text}\"]")));
        expect(got == Err(Violation), got)
    });
}

#[test]
fn what_would_be_a_guess_or_a_loss_is_refused() {
    assert_readings(&[
        (GRADE, r#"{"score": "7"}"#, Err(Violation)),
        (GRADE, r#"{"score": "4.5"}"#, Err(Violation)),
        (GRADE, r#"{"score": null}"#, Err(Violation)),
        (GRADE, r#"{"score": 4, "ok": "yes"}"#, Err(Violation)),
        (GRADE, r#"{"score": 4, "ok": 1}"#, Err(Violation)),
        (GRADE, r#"{"score": 4, "ok": null, "ok": true}"#, Err(Syntax)),
        (GRADE, r#"{"score": 4, "is_new": true, "is\_new": false}"#, Err(Syntax)),
        (GRADE, r#"{"score": 4, "verdict": "passed"}"#, Err(Violation)),
        (GRADE, r#"{"score": 4, "verdict": pass or fail}"#, Err(Syntax)),
        (GRADE, r#"{"score": 4, "verdict": None}"#, Err(Violation)),
        (GRADE, r#"{"score": 4, "tags": "a"}"#, Err(Violation)),
        (GRADE, r#"{"score": 4, "tags": [4]}"#, Err(Violation)),
        (GRADE, r#"{"score": 4, "tags": [null]}"#, Err(Violation)),
        (GRADE, r#"{"score": 4, "tags": "[\"a\""}"#, Err(Violation)),
        (GRADE, r#"{"score": 4, "tags": "[\"a\"], [\"b\"]"}"#, Err(Violation)),
        (GRADE, r#"[{"score": 4}, {"score": 4}]"#, Err(Violation)),
        (GRADE, r#"{"draft": {"score": 1}, "final": 2}"#, Err(Violation)),
        (GRADE, r#"{"tags": {"score": 4}}"#, Err(Violation)),
        (OPEN, r#"{"error": {"score": 4}}"#, Err(Violation)),
        (OPEN, r#"{"a": {"score": 4}, "b": 1}"#, Err(Violation)),
        (GRADE, r#"{"ok": null, "a": {"score": 4}}"#, Err(Violation)),
        (r#"{"type": "boolean"}"#, r#"{"unsafe": true}"#, Err(Violation)),
        (r#"{"type": "string"}"#, r#"{"why": "I cannot"}"#, Err(Violation)),
        (r#"{"type": "integer"}"#, r#"{"error_code": 404}"#, Err(Violation)),
        (r#"{"items": {"enum": ["C", "F"]}}"#, "[\"C\", C#\n]", Err(Syntax)),
        (IDS, r#"{"ids": []}"#, Err(Violation)),
        (IDS, "[[1], [2]]", Err(Violation)),
        (VERDICT, "Yes, mostly", Err(NoJson)),
        (r#"{"additionalProperties": false}"#, r#"{"extra": 1}"#, Err(Violation)),
        (r#"{"additionalProperties": {"type": "integer"}}"#, r#"{"ann": null}"#, Err(Violation)),
        (r#"{"additionalProperties": {"type": "integer"}}"#, r#"{"ann": {"age": 4}}"#, Err(Violation)),
        (r#"{"items": {"enum": ["Mb", "mB"]}}"#, r#"["MB"]"#, Err(Violation)),
        (r#"{"items": {"enum": ["True", true]}}"#, r#"["true"]"#, Err(Violation)),
        (r#"{"items": {"maxLength": 2}}"#, r#"["1234"]"#, Err(Violation)),
    ]);
}

#[test]
fn a_coerced_value_is_checked_by_all_that_its_first_form_had_satisfied() {
    let both = r#"{"properties": {"a": {"properties": {"n": {"type": "integer"}}}},
        "patternProperties": {"a": {"not": {"required": ["n"], "properties": {"n": {"type": "integer"}}}}}}"#;
    assert_readings(&[(both, r#"{"a": {"n": "4"}}"#, Err(Violation))]);
}

#[test]
fn a_member_left_out_of_a_wide_object_hides_no_repeated_key() {
    let members: String = (0..200).map(|index| format!("\"k{index}\": 1, ")).collect();
    let wide = r#"{"properties": {"gone": {"type": "string"}}, "maxProperties": 500}"#;
    assert_readings(&[(wide, &format!("{{{members}\"gone\": null, \"z\": 1, \"z\": 2}}"), Err(Syntax))]);
}

#[test]
fn a_failed_wrapper_has_the_error_that_it_has_without_coercion() {
    let texts = [r#"{"extra": "x", "score": 4}"#, r#"{"a": {"score": 9}}"#, r#"[{"score": 4}, 1]"#, "[]", "[{}]"];
    assert_rows(&texts, |text| {
        let got = [true, false].map(|on| settle(&mut Parser::options().coerce(on).build(&schema(GRADE)), text));
        let [Err(on), Err(off)] = &got else { return expect(false, got) };
        let place = |error: &json_sofar::Error| (error.offset(), error.pointer().to_owned(), error.kind());
        expect(place(on) == place(off) && on.message().starts_with(off.message()), &got)
    });
    let error = fed(GRADE, r#"[{"score": 9}]"#).finish().unwrap_err();
    assert!(error.message().contains("/score: expected a number of at most 5"), "{error}");
}

#[test]
fn a_word_with_no_reading_is_named_with_the_choices() {
    let error = fed(GRADE, r#"{"verdict": passed}"#).finish().unwrap_err();
    assert!(["`passed`", "\"fail\"", "\"pass\""].iter().all(|word| error.message().contains(word)), "{error}");
}

#[test]
fn a_value_is_cut_until_all_around_it_has_ended() {
    let texts = [r#"[{"score": 4}"#, r#"{"a": {"score": 4}"#, r#""{\"score\": 4}"#, r#"{"score": 4, "verdict": pa"#];
    assert_rows(&texts, |text| {
        let mut parser = fed(GRADE, text);
        let (result, score) = (kind(parser.finish()), parser.complete().and_then(|it| it.get::<u8>("/score")));
        expect(result == Err(Cut) && score == Ok(4), (result, score))
    });
}

#[test]
fn a_value_that_is_invented_follows_the_text_that_is_held_back() {
    let rows = [
        (r#"{"enum": ["fail", "pass"]}"#, "pass", r#""pass""#),
        (r#"{"enum": ["fail", "pass"]}"#, r#""Pass"#, r#""pass""#),
        (r#"{"type": "boolean"}"#, r#""true"#, "true"),
        (r#"{"type": "integer"}"#, r#""45"#, "45"),
    ];
    assert_rows(&rows, |(member, text, wanted)| {
        let parser =
            fed(&format!(r#"{{"required": ["v"], "properties": {{"v": {member}}}}}"#), format!("{{\"v\": {text}"));
        let completion = parser.complete().unwrap();
        expect(completion.to_value()["v"] == json(wanted) && completion.get::<Value>("/v").is_err(), completion)
    });
}

#[test]
fn a_listed_string_that_is_held_back_is_completed_as_a_unique_item() {
    let unique = r#"{"uniqueItems": true, "minItems": 2, "items": {"enum": ["ab", "cd"]}}"#;
    for (text, wanted) in [(r#"["a"#, r#"["ab","cd"]"#), (r#"["c"#, r#"["cd","ab"]"#)] {
        assert_eq!(fed(unique, text).complete().unwrap().to_string(), wanted);
    }
}

#[test]
fn only_a_string_that_begins_as_a_number_is_told_how_to_spell_one() {
    let messages = ["4/5", "high"].map(|text| fed(IDS, format!("[\"{text}\"]")).finish().unwrap_err().to_string());
    assert!(messages[0].contains("spelled exactly") && !messages[1].contains("in quotes"), "{messages:?}");
}

#[test]
fn a_view_shows_only_the_coerced_value() {
    let rows = [
        (r#"{"score": "4"#, "{}"),
        (r#"{"verdict": "pa"#, "{}"),
        (r#"{"ok": nul"#, "{}"),
        (r#"{"tags": "[\"red\", \"gre"#, r#"{"tags":["red","gre"]}"#),
        (r#"{"grade": {"score": 4,"#, r#"{"score":4}"#),
    ];
    assert_rows(&rows, |(text, wanted)| {
        let got = fed(GRADE, text).view().map(|view| view.to_string());
        expect(got.as_deref() == Some(wanted), got)
    });
}

#[test]
fn a_wrapper_is_given_up_with_a_restart() {
    for (schema_text, text) in [(GRADE, r#"{"a": {"score": 4}}"#), (OPEN, r#"{"a": {"score": 4}}"#)] {
        let (mut values, mut notes) = (Vec::new(), Vec::new());
        let pushed = Parser::new(&schema(schema_text)).push_with(text, |event| match event {
            Event::Restart { .. } => (values, notes) = (Vec::new(), Vec::new()),
            Event::Value { path, .. } => values.push(path.to_string()),
            Event::Note { note, .. } => notes.push(note.kind()),
            _ => {}
        });
        assert_eq!((pushed, notes), (Ok(()), vec![NoteKind::Wrapper]));
        assert!(values.last() == Some(&String::new()) && !values.iter().any(|it| it.starts_with("/a")), "{values:?}");
    }
}

#[test]
fn a_rule_is_decided_on_the_coerced_value() {
    let rows = [
        (r#"{"required": ["ok"]}"#, r#"{"score": 4, "ok": null}"#, Decision::Reject),
        (r#"{"required": ["ok"]}"#, r#"{"ok": "true""#, Decision::Accept),
        (r#"{"properties": {"verdict": {"const": "PAUSE"}}}"#, r#"{"verdict": "pause""#, Decision::Accept),
        (r#"{"properties": {"score": {"minimum": 5}}}"#, r#"{"score": "4""#, Decision::Reject),
        (r#"{"required": ["score"]}"#, r#"{"a": {"score": 4}"#, Decision::Pending),
    ];
    assert_rows(&rows, |(rule, text, wanted)| {
        let mut parser = Parser::new(&schema(GRADE));
        let rule = parser.rule(&schema(rule));
        text.bytes().for_each(|byte| parser.push([byte]).unwrap());
        expect(parser.decision(rule) == *wanted, parser.decision(rule))
    });
}

#[test]
fn each_of_all_the_values_is_coerced() {
    let mut parser = Parser::options().pick(Pick::All).build(&schema(GRADE));
    let got = settle(&mut parser, "{\"score\": \"1\"}\n{\"score\": 2, \"ok\": null}");
    assert_eq!(got, Ok(json(r#"[{"score": 1}, {"score": 2}]"#)));
}

/// An array in a string in an array, and so on. Escapes by number keep it from doubling at each level.
fn strings_in_strings(levels: usize) -> String {
    (0..levels)
        .fold("[]".to_owned(), |text, _| format!("[\"{}\"]", text.replace('\\', "\\u005c").replace('"', "\\u0022")))
}

#[test]
fn strings_and_wrappers_count_against_the_depth_limit() {
    let nested = r##"{"type": "array", "items": {"$ref": "#"}}"##;
    let wrapped = |levels: usize| format!("{}{FOUR}{}", "{\"a\":".repeat(levels), "}".repeat(levels));
    let rows = [
        (nested, strings_in_strings(127), Ok(())),
        (nested, strings_in_strings(128), Err(Limit)),
        (GRADE, wrapped(255), Ok(())),
        (GRADE, wrapped(256), Err(Limit)),
        (OPEN, wrapped(255), Ok(())),
    ];
    assert_rows(&rows, |(schema_text, text, wanted)| {
        let got = kind(fed(schema_text, text).finish());
        expect(got == *wanted, got)
    });
}

/// Whatever is read again is copied first, so allocation shows it.
#[test]
fn a_value_in_many_wrappers_or_a_string_is_not_read_again_and_again() {
    let answer = format!(r#"{{"score": 4, "tags": [{}"x"]}}"#, "\"some words\", ".repeat(10_000));
    let cost = |schema_text: &str, text: String| {
        let mut parser = Parser::new(&schema(schema_text));
        measure(|| text.as_bytes().chunks(40).try_for_each(|chunk| parser.push(chunk)).unwrap()).bytes
    };
    for schema_text in [GRADE, OPEN] {
        let [one, many] =
            [1, 50].map(|n| cost(schema_text, format!("{}{answer}{}", "{\"a\":".repeat(n), "}".repeat(n))));
        assert!(many < 2 * one, "{one} B in one wrapper, {many} B in fifty");
    }
    let (plain, in_string) = (cost(GRADE, answer.clone()), cost(GRADE, Value::from(answer).to_string()));
    assert!(in_string < 2 * plain, "{plain} B as it is, {in_string} B in a string");
}
