//! Telling a provider's body from a model's own text.

use json_sofar::{Reply, Source};
use serde_json::{Value, json};

use super::driver::{read_with, schema, summary};

#[test]
fn auto_tells_a_body_from_model_text() {
    let (none, scored) = (Value::Null, json!({"required": ["score"]}));
    let reply = r#"{"vendor": 1, "choices": [{"message": {"content": "{}"}}]}"#;
    let cases = [
        (&none, "42", "complete | 42"),
        (&none, "", "no-json | -"),
        (&none, "[Q\0 and more", "no-json | -"),
        (&none, ":) Here:\n{}", "complete | {}"),
        (&none, "id: 7\n{}", "complete | {}"),
        (&none, "<think>Hm.</think>{}", "complete | {}"),
        (&none, "{id: 7}", r#"complete | {"id":7}"#),
        (&none, r#"[{"id": 7, "why": "it"#, r#"cut | [{"id":7,"why":"it"}]"#),
        (
            &none,
            r#"{"choices": ["a"], "candidates": [{"n": 1}]}"#,
            r#"complete | {"choices":["a"],"candidates":[{"n":1}]}"#,
        ),
        (&none, r#"{"error": "off by one", "score": 1}"#, r#"complete | {"error":"off by one","score":1}"#),
        (&none, r#"{"message": "hi"}"#, r#"complete | {"message":"hi"}"#),
        (&scored, r#"{"message": "bad key"}"#, "failed provider-error | -"),
        (&none, r#"{"error": "bad key"}"#, "failed provider-error | -"),
        (&scored, r#"{"error": "bad key"}"#, "failed provider-error | -"),
        (&json!({"required": ["error"]}), r#"{"error": "off by one"}"#, r#"complete | {"error":"off by one"}"#),
        (&none, reply, "complete | {}"),
        (&none, r#"{"generated_text": "[1", "details": {"finish_reason": "length"}}"#, "failed provider-error | -"),
        (&none, r#"{"stop_reason": "a red light"}"#, r#"complete | {"stop_reason":"a red light"}"#),
        (&none, r#"{"choices": [{"message": {"content": "[]"}}]} {"id": "2", "cho"#, "cut provider-error | []"),
        (&none, r#"{"choices": [{"message": {"content": "[]"}}]} {"score": 5}"#, "cut provider-error | []"),
        (&json!({"type": "object"}), reply, "complete | {}"),
        (
            &json!({"required": ["done"]}),
            r#"{"response": "", "done": true}"#,
            r#"complete | {"response":"","done":true}"#,
        ),
        (&scored, r#"{"object": "chat.completion", "choi"#, "no-json dropped | -"),
        (&none, ": waiting\n\n", "no-json dropped | -"),
        (&none, "<!DOCTYPE html><title>Down</title>", "failed provider-error | -"),
        (&none, "{\0\"\0a\0\"\0", "failed provider-error | -"),
    ];
    for (content_schema, input, expected) in cases {
        let mut options = Reply::options().source(Source::Auto);
        if !content_schema.is_null() {
            options = options.schema(&schema(content_schema.clone()));
        }
        assert_eq!(summary(&read_with(&options, input)), expected, "{input}");
    }
}

#[test]
fn live_settles_on_model_text_at_the_first_foreign_key() {
    let mut reply = Reply::options().source(Source::Live).build().unwrap();
    reply.push(r#"{"id": 7, "#).unwrap();
    assert!(reply.content().view().is_none());
    reply.push(r#""why": "it"#).unwrap();
    assert_eq!(reply.content().view().unwrap().to_string(), r#"{"id":7,"why":"it"}"#);
}
