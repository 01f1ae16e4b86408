//! Streams a grade with `async-openai`, which has already decoded the response: its chunks go in by being serialized.
//!
//! ```sh
//! export OPENAI_BASE_URL=http://localhost:8080/v1 OPENAI_MODEL=my-model   # and OPENAI_API_KEY, if it needs one
//! cargo run --example async_openai --features futures                     # for https: futures,reqwest/rustls
//! ```

mod support;

use async_openai::Client;
use async_openai::config::OpenAIConfig;
use futures::TryStreamExt;
use json_sofar::{Chunk, Reply, ReplyStream};
use support::Server;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let server = Server::from_env()?;
    let request = server.request();
    let reply = Reply::options().request(&request).build()?;

    let client = Client::with_config(OpenAIConfig::new().with_api_base(server.base_url).with_api_key(server.key));
    let chunks = client.chat().create_stream(serde_json::from_value(request)?).await?;
    support::print(ReplyStream::events(reply, chunks.map_ok(Chunk))).await;
    Ok(())
}
