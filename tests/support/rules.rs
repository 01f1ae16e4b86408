//! Checks a schema that serves as a rule.

use json_sofar::{Decision, Parser, Schema};

use super::document::Document;
use super::trial::Trial;

/// A decision stands, holds for other continuations too, rejects when due, and is made by the end.
pub fn check_rule(trial: &Trial, document: &Document) {
    let right = |valid| if valid { Decision::Accept } else { Decision::Reject };
    let (wanted, due) = (right(trial.is_valid(document)), trial.due(document));
    let mut parser = Parser::strict(&Schema::any());
    let rule = parser.rule(&trial.schema);
    let mut decided = false;
    for cut in 0..=document.text.len() {
        parser.push(&document.text.as_bytes()[cut.saturating_sub(1)..cut]).expect("a rule fails no push");
        let decision = parser.decision(rule);
        if decision == Decision::Pending && !decided && due != Some(cut) {
            continue;
        }
        assert_eq!(decision, wanted, "{}", trial.at(document, cut));
        if !std::mem::replace(&mut decided, true) {
            for other in document.continuations(cut) {
                assert_eq!(decision, right(trial.oracle.is_valid(&other)), "for {other}{}", trial.at(document, cut));
            }
        }
    }
    parser.finish().expect("the document is whole");
    assert_eq!(parser.decision(rule), wanted, "at the end{}", trial.at(document, document.text.len()));
}
