//! Text as models write it: what is skipped, what is mended, and what is refused.

use json_sofar::ErrorKind::{Cut, NoJson, Syntax};
use json_sofar::{Parser, Schema};

use crate::harness::{assert_readings, assert_rows, expect, fed, json, kind, schema, settle};

const A: Result<&str, json_sofar::ErrorKind> = Ok(r#"{"a": 1}"#);

#[test]
fn prose_fences_and_a_byte_order_mark_are_skipped() {
    assert_readings(&[
        ("{}", "\u{feff}{\"a\": 1}", A),
        ("{}", "Here it is:\n{\"a\": 1}\nAnything else?", A),
        ("{}", "It's {\"a\": 1}, isn't it?", A),
        ("{}", "```json\n{\"a\": 1}\n```", A),
        ("{}", "```\r\n{\"a\": 1}\r\n```\r\n", A),
        ("{}", "```json\n{\"a\": 1}", A),
        ("{}", "```json{\"a\": 1}```", A),
        ("{}", "See:\n```json\n{\"run\": \"```sh\\nmake\\n```\"}\n```\n", Ok(r#"{"run": "```sh\nmake\n```"}"#)),
    ]);
}

#[test]
fn think_blocks_are_skipped_closed_or_not() {
    assert_readings(&[
        ("{}", "<think>\nFirst guess:\n{\"a\": 2}\nBut no.\n</think>\n\n{\"a\": 1}", A),
        ("{}", "<thinking>{\"a\": 2}</thinking>{\"a\": 1}", A),
        ("{}", "{\"a\": 1}\n<think>\n{\"a\": 2}\n", A),
        ("{}", "<think>\n{\"a\": 2}\n", Err(NoJson)),
        ("{}", r#"{"a": "<think>", "b": "</think>"}"#, Ok(r#"{"a": "<think>", "b": "</think>"}"#)),
    ]);
}

#[test]
fn a_lone_end_of_thinking_restarts() {
    assert_readings(&[
        ("{}", "Perhaps\n{\"a\": 2}\nor not.</think>{\"a\": 1}", A),
        ("{}", "{\"a\": 2}\n</think>\nI cannot say.", Err(NoJson)),
        ("{}", "{\"a\": 2 or so}\n</think>\n{\"a\": 1}", A),
        (r#"{"required": ["a"]}"#, "{\"b\": 2}\n</think>\n{\"a\": 1}", A),
        ("{}", "{\"a\": 2 or so} </think>\n{\"a\": 1}", Err(Syntax)),
    ]);
}

#[test]
fn no_value_and_half_a_value_are_told_apart() {
    assert_readings(&[
        ("{}", "", Err(NoJson)),
        ("{}", " \n", Err(NoJson)),
        ("{}", "I cannot help with that.", Err(NoJson)),
        ("{}", "```json\n", Err(NoJson)),
        ("{}", "{", Err(Cut)),
        ("{}", "Comparing the drafts.\n{\"reason\": \"it skips a step\", \"rating\":", Err(Cut)),
        ("{}", "It is {\"reason\": \"it sk", Err(Cut)),
    ]);
}

#[test]
fn a_slip_with_one_reading_is_mended_with_a_note_and_refused_when_strict() {
    let rows = [
        ("[1, 2,]", "[1, 2]"),
        (r#"{"a": ["list[1,]", "x{2, }",], "b": 2,}"#, r#"{"a": ["list[1,]", "x{2, }"], "b": 2}"#),
        ("{\"a\": 1, // \"b\": 2}\n\"c\": 3}", r#"{"a": 1, "c": 3}"#),
        ("{\"a\" /* , ** / */ : 1/**/}", r#"{"a": 1}"#),
        ("[1, # one ]\n2]", "[1, 2]"),
        (r#"{'a': 'say "True"', 'b': "it's", 'c': 'it\'s'}"#, r#"{"a": "say \"True\"", "b": "it's", "c": "it's"}"#),
        ("{a: 1, b_2: 2}", r#"{"a": 1, "b_2": 2}"#),
        (r#"[True, False, None, "None"]"#, r#"[true, false, null, "None"]"#),
        ("[\"two\nlines\tand a tab\"]", r#"["two\nlines\tand a tab"]"#),
        (r#"["\(\sqrt{2} \cdot \pi \leq 5\)"]"#, r#"["\\(\\sqrt{2} \\cdot \\pi \\leq 5\\)"]"#),
        (r#"["\d+\nNext"]"#, r#"["\\d+\nNext"]"#),
        (r#"["\d", "a\nb", "a\tb"]"#, r#"["\\d", "a\nb", "a\tb"]"#),
        (r#"["it\'s", "\f"]"#, r#"["it's", "\f"]"#),
        ("{\"a\": \"x\"\n \"b\": 1 // one\n 'c': [1\n2\ntrue]}", r#"{"a": "x", "b": 1, "c": [1, 2, true]}"#),
        ("{\n a: \"x\"\n b: 1\n}", r#"{"a": "x", "b": 1}"#),
        ("[{} {}[1] [2]]", "[{}, {}, [1], [2]]"),
        ("{“a”: ”it's“, ‘b’: ‘say \"no\"’}", r#"{"a": "it's", "b": "say \"no\""}"#),
        ("{\"a\"：4，b：[true，\"，\"]}", r#"{"a": 4, "b": [true, "，"]}"#),
        ("{\u{a0}\"a\":\u{3000}4\u{2009}}", r#"{"a": 4}"#),
        ("{城市: 1, हिन्दी: 2}", r#"{"城市": 1, "हिन्दी": 2}"#),
        ("[(1, 2), (3,), (), ((4, 5), [6])]", "[[1, 2], [3], [], [[4, 5], [6]]]"),
        ("[.5, -.25e1]", "[0.5, -0.25e1]"),
        (r#"{{"a": {{"b": {"c": 1}}}, "d": {{}},}}"#, r#"{"a": {"b": {"c": 1}}, "d": {}}"#),
        ("[4// four\n, 5/* five */]", "[4, 5]"),
        ("[\"a\", // \"a\" or \"b\"\n\"c\" // the last\n]", r#"["a", "c"]"#),
    ];
    assert_rows(&rows, |(text, wanted)| {
        let mut parser = Parser::new(&Schema::any());
        let (got, strictly) = (settle(&mut parser, text), kind(settle(&mut Parser::strict(&Schema::any()), text)));
        let notes = parser.notes();
        expect(got == Ok(json(wanted)) && !notes.is_empty() && strictly == Err(Syntax), (&got, notes, strictly))
    });
}

#[test]
fn a_note_tells_where_the_slip_is() {
    let mut parser = Parser::new(&Schema::any());
    settle(&mut parser, r#"{"a": [1, True]}"#).unwrap();
    let notes: Vec<_> = parser.notes().iter().map(|note| (note.pointer(), note.offset())).collect();
    assert_eq!(notes, [("/a/1", 10)]);
}

#[test]
fn valid_json_that_looks_like_a_slip_has_no_note() {
    let text = r##"{"a": "[1,] // # /* 'x' None", "b": "C:\\new\\docs", "c": "\frac"}"##;
    let mut parser = Parser::new(&Schema::any());
    assert_eq!(settle(&mut parser, text), Ok(json(text)));
    assert_eq!(parser.notes(), []);
}

#[test]
fn what_has_two_readings_is_an_error_that_names_the_cause() {
    let rows = [
        (r#"{"review": "The box said "waterproof", yet it leaked.", "stars": 1}"#, "quote"),
        (r#"{"path": "C:\new\docs"}"#, "escape"),
        (r#"{"path": "C:\docs\new"}"#, "escape"),
        (r#"{"tex": "\frac \alpha"}"#, "escape"),
        (r#"{"tex": "\alpha \beta"}"#, "escape"),
        (r#"{"tex": "\left( \right)"}"#, "escape"),
        (r#"{"tex": "\pi \times 2"}"#, "escape"),
        (r#"{"path": "C:\Data\t1"}"#, "escape"),
        (r#"{"path": "C:\t1\Data"}"#, "escape"),
        (r#"["\(x\)", "\frac{1}{2}"]"#, "escape"),
        (r#"["\b1", "\d"]"#, "escape"),
        ("{\"why\": \"link \"//a.example/b\" is broken\"\n}", "quote"),
        ("{\"why\": \"the \" # \" sign\"\n}", "quote"),
        ("{\"why\": \"one: \", // and more\"\n}", "quote"),
        (r#"{"glob": "match "/*", "b": "*/}"#, "quote"),
        (r#"{“a”: “x", "b": "y”}"#, "curly"),
        (r#"{"a": ("x")}"#, "parentheses"),
        ("{\"a\": (\"x\"\n\"y\")}", "`,` or `)`"),
        ("{first name: 1}", "spaces"),
    ];
    assert_rows(&rows, |(text, cause)| {
        let got = settle(&mut Parser::new(&Schema::any()), text);
        expect(got.as_ref().is_err_and(|error| error.kind() == Syntax && error.message().contains(cause)), got)
    });
}

#[test]
fn a_message_names_what_is_there() {
    let rows = [
        ("NaN", "`NaN`"),
        ("-Infinity", "`-Infinity`"),
        ("number", "`number`"),
        ("undefined", "`undefined`"),
        ("4/5", "`/`"),
        ("4万", "`万`"),
        ("1；2", "full-width `；`"),
    ];
    assert_rows(&rows, |(text, name)| {
        let options = [Parser::options(), Parser::options().coerce(false), Parser::options().strict(true)];
        let integers = schema(r#"{"additionalProperties": {"type": "integer"}}"#);
        let got = options.map(|options| settle(&mut options.build(&integers), format!("{{\"a\": {text}}}")));
        expect(
            got.iter().all(|got| got.as_ref().is_err_and(|it| it.kind() == Syntax && it.message().contains(name))),
            got,
        )
    });
    let error = settle(&mut Parser::strict(&Schema::any()), "{\"a\"：1}").unwrap_err();
    assert!(error.message().contains("full-width colon") && error.offset() == Some(4), "{error}");
}

#[test]
fn what_stands_just_before_a_syntax_error_may_not_have_ended() {
    let rows = [
        (r#"{"b": 2, "a": 1,000}"#, "/a", false),
        (r#"{"b": 2, "a": 4/5}"#, "/a", false),
        (r#"{"b": 2, "a": 4 out of 5}"#, "/a", false),
        (r#"{"b": 2, "a": "he said ", and left"}"#, "/a", false),
        (r#"{"b": 2, "a": [1,000]}"#, "/a/0", false),
        (r#"{"b": 2, "a": 1, "a": 3}"#, "/a", false),
        (r#"{"b": 2, "a": 1, "c": ?}"#, "/a", true),
        (r#"{"b": 2, "a": ["x", ?]}"#, "/b", true),
    ];
    assert_rows(&rows, |&(text, pointer, is_whole)| {
        let parser = fed("{}", text);
        let got = [pointer, "/b"].map(|pointer| parser.complete().unwrap().get::<serde_json::Value>(pointer).is_ok());
        expect(parser.error().is_some() && got == [is_whole, true], got)
    });
    assert_eq!(fed("{}", "[4/").view().unwrap().to_string(), "[]");
}

#[test]
fn what_opens_like_json_in_any_quotes_or_script_is_not_searched_inside() {
    let keys = [
        "'a' 1",
        "“a” 1",
        "「a」: 1",
        "`a`: 1",
        "名前: ?",
        "first name: 1",
        "@id: 1",
        r#"\"a\": 1"#,
        r#"\n  \"a\": 1"#,
    ];
    assert_rows(&keys, |key| {
        let got = kind(settle(&mut Parser::new(&Schema::any()), format!("It is {{{key}, \"b\": {{\"c\": 1}}}}")));
        expect(got == Err(Syntax), got)
    });
    assert_readings(&[("{}", "[NaN, [1]]", Err(Syntax)), ("{}", r#"With x_{\nu} and 10^{-3}: {"a": 1}"#, A)]);
}

#[test]
fn nothing_else_is_guessed() {
    let texts =
        [r#"{"a": 1 "b": 2}"#, r#"{"a": [1}"#, "[1,,2]", r#"{"a": NaN}"#, r#"{"a": yes}"#, r#"{"a": 01}"#, r#"{"a"}"#];
    assert_readings(&texts.map(|text| ("{}", text, Err(Syntax))));
    let texts = [
        r#"["a" "b"]"#,
        "[0, 1 2]",
        "[(1, 2]]",
        "[1, 2)",
        r#"{{"a": 1} }"#,
        "[1, .]",
        "[1, 5.]",
        "[1, ...]",
        "[0,\n#a,\n#b\n]",
        "[0, 4//2\n]",
    ];
    assert_readings(&texts.map(|text| ("{}", text, Err(Syntax))));
}

#[test]
fn strict_reading_takes_exactly_one_text() {
    let rows = [
        (" [1] \n", Ok(())),
        ("[1] x", Err(Syntax)),
        ("[1][1]", Err(Syntax)),
        ("```\n[1]\n```", Err(Syntax)),
        ("", Err(NoJson)),
    ];
    assert_rows(&rows, |(text, wanted)| {
        let got = settle(&mut Parser::strict(&Schema::any()), text);
        expect(kind(got.clone()) == *wanted, got)
    });
}
