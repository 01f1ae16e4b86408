//! Which way is taken, and what it changes in the request.

use json_sofar::{Cause, Dialect, Outcome, Reply, Server, Way};
use serde_json::{Value, json};

use super::driver::{Chat, grade, last_words, value};
use super::servers::request;

const CUT: &str = r#"{"score": 4, "issues": [{"line": 1}, {"li"#;

fn with(settings: Value, server: Server) -> Chat {
    let mut first = request(Dialect::OpenAiChat, &grade());
    first.as_object_mut().unwrap().remove("max_tokens");
    first.as_object_mut().unwrap().extend(settings.as_object().unwrap().clone());
    Chat::of(first, Reply::options().server(server))
}

#[test]
fn each_server_gets_the_prefill_that_it_takes() {
    let rows = [
        (Server::LlamaCpp, json!({}), json!({}), true),
        (Server::Vllm, json!({}), json!({"continue_final_message": true, "add_generation_prompt": false}), false),
        (Server::Sglang, json!({}), json!({"continue_final_message": true}), false),
        (Server::Mistral, json!({"prefix": true}), json!({}), false),
        (Server::Kimi, json!({"partial": true}), json!({}), false),
        (Server::Groq, json!({}), json!({}), false),
    ];
    for (server, mut message, settings, keeps_schema) in rows {
        let mut chat = Chat::new(&grade(), server);
        chat.says("{\"score\": 4,\n ", "length");
        let mut expected = chat.first.clone();
        (message["role"], message["content"]) = (json!("assistant"), json!(r#"{"score": 4,"#));
        expected["messages"].as_array_mut().unwrap().push(message);
        expected.as_object_mut().unwrap().extend(settings.as_object().unwrap().clone());
        expected.as_object_mut().unwrap().retain(|key, _| keeps_schema || key != "response_format");
        assert_eq!(chat.follows(Way::Continue).request(), &expected, "{server}");
    }
    for server in [Server::OpenAi, Server::DeepSeek, Server::Qwen, Server::OpenRouter] {
        let mut chat = Chat::new(&grade(), server);
        chat.says(CUT, "length");
        chat.follows(Way::Rest);
    }
    let mut chat = with(json!({"grammar": "root ::= object"}), Server::LlamaCpp);
    chat.says(CUT, "length");
    chat.follows(Way::Rest);
}

#[test]
fn a_stop_sequence_stays_dropped_and_the_others_stay() {
    let mut chat = with(json!({"stop": ["<|end|>", "}"], "max_tokens": 1000}), Server::OpenAi);
    assert_eq!(chat.says(r#"{"score": 4, "issues": [{"line": 1"#, "stop").cause(), Some(Cause::StopSequence));
    let follow_up = chat.follows(Way::Rest);
    assert_eq!(follow_up.request()["stop"], json!(["<|end|>"]));
    assert!(follow_up.reason().ends_with(r#"It drops the stop sequence "}"."#), "{}", follow_up.reason());
    chat.says(r#"{"issues": [{"line": 1}, {"#, "length");
    assert_eq!(chat.follows(Way::Rest).request()["stop"], json!(["<|end|>"]));

    let mut chat = with(json!({"stop": "}"}), Server::LlamaCpp);
    chat.says(r#"{"score": 4, "issues": [], "verdict": "pass""#, "stop");
    assert_eq!(chat.follows(Way::Continue).request().get("stop"), None);
    assert_eq!(value(&chat.says("}", "stop")), r#"{"score":4,"issues":[],"verdict":"pass"}"#);
}

#[test]
fn a_hidden_limit_is_sent_under_the_name_that_the_server_reads_and_not_doubled() {
    let rows = [
        (json!({"max_output_tokens": 4096}), Server::LlamaCpp, "max_tokens", 4096),
        (json!({"max_completion_tokens": 4096}), Server::DeepSeek, "max_tokens", 4096),
        (json!({"max_new_tokens": 4096}), Server::OpenAi, "max_completion_tokens", 4096),
        (json!({}), Server::Ollama, "max_tokens", 2000),
    ];
    for (settings, server, name, tokens) in rows {
        let mut chat = with(settings, server);
        assert_eq!(chat.says("Let me see", "length").cause(), Some(Cause::HiddenLimit));
        let follow_up = chat.follows(Way::Again);
        let limits: Vec<_> =
            follow_up.request().as_object().unwrap().iter().filter(|(_, value)| value.is_u64()).collect();
        assert_eq!(limits, [(&name.to_owned(), &json!(tokens))]);
    }
}

#[test]
fn again_doubles_the_limit_only_if_that_was_the_cause() {
    let looping = format!(r#"{{"score": 4,{}"#, " ".repeat(100_000));
    for (text, reason, tokens) in [
        (r#"{"verdict": "pa"#, "length", 2000),
        ("<think>So", "length", 2000),
        ("{", "stop", 1000),
        (&looping, "length", 1000),
    ] {
        let mut chat = Chat::new(&grade(), Server::OpenAi);
        chat.says(text, reason);
        let mut expected = chat.first.clone();
        expected["max_tokens"] = tokens.into();
        assert_eq!(chat.follows(Way::Again).request(), &expected);
        let report = chat.says(r#"{"score": 1, "issues": [], "verdict": "fail"}"#, "stop");
        assert_eq!(value(&report), r#"{"score":1,"issues":[],"verdict":"fail"}"#);
    }
}

#[test]
fn a_member_that_is_longer_than_the_limit_gets_a_higher_one_and_the_others_are_kept() {
    let mut chat = Chat::new(&json!({"type": "object"}), Server::OpenAi);
    chat.says(r#"{"score": 4, "why": "It"#, "length");
    assert_eq!(chat.follows(Way::Rest).request()["max_tokens"], 1000);
    chat.says(r#"{"why": "It is"#, "length");
    assert_eq!(chat.follows(Way::Rest).request()["max_tokens"], 2000);
    assert_eq!(value(&chat.says(r#"{"why": "It is right."}"#, "stop")), r#"{"score":4,"why":"It is right."}"#);
}

#[test]
fn a_correction_has_the_reply_and_every_violation() {
    let mut chat = Chat::new(&grade(), Server::LlamaCpp);
    let text = "{\"score\": 9, \"issues\": [{}], \"verdict\": \"so\\\"so\"}";
    chat.says(text, "stop");
    let follow_up = chat.follows(Way::Correct);
    assert_eq!(follow_up.request()["messages"][1], json!({"role": "assistant", "content": text}));
    assert_eq!(follow_up.request()["response_format"], chat.first["response_format"]);
    let places: Vec<_> =
        last_words(&follow_up).lines().filter_map(|line| line.strip_prefix("- At ")?.split(':').next()).collect();
    assert_eq!(places, [r#""/score""#, r#""/issues/0""#, r#""/verdict""#]);

    assert_eq!(chat.says("", "stop").outcome(), Outcome::NoJson);
    let follow_up = chat.follows(Way::Correct);
    assert_eq!(follow_up.request()["messages"][3]["content"], "(no answer)");
    let report = chat.says(r#"{"score": 5, "issues": [], "verdict": "pass"}"#, "stop");
    assert_eq!(value(&report), r#"{"score":5,"issues":[],"verdict":"pass"}"#);
    let rounds = json!([
        {"way": null, "outcome": "invalid", "cause": null, "output_tokens": 10},
        {"way": "correct", "outcome": "no-json", "cause": null, "output_tokens": 10},
        {"way": "correct", "outcome": "complete", "cause": null, "output_tokens": 10},
    ]);
    assert_eq!(serde_json::to_value(&report).unwrap()["rounds"], rounds);
}

#[test]
fn there_is_none_where_nothing_can_help() {
    for reason in ["content_filter", "refusal", "error", "a_new_word", "model_length"] {
        let mut chat = Chat::new(&grade(), Server::LlamaCpp);
        assert!(!chat.has_follow_up(), "the reply has not ended");
        chat.says(CUT, reason);
        assert!(!chat.has_follow_up(), "{reason}");
    }
    let mut chat = Chat::new(&json!({}), Server::LlamaCpp);
    chat.says("{}", "stop");
    assert!(!chat.has_follow_up());
}

#[test]
fn there_is_none_after_two_rounds_that_got_no_further() {
    let rows = [
        (Server::LlamaCpp, CUT, "", "length", [Way::Continue, Way::Rest]),
        (Server::OpenAi, CUT, r#"{"issues": [{"#, "length", [Way::Rest; 2]),
        (Server::OpenAi, "<think>", "<think>", "length", [Way::Again; 2]),
        (Server::OpenAi, r#"{"score": 9}"#, r#"{"score": 8}"#, "stop", [Way::Correct; 2]),
    ];
    for (server, first, later, reason, ways) in rows {
        let mut chat = Chat::new(&grade(), server);
        chat.says(first, reason);
        for way in ways {
            chat.follows(way);
            chat.says(later, reason);
        }
        assert!(!chat.has_follow_up(), "{ways:?}");
    }
}

#[test]
fn the_first_request_s_own_prefill_is_part_of_the_answer() {
    for (server, way, rest) in [(Server::Vllm, Way::Continue, r#""b": 2}"#), (Server::OpenAi, Way::Rest, r#"{"b": 2}"#)]
    {
        let messages = json!([{"role": "user", "content": "Count."}, {"role": "assistant", "content": "{\"a\":"}]);
        let first = json!({"messages": messages, "continue_final_message": true});
        let mut chat = Chat::of(first, Reply::options().server(server));
        chat.says(" 1,", "length");
        let next = chat.follows(way).request().clone();
        let is_continued = way == Way::Continue;
        assert_eq!(next["messages"][1]["content"], if is_continued { r#"{"a": 1,"# } else { r#"{"a":1}"# });
        assert_eq!(next.get("continue_final_message").is_some(), is_continued);
        assert_eq!(value(&chat.says(rest, "stop")), r#"{"a":1,"b":2}"#);
    }
}
