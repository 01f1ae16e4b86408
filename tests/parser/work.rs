//! Promise 6 by the instructions that are run, which Callgrind counts exactly whatever the machine's load.

#[path = "../../benches/support/mod.rs"]
mod workloads;

use std::hint::black_box;
use std::process::Command;
use std::{env, fs};

use json_sofar::{Parser, Schema};
use workloads::pool::Document;
use workloads::scaled::{BY_SCHEMA, BY_TEXT};

use crate::harness::{assert_rows, expect};

/// Set in the copy of this test that runs under Callgrind.
const COUNTING: &str = "JSON_SOFAR_COUNTING";

/// Callgrind counts each call of this apart. After every so many chunks, it completes the value and reads that.
#[inline(never)]
fn counted(schema: &Schema, document: &Document, completes_every: usize) {
    let mut parser = Parser::new(schema);
    for (chunk, number) in document.chunks().zip(1..) {
        parser.push(chunk).unwrap();
        black_box(parser.view());
        if number % completes_every == 0 {
            black_box(parser.complete().unwrap().view().len());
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
    let mut count = |schema: &Schema, document: &Document, completes_every| {
        calls += 1;
        if is_counting {
            counted(schema, document, completes_every);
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
            let [_, pushing, completing] = [7, usize::MAX, 7].map(|every| count(&schema, &pool.documents[0], every));
            (pool.name, pushing, completing)
        });
        rows.push((usual.0, most, [tenfold.1 / usual.1, tenfold.2 / usual.2]));
    }
    println!("{rows:.2?}");
    assert_rows(&rows, |(_, most, ratios)| expect(ratios.iter().all(|ratio| ratio <= most), ratios));
}
