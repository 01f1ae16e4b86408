//! The client examples and `curl | json-sofar watch` against a real model.
//!
//! They need `curl` and a llama.cpp server with a low limit of its own, which is the hidden one:
//!
//! ```sh
//! llama-server -m model.gguf --port 8080 -n 8 &
//! JSON_SOFAR_SERVER=http://127.0.0.1:8080/v1 cargo test --all-features --test live -- --ignored
//! ```

use std::process::{Command, Output, Stdio};

use serde_json::{Value, json};

fn server() -> String {
    std::env::var("JSON_SOFAR_SERVER").expect("JSON_SOFAR_SERVER gives the server's base URL")
}

/// The report that an example prints.
fn run_example(name: &str, stop_sequences: &[&str]) -> Value {
    let output = Command::new(env!("CARGO"))
        .args(["run", "--quiet", "--all-features", "--example", name, "--"])
        .args(stop_sequences)
        .envs([("OPENAI_BASE_URL", &*server()), ("OPENAI_MODEL", "any"), ("OPENAI_API_KEY", "none")])
        .output()
        .unwrap();
    assert!(output.status.success() && String::from_utf8_lossy(&output.stderr).contains("/score = "), "{output:?}");
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
#[ignore = "needs a server's URL in JSON_SOFAR_SERVER"]
fn the_examples_read_a_whole_reply_and_explain_a_stop_sequence() {
    for name in ["reqwest", "async_openai"] {
        let report = run_example(name, &[]);
        assert!(report["outcome"] == "complete" && report["output_tokens"].is_u64(), "{name}: {report}");
        let report = run_example(name, &["}"]);
        assert!(report["outcome"] == "cut" && report["cause"] == "stop-sequence", "{name}: {report}");
        assert!(report["content"]["value"]["verdict"].is_string(), "{name}: {report}");
    }
}

/// Pipes a reply through `watch`, with `settings` added to the request.
fn watch(settings: Value) -> Output {
    let schema = json!({
        "type": "object",
        "properties": {"answer": {"type": "string", "minLength": 60, "maxLength": 80}},
        "required": ["answer"],
        "additionalProperties": false,
    });
    let mut request = json!({
        "messages": [{"role": "user", "content": "Why is the sky blue? Answer as JSON."}],
        "response_format": {"type": "json_schema", "json_schema": {"name": "answer", "schema": schema}},
        "temperature": 0,
        "stream": true,
        "stream_options": {"include_usage": true},
    });
    request.as_object_mut().unwrap().extend(settings.as_object().unwrap().clone());
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, request.to_string()).unwrap();
    let mut curl = Command::new("curl")
        .args(["--silent", "--no-buffer", "--max-time", "300", "--json", &request.to_string()])
        .arg(format!("{}/chat/completions", server()))
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut watch = Command::new(env!("CARGO_BIN_EXE_json-sofar"));
    let output =
        watch.args(["watch", "--request"]).arg(file.path()).stdin(curl.stdout.take().unwrap()).output().unwrap();
    assert!(curl.wait().unwrap().success());
    output
}

#[test]
#[ignore = "needs a server's URL in JSON_SOFAR_SERVER"]
fn watch_tells_each_ending_apart() {
    let rows = [
        (json!({"max_tokens": 200}), 0, Value::Null),
        (json!({"max_tokens": 12}), 3, json!("token-limit")),
        (json!({"max_tokens": 200, "stop": ["}"]}), 3, json!("stop-sequence")),
        // The server ignores this name, and stops at its own limit.
        (json!({"max_output_tokens": 4096}), 3, json!("hidden-limit")),
    ];
    for (settings, exit, cause) in rows {
        let output = watch(settings);
        let events = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Value>();
        let events: Vec<_> = events.map(Result::unwrap).collect();
        assert!(events.iter().any(|event| event["pointer"] == "/answer"), "{output:?}");
        assert_eq!(
            (output.status.code(), &events.last().unwrap()["report"]["cause"]),
            (Some(exit), &cause),
            "{output:?}"
        );
    }
}
