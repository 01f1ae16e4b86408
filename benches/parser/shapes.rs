//! Documents unlike the usual workloads, each with one trait taken to an extreme.

use fastrand::Rng;
use serde_json::{Map, Value, json};

use crate::support::pool::{Document, Pool};
use crate::support::schemas::closed;
use crate::support::text::{chinese, identifier, pick, sentence};

pub(crate) fn all() -> [Pool; 11] {
    let [text, integer] = [json!({"type": "string"}), json!({"type": "integer", "minimum": 0})];
    let fields =
        |value: &mut dyn FnMut() -> Value| (0..40).map(|index| (format!("field_{index}"), value())).collect::<Value>();
    let choices: Vec<_> = (0..16).map(|index| format!("category_number_{index}")).collect();
    let branch = |index| closed(json!({"id": integer, "label": text, "type": {"const": format!("op{index}")}}));
    let tagged =
        |rng: &mut Rng| json!({"id": rng.u8(..), "label": sentence(rng, 4), "type": format!("op{}", rng.u8(..6))});
    let mut unique =
        list("unique-items", text.clone(), 200, |rng| format!("{} {}", identifier(rng), rng.u64(..)).into());
    unique.schema["uniqueItems"] = true.into();
    [
        flat_verdict(),
        one_string("one-chinese-string", |text| text),
        one_string("escaped-chinese", ascii_only),
        list("one-digit-numbers", json!({"type": "integer", "minimum": 1, "maximum": 5}), 500, |rng| {
            rng.u8(1..=5).into()
        }),
        list("17-digit-numbers", json!({"type": "number"}), 500, |rng| (rng.f64() * 1e3).into()),
        list("40-properties", closed(fields(&mut || integer.clone())), 10, |rng| fields(&mut || rng.u16(..).into())),
        Pool::generate("2000-free-keys", json!({"additionalProperties": integer}), 4, |rng| {
            (0..2_000).map(|_| (format!("k{}", rng.u32(..)), rng.u16(..).into())).collect::<Map<_, _>>()
        }),
        list("16-long-choices", json!({"enum": choices}), 200, |rng| choices[rng.usize(..16)].clone().into()),
        list("6-branches-tag-last", json!({"oneOf": (0..6).map(branch).collect::<Value>()}), 40, tagged),
        unique,
        list("patterns", json!({"type": "string", "pattern": "^[a-z_]+$"}), 200, |rng| identifier(rng).into()),
    ]
}

fn list(name: &'static str, items: Value, count: usize, item: impl Fn(&mut Rng) -> Value) -> Pool {
    let schema = json!({"type": "array", "items": items});
    Pool::generate(name, schema, 16, |rng| (0..count).map(|_| item(rng)).collect::<Value>())
}

/// Four members and little but text, so that setting a parser up is much of the cost.
fn flat_verdict() -> Pool {
    let schema = closed(json!({
        "insight_score": {"type": "number", "minimum": 1, "maximum": 5},
        "quality_issues": {"type": "array", "items": {"type": "string"}},
        "reasoning": {"type": "string"},
        "verdict": {"enum": ["pass", "fail"]},
    }));
    Pool::generate("flat-verdict", schema, 512, |rng| {
        json!({
            "insight_score": f64::from(rng.u8(10..=50)) / 10.0,
            "quality_issues": (0..rng.usize(1..4)).map(|_| sentence(rng, 6)).collect::<Value>(),
            "reasoning": sentence(rng, 20),
            "verdict": pick(rng, &["pass", "fail"]),
        })
    })
}

fn one_string(name: &'static str, respell: fn(String) -> String) -> Pool {
    let schema = closed(json!({"text": {"type": "string"}}));
    let paragraphs = |rng: &mut Rng| (0..20).map(|_| chinese(rng, 135) + "\n").collect::<String>();
    let (mut pool, mut rng) =
        (Pool::generate(name, schema, 32, |rng| json!({"text": paragraphs(rng)})), Rng::with_seed(2));
    pool.documents =
        pool.documents.into_iter().map(|document| Document::new(respell(document.text), &mut rng)).collect();
    pool
}

/// As Python writes JSON by default.
fn ascii_only(text: String) -> String {
    let spell = |unit: u16| if unit < 0x80 { char::from(unit as u8).to_string() } else { format!("\\u{unit:04x}") };
    text.encode_utf16().map(spell).collect()
}
