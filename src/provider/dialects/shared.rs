//! Lookups that several dialects share.

use crate::provider::emitter::Emitter;
use crate::provider::json::Node;

/// The first of several alternative replies, which is the only one that is read.
pub(super) fn first_alternative(alternatives: Node<'_>) -> Node<'_> {
    alternatives.find(|alternative| alternative.get("index").count().unwrap_or(0) == 0)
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
