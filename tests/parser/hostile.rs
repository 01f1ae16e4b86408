//! Input and schemas made to exhaust time, memory or the stack.

use json_sofar::ErrorKind::{self, Limit, Looping, NoCompletion, Violation};
use json_sofar::{Limits, Parser, Schema};
use serde_json::json;

use crate::harness::{assert_rows, expect, fed, json, kind, schema, settle};
use crate::heap::measure;

const TEXT_LIMIT: usize = 1 << 20;

#[test]
fn endless_input_is_refused_in_bounded_memory() {
    let rows = [
        ("", "[", Limit),
        ("", "{\"a\":", Limit),
        ("[\"", "x", Limit),
        ("[\"", "\\q\n", Limit),
        ("{\"", "é", Limit),
        ("[", "1", Limit),
        ("[", "1,", Limit),
        ("[", "True,", Limit),
        ("[1", " ", Looping),
        ("[1 /*", "*", Limit),
        ("{", "\"a\":1,", Limit),
        ("", "word ", Limit),
        ("<think>", "{\"a\": [", Limit),
        ("", "{name} {{ [x] }} ", Limit),
        ("", "see [1] ", Limit),
        ("", "{}\n", Limit),
        ("", "[1]\n</think>\n", Limit),
        ("", "```\n", Limit),
    ];
    let mut limits = Limits::default();
    limits.text = TEXT_LIMIT;
    assert_rows(&rows, |(start, unit, wanted)| {
        let (chunk, mut got) = (unit.repeat(1_000), None);
        let usage = measure(|| {
            let mut parser = Parser::options().limits(limits).build(&Schema::any());
            let mut chunks = std::iter::once(*start).chain(std::iter::repeat_n(&*chunk, TEXT_LIMIT / chunk.len() + 1));
            got = chunks.find_map(|chunk| kind(parser.push(chunk)).err());
        });
        // At the default limit of 64 MiB, this keeps the peak under 1 GB.
        expect(got == Some(*wanted) && usage.peak < 14 * TEXT_LIMIT as isize, (got, usage))
    });
}

#[test]
fn a_pattern_that_backtracks_is_refused_all_the_same() {
    assert_rows(&["^(a+)+$", "^(a|aa)*$", "^(?=a)(a*)*$", r"^(a*)*\1$"], |pattern| {
        let schema = Schema::new(&json!({"items": {"pattern": pattern}})).unwrap();
        let mut parser = Parser::new(&schema);
        let got = parser.push(format!("[\"{}!\"]", "a".repeat(5_000)));
        expect(matches!(kind(got.clone()), Err(Violation | Limit)), got)
    });
}

#[test]
fn a_cycle_of_references_is_refused_or_gives_a_verdict() {
    let sources = [
        r##"{"$ref": "#"}"##,
        r##"{"$ref": "#/$defs/a", "$defs": {"a": {"$ref": "#/$defs/b"}, "b": {"$ref": "#/$defs/a"}}}"##,
        r##"{"allOf": [{"$ref": "#"}]}"##,
        r##"{"anyOf": [{"$ref": "#"}, {"type": "array"}]}"##,
        r##"{"not": {"$ref": "#"}}"##,
        r##"{"if": {"$ref": "#"}, "then": {"$ref": "#"}, "unevaluatedItems": false}"##,
    ];
    assert_rows(&sources, |source| match Schema::new(&json(source)) {
        Err(error) => expect(error.kind() == ErrorKind::Schema, error),
        Ok(schema) => {
            let mut parser = Parser::strict(&schema);
            let got = (kind(parser.complete()), kind(settle(&mut parser, "[1]")));
            expect(matches!(got, (Ok(()) | Err(NoCompletion), Ok(()) | Err(Violation))), got)
        }
    });
}

#[test]
fn a_demand_for_a_billion_finds_no_completion_in_bounded_memory() {
    let rows = [
        (r#"{"type": "array", "minItems": 1000000000}"#, "[1,"),
        (r#"{"type": "object", "minProperties": 1000000000}"#, "{"),
        (r#"{"type": "string", "minLength": 1000000000}"#, ""),
        (r#"{"items": {"minLength": 1000000000}}"#, "[\"a"),
        (r#"{"items": {"minLength": 1000000000, "pattern": "^a+$"}}"#, "[\"a"),
        (r#"{"type": "array", "contains": {}, "minContains": 1000000000}"#, "["),
        (r#"{"type": "array", "minItems": 40000, "items": {"type": "array", "minItems": 40000}}"#, "["),
        (r#"{"type": "array", "minItems": 40000, "items": {"type": "string", "minLength": 40000}}"#, "["),
    ];
    assert_rows(&rows, |(source, text)| {
        let mut got = Ok(());
        let usage = measure(|| got = kind(fed(source, text).complete()));
        expect(got == Err(NoCompletion) && usage.peak < 256 << 20, (got, usage))
    });
}

#[test]
fn a_very_deep_schema_is_refused_or_works() {
    let definitions: serde_json::Value = (0..5_000)
        .map(|index| (index.to_string(), json!({"allOf": [{"$ref": format!("#/$defs/{}", index + 1)}]})))
        .chain([("5000".into(), json!({"maxItems": 0}))])
        .collect();
    match Schema::new(&json!({"$ref": "#/$defs/0", "$defs": definitions})) {
        Ok(schema) => assert_eq!(kind(settle(&mut Parser::new(&schema), "[1]")), Err(Violation)),
        Err(error) => assert!(matches!(error.kind(), ErrorKind::Schema | Limit), "{error}"),
    }
}

#[test]
fn a_huge_exponent_costs_nothing() {
    let whole = schema(r#"{"items": {"type": "integer", "multipleOf": 3}}"#);
    for text in ["[1e999999999999999999]", "[1e-999999999999999999, 1]"] {
        let usage = measure(|| settle(&mut Parser::new(&whole), text).unwrap_err());
        assert!(usage.peak < 1 << 20, "{text}: {usage:?}");
    }
}
