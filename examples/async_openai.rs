//! Streams a grade with `async-openai`, which has already decoded the response: its chunks go in as deltas.
//!
//! ```sh
//! export OPENAI_BASE_URL=http://localhost:8080/v1 OPENAI_MODEL=my-model   # and OPENAI_API_KEY, if it needs one
//! cargo run --example async_openai --features futures                     # for https: futures,reqwest/rustls
//! ```

mod support;

use async_openai::Client;
use async_openai::config::OpenAIConfig;
use async_openai::error::OpenAIError;
use async_openai::types::chat::{ChatCompletionMessageToolCallChunk, CreateChatCompletionStreamResponse, FinishReason};
use futures::{TryStreamExt, stream};
use json_sofar::{Delta, Reply, ReplyStream};
use support::Server;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let server = Server::from_env()?;
    let request = server.request();
    let reply = Reply::options().request(&request).build()?;

    let client = Client::with_config(OpenAIConfig::new().with_api_base(server.base_url).with_api_key(server.key));
    let chunks = client.chat().create_stream(serde_json::from_value(request)?).await?;
    let deltas = chunks.map_ok(|chunk| stream::iter(deltas(chunk).into_iter().map(Ok::<_, OpenAIError>))).try_flatten();
    support::print(ReplyStream::events(reply, deltas)).await;
    Ok(())
}

fn deltas(chunk: CreateChatCompletionStreamResponse) -> Vec<Delta<'static>> {
    let mut deltas = Vec::new();
    for choice in chunk.choices.into_iter().filter(|choice| choice.index == 0) {
        deltas.extend(choice.delta.content.map(|text| Delta::Content(text.into())));
        deltas.extend(choice.delta.refusal.map(|text| Delta::Refusal(text.into())));
        deltas.extend(choice.delta.tool_calls.into_iter().flatten().map(call));
        deltas.extend(choice.finish_reason.map(|reason| Delta::Finish(word(reason).into())));
    }
    deltas.extend(chunk.usage.map(|usage| Delta::Usage { output_tokens: usage.completion_tokens.into() }));
    deltas
}

fn call(chunk: ChatCompletionMessageToolCallChunk) -> Delta<'static> {
    let (name, arguments) = chunk.function.map_or((None, None), |function| (function.name, function.arguments));
    Delta::Call {
        index: Some(chunk.index.into()),
        id: chunk.id.map(Into::into),
        name: name.map(Into::into),
        arguments: arguments.unwrap_or_default().into(),
    }
}

fn word(reason: FinishReason) -> &'static str {
    match reason {
        FinishReason::Stop => "stop",
        FinishReason::Length => "length",
        FinishReason::ToolCalls => "tool_calls",
        FinishReason::ContentFilter => "content_filter",
        FinishReason::FunctionCall => "function_call",
    }
}
