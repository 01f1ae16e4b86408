//! The judge of the property tests, over the folder that `JSON_SOFAR_CORPUS` names.
//!
//! Each line of a `.jsonl` file there is `{"id", "schema", "tests": [{"valid", "data"}]}`, with `"formats": false` where
//! formats are not asserted and `"resources"` where the schema refers to others. A file with no schema in any line is
//! of another kind. All that is not judged in full is printed, and its share is bounded.

use std::fs;

use json_sofar::{Parser, Schema};
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::support::cutoffs::Tally;
use crate::support::rules::check_rule;
use crate::support::trial::{Trial, read};

#[derive(Deserialize)]
struct Group {
    id: String,
    schema: Value,
    tests: Vec<Instance>,
    formats: Option<bool>,
    #[serde(default)]
    resources: Map<String, Value>,
}

#[derive(Deserialize)]
struct Instance {
    valid: bool,
    data: Value,
}

#[derive(Default)]
struct Findings {
    tally: Tally,
    documents: usize,
    /// The schemas that only their labels could judge.
    without_oracle: Vec<String>,
    /// The documents whose label is not our verdict.
    against_label: Vec<String>,
}

impl Group {
    /// `None` where `jsonschema` is no oracle: it refuses the schema, or ignores a `nullable` that we honour.
    fn trial(&self) -> Option<Trial> {
        (self.schema.get("$schema").is_some() || !self.schema.to_string().contains("\"nullable\":true"))
            .then_some(())?;
        let values = self.tests.iter().map(|instance| instance.data.clone()).collect();
        Trial::with_options(self.schema.clone(), values, self.formats.unwrap_or(true), &self.resources)
    }

    fn judge(&self, seed: u64, findings: &mut Findings) {
        let options = Schema::options().formats(self.formats.unwrap_or(true));
        let schema = self
            .resources
            .iter()
            .fold(options, |options, (uri, it)| options.resource(uri, it.clone()))
            .build(&self.schema);
        for (index, Instance { valid, data }) in self.tests.iter().enumerate() {
            let holds =
                schema.as_ref().map(|schema| read(&mut Parser::strict(schema), &[data.to_string().as_bytes()]).is_ok());
            findings.against_label.extend((holds != Ok(*valid)).then(|| format!("{} #{index}: {holds:?}", self.id)));
            findings.documents += 1;
        }
        let Some(trial) = self.trial() else { return findings.without_oracle.push(self.id.clone()) };
        for document in trial.documents(seed) {
            trial.check_verdict(&document, seed);
            trial.check_alarm(&document);
            check_rule(&trial, &document);
        }
        findings.tally.add(&trial, 100, seed);
    }
}

#[test]
#[ignore = "needs a corpus folder in JSON_SOFAR_CORPUS"]
fn the_promises_hold_on_a_corpus() {
    let folder = std::env::var_os("JSON_SOFAR_CORPUS").expect("JSON_SOFAR_CORPUS names a folder");
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut judged = 0;
    for path in paths.filter(|path| path.extension().is_some_and(|extension| extension == "jsonl")) {
        let lines: Vec<Value> = fs::read_to_string(&path).unwrap().lines().map(|line| line.parse().unwrap()).collect();
        if lines.iter().all(|line| line.get("schema").is_none()) {
            println!("{}: no schemas", path.display());
            continue;
        }
        let mut findings = Findings::default();
        lines.iter().zip(0..).for_each(|(line, seed)| Group::deserialize(line).unwrap().judge(seed, &mut findings));
        let Findings { tally, documents, without_oracle, against_label } = findings;
        println!(
            "{}: {documents} documents, {} cutoffs, {} without completion",
            path.display(),
            tally.cutoffs,
            tally.without_completion.len()
        );
        println!("  judged by their labels alone: {without_oracle:?}\n  against their labels: {against_label:?}");

        // A test suite is contrived, so more of its cutoffs may go without a completion. Its labels are the standard,
        // while those of real schemas come from other validators, which differ on some formats.
        let is_suite = path.file_name().is_some_and(|name| name.to_string_lossy().contains("suite"));
        tally.assert_gave_up_on_at_most(if is_suite { 0.02 } else { 0.001 });
        assert!(
            against_label.len() <= if is_suite { 0 } else { documents / 1_000 },
            "too many verdicts differ from their labels"
        );
        assert!(without_oracle.len() <= lines.len() / 100, "too many schemas have no oracle");
        judged += documents;
    }
    assert!(judged > 0, "the folder holds no schema with a document");
}
