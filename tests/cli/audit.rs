//! `audit`, on every form of log.

use std::fs;

use serde_json::{Value, json};

use crate::run::{Ran, SCHEMA, file, path, run};

const WHOLE: &str = r#"{"score": 4, "verdict": "pass"}"#;
const CUT: &str = r#"{"score": 4, "verd"#;
const WRONG: &str = r#"{"score": 4, "verdict": "maybe"}"#;

fn body(model: &str, text: &str, finish_reason: &str) -> Value {
    let choice = json!({"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": finish_reason});
    json!({"id": "c1", "object": "chat.completion", "model": model, "choices": [choice], "usage": {"completion_tokens": 20}})
}

fn request(max_tokens: u64) -> Value {
    let format =
        json!({"type": "json_schema", "json_schema": {"name": "grade", "schema": SCHEMA.parse::<Value>().unwrap()}});
    json!({"model": "m", "messages": [{"role": "user", "content": "Grade."}], "max_tokens": max_tokens, "response_format": format})
}

fn asked(id: &str, request: Value) -> Value {
    json!({"custom_id": id, "method": "POST", "url": "/v1/chat/completions", "body": request})
}

fn answered(id: &str, body: Value) -> Value {
    json!({"id": "batch_req_1", "custom_id": id, "response": {"status_code": 200, "body": body}, "error": null})
}

fn lines(rows: &[Value]) -> String {
    rows.iter().map(|row| format!("{row}\n")).collect()
}

/// Some members of each line of `--json`, parted by spaces.
fn columns(ran: &Ran, names: &[&str]) -> Vec<String> {
    let row = |line: &str| {
        let line: Value = line.parse().unwrap();
        names.iter().map(|&name| line[name].as_str().unwrap_or("-")).collect::<Vec<_>>().join(" ")
    };
    ran.out.lines().map(row).collect()
}

fn outcomes(log: impl AsRef<[u8]>) -> Vec<String> {
    columns(&run(&["audit", "--json"], log), &["source", "outcome"])
}

#[test]
fn a_batch_is_joined_to_its_requests_by_id() {
    let limits = [("a", 20), ("b", 20), ("c", 4096), ("d", 20), ("e", 20), ("lost", 20), ("twice", 20), ("twice", 30)];
    let requests = file(lines(&limits.map(|(id, limit)| asked(id, request(limit)))));
    let results = lines(&[
        answered("d", body("m", WRONG, "stop")),
        answered("c", body("m", CUT, "length")),
        answered("b", body("m", CUT, "length")),
        answered("a", body("m-1", WHOLE, "stop")),
        json!({"custom_id": "e", "response": null, "error": {"code": "batch_expired", "message": "Too late."}}),
        answered("stray", body("m", WRONG, "stop")),
        answered("twice", body("m", WHOLE, "stop")),
    ]);
    let ran = run(&["audit", "--json", "--requests", path(&requests)], results);
    let expected = [
        "-:1 d m invalid -",
        "-:2 c m cut hidden-limit",
        "-:3 b m cut token-limit",
        "-:4 a m-1 complete -",
        "-:5 e m failed provider-error",
        "-:6 stray m unchecked -",
        "-:7 twice m unchecked -",
    ];
    assert_eq!(columns(&ran, &["source", "id", "model", "outcome", "cause"]), expected);
    assert_eq!((ran.code, &*ran.err), (1, "1 request had no reply here; the first is lost\n"));
}

