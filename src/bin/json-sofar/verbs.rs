//! The verbs that read all of their input before they write.

use std::path::Path;

use json_sofar::{Cause, Completion, Escaped, Outcome, PartReport, Reply, Report};
use serde::de::IgnoredAny;

use crate::args::{Bodies, Input};
use crate::exit::{Exit, Failure, print_lines, tell};
use crate::files::{self, Reader, Request};

pub(crate) fn parse(bodies: &Bodies) -> Result<Exit, Failure> {
    let report = read(bodies)?.report;
    if report.outcome() == Outcome::Complete {
        print_lines(report.parts().filter_map(PartReport::completion))?;
        report.parts().for_each(tell_remarks);
    } else {
        tell_diagnosis(&report);
    }
    Ok(report.outcome().into())
}

pub(crate) fn complete(bodies: &Bodies, required: &[String]) -> Result<Exit, Failure> {
    let report = read(bodies)?.report;
    // Whoever names what they need can use an invalid reply, if the fault is elsewhere.
    let worst = if required.is_empty() { Outcome::Cut } else { Outcome::Invalid };
    let completions: Option<Vec<_>> = report.parts().map(value_or_salvage).collect();
    let Some(completions) = completions.filter(|_| report.outcome() <= worst) else {
        tell_diagnosis(&report);
        return Ok(report.outcome().into());
    };
    let lacking = |value: &Completion<'_>| required.iter().find_map(|pointer| value.get::<IgnoredAny>(pointer).err());
    if let Some(error) = completions.iter().copied().find_map(lacking) {
        tell(format_args!("required: {error}"));
        tell_diagnosis(&report);
        return Ok(if report.outcome() == Outcome::Cut { Exit::Cut } else { Exit::Invalid });
    }
    print_lines(completions)?;
    report.parts().for_each(tell_remarks);
    tell_diagnosis(&report);
    Ok(Exit::Success)
}

pub(crate) fn report(bodies: &Bodies) -> Result<Exit, Failure> {
    print_lines([read(bodies)?.report])?;
    Ok(Exit::Success)
}

pub(crate) fn follow_up(bodies: &Bodies) -> Result<Exit, Failure> {
    let lacking = || Failure::Message("follow-up needs the first request: give it with --request".to_owned());
    bodies.reading.request.as_ref().ok_or_else(lacking)?;
    let Finished { reply, report, request } = read(bodies)?;
    let request = request.ok_or_else(lacking)?;
    let Some(follow_up) = reply.follow_up(&request.json) else {
        tell(format_args!("no follow-up: {}", why_none(&report)));
        return Ok(Exit::Invalid);
    };
    print_lines([Escaped(&follow_up.request_text(&request.text))])?;
    tell(format_args!("{}: {}", follow_up.way(), follow_up.reason()));
    Ok(Exit::Success)
}

pub(crate) fn check_request(Input { file, reading }: &Input) -> Result<Exit, Failure> {
    if file.is_some() && reading.request.is_some() {
        return Err(Failure::Message("give the request as FILE or with --request, not both".to_owned()));
    }
    let request = Request::read(reading.request.as_deref().or(file.as_deref()))?;
    let findings = request.given_to(files::options(reading, reading.from)?)?.check()?;
    print_lines(findings.iter().map(|finding| format!("{}: {finding}", finding.kind().as_str())))?;
    Ok(if findings.is_empty() { Exit::Success } else { Exit::Invalid })
}

/// A reply that has been read to its end, through all of its rounds.
struct Finished {
    reply: Reply,
    report: Report,
    request: Option<Request>,
}

fn read(Bodies { files, reading }: &Bodies) -> Result<Finished, Failure> {
    let request = files::request(reading)?;
    let mut reply = files::reply(reading, request.as_ref(), reading.from)?;
    let mut report = read_body(&mut reply, &files[0])?;
    for file in &files[1..] {
        let Some(request) = &request else {
            let problem = "a later body answers a follow-up, which needs --request; for separate replies, use `audit`";
            return Err(Failure::about(file.display(), problem));
        };
        let Some(follow_up) = reply.follow_up(&request.json) else {
            let problem = format_args!("it cannot answer a follow-up, since there is none: {}", why_none(&report));
            return Err(Failure::about(file.display(), problem));
        };
        reply.resume(&follow_up);
        report = read_body(&mut reply, file)?;
    }
    Ok(Finished { reply, report, request })
}

fn read_body(reply: &mut Reply, file: &Path) -> Result<Report, Failure> {
    let mut reader = Reader::open(Some(file))?;
    // The error of a push is in the report.
    while reader.next_chunk()?.is_some_and(|chunk| reply.push(chunk).is_ok()) {}
    Ok(reply.finish())
}

/// Why a reply has no follow-up.
fn why_none(report: &Report) -> String {
    let reason = match report.cause() {
        _ if report.outcome() == Outcome::Complete => return "the reply is complete".to_owned(),
        Some(Cause::Filtered | Cause::Refused | Cause::ProviderError) => {
            "a filter, a refusal or an error stopped the reply"
        }
        _ if report.calls().iter().any(|call| call.value().is_ok()) => "the calls that are whole must be run first",
        _ if report.rounds().len() > 2 => "the last rounds got no further",
        _ => "no change to the request would help",
    };
    format!("{reason}. It is {}: {}", headline(report), report.message())
}

fn value_or_salvage(part: &PartReport) -> Option<&Completion<'static>> {
    part.completion().or(part.salvage())
}

/// What in a printed value was mended or supplied.
fn tell_remarks(part: &PartReport) {
    let call = part.name().map(|name| format!(" in `{name}`")).unwrap_or_default();
    part.notes().iter().for_each(|note| tell(format_args!("note{call}: {note}")));
    value_or_salvage(part)
        .into_iter()
        .flat_map(Completion::marks)
        .for_each(|mark| tell(format_args!("mark{call}: {mark}")));
}

fn tell_diagnosis(report: &Report) {
    if report.outcome() != Outcome::Complete {
        tell(format_args!("{}: {}", headline(report), report.message()));
    }
}

/// The outcome with its cause, such as `cut (token-limit)`.
pub(crate) fn headline(report: &Report) -> String {
    match report.cause() {
        Some(cause) => format!("{} ({cause})", report.outcome()),
        None => report.outcome().to_string(),
    }
}
