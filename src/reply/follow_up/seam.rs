//! Finds a continuation that joins its prefill as JSON, but does not go on from it.

use super::reading::{Reading, open_values};
use crate::reply::content::Content;
use crate::reply::prefill::Prefill;
use crate::reply::text::trial;
use crate::tape::View;
use crate::{Error, ErrorKind, Parser, Schema};

/// A shorter string may come twice by chance.
const LEAST_REPEATED_STRING: usize = 8;
/// No marker of reasoning is longer.
const LONGEST_MARKER: usize = 32;

/// `earlier` is the content that `prefill` was made from, and `content` has read the continuation to its end.
pub(super) fn check(earlier: &Reading, prefill: &str, content: &Content) -> Result<(), Error> {
    let reply = content.text.bytes();
    let join = || trial(content.options, Some(earlier.parser.schema()), &[prefill.as_bytes(), reply].concat(), false);
    let fault = match content.prefill {
        Prefill::Joined if extends_finished_number(earlier, prefill, reply) => "adds digits to a finished number",
        Prefill::Joined if open_string(earlier).is_some_and(|text| reply.trim_ascii_start().starts_with(text)) => {
            "begins the open string again"
        }
        Prefill::Joined if earlier.parser.has_begun() && begins_with_reasoning(reply) => "begins with reasoning",
        Prefill::Replaced
            if has_other_start(earlier.parser.view(), content.text.parser().view()) && join().error().is_none() =>
        {
            "may be a new answer, or only the next value inside the first"
        }
        _ => return Ok(()),
    };
    Err(Error::new(ErrorKind::Ambiguous, format!("the continuation {fault}")))
}

/// The white space that had ended the number was left out of the prefill.
fn extends_finished_number(earlier: &Reading, prefill: &str, reply: &[u8]) -> bool {
    let was_ended = earlier.text.get(prefill.len()..).is_some_and(|rest| rest.starts_with(char::is_whitespace));
    let is_in_string = earlier.parser.could_continue("!");
    was_ended
        && !is_in_string
        && prefill.ends_with(|last: char| last.is_ascii_digit())
        && matches!(reply.first(), Some(b'0'..=b'9' | b'.' | b'e' | b'E'))
}

fn begins_with_reasoning(reply: &[u8]) -> bool {
    let mut parser = Parser::new(&Schema::any());
    let mut start = reply.trim_ascii_start().iter().take(LONGEST_MARKER);
    start.any(|&byte| parser.push([byte]).is_ok() && parser.surroundings().in_reasoning)
        && !parser.surroundings().prose_before
}

fn open_string(earlier: &Reading) -> Option<&[u8]> {
    let text = open_values(&earlier.parser).last()?.as_str()?.trim();
    (text.len() >= LEAST_REPEATED_STRING).then_some(text.as_bytes())
}

/// Whether the first member or item was finished, and is now another.
fn has_other_start(earlier: Option<View<'_>>, now: Option<View<'_>>) -> bool {
    let first = |root: Option<View<'_>>| {
        let child = root?.item(0).or(root?.members().next().map(|(_, value)| value))?;
        child.is_finished().then(|| child.to_value())
    };
    first(earlier).is_some_and(|earlier| first(now) != Some(earlier))
}
