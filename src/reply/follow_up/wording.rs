//! What a follow-up says to the model, and to the caller.

use std::fmt::Write;

use super::finished::Finished;
use super::plan::Start;
use crate::ErrorKind;
use crate::reply::cause::Outcome;
use crate::reply::report::{PartReport, Report};
use crate::reply::round::Way;
use crate::tape::Quoted;

/// Stands in the history for a reply with no text, which most providers refuse.
pub(super) const NO_TEXT: &str = "(no answer)";

/// The tool result for a call that was cut.
pub(super) const CUT_CALL: &str = "This call was cut off before its arguments ended, and was not run. Make it again.";

pub(super) const WRITTEN_CALL: &str =
    "Your answer has a tool call in its text, where it cannot be run. Call the tool itself.";

/// Follows an assistant's message that holds what is finished.
pub(super) fn ask_for_rest(finished: &Finished) -> String {
    let mut text = "Your answer is not finished, so go on with it. ".to_owned();
    let missing: Vec<_> = finished.missing().iter().map(|key| Quoted(key).to_string()).collect();
    _ = match (finished.is_object(), missing.is_empty()) {
        (false, _) => write!(text, "Reply with a JSON array of only the remaining items."),
        (true, true) => {
            write!(text, "Reply with a JSON object of only the remaining members, or {{}} if there are none.")
        }
        (true, false) => {
            write!(text, "Reply with a JSON object of only the remaining members, including {}.", missing.join(", "))
        }
    };
    if let Some(list) = &finished.list {
        let name = list.key.as_deref().map_or("The array".to_owned(), |key| Quoted(key).to_string());
        _ = write!(text, " {name} was cut after item {}, so begin it with item {}.", list.len(), list.len() + 1);
    }
    text + " Do not repeat what is above."
}

/// `is_call_due` says that tools were offered, and no content was asked for.
pub(super) fn ask_to_correct(part: &PartReport, is_call_due: bool) -> String {
    let call = if is_call_due { "Call a tool, or reply" } else { "Reply" };
    format!(
        "Your answer cannot be used:\n{}{call} with the whole corrected answer, as JSON and nothing else.",
        faults(part)
    )
}

/// The tool result for a call that is invalid.
pub(super) fn refuse_call(part: &PartReport) -> String {
    format!("This call is invalid, and was not run:\n{}Make it again, corrected.", faults(part))
}

/// A line for each fault. The model has not seen the schema's layout, so places in the schema are left out.
fn faults(part: &PartReport) -> String {
    let mut text = String::new();
    for fault in part.violations().iter().chain(part.error().filter(|_| part.violations().is_empty())) {
        _ = match (fault.kind(), fault.line().zip(fault.column())) {
            (ErrorKind::Syntax, Some((line, column))) => write!(text, "- At line {line}, column {column}: "),
            _ if fault.pointer().is_empty() => write!(text, "- "),
            _ => write!(text, "- At {}: ", Quoted(fault.pointer())),
        };
        _ = match fault.expected().zip(fault.found()).filter(|_| fault.keyword() == Some("type")) {
            // The message goes on about coercion, which is for the programmer.
            Some((expected, found)) => writeln!(text, "expected {expected}, found {found}"),
            None => writeln!(text, "{}", fault.message()),
        };
    }
    text
}

/// The start of [`FollowUp::reason`](crate::FollowUp::reason).
pub(super) fn reason(report: &Report, way: Way, start: &Start) -> String {
    let what = match report.outcome() {
        Outcome::Invalid => "is invalid",
        Outcome::NoJson => "has no JSON",
        _ => "was cut",
    };
    let cause = report.cause().map(|cause| format!(" ({cause})")).unwrap_or_default();
    let remedy = match (way, start) {
        (_, Start::Text(text)) => format!("has the model go on from the {} bytes that arrived", text.len()),
        (_, Start::Finished(_)) => "keeps what was finished, and asks only for the rest".to_owned(),
        (Way::Correct, _) => "tells the model what is wrong".to_owned(),
        _ => "starts again, since nothing can be kept".to_owned(),
    };
    format!("The reply {what}{cause}. The follow-up {remedy}.")
}
