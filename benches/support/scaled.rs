//! Workloads that can be made at any multiple of their usual size.

use fastrand::Rng;
use serde_json::{Map, Value, json};

use super::documents;
use super::pool::{Document, Pool};
use super::schemas::{self, closed};
use super::text::{identifier, sentence};

/// Makes a pool at a multiple of the usual size.
pub type Shape = fn(usize) -> Pool;

/// The text grows, so a chunk should cost the same.
pub const BY_TEXT: [Shape; 10] =
    [plans, readings, patterns, long_pattern, long_uri, formats, many_keys, unique_items, unique_objects, long_string];

/// The schema grows, so a chunk may cost in proportion.
pub const BY_SCHEMA: [Shape; 4] =
    [|size| union("anyOf", size), |size| union("oneOf", size), many_properties, min_properties];

fn long_string(size: usize) -> Pool {
    Pool::generate("source", schemas::source_file(), 4, |rng| documents::source_file(rng, 6_000 * size))
}

pub fn plans(size: usize) -> Pool {
    Pool::generate("tagged-union", schemas::plan(), 16, |rng| documents::plan(rng, 20 * size))
}

pub fn readings(size: usize) -> Pool {
    Pool::generate("records", schemas::readings(), 4, |rng| documents::readings(rng, 200 * size))
}

pub fn prose_first(size: usize) -> Pool {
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

pub fn patterns(size: usize) -> Pool {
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

/// The tag comes last, so every branch is live until then.
fn union(keyword: &'static str, size: usize) -> Pool {
    let branch = |index| closed(json!({"input": {"type": "string"}, "tool": {"const": format!("tool_{index}")}}));
    let schema = json!({"type": "array", "items": {keyword: (0..20 * size).map(branch).collect::<Value>()}});
    list(
        keyword,
        schema,
        50,
        |rng, _| json!({"input": sentence(rng, 6), "tool": format!("tool_{}", rng.usize(..20 * size))}),
    )
}

fn long_uri(size: usize) -> Pool {
    let schema = closed(json!({"link": {"type": "string", "format": "uri"}}));
    let path = |rng: &mut Rng| (0..100 * size).map(|_| identifier(rng) + "%20/").collect::<String>();
    Pool::generate("long-uri", schema, 4, |rng| json!({"link": format!("https://example.com/{}", path(rng))}))
}

fn unique_objects(size: usize) -> Pool {
    let item = closed(json!({"name": {"type": "string"}, "rank": {"type": "integer"}}));
    let schema = json!({"type": "array", "items": item, "uniqueItems": true});
    list(
        "unique-objects",
        schema,
        200 * size,
        |rng, index| json!({"name": format!("item {index}"), "rank": rng.u8(..)}),
    )
}

fn min_properties(size: usize) -> Pool {
    let schema = json!({"type": "object", "minProperties": 20 * size, "additionalProperties": {"type": "integer"}});
    Pool::generate("minProperties", schema, 4, |rng| counters(rng, 20 * size))
}

fn counters(rng: &mut Rng, count: usize) -> Map<String, Value> {
    (0..count).map(|index| (format!("counter_{index}"), rng.u16(..).into())).collect()
}

fn many_keys(size: usize) -> Pool {
    let schema = json!({"type": "object", "additionalProperties": {"type": "integer"}});
    Pool::generate("many-keys", schema, 2, |rng| counters(rng, 2_000 * size))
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
