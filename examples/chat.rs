//! Shows a chat's reasoning, its prose and one field of its JSON as each grows, with no second decoder.
//!
//! Run it with `cargo run --example chat`. It needs no network: the body was written for it, in Anthropic's dialect.

use std::io::{self, Write};

use json_sofar::{Escaped, Event, Reply, Schema};
use serde_json::json;

const RESPONSE: &[u8] = include_bytes!("recordings/chat.sse");

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut reply = Reply::new(&Schema::new(&json!({
        "type": "object",
        "properties": {"subject": {"type": "string"}, "body": {"type": "string"}},
        "required": ["subject", "body"],
    }))?);

    let mut heading = "";
    let mut show = |event: Event<'_>| {
        let (kind, text) = match event {
            Event::Reasoning { text, .. } => ("reasoning", text),
            Event::Prose { text, .. } => ("prose", text),
            Event::Text { path, text } if path.matches("/body") => ("draft", text),
            // What looked like the answer was not. A chat would clear the draft here.
            Event::Restart { .. } => ("draft withdrawn", ""),
            _ => return,
        };
        if std::mem::replace(&mut heading, kind) != kind {
            print!("\n[{kind}] ");
        }
        print!("{}", Escaped(&text.replace('\n', " ")));
        _ = io::stdout().flush();
    };
    for packet in RESPONSE.chunks(100) {
        reply.push_with(packet, |_part, event| show(event))?;
    }
    let report = reply.finish_with(|_part, event| show(event));

    println!("\n\nThe whole answer: {:#}", report.content().value()?);
    Ok(())
}
