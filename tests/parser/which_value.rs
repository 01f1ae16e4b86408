//! Which of the things in a reply is the answer.

use json_sofar::ErrorKind::{Ambiguous, Cut, NoJson, Syntax, Violation};
use json_sofar::{Parser, Pick, Schema};

use crate::harness::{assert_readings, assert_rows, expect, fed, json, kind, schema, settle};

const SCORED: &str = r#"{"type": "object", "required": ["score"], "properties": {"score": {"type": "integer"}}}"#;
const FOUR: Result<&str, json_sofar::ErrorKind> = Ok(r#"{"score": 4}"#);

#[test]
fn a_value_that_opens_the_reply_a_line_or_a_fence_is_checked_at_once() {
    assert_rows(&["", "  ", "Here:\n", "Here:\r\n  ", "Here: ```json\n"], |before| {
        let pushed = kind(Parser::new(&schema(SCORED)).push(format!("{before}{{\"score\": \"")));
        expect(pushed == Err(Violation), pushed)
    });
    assert_readings(&[(SCORED, "{\"score\": \"high\"}\n{\"score\": 4}", Err(Violation))]);
}

#[test]
fn a_tentative_value_that_does_not_fit_only_moves_the_search() {
    assert_readings(&[
        (SCORED, r#"Not {"score": "high"} but {"score": 4}."#, FOUR),
        (SCORED, r#"It is {"score": 4}, not {"score": "high"}."#, FOUR),
        (SCORED, "[1, 2]\n{\"score\": 4}", FOUR),
        (SCORED, r#"The handbook [2] and its tables [3, 4] agree [see above], so use {"score": 4} here."#, FOUR),
    ]);
}

#[test]
fn if_none_fits_the_longest_ones_error_is_reported() {
    let text = r#"Take {"a": 1} or {"why": "it is long", "score": "high"} or {}."#;
    let error = settle(&mut Parser::new(&schema(SCORED)), text).unwrap_err();
    assert_eq!((error.kind(), error.pointer()), (Violation, "/score"));
    assert_readings(&[(SCORED, "[1, 2]", Err(Violation))]);
}

#[test]
fn brackets_that_are_no_json_from_the_start_are_prose() {
    assert_readings(&[
        ("{}", "[text](url)\n{\"score\": 4}", FOUR),
        ("{}", "{name} gets:\n{\"score\": 4}", FOUR),
        ("{}", "{\"score\": 4}\n[note] {name}", FOUR),
        ("{}", "[text](url) and {name}", Err(NoJson)),
    ]);
}

#[test]
fn a_tentative_array_yields_to_any_other_value() {
    assert_readings(&[
        ("{}", r#"As in [1], it is {"score": 4}."#, FOUR),
        ("{}", r#"It is {"score": 4}, as in [1]."#, FOUR),
        ("{}", "As in [1]:\n[2, 3]", Ok("[2, 3]")),
        ("{}", "[2, 3]\nAs in [1].", Ok("[2, 3]")),
        ("{}", "The list is [2, 3].", Ok("[2, 3]")),
        ("{}", "As in [1]:\n{\"score\": 4", Err(Cut)),
    ]);
}

#[test]
fn a_scalar_counts_only_as_the_whole_reply_or_fence() {
    assert_readings(&[
        ("{}", "4.2", Ok("4.2")),
        ("{}", " \"fine [1]\"\n", Ok(r#""fine [1]""#)),
        ("{}", "true", Ok("true")),
        ("{}", "It is:\n```json\n42\n```\nDone.", Ok("42")),
        ("{}", "<think>Hm.</think>\nnull", Ok("null")),
        ("{}", "The score is 4", Err(NoJson)),
        ("{}", "4 out of 5", Err(NoJson)),
        ("{}", "true enough", Err(NoJson)),
        ("{}", "Score:\n4\n", Err(NoJson)),
        ("{}", "1. First I read it.\n{\"score\": 4}", FOUR),
        ("{}", "\"Fine\" is my verdict:\n{\"score\": 4}", FOUR),
    ]);
}

#[test]
fn the_inside_of_a_value_is_never_searched() {
    assert_readings(&[
        (SCORED, r#"It is {"result": {"score": 4}}."#, Err(Violation)),
        (SCORED, "[\n{\"score\": 4}\n]", Err(Violation)),
        (SCORED, r#"It is {"score": "x", "was": {"score": 4}}."#, Err(Violation)),
        (SCORED, "{\"a\": 1 oops\n{\"score\": 4}\n}", Err(Syntax)),
    ]);
    let cut_wrapper = settle(&mut Parser::new(&schema(SCORED)), r#"It is [{"score": 4}, {"sco"#);
    assert!(cut_wrapper.is_err(), "{cut_wrapper:?}");
}

const TWO_FENCES: &str = "Like this:\n```json\n{\"score\": 1}\n```\nMine:\n```json\n{\"score\": 4}\n```\n";

#[test]
fn two_different_values_that_fit_are_ambiguous() {
    assert_readings(&[
        (SCORED, TWO_FENCES, Err(Ambiguous)),
        (SCORED, r#"{"score": 1}{"score": 4}"#, Err(Ambiguous)),
        (SCORED, r#"Either {"score": 1} or {"score": 4}."#, Err(Ambiguous)),
        (SCORED, "{\"score\": 1}\nNo, wait:\n{\"score\": 4", Err(Ambiguous)),
    ]);
    assert_eq!(kind(fed(SCORED, TWO_FENCES).complete()), Err(Ambiguous));
}

#[test]
fn the_caller_may_choose_the_first_or_the_last() {
    let rows = [
        (Pick::First, TWO_FENCES, Ok(r#"{"score": 1}"#)),
        (Pick::Last, TWO_FENCES, FOUR),
        (Pick::First, "{\"score\": 4}\n{\"score\": 1", FOUR),
        (Pick::Last, "{\"score\": 4}\n{\"score\": 1", Err(Cut)),
        (Pick::Last, r#"{"score": 4} and not {"score": "high"}"#, FOUR),
    ];
    assert_rows(&rows, |&(pick, text, wanted)| {
        let got = settle(&mut Parser::options().pick(pick).build(&schema(SCORED)), text);
        expect(got.clone().map_err(|error| error.kind()) == wanted.map(json), got)
    });
}

#[test]
fn a_repeat_of_the_same_value_is_a_note() {
    let mut parser = Parser::new(&Schema::any());
    let got = settle(&mut parser, "{\"a\": 1, \"b\": [2]}\nOnce more:\n{\"b\":[2],\"a\":1}");
    assert_eq!(got, Ok(json(r#"{"a": 1, "b": [2]}"#)));
    assert_eq!(parser.notes().len(), 1);
}

#[test]
fn an_object_that_was_closed_too_soon_is_not_taken_for_the_whole() {
    assert_readings(&[
        ("{}", r#"{"score": 4}, "why": "it is"}"#, Err(Syntax)),
        (SCORED, "So: {\"score\": 4} ,\n  \"why\" : 1}", Err(Syntax)),
        ("{}", r#"It is {"score": 4}, "good" in short: done."#, FOUR),
        ("{}", r#"{"score": 4}, as asked: "why": none"#, FOUR),
    ]);
}
