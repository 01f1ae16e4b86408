//! The parser against its peers, in one run.
//!
//! Each peer does less than we do: `actson` and `jiter` check no schema and `actson` keeps no value, `JsonText`
//! cannot stream, and what `jiter` gives at a cutoff need not be valid.

#[path = "parser/shapes.rs"]
mod shapes;
mod support;

use std::hint::black_box;

use actson::feeder::PushJsonFeeder;
use actson::{JsonEvent, JsonParser};
use jiter::{JsonValue, PartialMode};
use json_sofar::{Parser, Schema};
use jsonschema::json::JsonText;
use serde_json::Value;
use support::pool::{Document, Pool, workloads};
use support::race::Race;

/// The bytes that `jiter` re-reads in one round. Every cutoff of a megabyte would take it minutes.
const REREAD_BYTES: usize = 8 << 20;

fn main() {
    let mut race = Race::from_args();
    for pool in workloads() {
        let schema = Schema::new(&pool.schema).unwrap();
        push_and_view(&mut race, "", &pool, &schema);
        complete_after_every_chunk(&mut race, &pool, &schema);
        whole_text(&mut race, "", &pool, &schema);
        compile(&mut race, &pool);
    }
    for pool in shapes::all() {
        let schema = Schema::new(&pool.schema).unwrap();
        push_and_view(&mut race, "other shapes, ", &pool, &schema);
        whole_text(&mut race, "other shapes, ", &pool, &schema);
    }
    race.finish();
}

fn push_and_view(race: &mut Race, table: &str, pool: &Pool, schema: &Schema) {
    let group = format!("push/{}", pool.name);
    let ours = race.time(&group, "json-sofar", pool.chunks(), || {
        for document in &pool.documents {
            let mut parser = Parser::new(schema);
            for chunk in document.chunks() {
                parser.push(chunk).unwrap();
                black_box(parser.view());
            }
            black_box(parser.finish().unwrap());
        }
    });
    let peer = race.time(&group, "actson", pool.chunks(), || pool.documents.iter().for_each(actson_events));
    race.compare(&format!("{table}push and view, ns a chunk: json-sofar, actson"), pool.name, ours, peer);
}

fn actson_events(document: &Document) {
    let mut parser = JsonParser::new(PushJsonFeeder::new());
    for chunk in document.chunks() {
        parser.feeder.push_bytes(chunk);
        while black_box(parser.next_event().unwrap()) != Some(JsonEvent::NeedMoreInput) {}
    }
    parser.feeder.done();
    while black_box(parser.next_event().unwrap()).is_some() {}
}

fn complete_after_every_chunk(race: &mut Race, pool: &Pool, schema: &Schema) {
    let group = format!("complete/{}", pool.name);
    let ours = race.time(&group, "json-sofar", pool.chunks(), || {
        for document in &pool.documents {
            let mut parser = Parser::new(schema);
            for chunk in document.chunks() {
                parser.push(chunk).unwrap();
                black_box(parser.complete().unwrap().view());
            }
        }
    });
    let prefixes = evenly_spaced_prefixes(pool);
    let peer = race.time(&group, "jiter", prefixes.len(), || {
        for prefix in &prefixes {
            black_box(JsonValue::parse_with_config(prefix, false, PartialMode::TrailingStrings).ok());
        }
    });
    race.compare("push, complete and view, ns a chunk: json-sofar, jiter", pool.name, ours, peer);
}

/// Cutoffs from the middle of equal stretches, so that their mean cost is that of all cutoffs.
fn evenly_spaced_prefixes(pool: &Pool) -> Vec<&[u8]> {
    let all: Vec<_> = pool.documents.iter().flat_map(Document::prefixes).collect();
    let stride = all.iter().map(|prefix| prefix.len()).sum::<usize>().div_ceil(REREAD_BYTES);
    all.into_iter().skip(stride / 2).step_by(stride).collect()
}

fn whole_text(race: &mut Race, table: &str, pool: &Pool, schema: &Schema) {
    let group = format!("whole/{}", pool.name);
    let mut time = |name, is_valid: &dyn Fn(&[u8]) -> bool| {
        race.time(&group, name, pool.documents.len(), || {
            assert!(pool.documents.iter().all(|document| is_valid(black_box(document.text.as_bytes()))));
        })
    };
    let ours = time("json-sofar", &|text| {
        let mut parser = Parser::new(schema);
        parser.push(text).is_ok() && black_box(parser.finish()).is_ok()
    });
    let validator = jsonschema::options_for::<JsonText>().build(&pool.schema).unwrap();
    let in_place = time("JsonText", &|text| validator.is_valid(JsonText::parse(text).unwrap().root()));
    let validator = jsonschema::validator_for(&pool.schema).unwrap();
    let by_tree = time("serde_json", &|text| validator.is_valid(&serde_json::from_slice::<Value>(text).unwrap()));
    let faster = in_place.into_iter().chain(by_tree).reduce(f64::min);
    let title = "one push, ns a document: json-sofar, the faster of jsonschema on JsonText and on serde_json";
    race.compare(&format!("{table}{title}"), pool.name, ours, faster);
}

fn compile(race: &mut Race, pool: &Pool) {
    let group = format!("compile/{}", pool.name);
    let ours = race.time(&group, "json-sofar", 1, || drop(black_box(Schema::new(&pool.schema).unwrap())));
    let peer = race.time(&group, "jsonschema", 1, || drop(black_box(jsonschema::validator_for(&pool.schema).unwrap())));
    race.compare("compile, ns a schema: json-sofar, jsonschema", pool.name, ours, peer);
}
