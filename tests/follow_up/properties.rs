//! Generated answers, cut at every byte, under servers of every kind.

use json_sofar::Dialect;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use super::bodies::Format;
use super::dice::Dice;
use super::servers::{Kind, Trial};

proptest! {
    #![proptest_config(ProptestConfig { cases: 60, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_cut_at_any_byte_ends_in_the_original_value_or_a_failure(bytes in prop::collection::vec(any::<u8>(), 100)) {
        let trial = Trial::generate(&mut Dice(&bytes));
        for cut in 0..trial.spell(&trial.answer).len().min(160) {
            trial.check(cut);
        }
    }

    #[test]
    fn damaged_answers_are_never_complete_unless_valid(bytes in prop::collection::vec(any::<u8>(), 160)) {
        let dice = &mut Dice(&bytes);
        let trial = Trial::generate(dice);
        for _ in 0..20 {
            trial.check_damaged(dice);
        }
    }
}

#[test]
fn a_cut_continuation_that_looks_like_a_repeat_is_not_built_on() {
    let trial = Trial {
        answer: json!([["12", "", null], false]),
        schema: json!({"type": "array"}),
        kind: Kind::Continues,
        format: Format::Stream(Dialect::OpenAiChat),
        is_indented: true,
        cuts: vec![8],
        seed: 1,
    };
    assert_eq!(trial.check(4).content().value().unwrap().to_value(), trial.answer);
}
