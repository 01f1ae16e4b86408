//! The arguments, and their help.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use json_sofar::{Dialect, Pick, Server, Source};

const EXAMPLES: &str = "\
Examples:
  json-sofar complete --schema judge.json reply.txt      a valid value from a cut reply
  json-sofar report --request request.json reply.sse     why was it cut?
  curl -sN $URL -d @request.json | json-sofar watch --request request.json
  json-sofar follow-up --request request.json reply.sse  the request that gets the rest
  json-sofar audit --requests in.jsonl out.jsonl         how many were cut?
  json-sofar check-request request.json                  before sending it

Exit codes:
  0 complete   1 invalid   2 usage, file or schema error   3 cut   4 no JSON or failed   5 rejected";

/// Reads the JSON that a language model writes: checks it against a schema, completes it if it was cut, and says why.
#[derive(Debug, clap::Parser)]
#[command(version, after_help = EXAMPLES)]
pub(crate) struct Args {
    #[command(subcommand)]
    pub(crate) verb: Verb,
}

#[derive(Debug, clap::Subcommand)]
pub(crate) enum Verb {
    /// Print the value (a line per tool call), only if the model finished it
    #[command(after_help = "Example:\n  json-sofar parse --schema judge.json reply.sse | jq .verdict\n\n\
        Exit codes: 0 complete, 1 invalid, 3 cut, 4 no JSON or failed.")]
    Parse(Bodies),
    /// Print a valid value even if the reply was cut; what is not the model's is listed on standard error
    #[command(after_help = "Example:\n  json-sofar complete --schema judge.json --require /score reply.sse\n\n\
        Exit codes: 0 printed, 1 invalid, 3 cut and refused, 4 no JSON or failed.")]
    Complete {
        #[command(flatten)]
        bodies: Bodies,
        /// Print only if the value at this JSON Pointer arrived whole, even if the rest is invalid; may be repeated
        #[arg(long, value_name = "POINTER", value_parser = pointer)]
        require: Vec<String>,
    },
    /// Print one JSON object: outcome, cause, message, and each part with its value and marks
    #[command(after_help = "Example:\n  json-sofar report --request request.json reply.sse | jq -r .message\n\n\
        The exit code is 0 whatever the outcome.")]
    Report(Bodies),
    /// Show the value as it grows; in a pipe, write one JSON event a line
    #[command(after_help = "Example:\n  curl -sN $URL -d @request.json | json-sofar watch --accept passing.json\n\n\
        Exit codes: 0 complete or accepted, 1 invalid, 3 cut, 4 no JSON or failed, 5 rejected.")]
    Watch {
        #[command(flatten)]
        input: Input,
        /// Stop as soon as the value is sure to satisfy this JSON Schema, or sure not to
        #[arg(long, value_name = "FILE")]
        accept: Option<PathBuf>,
    },
    /// Print the request that gets the rest of a cut reply, or corrects an invalid one
    #[command(
        after_help = "Example:\n  json-sofar follow-up --request request.json 1.sse | curl -sN $URL -d @- > 2.sse\n  \
        json-sofar parse --request request.json 1.sse 2.sse\n\n\
        Exit codes: 0 printed, 1 the reply is complete or no request can help."
    )]
    FollowUp(Bodies),
    /// Count how the replies in logs and Batch results ended, by model and cause, with what to change
    #[command(after_help = "Examples:\n  json-sofar audit --requests batch.jsonl results.jsonl\n  \
        json-sofar audit --json logs/ | jq -r 'select(.outcome == \"cut\") | .id'\n\n\
        Exit codes: 0 all are complete, 1 some are not or cannot be read.")]
    Audit(Audit),
    /// List what in a request body risks a cut
    #[command(after_help = "Example:\n  json-sofar check-request --from anthropic request.json\n\n\
        Exit codes: 0 nothing found, 1 findings.")]
    CheckRequest(Input),
}

#[derive(Debug, clap::Args)]
pub(crate) struct Input {
    /// The input; standard input if it is left out or is "-"
    pub(crate) file: Option<PathBuf>,
    #[command(flatten)]
    pub(crate) reading: Reading,
}

#[derive(Debug, clap::Args)]
pub(crate) struct Bodies {
    /// The input, or "-" for standard input; each later one answers the follow-up to those before it
    #[arg(value_name = "FILE", default_value = "-")]
    pub(crate) files: Vec<PathBuf>,
    #[command(flatten)]
    pub(crate) reading: Reading,
}

#[derive(Debug, clap::Args)]
pub(crate) struct Audit {
    /// Files with a row of JSON for each reply, files with one body, or folders of either
    #[arg(value_name = "PATH", default_value = "-")]
    pub(crate) paths: Vec<PathBuf>,
    /// The requests of a Batch, which are joined to its results by id; may be repeated
    #[arg(long, value_name = "FILE")]
    pub(crate) requests: Vec<PathBuf>,
    /// Print a line of JSON for each reply, in place of the summary
    #[arg(long)]
    pub(crate) json: bool,
    #[command(flatten)]
    pub(crate) reading: Reading,
}

/// How a reply is read.
#[derive(Debug, clap::Args)]
pub(crate) struct Reading {
    /// The JSON Schema of the content [default: the request's, else any JSON]
    #[arg(long, value_name = "FILE")]
    pub(crate) schema: Option<PathBuf>,
    /// The request body, for its schemas, token limit, stop sequences and prefill
    #[arg(long, value_name = "FILE")]
    pub(crate) request: Option<PathBuf>,
    /// Take exactly one RFC 8259 text: no prose, no fences, no mended slips
    #[arg(long)]
    pub(crate) strict: bool,
    /// Refuse a value in the wrong form, such as "4" for 4, where it would be read with a note
    #[arg(long)]
    pub(crate) no_coerce: bool,
    /// Which value to take when the text holds several, or all as an array [default: that is an error]
    #[arg(long, value_name = "WHICH", value_parser = pick())]
    pub(crate) pick: Option<Pick>,
    /// Read tool calls that are written in the content, such as `<tool_call>`, as calls
    #[arg(long)]
    pub(crate) text_calls: bool,
    /// Which of several choices or candidates to read, from 0
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub(crate) choice: usize,
    /// What the input is: the model's own text, or a provider's body
    #[arg(long, value_name = "FORMAT", default_value = "auto", value_parser = source())]
    pub(crate) from: Source,
    /// The server that takes the request [default: told from the request and the body]
    #[arg(long, value_name = "NAME", value_parser = server())]
    pub(crate) server: Option<Server>,
}

fn pointer(text: &str) -> Result<String, &'static str> {
    let is_pointer = text.is_empty() || text.starts_with('/');
    is_pointer.then(|| text.to_owned()).ok_or("a JSON Pointer begins with a slash, as in /score")
}

fn pick() -> impl TypedValueParser<Value = Pick> {
    PossibleValuesParser::new(["first", "last", "all"]).map(|name| match name.as_str() {
        "first" => Pick::First,
        "last" => Pick::Last,
        _ => Pick::All,
    })
}

fn server() -> impl TypedValueParser<Value = Server> {
    PossibleValuesParser::new(Server::ALL.iter().map(|server| server.as_str())).try_map(|name| name.parse::<Server>())
}

fn source() -> impl TypedValueParser<Value = Source> {
    let names = ["auto", "text"].into_iter().chain(Dialect::ALL.iter().map(|dialect| dialect.as_str()));
    PossibleValuesParser::new(names).try_map(|name| match name.as_str() {
        "auto" => Ok(Source::Auto),
        "text" => Ok(Source::Text),
        dialect => dialect.parse().map(Source::Dialect),
    })
}
