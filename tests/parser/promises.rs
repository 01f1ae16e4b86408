//! One property for each promise, over generated schemas, documents, chunkings and cuts.

use std::sync::atomic::{AtomicUsize, Ordering};

use std::cell::RefCell;

use json_sofar::{ErrorKind, MarkKind, Parser, Schema};
use serde_json::{Value, json};

use crate::harness::{for_all, kind, settle};
use crate::heap::measure;
use crate::support::cutoffs::Tally;
use crate::support::dice::{Dice, chunks};
use crate::support::document::{Document, Part};
use crate::support::model_text::{WRAPPINGS, damage, reply};
use crate::support::schemas::Keywords;
use crate::support::slips::{Slipped, check_any_schema, check_changes_are_noted, check_one_reading};
use crate::support::streaming::{any_parser, check_chunking, check_finality, check_nothing_invalid};
use crate::support::syntax::check_syntax;
use crate::support::trial::Trial;
use crate::support::values::{self, same};

/// Runs `check` with a parser in any mode, on a strict document and on sloppy text.
fn for_all_texts(check: impl Fn(Parser, json_sofar::Rule, &[u8], u64, &Value)) {
    for_all(2, |dice| {
        let trial = Trial::generate(dice, Keywords::All);
        let (parser, rule) = any_parser(dice, &trial);
        let strict = Document::strict(&dice.pick(&trial.values), dice.seed()).text.into_bytes();
        for text in [strict, reply(dice, &trial.values)] {
            check(parser.clone(), rule, &text, dice.seed(), &trial.source);
        }
    });
}

#[test]
fn chunking_never_matters() {
    for_all_texts(|parser, rule, text, seed, schema| check_chunking(&parser, rule, text, seed, schema));
}

#[test]
fn finished_is_final() {
    for_all_texts(|parser, _, text, seed, schema| check_finality(parser, text, seed, schema));
}

#[test]
fn no_false_alarm_no_late_alarm() {
    let verdicts = RefCell::new(Vec::new());
    for_all(4, |dice| {
        let (trial, seed) = (Trial::generate(dice, Keywords::All), dice.seed());
        for document in trial.documents(seed) {
            trial.check_verdict(&document, seed);
            trial.check_alarm(&document);
            check_changes_are_noted(&trial, document.root.value, seed);
            verdicts.borrow_mut().push(trial.is_valid(&document));
        }
    });
    let verdicts = verdicts.into_inner();
    let percent_valid = 100 * verdicts.iter().filter(|valid| **valid).count() / verdicts.len();
    assert!((25..=75).contains(&percent_valid), "the generator is lopsided: {percent_valid}% valid");
}

fn cut_everywhere(keywords: Keywords) -> Tally {
    let tally = RefCell::new(Tally::default());
    for_all(2, |dice| tally.borrow_mut().add(&Trial::generate(dice, keywords), 60, dice.seed()));
    tally.into_inner()
}

#[test]
fn valid_at_any_cutoff() {
    cut_everywhere(Keywords::Basic).assert_gave_up_on_at_most(0.0);
}

/// Generated schemas are as contrived as those of the official suite, and get its allowance.
#[test]
fn valid_at_any_cutoff_under_all_keywords() {
    cut_everywhere(Keywords::All).assert_gave_up_on_at_most(0.02);
}

#[test]
fn valid_at_any_cutoff_or_nothing_whatever_the_text() {
    for_all(2, |dice| {
        let trial = Trial::generate(dice, Keywords::All);
        check_nothing_invalid(&trial, &reply(dice, &trial.values), dice.seed());
    });
}

/// The marks themselves are judged at every cutoff of `valid_at_any_cutoff`; this is what a caller gets by them.
#[test]
fn nothing_is_passed_off_as_the_models() {
    for_all(2, |dice| {
        let trial = Trial::generate(dice, Keywords::All);
        for document in trial.documents(dice.seed()).filter(|it| trial.is_valid(it) && !it.root.children.is_empty()) {
            let cut = 1 + dice.place(document.text.len() - 2);
            let (mut parser, place) = (Parser::strict(&trial.schema), trial.at(&document, cut));
            parser.push(&document.text.as_bytes()[..cut]).unwrap();
            assert_eq!(kind(parser.finish()), Err(ErrorKind::Cut), "{place}");
            let Ok(completion) = parser.complete() else { continue };
            for (pointer, part) in parts(String::new(), &document.root) {
                let is_literal = part.value.is_null() || part.value.is_boolean();
                match completion.get::<Value>(&pointer) {
                    Ok(got) => {
                        let arrived = part.is_finished(cut) || (is_literal && part.span.end == cut);
                        assert!(arrived && same(&got, part.value), "{pointer} gave {got}{place}");
                    }
                    Err(error) => assert!(!part.is_finished(cut), "{pointer} gave {error}{place}"),
                }
            }
            let supplied = |mark: &json_sofar::Mark| {
                mark.is_extended() || matches!(mark.kind(), MarkKind::Default | MarkKind::Invented)
            };
            if completion.marks().iter().any(supplied) {
                let refusal = kind(completion.deserialize::<Value>());
                assert!(matches!(refusal, Err(ErrorKind::Unfinished | ErrorKind::Absent)), "{refusal:?}{place}");
            }
        }
    });
}

