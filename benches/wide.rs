//! Each feature at a usual size and at ten times that. A ratio near 1 is linear, and one near 10 is quadratic.
//!
//! With `JSON_SOFAR_CORPUS` set to a folder that holds `real-schemas.jsonl`, its schemas are timed too.

mod support;

use std::hint::black_box;
use std::path::Path;

use json_sofar::{Event, Parser, Schema};
use jsonschema::json::JsonText;
use serde_json::Value;
use support::documents::Readings;
use support::pool::{self, Document};
use support::race::Race;
use support::scaled::{BY_SCHEMA, BY_TEXT, Shape, patterns, plans, prose_first, readings};
use support::schemas;

type Job = fn(&Schema, &Document);

fn main() {
    let mut race = Race::from_args();
    let jobs: [(&str, Shape, Job); 3] =
        [("events", plans, events), ("deserialize", readings, deserialize), ("to_value", readings, to_value)];
    for (name, shape, job) in jobs {
        scale(&mut race, name, shape, job);
    }
    let rule = Schema::new(&schemas::plan()).unwrap();
    scale(&mut race, "rule", plans, |schema, document| decide(schema, &rule, document));
    scale(&mut race, "push", prose_first, push);
    for shape in BY_TEXT.into_iter().chain(BY_SCHEMA) {
        scale(&mut race, "push", shape, push);
        scale(&mut race, "complete", shape, complete);
    }
    threads(&mut race);
    if let Some(folder) = std::env::var_os("JSON_SOFAR_CORPUS") {
        corpus(&mut race, Path::new(&folder));
    }
    race.finish();
}

fn scale(race: &mut Race, job_name: &str, shape: Shape, job: impl Fn(&Schema, &Document)) {
    let pools = [("usual", shape(1)), ("tenfold", shape(10))];
    let case = format!("{job_name}/{}", pools[0].1.name);
    let [usual, tenfold] = pools.map(|(size, pool)| {
        let schema = Schema::new(&pool.schema).unwrap();
        race.time(&case, size, pool.chunks(), || pool.documents.iter().for_each(|document| job(&schema, document)))
    });
    race.compare("ns a chunk: usual size, ten times that", &case, usual, tenfold);
}

fn read(schema: &Schema, document: &Document) -> Parser {
    let mut parser = Parser::new(schema);
    document.chunks().for_each(|chunk| parser.push(chunk).unwrap());
    parser.finish().unwrap();
    parser
}

fn push(schema: &Schema, document: &Document) {
    black_box(read(schema, document));
}

fn deserialize(schema: &Schema, document: &Document) {
    black_box(read(schema, document).value().unwrap().deserialize::<Readings>().unwrap());
}

fn to_value(schema: &Schema, document: &Document) {
    black_box(read(schema, document).value().unwrap().to_value());
}

fn events(schema: &Schema, document: &Document) {
    let mut parser = Parser::new(schema);
    let mut on_event = |event: Event<'_>| _ = black_box(event.path().matches("/steps/*/action"));
    document.chunks().for_each(|chunk| parser.push_with(chunk, &mut on_event).unwrap());
}

fn decide(schema: &Schema, rule: &Schema, document: &Document) {
    let mut parser = Parser::new(schema);
    let rule = parser.rule(rule);
    for chunk in document.chunks() {
        parser.push(chunk).unwrap();
        black_box(parser.decision(rule));
    }
}

fn complete(schema: &Schema, document: &Document) {
    let mut parser = Parser::new(schema);
    for chunk in document.chunks() {
        parser.push(chunk).unwrap();
        black_box(parser.complete().unwrap().view());
    }
}

/// Every core does the same work at once, with a schema each and then with one that they share.
fn threads(race: &mut Race) {
    let count = std::thread::available_parallelism().map_or(2, usize::from);
    let whole: Job = |schema, document| Parser::new(schema).push(&document.text).unwrap();
    for (name, pool, job) in [("one-push", pool::verdicts(), whole), ("complete", patterns(1), complete)] {
        let (case, compile) = (format!("threads/{name}/{}", pool.name), |_| Schema::new(&pool.schema).unwrap());
        let [own, shared] =
            [("own", (0..count).map(compile).collect()), ("shared", vec![compile(0); count])].map(|(kind, schemas)| {
                let work =
                    |schema| (0..20).for_each(|_| pool.documents.iter().for_each(|document| job(schema, document)));
                race.time(&case, kind, 20 * pool.chunks(), || {
                    std::thread::scope(|scope| schemas.iter().for_each(|schema| _ = scope.spawn(move || work(schema))));
                })
            });
        race.compare("ns a chunk on each core: a schema each, one shared", &case, own, shared);
    }
}

/// Real schemas with their valid documents, against `jsonschema`.
fn corpus(race: &mut Race, folder: &Path) {
    let lines = std::fs::read_to_string(folder.join("real-schemas.jsonl")).unwrap();
    let options = jsonschema::options().offline().should_validate_formats(true);
    let for_text = jsonschema::options_for::<JsonText>().offline().should_validate_formats(true);
    let (mut sources, mut cases) = (Vec::new(), Vec::new());
    for line in lines.lines().step_by(8) {
        let group: Value = serde_json::from_str(line).unwrap();
        let Ok(validator) = options.build(&group["schema"]) else { continue };
        let values = group["tests"].as_array().unwrap().iter().map(|test| &test["data"]);
        let texts: Vec<_> = values.filter(|value| validator.is_valid(value)).map(Value::to_string).collect();
        let in_place = for_text.build(&group["schema"]).unwrap();
        cases.push((Schema::new(&group["schema"]).unwrap(), (validator, in_place), texts));
        sources.push(group["schema"].clone());
    }
    let title = "real schemas, ns a schema: json-sofar, jsonschema";
    let ours = race.time("corpus/compile", "json-sofar", sources.len(), || {
        sources.iter().for_each(|source| drop(black_box(Schema::new(source))));
    });
    let peer = race.time("corpus/compile", "jsonschema", sources.len(), || {
        sources.iter().for_each(|source| drop(black_box(options.build(source))));
    });
    race.compare(title, "compile", ours, peer);
    let texts = || cases.iter().flat_map(|(ours, peer, texts)| texts.iter().map(move |text| (ours, peer, text)));
    let ours = race.time("corpus/check", "json-sofar", cases.len(), || {
        for (schema, _, text) in texts() {
            let mut parser = Parser::strict(schema);
            assert!(parser.push(text).is_ok() && parser.finish().is_ok());
        }
    });
    let peer = race.time("corpus/check", "serde_json", cases.len(), || {
        assert!(texts().all(|(_, (validator, _), text)| validator.is_valid(&serde_json::from_str(text).unwrap())));
    });
    race.compare(title, "its documents, on serde_json", ours, peer);
    let peer = race.time("corpus/check", "JsonText", cases.len(), || {
        assert!(
            texts()
                .all(|(_, (_, validator), text)| validator.is_valid(JsonText::parse(text.as_bytes()).unwrap().root()))
        );
    });
    race.compare(title, "its documents, on JsonText", ours, peer);
}
