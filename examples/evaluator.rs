//! Scores a judge's reply while it streams, learns why it was cut, and gets the rest.
//!
//! The replies are recordings of llama.cpp. The request asks for 4096 tokens, under a name that the server ignores.

use json_sofar::{Event, Reply, Report};
use serde_json::Value;

const REQUEST: &str = include_str!("recordings/hidden-limit.request.json");
const CUT_REPLY: &[u8] = include_bytes!("recordings/hidden-limit.sse");
/// The follow-up that the second recording answers.
const FOLLOW_UP: &str = include_str!("recordings/continuation.request.json");
const CONTINUATION: &[u8] = include_bytes!("recordings/continuation.sse");

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // The request has the schema and the token limit.
    let request: Value = serde_json::from_str(REQUEST)?;
    let mut reply = Reply::options().request(&request).build()?;

    println!("Final while it streams:");
    let report = stream(&mut reply, CUT_REPLY)?;
    println!("\nIt is {}:\n  {}", report.outcome(), report.message());

    let grade = report.content().completion().ok_or(report.message())?;
    println!("\nA valid object to stop with:\n{grade:#}");
    println!("\nWhat in it is not the model's, or not whole:");
    for mark in grade.marks() {
        println!("  {mark}");
    }
    println!("\nOnly what arrived whole can be read:");
    println!("  score: {}", grade.get::<f64>("/insight_score")?);
    if let Err(error) = grade.get::<String>("/verdict") {
        println!("  no verdict ({error})");
    }

    let follow_up = reply.follow_up(&request).ok_or(report.message())?;
    println!("\nThe next request:\n  {}", follow_up.reason());
    assert_eq!(follow_up.request(), &serde_json::from_str::<Value>(FOLLOW_UP)?);
    reply.resume(&follow_up);

    println!("\nFinal while its answer streams:");
    let report = stream(&mut reply, CONTINUATION)?;
    let tokens: Vec<_> = report.rounds().iter().filter_map(|round| Some(round.output_tokens()?.to_string())).collect();
    println!("\nIt is {}, after {} tokens:\n{:#}", report.outcome(), tokens.join(" + "), report.content().value()?);
    Ok(())
}

/// Reads a body in packets, as they would come from the network.
fn stream(reply: &mut Reply, body: &[u8]) -> Result<Report, json_sofar::Error> {
    for packet in body.chunks(1400) {
        reply.push_with(packet, |_part, event| {
            if let Event::Value { path, value } = event
                && value.is_empty()
            {
                println!("  {path} = {value}");
            }
        })?;
    }
    Ok(reply.finish())
}
