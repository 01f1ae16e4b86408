//! Any chunking against one push, in every mode and with events; and what is finished stays so.

#![no_main]

use json_sofar_fuzz::dice::Dice;
use json_sofar_fuzz::model_text::reply;
use json_sofar_fuzz::schemas::Keywords;
use json_sofar_fuzz::streaming::{any_parser, check_chunking, check_finality, check_nothing_invalid};
use json_sofar_fuzz::trial::Trial;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let dice = &mut Dice(bytes);
    let (is_raw, seed) = (dice.one_in(3), dice.seed());
    let trial = Trial::generate(dice, Keywords::All).with_few_steps();
    let (parser, rule) = any_parser(dice, &trial);
    let text = if is_raw { dice.0.to_vec() } else { reply(dice, &trial.values) };
    check_chunking(&parser, rule, &text, seed, &trial.source);
    check_finality(parser, &text, seed, &trial.source);
    check_nothing_invalid(&trial, &text, seed);
});
