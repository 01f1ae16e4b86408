//! The documents of each workload. They are structs so that keys come in the order a model would write them.

use fastrand::Rng;
use serde::{Deserialize, Serialize};

use super::text::{chinese, code, identifier, pick, sentence, word};

#[derive(Serialize, Deserialize)]
pub struct Verdict {
    insight_score: f64,
    quality_issues: Vec<Issue>,
    summary: String,
    verdict: String,
}

#[derive(Serialize, Deserialize)]
struct Issue {
    r#type: String,
    severity: String,
    detail: String,
}

pub fn verdict(rng: &mut Rng) -> Verdict {
    let issue = |rng: &mut Rng| Issue {
        r#type: pick(rng, &["factual_error", "missing_context", "unclear_wording", "unsupported_claim"]).into(),
        severity: pick(rng, &["low", "medium", "high"]).into(),
        detail: sentence(rng, 6),
    };
    Verdict {
        insight_score: f64::from(rng.u8(..=50)) / 10.0,
        quality_issues: (0..rng.usize(1..=2)).map(|_| issue(rng)).collect(),
        summary: sentence(rng, 7),
        verdict: pick(rng, &["pass", "fail"]).into(),
    }
}

#[derive(Serialize)]
pub struct Plan {
    goal: String,
    dry_run: bool,
    steps: Vec<Step>,
}

#[derive(Serialize)]
struct Step {
    id: usize,
    action: Action,
    depends_on: Vec<usize>,
    note: Option<String>,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum Action {
    Search { query: String, limit: u8, filters: Vec<Filter> },
    Edit { path: String, range: Lines, replacement: String },
    Run { command: Vec<&'static str>, timeout_seconds: f64 },
    Ask { question: String },
}

#[derive(Serialize)]
struct Filter {
    field: String,
    operator: &'static str,
    value: u16,
}

#[derive(Serialize)]
struct Lines {
    start: u16,
    end: u16,
}

pub fn plan(rng: &mut Rng, steps: usize) -> Plan {
    let step = |rng: &mut Rng, id| Step {
        id,
        action: action(rng),
        depends_on: (0..rng.usize(..3)).map(|_| rng.usize(..=id)).collect(),
        note: rng.bool().then(|| sentence(rng, 4)),
    };
    Plan { goal: sentence(rng, 12), dry_run: rng.bool(), steps: (0..steps).map(|id| step(rng, id)).collect() }
}

fn action(rng: &mut Rng) -> Action {
    let filter =
        |rng: &mut Rng| Filter { field: identifier(rng), operator: pick(rng, &["eq", "lt", "gt"]), value: rng.u16(..) };
    match rng.u8(..4) {
        0 => Action::Search {
            query: sentence(rng, 4),
            limit: rng.u8(1..=100),
            filters: (0..rng.usize(..3)).map(|_| filter(rng)).collect(),
        },
        1 => Action::Edit {
            path: format!("src/{}.rs", identifier(rng)),
            range: Lines { start: rng.u16(1..400), end: rng.u16(400..900) },
            replacement: code(rng, 10),
        },
        2 => Action::Run {
            command: (0..rng.usize(1..5)).map(|_| word(rng)).collect(),
            timeout_seconds: f64::from(rng.u8(1..)) / 2.0,
        },
        _ => Action::Ask { question: sentence(rng, 8) },
    }
}

#[derive(Serialize)]
pub struct SourceFile {
    path: String,
    language: &'static str,
    content: String,
    overwrite: bool,
}

pub fn source_file(rng: &mut Rng, bytes: usize) -> SourceFile {
    let path = format!("src/{}.rs", identifier(rng));
    SourceFile { path, language: "rust", content: code(rng, bytes), overwrite: rng.bool() }
}

#[derive(Serialize, Deserialize)]
pub struct Readings {
    records: Vec<Reading>,
}

#[derive(Serialize, Deserialize)]
struct Reading {
    id: u32,
    station: String,
    latitude: f64,
    longitude: f64,
    samples: Vec<f64>,
    count: u16,
    checked: bool,
}

pub fn readings(rng: &mut Rng, count: usize) -> Readings {
    let reading = |rng: &mut Rng| Reading {
        id: rng.u32(1..10_000_000),
        station: identifier(rng),
        latitude: f64::from(rng.i32(-9_000_000..9_000_000)) / 1e5,
        longitude: f64::from(rng.i32(-18_000_000..18_000_000)) / 1e5,
        samples: (0..rng.usize(1..7)).map(|_| f64::from(rng.i32(-5_000..50_000)) / 100.0).collect(),
        count: rng.u16(..2_000),
        checked: rng.bool(),
    };
    Readings { records: (0..count).map(|_| reading(rng)).collect() }
}

#[derive(Serialize)]
pub struct Article {
    title: String,
    sections: Vec<Section>,
    keywords: Vec<String>,
}

#[derive(Serialize)]
struct Section {
    heading: String,
    body: String,
}

pub fn article(rng: &mut Rng, sections: usize) -> Article {
    Article {
        title: chinese(rng, 14),
        sections: (0..sections).map(|_| Section { heading: chinese(rng, 8), body: chinese(rng, 195) }).collect(),
        keywords: (0..5).map(|_| chinese(rng, 4)).collect(),
    }
}
