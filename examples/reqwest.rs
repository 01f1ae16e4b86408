//! Streams a grade with `reqwest`: the response body goes in as it is, with no SSE loop to write.
//!
//! ```sh
//! export OPENAI_BASE_URL=http://localhost:8080/v1 OPENAI_MODEL=my-model   # and OPENAI_API_KEY, if it needs one
//! cargo run --example reqwest --features futures                          # for https: futures,reqwest/rustls
//! ```

mod support;

use json_sofar::{Reply, ReplyStream};
use support::Server;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let server = Server::from_env()?;
    let request = server.request();
    // The request gives the schema, and the limit and stop sequences that can explain a cut.
    let reply = Reply::options().request(&request).build()?;

    let url = format!("{}/chat/completions", server.base_url);
    // The status is not checked: an error body is read too, and its message is in the report.
    let response = reqwest::Client::new().post(url).bearer_auth(&server.key).json(&request).send().await?;
    support::print(ReplyStream::events(reply, response.bytes_stream())).await;
    Ok(())
}
