//! Strict reading against `serde_json`, on raw bytes and on damaged documents.

#![no_main]

use json_sofar_fuzz::dice::Dice;
use json_sofar_fuzz::document::Document;
use json_sofar_fuzz::model_text::damage;
use json_sofar_fuzz::syntax::check_syntax;
use json_sofar_fuzz::values;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let dice = &mut Dice(bytes);
    let seed = dice.seed();
    check_syntax(dice.0, seed);
    let mut text = Document::strict(&values::value(dice, 3), seed).text.into_bytes();
    damage(dice, &mut text);
    check_syntax(&text, seed);
});
