//! The schema that asks for the rest, and the order of a request's members.

use json_sofar::{Dialect, Reply, Server, Way};
use serde_json::{Value, json};

use super::driver::Chat;
use super::servers::{request, schema_in};

fn narrowed(schema: Value, cut: &str) -> Value {
    let mut chat = Chat::new(&schema, Server::OpenAi);
    chat.says(cut, "length");
    schema_in(chat.follows(Way::Rest).request()).unwrap()
}

fn strict(properties: Value) -> Value {
    let required: Vec<_> = properties.as_object().unwrap().keys().collect();
    json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
}

#[test]
fn finished_members_go_and_counts_are_lowered() {
    let list = |least, most| json!({"type": "array", "items": {"type": "object"}, "minItems": least, "maxItems": most});
    let schema = strict(json!({"a": {"type": "integer"}, "list": list(1, 20), "z": {"type": "string"}}));
    let rest = strict(json!({"list": list(0, 18), "z": {"type": "string"}}));
    assert_eq!(narrowed(schema.clone(), r#"{"a": 1, "list": [{"n": 1}, {"n": 2}, {"#), rest);
    assert_eq!(narrowed(schema, r#"{"a": 1, "list": [{}], "z": """#), strict(json!({})));
}

#[test]
fn a_shared_definition_is_copied_before_it_is_changed() {
    let list = json!({"type": "array", "maxItems": 3});
    let root = strict(json!({"a": {"$ref": "#/$defs/list"}, "b": {"$ref": "#/$defs/list"}}));
    let mut rest = strict(json!({"a": {"type": "array", "maxItems": 2}, "b": {"$ref": "#/$defs/list"}}));
    rest["$defs"] = json!({"list": list, "root": root});
    assert_eq!(narrowed(json!({"$ref": "#/$defs/root", "$defs": rest["$defs"]}), r#"{"a": [[], ["#), rest);
}

#[test]
fn a_reference_into_the_root_still_means_the_whole() {
    let children = json!({"type": "array", "items": {"$ref": "#"}});
    let schema = strict(json!({"a": {"type": "string"}, "b": {"$ref": "#/properties/a"}, "children": children}));
    let rest = jsonschema::validator_for(&narrowed(schema, r#"{"a": "x", "#)).unwrap();
    assert!(rest.is_valid(&json!({"b": "y", "children": [{"a": "x", "b": "y", "children": []}]})));
    assert!(!rest.is_valid(&json!({"b": "y", "children": [{"b": "y", "children": []}]})));
    assert!(!rest.is_valid(&json!({"b": 1, "children": []})));
}

#[test]
fn a_finished_tag_leaves_only_its_branch() {
    let branch = |tag, size| strict(json!({"kind": {"const": tag}, "size": {"type": size}}));
    let schema = json!({"oneOf": [branch("word", "string"), branch("count", "integer")]});
    assert_eq!(
        narrowed(schema, r#"{"kind": "count", "#),
        json!({"anyOf": [strict(json!({"size": {"type": "integer"}}))]})
    );
}

#[test]
fn a_server_that_takes_no_empty_schema_gets_none() {
    for dialect in [Dialect::Gemini, Dialect::Cohere] {
        let options = Reply::options().source(json_sofar::Source::Dialect(dialect));
        let mut chat = Chat::of(request(dialect, &strict(json!({"a": {"type": "string"}}))), options);
        chat.reply.push_delta(json_sofar::Delta::Content(r#"{"a": "x""#.into())).unwrap();
        chat.reply.finish();
        assert_eq!(schema_in(chat.follows(Way::Rest).request()), None);
    }
}

#[test]
fn the_text_of_a_follow_up_keeps_the_order_and_the_numbers_of_the_first() {
    let root = r#"{"properties":{"why":{},"score":{"minimum":1.50},"list":{"properties":{"z":{},"a":{}}},"also":{}}}"#;
    for schema in [root.to_owned(), format!(r##"{{"$ref":"#/$defs/r","$defs":{{"r":{root}}}}}"##)] {
        let text = format!(
            r#"{{"seed":18446744073709551617,"response_format":{{"json_schema":{{"schema":{schema}}}}},"messages":[{{"role":"user","content":"?"}}]}}"#
        );
        let mut chat = Chat::of(text.parse().unwrap(), Reply::options());
        chat.says(r#"{"why": "a \"b\"\n", "#, "length");
        let follow_up = chat.follows(Way::Rest);
        let next = follow_up.request_text(&text);
        assert_eq!(&next.parse::<Value>().unwrap(), follow_up.request());
        assert!(next.starts_with(r#"{"seed":18446744073709551617,"response_format":"#), "{next}");
        assert!(next.contains(&root[1..root.len() - 1].replace(r#""why":{},"#, "")), "{next}");
    }
}

#[test]
fn a_schema_in_a_string_keeps_its_order() {
    let mut first = request(Dialect::Bedrock, &json!({}));
    let place = "/outputConfig/textFormat/structure/jsonSchema/schema";
    *first.pointer_mut(place).unwrap() = r#"{"properties": {"z": {}, "y": {}, "x": {}}}"#.into();
    let mut chat = Chat::of(first, Reply::options());
    chat.gets(r#"{"output": {"message": {"content": [{"text": "{\"z\": 1,"}]}}, "stopReason": "max_tokens"}"#);
    assert_eq!(chat.follows(Way::Rest).request().pointer(place).unwrap(), r#"{"properties":{"y":{},"x":{}}}"#);
}