#[test]
fn the_batches_of_anthropic_and_gemini_are_read() {
    let message = json!({"type": "message", "model": "claude", "content": [{"type": "text", "text": "4}"}], "stop_reason": "end_turn"});
    let candidate = json!({"content": {"parts": [{"text": CUT}]}, "finishReason": "MAX_TOKENS"});
    let response =
        json!({"candidates": [candidate], "modelVersion": "gemini", "usageMetadata": {"candidatesTokenCount": 20}});
    let turns = json!([{"role": "user", "content": "Grade."}, {"role": "assistant", "content": "{\"score\": "}]);
    let requests = file(lines(&[
        json!({"custom_id": "prefilled", "params": {"model": "claude", "max_tokens": 99, "messages": turns}}),
        json!({"custom_id": "expired", "params": {"model": "claude", "max_tokens": 99, "messages": []}}),
        json!({"key": "cut", "request": {"contents": [], "generation_config": {"max_output_tokens": 999}}}),
    ]));
    let results = lines(&[
        json!({"custom_id": "prefilled", "result": {"type": "succeeded", "message": message}}),
        json!({"custom_id": "expired", "result": {"type": "expired"}}),
        json!({"key": "cut", "response": response}),
        json!({"status": "", "request": {"contents": [], "generationConfig": {"maxOutputTokens": 20}}, "response": response}),
    ]);
    let ran = run(&["audit", "--json", "--requests", path(&requests)], results);
    let expected =
        ["claude complete -", "claude failed provider-error", "gemini cut hidden-limit", "gemini cut token-limit"];
    assert_eq!(columns(&ran, &["model", "outcome", "cause"]), expected);
}

#[test]
fn a_row_may_hold_its_request_and_a_body_or_its_text() {
    let (stream, stream_request) =
        (include_str!("../recordings/stop-brace.sse"), include_str!("../recordings/stop-brace.request.json"));
    let log = lines(&[
        json!({"request": request(20), "response": body("m", WRONG, "stop")}),
        json!({"request": request(20).to_string(), "response": body("m", WRONG, "stop").to_string()}),
        json!({"request": stream_request.parse::<Value>().unwrap(), "response": stream}),
        json!({"request": request(20), "response": {"status_code": 200, "body": body("m", WHOLE, "stop")}}),
        json!({"request": request(20), "response": "<html><title>502 Bad Gateway</title></html>"}),
        json!({"request": {"type": "object"}, "response": body("m", WHOLE, "stop")}),
        json!({"request": request(20), "response": null}),
        json!({"response": WHOLE, "done": true}),
        body("m", WRONG, "stop"),
        json!({"request": "POST /v1", "response": body("m", WHOLE, "stop")}),
    ]);
    let expected = [
        "invalid",
        "invalid",
        "cut",
        "complete",
        "failed",
        "unreadable",
        "unreadable",
        "complete",
        "complete",
        "unreadable",
    ];
    assert_eq!(columns(&run(&["audit", "--json"], log), &["outcome"]), expected);
}

#[test]
fn a_log_reads_alike_however_it_was_saved() {
    // More than a block, so that rows straddle the seams.
    let row = |number: usize| {
        answered(&number.to_string(), body("m", [WHOLE, CUT][number % 2], ["stop", "length"][number % 2]))
    };
    let rows: Vec<_> = (0..1_200).map(row).collect();
    let expected: Vec<_> = (0..1_200).map(|number| format!("{number} {}", ["complete", "cut"][number % 2])).collect();
    let forms = [
        lines(&rows),
        format!("\u{feff}\r\n{}", lines(&rows).replace('\n', "\r\n\r\n")),
        format!("{}\u{feff}{}", lines(&rows[..9]).trim_end(), lines(&rows[9..]).trim_end()),
        lines(&rows).replace('\n', "\r"),
        lines(&rows).replace('\n', ",\n"),
        json!(rows).to_string(),
        format!("\u{feff}{:#}\n", json!(rows)).replace('\n', "\r\n"),
        rows.iter().map(|row| format!("{row:#}\n")).collect(),
    ];
    for (number, form) in forms.iter().enumerate() {
        assert!(columns(&run(&["audit", "--json"], form), &["id", "outcome"]) == expected, "form {number}");
    }
}

