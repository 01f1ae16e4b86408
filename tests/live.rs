//! The client examples, `curl | json-sofar watch` and follow-ups, against a real model.
//!
//! They need `curl` and a llama.cpp server with a low limit of its own, which is the hidden one:
//!
//! ```sh
//! llama-server -m model.gguf --port 8080 -n 8 &
//! JSON_SOFAR_SERVER=http://127.0.0.1:8080/v1 cargo test --all-features --test live -- --ignored
//! ```
//!
//! To test follow-ups with no prefill, start the server with `--no-prefill-assistant` too, and set
//! `JSON_SOFAR_NO_PREFILL=1`. With `--nocapture` they print the figures of `docs/follow-ups.md`.

use std::process::{Command, Output, Stdio};

use json_sofar::{Cause, Outcome, Reply, Report, Server, Way};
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

/// The body of the reply to a request's text.
fn post(request: &str) -> Vec<u8> {
    let mut curl = Command::new("curl");
    curl.args(["--silent", "--max-time", "300", "--json", request]).arg(format!("{}/chat/completions", server()));
    curl.output().unwrap().stdout
}

/// A request that is cut, as text, so that its schema keeps its order.
struct Case {
    cause: Cause,
    /// The members that cut it, and those that a user who retries would send in their place, in turn.
    settings: &'static [&'static str],
    schema: &'static str,
    /// One for each trial. Every other trial is streamed.
    prompts: [&'static str; 4],
}

const VERDICT: &str = r#"{"type": "object", "required": ["score", "summary", "verdict"], "additionalProperties": false,
    "properties": {"score": {"enum": [0, 1, 2, 3, 4, 5]}, "summary": {"type": "string", "maxLength": 60},
    "verdict": {"enum": ["pass", "fail"]}}}"#;
const ANSWERS: [&str; 4] = [
    "Grade this answer as JSON: 2 + 2 = 5",
    "Grade this answer as JSON: Paris is in France",
    "Grade this answer as JSON: Whales are fish",
    "Grade this answer as JSON: Water boils at 100 C",
];
const STOP: Case = Case {
    cause: Cause::StopSequence,
    settings: &[r#""max_tokens": 200, "stop": ["}"]"#, r#""max_tokens": 200"#],
    schema: VERDICT,
    prompts: ANSWERS,
};
const HIDDEN_LIMIT: Case =
    Case { cause: Cause::HiddenLimit, settings: &[r#""max_output_tokens": 200"#, r#""max_tokens": 200"#], ..STOP };
/// The whole list takes about 120 tokens on one line, and twice that if the model indents it.
const LIST: Case = Case {
    cause: Cause::TokenLimit,
    settings: &[
        r#""max_tokens": 30"#,
        r#""max_tokens": 60"#,
        r#""max_tokens": 120"#,
        r#""max_tokens": 240"#,
        r#""max_tokens": 480"#,
    ],
    schema: r#"{"type": "array", "minItems": 20, "maxItems": 20, "items": {"type": "object", "required": ["n"],
        "properties": {"n": {"type": "integer"}}, "additionalProperties": false}}"#,
    prompts: [
        r#"Count from 1 to 20 as JSON on one line, like [{"n":1},{"n":2}]."#,
        r#"Write the numbers 1 to 20 as JSON on one line, like [{"n":1},{"n":2}]."#,
        r#"List the first 20 numbers as JSON on one line, like [{"n":1},{"n":2}]."#,
        r#"Give the numbers from 1 to 20 as compact JSON, like [{"n":1},{"n":2}]."#,
    ],
};

impl Case {
    fn request(&self, trial: usize, settings: &str) -> String {
        let messages = json!([{"role": "user", "content": self.prompts[trial]}]);
        let stream = ["", r#""stream": true, "stream_options": {"include_usage": true},"#][trial % 2];
        let format =
            format!(r#"{{"type": "json_schema", "json_schema": {{"name": "answer", "schema": {}}}}}"#, self.schema);
        format!(r#"{{"messages": {messages}, "temperature": 0, {stream} {settings}, "response_format": {format}}}"#)
    }

    fn follow_up(&self, trial: usize, way: Way) -> Report {
        let text = self.request(trial, self.settings[0]);
        let first: Value = text.parse().unwrap();
        let mut options = Reply::options().request(&first);
        if way == Way::Rest {
            // The body shows llama.cpp, but not that its prefill is turned off.
            options = options.server(Server::OpenAi);
        }
        let (mut reply, mut next) = (options.build().unwrap(), text.clone());
        for _ in 0..12 {
            reply.push(post(&next)).unwrap();
            reply.finish();
            let Some(follow_up) = reply.follow_up(&first) else { break };
            reply.resume(&follow_up);
            next = follow_up.request_text(&text);
        }
        reply.finish()
    }

    fn check_follow_ups(&self) {
        let way = if std::env::var_os("JSON_SOFAR_NO_PREFILL").is_some() { Way::Rest } else { Way::Continue };
        let reports = [0, 1, 2, 3].map(|trial| self.follow_up(trial, way));
        for report in &reports {
            let rounds = report.rounds().iter();
            let rounds: Vec<_> = rounds.map(|round| (round.way(), round.output_tokens().unwrap())).collect();
            let tokens: u64 = rounds.iter().map(|(_, tokens)| tokens).sum();
            println!(
                "{}: {} after {tokens} tokens, {rounds:?}\n{}",
                self.cause,
                report.outcome(),
                report.content().text()
            );
        }
        for report in reports {
            assert_eq!(
                (report.outcome(), report.rounds()[0].cause()),
                (Outcome::Complete, Some(self.cause)),
                "{report}"
            );
            assert_eq!(report.rounds()[1].way(), Some(way), "{report}");
        }
    }

    /// What it costs to send the request anew, with the cause mended by hand.
    fn check_retries(&self) {
        for trial in 0..4 {
            let mut tokens = 0;
            let is_whole = self.settings.iter().any(|settings| {
                let mut reply = Reply::options().build().unwrap();
                reply.push(post(&self.request(trial, settings))).unwrap();
                let report = reply.finish();
                tokens += report.output_tokens().unwrap();
                report.outcome() == Outcome::Complete
            });
            println!("{}: retried, {tokens} tokens", self.cause);
            assert!(is_whole);
        }
    }
}

#[test]
#[ignore = "needs a server's URL in JSON_SOFAR_SERVER"]
fn follow_ups_recover_a_verdict_cut_by_a_stop_sequence() {
    STOP.check_follow_ups();
}

#[test]
#[ignore = "needs a server's URL in JSON_SOFAR_SERVER"]
fn follow_ups_recover_a_verdict_cut_by_a_hidden_limit() {
    HIDDEN_LIMIT.check_follow_ups();
}

#[test]
#[ignore = "needs a server's URL in JSON_SOFAR_SERVER"]
fn follow_ups_recover_a_list_four_times_the_limit() {
    LIST.check_follow_ups();
}

#[test]
#[ignore = "needs a server's URL in JSON_SOFAR_SERVER"]
fn retries_recover_the_verdicts() {
    STOP.check_retries();
    HIDDEN_LIMIT.check_retries();
}

#[test]
#[ignore = "needs a server's URL in JSON_SOFAR_SERVER"]
fn retries_recover_the_list() {
    LIST.check_retries();
}
