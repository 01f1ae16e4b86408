//! What a completion makes up or leaves out where the search is long or hopeless.

use json_sofar::{MarkKind, Parser};
use serde_json::{Value, json};

use crate::harness::{assert_rows, expect, fed};
use crate::support::trial::Trial;

/// The completion after each byte of `text` is valid. Returns the last.
#[track_caller]
fn complete_all_along(source: &Value, text: &str) -> Value {
    let trial = Trial::new(source.clone(), Vec::new());
    let mut parser = Parser::strict(&trial.schema);
    let stops = text.bytes().map(|byte| {
        parser.push([byte]).unwrap();
        let stop = parser.complete().unwrap_or_else(|error| panic!("{error} under {source}")).to_value();
        assert!(trial.oracle.is_valid(&stop), "{stop} under {source}");
        stop
    });
    stops.reduce(|_, stop| stop).unwrap()
}

#[test]
fn an_optional_value_that_can_become_nothing_valid_is_dropped() {
    let rows = [
        (json!({"format": "uri"}), "https://example.com/my file"),
        (json!({"format": "email"}), "no address"),
        (json!({"format": "hostname"}), &*"a".repeat(70)),
        (json!({"format": "regex"}), "a**"),
        (json!({"pattern": "^(?!no)"}), "nothing"),
    ];
    assert_rows(&rows, |(source, text)| {
        let parser = fed(&json!({"properties": {"u": source}}).to_string(), format!(r#"{{"score": 4, "u": "{text}"#));
        let got = parser.complete().map(|stop| (stop.to_value(), stop.marks()[1].kind()));
        expect(got == Ok((json!({"score": 4}), MarkKind::Dropped)), got)
    });
}

#[test]
fn a_string_that_could_become_valid_is_not_dropped_for_want_of_steps() {
    let parser = fed(r#"{"properties": {"u": {"minLength": 1000000000}}}"#, r#"{"score": 4, "u": "short"#);
    assert_eq!(parser.complete().unwrap_err().kind(), json_sofar::ErrorKind::NoCompletion);
}

#[test]
fn invented_dates_are_in_1970() {
    let dates = |format| json!({"minItems": 2, "uniqueItems": true, "items": {"type": "string", "format": format}});
    assert_eq!(complete_all_along(&dates("date"), "["), json!(["1970-01-01", "1970-01-02"]));
    assert_eq!(complete_all_along(&json!({"format": "date-time"}), "\"1"), "1970-01-01T00:00:00Z");
    assert_eq!(complete_all_along(&dates("date"), "[\"20")[0], "2000-01-01");
}

#[test]
fn a_large_min_properties_has_a_completion() {
    let sources = [
        json!({"minProperties": 5_000}),
        json!({"minProperties": 500, "propertyNames": {"pattern": "^k[a-c]+$|^a$"}}),
        json!({"minProperties": 500, "patternProperties": {"^(a|x-[0-9]+)$": {}}, "additionalProperties": false}),
        json!({"minProperties": 500, "propertyNames": {"maxLength": 2}, "additionalProperties": {"type": "integer"}}),
    ];
    for source in sources {
        let stop = complete_all_along(&source, r#"{"a":1,"#);
        assert_eq!(json!(stop.as_object().unwrap().len()), source["minProperties"]);
    }
}

/// Past a certain length the pattern's automaton decides, from where the last completion left it.
#[test]
fn long_strings_get_a_valid_ending_at_every_byte() {
    let prose = "Zoë said: 你好, and left. ".repeat(12);
    let rows = [
        (json!({"pattern": r"^[^<>]*\.$", "minLength": 200, "maxLength": 400}), prose.clone()),
        (json!({"pattern": r"^(?=.*\d)(?=.*!)[^<]*\bend$"}), prose.clone()),
        (json!({"not": {"pattern": r"\s$"}}), prose),
        (json!({"format": "uri"}), format!("https://example.com/{}?q=[", "a%20b/".repeat(40)).replace('[', "%5B")),
    ];
    for (source, text) in rows {
        let stop = complete_all_along(&json!({"items": source}), &format!("[\"{text}"));
        assert!(stop[0].as_str().unwrap().starts_with(&text), "{stop}");
    }
    let two = format!("[\"{}.\", \"{}", "a".repeat(200), "b".repeat(300));
    let mut parser = fed(r#"{"items": {"pattern": "^(a+\\.|b+!)$"}}"#, &two[..190]);
    parser.complete().unwrap();
    parser.push(&two[190..]).unwrap();
    assert!(parser.complete().unwrap().to_string().ends_with("b!\"]"));
}

#[test]
fn nothing_is_implied_that_coercion_could_read_as_another_value() {
    let rows = [
        (json!({"anyOf": [{"type": "integer"}, {"enum": ["auto"]}]}), "\"", MarkKind::Invented),
        (json!({"anyOf": [{"type": "integer"}, {"enum": ["auto"]}]}), "\"a", MarkKind::Implied),
        (json!({"enum": ["pass", "Partial"]}), "\"p", MarkKind::Invented),
        (json!({"enum": ["pass", "Partial"]}), "\"pas", MarkKind::Implied),
        (json!({"enum": [true, false, "TBD"]}), "T", MarkKind::Invented),
        (json!({"enum": [true, false, "TBD"]}), "f", MarkKind::Implied),
        (json!({"enum": [null, "none"]}), "n", MarkKind::Invented),
        (json!({"enum": [true, false, "false alarm"]}), "\"false", MarkKind::Invented),
    ];
    assert_rows(&rows, |(source, text, wanted)| {
        let parser =
            fed(&json!({"required": ["v"], "properties": {"v": source}}).to_string(), format!(r#"{{"v": {text}"#));
        let got = parser.complete().unwrap().marks()[1].kind();
        expect(got == *wanted, got)
    });
}
