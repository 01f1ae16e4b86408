//! Input and schemas made to exhaust time, memory or the stack.

use json_sofar::ErrorKind::{Limit, Looping, NoCompletion, Violation};
use json_sofar::{Decision, Limits, Parser, Schema};
use serde_json::json;

use crate::harness::{assert_rows, expect, fed, kind, schema, settle};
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
fn a_pattern_that_could_backtrack_without_end_gives_a_verdict_or_names_its_limit() {
    let rows = [("^(a+)+$", Violation), ("^(a|aa)*$", Violation), ("^(?=a)(a*)*$", Violation), (r"^(a+)+\1b$", Limit)];
    assert_rows(&rows, |&(pattern, wanted)| {
        let schema = Schema::new(&json!({"items": {"pattern": pattern}})).unwrap();
        let got = Parser::new(&schema).push(format!("[\"{}!\"]", "a".repeat(5_000)));
        expect(kind(got.clone()) == Err(wanted), got)
    });
}

#[test]
fn a_pattern_that_gives_up_is_not_taken_to_have_failed() {
    let (pattern, text) = (r"^(a+)+\1b$", format!("\"{}!\"", "a".repeat(40)));
    let matching = json!({"properties": {"k": {"pattern": pattern}}});
    let rows = [
        (json!({"items": {"not": {"pattern": pattern}}}), format!("[{text}]")),
        (json!({"not": matching}), format!("{{\"k\": {text}}}")),
        (json!({"oneOf": [matching, {"required": ["k"]}]}), format!("{{\"k\": \"{}!\"}}{:64}", "a".repeat(28), "")),
        (json!({"patternProperties": {pattern: false}}), format!("{{{text}: 1}}")),
        (json!({"not": {"propertyNames": {"pattern": pattern}}}), format!("{{{text}: 1}}")),
    ];
    assert_rows(&rows, |(source, text)| {
        let source = Schema::new(source).unwrap();
        let mut ruled = Parser::strict(&Schema::any());
        let rule = ruled.rule(&source);
        ruled.push(text).unwrap();
        let got = (kind(settle(&mut Parser::strict(&source), text)), ruled.decision(rule));
        expect(got == (Err(Limit), Decision::Pending), got)
    });
}

#[test]
fn backtracking_draws_on_the_budget_of_a_completion() {
    let parser = fed(r#"{"items": {"pattern": "^(a+)+\\1b$"}}"#, format!("[\"{}!", "a".repeat(5_000)));
    assert_eq!(kind(parser.complete()), Err(json_sofar::ErrorKind::NoCompletion));
}

/// A reference that is met again before any input is read holds, as in `jsonschema`.
#[test]
fn a_cycle_of_references_gives_a_verdict() {
    let rows = [
        (r##"{"$ref": "#"}"##, true),
        (r##"{"$ref": "#/$defs/a", "$defs": {"a": {"$ref": "#/$defs/b"}, "b": {"$ref": "#/$defs/a"}}}"##, true),
        (r##"{"allOf": [{"$ref": "#"}]}"##, true),
        (r##"{"anyOf": [{"$ref": "#"}, {"type": "array"}]}"##, true),
        (r##"{"not": {"$ref": "#"}}"##, false),
        (r##"{"if": {"$ref": "#"}, "then": {"$ref": "#"}, "unevaluatedItems": false}"##, false),
    ];
    assert_rows(&rows, |&(source, holds)| {
        let got = kind(settle(&mut Parser::strict(&schema(source)), "[1]"));
        expect(got == if holds { Ok(()) } else { Err(Violation) }, got)
    });
}

#[test]
fn a_demand_for_a_billion_finds_no_completion_in_bounded_memory() {
    let rows = [
        (r#"{"type": "array", "minItems": 1000000000}"#, "[1,"),
        (r#"{"type": "object", "minProperties": 1000000000}"#, "{"),
        (r#"{"type": "string", "minLength": 1000000000}"#, ""),
        (r#"{"type": "array", "minItems": 1, "items": {"type": "string", "minLength": 1000000000}}"#, "[\"a"),
        (
            r#"{"type": "array", "minItems": 1, "items": {"type": "string", "minLength": 1000000000, "pattern": "^a+$"}}"#,
            "[\"a",
        ),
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
fn a_long_chain_of_references_works_and_a_deep_nest_of_keywords_is_refused() {
    let definitions: serde_json::Value = (0..5_000)
        .map(|index| (index.to_string(), json!({"allOf": [{"$ref": format!("#/$defs/{}", index + 1)}]})))
        .chain([("5000".into(), json!({"maxItems": 0}))])
        .collect();
    let chain = Schema::new(&json!({"$ref": "#/$defs/0", "$defs": definitions})).unwrap();
    assert_eq!(kind(settle(&mut Parser::strict(&chain), "[1]")), Err(Violation));

    let nested = (0..300).fold(json!({"maxItems": 0}), |inner, _| json!({"minItems": 0, "not": inner}));
    assert_eq!(kind(Schema::new(&nested)), Err(Limit));
}

#[test]
fn a_huge_exponent_costs_nothing() {
    let whole = schema(r#"{"items": {"type": "integer", "multipleOf": 3}}"#);
    for text in ["[1e999999999999999999]", "[1e-999999999999999999, 1]"] {
        let usage = measure(|| settle(&mut Parser::new(&whole), text).unwrap_err());
        assert!(usage.peak < 1 << 20, "{text}: {usage:?}");
    }
}