#[test]
fn a_bad_row_is_named_and_the_rest_are_read() {
    let good = body("m", WHOLE, "stop").to_string();
    let broken = &good[..60];
    let log = format!("{}\n{good}\n{broken}\n\nnull\n{{\"level\": \"info\"}}\n{good}\n{broken}", &good[9..]);
    let expected = [
        "-:1 unreadable",
        "-:2 complete",
        "-:3 unreadable",
        "-:5 unreadable",
        "-:6 unreadable",
        "-:7 complete",
        "-:8 unreadable",
    ];
    assert_eq!(outcomes(&log), expected);
    let ran = run(&["audit"], &log);
    assert!(ran.code == 1 && ran.out.contains("5 unreadable") && ran.out.contains("-:6: "), "{ran:?}");

    assert_eq!(
        outcomes(format!("[\n {good},\n {broken},\n {good}\n]")),
        ["-:2 complete", "-:3 unreadable", "-:4 complete"]
    );
    assert_eq!(outcomes(format!("[\n {good},\n {good},\n")), ["-:2 complete", "-:3 complete", "-:4 unreadable"]);
    let result = answered("a", body("m", WHOLE, "stop")).to_string();
    let log = format!("{}\n{result} x\n{}\n", &result[..result.len() - 1], result.replace(":200", ":2 00"));
    assert_eq!(outcomes(log), ["-:1 unreadable", "-:2 complete", "-:2 unreadable", "-:3 unreadable"]);
    let garbled = good.replace("\"model\":", "\"model\"");
    let third = format!("-:1:{} complete", 3 + 2 * good.len());
    assert_eq!(outcomes(format!("[{good},{garbled},{good}]"))[2..], [third]);
}

#[test]
fn a_file_that_holds_one_stream_is_one_reply() {
    let part = |text: &str, reason: Value| json!({"candidates": [{"content": {"parts": [{"text": text}]}, "finishReason": reason}]});
    let streams = [
        include_str!("../recordings/stop-brace.sse").to_owned(),
        lines(&[
            json!({"response": "[1", "done": false}),
            json!({"response": ",", "done": true, "done_reason": "length"}),
        ]),
        format!("{:#}", json!([part("[1", Value::Null), part(",", "MAX_TOKENS".into())])),
        r#"{"choices": [{"message": {"content": "[1,"#.to_owned(),
    ];
    streams.iter().for_each(|stream| assert_eq!(outcomes(stream), ["- cut"]));
    assert_eq!(
        outcomes(lines(&[part("[1]", "STOP".into()), part("[2", "MAX_TOKENS".into())])),
        ["-:1 complete", "-:2 cut"]
    );
}

#[test]
fn a_folder_pairs_each_body_with_the_request_beside_it() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("later")).unwrap();
    let files = [
        ("a.v2.json", format!("{:#}", body("m", WRONG, "stop"))),
        ("a.v2.request.json", format!("\u{feff}{}", request(20))),
        ("b.2.response.json", body("m", WHOLE, "stop").to_string().split("verdict").next().unwrap().to_owned()),
        ("b.request.json", request(20).to_string()),
        ("later/c.jsonl", lines(&[body("m", WRONG, "stop"), body("m", CUT, "length")])),
        ("notes.txt", "Ask about these.".to_owned()),
        (".hidden", "x".to_owned()),
    ];
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    let root = folder.path().to_str().unwrap();
    let found = columns(&run(&["audit", "--json", root], ""), &["source", "outcome"]);
    let expected = [
        "/a.v2.json invalid",
        "/b.2.response.json cut",
        "/later/c.jsonl:1 complete",
        "/later/c.jsonl:2 cut",
        "/notes.txt unreadable",
    ];
    assert_eq!(found.iter().map(|row| row.replace(root, "").replace('\\', "/")).collect::<Vec<_>>(), expected);
}

