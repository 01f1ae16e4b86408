//! Each verb of the binary, from its start to its exit, on a usual input and on one ten times as long.

#[path = "../tests/reply/bodies/mod.rs"]
mod bodies;
mod support;

use std::path::Path;
use std::process::{Command, Stdio};

use fastrand::Rng;
use json_sofar::Dialect;
use serde_json::{Value, json};

use bodies::{Format, Script};
use support::pool::Pool;
use support::race::Race;
use support::{documents, schemas};

/// Makes a schema and an input at a multiple of the usual size.
type Shape = fn(usize) -> (Value, Vec<u8>);

fn main() {
    let (mut race, folder) = (Race::from_args(), tempfile::tempdir().unwrap());
    let replies: [(&str, Shape); 3] = [("records-1MB", records), ("source-1MB", source), ("stream-1MB", stream)];
    for (name, shape) in replies {
        for verb in ["parse", "complete", "report", "watch"] {
            scale(&mut race, folder.path(), verb, name, shape);
        }
    }
    scale(&mut race, folder.path(), "check-request", "100-tools", request);
    race.finish();
}

fn scale(race: &mut Race, folder: &Path, verb: &str, name: &str, shape: Shape) {
    let (case, schema_file, input_file) = (format!("{verb}/{name}"), folder.join("schema.json"), folder.join("input"));
    let [usual, tenfold] = [("usual", shape(1)), ("tenfold", shape(10))].map(|(size, (schema, input))| {
        std::fs::write(&schema_file, schema.to_string()).unwrap();
        std::fs::write(&input_file, &input).unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_json-sofar"));
        command.arg(verb).arg("--schema").args([&schema_file, &input_file]).stdout(Stdio::null());
        race.time(&case, size, input.len(), || assert!(command.status().unwrap().success()))
    });
    race.compare("ns a byte: usual size, ten times that", &case, usual, tenfold);
}

fn first_text(mut pool: Pool) -> (Value, Vec<u8>) {
    (pool.schema, pool.documents.remove(0).text.into_bytes())
}

fn records(size: usize) -> (Value, Vec<u8>) {
    first_text(Pool::generate("records", schemas::readings(), 1, |rng| documents::readings(rng, 7_000 * size)))
}

fn source(size: usize) -> (Value, Vec<u8>) {
    first_text(Pool::generate("source", schemas::source_file(), 1, |rng| documents::source_file(rng, size << 20)))
}

fn stream(size: usize) -> (Value, Vec<u8>) {
    let pool = Pool::generate("plan", schemas::plan(), 1, |rng| documents::plan(rng, 80 * size));
    let script = Script::of_content(pool.documents[0].deltas());
    (pool.schema, script.events(Format::Stream(Dialect::OpenAiChat), &mut Rng::with_seed(1)).concat())
}

fn request(size: usize) -> (Value, Vec<u8>) {
    let tool = |index| json!({"type": "function", "function": {"name": format!("tool_{index}"), "parameters": schemas::plan()}});
    let tools: Value = (0..100 * size).map(tool).collect();
    (json!({}), json!({"max_tokens": 4096, "messages": [], "tools": tools}).to_string().into_bytes())
}
