//! The one log event of the `tracing` feature.

use super::cause::Outcome;
use super::report::Report;

/// Warns of a reply that was cut, or that stopped before its JSON. No field holds the model's text.
pub(super) fn warn_if_cut(report: &Report) {
    if report.outcome() == Outcome::Cut || report.outcome() == Outcome::NoJson && report.cause().is_some() {
        tracing::warn!(
            target: "json_sofar",
            outcome = report.outcome().as_str(),
            cause = report.cause().map(|cause| cause.as_str()),
            dialect = report.dialect().map(|dialect| dialect.as_str()),
            tokens_asked = report.tokens_asked(),
            output_tokens = report.output_tokens(),
            "a model's reply was cut"
        );
    }
}
