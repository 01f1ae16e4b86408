//! The parser's fast paths against the general way.

#![no_main]

use std::sync::LazyLock;

use json_sofar::{Parser, Schema};
use json_sofar_fuzz::dice::Dice;
use json_sofar_fuzz::model_text::{damage, reply};
use json_sofar_fuzz::records::records;
use json_sofar_fuzz::schemas::Keywords;
use json_sofar_fuzz::shortcuts::{check_shortcuts, token_schemas, tokens};
use json_sofar_fuzz::streaming::any_mode;
use json_sofar_fuzz::trial::Trial;
use serde_json::Value;

static SCHEMAS: LazyLock<[(Schema, Value); 5]> =
    LazyLock::new(|| token_schemas().map(|source| (Schema::new(&source).unwrap(), source)));

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let dice = &mut Dice(bytes);
    let seed = dice.seed();
    if dice.one_in(3) {
        let (source, mut text) = records(dice);
        if dice.one_in(4) {
            damage(dice, &mut text);
        }
        check_shortcuts(any_mode(dice, Parser::options()), &Schema::new(&source).unwrap(), &text, seed, &source);
    } else if dice.one_in(2) {
        let trial = Trial::generate(dice, Keywords::All).with_few_steps();
        let options = any_mode(dice, trial.options);
        check_shortcuts(options, &trial.schema, &reply(dice, &trial.values), seed, &trial.source);
    } else {
        let (options, (schema, source)) = (any_mode(dice, Parser::options()), dice.pick(&*SCHEMAS));
        let mut text = if dice.one_in(4) { dice.0.to_vec() } else { tokens(dice) };
        if dice.one_in(4) {
            damage(dice, &mut text);
        }
        check_shortcuts(options, &schema, &text, seed, &source);
    }
});
