//! The join and the merge: a cut answer ends as the original or as a failure, and a damaged one never as invalid JSON
//! that is called complete.

#![no_main]

// A target of its own holds the simulated servers, which only it uses.
#[path = "../../tests/follow_up/servers.rs"]
mod servers;

use json_sofar_fuzz::{bodies, dice, values};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let dice = &mut dice::Dice(bytes);
    let cut = dice.seed() as usize;
    let trial = servers::Trial::generate(dice);
    trial.check(cut % trial.spell(&trial.answer).len());
    trial.check_damaged(dice);
});
