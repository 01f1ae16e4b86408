//! The parser's fast paths, held against the general way.

#![allow(unreachable_pub, reason = "the fuzz target takes these from another crate")]

use json_sofar::{Error, Mark, Note, OwnedEvent, Parser, ParserOptions, Schema};
use serde_json::Value;

use super::support::dice::{Dice, chunks};
use super::support::streaming::join;

/// All that a caller can learn between two pushes.
#[derive(Debug, PartialEq)]
struct Snapshot {
    error: Option<Error>,
    view: Option<String>,
    completion: Result<(String, Vec<Mark>), Error>,
    missing: Vec<String>,
    notes: Vec<Note>,
    violations: Vec<Error>,
    result: Result<String, Error>,
}

impl Snapshot {
    fn of(parser: &Parser) -> Self {
        Self {
            error: parser.error().cloned(),
            view: parser.view().map(|view| view.to_string()),
            completion: parser.complete().map(|completion| (completion.to_string(), completion.marks().to_vec())),
            missing: parser.missing(),
            notes: parser.notes().to_vec(),
            violations: parser.violations().to_vec(),
            result: parser.clone().finish().map(|view| view.to_string()),
        }
    }
}

/// With the pieces of a string joined, since where they part may differ.
fn events_of(parser: &mut Parser, chunk: &[u8]) -> Vec<OwnedEvent> {
    let mut events = Vec::new();
    _ = parser.push_with(chunk, |event| join(&mut events, event.into_owned()));
    events
}

/// After every chunk, short or long, a parser is just where one without shortcuts is.
pub fn check_shortcuts(options: ParserOptions, schema: &Schema, text: &[u8], seed: u64, source: &Value) {
    // Only a long chunk is read a token at a time.
    let text = &[text, &[b' '; 64][..64_usize.saturating_sub(text.len())]].concat()[..];
    // The last piece of this one begins anywhere, and keys are expected by then.
    let halves = <[_; 2]>::from(text.split_at(seed as usize % text.len())).to_vec();
    for chunks in [vec![text], chunks(text, 12, seed), chunks(text, 150, seed), halves] {
        let (mut fast, mut general, mut fed) = (options.build(schema), options.without_fast_paths().build(schema), 0);
        let mut heard = fast.clone();
        for chunk in chunks {
            let (events, general_events) = (events_of(&mut heard, chunk), events_of(&mut general, chunk));
            _ = fast.push(chunk);
            fed += chunk.len();
            let place = || format!("\nschema: {source}\n{options:?}\nread: b\"{}\"", text[..fed].escape_ascii());
            assert_eq!(Snapshot::of(&fast), Snapshot::of(&general), "{}", place());
            assert_eq!((events, heard.error()), (general_events, general.error()), "{}", place());
        }
    }
}

/// An object whose keys, strings, numbers and indents are of every length near those of a window and a block.
/// Now and then one of them is odd or wrong.
pub fn tokens(dice: &mut Dice) -> Vec<u8> {
    let mut text = b"{".to_vec();
    for index in 0..dice.below(8) {
        let (comma, key) = (if index == 0 { "" } else { "," }, if dice.one_in(12) { 0 } else { index });
        let key = format!("{}{key}", "k".repeat(dice.pick(&[0, 0, 13, 14, 15, 16, 30, 31, 32])));
        text.extend(format!("{comma}{}\"{key}\":{}", blank(dice), blank(dice)).bytes());
        match dice.below(5) {
            0 | 1 => string(dice, &mut text),
            2 | 3 => text.extend(number(dice).bytes()),
            _ => text
                .extend(dice.pick(&["true", "false", "null", "[]", "[1, 2.5]", "{}", "nul", "True", "truer"]).bytes()),
        }
    }
    text.extend(format!("{}}}", blank(dice)).bytes());
    text
}

fn blank(dice: &mut Dice) -> String {
    let opening = dice.pick(&["", "", "", "\n", "\n", "\r\n", "\n\n", "\t"]);
    format!("{opening}{}", dice.pick(&[" ", " ", " ", "\t"]).repeat(dice.pick(&[0, 0, 0, 1, 1, 2, 15, 16, 17, 32, 33])))
}

fn number(dice: &mut Dice) -> String {
    let digits =
        |dice: &mut Dice| dice.pick(&["0", "1", "5", "9"]).repeat(dice.pick(&[1, 1, 1, 2, 2, 0, 7, 8, 15, 16, 29]));
    let (sign, whole) = (dice.pick(&["", "", "-"]), digits(dice));
    let fraction = if dice.one_in(2) { format!(".{}", digits(dice)) } else { String::new() };
    format!(
        "{sign}{whole}{fraction}{}",
        if dice.one_in(8) {
            dice.pick(&["e1", "E-2", "e+99", "e300", "e-400", "e1k", "e", "e-", "k", ".", "-"])
        } else {
            ""
        }
    )
}

fn string(dice: &mut Dice, text: &mut Vec<u8>) {
    const USUAL: [&str; 14] = [
        "\\u4e2d",
        "\\uD83D\\uDE00\\u0000",
        "\\n",
        "\\t",
        "\\r",
        "\\\"",
        "\\\\",
        "\\\\\\\\",
        "n",
        "A",
        " ",
        "é",
        "中文",
        "😀",
    ];
    const ODD: [&[u8]; 10] =
        [b"\\/", b"\\f", b"\\u00g9", b"\\ude00", b"\\ud83d", b"\\q", b"\\q", b"\n", b"\xff", b"\xe4"];
    text.push(b'"');
    for _ in 0..dice.below(12) {
        match dice.below(20) {
            0 => text.extend(dice.pick(&ODD)),
            1..5 => text.extend("X".repeat(dice.below(70)).bytes()),
            5 if dice.one_in(8) => text.extend("中".repeat(340).bytes()),
            _ => text.extend(dice.pick(&USUAL).bytes()),
        }
    }
    text.push(b'"');
}

/// Schemas for [`tokens`] that its values meet and fail.
pub fn token_schemas() -> [Value; 5] {
    [
        serde_json::json!({}),
        serde_json::json!({"additionalProperties": {"minimum": -5, "exclusiveMaximum": 99, "maxLength": 70}}),
        serde_json::json!({"additionalProperties": {"type": ["integer", "string", "null"], "minLength": 2}}),
        serde_json::json!({"properties": {"0": {"enum": ["", "A", "n", "\n", 1, 5]}}, "required": ["0", "1"]}),
        serde_json::json!({"oneOf": [
            {"additionalProperties": {"maximum": 9}, "properties": {"0": {"type": "number"}}},
            {"additionalProperties": {"maxLength": 40}, "properties": {"0": {"type": "string"}}},
        ]}),
    ]
}
