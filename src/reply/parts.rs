//! The outcome of each part of a reply that has ended.

use super::assembly::Assembly;
use super::call::Call;
use super::cause::Outcome;
use super::closing::Closing;
use super::repetition::is_cumulative;
use super::report::PartReport;
use super::schema_json::{is_demanding, named_keys};
use super::text::{Text, is_alone, trial};
use crate::provider::{Stop, is_reply_text};
use crate::{Error, ErrorKind, Kind, Parser, Schema};

pub(super) fn content_report(assembly: &Assembly, closing: &Closing) -> PartReport {
    let text = &assembly.content.text;
    let mut report = part_report(text, assembly.schema.as_ref(), assembly, closing);
    let is_unvouched = assembly.ending.was_guessed && !is_alone(text.parser());
    if let Some(value) = text.parser().value().ok().filter(|_| is_unvouched)
        && is_reply_text(value.to_string().as_bytes())
        && !assembly.schema.as_ref().is_some_and(is_demanding)
    {
        report.refuse(Error::new(
            ErrorKind::Wire,
            "the JSON is a provider's body with other text around it; take that away",
        ));
    }
    let is_prose = !assembly.calls.is_empty() && text.fault.is_none() && report.outcome != Outcome::NoJson;
    // Words that open with a quote or a digit are no value.
    let is_word = report.outcome != Outcome::Complete
        && !matches!(text.bytes().trim_ascii_start(), [b'{' | b'[' | b'`' | b'<', ..]);
    if is_prose
        && (is_word || !is_alone(text.parser()))
        && !assembly.schema.as_ref().is_some_and(|schema| is_answer(text.parser(), schema))
    {
        let error = Error::new(ErrorKind::NoJson, "the text is prose beside a call");
        (report.outcome, report.error, report.completion, report.salvage) = (Outcome::NoJson, Some(error), None, None);
        (report.notes, report.violations) = (Vec::new(), Vec::new());
    }
    report
}

/// Whether JSON in the prose beside calls is an attempt at the answer, rather than a citation or some code.
fn is_answer(parser: &Parser, schema: &Schema) -> bool {
    let Err(error) = parser.value() else { return true };
    let named = named_keys(schema);
    let object = parser.view().filter(|view| view.kind() == Kind::Object && !named.is_empty());
    let keys = object.into_iter().flat_map(|object| object.members()).map(|(key, _)| key);
    let has_named_key = keys.chain(error.pointer().split('/').nth(1)).any(|key| named.contains(key));
    has_named_key || !parser.is_tentative() && (object.is_none() || error.kind() == ErrorKind::Cut)
}

pub(super) fn call_report(call: &Call, assembly: &Assembly, closing: &Closing) -> PartReport {
    let mut report = part_report(&call.arguments, Some(call.parser().schema()), assembly, closing);
    (report.position, report.id, report.name) = (Some(call.position), call.id.clone(), call.name.clone());
    report.namespace.clone_from(&call.namespace);
    if call.name.is_none() && report.outcome == Outcome::Complete {
        report.refuse(Error::new(ErrorKind::Wire, "the provider never named the call's tool"));
    }
    let around = call.parser().surroundings();
    if (around.prose_before || around.prose_after || around.has_reasoning) && report.outcome == Outcome::Complete {
        report.refuse(Error::new(ErrorKind::Syntax, "its arguments have prose or reasoning beside the JSON"));
    }
    report
}

fn part_report(text: &Text, schema: Option<&Schema>, assembly: &Assembly, closing: &Closing) -> PartReport {
    let parser = text.parser();
    let unfinished = || Error::new(ErrorKind::Cut, "the provider did not finish it");
    let error = parser.value().err().or_else(|| text.is_unfinished.then(unfinished));
    let outcome = match error.as_ref().map(Error::kind) {
        None => Outcome::Complete,
        Some(ErrorKind::Looping) if !parser.has_begun() => Outcome::NoJson,
        Some(ErrorKind::Cut | ErrorKind::Looping) => Outcome::Cut,
        Some(ErrorKind::NoJson) => Outcome::NoJson,
        Some(_) => Outcome::Invalid,
    };
    let completion = (outcome <= Outcome::Invalid).then(|| parser.complete().ok()).flatten();
    let completion = completion.map(|completion| completion.into_owned());
    let (completion, salvage) = if outcome == Outcome::Invalid { (None, completion) } else { (completion, None) };
    let mut report = PartReport {
        position: None,
        id: None,
        name: None,
        namespace: None,
        text: match simdutf8::basic::from_utf8(text.bytes()) {
            Ok(text) => text.to_owned(),
            Err(_) => String::from_utf8_lossy(text.bytes()).into_owned(),
        },
        outcome,
        completion,
        salvage,
        notes: parser.notes().to_vec(),
        violations: error.as_ref().map(|error| violations(text, error, schema, assembly)).unwrap_or_default(),
        error,
    };
    // Where the provider has given a part up itself, its reason comes first.
    let fault = text.fault.clone().filter(|_| !text.is_unfinished);
    if let Some(error) = fault.or_else(|| wire_fault(text, outcome, assembly, closing)) {
        report.refuse(error);
    }
    report
}

/// A parser stops at the first violation, so the text is read again for the others.
fn violations(text: &Text, error: &Error, schema: Option<&Schema>, assembly: &Assembly) -> Vec<Error> {
    if error.kind() != ErrorKind::Violation {
        return Vec::new();
    }
    let parser = trial(assembly.content.options.keep_going(true), schema, &text.reading(), true);
    let is_same_value = parser.violations().iter().any(|violation| violation.pointer() == error.pointer());
    if is_same_value { parser.violations().to_vec() } else { vec![error.clone()] }
}

/// What shows that the deltas did not add up to the model's text.
fn wire_fault(text: &Text, outcome: Outcome, assembly: &Assembly, closing: &Closing) -> Option<Error> {
    let is_finished = closing.stop == Some(Stop::Normal) && !text.is_unfinished;
    let is_unexplained = outcome == Outcome::Cut && is_finished && closing.fitting_stop.is_none();
    let is_broken = outcome == Outcome::Invalid || is_unexplained && !assembly.ending.used_up_limit(&assembly.asked);
    let message = if is_broken && !assembly.ending.is_bare_text && is_cumulative(text.bytes()) {
        "its deltas seem to be cumulative: each repeats all the text before it, or the model started again"
    } else if text.is_contradicted && (is_finished || outcome == Outcome::Complete) {
        "the provider's closing event has other text than its deltas, so a piece was lost or sent again"
    } else {
        return None;
    };
    Some(Error::new(ErrorKind::Wire, message))
}
