//! Each fast path gives what the plain one does.

use json_sofar::{Limits, Parser, Schema};

use crate::harness::for_all;
use crate::support::document::Document;
use crate::support::model_text::reply;
use crate::support::schemas::Keywords;
use crate::support::shortcuts::{any_mode, check_shortcuts, token_schemas, tokens};
use crate::support::trial::Trial;

#[test]
fn outlines_change_nothing() {
    for_all(2, |dice| {
        let trial = Trial::generate(dice, Keywords::All).with_few_steps();
        let options = any_mode(dice, trial.options);
        let strict = Document::strict(&dice.pick(&trial.values), dice.seed()).text.into_bytes();
        for text in [strict, reply(dice, &trial.values)] {
            check_shortcuts(options, &trial.schema, &text, dice.seed(), &trial.source);
        }
    });
}

#[test]
fn whole_tokens_and_blocks_change_nothing() {
    let schemas = token_schemas().map(|source| (Schema::new(&source).unwrap(), source));
    for_all(8, |dice| {
        let mut limits = Limits::default();
        if dice.one_in(6) {
            (limits.white_space, limits.number) = (dice.pick(&[0, 1, 16]), dice.pick(&[1, 8, 17]));
        }
        let (options, (schema, source)) = (any_mode(dice, Parser::options().limits(limits)), dice.pick(&schemas));
        check_shortcuts(options, &schema, &tokens(dice), dice.seed(), &source);
    });
}
