//! The command line of `json-sofar`.

mod args;
mod exit;
mod files;
mod terminal;
mod verbs;
mod watch;

use std::process::ExitCode;

use clap::Parser;

use args::{Args, Verb};

fn main() -> ExitCode {
    let result = match Args::parse().verb {
        Verb::Parse(input) => verbs::parse(&input),
        Verb::Complete { input, require } => verbs::complete(&input, &require),
        Verb::Report(input) => verbs::report(&input),
        Verb::Watch { input, accept } => watch::run(&input, accept.as_deref()),
        Verb::CheckRequest(input) => verbs::check_request(&input),
    };
    ExitCode::from(result.unwrap_or_else(exit::Failure::announce) as u8)
}
