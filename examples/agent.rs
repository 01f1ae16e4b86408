//! Streams the `content` of each call to a file as it comes, and runs only the calls that arrived whole.
//!
//! Run it with `cargo run --example agent`. It needs no network: the bodies were written for it. In the first, the
//! server sends calls as calls; in the second it leaves them in the model's text. Both are cut in their second call.

use std::error::Error;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use json_sofar::{Event, Part, Reply, Schema};
use serde::Deserialize;
use serde_json::json;

const RESPONSES: [&[u8]; 2] = [include_bytes!("recordings/calls.sse"), include_bytes!("recordings/calls-in-text.sse")];

#[derive(Deserialize)]
struct WriteFile {
    name: String,
}

fn main() -> Result<(), Box<dyn Error>> {
    // The pattern keeps the model inside the folder.
    let write_file = Schema::new(&json!({
        "type": "object",
        "properties": {"name": {"type": "string", "pattern": "^[a-z]+\\.md$"}, "content": {"type": "string"}},
        "required": ["name", "content"],
    }))?;
    let options = Reply::options().tool("write_file", &write_file).max_tokens(60).text_calls(true);

    for response in RESPONSES {
        let (folder, mut reply, mut written) = (tempfile::tempdir()?, options.build()?, Ok(()));
        let draft = |position: usize| folder.path().join(format!("{position}.draft"));
        let mut follow = |part: Part<'_>, event: Event<'_>| {
            if let (Part::Call { position, .. }, Ok(())) = (part, &written) {
                written = stream_to(&draft(position), event);
            }
        };
        for packet in response.chunks(100) {
            reply.push_with(packet, &mut follow)?;
        }
        let report = reply.finish_with(&mut follow);
        written?;

        for call in report.calls() {
            let position = call.position().ok_or("a call has a position")?;
            match call.deserialize::<WriteFile>() {
                Ok(WriteFile { name }) => {
                    fs::rename(draft(position), folder.path().join(&name))?;
                    println!("wrote {name}: {:?}", fs::read_to_string(folder.path().join(&name))?);
                }
                Err(error) => println!("did not run call {position}: {error}"),
            }
        }
        println!("{}\n", report.message());
    }
    Ok(())
}

/// A draft begins empty each time that `content` does, so nothing stays of a call that was taken back.
fn stream_to(draft: &Path, event: Event<'_>) -> io::Result<()> {
    match event {
        Event::Begin { path, .. } if path.matches("/content") => File::create(draft).map(drop),
        Event::Text { path, text } if path.matches("/content") => {
            File::options().append(true).open(draft)?.write_all(text.as_bytes())
        }
        _ => Ok(()),
    }
}
