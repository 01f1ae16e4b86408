//! The messages of each dialect, with the reasoning and the signatures that its provider wants back.

use fastrand::Rng;
use json_sofar::{Dialect, Event, Outcome, Part, Reply, Schema, Way};
use serde_json::{Value, json};

use super::bodies::{Format, Script, Step};
use super::driver::{Chat, value};
use super::servers::request;

/// A request in which `tool_0` and `tool_1` need an integer `n`.
fn with_tools(dialect: Dialect) -> Chat {
    let schema = Schema::new(&json!({"properties": {"n": {"type": "integer"}}})).unwrap();
    Chat::of(request(dialect, &json!({})), Reply::options().tool("tool_0", &schema).tool("tool_1", &schema))
}

fn calls(chat: &mut Chat, format: Format, arguments: &[&str], stops_for_length: bool) -> Outcome {
    let steps =
        arguments.iter().enumerate().flat_map(|(call, &text)| [Step::Begin(call), Step::Arguments(call, text.into())]);
    chat.reply.push(Script { steps: steps.collect(), stops_for_length }.body(format, &mut Rng::with_seed(1))).unwrap();
    chat.reply.finish().outcome()
}

/// The messages that a follow-up added, with our own wording taken out.
fn added(request: &Value) -> Value {
    fn blank(value: &mut Value) {
        match value {
            Value::String(text) if text.starts_with("This call") || text.starts_with("Your answer") => {
                *text = "...".into()
            }
            Value::Array(items) => items.iter_mut().for_each(blank),
            Value::Object(members) => members.values_mut().for_each(blank),
            _ => {}
        }
    }
    let mut added =
        ["messages", "contents", "input"].iter().find_map(|name| request[name].as_array()).unwrap()[1..].into();
    blank(&mut added);
    added
}

fn sse(events: &[Value]) -> String {
    events.iter().map(|event| format!("data: {event}\n\n")).collect()
}

