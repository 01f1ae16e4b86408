//! The verb `audit`: how many of a log's replies were cut, and why.
//!
//! The main thread turns `paths` into `jobs`, each a block of `rows` or one body. A `judge` on each core reads them,
//! and the main thread adds up each `tally` in the order of the input, so that the output never depends on timing.

mod envelope;
mod interner;
mod jobs;
mod judge;
mod members;
mod paths;
mod progress;
mod requests;
mod rows;
mod settings;
mod summary;
mod tally;

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::thread;

use json_sofar::Source;
use pariter::IteratorExt;

use crate::args::Audit;
use crate::exit::{Exit, Failure, print_lines, tell};
use crate::files;
use judge::Judge;
use progress::Progress;
use requests::Requests;
use summary::plural;
use tally::{Examples, Tally};

pub(crate) fn run(audit: &Audit) -> Result<Exit, Failure> {
    let Audit { paths, reading, .. } = audit;
    check_paths(audit)?;
    let source = if reading.from == Source::Auto { Source::Provider } else { reading.from };
    let base = files::options(reading, source)?;
    let fallback = match files::request(reading)? {
        Some(request) => Some(request.given_to(base.clone())?),
        None => reading.schema.is_some().then(|| base.clone()),
    };

    let others: Vec<_> = audit.requests.iter().chain(&reading.schema).chain(&reading.request).collect();
    // Lines of JSON on the same terminal show progress by themselves.
    let progress = Progress::new(!(audit.json && io::stdout().is_terminal()), || {
        total_size(paths::walk(paths, &others).flatten().chain(audit.requests.iter().cloned()))
    });
    let requests = Requests::read(&audit.requests, &progress)?;
    let (mut tally, mut answers) = (Tally::default(), vec![0_u8; requests.len()]);
    let mut judge = Judge::new(base, fallback, (!audit.requests.is_empty()).then_some(&requests), audit.json);
    thread::scope(|scope| {
        let jobs = paths::walk(paths, &others).flat_map(|file| jobs::of_file(file, source, &progress));
        jobs.parallel_map_scoped(scope, move |job| judge.run(job)).try_for_each(|findings| {
            tally.merge(findings.tally);
            for request in findings.answered {
                answers[request as usize] = answers[request as usize].saturating_add(1);
            }
            progress.show_count(tally.replies);
            io::stdout().write_all(&findings.lines)
        })
    })?;
    drop(progress);

    if tally.replies + tally.unreadable.count == 0 {
        return Err(Failure::Message("there is no reply to audit: the folder has no files".to_owned()));
    }
    conclude(&tally, &requests, &answers, audit.json)
}

/// Finds a mistyped path before the work begins.
fn check_paths(audit: &Audit) -> Result<(), Failure> {
    let paths = || audit.paths.iter().chain(&audit.requests);
    if paths().filter(|&path| path == Path::new("-")).count() > 1 {
        return Err(Failure::Message("standard input can be read only once; name the other file".to_owned()));
    }
    paths()
        .filter(|&path| path != Path::new("-"))
        .try_for_each(|path| path.metadata().map(drop).map_err(|error| Failure::about(path.display(), error)))
}

/// `None` if any of the files is a pipe.
fn total_size(files: impl Iterator<Item = PathBuf>) -> Option<u64> {
    files.map(|path| Some(path.metadata().ok().filter(|file| file.is_file())?.len())).sum()
}

/// `answers` has the number of replies to each request.
fn conclude(tally: &Tally, requests: &Requests, answers: &[u8], is_json: bool) -> Result<Exit, Failure> {
    let (mut unanswered, mut repeated) = (Examples::default(), Examples::default());
    for (request, &count) in (0..).zip(answers) {
        match count {
            0 => unanswered.add(|| requests.id(request)),
            1 => {}
            _ => repeated.add(|| requests.id(request)),
        }
    }
    let remarks = [
        (&requests.unreadable, "could not be read"),
        (&unanswered, "had no reply here"),
        (&repeated, "had several replies, each of which is counted"),
    ];
    let mut remarks =
        Vec::from(remarks.map(|(it, what)| (format!("{} {what}", plural(it.count, "request", "requests")), it)));
    remarks.retain(|(_, examples)| examples.count > 0);
    if is_json {
        remarks.iter().for_each(|(title, examples)| tell(format_args!("{title}; the first is {}", examples.first[0])));
    } else {
        print_lines(summary::lines(tally, &remarks))?;
    }
    Ok(if tally.is_all_complete() && requests.unreadable.count == 0 { Exit::Success } else { Exit::Invalid })
}
