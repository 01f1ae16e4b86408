//! Each feature at a usual size and at ten times that. A ratio near 1 is linear, and one near 10 is quadratic.
//!
//! With `JSON_SOFAR_CORPUS` set to a folder that holds `real-schemas.jsonl`, its schemas are timed too.

mod support;

use std::hint::black_box;
use std::path::Path;

use fastrand::Rng;
use json_sofar::{Event, Parser, Schema};
use jsonschema::json::JsonText;
use serde_json::{Map, Value, json};
use support::documents::{self, Readings};
use support::pool::{Document, Pool};
use support::race::Race;
use support::schemas::{self, closed};
use support::text::{identifier, sentence};

/// Makes a pool at a multiple of the usual size.
type Shape = fn(usize) -> Pool;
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
    let shapes: [Shape; 8] =
        [plans, patterns, long_pattern, formats, many_branches, many_keys, many_properties, unique_items];
    for shape in shapes {
        scale(&mut race, "push", shape, push);
        scale(&mut race, "complete", shape, complete_now_and_then);
    }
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

/// Completes after every 64th chunk, which keeps the run short under a keyword that needs the whole open value.
fn complete_now_and_then(schema: &Schema, document: &Document) {
    let mut parser = Parser::new(schema);
    for (index, chunk) in document.chunks().enumerate() {
        parser.push(chunk).unwrap();
        if index % 64 == 63 {
            black_box(parser.complete().unwrap());
        }
    }
}

fn plans(size: usize) -> Pool {
    Pool::generate("tagged-union", schemas::plan(), 16, |rng| documents::plan(rng, 20 * size))
}

fn readings(size: usize) -> Pool {
    Pool::generate("records", schemas::readings(), 4, |rng| documents::readings(rng, 200 * size))
}

fn prose_first(size: usize) -> Pool {
    let mut pool = Pool::generate("prose-first", schemas::verdict(), 16, documents::verdict);
    let mut rng = Rng::with_seed(2);
    for document in &mut pool.documents {
        let prose: String =
            (0..40 * size).map(|index| format!("{} See [{index}] on {{name}}.\n", sentence(&mut rng, 14))).collect();
        *document = Document::new(format!("<think>{prose}</think>{prose}```json\n{}\n```", document.text), &mut rng);
    }
    pool
}

fn list(name: &'static str, schema: Value, count: usize, item: impl Fn(&mut Rng, usize) -> Value) -> Pool {
    Pool::generate(name, schema, 2, |rng| (0..count).map(|index| item(rng, index)).collect::<Value>())
}

fn patterns(size: usize) -> Pool {
    let schema = json!({"type": "array", "items": {"type": "string", "pattern": r"^[a-z]+_[a-z]+-\d{4}$"}});
    list("patterns", schema, 500 * size, |rng, _| format!("{}-{:04}", identifier(rng), rng.u16(..10_000)).into())
}

fn long_pattern(size: usize) -> Pool {
    let schema = closed(json!({"text": {"type": "string", "pattern": r"^[^<>]*\.$"}}));
    Pool::generate("long-pattern", schema, 4, |rng| json!({"text": sentence(rng, 400 * size)}))
}

fn formats(size: usize) -> Pool {
    let item = closed(json!({
        "at": {"type": "string", "format": "date-time"},
        "by": {"type": "string", "format": "email"},
    }));
    list("formats", json!({"type": "array", "items": item}), 200 * size, |rng, _| {
        let at = format!("2024-{:02}-{:02}T{:02}:30:00Z", rng.u8(1..=12), rng.u8(1..=28), rng.u8(..24));
        json!({"at": at, "by": format!("{}@example.org", identifier(rng))})
    })
}

/// The union grows, not the text, and the tag comes last.
fn many_branches(size: usize) -> Pool {
    let branch = |index| closed(json!({"input": {"type": "string"}, "tool": {"const": format!("tool_{index}")}}));
    let schema = json!({"type": "array", "items": {"anyOf": (0..20 * size).map(branch).collect::<Value>()}});
    list(
        "20-branches",
        schema,
        200,
        |rng, _| json!({"input": sentence(rng, 6), "tool": format!("tool_{}", rng.usize(..20 * size))}),
    )
}

fn counters(rng: &mut Rng, count: usize) -> Map<String, Value> {
    (0..count).map(|index| (format!("counter_{index}"), rng.u16(..).into())).collect()
}

fn many_keys(size: usize) -> Pool {
    let schema = json!({"type": "object", "additionalProperties": {"type": "integer"}});
    Pool::generate("10000-keys", schema, 2, |rng| counters(rng, 10_000 * size))
}

fn many_properties(size: usize) -> Pool {
    let names = counters(&mut Rng::with_seed(0), 100 * size).into_iter();
    let schema = closed(names.map(|(name, _)| (name, json!({"type": "integer"}))).collect());
    Pool::generate("100-required", schema, 4, |rng| counters(rng, 100 * size))
}

fn unique_items(size: usize) -> Pool {
    let schema = json!({"type": "array", "items": {"type": "string"}, "uniqueItems": true});
    list("unique-items", schema, 500 * size, |rng, index| format!("{} {index}", identifier(rng)).into())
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