#[test]
fn an_invalid_call_is_answered_by_a_tool_result() {
    let (text, object) = (r#"{"n":"x"}"#, json!({"n": "x"}));
    let function = json!({"id": "call_0", "type": "function", "function": {"name": "tool_0", "arguments": text}});
    let result = json!({"role": "tool", "tool_call_id": "call_0", "content": "..."});
    #[rustfmt::skip]
    let rows = [
        (Dialect::OpenAiChat, json!([{"role": "assistant", "content": "", "tool_calls": [function]}, result])),
        (Dialect::Cohere, json!([{"role": "assistant", "tool_calls": [function]}, result])),
        (Dialect::OpenAiResponses, json!([
            {"type": "function_call", "call_id": "call_0", "name": "tool_0", "arguments": text},
            {"type": "function_call_output", "call_id": "call_0", "output": "..."}])),
        (Dialect::Anthropic, json!([
            {"role": "assistant", "content": [{"type": "tool_use", "id": "call_0", "name": "tool_0", "input": object}]},
            {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "call_0", "is_error": true, "content": "..."}]}])),
        (Dialect::Gemini, json!([
            {"role": "model", "parts": [{"functionCall": {"id": "call_0", "name": "tool_0", "args": object}}]},
            {"role": "user", "parts": [{"functionResponse": {"id": "call_0", "name": "tool_0", "response": {"error": "..."}}}]}])),
        (Dialect::Ollama, json!([
            {"role": "assistant", "content": "", "tool_calls": [{"function": {"name": "tool_0", "arguments": object}}]},
            {"role": "tool", "tool_name": "tool_0", "content": "..."}])),
        (Dialect::Bedrock, json!([
            {"role": "assistant", "content": [{"toolUse": {"toolUseId": "call_0", "name": "tool_0", "input": object}}]},
            {"role": "user", "content": [{"toolResult": {"toolUseId": "call_0", "content": [{"text": "..."}]}}]}])),
    ];
    for (dialect, expected) in rows {
        for format in [Format::Stream(dialect), Format::Plain(dialect)] {
            let mut chat = with_tools(dialect);
            assert_eq!(calls(&mut chat, format, &[text], false), Outcome::Invalid);
            let follow_up = chat.follows(Way::Correct);
            assert_eq!(added(follow_up.request()), expected, "{format:?}");
            assert!(follow_up.request().to_string().contains(r#"At \"/n\""#));
            assert_eq!(calls(&mut chat, format, &[r#"{"n":1}"#], false), Outcome::Complete);
            assert_eq!(chat.reply.calls().len(), 1);
        }
    }
}

#[test]
fn a_cut_call_is_asked_for_again_and_its_listener_is_told() {
    let mut chat = with_tools(Dialect::OpenAiChat);
    calls(&mut chat, Format::Stream(Dialect::OpenAiChat), &[r#"{"n": 1, "#], true);
    assert_eq!(added(chat.follows(Way::Again).request()), json!([]));
    let mut restarted = Vec::new();
    chat.reply.finish_with(|part, event| {
        if let (Part::Call { position, .. }, Event::Restart { .. }) = (part, event) {
            restarted.push(position);
        }
    });
    assert_eq!(restarted, [0]);
}

#[test]
fn whole_calls_are_run_first_and_no_cut_one_is_left_in_the_history() {
    let mut chat = with_tools(Dialect::OpenAiChat);
    calls(&mut chat, Format::Stream(Dialect::OpenAiChat), &["{'n': 1}", r#"{"n": 2, "#], true);
    assert!(!chat.has_follow_up());
    let turn = chat.reply.tool_turn(&chat.first).unwrap();
    let arguments = [0, 1].map(|call| &turn.messages()[0]["tool_calls"][call]["function"]["arguments"]);
    assert_eq!(arguments, [r#"{"n":1}"#, "{}"]);
    let [None, Some(result)] = turn.results() else { panic!("{turn:?}") };
    assert!(result["tool_call_id"] == "call_1" && result["content"].as_str().unwrap().contains("cut off"));
}

/// The assistant's turn in the correction of a body with an invalid call.
fn corrected(dialect: Dialect, body: &str) -> Value {
    let mut chat = with_tools(dialect);
    assert_eq!(chat.gets(body).outcome(), Outcome::Invalid);
    added(chat.follows(Way::Correct).request())
}

#[test]
fn anthropic_and_bedrock_get_their_thinking_back_with_its_signature() {
    let delta = |delta: Value| json!({"type": "content_block_delta", "index": 0, "delta": delta});
    let start = |index, block: &Value| json!({"type": "content_block_start", "index": index, "content_block": block});
    let blocks = [
        json!({"type": "thinking", "thinking": "Let me \"see\".", "signature": "sig"}),
        json!({"type": "redacted_thinking", "data": "secret"}),
        json!({"type": "tool_use", "id": "a", "name": "tool_0", "input": {"n": "x"}}),
    ];
    let streamed = sse(&[
        json!({"type": "message_start", "message": {"role": "assistant", "content": []}}),
        start(0, &json!({"type": "thinking", "thinking": "", "signature": ""})),
        delta(json!({"type": "thinking_delta", "thinking": "Let"})),
        delta(json!({"type": "thinking_delta", "thinking": " me"})),
        delta(json!({"type": "thinking_delta", "thinking": " \"see\"."})),
        delta(json!({"type": "signature_delta", "signature": "sig"})),
        start(1, &blocks[1]),
        start(2, &blocks[2]),
        json!({"type": "message_delta", "delta": {"stop_reason": "tool_use"}}),
        json!({"type": "message_stop"}),
    ]);
    for body in [streamed, json!({"type": "message", "content": blocks, "stop_reason": "tool_use"}).to_string()] {
        assert_eq!(corrected(Dialect::Anthropic, &body)[0]["content"], json!(blocks));
    }

    let blocks = json!([
        {"reasoningContent": {"reasoningText": {"text": "Let me see.", "signature": "sig"}}},
        {"toolUse": {"toolUseId": "a", "name": "tool_0", "input": {"n": "x"}}},
    ]);
    let body = json!({"output": {"message": {"content": blocks}}, "stopReason": "tool_use"});
    assert_eq!(corrected(Dialect::Bedrock, &body.to_string())[0]["content"], blocks);
}

#[test]
fn gemini_gets_each_signature_on_its_own_part() {
    let call = |name| json!({"name": name, "args": {"n": "x"}});
    let parts = json!([{"functionCall": call("tool_0"), "thoughtSignature": "sig"}, {"functionCall": call("tool_1")}]);
    let body = json!({"candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}]});
    assert_eq!(corrected(Dialect::Gemini, &body.to_string())[0]["parts"], parts);

    let extra = json!({"google": {"thought_signature": "sig"}});
    let call = json!({"id": "a", "function": {"name": "tool_0", "arguments": r#"{"n":"x"}"#}, "extra_content": extra});
    let body = json!({"choices": [{"message": {"tool_calls": [call]}, "finish_reason": "tool_calls"}]});
    assert_eq!(corrected(Dialect::OpenAiChat, &body.to_string())[0]["tool_calls"][0]["extra_content"], extra);
}

#[test]
fn a_reasoning_item_is_followed_by_its_call_under_that_call_s_id() {
    let items = [
        json!({"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "secret"}),
        json!({"type": "function_call", "id": "fc_1", "call_id": "a", "name": "tool_0", "arguments": r#"{"n":"x"}"#, "status": "completed"}),
    ];
    let body = json!({"object": "response", "status": "completed", "output": items});
    assert_eq!(corrected(Dialect::OpenAiResponses, &body.to_string()).as_array().unwrap()[..2], items);

    // A stored conversation has them already.
    let mut chat = with_tools(Dialect::OpenAiResponses);
    chat.first["conversation"] = "conv_1".into();
    chat.gets(&body.to_string());
    let input = chat.follows(Way::Correct).request()["input"].clone();
    assert!(input[0]["type"] == "function_call_output" && input[1].is_null(), "{input}");
}

#[test]
fn chat_servers_get_back_the_reasoning_that_they_demand() {
    let chunk = |delta: Value| json!({"choices": [{"delta": delta}]});
    let detail = |name: &str, text| json!({"reasoning_details": [{"type": "reasoning.text", "index": 0, name: text}]});
    let end = json!({"choices": [{"delta": {"content": "No."}, "finish_reason": "stop"}]});
    let body = sse(&[
        chunk(detail("text", "Let me")),
        chunk(detail("text", " see.")),
        chunk(detail("signature", "sig")),
        end.clone(),
    ]);
    let mut chat = with_tools(Dialect::OpenAiChat);
    chat.gets(&body);
    let whole = json!([{"type": "reasoning.text", "index": 0, "text": "Let me see.", "signature": "sig"}]);
    assert_eq!(added(chat.follows(Way::Correct).request())[0]["reasoning_details"], whole);

    for (model, expected) in [("deepseek-reasoner", json!("Hm.")), ("other", Value::Null)] {
        let mut chat =
            Chat::of(json!({"model": model, "messages": [{"role": "user", "content": "?"}]}), Reply::options());
        chat.gets(&sse(&[chunk(json!({"reasoning_content": "Hm."})), end.clone()]));
        assert_eq!(added(chat.follows(Way::Correct).request())[0]["reasoning_content"], expected);
    }
}

#[test]
fn only_a_claude_up_to_4_5_that_is_not_thinking_gets_a_prefill() {
    let rows = [
        ("claude-3-5-haiku-20241022", "disabled", Way::Continue),
        ("claude-sonnet-4-20250514", "disabled", Way::Continue),
        ("claude-opus-4-5@20251101", "disabled", Way::Continue),
        ("claude-opus-4-5", "enabled", Way::Rest),
        ("claude-opus-4-6", "disabled", Way::Rest),
        ("claude-sonnet-5", "disabled", Way::Rest),
        ("claude-mythos-preview", "disabled", Way::Rest),
    ];
    for (model, thinking, way) in rows {
        let mut first = request(Dialect::Anthropic, &json!({"type": "object"}));
        (first["model"], first["thinking"]) = (model.into(), json!({"type": thinking}));
        let mut chat = Chat::of(first, Reply::options());
        chat.gets(
            r#"{"type": "message", "content": [{"type": "text", "text": "{\"a\": 1, "}], "stop_reason": "max_tokens"}"#,
        );
        assert_eq!(chat.follows(way).request().pointer("/output_config/format").is_some(), way == Way::Rest, "{model}");
    }
}

#[test]
fn gemini_goes_on_from_its_token() {
    let chunk = |text, token: Option<&str>, reason: Option<&str>| json!({"candidates": [{"content": {"parts": [{"text": text}]}, "continuationToken": token, "finishReason": reason}]});
    let stopped = [chunk(r#"{"a": "one "#, Some("token"), Some("CONTINUATION"))];
    // What came after the token comes again.
    let dropped = [chunk(r#"{"a": "one "#, Some("token"), None), chunk("tw", None, None)];
    for body in [sse(&stopped), sse(&dropped)] {
        let mut chat = Chat::of(request(Dialect::Gemini, &json!({})), Reply::options());
        chat.gets(&body);
        let mut expected = chat.first.clone();
        expected["continuationToken"] = "token".into();
        assert_eq!(chat.follows(Way::Continue).request(), &expected);
        assert_eq!(value(&chat.gets(&sse(&[chunk(r#"two"}"#, None, Some("STOP"))]))), r#"{"a":"one two"}"#);
    }
    let mut chat = Chat::of(request(Dialect::Gemini, &json!({})), Reply::options());
    chat.gets(&sse(&[chunk(r#"{"a": 1,"#, Some("token"), None), chunk(" ", None, Some("MAX_TOKENS"))]));
    chat.follows(Way::Rest);
}

#[test]
fn an_interaction_goes_on_from_its_token_or_gets_steps() {
    let output = |text: &str| json!({"type": "model_output", "content": [{"type": "text", "text": text}]});
    let body = |status, text| {
        let steps = json!([{"type": "thought", "signature": "sig"}, output(text)]);
        json!({"id": "one", "object": "interaction", "status": status, "steps": steps, "continuation_token": "token"})
            .to_string()
    };
    let input = json!([{"type": "text", "text": "Count."}]);
    let mut chat = Chat::of(json!({"model": "gemini-4", "input": input}), Reply::options());
    chat.gets(&body("requires_continuation", r#"{"a": 1, "#));
    let expected = json!({"model": "gemini-4", "previous_interaction_id": "one", "continuation_token": "token"});
    assert_eq!(chat.follows(Way::Continue).request(), &expected);
    assert_eq!(value(&chat.gets(&body("completed", r#""b": 2}"#))), r#"{"a":1,"b":2}"#);

    let mut chat = Chat::of(chat.first, Reply::options());
    chat.gets(&body("incomplete", r#"{"a": 1, "#));
    let next = chat.follows(Way::Rest).request().clone();
    assert_eq!(next["input"][0], json!({"type": "user_input", "content": input}));
    let asking = json!({"type": "user_input", "content": [{"type": "text", "text": "..."}]});
    assert_eq!(added(&next), json!([{"type": "thought", "signature": "sig"}, output(r#"{"a":1}"#), asking]));
}

#[test]
fn a_row_of_a_batch_is_changed_inside() {
    let row = |body| json!({"custom_id": "a", "url": "/v1/chat/completions", "body": body});
    let messages = json!([{"role": "user", "content": "Count."}]);
    let mut chat = Chat::of(row(json!({"messages": messages, "max_new_tokens": 4000, "stop": "\n"})), Reply::options());
    chat.says(r#"{"a": 1, "#, "length");
    let mut next = chat.follows(Way::Rest).request().clone();
    assert_eq!(added(&next["body"]).as_array().unwrap().len(), 2);
    next["body"]["messages"] = messages.clone();
    assert_eq!(next, row(json!({"messages": messages, "max_tokens": 4000, "stop": "\n"})));
}

#[test]
fn a_plain_prompt_gets_the_conversation_as_text() {
    let mut chat = Chat::of(json!({"prompt": "Count.", "format": "json"}), Reply::options());
    chat.gets(r#"{"model": "m", "response": "{\"a\": 1,", "done": true, "done_reason": "length"}"#);
    let next = chat.follows(Way::Rest).request().clone();
    assert!(
        next["prompt"].as_str().unwrap().starts_with("Count.\n\n{\"a\":1}\n\nYour answer")
            && next.get("messages").is_none()
    );
}
