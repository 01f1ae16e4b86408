//! Random scripts.

use fastrand::Rng;
use serde_json::{Value, json};

use super::{Script, Step};

impl Script {
    /// Maybe reasoning, then JSON content or up to four calls whose pieces interleave. All of its JSON is whole.
    pub fn random(rng: &mut Rng) -> Self {
        let mut steps = Vec::new();
        if rng.bool() {
            steps.extend(split(r#"A draft: {"wrong": true}"#, rng).into_iter().map(Step::Reasoning));
        }
        let calls = rng.usize(0..=4).saturating_sub(rng.usize(0..=1));
        let content = if calls == 0 { object(rng, 2).to_string() } else { "On it.".repeat(rng.usize(0..2)) };
        steps.extend(split(&content, rng).into_iter().map(Step::Content));

        let mut open: Vec<(usize, std::vec::IntoIter<String>)> = Vec::new();
        let mut begun = 0;
        while begun < calls || !open.is_empty() {
            if begun < calls && (open.is_empty() || rng.u8(0..6) == 0) {
                steps.push(Step::Begin(begun));
                open.push((begun, split(&object(rng, 2).to_string(), rng).into_iter()));
                begun += 1;
                continue;
            }
            let turn = if rng.u8(0..3) == 0 { rng.usize(..open.len()) } else { 0 };
            match open[turn].1.next() {
                Some(piece) => steps.push(Step::Arguments(open[turn].0, piece)),
                None => _ = open.remove(turn),
            }
        }
        Self { steps, stops_for_length: false }
    }
}

fn split(text: &str, rng: &mut Rng) -> Vec<String> {
    let mut characters = text.chars();
    let piece =
        || Some(characters.by_ref().take(rng.usize(1..12)).collect::<String>()).filter(|piece| !piece.is_empty());
    std::iter::from_fn(piece).collect()
}

fn object(rng: &mut Rng, depth: usize) -> Value {
    Value::Object((0..rng.usize(0..5)).map(|number| (format!("k{number}"), value(rng, depth))).collect())
}

fn value(rng: &mut Rng, depth: usize) -> Value {
    const WORDS: [&str; 10] = ["plain ", "\"", "\\", "\n\n", "}", "data: ", "é", "漢", "😀", "\u{1}"];
    match rng.u8(0..if depth == 0 { 4 } else { 6 }) {
        0 => json!(rng.i32(-500..500)),
        1 => json!(rng.bool().then_some(true)),
        2 | 3 => json!((0..rng.usize(0..8)).map(|_| WORDS[rng.usize(..WORDS.len())]).collect::<String>()),
        4 => Value::Array((0..rng.usize(0..4)).map(|_| value(rng, depth - 1)).collect()),
        _ => object(rng, depth - 1),
    }
}
