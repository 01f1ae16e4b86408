//! The command line of `json-sofar`.

mod args;
mod audit;
mod exit;
mod files;
mod terminal;
mod verbs;
mod watch;

use std::process::ExitCode;

use clap::Parser;

use args::{Args, Verb};

/// With the system's allocator, `parse` of a large value spends half of its time in page faults.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let result = match Args::parse().verb {
        Verb::Parse(bodies) => verbs::parse(&bodies),
        Verb::Complete { bodies, require } => verbs::complete(&bodies, &require),
        Verb::Report(bodies) => verbs::report(&bodies),
        Verb::Watch { input, accept } => watch::run(&input, accept.as_deref()),
        Verb::FollowUp(bodies) => verbs::follow_up(&bodies),
        Verb::Audit(audit) => audit::run(&audit),
        Verb::CheckRequest(input) => verbs::check_request(&input),
    };
    ExitCode::from(result.unwrap_or_else(exit::Failure::announce) as u8)
}
