//! Lookups that several dialects share.

use super::spec::Clues;
use crate::provider::delta::Signal;
use crate::provider::emitter::Emitter;
use crate::provider::finding::{Finding, FindingKind};
use crate::provider::json::Node;

const MAX_CHOICES: u64 = 1024;

/// The one of several alternative replies that is to be read. `is_cut` tells whether another stopped for length.
pub(super) fn chosen<'a>(choices: Node<'a>, is_cut: fn(Node<'_>) -> bool, out: &mut Emitter<'_>) -> Node<'a> {
    let mut chosen = choices.find(|_| false);
    for (position, choice) in (0..).zip(choices.items()) {
        let index = choice.get("index").count().unwrap_or(position);
        if out.is_chosen(index) {
            if chosen.exists() {
                out.signal(Signal::Unreadable("two of its choices have the same index"));
            }
            chosen = chosen.or(choice);
        } else if is_cut(choice) && index < MAX_CHOICES {
            out.origin().other_cut_choices.insert(index);
        }
    }
    chosen
}

/// The items of an array, each with its position as a call's index.
pub(super) fn numbered(array: Node<'_>) -> impl Iterator<Item = (Option<u64>, Node<'_>)> {
    (0..).map(Some).zip(array.items())
}

/// OpenAI's usage object, given the names of its counts. Only the total shows that xAI counts reasoning apart.
pub(super) fn read_openai_usage(usage: Node<'_>, [input, output, details]: [&str; 3], out: &mut Emitter<'_>) {
    let [input, output, details, total] = usage.pick([input, output, details, "total_tokens"]);
    out.usage(output);
    let reasoning = details.get("reasoning_tokens");
    if let Some(tokens @ 1..) = reasoning.count() {
        let sum = [input, output].iter().try_fold(tokens, |sum, node| sum.checked_add(node.count()?));
        out.reasoning_usage(reasoning, sum.is_none() || sum != total.count());
    }
}

/// The number in the name of a model of OpenAI's API, such as 4 for `gpt-4o`. Its `o` series counts as 5.
pub(super) fn openai_generation(model: &str) -> Option<u8> {
    match model.trim_start_matches("ft:").trim_start_matches("chat").as_bytes() {
        [b'g', b'p', b't', b'-', digit @ b'1'..=b'9', ..] => Some(digit - b'0'),
        [b'o', b'1'..=b'9'] | [b'o', b'1'..=b'9', b'-', ..] => Some(5),
        _ => None,
    }
}

/// For a dialect that takes the content's schema under `own_name`, and not where Chat Completions has it.
pub(super) fn ignores_response_format(clues: &Clues, own_name: &str) -> Vec<Finding> {
    let message = format!("This API does not read `response_format`. Send the schema under `{own_name}`.");
    let is_misplaced = clues.has("response_format") && !clues.has(own_name);
    is_misplaced.then(|| Finding::new(FindingKind::IgnoredSchema, message)).into_iter().collect()
}
