//! Decides the outcome and the cause of a reply that has ended.

use memchr::memmem;

use super::assembly::Assembly;
use super::calls::Call;
use super::cause::{Cause, Outcome};
use super::diagnosis;
use super::report::{PartReport, Report};
use super::text::Text;
use crate::provider::{Dialect, Origin, Stop};
use crate::{Error, ErrorKind};

/// `error` is why reading stopped short of the body's end, if it did.
pub(super) fn report(assembly: &Assembly, dialect: Option<Dialect>, origin: &Origin, error: Option<&Error>) -> Report {
    let calls: Vec<_> = assembly.calls.as_slice().iter().map(call_report).collect();
    let mut content = part_report(&assembly.content);
    if !calls.is_empty() && content.outcome != Outcome::Complete && assembly.content.parser().is_tentative() {
        // Beside calls, brackets in the midst of a sentence are no attempt at an answer.
        (content.outcome, content.completion) = (Outcome::NoJson, None);
    }
    let is_content_excused = !calls.is_empty() && content.outcome == Outcome::NoJson;
    let parts = calls.iter().chain((!is_content_excused).then_some(&content));
    let worst = parts.clone().map(|part| part.outcome).max().unwrap_or(Outcome::NoJson);
    let is_open = parts.clone().any(|part| part.outcome == Outcome::Cut);

    let cause = match error.map(Error::kind) {
        Some(ErrorKind::Looping) => Some(Cause::Looping),
        Some(ErrorKind::Limit) => None,
        Some(_) => Some(Cause::ProviderError),
        None => cause(assembly, worst, is_open),
    };
    let has_failed = matches!(cause, Some(Cause::ProviderError | Cause::Filtered | Cause::Refused));
    if has_failed && calls.is_empty() && content.outcome == Outcome::NoJson {
        content.outcome = Outcome::Failed;
    }
    let outcome = match cause {
        _ if error.is_some_and(|error| error.kind() == ErrorKind::Limit) => Outcome::Invalid,
        _ if content.outcome == Outcome::Failed => Outcome::Failed,
        Some(_) => worst.max(Outcome::Cut),
        None => worst,
    };
    let mut report = Report {
        outcome,
        cause,
        message: "".into(),
        dialect,
        finish_reason: assembly.ending.reason.clone(),
        output_tokens: assembly.ending.output_tokens,
        tokens_asked: assembly.asked.lowest_limit().map(|limit| limit.tokens),
        error: error.cloned(),
        content,
        calls,
    };
    report.message = diagnosis::message(&report, assembly, origin);
    report
}

/// `worst` is the worst outcome of a part, and `is_open` says that some part's JSON is open.
fn cause(assembly: &Assembly, worst: Outcome, is_open: bool) -> Option<Cause> {
    let Assembly { asked, ending, .. } = assembly;
    let has_calls = !assembly.calls.as_slice().is_empty();
    Some(match ending.stop() {
        None => Cause::Dropped,
        Some(Stop::Fault) => Cause::ProviderError,
        Some(Stop::Filter) => Cause::Filtered,
        Some(Stop::Refusal) => Cause::Refused,
        // More calls may have followed, but whole content is all the content.
        Some(Stop::Length) if worst == Outcome::Complete && !has_calls => return None,
        Some(Stop::Length) if worst == Outcome::NoJson && !has_calls && is_reasoning(assembly) => Cause::ReasoningLimit,
        Some(Stop::Length) if is_limit_hidden(assembly) => Cause::HiddenLimit,
        Some(Stop::Length) => Cause::TokenLimit,
        Some(Stop::Sequence) if is_open || worst == Outcome::NoJson => Cause::StopSequence,
        Some(_) if !is_open || ending.is_bare_text => return None,
        Some(_) if ending.used_up_limit(asked) => Cause::TokenLimit,
        Some(_) if assembly.fitting_stop.is_some() => Cause::StopSequence,
        Some(_) => Cause::EndedEarly,
    })
}

fn is_limit_hidden(assembly: &Assembly) -> bool {
    match (assembly.asked.lowest_limit(), assembly.ending.tokens_used()) {
        (Some(limit), Some(used)) => u128::from(used) * 10 < u128::from(limit.tokens) * 9,
        (Some(_), None) => false,
        (None, _) => assembly.asked.has_request,
    }
}

/// Whether nothing but reasoning had come last: apart from the content, counted in usage, or in an open think block.
fn is_reasoning(assembly: &Assembly) -> bool {
    let text = assembly.content.bytes();
    let reasoned_at = assembly.reasoned_at.or((assembly.ending.reasoning_tokens > 0).then_some(0));
    let last = |tags: [&str; 2]| tags.into_iter().filter_map(|tag| memmem::rfind(text, tag.as_bytes())).max();
    let is_blank_from = |at: usize| text.get(at..).is_none_or(|rest| rest.trim_ascii().is_empty());
    reasoned_at.is_some_and(is_blank_from) || last(["<think>", "<thinking>"]) > last(["</think>", "</thinking>"])
}

fn call_report(call: &Call) -> PartReport {
    let mut report = part_report(&call.arguments);
    report.is_call = true;
    (report.id, report.name) = (call.id().map(str::to_owned), call.name().map(str::to_owned));
    let is_nameless = call.name().is_none() && report.outcome == Outcome::Complete;
    let nameless = is_nameless.then(|| Error::new(ErrorKind::Wire, "the provider never named the call's tool"));
    if let Some(error) = call.schema_error.clone().or(nameless) {
        (report.outcome, report.completion, report.error) = (Outcome::Invalid, None, Some(error));
    }
    report
}

fn part_report(text: &Text) -> PartReport {
    let parser = text.parser();
    let error = parser.value().err();
    let outcome = match error.as_ref().map(Error::kind) {
        None => Outcome::Complete,
        Some(ErrorKind::Looping) if !parser.has_begun() => Outcome::NoJson,
        Some(ErrorKind::Cut | ErrorKind::Looping) => Outcome::Cut,
        Some(ErrorKind::NoJson) => Outcome::NoJson,
        Some(_) => Outcome::Invalid,
    };
    let completion = (outcome <= Outcome::Cut).then(|| parser.complete().ok()).flatten();
    PartReport {
        is_call: false,
        id: None,
        name: None,
        text: match simdutf8::basic::from_utf8(text.bytes()) {
            Ok(text) => text.to_owned(),
            Err(_) => String::from_utf8_lossy(text.bytes()).into_owned(),
        },
        outcome,
        completion: completion.map(|completion| completion.into_owned()),
        notes: parser.notes().to_vec(),
        error,
    }
}
