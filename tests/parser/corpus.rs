//! The judge of the property tests, over the folder that `JSON_SOFAR_CORPUS` names.
//!
//! Each line of a `.jsonl` file there is `{"schema", "tests": [{"data"}]}`, with `"formats": false` where formats
//! are not asserted and `"resources"` where the schema refers to others. Lines without a schema are passed over.

use std::fs;

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::support::cutoffs::Tally;
use crate::support::rules::check_rule;
use crate::support::trial::Trial;

#[derive(Deserialize)]
struct Group {
    schema: Option<Value>,
    #[serde(default)]
    tests: Vec<Instance>,
    formats: Option<bool>,
    #[serde(default)]
    resources: Map<String, Value>,
}

#[derive(Deserialize)]
struct Instance {
    data: Value,
}

impl Group {
    /// `None` where `jsonschema` is no oracle: it refuses the schema, or ignores a `nullable` that we honour.
    fn into_trial(self) -> Option<Trial> {
        let schema =
            self.schema.filter(|it| it.get("$schema").is_some() || !it.to_string().contains("\"nullable\":true"))?;
        let values = self.tests.into_iter().map(|instance| instance.data).collect();
        Trial::with_options(schema, values, self.formats.unwrap_or(true), &self.resources)
    }
}

#[test]
#[ignore = "needs a corpus folder in JSON_SOFAR_CORPUS"]
fn the_promises_hold_on_a_corpus() {
    let folder = std::env::var_os("JSON_SOFAR_CORPUS").expect("JSON_SOFAR_CORPUS names a folder");
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut cutoffs = 0;
    for path in paths.filter(|path| path.extension().is_some_and(|extension| extension == "jsonl")) {
        let tally = judge_lines(&fs::read_to_string(&path).unwrap());
        println!(
            "{}: {} cutoffs, {} without completion",
            path.display(),
            tally.cutoffs,
            tally.without_completion.len()
        );
        if tally.cutoffs > 0 {
            // A test suite is contrived, so more of its cutoffs may go without a completion.
            let is_suite = path.file_name().is_some_and(|name| name.to_string_lossy().contains("suite"));
            tally.assert_gave_up_on_at_most(if is_suite { 0.02 } else { 0.001 });
        }
        cutoffs += tally.cutoffs;
    }
    assert!(cutoffs > 0, "the folder holds no schema with a valid document");
}

fn judge_lines(lines: &str) -> Tally {
    let mut tally = Tally::default();
    let groups = lines.lines().map(|line| serde_json::from_str::<Group>(line).unwrap());
    for (trial, seed) in groups.filter_map(Group::into_trial).zip(0..) {
        for document in trial.documents(seed) {
            trial.check_verdict(&document, seed);
            trial.check_alarm(&document);
            check_rule(&trial, &document);
        }
        tally.add(&trial, 100, seed);
    }
    tally
}
