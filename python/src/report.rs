//! Copies a report into the keyword arguments of the classes in `json_sofar/_report.py`.

use json_sofar::{PartReport, Report};
use pyo3::prelude::*;

use crate::completion::Completion;
use crate::records::{self, Object};

#[derive(IntoPyObject)]
pub struct ReportFields<'py> {
    outcome: &'static str,
    cause: Option<&'static str>,
    message: String,
    dialect: Option<&'static str>,
    id: Option<String>,
    custom_id: Option<String>,
    model: Option<String>,
    finish_reason: Option<String>,
    output_tokens: Option<u64>,
    tokens_asked: Option<u64>,
    error: Option<Object<'py>>,
    content: PartFields<'py>,
    calls: Vec<PartFields<'py>>,
    /// Whether the outcome rests on the content too, or on the calls alone.
    content_counts: bool,
    rounds: Vec<Object<'py>>,
    json: String,
}

#[derive(IntoPyObject)]
struct PartFields<'py> {
    id: Option<String>,
    name: Option<String>,
    namespace: Option<String>,
    position: Option<usize>,
    text: String,
    outcome: &'static str,
    completion: Option<Completion>,
    salvage: Option<Completion>,
    violations: Vec<Object<'py>>,
    notes: Vec<Object<'py>>,
    /// Why there is no value.
    error: Option<Object<'py>>,
}

pub fn fields<'py>(py: Python<'py>, report: &Report) -> PyResult<ReportFields<'py>> {
    Ok(ReportFields {
        outcome: report.outcome().as_str(),
        cause: report.cause().map(|cause| cause.as_str()),
        message: report.message().to_owned(),
        dialect: report.dialect().map(|dialect| dialect.as_str()),
        id: report.id().map(str::to_owned),
        custom_id: report.custom_id().map(str::to_owned),
        model: report.model().map(str::to_owned),
        finish_reason: report.finish_reason().map(str::to_owned),
        output_tokens: report.output_tokens(),
        tokens_asked: report.tokens_asked(),
        error: records::optional(py, report.error())?,
        content: part(py, report.content())?,
        calls: report.calls().iter().map(|call| part(py, call)).collect::<PyResult<_>>()?,
        content_counts: report.parts().count() > report.calls().len(),
        rounds: records::all(py, report.rounds())?,
        json: report.to_string(),
    })
}

fn part<'py>(py: Python<'py>, part: &PartReport) -> PyResult<PartFields<'py>> {
    Ok(PartFields {
        id: part.id().map(str::to_owned),
        name: part.name().map(str::to_owned),
        namespace: part.namespace().map(str::to_owned),
        position: part.position(),
        text: part.text().to_owned(),
        outcome: part.outcome().as_str(),
        completion: part.completion().cloned().map(Completion),
        salvage: part.salvage().cloned().map(Completion),
        violations: records::all(py, part.violations())?,
        notes: records::all(py, part.notes())?,
        error: records::optional(py, part.value().err().as_ref())?,
    })
}
