//! Schemas as tools write them, schemas that are wrong, and schemas that invite a blow-up.

use std::net::TcpListener;

use json_sofar::ErrorKind::{self, NoCompletion, Violation};
use json_sofar::{Parser, Schema};
use serde_json::{Map, Value, json};

use crate::harness::{assert_readings, assert_rows, expect, json, kind, schema, settle};
use crate::heap::measure;
use crate::support::cutoffs::Tally;
use crate::support::trial::Trial;

#[test]
fn schemas_from_common_generators_work_unchanged() {
    assert_rows(json(include_str!("generated_schemas.json")).as_array().unwrap(), |case| {
        let schema = Schema::new(&case["schema"]).map_err(|error| error.to_string())?;
        let read = |value: &Value| settle(&mut Parser::new(&schema), value.to_string());
        let (valid, invalid) = (read(&case["valid"]), kind(read(&case["invalid"])));
        expect(valid.as_ref() == Ok(&case["valid"]) && invalid == Err(Violation), (valid, invalid))?;
        let text = case["valid"].to_string();
        (0..text.len()).try_for_each(|cut| {
            let mut parser = Parser::new(&schema);
            let completed = parser.push(&text[..cut]).and_then(|()| read(&parser.complete()?.to_value()));
            expect(completed.is_ok(), (&text[..cut], completed))
        })
    });
}

