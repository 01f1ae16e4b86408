//! Each fast path gives what the general way does.

#[path = "../parser/harness.rs"]
#[allow(dead_code, reason = "the parser's other tests use the rest")]
mod harness;
mod oracle;
#[path = "../support/mod.rs"]
mod support;

use json_sofar::{ErrorKind, Limits, Parser, Schema};
use serde_json::{Map, json};

use harness::for_all;
use oracle::{check_shortcuts, token_schemas, tokens};
use support::document::Document;
use support::model_text::reply;
use support::records::records;
use support::schemas::Keywords;
use support::streaming::any_mode;
use support::trial::Trial;

#[test]
fn summaries_change_nothing() {
    for_all(2, |dice| {
        let trial = Trial::generate(dice, Keywords::All).with_few_steps();
        let options = any_mode(dice, trial.options);
        let strict = Document::strict(&dice.pick(&trial.values), dice.seed()).text.into_bytes();
        for text in [strict, reply(dice, &trial.values)] {
            check_shortcuts(options, &trial.schema, &text, dice.seed(), &trial.source);
        }
    });
}

#[test]
fn completing_directly_gives_what_the_search_would() {
    for_all(2, |dice| {
        let keywords = dice.pick(&[Keywords::Basic, Keywords::All]);
        let trial = Trial::generate(dice, keywords).with_few_steps();
        for document in trial.documents(dice.seed()) {
            let options = trial.options.strict(true);
            let mut parsers = [options, options.without_fast_paths()].map(|options| options.build(&trial.schema));
            for (index, byte) in document.text.bytes().enumerate() {
                let [direct, searched] = parsers.each_mut().map(|parser| {
                    _ = parser.push([byte]);
                    parser.complete().map(|stop| (stop.to_string(), stop.marks().to_vec()))
                });
                assert_eq!(direct, searched, "{}", trial.at(&document, index + 1));
            }
        }
    });
}

#[test]
fn whole_tokens_and_blocks_change_nothing() {
    let schemas = token_schemas().map(|source| (Schema::new(&source).unwrap(), source));
    for_all(8, |dice| {
        let mut limits = Limits::default();
        if dice.one_in(6) {
            (limits.white_space, limits.number) = (dice.pick(&[0, 1, 16]), dice.pick(&[1, 8, 17]));
        }
        let (options, (schema, source)) = (any_mode(dice, Parser::options().limits(limits)), dice.pick(&schemas));
        check_shortcuts(options, &schema, &tokens(dice), dice.seed(), &source);
    });
}

#[test]
fn expected_keys_unions_and_unique_items_change_nothing() {
    for_all(4, |dice| {
        let (source, text) = records(dice);
        let (options, schema) = (any_mode(dice, Parser::options()), Schema::new(&source).unwrap());
        check_shortcuts(options, &schema, &text, dice.seed(), &source);
    });
}

#[test]
fn a_name_that_needs_an_escape_is_never_expected_as_it_stands() {
    let source =
        json!({"items": {"properties": {"a\\n": {"type": "null"}}, "additionalProperties": {"type": "number"}}});
    let text = format!(r#"[{{"a\\n": null}}, {{"a\n": 1}}, {{"a\\n": null}}]{:64}"#, "");
    let mut parser = Parser::new(&Schema::new(&source).unwrap());
    parser.push(text).unwrap();
    assert_eq!(parser.finish().unwrap().to_value(), json!([{"a\\n": null}, {"a\n": 1}, {"a\\n": null}]));
}

#[test]
fn white_space_that_goes_on_in_a_long_chunk_counts_as_one_run() {
    let limits = Limits { white_space: 100, ..Limits::default() };
    let read = |before: usize| {
        let mut parser = Parser::options().limits(limits).build(&Schema::any());
        parser.push(format!("[1,{:before$}", "")).and_then(|()| parser.push(format!(" \"{:64}\"]", "")))
    };
    assert_eq!((read(99), read(100).map_err(|error| error.kind())), (Ok(()), Err(ErrorKind::Looping)));
}

#[test]
fn wide_objects_within_and_after_one_another_each_know_their_own_keys() {
    let mut properties: Map<_, _> = (0..130).map(|index| (format!("p{index:03}"), json!({}))).collect();
    properties.insert("inner".into(), json!({"items": {"$ref": "#"}}));
    let source = json!({"properties": properties, "dependentRequired": {"p128": ["p129"]}});
    let schema = Schema::new(&source).unwrap();
    let holds = |text: &str| {
        let mut parser = Parser::new(&schema);
        parser.push(text).is_ok() && parser.finish().is_ok()
    };
    assert!(holds(r#"{"p129": 1, "inner": [{"p127": 1}, {"inner": [{}]}], "p128": 1}"#));
    assert!(!holds(r#"{"p127": 1, "inner": [{"p129": 1}], "p127": 2}"#));
    assert!(!holds(r#"{"inner": [{"p129": 1}, {"p127": 1, "p128": 1}]}"#));
}
