//! The fields of a report, and the rows of a Batch.

use json_sofar::{Reply, Source};
use serde_json::{Value, json};

use super::driver::{content, finish, read_for, read_with, schema, sse, summary};

#[test]
fn an_invalid_part_has_every_violation_and_what_arrived_before_the_first() {
    let grade = json!({"properties": {"verdict": {"enum": ["pass"]}, "rank": {"maximum": 3}}});
    let body = sse([content(r#"{"score": 4, "verdict": "maybe", "rank": 9}"#), finish("stop")]);
    let report = read_for(json!({"model": "m", "max_tokens": 50, "format": grade}), body);
    let salvage = report.content().salvage().unwrap();
    assert_eq!((salvage.get::<u8>("/score").ok(), salvage.get::<String>("/verdict").ok()), (Some(4), None));

    let json: Value = report.to_string().parse().unwrap();
    let (part, pointer) = (&json["content"], |error: &Value| error["pointer"].clone());
    assert_eq!((&json["model"], &json["tokens_asked"], part.get("value")), (&json!("m"), &json!(50), None));
    assert_eq!((&part["error"]["keyword"], &part["salvage"]["value"]["score"]), (&json!("enum"), &json!(4)));
    assert_eq!(part["violations"].as_array().unwrap().iter().map(pointer).collect::<Vec<_>>(), ["/verdict", "/rank"]);
}

#[test]
fn a_batch_row_stands_for_its_body_or_says_why_it_has_none() {
    let cut = json!({"id": "c1", "model": "m", "choices": [{"message": {"content": "[1"}, "finish_reason": "length"}]});
    let refusal = json!({"error": {"message": "No."}});
    let cases = [
        (json!({"custom_id": "r", "response": {"status_code": 200, "body": cut}, "error": null}), "cut", "limit"),
        (json!({"recordId": "r", "modelInput": {}, "modelOutput": cut}), "cut", "limit"),
        (
            json!({"custom_id": "r", "response": {"status_code": 400, "body": refusal}}),
            "failed",
            "No. (HTTP status 400)",
        ),
        (json!({"custom_id": "r", "response": null, "error": {"message": "No."}}), "failed", "No."),
        (json!({"custom_id": "r", "result": {"type": "errored", "error": refusal}}), "failed", "No."),
        (json!({"custom_id": "r", "result": {"type": "expired"}}), "failed", "expired"),
        (json!({"key": "r", "status": {"code": 3, "message": "No."}}), "failed", "No."),
    ];
    for (row, outcome, words) in cases {
        let report = read_with(&Reply::options().source(Source::Auto), row.to_string());
        assert_eq!(
            (report.outcome().as_str(), report.custom_id(), report.error()),
            (outcome, Some("r"), None),
            "{row}"
        );
        assert!(report.message().contains(words), "{report}");
        assert_eq!(report.id().zip(report.model()), (outcome == "cut").then_some(("c1", "m")));
    }
}

#[test]
fn with_a_request_json_of_no_dialect_is_model_text_only_if_the_schema_speaks_for_it() {
    let (demanding, lax) = (json!({"required": ["score"]}), json!({"properties": {"score": {}}}));
    let cases = [
        (&demanding, r#"{"why": "x", "score": 4}"#, "complete"),
        (&demanding, r#"{"score": 4, "why": "It"#, "cut"),
        (&demanding, r#"{"verdict": "fine"}"#, "failed"),
        (&lax, r#"{"score": 4}"#, "failed"),
        (&lax, r#"Sure: {"score": 4}"#, "complete"),
    ];
    for (content, input, outcome) in cases {
        for source in [Source::Auto, Source::Live] {
            let options =
                Reply::options().request(&json!({"model": "m"})).schema(&schema(content.clone())).source(source);
            assert!(summary(&read_with(&options, input)).starts_with(outcome), "{input}");
        }
    }
}
