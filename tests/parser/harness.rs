//! What the tests of this binary have in common.

use json_sofar::{Error, ErrorKind, Parser, Schema};
use proptest::prelude::any;
use proptest::test_runner::{Config, RngSeed, TestError, TestRunner};
use serde_json::Value;

use super::support::dice::Dice;

/// Runs `property` on `weight` times 256 cases, the same ones on every run.
///
/// `PROPTEST_CASES` replaces the 256, and `PROPTEST_RNG_SEED` picks other cases.
pub(crate) fn for_all(weight: u32, property: impl Fn(&mut Dice)) {
    let mut config = Config { failure_persistence: None, max_shrink_iters: 2_000, ..Config::default() };
    config.cases *= weight;
    if config.rng_seed == RngSeed::Random {
        config.rng_seed = RngSeed::Fixed(1);
    }
    let outcome = TestRunner::new(config).run(&proptest::collection::vec(any::<u8>(), 400), |bytes| {
        property(&mut Dice(&bytes));
        Ok(())
    });
    if let Err(TestError::Fail(reason, _) | TestError::Abort(reason)) = outcome {
        panic!("smallest failing case: {reason}");
    }
}

#[track_caller]
pub(crate) fn json(text: &str) -> Value {
    text.parse().unwrap_or_else(|error| panic!("{text}: {error}"))
}

#[track_caller]
pub(crate) fn schema(text: &str) -> Schema {
    Schema::new(&json(text)).unwrap_or_else(|error| panic!("{text}: {error}"))
}

/// A parser of model text that has read `text`, whatever came of that.
#[track_caller]
pub(crate) fn fed(schema_text: &str, text: impl AsRef<[u8]>) -> Parser {
    let mut parser = Parser::new(&schema(schema_text));
    _ = parser.push(text);
    parser
}

/// The result of a whole reply, which must be the same in one push and byte by byte.
#[track_caller]
pub(crate) fn settle(parser: &mut Parser, text: impl AsRef<[u8]>) -> Result<Value, Error> {
    let text = text.as_ref();
    let mut by_bytes = parser.clone();
    text.iter().for_each(|byte| _ = by_bytes.push([*byte]));
    _ = parser.push(text);
    let result = parser.finish().map(|view| view.to_value());
    assert_eq!(by_bytes.finish().map(|view| view.to_value()), result, "byte by byte: {}", text.escape_ascii());
    result
}

/// A schema, a reply, and its value or the kind of its error.
pub(crate) type Reading<'a> = (&'a str, &'a str, Result<&'a str, ErrorKind>);

#[track_caller]
pub(crate) fn assert_readings(readings: &[Reading]) {
    assert_rows(readings, |&(schema_text, text, wanted)| {
        let got = settle(&mut Parser::new(&schema(schema_text)), text);
        expect(got.as_ref().map_err(Error::kind) == wanted.map(json).as_ref().map_err(|kind| *kind), got)
    });
}

/// Checks every row of a table, and reports all that fail.
#[track_caller]
pub(crate) fn assert_rows<Row: std::fmt::Debug>(rows: &[Row], check: impl Fn(&Row) -> Result<(), String>) {
    let failures: Vec<_> =
        rows.iter().filter_map(|row| Some(format!("{row:?}\n  got {}", check(row).err()?))).collect();
    assert!(failures.is_empty(), "{} of {} rows fail:\n{}", failures.len(), rows.len(), failures.join("\n"));
}

pub(crate) fn expect(holds: bool, got: impl std::fmt::Debug) -> Result<(), String> {
    if holds { Ok(()) } else { Err(format!("{got:?}")) }
}

pub(crate) fn kind<T>(result: Result<T, Error>) -> Result<(), ErrorKind> {
    result.map(drop).map_err(|error| error.kind())
}
