//! Views, repeated keys and numbers.

use std::collections::BTreeSet;

use json_sofar::ErrorKind::{Syntax, Unfinished};
use json_sofar::{Parser, Schema};
use serde::Deserialize;
use serde_json::Map;

use crate::harness::{assert_rows, expect, fed, for_all, json, kind, settle};

#[test]
fn a_view_shows_what_has_arrived_and_omits_what_cannot_be_shown() {
    let rows = [
        ("", None),
        ("Well,", None),
        ("4", None),
        ("{", Some("{}")),
        (r#"{"a"#, Some("{}")),
        (r#"{"a": "#, Some("{}")),
        (r#"{"a": 4.2"#, Some("{}")),
        (r#"{"a": 4.2 "#, Some(r#"{"a":4.2}"#)),
        (r#"{"a": tr"#, Some("{}")),
        (r#"{"a": [1, 2"#, Some(r#"{"a":[1]}"#)),
        (r#"{"a": ""#, Some(r#"{"a":""}"#)),
        (r#"{"a": "x\u00e"#, Some(r#"{"a":"x"}"#)),
    ];
    assert_rows(&rows, |(text, wanted)| {
        let got = fed("{}", text).view().map(|view| view.to_string());
        expect(got.as_deref() == *wanted, got)
    });
}

#[test]
fn a_view_tells_finished_from_open() {
    let parser = fed("{}", r#"{"a": [1], "b": ["x", "y"#);
    let view = parser.view().unwrap();
    let finished = ["", "/a", "/a/0", "/b", "/b/0", "/b/1"].map(|pointer| view.pointer(pointer).unwrap().is_finished());
    assert_eq!(finished, [false, true, true, false, true, false]);
    assert_eq!((view.len(), view.get("b").unwrap().len()), (2, 2));
}

#[test]
fn a_view_deserializes_into_a_struct_of_options() {
    #[derive(Debug, PartialEq, Deserialize)]
    struct Partial {
        reason: Option<String>,
        score: Option<f64>,
    }
    let parser = fed("{}", r#"{"reason": "fine", "score": 4"#);
    assert_eq!(parser.view().unwrap().deserialize(), Ok(Partial { reason: Some("fine".into()), score: None }));
}

#[test]
fn finish_is_idempotent_and_value_repeats_it() {
    for text in ["[1]", "42", "[1", "prose", "[1}"] {
        let mut parser = fed("{}", text);
        if parser.error().is_none() {
            assert_eq!(kind(parser.value()), Err(Unfinished), "{text}");
        }
        let first = parser.finish().map(|view| view.to_value());
        assert_eq!(parser.finish().map(|view| view.to_value()), first);
        assert_eq!(parser.value().map(|view| view.to_value()), first);
    }
}

#[test]
fn a_parser_is_a_writer() {
    let mut parser = Parser::new(&Schema::any());
    std::io::copy(&mut &b"[1, 2]"[..], &mut parser).unwrap();
    assert_eq!(parser.finish().unwrap().to_value(), json("[1, 2]"));
}

#[test]
fn a_repeated_key_is_a_note_with_the_same_value_and_an_error_with_another() {
    let many: String = (0..100).map(|index| format!(r#""k{index}": 0, "#)).collect();
    for schema in ["{}", r#"{"properties": {"a": {}}, "maxProperties": 101}"#] {
        for between in ["", &many] {
            let read = |first: &str, second: &str| {
                let mut parser = fed(schema, "");
                let got = settle(&mut parser, format!(r#"{{"a": {first}, {between}"\u0061": {second}}}"#));
                (
                    got.map(|_| parser.value().unwrap().members().filter(|(key, _)| *key == "a").count()),
                    parser.notes().len(),
                )
            };
            assert_eq!(read("1", "1"), (Ok(1), 1));
            assert_eq!(read(r#"{"b": [1], "c": 2}"#, r#"{"c": 2, "b": [1]}"#), (Ok(1), 1));
            for (first, second) in [("1", "2"), ("[1]", "[1, 2]"), (r#""x""#, r#""xy""#)] {
                assert_eq!(read(first, second).0.unwrap_err().pointer(), "/a");
            }
        }
    }
}

#[test]
fn every_repeat_in_a_wide_object_is_found_whether_or_not_the_schema_names_the_key() {
    let name = |number: usize| format!("{}{number}", "k".repeat(number % 40));
    let named: Map<_, _> = (0..120).step_by(2).map(|number| (name(number), json("{}"))).collect();
    let schema = Schema::new(&serde_json::json!({"properties": named})).unwrap();
    let inner: String = (0..30).map(|number| format!(r#""{}": 0, "#, name(number))).collect();
    for_all(1, |dice| {
        let numbers: Vec<_> = (0..dice.below(150)).map(|_| dice.below(120)).collect();
        let value = |number| if number % 16 == 0 { format!(r#"{{{inner}"last": 0}}"#) } else { format!("{number}") };
        let members: Vec<_> =
            numbers.iter().map(|&number| format!(r#""{}": {}"#, name(number), value(number))).collect();
        let (mut parser, distinct) = (Parser::new(&schema), numbers.iter().collect::<BTreeSet<_>>().len());
        settle(&mut parser, format!("{{{}}}", members.join(", "))).unwrap();
        assert_eq!((parser.value().unwrap().len(), parser.notes().len()), (distinct, numbers.len() - distinct));
    });
}

#[test]
fn text_that_would_act_on_a_terminal_is_written_as_escapes() {
    let escaped = r#"["\u001b\u007f\u009b\u061c\u200e\u200f\u2028\u2029\u202e\u2066 é"]"#;
    assert_eq!(fed("{}", escaped).view().unwrap().to_string(), escaped);
}

#[test]
fn numbers_keep_their_spelling() {
    let text = "[4.20,1E+2,-0,123456789012345678901234567890,0.1000000000000000055511]";
    assert_eq!(fed("{}", text).finish().unwrap().to_string(), text);
    assert_eq!(fed("{}", text.replace(']', ",")).complete().unwrap().to_string(), text);
}

#[test]
fn a_whole_number_deserializes_into_an_integer_however_it_is_spelled() {
    let integers = |text| fed("{}", text).finish().unwrap().deserialize::<Vec<i64>>().ok();
    assert_eq!(integers("[4.0, 1e2, -3, 9007199254740993]"), Some(vec![4, 100, -3, 9_007_199_254_740_993]));
    for text in ["[4.5]", "[1e19]", "[9223372036854775808]"] {
        assert_eq!(integers(text), None, "{text}");
    }
}

#[test]
fn what_rust_cannot_hold_is_a_named_error() {
    let rows: [(&[u8], _); 6] = [
        (br#"{"a": 1e999}"#, "number"),
        (br#"{"a": -1e999}"#, "number"),
        (br#"{"a": "\ud83d"}"#, "surrogate"),
        (br#"{"a": "\ude00\ud83d"}"#, "surrogate"),
        (b"{\"a\": \"\xff\"}", "UTF-8"),
        (b"{\"a\": \"\xe3\x81\"}", "UTF-8"),
    ];
    assert_rows(&rows, |(text, name)| {
        let got = settle(&mut Parser::new(&Schema::any()), text);
        expect(got.as_ref().is_err_and(|error| error.kind() == Syntax && error.message().contains(name)), got)
    });
}