#[test]
fn a_file_of_another_kind_gets_its_cause() {
    let requests = lines(&[asked("a", request(20))]);
    let inputs: [(&[u8], _); 5] = [
        (b"{\"a\": -Infinity}\n{}", "NaN or Infinity at byte 8"),
        (b"\x1f\x8b\x08\0", "gzip"),
        (b"\xff\xfe{\0", "UTF-16"),
        (b"id,text\n1,a\n", "one reply"),
        (requests.as_bytes(), "--requests"),
    ];
    for (input, cause) in inputs {
        let ran = run(&["audit"], input);
        assert!(ran.code == 1 && ran.out.contains(cause), "{ran:?}");
    }
    let results = file(lines(&[answered("a", body("m", WHOLE, "stop"))]));
    for (args, cause) in [
        (&["audit", path(&results), "no-such-file"][..], "no-such-file"),
        (&["audit", "--requests", path(&results), path(&results)], "request"),
    ] {
        let ran = run(args, "\n");
        assert!(ran.result() == (2, "") && ran.err.contains(cause), "{ran:?}");
    }
}

#[test]
fn the_summary_gives_shares_and_an_example_with_what_to_change() {
    let mut rows = vec![answered("ok", body("large", WHOLE, "stop")); 5];
    rows.extend(["x", "y"].map(|id| answered(id, body("small\x1b[2J", CUT, "length"))));
    rows.push(answered("z", body("small\x1b[2J", WHOLE, "stop")));
    let request = file(request(20).to_string());
    let ran = run(&["audit", "--request", path(&request)], lines(&rows));
    let (before, after) = ran.out.split_once("The reply was cut").unwrap();
    let expected = "8 replies: 6 complete (75.0%), 2 cut (25.0%).

All models
  6   75.0%  complete
  2   25.0%  cut (token-limit)

small\\u001b[2J: 3 replies
  1   33.3%  complete
  2   66.7%  cut (token-limit)
             -:6 (id x): ";
    assert_eq!((ran.code, before), (1, expected));
    assert!(
        after.contains("Raise `max_tokens`") && after.ends_with("\n\nlarge: 5 replies\n  5    100%  complete\n"),
        "{after}"
    );
    assert_eq!(run(&["audit"], lines(&rows[..5])).code, 0);
}

#[test]
fn tools_that_a_message_declares_outlast_the_prompt() {
    let tool = json!({"type": "function", "function": {"name": "f", "parameters": {"required": ["a"]}}});
    let messages = json!([{"role": "system", "tools": [tool]}, {"role": "assistant", "content": "[1]"}, {"role": "user", "content": "Go."}]);
    let row = |arguments| {
        let message = json!({"tool_calls": [{"id": "1", "function": {"name": "f", "arguments": arguments}}]});
        json!({"request": {"messages": messages}, "response": {"choices": [{"message": message, "finish_reason": "tool_calls"}]}})
    };
    assert_eq!(outcomes(lines(&[row("{}"), row(r#"{"a": 1}"#)])), ["-:1 invalid", "-:2 complete"]);
}

#[test]
fn what_is_not_one_reply_is_never_silently_clean_nor_blamed_on_the_provider() {
    assert_eq!(outcomes(""), ["- unreadable"]);
    assert_eq!(outcomes(include_str!("../recordings/stop-brace.sse").repeat(2)), ["- unreadable"]);
    let proxied = json!({"url": "/v1", "body": request(20).to_string()});
    let log = [
        json!({"request": request(20), "response": WHOLE}),
        json!({"request": proxied, "response": body("m", WRONG, "stop")}),
    ];
    assert_eq!(outcomes(lines(&log)), ["-:1 unreadable", "-:2 invalid"]);

    let twice = lines(&vec![answered("a", body("m", WHOLE, "stop")); 2]);
    assert!(run(&["audit"], &twice).out.contains("No schema was checked for 2 replies"));
    let requests = file(lines(&[asked("a", request(20))]));
    let summary = run(&["audit", "--requests", path(&requests)], &twice).out;
    assert!(summary.contains("1 request had several replies") && !summary.contains("No schema"), "{summary}");
}