#[test]
fn nullable_counts_only_without_a_declared_draft() {
    let declared =
        r#"{"$schema": "http://json-schema.org/draft-07/schema#", "items": {"type": "string", "nullable": true}}"#;
    assert_readings(&[
        (r#"{"items": {"type": "string", "nullable": true}}"#, "[null]", Ok("[null]")),
        (r#"{"items": {"type": "string", "nullable": false}}"#, "[null]", Err(Violation)),
        (declared, "[null]", Err(Violation)),
        // Neither is a keyword here.
        (
            r#"{"const": {"type": "STRING", "nullable": true}}"#,
            r#"{"type": "STRING", "nullable": true}"#,
            Ok(r#"{"type": "STRING", "nullable": true}"#),
        ),
    ]);
}

#[test]
fn formats_are_asserted_unless_unknown_or_turned_off() {
    let dates = r#"{"items": {"format": "date"}}"#;
    assert_readings(&[
        (dates, r#"["2024-02-29"]"#, Ok(r#"["2024-02-29"]"#)),
        (dates, r#"["2023-02-29"]"#, Err(Violation)),
        (r#"{"items": {"format": "shoe-size"}}"#, r#"["x"]"#, Ok(r#"["x"]"#)),
    ]);
    let lenient = Schema::options().formats(false).build(&json(dates)).unwrap();
    assert_eq!(kind(settle(&mut Parser::new(&lenient), r#"["2023-02-29"]"#)), Ok(()));
}

#[test]
fn a_malformed_schema_is_an_error_that_names_the_fault() {
    let rows = [
        ("42", "42"),
        (r#"{"type": "text"}"#, "text"),
        (r#"{"properties": {"a": {"minimum": "3"}}}"#, "/properties/a/minimum"),
        (r#"{"required": "a"}"#, "required"),
        (r#"{"minLength": -1}"#, "minLength"),
        (r#"{"multipleOf": 0}"#, "multipleOf"),
        (r#"{"anyOf": []}"#, "anyOf"),
        (r#"{"pattern": "(a"}"#, "(a"),
        (r##"{"$ref": "#/$defs/Missing"}"##, "Missing"),
        (r#"{"$ref": "urn:not-handed-in"}"#, "urn:not-handed-in"),
    ];
    assert_rows(&rows, |(source, word)| {
        let got = Schema::new(&json(source)).map(drop);
        expect(
            got.as_ref().is_err_and(|error| error.kind() == ErrorKind::Schema && error.to_string().contains(word)),
            got,
        )
    });
}

#[test]
fn a_reference_resolves_in_the_resources_handed_in() {
    let options = Schema::options().resource("urn:score", json!({"type": "integer", "minimum": 3}));
    let scores = options.build(&json!({"items": {"$ref": "urn:score"}, "minItems": 1})).unwrap();
    assert_eq!(kind(settle(&mut Parser::new(&scores), "[2]")), Err(Violation));
    let mut parser = Parser::new(&scores);
    parser.push("[").unwrap();
    assert_eq!(parser.complete().unwrap().to_string(), "[3]");
}

/// Draft 7 has no `maxContains`.
#[test]
fn a_resource_keeps_its_own_draft() {
    let resource = json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "allOf": [{"$ref": "#/definitions/list"}],
        "definitions": {"list": {"contains": {}, "maxContains": 1}},
    });
    let lists =
        Schema::options().resource("urn:list", resource).build(&json!({"items": {"$ref": "urn:list"}})).unwrap();
    assert_eq!(settle(&mut Parser::new(&lists), "[[1, 2]]"), Ok(json!([[1, 2]])));
}

#[test]
fn a_remote_or_file_reference_is_an_error_and_fetches_nothing() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "{}").unwrap();
    for uri in
        [format!("http://{}/schema.json", listener.local_addr().unwrap()), format!("file://{}", file.path().display())]
    {
        for source in [json!({"$ref": uri}), json!({"not": {"$ref": uri}}), json!({"$id": uri, "$ref": "other.json"})] {
            assert_eq!(kind(Schema::new(&source)), Err(ErrorKind::Schema), "{source}");
        }
        // An unknown draft may be refused or ignored, so long as it is not looked up.
        _ = Schema::new(&json!({"$schema": uri}));
    }
    assert_eq!(listener.accept().unwrap_err().kind(), std::io::ErrorKind::WouldBlock);
}

#[test]
fn a_schema_that_nothing_satisfies_compiles_and_refuses_everything() {
    let sources = [
        "false",
        r#"{"not": {}}"#,
        r#"{"enum": []}"#,
        r#"{"type": "integer", "minimum": 0.2, "maximum": 0.8}"#,
        r#"{"type": "string", "pattern": "^a$", "minLength": 2}"#,
        r#"{"allOf": [{"type": "array"}, {"type": "object"}]}"#,
        r#"{"oneOf": [{}, {}]}"#,
        r##"{"type": "object", "required": ["a"], "properties": {"a": {"$ref": "#"}}}"##,
        r#"{"type": "array", "items": {"type": "boolean"}, "minItems": 3, "uniqueItems": true}"#,
    ];
    assert_rows(&sources, |source| {
        let parser = Parser::strict(&schema(source));
        let verdicts = ["null", "0", "\"a\"", "[]", r#"{"a": {}}"#].map(|text| kind(settle(&mut parser.clone(), text)));
        let completed = kind(parser.complete());
        expect(verdicts == [Err(Violation); 5] && completed == Err(NoCompletion), (verdicts, completed))
    });
}

/// Compiles, reads and completes at every cutoff, with far fewer allocations than 2 to the 30th.
#[track_caller]
fn assert_no_blow_up(source: Value, valid: Value) {
    let usage = measure(|| {
        let mut parser = Parser::new(&Schema::new(&source).unwrap());
        for byte in valid.to_string().bytes() {
            parser.push([byte]).unwrap();
            parser.complete().unwrap();
        }
        parser.finish().unwrap();
    });
    assert!(usage.calls < 1_000_000, "{usage:?}");
}

/// Thirty definitions, each written by `level` around a reference to the next.
fn thirty_levels(level: impl Fn(Value) -> Value) -> Value {
    let reference = |index: usize| json!({"$ref": format!("#/$defs/{index}")});
    let mut definitions: Map<_, _> = (0..30).map(|index| (index.to_string(), level(reference(index + 1)))).collect();
    definitions.insert("30".into(), json!({"type": "integer"}));
    json!({"$ref": "#/$defs/0", "$defs": definitions})
}

#[test]
fn thirty_nested_unions_do_not_blow_up() {
    let by_member = thirty_levels(|next| {
        let branch = |tag| json!({"type": "object", "required": ["in", "tag"], "properties": {"in": next, "tag": {"const": tag}}});
        json!({"anyOf": [branch("a"), branch("b")]})
    });
    assert_no_blow_up(by_member, (0..30).fold(json!(1), |inner, _| json!({"in": inner, "tag": "b"})));
    let in_place =
        thirty_levels(|next| json!({"anyOf": [{"allOf": [next], "maximum": 5}, {"allOf": [next], "minimum": 3}]}));
    assert_no_blow_up(in_place, json!(42));
}

#[test]
fn thirty_unions_side_by_side_do_not_blow_up() {
    let either = |index| json!({"anyOf": [{"required": [format!("a{index}")]}, {"required": [format!("b{index}")]}]});
    let source = json!({"type": "object", "allOf": (0..30).map(either).collect::<Value>()});
    assert_no_blow_up(source, (0..30).map(|index| (format!("b{index}"), 1)).collect());
}

#[test]
fn thirty_dependencies_do_not_blow_up() {
    let valid: Value =
        (0..30).step_by(3).flat_map(|index| [(format!("k{index}"), 1), (format!("v{index}"), 2)]).collect();
    let dependencies = |wrap: fn(Value) -> Value| {
        (0..30).map(|index| (format!("k{index}"), wrap(json!([format!("v{index}")])))).collect::<Value>()
    };
    let by_name = json!({"type": "object", "dependentRequired": dependencies(|names| names)});
    let by_schema = json!({"type": "object", "dependentSchemas": dependencies(|names| json!({"required": names}))});
    for source in [by_name, by_schema] {
        assert_no_blow_up(source.clone(), valid.clone());
        let mut tally = Tally::default();
        tally.add(&Trial::new(source, vec![valid.clone()]), 1_000, 0);
        tally.assert_gave_up_on_at_most(0.0);
    }
}

#[test]
fn international_formats_are_asserted() {
    let rows = [
        ("idn-email", "실례@실례.테스트", true),
        ("idn-email", "joe@example.com", true),
        ("idn-email", "no address", false),
        ("idn-email", "é\u{3000}é@example.com", false),
        ("idn-hostname", "उदाहरण.परीक्षा", true),
        ("idn-hostname", "-bücher.de", false),
        ("idn-hostname", "two words", false),
    ];
    crate::harness::assert_rows(&rows, |&(format, text, holds)| {
        let got = Parser::strict(&Schema::new(&json!({"format": format})).unwrap()).push(json!(text).to_string());
        crate::harness::expect(got.is_ok() == holds, got)
    });
}

#[test]
fn big_integers_are_compared_exactly() {
    let rows = [
        (r#"{"items": {"maximum": 18446744073709551616}}"#, "[18446744073709551616]", true),
        (r#"{"items": {"maximum": 18446744073709551616}}"#, "[18446744073709551617]", false),
        (r#"{"items": {"exclusiveMinimum": 18446744073709551616}}"#, "[18446744073709551617]", true),
        (r#"{"items": {"minimum": -9223372036854775808}}"#, "[-9223372036854775809]", false),
        (r#"{"items": {"minimum": 1e30, "maximum": 1e30}}"#, "[1000000000000000000000000000000]", true),
        (r#"{"items": {"minimum": 1e30}}"#, "[999999999999999999999999999999]", false),
        (r#"{"items": {"const": 36893488147419103233}}"#, "[36893488147419103233]", true),
        (r#"{"uniqueItems": true}"#, "[18446744073709551617, 18446744073709551618]", true),
        (r#"{"uniqueItems": true}"#, "[18446744073709551617, 18446744073709551617]", false),
        ("{}", r#"{"id": 18446744073709551617, "id": 18446744073709551618}"#, false),
    ];
    crate::harness::assert_rows(&rows, |&(source, text, holds)| {
        let got = settle(&mut Parser::strict(&schema(source)), text);
        crate::harness::expect(got.is_ok() == holds, got)
    });
    let error = Parser::strict(&schema(rows[1].0)).push(rows[1].1).unwrap_err();
    assert_eq!(error.found(), Some("18446744073709551617"));
}
