//! Generated schemas: the verdict against `jsonschema`, and every completion valid and honestly marked.

#![no_main]

use json_sofar_fuzz::cutoffs::Tally;
use json_sofar_fuzz::dice::Dice;
use json_sofar_fuzz::schemas::Keywords;
use json_sofar_fuzz::trial::Trial;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let dice = &mut Dice(bytes);
    let (keywords, seed) = (dice.pick(&[Keywords::Basic, Keywords::All]), dice.seed());
    let trial = Trial::generate(dice, keywords);
    let trial = if keywords == Keywords::All { trial.with_few_steps() } else { trial };
    for document in trial.documents(seed) {
        trial.check_verdict(&document, seed);
        trial.check_alarm(&document);
    }
    let mut tally = Tally::default();
    tally.add(&trial, 24, seed);
    if let (Keywords::Basic, Some(place)) = (keywords, tally.without_completion.first()) {
        panic!("no completion under the basic keywords{place}");
    }
});
