//! Providers' error bodies, which rarely show their dialect.

use crate::provider::framing::binary::Headers;
use crate::provider::json::Node;

/// The top-level keys that only error bodies have.
pub(crate) const KEYS: &str =
    "code detail details error error_type estimated_time Message param request_id statusCode status_code user_id";

pub(crate) fn is_error(event: Node<'_>) -> bool {
    let [error, kind, object] = event.pick(["error", "type", "object"]);
    holds_error(error) || names_error(&kind.bytes()) || object.is("error")
}

/// Whether an event with this name or type reports an error.
pub(crate) fn names_error(name: &[u8]) -> bool {
    name.ends_with(b"error") || name.ends_with(b"Exception")
}

/// Some servers send an empty or false `error` with every reply.
pub(super) fn holds_error(error: Node<'_>) -> bool {
    let says_something = |value: Node<'_>| value.text().is_some() || value.has_children() || value.count() > Some(0);
    match error.is_object() {
        true => error.members().any(|(_, value)| says_something(value)),
        false => error.is_true() || says_something(error),
    }
}

/// The error bodies of Bedrock, Cohere, Mistral and others, which have no `error`.
pub(crate) fn is_bare_message(event: Node<'_>) -> bool {
    let [message, capitalised, detail, kind] = event.pick(["message", "Message", "detail", "type"]);
    let is_keep_alive = kind.is("ping") || kind.is("keepalive");
    (message.is_string() || capitalised.is_string() || detail.exists()) && !is_keep_alive
}

/// The message of an event or a choice that holds an error, with its code.
pub(crate) fn message(event: Node<'_>) -> String {
    let error = event.get("error");
    let holder = if error.is_object() { error } else { event };
    let [message, capitalised, detail, code, status, kind] =
        holder.pick(["message", "Message", "detail", "code", "status", "type"]);
    let message = message.or(capitalised).or(detail).or(error).or(event);
    let text = message.text().unwrap_or_else(|| String::from_utf8_lossy(message.spelling()));
    match [code, status, kind].into_iter().filter_map(Node::text).find(|label| label != "error") {
        Some(label) => format!("{text} ({label})"),
        None => text.into_owned(),
    }
}

/// The message of a Bedrock frame whose type is `exception` or `error`.
pub(crate) fn bedrock_message(headers: &Headers<'_>, payload: Node<'_>) -> String {
    let text = match payload.is_object() && headers.error_message.is_empty() {
        true => message(payload).into(),
        false => String::from_utf8_lossy(headers.error_message),
    };
    format!("{text} ({})", String::from_utf8_lossy(headers.error_name))
}
