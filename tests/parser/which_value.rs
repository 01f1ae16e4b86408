//! Which of the things in a reply is the answer.

use json_sofar::ErrorKind::{Ambiguous, Cut, NoJson, Syntax, Violation};
use json_sofar::{NoteKind, Parser, Pick, Schema};

use crate::harness::{assert_readings, assert_rows, expect, fed, json, kind, schema, settle};

const SCORED: &str = r#"{"type": "object", "required": ["score"], "properties": {"score": {"type": "integer"}}}"#;
const IDS: &str = r#"{"type": "array", "items": {"type": "integer"}}"#;
const FOUR: Result<&str, json_sofar::ErrorKind> = Ok(r#"{"score": 4}"#);

#[test]
fn a_value_that_opens_the_reply_a_line_or_a_fence_is_checked_at_once() {
    assert_rows(&["", "  ", "Here:\n", "Here:\r\n  ", "Here: ```json\n"], |before| {
        let pushed = kind(Parser::new(&schema(SCORED)).push(format!("{before}{{\"score\": \"h")));
        expect(pushed == Err(Violation), pushed)
    });
    assert_readings(&[(SCORED, "{\"score\": \"high\"}\n{\"score\": 4}", Err(Violation))]);
}

#[test]
fn a_tentative_value_that_does_not_fit_only_moves_the_search() {
    assert_readings(&[
        (SCORED, r#"Not {"score": "high"} but {"score": 4}."#, FOUR),
        (SCORED, r#"It is {"score": 4}, though it passes {"debug": true}."#, FOUR),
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
fn a_citation_yields_to_any_other_value() {
    assert_readings(&[
        (IDS, "[1] Smith and others.\nIds: [4, 5]", Ok("[4, 5]")),
        (IDS, "[4, 5]\n\n[1] Smith\n[2] Jones", Ok("[4, 5]")),
        (IDS, "[4, 5]\nSee [1][2] and [3, 6] for more.", Ok("[4, 5]")),
        (IDS, "[4, 5]\nAll lie in [0, 9), as they should.", Ok("[4, 5]")),
        (IDS, "The ids are [4, 5] in order.", Ok("[4, 5]")),
        (IDS, "See [1] and [2] for more.", Err(Ambiguous)),
        (r#"{"items": {"type": "string"}}"#, "[\"a\"]\n[1] Smith", Ok(r#"["a"]"#)),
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
        (SCORED, r#"It is {"result": {"score": 4}, "n": 1}."#, Err(Violation)),
        (SCORED, "[\n{\"score\": 4},\n1]", Err(Violation)),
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
fn a_wrapper_in_prose_has_no_more_standing_than_what_it_holds() {
    assert_readings(&[
        (r#"{"type": "integer"}"#, "As [1] shows, it is good.", Err(NoJson)),
        (r#"{"type": "integer"}"#, "[1] Smith and others", Err(NoJson)),
        (r#"{"type": "boolean"}"#, r#"It passes {"value": true} along."#, Err(NoJson)),
        (r#"{"type": "boolean"}"#, r#"{"answer": true}"#, Ok("true")),
        (IDS, "It sets {\"ids\": [1]} at first.\nMine: [4, 5]", Ok("[4, 5]")),
        (IDS, "It sets {\"ids\": [1]}\nMine: [4, 5]", Err(Ambiguous)),
    ]);
}

#[test]
fn an_array_with_no_words_after_it_is_no_citation() {
    assert_readings(&[
        (IDS, "For example:\n[0]\nMine: [4, 5]", Err(Ambiguous)),
        (IDS, "For example:\n[0]\nMine: [4]", Err(Ambiguous)),
        (IDS, "For example:\n[0]\n我的答案是 [4, 5]。", Err(Ambiguous)),
        (IDS, "For example:\n[0]\nMine: [4, \"x\"].", Err(Ambiguous)),
        (IDS, "For example:\n[0]\nMine: [4, 5", Err(Ambiguous)),
        (IDS, "Mine: [4, 5 6]\nThe ideal:\n[0]", Err(Ambiguous)),
    ]);
}

#[test]
fn a_later_or_broken_value_that_shares_a_key_is_a_rival() {
    let texts = [
        "Example:\n{\"score\": 0}\nMine: {\"score\": \"high\"}",
        "Example:\n{\"score\": 0}\nMine: {\"grade\": {\"score\": 4}, \"why\": 1}",
        "Example:\n{\"score\": 0}\nMine: [{\"score\": 4}, {\"score\": 5}] in short",
        "Example:\n{\"score\": 0}\nMine: {\"why\": \"it said \"no\" twice\", \"score\": 4}",
        "Example:\n{\"score\": 0}\nMine: {\"why\": oops!, 'score': 4}",
        "Example:\n{\"score\": 0}\nMine: {\"why\": 4/5, \"sc\\u006fre\": 4",
        "Mine: {\"score\": 1, \"why\": \"it said \"no\" twice\"}\nThe ideal is {\"score\": 5}",
        "Mine: {\"why\": \"it said \"no\" twice\", score: 1}\nThe ideal is {\"score\": 5,",
        "Mine: {\"score\": 1, \"score\": 2}\nThe ideal is {\"score\": 5}",
        "{\"score\": 5} is in its <think> block. Mine: {\"score\": 1}",
    ];
    assert_readings(&texts.map(|text| (SCORED, text, Err(Ambiguous))));
    assert_rows(&texts, |text| {
        let mut parser = fed(SCORED, text);
        _ = parser.finish();
        expect(parser.complete().is_err(), parser.view())
    });
}

#[test]
fn what_opens_like_json_is_a_value_even_if_its_first_token_is_broken() {
    let answers =
        [r#"{\"score\": 4}"#, r#""{\"score\": 4}""#, r#"{\n "score": 4}"#, "{«score»: 4}", r#"{, "score": 4}"#];
    for answer in answers {
        assert_readings(&[(SCORED, &format!("{{\"score\": 0}}\nMine: {answer}"), Err(Ambiguous))]);
    }
    let pieces = [
        r#"[NaN, {"a": 1}]"#,
        "[undefined, [1]]",
        r#"[ObjectId("x"), {"a": 1}]"#,
        "{@id: [1]}",
        "{a = [1]}",
        "[01, [2]]",
        r#"("a", [1])"#,
    ];
    assert_readings(&pieces.map(|text| ("{}", text, Err(Syntax))));
}

#[test]
fn a_value_that_is_likelier_to_be_the_answer_is_a_rival() {
    let optional = r#"{"type": "object", "properties": {"score": {"type": "integer"}}}"#;
    let records = r#"{"type": "array", "items": {"type": "object"}}"#;
    assert_readings(&[
        (optional, r#"It has {"debug": true}. Mine: {"score": "high"}"#, Err(Ambiguous)),
        (optional, "Mine: {\"score\": \"high\"}\nNot {}", Err(Ambiguous)),
        (SCORED, "Mine: {\"score\": 1.5}\nThe ideal is {\"score\": 5}", Err(Ambiguous)),
        (SCORED, "A draft: {\"score\": 1.5}\nMended:\n{\"score\": 4}", FOUR),
        (SCORED, r#"{"score": 4}{"why": "x"}"#, Err(Ambiguous)),
        (SCORED, "{\"score\": 0}\nThe [' is odd. Mine: {\"score\": 4}", Err(Ambiguous)),
        (SCORED, "{\"score\": 0}\nUse {x: <y> and so. Mine: {\"score\": 4}", Err(Ambiguous)),
        (SCORED, "{\"score\": 4}\nIt has a stray </think> tag, then {\"score\": 1}", Err(Ambiguous)),
        (SCORED, "{\"score\": 4, ...}\nThe ideal is {\"score\": 5}", Err(Syntax)),
        ("{}", r#"{"a": 1}, ["b"]"#, Err(Ambiguous)),
        ("{}", "So: [{\"a\": 1}, {\"a\": 2}]\neach is like {\"a\": 0}", Err(Ambiguous)),
        (records, r#"[{"score": 1}], {"score": 2}"#, Err(Ambiguous)),
        (IDS, "Mine: [4, 5] as shown in [1]", Err(Ambiguous)),
        (IDS, "[4, 5] as shown in [1].", Ok("[4, 5]")),
    ]);
}

#[test]
fn a_template_is_no_rival() {
    assert_readings(&[
        (SCORED, "The format is {\"score\": <number>}, so:\n{\"score\": 4}", FOUR),
        (SCORED, "{\n\"score\": <number>,\n<more>\n}\nSo:\n{\"score\": 4}", FOUR),
        (SCORED, "{\"score\": 4}\nThe format was:\n```json\n{\"score\": ...}\n```", FOUR),
        (SCORED, "{\"score\": 4}\nAs in {\"score\": 1, ...}", FOUR),
        (SCORED, "{\"score\": <number>}", Err(Syntax)),
    ]);
}

#[test]
fn a_value_that_was_closed_too_soon_is_not_taken_for_the_whole() {
    let texts = [
        r#"{"score": 4}, "why": "it is"}"#,
        r#"{"score": 4}, "why": "it i"#,
        "So: {\"score\": 4} ,\n  \"why\" : 1}",
        r#"{"score": 4, "why": "it prints "} and then fails", "verdict": "fail"}"#,
        r#"{"score": 4, "why": "it prints "} and { then fails", "verdict": "fa"#,
        r#"{"score": 4, "why": "it prints "} and then fails"}"#,
        r#"{"score": 4, "why": "it prints "}"}"#,
        r#"{score: 4}, why: "bad"}"#,
        "{score: 4} why: bad }",
        "{\"score\": 4}\n\"why\": \"bad\"}",
        "{\"score\": 4}\nwhy: bad\n}",
        r#"{"score": 4}}, "why": [1]}"#,
        r#""why": "bad", "detail": {"score": 1}}"#,
        r#"{"score": 4, "why": "it prints "} and { then fails"}"#,
        r#"{"score": 4, "why": "it prints "}" and then fai"#,
        r#""a": 1, "b": {"c": 2}"#,
        "{\"score\": 4}\n\"why\": \"bad\"",
        r#"{"score": 4}, why: "bad""#,
        "[1, 2], 3",
        "[\"a\"]\n\"b\"\n]",
        r#"["it prints "] and fails"]"#,
    ];
    assert_readings(&texts.map(|text| ("{}", text, Err(Syntax))));
}

#[test]
fn a_bracket_that_loses_nothing_is_no_fault() {
    let texts = [
        r#"It is {"score": 4}, "good" in short: done."#,
        r#"{"score": 4}, as asked: "why": none"#,
        "{\"score\": 4}\nNote: the code lacks a } on line 3, or a \"}\", or a `}` :}",
        "{\"score\": 4}\nIt should end so:\n```js\n  return 1;\n}\n```",
        "{\"score\": 4}\nScores lie in (0, 5], and {name} is filled in.",
        r#"[Answer: {"score": 4}]"#,
    ];
    assert_readings(&texts.map(|text| (SCORED, text, FOUR)));
    let mut parser = Parser::new(&schema(SCORED));
    assert_eq!(settle(&mut parser, "{\"score\": 4}\n}"), Ok(json(r#"{"score": 4}"#)));
    assert_eq!(parser.notes().iter().map(|note| note.kind()).collect::<Vec<_>>(), [NoteKind::SpareCloser]);
}

#[test]
fn a_draft_in_any_kind_of_reasoning_is_no_candidate() {
    let blocks = [
        ("<thought>", "</thought>"),
        ("<REASONING>", "</REASONING>"),
        ("[THINK]", "[/THINK]"),
        ("", "[/THINK]"),
        ("<think>It has <reasoning>these</reasoning> tags.", "</think>"),
        ("<|channel>thought\n", "<channel|>"),
        ("<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final <|constrain|>json<|message|>"),
        ("", "<|end|><|start|>assistant<|channel|>final<|message|>"),
    ];
    for (open, close) in blocks {
        assert_readings(&[(SCORED, &format!("{open}Maybe\n{{\"score\": 1}}\nor not.{close}{{\"score\": 4}}"), FOUR)]);
    }
    assert_readings(&[
        ("{}", "[THINK]{\"score\": 1}", Err(NoJson)),
        ("{}", "[True]", Ok("[true]")),
        ("{}", "[/* none */]", Ok("[]")),
        ("{}", "<|channel|>final<|message|>[1]<|end|><|channel|>final<|message|>[2]", Err(Ambiguous)),
    ]);
}

#[test]
fn all_values_are_the_items_of_one_array() {
    let two = Ok(r#"[{"score": 1}, {"score": 4}]"#);
    let rows = [
        (SCORED, "{\"score\": 1}\r\n\r\n{\"score\": 4}\r\n", two),
        (SCORED, TWO_FENCES, two),
        (SCORED, "[THINK]{\"score\": 0}[/THINK]See [1], [a](b), {name}: {\"score\": 1}, {score: 4}.\n[2] Smith", two),
        (SCORED, "\"Unclosed\n{\"score\": 1}{\"score\": 4}", two),
        (SCORED, "{\"score\": 0}\n</think>\n{\"score\": 1}{\"score\": 4}", two),
        (SCORED, "{\"score\": 1}\n{\"score\": 1}", Ok(r#"[{"score": 1}, {"score": 1}]"#)),
        (SCORED, "{\"score\": 1}\nand {\"debug\": true}", Err(Violation)),
        (SCORED, "{\"score\": 1}\n[1, 2]\n", Err(Violation)),
        (SCORED, "{\"score\": 1}\n{\"score\": <number>}", Err(Syntax)),
        (SCORED, "{\"score\": 1}, \"why\": 2}", Err(Syntax)),
        (SCORED, "{\"score\": 1}\n{\"sco", Err(Cut)),
        (SCORED, "{\"score\": 1}\n{", Err(Cut)),
        (SCORED, "None of them.", Err(NoJson)),
        (SCORED, "{\"score\": 1}\nnull\n{\"score\": 4}", Err(Violation)),
        (SCORED, "{\"score\": 1}\n{\\\"score\\\": 2}\n", Err(Syntax)),
        (IDS, "[1, 2]\n[3, 4] at last", Ok("[[1, 2], [3, 4]]")),
        (r#"{"type": "string"}"#, "Tags:\n\"a\",\n\"b\"", Ok(r#"["a", "b"]"#)),
        (r#"{"type": "string"}"#, "\"a\"\n\"b\n\"c\"", Err(Syntax)),
        (r#"{"type": "integer"}"#, "1\n02\n3", Err(Syntax)),
        ("{}", "1\n\"a\"\n2 of them\ntrue\n[3, 4]\n5", Ok(r#"[1, "a", true, [3, 4], 5]"#)),
        (r##"{"items": {"$ref": "#"}, "type": "array"}"##, "[[]] [[], [[]]]", Ok("[[[]], [[], [[]]]]")),
    ];
    assert_rows(&rows, |&(schema_text, text, wanted)| {
        let got = settle(&mut Parser::options().pick(Pick::All).build(&schema(schema_text)), text);
        expect(got.clone().map_err(|error| error.kind()) == wanted.map(json), got)
    });
}

#[test]
fn a_cut_list_of_values_is_completed_as_any_array() {
    let mut parser = Parser::options().pick(Pick::All).build(&schema(SCORED));
    parser.push("{\"score\": 1}\n{\"why\": \"it i").unwrap();
    let completion = parser.complete().unwrap();
    assert_eq!(completion.to_string(), r#"[{"score":1},{"why":"it i","score":0}]"#);
    assert_eq!((completion.get::<u8>("/0/score"), completion.get::<u8>("/1/score").is_err()), (Ok(1), true));
}

#[test]
fn a_strict_list_has_only_white_space_between_its_values() {
    let read = |text| settle(&mut Parser::options().pick(Pick::All).strict(true).build(&Schema::any()), text);
    assert_eq!(read("{\"a\": 1}\n\n[2] 3\n4"), Ok(json(r#"[{"a": 1}, [2], 3, 4]"#)));
    for text in ["[1],\n[2]", "```\n[1]", "[1]\n[2,]", "[1]]"] {
        assert_eq!(kind(read(text)), Err(Syntax), "{text}");
    }
}
