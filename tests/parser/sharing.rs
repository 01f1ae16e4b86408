//! One schema, many parsers.

use std::sync::Barrier;
use std::thread;

use json_sofar::{Completion, Error, Parser, Schema};

use crate::harness::json;

const fn is_shareable<T: Clone + Send + Sync + 'static>() {}
const fn is_sendable<T: Clone + Send + 'static>() {}
const _: () = {
    is_shareable::<Schema>();
    is_shareable::<Error>();
    is_sendable::<Parser>();
    is_sendable::<Completion<'static>>();
};

fn completions(schema: &Schema, text: &str) -> Vec<Result<String, Error>> {
    let mut parser = Parser::new(schema);
    text.bytes().map(|byte| parser.push([byte]).and_then(|()| Ok(parser.complete()?.to_string()))).collect()
}

/// The threads start together on a fresh schema, so they race to build what it builds lazily.
#[test]
fn threads_that_share_a_schema_get_what_one_alone_gets() {
    for case in json(include_str!("hard_schemas.json")).as_array().unwrap() {
        let [own, shared] = [(); 2].map(|()| Schema::new(&case["schema"]).unwrap());
        let text = case["valid"].to_string();
        let (alone, start) = (completions(&own, &text), Barrier::new(4));
        thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| {
                    start.wait();
                    assert_eq!(completions(&shared, &text), alone);
                });
            }
        });
    }
}

#[test]
fn ten_thousand_parsers_interleaved_keep_apart() {
    let schema = Schema::new(&json(r#"{"items": {"pattern": "^n\\d+$"}, "uniqueItems": true}"#)).unwrap();
    let texts: Vec<_> = (0..10_000).map(|index| format!(r#"["n{index:04}","n{:05}"]"#, index * 7)).collect();
    let mut parsers = vec![Parser::new(&schema); texts.len()];
    for start in (0..texts[0].len()).step_by(3) {
        parsers.iter_mut().zip(&texts).for_each(|(parser, text)| parser.push(&text[start..start + 3]).unwrap());
    }
    for (parser, text) in parsers.iter_mut().zip(&texts) {
        assert_eq!(parser.finish().unwrap().to_string(), *text);
    }
}
