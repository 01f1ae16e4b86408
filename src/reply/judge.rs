//! Decides the outcome and the cause of a reply that has ended.

use super::assembly::Assembly;
use super::cause::{Cause, Outcome};
use super::closing::Closing;
use super::diagnosis;
use super::parts::{call_report, content_report};
use super::repetition::ends_in_loop;
use super::report::Report;
use super::text::is_alone;
use crate::provider::{Dialect, Origin, Stop};
use crate::{Error, ErrorKind};

/// `error` is why reading stopped short of the body's end, if it did.
pub(super) fn report(
    assembly: &Assembly,
    closing: &Closing,
    dialect: Option<Dialect>,
    origin: &Origin,
    error: Option<&Error>,
) -> Report {
    let calls: Vec<_> = assembly.calls.standing().map(|call| call_report(call, assembly, closing)).collect();
    let mut content = content_report(assembly, closing);
    let is_content_excused = !calls.is_empty() && content.outcome == Outcome::NoJson;
    let parts = calls.iter().chain((!is_content_excused).then_some(&content));
    let worst = parts.clone().map(|part| part.outcome).max().unwrap_or(Outcome::NoJson);
    let is_open = parts.clone().any(|part| part.outcome == Outcome::Cut);

    let cause = match error.map(Error::kind) {
        Some(ErrorKind::Looping) => Some(Cause::Looping),
        Some(ErrorKind::Limit) => None,
        Some(_) => Some(Cause::ProviderError),
        None => cause(assembly, closing, worst, is_open),
    };
    let is_paused = closing.stop == Some(Stop::Pause);
    let has_failed = matches!(cause, Some(Cause::ProviderError | Cause::Filtered | Cause::Refused)) && !is_paused;
    if has_failed && calls.is_empty() && content.outcome == Outcome::NoJson && !closing.had_draft {
        content.outcome = Outcome::Failed;
    }
    let outcome = match cause {
        _ if error.is_some_and(|error| error.kind() == ErrorKind::Limit) => Outcome::Invalid,
        _ if content.outcome == Outcome::Failed => Outcome::Failed,
        // The turn is not over, so its answer is yet to come.
        _ if is_paused && worst == Outcome::NoJson => Outcome::Cut,
        Some(_) => worst.max(Outcome::Cut),
        None => worst,
    };
    let asked_model = Some(&assembly.asked.request.clues.model).filter(|model| !model.is_empty());
    let mut report = Report {
        outcome,
        cause,
        message: "".into(),
        dialect,
        id: origin.id.clone(),
        custom_id: origin.custom_id.clone(),
        model: origin.model.as_ref().or(asked_model).cloned(),
        finish_reason: assembly.ending.reason.clone(),
        output_tokens: assembly.ending.output_tokens,
        tokens_asked: assembly.asked.lowest_limit().map(|limit| limit.tokens),
        error: error.cloned(),
        content,
        calls,
        rounds: Vec::new(),
    };
    report.message = diagnosis::message(&report, assembly, closing, origin);
    report
}

/// `worst` is the worst outcome of a part, and `is_open` says that some part's JSON is open.
fn cause(assembly: &Assembly, closing: &Closing, worst: Outcome, is_open: bool) -> Option<Cause> {
    let Assembly { asked, ending, .. } = assembly;
    let Some(stop) = closing.stop else { return Some(Cause::Dropped) };
    Some(match stop {
        Stop::Fault | Stop::Pause => Cause::ProviderError,
        Stop::Filter => Cause::Filtered,
        Stop::Refusal => Cause::Refused,
        Stop::Loop => Cause::Looping,
        Stop::Length | Stop::ContextFull if worst == Outcome::Complete && is_all_there_is(assembly) => return None,
        Stop::Length | Stop::ContextFull => limit(assembly, worst),
        Stop::Sequence if is_open || worst == Outcome::NoJson => Cause::StopSequence,
        Stop::Normal | Stop::Sequence if !is_open || ending.is_bare_text => return None,
        Stop::Normal | Stop::Sequence if ending.used_up_limit(asked) => limit(assembly, worst),
        Stop::Normal | Stop::Sequence if closing.fitting_stop.is_some() => Cause::StopSequence,
        Stop::Normal | Stop::Sequence => Cause::EndedEarly,
    })
}

/// Whether nothing can have been lost after a whole value. After a call, more calls may have followed.
fn is_all_there_is(assembly: &Assembly) -> bool {
    let content = &assembly.content.text;
    let has_gone_on = assembly.reasoned_at.max(assembly.other_output_at).is_some_and(|at| is_blank_from(assembly, at));
    assembly.calls.is_empty()
        && is_alone(content.parser())
        && !has_gone_on
        && !assembly.ending.has_unknown
        && !assembly.content.may_be_cut_join
}

fn is_blank_from(assembly: &Assembly, at: usize) -> bool {
    assembly.content.text.bytes().get(at..).is_none_or(|rest| rest.trim_ascii().is_empty())
}

/// The cause of a stop for length.
fn limit(assembly: &Assembly, worst: Outcome) -> Cause {
    let Assembly { asked, ending, content, calls, reasoning, .. } = assembly;
    let reasoned_at = assembly.reasoned_at.or((ending.reasoning_tokens > 0).then_some(0));
    let ends_in_reasoning = reasoned_at.is_some_and(|at| is_blank_from(assembly, at));
    // A provider may have closed the last call.
    let last_call = calls.standing().next_back().map(|call| call.without_closers());
    let texts = [Some(content.text.bytes()), last_call, ends_in_reasoning.then_some(reasoning)];
    let is_hidden = match (asked.lowest_limit(), ending.tokens_used()) {
        (Some(limit), Some(used)) => u128::from(used) * 10 < u128::from(limit.tokens) * 9,
        (Some(_), None) => false,
        (None, _) => asked.has_request,
    };
    if texts.into_iter().flatten().any(ends_in_loop) {
        Cause::Looping
    } else if worst == Outcome::NoJson && (ends_in_reasoning || content.text.parser().surroundings().in_reasoning) {
        Cause::ReasoningLimit
    } else if is_hidden {
        Cause::HiddenLimit
    } else {
        Cause::TokenLimit
    }
}
