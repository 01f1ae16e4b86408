//! Strict reading against `serde_json`.

use json_sofar::{ErrorKind, Parser, Schema};
use serde_json::Value;

use super::dice::chunks;
use super::trial::read;
use super::values::{children, same};

/// Both accept `text` with the same value, in either mode, or both refuse it.
pub fn check_syntax(text: &[u8], seed: u64) {
    let chunks = chunks(text, 40, seed);
    let place = || format!("text: b\"{}\"", text.escape_ascii());
    match (read(&mut Parser::strict(&Schema::any()), &chunks), serde_json::from_slice::<Value>(text)) {
        (Ok(ours), Ok(theirs)) => {
            assert!(same(&ours, &theirs), "got {ours}, not {theirs}\n{}", place());
            assert_eq!(read(&mut Parser::new(&Schema::any()), &chunks), Ok(ours), "{}", place());
        }
        (Err(_), Err(_)) => {}
        // `serde_json` stops at 128 levels.
        (Ok(ours), Err(error)) => assert!(depth(&ours) >= 128, "accepted, against: {error}\n{}", place()),
        // `serde_json` has none of our limits, and lets the last of two keys win.
        (Err(error), Ok(theirs)) => {
            let limited = matches!(error.kind(), ErrorKind::Limit | ErrorKind::Looping);
            assert!(limited || repeats_a_key(text, &theirs) || overflows(&theirs), "{error}\n{}", place());
        }
    }
}

fn depth(value: &Value) -> usize {
    let inner = children(value).into_iter().map(|(_, child)| depth(child)).max().unwrap_or(0);
    inner + usize::from(value.is_array() || value.is_object())
}

/// With `arbitrary_precision` on, `serde_json` takes a number beyond `f64`.
fn overflows(value: &Value) -> bool {
    (value.is_number() && value.as_f64().is_none()) || children(value).into_iter().any(|(_, child)| overflows(child))
}

/// Whether valid JSON has more keys than its value has kept.
fn repeats_a_key(text: &[u8], value: &Value) -> bool {
    fn colons_outside_strings(text: &[u8]) -> usize {
        let (mut bytes, mut in_string, mut colons) = (text.iter(), false, 0);
        while let Some(byte) = bytes.next() {
            match byte {
                b'\\' => _ = bytes.next(),
                b'"' => in_string = !in_string,
                b':' if !in_string => colons += 1,
                _ => {}
            }
        }
        colons
    }
    colons_outside_strings(text) > colons_outside_strings(value.to_string().as_bytes())
}
