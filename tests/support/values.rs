//! JSON values from a small vocabulary, so that keys, enums and bounds often meet.

use serde_json::Value;

use super::dice::Dice;

pub const KEYS: [&str; 9] = ["a", "b", "ab", "kind", "n_1", "score", "é😀", "x/y~", ""];

#[rustfmt::skip]
const STRINGS: [&str; 20] = [
    "", "a", "ab", "abc", "b", "pass", "passed", "fail", "12", "true",
    "2024-02-29", "first.last@example.org", "192.0.2.1", "123e4567-e89b-42d3-a456-426614174000",
    "标题é😀", "say \"no\"\n\tor C:\\new", "\u{0}\u{7f}\u{2028}", "{\"a\": [1,]} // it's",
    "</think>\n```", "A sentence that is long enough to fill a vector register or two, and then some.",
];

#[rustfmt::skip]
const NUMBERS: [&str; 18] = [
    "0", "1", "2", "3", "4", "12", "42", "120", "-1", "-30",
    "0.5", "4.25", "-2.5", "1.0", "2.5e-7", "1e21", "9007199254740993", "18446744073709551615",
];

pub fn value(dice: &mut Dice, depth: usize) -> Value {
    match dice.below(if depth == 0 { 8 } else { 14 }) {
        0 => Value::Null,
        1 => dice.one_in(2).into(),
        2..5 => number(dice),
        5..8 => dice.pick(&STRINGS).into(),
        _ => container(dice, depth - 1),
    }
}

/// An object or an array, with `depth` more levels inside it at most.
pub fn container(dice: &mut Dice, depth: usize) -> Value {
    let count = dice.below(5);
    if dice.one_in(3) {
        (0..count).map(|_| value(dice, depth)).collect()
    } else {
        (0..count).map(|_| (dice.pick(&KEYS), value(dice, depth))).collect()
    }
}

pub fn number(dice: &mut Dice) -> Value {
    dice.pick(&NUMBERS).parse().expect("a JSON number")
}

/// `original` with one part added, removed or changed.
pub fn near(dice: &mut Dice, original: &Value) -> Value {
    let mut changed = original.clone();
    match (&mut changed, dice.below(6)) {
        (Value::Object(members), 0) => _ = members.insert(dice.pick(&KEYS).into(), value(dice, 1)),
        (Value::Object(members), how @ 1..5) if !members.is_empty() => {
            let key = members.keys().nth(dice.below(members.len())).expect("a key").clone();
            match how {
                1 => _ = members.remove(&key),
                _ => members[&key] = near(dice, &members[&key]),
            }
        }
        (Value::Array(items), 0) => items.push(value(dice, 1)),
        (Value::Array(items), how @ 1..5) if !items.is_empty() => {
            let index = dice.below(items.len());
            match how {
                1 => _ = items.remove(index),
                2 => items.push(items[index].clone()),
                _ => items[index] = near(dice, &items[index]),
            }
        }
        (Value::String(text), 0 | 1) => text.push(dice.pick(&['b', '1', 'é'])),
        (Value::String(text), 2 | 3) => _ = text.pop(),
        (Value::Number(_), 0..4) => return number(dice),
        _ => return value(dice, 1),
    }
    changed
}

/// The members or items of `value`, by JSON Pointer token.
pub fn children(value: &Value) -> Vec<(String, &Value)> {
    match value {
        Value::Object(members) => members.iter().map(|(key, child)| (token(key), child)).collect(),
        Value::Array(items) => items.iter().enumerate().map(|(index, child)| (index.to_string(), child)).collect(),
        _ => Vec::new(),
    }
}

pub fn token(key: &str) -> String {
    key.replace('~', "~0").replace('/', "~1")
}

/// Equality under which `1` and `1.0` are one number.
pub fn same(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Number(x), Value::Number(y)) => match (x.as_i128(), y.as_i128()) {
            (Some(x), Some(y)) => x == y,
            _ => x.as_f64() == y.as_f64(),
        },
        (Value::Array(x), Value::Array(y)) => x.len() == y.len() && x.iter().zip(y).all(|(x, y)| same(x, y)),
        (Value::Object(x), Value::Object(y)) => {
            x.len() == y.len() && x.iter().all(|(key, x)| y.get(key).is_some_and(|y| same(x, y)))
        }
        _ => a == b,
    }
}
