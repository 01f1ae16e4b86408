//! Bodies that are not streamed.

use json_sofar::Dialect;

use super::{Script, quoted};

/// The calls as a list's items, each written from its number and its arguments.
fn calls(script: &Script, write: impl Fn(usize, &str) -> String) -> Vec<String> {
    script.arguments().iter().enumerate().map(|(call, arguments)| write(call, arguments)).collect()
}

fn list(first: String, rest: Vec<String>) -> String {
    [vec![first], rest].concat().join(",")
}

fn functions(script: &Script) -> String {
    let write = |call, text: &str| {
        format!(
            r#"{{"id":"call_{call}","type":"function","function":{{"name":"tool_{call}","arguments":{}}}}}"#,
            quoted(text)
        )
    };
    calls(script, write).join(",")
}

pub(super) fn gemini_calls(script: &Script) -> Vec<String> {
    calls(script, |call, text| {
        format!(r#"{{"functionCall":{{"id":"call_{call}","name":"tool_{call}","args":{text}}}}}"#)
    })
}

pub(super) fn ollama_calls(script: &Script) -> Vec<String> {
    calls(script, |call, text| {
        format!(r#"{{"id":"call_{call}","function":{{"name":"tool_{call}","arguments":{text}}}}}"#)
    })
}

pub(super) fn response(script: &Script) -> String {
    let (text, tokens) = (quoted(&script.content()), script.tokens());
    let message = format!(r#"{{"id":"msg_1","type":"message","content":[{{"type":"output_text","text":{text}}}]}}"#);
    let write = |call, text: &str| {
        format!(
            r#"{{"type":"function_call","call_id":"call_{call}","name":"tool_{call}","arguments":{}}}"#,
            quoted(text)
        )
    };
    let (status, details) = match script.stops_for_length {
        true => ("incomplete", r#"{"reason":"max_output_tokens"}"#),
        false => ("completed", "null"),
    };
    format!(
        r#"{{"id":"resp_1","object":"response","status":"{status}","error":null,"incomplete_details":{details},"output":[{}],"usage":{{"input_tokens":30,"output_tokens":{tokens}}}}}"#,
        list(message, calls(script, write))
    )
}

pub(super) fn body(script: &Script, dialect: Dialect) -> String {
    let (text, reason, tokens) = (quoted(&script.content()), script.finish_reason(dialect), script.tokens());
    match dialect {
        Dialect::OpenAiChat => format!(
            r#"{{"id":"chatcmpl-1","object":"chat.completion","choices":[{{"finish_reason":"{reason}","index":0,"message":{{"content":{text},"tool_calls":[{}]}}}}],"usage":{{"completion_tokens":{tokens}}}}}"#,
            functions(script)
        ),
        Dialect::OpenAiResponses => response(script),
        Dialect::Anthropic => {
            let write = |call, text: &str| {
                format!(r#"{{"type":"tool_use","id":"call_{call}","name":"tool_{call}","input":{text}}}"#)
            };
            format!(
                r#"{{"id":"msg_1","type":"message","role":"assistant","content":[{}],"stop_reason":"{reason}","usage":{{"output_tokens":{tokens}}}}}"#,
                list(format!(r#"{{"type":"text","text":{text}}}"#), calls(script, write))
            )
        }
        Dialect::Gemini => format!(
            r#"{{"candidates":[{{"content":{{"parts":[{}]}},"finishReason":"{reason}"}}],"usageMetadata":{{"candidatesTokenCount":{tokens}}}}}"#,
            list(format!(r#"{{"text":{text}}}"#), gemini_calls(script))
        ),
        Dialect::Ollama => format!(
            r#"{{"model":"m","message":{{"content":{text},"tool_calls":[{}]}},"done":true,"done_reason":"{reason}","eval_count":{tokens}}}"#,
            ollama_calls(script).join(",")
        ),
        Dialect::Bedrock => {
            let write = |call, text: &str| {
                format!(r#"{{"toolUse":{{"toolUseId":"call_{call}","name":"tool_{call}","input":{text}}}}}"#)
            };
            format!(
                r#"{{"metrics":{{}},"output":{{"message":{{"content":[{}]}}}},"stopReason":"{reason}","usage":{{"outputTokens":{tokens}}}}}"#,
                list(format!(r#"{{"text":{text}}}"#), calls(script, write))
            )
        }
        Dialect::GeminiInteractions => {
            let write = |call, text: &str| {
                format!(r#"{{"type":"function_call","id":"call_{call}","name":"tool_{call}","arguments":{text}}}"#)
            };
            format!(
                r#"{{"id":"v1_1","object":"interaction","status":"{reason}","steps":[{}],"usage":{{"total_output_tokens":{tokens}}}}}"#,
                list(
                    format!(r#"{{"type":"model_output","content":[{{"type":"text","text":{text}}}]}}"#),
                    calls(script, write)
                )
            )
        }
        Dialect::LlamaCpp => format!(
            r#"{{"index":0,"content":{text},"id_slot":0,"stop":true,"tokens_predicted":{tokens},"stop_type":"{reason}","stopping_word":""}}"#
        ),
        _ => format!(
            r#"{{"id":"1","message":{{"role":"assistant","content":[{{"type":"text","text":{text}}}],"tool_calls":[{}]}},"finish_reason":"{reason}","usage":{{"tokens":{{"output_tokens":{tokens}.0}}}}}}"#,
            functions(script)
        ),
    }
}
