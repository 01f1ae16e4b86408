//! Valid documents with slips and wrong forms put in, read with coercion on.

#![no_main]

use json_sofar_fuzz::dice::Dice;
use json_sofar_fuzz::slips::{check_any_schema, check_one_reading};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let dice = &mut Dice(bytes);
    if dice.one_in(3) { check_one_reading(dice) } else { check_any_schema(dice) }
});
