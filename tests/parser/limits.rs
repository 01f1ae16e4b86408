//! Each limit at its edge: by default, and when set.

use json_sofar::ErrorKind::{self, Limit, Looping};
use json_sofar::{Limits, Parser, Schema};
use serde_json::{Value, json};

use crate::harness::{fed, json, kind, schema};

fn with(change: fn(&mut Limits)) -> Limits {
    let mut limits = Limits::default();
    change(&mut limits);
    limits
}

/// A text of size `edge` is read, and one more is an error that gives the limit.
#[track_caller]
fn assert_edge(limits: Limits, edge: usize, wanted: ErrorKind, text: fn(usize) -> String) {
    for (strict, chunk_size) in [(false, usize::MAX), (true, usize::MAX), (false, 1 + edge / 5_000)] {
        let read = |size| {
            let mut parser = Parser::options().strict(strict).limits(limits).build(&Schema::any());
            text(size).as_bytes().chunks(chunk_size).try_for_each(|chunk| parser.push(chunk))?;
            parser.finish().map(drop)
        };
        assert_eq!(read(edge), Ok(()));
        let error = read(edge + 1).unwrap_err();
        assert!(error.kind() == wanted && error.message().replace(',', "").contains(&edge.to_string()), "{error:?}");
    }
}

#[test]
fn depth() {
    let nested = |depth| "[".repeat(depth) + &"]".repeat(depth);
    assert_edge(Limits::default(), 256, Limit, nested);
    assert_edge(with(|limits| limits.depth = 3), 3, Limit, nested);
}

#[test]
fn text() {
    let string = |length: usize| format!("[\"{}\"]", "x".repeat(length - 4));
    assert_eq!(Limits::default().text, 64 << 20);
    assert_edge(with(|limits| limits.text = 100_000), 100_000, Limit, string);
}

#[test]
fn number() {
    let number = |length: usize| format!("[0.{}]", "1".repeat(length - 2));
    assert_edge(Limits::default(), 1_024, Limit, number);
    assert_edge(with(|limits| limits.number = 5), 5, Limit, number);
}

#[test]
fn white_space() {
    let spaced = |length: usize| format!("[1,{0}2,{0}3]", &" \n".repeat(length)[..length]);
    assert_edge(Limits::default(), 16_384, Looping, spaced);
    assert_edge(with(|limits| limits.white_space = 9), 9, Looping, spaced);
}

#[test]
fn white_space_in_a_string_or_after_the_value_is_no_loop() {
    let spaces = " ".repeat(20_000);
    assert_eq!(kind(fed("{}", format!("[\"{spaces}\"]{spaces}")).finish()), Ok(()));
}

#[test]
fn a_loop_leaves_the_finished_members() {
    let parser = fed("{}", format!("{{\"language\": \"en\", \"translation\":{}", "\n   ".repeat(5_000)));
    let completion = parser.complete().unwrap();
    assert_eq!(completion.to_value(), json(r#"{"language": "en"}"#));
    assert_eq!(completion.error().map(|error| error.kind()), Some(Looping));
}

#[test]
fn a_limit_is_final() {
    let mut parser = fed("{}", "[".repeat(300));
    assert_eq!(kind(parser.push("\n</think>\n[]")), Err(Limit));
}

#[test]
fn steps_for_compiling() {
    let source =
        json!({"properties": (0..200).map(|index| (index.to_string(), json!({"minimum": index}))).collect::<Value>()});
    let build = |limits| kind(Schema::options().limits(limits).build(&source));
    assert_eq!(build(with(|limits| limits.steps = 100)), Err(Limit));
    assert_eq!(build(with(|limits| limits.steps = 10_000)), Ok(()));
}

#[test]
fn steps_for_completing() {
    let complete = |limits| {
        let mut parser = Parser::options().limits(limits).build(&schema(r#"{"type": "array", "minItems": 200}"#));
        parser.push("[1,").unwrap();
        kind(parser.complete())
    };
    assert_eq!(complete(with(|limits| limits.steps = 100)), Err(ErrorKind::NoCompletion));
    assert_eq!(complete(with(|limits| limits.steps = 10_000)), Ok(()));
}

#[test]
#[cfg_attr(debug_assertions, ignore = "frames are far larger without optimisation")]
fn values_at_the_depth_limit_fit_a_small_stack() {
    let recursive = r##"{"anyOf": [{"type": "integer"}, {"type": "array", "items": {"$ref": "#"}, "uniqueItems": true},
        {"type": "object", "required": ["a"], "properties": {"a": {"$ref": "#"}}}]}"##;
    let schemas = [Schema::any(), schema(recursive)];
    let thread = std::thread::Builder::new().stack_size(256 << 10).spawn(move || {
        for schema in &schemas {
            for (open, close) in [("[", "]"), ("{\"a\":", "}")] {
                use_deep_value(schema, &format!("{}1 ", open.repeat(256)), &close.repeat(256));
            }
        }
    });
    thread.unwrap().join().unwrap();
}

fn use_deep_value(schema: &Schema, opening: &str, closing: &str) {
    let whole = format!("{}{closing}", opening.trim_end());
    let mut parser = Parser::new(schema);
    parser.push(opening).unwrap();
    assert_eq!(parser.view().unwrap().to_string(), whole);
    let completion = parser.complete().unwrap().into_owned();
    assert_eq!(serde_json::to_string(&completion).unwrap(), whole);
    // The repeat is compared with the first.
    parser.push(format!("{closing}\n{whole}")).unwrap();
    let view = parser.finish().unwrap();
    assert_eq!(view.deserialize::<Value>().unwrap(), completion.to_value());
}