/// `part` and all within it, by pointer.
fn parts<'a>(pointer: String, part: &'a Part<'a>) -> Vec<(String, &'a Part<'a>)> {
    let within = part.children.iter().flat_map(|(token, child)| parts(format!("{pointer}/{token}"), child));
    within.chain([(pointer.clone(), part)]).collect()
}

/// Cost is counted in allocations, which other load on the machine cannot disturb.
#[test]
fn linear_in_allocations() {
    for_all(1, |dice| {
        let trial = Trial::generate(dice, Keywords::All);
        let Some(item) = trial.documents(dice.seed()).find(|document| trial.is_valid(document)) else { return };
        let list = json!({"type": "array", "items": {"$ref": "urn:item"}});
        let list = Schema::options().resource("urn:item", trial.source.clone()).build(&list).unwrap();
        let cut = dice.place(item.text.len());
        let cost_after = |earlier_items: usize| {
            let mut parser = Parser::new(&list);
            parser.push(format!("[{}", format!("{},", item.text).repeat(earlier_items))).unwrap();
            let push = measure(|| parser.push(&item.text.as_bytes()[..cut]).unwrap());
            assert_eq!(measure(|| parser.view()).calls, 0);
            (push.calls, measure(|| parser.complete()).bytes)
        };
        // The first run builds what the schema builds lazily.
        let [_, (early_push, early_complete), (late_push, late_complete)] = [10, 10, 99].map(cost_after);
        let place = trial.at(&item, cut);
        assert!(late_push <= early_push + 4, "push: {early_push} calls, then {late_push}{place}");
        assert!(late_complete <= early_complete + 64, "complete: {early_complete} B, then {late_complete}{place}");
    });
}

/// The same for an item with slips, which `work` also counts in instructions.
#[test]
fn linear_with_coercion() {
    let tried = AtomicUsize::new(0);
    for_all(1, |dice| {
        let Slipped { text, schema, .. } = Slipped::of(&values::container(dice, 2), dice.seed());
        let list = Schema::new(&json!({"type": "array", "items": schema})).unwrap();
        let cost_after = |earlier_items: usize| {
            let mut parser = Parser::new(&list);
            parser.push(format!("[{}", format!("{text}\n,").repeat(earlier_items))).ok()?;
            Some(measure(|| parser.push(format!("{text}\n,")).unwrap()).calls)
        };
        // A wrapper is read only at the root, so such a text is no item.
        if let [_, Some(early), Some(late)] = [10, 10, 99].map(cost_after) {
            tried.fetch_add(1, Ordering::Relaxed);
            assert!(late <= early + 4, "{early} calls, then {late}, for {text}");
        }
    });
    assert!(tried.into_inner() > 100);
}

/// Every call on any bytes returns, and holds memory in proportion to them.
#[test]
fn bounded() {
    for_all(2, |dice| {
        let trial = Trial::generate(dice, Keywords::All);
        let (parser, _) = any_parser(dice, &trial);
        let mut text = reply(dice, &trial.values);
        let (start, copies) = (dice.place(text.len()), dice.pick(&[1, 2, 300]));
        let run = text[start..(start + dice.below(8)).min(text.len())].repeat(copies);
        text.splice(start..start, run);
        for text in [&text, dice.0] {
            call_everything(&mut parser.clone(), text);
            let usage = measure(|| call_everything(&mut parser.clone(), text));
            assert!(usage.peak as usize <= (1 << 20) + 1024 * text.len(), "{usage:?} for {}", text.escape_ascii());
        }
    });
}

fn call_everything(parser: &mut Parser, text: &[u8]) {
    for chunk in chunks(text, 64, 0) {
        _ = parser.push_with(chunk, |event| drop(event.path().to_string()));
        _ = parser.complete().map(|completion| format!("{completion:#}"));
    }
    _ = (parser.missing(), parser.view().map(|view| view.to_value()));
    _ = parser.finish().map_err(|error| error.to_string());
}

#[test]
fn a_text_with_one_reading_is_read_so_in_any_chunks_and_at_any_cutoff() {
    for_all(2, check_one_reading);
}

#[test]
fn the_promises_hold_for_slips_under_any_schema() {
    for_all(2, check_any_schema);
}

#[test]
fn strict_reading_agrees_with_serde_json() {
    for_all(8, |dice| {
        let mut text = Document::strict(&values::value(dice, 3), dice.seed()).text.into_bytes();
        damage(dice, &mut text);
        check_syntax(&text, dice.seed());
    });
}

#[test]
fn wrapping_and_slips_leave_the_value_unchanged() {
    for_all(4, |dice: &mut Dice| {
        let value = values::container(dice, 2);
        let (before, after) = dice.pick(&WRAPPINGS);
        let text = [before, &Document::sloppy(&value, dice.seed()).text, after].concat();
        let got = settle(&mut Parser::new(&Schema::any()), &text);
        assert!(got.as_ref().is_ok_and(|got| same(got, &value)), "{text:?} gave {got:?}");
    });
}
