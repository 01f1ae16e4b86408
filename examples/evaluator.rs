//! Scores a judge's reply while it streams, keeps what was finished, and learns why it was cut.
//!
//! The reply is a recording of llama.cpp. The request asks for 4096 tokens, under a name that the server ignores.

use json_sofar::{Event, Reply};

const REQUEST: &str = include_str!("recordings/hidden-limit-256.request.json");
const RESPONSE: &[u8] = include_bytes!("recordings/hidden-limit-256.sse");

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // The request has the schema and the token limit.
    let mut reply = Reply::options().request(&serde_json::from_str(REQUEST)?).build()?;

    println!("While it streams:");
    let mut received = 0;
    for packet in RESPONSE.chunks(1400) {
        received += packet.len();
        reply.push_with(packet, |_part, event| {
            if let Event::Value { path, value } = event
                && path.matches("/insight_score")
            {
                println!("  the score is {value}, final after {}% of the reply", 100 * received / RESPONSE.len());
            }
        })?;
    }

    let report = reply.finish();
    let grade = report.content().completion().ok_or(report.message())?;
    println!("\nA valid object to stop with:\n{grade:#}");

    println!("\nWhat in it is not the model's, or not whole:");
    for mark in grade.marks() {
        println!("  {mark}");
    }

    println!("\nOnly what arrived whole can be read:");
    println!("  score: {}", grade.get::<f64>("/insight_score")?);
    match grade.get::<String>("/verdict") {
        Ok(verdict) => println!("  verdict: {verdict}"),
        Err(error) => println!("  no verdict ({error})"),
    }

    if let Some(cause) = report.cause() {
        println!("\nWhy ({cause}):\n  {}", report.message());
    }
    Ok(())
}
