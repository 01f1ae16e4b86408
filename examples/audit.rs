//! Counts how the replies of a small Batch ended, and says what to change. `json-sofar audit` does this for large logs.
//!
//! Run it with `cargo run --example audit`. It needs no network: the rows hold recordings of llama.cpp.

use std::collections::{BTreeMap, HashMap};
use std::error::Error;

use json_sofar::{Escaped, Outcome, Reply, SchemaCache};
use serde::Deserialize;

const REQUESTS: &str = include_str!("recordings/batch.requests.jsonl");
const RESULTS: &str = include_str!("recordings/batch.results.jsonl");

#[derive(Deserialize)]
struct Row {
    custom_id: String,
}

fn main() -> Result<(), Box<dyn Error>> {
    let id = |row: &str| serde_json::from_str::<Row>(row).map(|row| row.custom_id);
    let requests = REQUESTS.lines().map(|row| Ok((id(row)?, row))).collect::<serde_json::Result<HashMap<_, _>>>()?;

    // With a cache, a schema that many requests share is compiled once.
    let options = Reply::options().cache(&SchemaCache::new(64));
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for row in RESULTS.lines() {
        let request = requests.get(&id(row)?).ok_or("a result has no request")?;
        // Rows go in as they are: each stands for the request or the body inside it.
        let mut reply = options.clone().request_json(request).build()?;
        // If the body cannot be read, the report says so.
        _ = reply.push(row);
        let report = reply.finish();
        let model = report.model().unwrap_or_default().to_owned();
        groups.entry((model, report.outcome(), report.cause())).or_default().push(report);
    }

    for ((model, outcome, cause), reports) in &groups {
        let cause = cause.map(|cause| format!(" ({cause})")).unwrap_or_default();
        println!("{}: {} of {} {outcome}{cause}", Escaped(model), reports.len(), RESULTS.lines().count());
        if *outcome != Outcome::Complete {
            println!("    {}: {}", Escaped(reports[0].custom_id().unwrap_or_default()), reports[0].message());
        }
    }
    Ok(())
}
