//! The keywords on scalars that `jsonschema` decides: `pattern`, `format`, `content*` and `multipleOf`.

use std::cell::RefCell;
use std::sync::{Arc, OnceLock};

use jsonschema::error::ValidationErrorKind;
use jsonschema::{Draft, PatternOptions, Validator, formats};
use serde_json::Value;

use super::automaton::Automaton;
use super::ids::Verdict;
use crate::base::num::Num;

/// A pattern may backtrack between these powers of four times on one string.
const BACKTRACKS: std::ops::RangeInclusive<u32> = 6..=10;

/// A longer string gets a copy of its own, so that no thread keeps a large buffer.
const LONGEST_BUFFERED: usize = 4096;

#[derive(Debug)]
pub(crate) struct Delegate {
    pub(crate) keyword: &'static str,
    /// A schema with only this keyword, and those that it works with.
    schema: Value,
    test: Test,
    automata: OnceLock<Vec<Arc<Automaton>>>,
}

/// A validator reads a `Value`: one over our own types would compile all of `jsonschema` again into this crate.
#[derive(Debug)]
enum Test {
    Function(fn(&str) -> bool),
    Validator(OnceLock<Option<Validator>>),
    /// For a pattern with look-arounds or back-references, a validator for each of the [`BACKTRACKS`].
    Backtracking(Box<[OnceLock<Option<Validator>>]>),
}

impl Delegate {
    /// `None` for a pattern that is no regular expression.
    pub(super) fn new(keyword: &'static str, schema: Value, draft: Draft) -> Option<Self> {
        // The meta-schema of draft 7 would refuse patterns that people write, such as `(?i)yes` and `\A\d+\z`.
        let linear = || jsonschema::options().with_pattern_options(PatternOptions::regex()).build(&schema);
        let test = match (keyword == "pattern").then(linear) {
            Some(Ok(validator)) => Test::Validator(Some(validator).into()),
            Some(Err(_)) => {
                let first = Some(backtracking(&schema, *BACKTRACKS.start())?).into();
                Test::Backtracking([first].into_iter().chain(BACKTRACKS.skip(1).map(|_| OnceLock::new())).collect())
            }
            None => match schema["format"].as_str().and_then(|format| format_test(format, draft)) {
                Some(test) => Test::Function(test),
                None => Test::Validator(OnceLock::new()),
            },
        };
        Some(Self { keyword, schema, test, automata: OnceLock::new() })
    }

    pub(crate) fn argument(&self) -> &Value {
        &self.schema[self.keyword]
    }

    /// The automata of a pattern, which are built at first use. Any other keyword has none.
    pub(crate) fn automata(&self) -> &[Arc<Automaton>] {
        self.automata.get_or_init(|| self.schema["pattern"].as_str().map(Automaton::for_pattern).unwrap_or_default())
    }

    /// How many times a test of this many bytes may backtrack: zero unless the pattern needs to.
    pub(crate) fn most_backtracks(&self, length: usize) -> usize {
        if matches!(self.test, Test::Backtracking(_)) { 4_usize.pow(backtracks_for(length)) } else { 0 }
    }

    /// `Pending` if a pattern has backtracked as much as it may, with no answer.
    #[inline(never)]
    pub(crate) fn test(&self, text: &str) -> Verdict {
        match &self.test {
            Test::Function(test) => test(text).into(),
            Test::Validator(_) => with_value(text, |value| self.is_valid(value)).into(),
            Test::Backtracking(validators) => {
                let power = backtracks_for(text.len());
                let validator = &validators[(power - BACKTRACKS.start()) as usize];
                let Some(validator) = validator.get_or_init(|| backtracking(&self.schema, power)) else {
                    return Verdict::Pending;
                };
                with_value(text, |value| match validator.validate(value) {
                    Ok(()) => Verdict::Pass,
                    Err(error) if matches!(error.kind(), ValidationErrorKind::Pattern { .. }) => Verdict::Fail,
                    Err(_) => Verdict::Pending,
                })
            }
        }
    }

    #[inline(never)]
    pub(super) fn divides(&self, number: Num) -> bool {
        self.is_valid(&number.to_number().into())
    }

    /// Draft 7 is the one that asserts `format` and `content*`.
    fn is_valid(&self, value: &Value) -> bool {
        let Test::Validator(validator) = &self.test else { return false };
        validator
            .get_or_init(|| jsonschema::draft7::new(&self.schema).ok())
            .as_ref()
            .is_some_and(|it| it.is_valid(value))
    }
}

/// Equal keywords share one delegate, so its address tells.
impl PartialEq for Delegate {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

/// The allowance grows with the string, so that many short ones take linear time. For a very long string it falls
/// again, since each backtrack may read all of it.
fn backtracks_for(length: usize) -> u32 {
    let length = length.max(1) as u64;
    (length << 10).min((1 << 32) / length).max(1).ilog(4).clamp(*BACKTRACKS.start(), *BACKTRACKS.end())
}

fn backtracking(schema: &Value, power: u32) -> Option<Validator> {
    let engine = PatternOptions::fancy_regex().backtrack_limit(4_usize.pow(power));
    jsonschema::options().with_pattern_options(engine).build(schema).ok()
}

/// Calls `test` with the text as a `Value`, mostly without allocating.
fn with_value<T>(text: &str, test: impl Fn(&Value) -> T) -> T {
    thread_local!(static BUFFER: RefCell<Value> = const { RefCell::new(Value::String(String::new())) });
    let in_buffer = |buffer: &RefCell<Value>| {
        let value = &mut *buffer.borrow_mut();
        if let Value::String(buffer) = value {
            text.clone_into(buffer);
        }
        test(value)
    };
    let outcome = (text.len() <= LONGEST_BUFFERED).then(|| BUFFER.try_with(in_buffer));
    outcome.and_then(Result::ok).unwrap_or_else(|| test(&text.into()))
}

/// Whether the draft has this format.
pub(super) fn is_format(format: &str, draft: Draft) -> bool {
    jsonschema::options().is_known_format(draft, format) || matches!(format, "idn-email" | "idn-hostname")
}

/// `None` for a format that only a validator checks.
fn format_test(format: &str, draft: Draft) -> Option<fn(&str) -> bool> {
    Some(match format {
        "date" => formats::is_valid_date,
        "date-time" => formats::is_valid_datetime,
        "duration" => formats::is_valid_duration,
        "email" => formats::is_valid_email,
        "hostname" if draft < Draft::Draft7 => formats::is_valid_hostname_rfc1034,
        "hostname" => formats::is_valid_hostname,
        "idn-email" => |text| formats::is_valid_email(&in_ascii(text)),
        "idn-hostname" => |text| formats::is_valid_hostname(&in_ascii(text)),
        "ipv4" => formats::is_valid_ipv4,
        "ipv6" => formats::is_valid_ipv6,
        "time" => formats::is_valid_time,
        "uri" => formats::is_valid_uri,
        "uri-reference" => formats::is_valid_uri_reference,
        "uuid" => formats::is_valid_uuid,
        _ => return None,
    })
}

/// An international name with a letter for each visible character beyond ASCII. Which of those IDNA 2008 allows is not
/// checked, since its tables would add some twenty crates to every build.
fn in_ascii(name: &str) -> String {
    let stand_in = |character: char| match character {
        '\u{3002}' | '\u{FF0E}' | '\u{FF61}' => '.',
        _ if character.is_ascii() => character,
        _ if character.is_whitespace() || character.is_control() => ' ',
        _ => 'a',
    };
    name.chars().map(stand_in).collect()
}
