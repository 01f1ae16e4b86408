//! Streamed bodies, with the members and the padding that the providers send.

use fastrand::Rng;
use json_sofar::Dialect;

use super::{Script, Step, plain, quoted};

pub(super) fn events(script: &Script, dialect: Dialect, rng: &mut Rng) -> Vec<Vec<u8>> {
    let events = match dialect {
        Dialect::OpenAiChat => chat(script, rng),
        Dialect::OpenAiResponses => responses(script, rng),
        Dialect::Anthropic => anthropic(script, rng),
        Dialect::Gemini => gemini(script).iter().map(|item| format!("data: {item}\r\n\r\n")).collect(),
        Dialect::Ollama => ollama(script, rng),
        Dialect::Bedrock => return bedrock(script, rng),
        Dialect::GeminiInteractions => interactions(script),
        Dialect::LlamaCpp => llama_cpp(script),
        _ => cohere(script),
    };
    events.into_iter().map(String::into_bytes).collect()
}

fn letters(count: usize, rng: &mut Rng) -> String {
    (0..count).map(|_| rng.alphanumeric()).collect()
}

fn named(kind: &str, members: &str) -> String {
    format!("event: {kind}\ndata: {{\"type\":\"{kind}\"{members}}}\n\n")
}

fn chat(script: &Script, rng: &mut Rng) -> Vec<String> {
    let id = letters(29, rng);
    let mut chunk = |choices: &str, usage: &str| {
        let padding = letters(rng.usize(0..16), rng);
        let head = r#""object":"chat.completion.chunk","created":1770674968,"model":"gpt-4o-2024-08-06","service_tier":"default","system_fingerprint":"fp_ad98c18a04""#;
        format!(
            "data: {{\"id\":\"chatcmpl-{id}\",{head},\"choices\":[{choices}],\"usage\":{usage},\"obfuscation\":\"{padding}\"}}\n\n"
        )
    };
    let choice = |delta: &str, reason: &str| {
        format!(r#"{{"index":0,"delta":{{{delta}}},"logprobs":null,"finish_reason":{reason}}}"#)
    };
    let mut events = vec![chunk(&choice(r#""role":"assistant","content":"","refusal":null"#, "null"), "null")];
    for step in &script.steps {
        let delta = match step {
            Step::Reasoning(text) => format!(r#""content":"","reasoning_content":{}"#, quoted(text)),
            Step::Content(text) => format!(r#""content":{}"#, quoted(text)),
            Step::Begin(call) => format!(
                r#""tool_calls":[{{"index":{call},"id":"call_{call}","type":"function","function":{{"name":"tool_{call}","arguments":""}}}}]"#
            ),
            Step::Arguments(call, text) => {
                format!(r#""tool_calls":[{{"index":{call},"function":{{"arguments":{}}}}}]"#, quoted(text))
            }
        };
        events.push(chunk(&choice(&delta, "null"), "null"));
    }
    events.push(chunk(&choice("", &quoted(script.finish_reason(Dialect::OpenAiChat))), "null"));
    let tokens = script.tokens();
    events.push(chunk(
        "",
        &format!(r#"{{"prompt_tokens":30,"completion_tokens":{tokens},"total_tokens":{}}}"#, tokens + 30),
    ));
    events.push("data: [DONE]\n\n".into());
    events
}

fn responses(script: &Script, rng: &mut Rng) -> Vec<String> {
    let (id, mut events) = (letters(50, rng), Vec::new());
    let mut add = |kind: &str, members: String| {
        events.push(named(&format!("response.{kind}"), &format!(r#",{members},"sequence_number":{}"#, events.len())));
    };
    add(
        "created",
        r#""response":{"id":"resp_1","object":"response","status":"in_progress","error":null,"output":[]}"#.into(),
    );
    add("output_item.added", format!(r#""item":{{"id":"msg_{id}","type":"message","content":[]}},"output_index":0"#));
    for step in &script.steps {
        let mut delta = |text: &str, index: usize| {
            let (text, padding) = (quoted(text), letters(rng.usize(0..16), rng));
            format!(
                r#""content_index":0,"delta":{text},"item_id":"msg_{id}","logprobs":[],"obfuscation":"{padding}","output_index":{index}"#
            )
        };
        match step {
            Step::Reasoning(text) => add("reasoning_summary_text.delta", delta(text, 99)),
            Step::Content(text) => add("output_text.delta", delta(text, 0)),
            Step::Begin(call) => {
                let item = format!(
                    r#"{{"type":"function_call","arguments":"","call_id":"call_{call}","name":"tool_{call}"}}"#
                );
                add("output_item.added", format!(r#""item":{item},"output_index":{}"#, call + 1));
            }
            Step::Arguments(call, text) => add("function_call_arguments.delta", delta(text, call + 1)),
        }
    }
    add("output_text.done", format!(r#""output_index":0,"text":{}"#, quoted(&script.content())));
    for (call, text) in script.arguments().iter().enumerate() {
        add("function_call_arguments.done", format!(r#""arguments":{},"output_index":{}"#, quoted(text), call + 1));
    }
    let last = if script.stops_for_length { "incomplete" } else { "completed" };
    add(last, format!(r#""response":{}"#, plain::response(script)));
    events
}

fn anthropic(script: &Script, rng: &mut Rng) -> Vec<String> {
    let mut event = |kind: &str, members: &str| named(kind, &(members.to_owned() + &" ".repeat(rng.usize(0..16))));
    let message = r#"{"id":"msg_1","type":"message","role":"assistant","content":[],"stop_reason":null,"usage":{"input_tokens":30,"output_tokens":1}}"#;
    let mut events = vec![
        event("message_start", &format!(r#","message":{message}"#)),
        event("content_block_start", r#","index":0,"content_block":{"type":"text","text":""}"#),
        event("ping", ""),
    ];
    for step in &script.steps {
        let (index, kind, member, text) = match step {
            Step::Reasoning(text) => (99, "thinking_delta", "thinking", text),
            Step::Content(text) => (0, "text_delta", "text", text),
            Step::Arguments(call, text) => (call + 1, "input_json_delta", "partial_json", text),
            Step::Begin(call) => {
                let block = format!(r#"{{"type":"tool_use","id":"call_{call}","name":"tool_{call}","input":{{}}}}"#);
                events.push(event("content_block_start", &format!(r#","index":{},"content_block":{block}"#, call + 1)));
                continue;
            }
        };
        let members = format!(r#","index":{index},"delta":{{"type":"{kind}","{member}":{}}}"#, quoted(text));
        events.push(event("content_block_delta", &members));
    }
    let (reason, tokens) = (script.finish_reason(Dialect::Anthropic), script.tokens());
    let end =
        format!(r#","delta":{{"stop_reason":"{reason}","stop_sequence":null}},"usage":{{"output_tokens":{tokens}}}"#);
    events.extend([
        event("content_block_stop", r#","index":0"#),
        event("message_delta", &end),
        event("message_stop", ""),
    ]);
    events
}

fn gemini(script: &Script) -> Vec<String> {
    let item = |part: &str, end: &str, usage: &str| {
        format!(
            r#"{{"candidates": [{{"content": {{"parts": [{part}],"role": "model"}},{end}"index": 0}}],"usageMetadata": {{"promptTokenCount": 30{usage}}},"modelVersion": "gemini-2.5-flash"}}"#
        )
    };
    let texts = script.steps.iter().filter_map(|step| match step {
        Step::Reasoning(text) => Some(format!(r#"{{"text": {},"thought": true}}"#, quoted(text))),
        Step::Content(text) => Some(format!(r#"{{"text": {}}}"#, quoted(text))),
        _ => None,
    });
    let end = format!(r#""finishReason": "{}","#, script.finish_reason(Dialect::Gemini));
    let last = item("", &end, &format!(r#","candidatesTokenCount": {}"#, script.tokens()));
    texts.chain(plain::gemini_calls(script)).map(|part| item(&part, "", "")).chain([last]).collect()
}

pub(super) fn gemini_array(script: &Script) -> Vec<Vec<u8>> {
    let openers = ["["].into_iter().chain(std::iter::repeat(",\r\n"));
    let items = openers.zip(gemini(script)).map(|(opener, item)| format!("{opener}{item}\n").into_bytes());
    items.chain([b"]".to_vec()]).collect()
}

fn interactions(script: &Script) -> Vec<String> {
    let event =
        |kind: &str, members: String| format!("event: {kind}\ndata: {{{members},\"event_type\":\"{kind}\"}}\n\n");
    let delta =
        |index: usize, members: String| event("step.delta", format!(r#""index":{index},"delta":{{{members}}}"#));
    let mut events = vec![event("interaction.created", r#""interaction":{"id":"v1_1","status":"in_progress"}"#.into())];
    events.extend(script.steps.iter().map(|step| match step {
        Step::Reasoning(text) => {
            delta(99, format!(r#""type":"thought_summary","content":{{"text":{}}}"#, quoted(text)))
        }
        Step::Content(text) => delta(0, format!(r#""type":"text","text":{}"#, quoted(text))),
        Step::Begin(call) => {
            let step =
                format!(r#"{{"type":"function_call","id":"call_{call}","name":"tool_{call}","arguments":{{}}}}"#);
            event("step.start", format!(r#""index":{},"step":{step}"#, call + 1))
        }
        Step::Arguments(call, text) => {
            delta(call + 1, format!(r#""type":"arguments_delta","arguments":{}"#, quoted(text)))
        }
    }));
    let (status, tokens) = (script.finish_reason(Dialect::GeminiInteractions), script.tokens());
    let end =
        format!(r#""interaction":{{"id":"v1_1","status":"{status}","usage":{{"total_output_tokens":{tokens}}}}}"#);
    events.push(event("interaction.completed", end));
    events
}

fn llama_cpp(script: &Script) -> Vec<String> {
    let event = |text: &str, rest: String| {
        format!("data: {{\"index\":0,\"content\":{},\"id_slot\":-1,{rest}}}\n\n", quoted(text))
    };
    let pieces = script.steps.iter().enumerate().filter_map(|(count, step)| match step {
        Step::Content(text) => Some(event(text, format!(r#""stop":false,"tokens_predicted":{count}"#))),
        _ => None,
    });
    let (reason, tokens) = (script.finish_reason(Dialect::LlamaCpp), script.tokens());
    pieces.chain([event("", format!(r#""stop":true,"tokens_predicted":{tokens},"stop_type":"{reason}""#))]).collect()
}

fn ollama(script: &Script, rng: &mut Rng) -> Vec<String> {
    let mut line = |message: &str, done: &str| {
        let time = format!("2026-08-04T19:58:15.{}Z", rng.u32(..1_000_000));
        format!(
            "{{\"model\":\"qwen3:4b\",\"created_at\":\"{time}\",\"message\":{{\"role\":\"assistant\",{message}}},\"done\":{done}}}\n"
        )
    };
    let texts = script.steps.iter().filter_map(|step| match step {
        Step::Reasoning(text) => Some(format!(r#""content":"","thinking":{}"#, quoted(text))),
        Step::Content(text) => Some(format!(r#""content":{}"#, quoted(text))),
        _ => None,
    });
    let calls = plain::ollama_calls(script).into_iter().map(|call| format!(r#""content":"","tool_calls":[{call}]"#));
    let mut lines: Vec<_> = texts.chain(calls).map(|message| line(&message, "false")).collect();
    let (reason, tokens) = (script.finish_reason(Dialect::Ollama), script.tokens());
    lines.push(line(r#""content":"""#, &format!(r#"true,"done_reason":"{reason}","eval_count":{tokens}"#)));
    lines
}

/// A frame with string headers.
pub fn bedrock_frame(headers: &[(&str, &str)], payload: &[u8]) -> Vec<u8> {
    let header = |(name, value): &(&str, &str)| {
        [&[name.len() as u8], name.as_bytes(), &[7], &(value.len() as u16).to_be_bytes(), value.as_bytes()].concat()
    };
    let headers: Vec<u8> = headers.iter().flat_map(header).collect();
    let mut frame =
        [16 + headers.len() + payload.len(), headers.len()].map(|length| (length as u32).to_be_bytes()).concat();
    frame.extend(crc32fast::hash(&frame).to_be_bytes());
    frame.extend([&headers, payload].concat());
    frame.extend(crc32fast::hash(&frame).to_be_bytes());
    frame
}

pub fn bedrock_event(name: &str, payload: &str) -> Vec<u8> {
    let headers = [(":event-type", name), (":content-type", "application/json"), (":message-type", "event")];
    bedrock_frame(&headers, payload.as_bytes())
}

fn bedrock(script: &Script, rng: &mut Rng) -> Vec<Vec<u8>> {
    let mut event = |name, members: &str| {
        bedrock_event(name, &format!(r#"{{{members},"p":"{}"}}"#, letters(rng.usize(1..60), rng)))
    };
    let mut events = vec![event("messageStart", r#""role":"assistant""#)];
    for step in &script.steps {
        let (name, index, member) = match step {
            Step::Reasoning(text) => {
                ("contentBlockDelta", 99, format!(r#""delta":{{"reasoningContent":{{"text":{}}}}}"#, quoted(text)))
            }
            Step::Content(text) => ("contentBlockDelta", 0, format!(r#""delta":{{"text":{}}}"#, quoted(text))),
            Step::Begin(call) => (
                "contentBlockStart",
                call + 1,
                format!(r#""start":{{"toolUse":{{"name":"tool_{call}","toolUseId":"call_{call}"}}}}"#),
            ),
            Step::Arguments(call, text) => {
                ("contentBlockDelta", call + 1, format!(r#""delta":{{"toolUse":{{"input":{}}}}}"#, quoted(text)))
            }
        };
        events.push(event(name, &format!(r#""contentBlockIndex":{index},{member}"#)));
    }
    events.push(event("messageStop", &format!(r#""stopReason":"{}""#, script.finish_reason(Dialect::Bedrock))));
    events.push(event("metadata", &format!(r#""usage":{{"outputTokens":{}}}"#, script.tokens())));
    events
}

fn cohere(script: &Script) -> Vec<String> {
    let delta = |kind, index: usize, message: String| {
        named(kind, &format!(r#","index":{index},"delta":{{"message":{{{message}}}}}"#))
    };
    let mut events = vec![named(
        "message-start",
        r#","delta":{"message":{"role":"assistant","content":[],"tool_plan":"","tool_calls":[]}}"#,
    )];
    events.extend(script.steps.iter().map(|step| match step {
        Step::Reasoning(text) => delta("tool-plan-delta", 0, format!(r#""tool_plan":{}"#, quoted(text))),
        Step::Content(text) => delta("content-delta", 0, format!(r#""content":{{"text":{}}}"#, quoted(text))),
        Step::Begin(call) => {
            let message =
                format!(r#""tool_calls":{{"id":"call_{call}","function":{{"name":"tool_{call}","arguments":""}}}}"#);
            delta("tool-call-start", *call, message)
        }
        Step::Arguments(call, text) => {
            delta("tool-call-delta", *call, format!(r#""tool_calls":{{"function":{{"arguments":{}}}}}"#, quoted(text)))
        }
    }));
    let (reason, tokens) = (script.finish_reason(Dialect::Cohere), script.tokens());
    let usage = format!(r#"{{"billed_units":{{"output_tokens":1}},"tokens":{{"output_tokens":{tokens}}}}}"#);
    events.push(named("message-end", &format!(r#","delta":{{"finish_reason":"{reason}","usage":{usage}}}"#)));
    events
}
