//! Generated schemas as rules: never decided the wrong way.

#![no_main]

use json_sofar_fuzz::dice::Dice;
use json_sofar_fuzz::rules::check_rule;
use json_sofar_fuzz::schemas::Keywords;
use json_sofar_fuzz::trial::Trial;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let dice = &mut Dice(bytes);
    let seed = dice.seed();
    let trial = Trial::generate(dice, Keywords::All);
    trial.documents(seed).for_each(|document| check_rule(&trial, &document));
});
