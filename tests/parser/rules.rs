//! Rules: decided by the model's bytes alone, as soon as they allow, and never wrongly.

use json_sofar::Decision::{self, Accept, Pending, Reject};
use json_sofar::{Parser, Pick, Schema};

use crate::harness::{assert_rows, expect, for_all, schema};
use crate::support::rules::check_rule;
use crate::support::schemas::Keywords;
use crate::support::trial::Trial;

const PASSING: &str = r#"{"type": "object", "required": ["score"], "properties": {"score": {"minimum": 4}}}"#;

/// The decision after `text`, and after `finish()`.
fn decide(schema_text: &str, rule: &str, text: &str) -> [Decision; 2] {
    let mut parser = Parser::new(&schema(schema_text));
    let rule = parser.rule(&schema(rule));
    _ = parser.push(text);
    _ = parser.complete();
    let streaming = parser.decision(rule);
    _ = parser.finish();
    [streaming, parser.decision(rule)]
}

#[test]
fn a_rule_is_never_decided_the_wrong_way() {
    for_all(4, |dice| {
        let trial = Trial::generate(dice, Keywords::All);
        trial.documents(dice.seed()).for_each(|document| check_rule(&trial, &document));
    });
}

#[test]
fn a_passing_score_is_accepted_at_the_comma() {
    assert_eq!(decide("{}", PASSING, r#"{"score":4.2"#), [Pending; 2]);
    assert_eq!(decide("{}", PASSING, r#"{"score":4.2,"#), [Accept; 2]);
}

#[test]
fn a_rule_is_decided_at_the_byte_that_settles_it() {
    let rows = [
        (PASSING, r#"{"score": 3.9,"#, Reject),
        (PASSING, r#"{"why": "x"}"#, Reject),
        (PASSING, "<think>Well.</think>\n```json\n{\"why\": [1], \"score\": 5 ", Accept),
        (r#"{"properties": {"a": {"type": "object"}}}"#, r#"{"a": {"#, Accept),
        (r#"{"properties": {"ok": {"type": "boolean"}}}"#, r#"{"ok": ""#, Reject),
        (r#"{"properties": {"verdict": {"const": "pass"}}}"#, r#"{"verdict": "f"#, Reject),
        (r#"{"properties": {"verdict": {"const": "pass"}}}"#, r#"{"verdict": "pass""#, Accept),
        (r#"{"properties": {"issues": {"maxItems": 0}}}"#, r#"{"issues": [{"#, Reject),
        (r#"{"properties": {"why": {"pattern": "un(safe|fair)"}}}"#, r#"{"why": "it is unfair"#, Accept),
        (r#"{"properties": {"why": {"pattern": "fair$"}}}"#, r#"{"why": "it is fair""#, Accept),
        (r#"{"properties": {"why": {"pattern": "a(?!b)"}}}"#, r#"{"why": "ab""#, Reject),
        (r#"{"items": {"pattern": "^[a-z]+$"}}"#, r#"["ab", "cd4"#, Reject),
        (r#"{"items": {"type": "string"}}"#, r#"["a", "b"]"#, Accept),
        (r#"{"anyOf": [{"properties": {"a": {"const": 1}}}, {"required": ["b"]}]}"#, r#"{"a": 1,"#, Accept),
        (r#"{"not": {"required": ["a"], "properties": {"a": {"const": 1}}}}"#, r#"{"a": 2,"#, Accept),
    ];
    assert_rows(&rows, |&(rule, text, wanted)| {
        let got = [&text[..text.len() - 1], text].map(|text| decide("{}", rule, text)[0]);
        expect(got == [Pending, wanted], got)
    });
}

#[test]
fn a_completion_decides_nothing() {
    let with_default = r#"{"required": ["score"], "properties": {"score": {"default": 5}}}"#;
    assert_eq!(decide(with_default, PASSING, r#"{"why": "it is"#), [Pending; 2]);
}

#[test]
fn a_value_after_prose_decides_nothing_until_the_reply_ends() {
    assert_eq!(decide("{}", PASSING, r#"I would say {"score": 5} or so."#), [Pending, Accept]);
    assert_eq!(decide("{}", PASSING, r#"I would say {"score": 1} or so."#), [Pending, Reject]);
    assert_eq!(decide("{}", PASSING, "It wrote:\n```json\n{\"score\": 5}\n```"), [Pending, Accept]);
}

#[test]
fn picking_the_first_value_decides_on_it_at_once_and_picking_the_last_never_does() {
    for (pick, text, wanted) in [(Pick::First, "It is {\"score\": 5,", Accept), (Pick::Last, "{\"score\": 5,", Pending)]
    {
        let mut parser = Parser::options().pick(pick).build(&Schema::any());
        let rule = parser.rule(&schema(PASSING));
        parser.push(text).unwrap();
        assert_eq!(parser.decision(rule), wanted, "{pick:?}");
    }
}

#[test]
fn an_error_takes_a_decision_back() {
    for text in [r#"{"score": 5, "why": ?"#, r#"{"score": 5} {"score": 1}"#, r#"{"score": 5}, "why": 1}"#] {
        assert_eq!(decide("{}", PASSING, text), [Pending; 2], "{text}");
    }
    assert_eq!(decide(r#"{"required": ["why"]}"#, PASSING, r#"{"score": 5}"#), [Pending; 2]);
}

#[test]
fn a_decision_is_about_the_current_value() {
    assert_eq!(decide("{}", PASSING, "<think>\n{\"score\": 5}\n"), [Pending; 2]);
    assert_eq!(decide("{}", PASSING, "{\"score\": 5}\n</think>\n"), [Pending; 2]);
    assert_eq!(decide("{}", PASSING, "{\"score\": 5}\n</think>\n{\"score\": 1}"), [Reject; 2]);
}

#[test]
fn rules_are_decided_apart_and_fail_no_push() {
    let mut parser = Parser::new(&Schema::any());
    let rules =
        [PASSING, r#"{"additionalProperties": false}"#, r#"{"required": ["why"]}"#].map(|it| parser.rule(&schema(it)));
    parser.push(r#"{"score": 4,"#).unwrap();
    assert_eq!(rules.map(|rule| parser.decision(rule)), [Accept, Reject, Pending]);
}
