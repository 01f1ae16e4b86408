//! How the program ends, and what it says then.

use std::fmt::Display;
use std::io::{self, BufWriter, Write};

use json_sofar::{Escaped, Outcome};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Exit {
    Success = 0,
    Invalid = 1,
    Usage = 2,
    Cut = 3,
    NoJson = 4,
    Rejected = 5,
    /// What a shell reports for SIGPIPE. Success would claim a verdict that was never reached.
    ClosedPipe = 141,
}

impl From<Outcome> for Exit {
    fn from(outcome: Outcome) -> Self {
        match outcome {
            Outcome::Complete => Self::Success,
            Outcome::Invalid => Self::Invalid,
            Outcome::Cut => Self::Cut,
            _ => Self::NoJson,
        }
    }
}

/// Why a verb could not do its work.
#[derive(Debug)]
pub(crate) enum Failure {
    Message(String),
    Output(io::Error),
}

impl Failure {
    pub(crate) fn about(subject: impl Display, problem: impl Display) -> Self {
        Self::Message(format!("{subject}: {problem}"))
    }

    pub(crate) fn announce(self) -> Exit {
        match self {
            Self::Output(error) if error.kind() == io::ErrorKind::BrokenPipe => return Exit::ClosedPipe,
            Self::Output(error) => tell(format_args!("json-sofar: cannot write the output: {error}")),
            Self::Message(message) => tell(format_args!("json-sofar: {message}")),
        }
        Exit::Usage
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Output(error)
    }
}

impl From<json_sofar::Error> for Failure {
    fn from(error: json_sofar::Error) -> Self {
        Self::Message(error.to_string())
    }
}

pub(crate) fn print_lines(lines: impl IntoIterator<Item = impl Display>) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(64 << 10, io::stdout().lock());
    lines.into_iter().try_for_each(|line| writeln!(out, "{line}"))?;
    out.flush()
}

/// Writes a line to standard error. If that is closed, there is nobody left to tell.
pub(crate) fn tell(line: impl Display) {
    _ = io::stderr().write_all(format!("{}\n", Escaped(&line.to_string())).as_bytes());
}
