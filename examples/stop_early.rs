//! Hangs up on a judge as soon as its score is known to pass, or not to.
//!
//! Run it with `cargo run --example stop_early`. It needs no network.

use json_sofar::{Decision, Error, Parser, Schema};
use serde_json::json;

const REPLIES: [&str; 2] = [
    r#"{"score": 4.2, "why": "The answer names both causes, gives a source for each and keeps to the question asked."}"#,
    r#"{"score": 1.5, "why": "The second step divides by a quantity that the first step has just shown to be zero."}"#,
];

fn main() -> Result<(), Error> {
    let grade = Schema::new(&json!({
        "type": "object",
        "properties": {"score": {"type": "number", "minimum": 0, "maximum": 5}, "why": {"type": "string"}},
        "required": ["score", "why"],
    }))?;
    let passing = Schema::new(&json!({"required": ["score"], "properties": {"score": {"minimum": 4}}}))?;

    for reply in REPLIES {
        let mut parser = Parser::new(&grade);
        let rule = parser.rule(&passing);
        // A token is three or four bytes. With a live model, leaving this loop is where you drop the connection.
        for token in reply.as_bytes().chunks(3) {
            parser.push(token)?;
            if parser.decision(rule) != Decision::Pending {
                break;
            }
        }
        let score: f64 = parser.complete()?.get("/score")?;
        let (read, length) = (parser.bytes_read(), reply.len());
        let spared = 100 * (length - read) / length;
        println!("{:?} with {score} after {read} of {length} bytes: {spared}% was not needed", parser.decision(rule));
    }
    Ok(())
}
