//! Promise 6 by the instructions that are run, which Callgrind counts exactly whatever the machine's load.

#[path = "../../benches/support/mod.rs"]
mod workloads;

use std::hint::black_box;
use std::process::Command;
use std::{env, fs};

use json_sofar::{Parser, Pick, Schema};
use serde_json::json;
use workloads::pool::Document;
use workloads::scaled::{BY_SCHEMA, BY_TEXT};

use crate::harness::{assert_rows, expect};

/// Set in the copy of this test that runs under Callgrind.
const COUNTING: &str = "JSON_SOFAR_COUNTING";

/// Model text in which every part comes so many times, with the pick that reads it.
type Text = fn(usize) -> (Pick, String);

/// These are read with a listener, as a list of graded items or as one such item each.
const TEXTS: [(&str, Text); 5] = [
    ("prose and reasoning", |count| {
        let prose = "See [1], [a](b) and {name}, \"é\": fine.\n".repeat(count);
        (Pick::Only, format!("<think>{prose}</think>{prose}```json\n[]\n```\n{prose}"))
    }),
    ("all values", |count| (Pick::All, "Next, as in [1]:\n{\"score\": 4, \"verdict\": \"pass\"}\n".repeat(count))),
    ("slips", |count| (Pick::Only, format!("[{}]", "{score: .5， 'verdict': “pass”,} // so\n".repeat(count)))),
    ("coercions", |count| {
        let item = r#"{"score": "4", "verdict": "PASS"}, "{\"score\": null}", "#;
        (Pick::Only, format!(r#"{{"result": [{}{{}}]}}"#, item.repeat(count)))
    }),
    ("a list in a string", |count| {
        (Pick::Only, json!(format!("[{}{{}}]", r#"{"score": 4}, "#.repeat(count))).to_string())
    }),
];

/// Callgrind counts each call of this apart. After every so many chunks, it completes the value and reads that.
#[inline(never)]
fn counted(mut parser: Parser, listens: bool, document: &Document, completes_every: usize) {
    for (chunk, number) in document.chunks().zip(1..) {
        if listens { parser.push_with(chunk, |event| _ = black_box(event)) } else { parser.push(chunk) }.unwrap();
        black_box(parser.view());
        if number % completes_every == 0 {
            match parser.complete() {
                Ok(completion) => _ = black_box(completion.view().len()),
                Err(error) => assert!(listens, "only model text may have no value so far: {error}"),
            }
        }
    }
}

#[test]
#[ignore = "needs valgrind and a release build, since debug assertions read strings again"]
fn ten_times_the_size_costs_no_more_a_chunk_than_it_must() {
    let folder = tempfile::tempdir().unwrap();
    let is_counting = env::var_os(COUNTING).is_some();
    if !is_counting {
        let status = Command::new("valgrind")
            .args([
                "--quiet",
                "--tool=callgrind",
                "--toggle-collect=*work::counted",
                "--dump-after=parser::work::counted",
            ])
            .arg(format!("--callgrind-out-file={}/calls", folder.path().display()))
            .arg(env::current_exe().unwrap())
            .args(["--ignored", "work::"])
            .env(COUNTING, "1")
            .status();
        assert!(status.expect("valgrind is installed").success());
    }
    let mut calls = 0;
    let mut count = |parser: Parser, listens, document: &Document, completes_every| {
        calls += 1;
        if is_counting {
            counted(parser, listens, document, completes_every);
            return 1.0;
        }
        let dump = fs::read_to_string(folder.path().join(format!("calls.{calls}"))).unwrap();
        let total = dump.lines().find_map(|line| line.strip_prefix("summary: ")).unwrap();
        total.parse::<f64>().unwrap() / document.chunks().count() as f64
    };
    let mut rows = Vec::new();
    for (shape, most) in BY_TEXT.map(|shape| (shape, 1.5)).into_iter().chain(BY_SCHEMA.map(|shape| (shape, 12.0))) {
        let [usual, tenfold] = [shape(1), shape(10)].map(|pool| {
            let schema = Schema::new(&pool.schema).unwrap();
            // The first call builds what the schema builds lazily.
            let [_, pushing, completing] =
                [7, usize::MAX, 7].map(|every| count(Parser::new(&schema), false, &pool.documents[0], every));
            (pool.name, pushing, completing)
        });
        rows.push((usual.0, most, [tenfold.1 / usual.1, tenfold.2 / usual.2]));
    }
    let item = json!({"type": "object", "properties": {"score": {"type": "number"}, "verdict": {"enum": ["pass"]}}});
    for (name, text) in TEXTS {
        let [usual, tenfold] = [50, 500].map(text).map(|(pick, text)| {
            let schema = if pick == Pick::All { item.clone() } else { json!({"type": "array", "items": item}) };
            let (schema, document) =
                (Schema::new(&schema).unwrap(), Document::new(text, &mut fastrand::Rng::with_seed(1)));
            [7, usize::MAX, 7].map(|every| count(Parser::options().pick(pick).build(&schema), true, &document, every))
        });
        rows.push((name, 1.5, [tenfold[1] / usual[1], tenfold[2] / usual[2]]));
    }
    println!("{rows:.2?}");
    assert_rows(&rows, |(_, most, ratios)| expect(ratios.iter().all(|ratio| ratio <= most), ratios));
}
