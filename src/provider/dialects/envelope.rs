//! JSON that holds a provider's body: a row of a Batch's results, or whatever a log or an SDK has put around it.

use super::errors;
use crate::provider::json::Node;

/// The keys that a row may have before its body.
pub(crate) const KEYS: &str = "custom_id key recordId request modelInput processed_time sdkHttpResponse \
    ResponseMetadata";

/// How many objects and lists may stand around a body.
const MAX_DEPTH: usize = 3;

/// The id that the caller gave to a row.
pub(crate) fn row_id(row: Node<'_>) -> Node<'_> {
    let [custom_id, key, record_id] = row.pick(["custom_id", "key", "recordId"]);
    custom_id.or(key).or(record_id)
}

/// Whether this is a row of a Batch's results, with or without a body.
pub(crate) fn is_row(row: Node<'_>) -> bool {
    let [custom_id, record_id, key, request, response, result, error, status] =
        row.pick(["custom_id", "recordId", "key", "request", "response", "result", "error", "status"]);
    let has_result = response.is_object() || result.get("type").exists() || error.exists() || row.is_open();
    let has_failed = error.or(status).get("message").is_string();
    custom_id.or(record_id).is_string() && has_result
        || key.is_string() && has_failed
        || request.get("contents").exists() && status.is_string()
}

/// Why a row holds no reply, if it says so.
pub(crate) fn failure(row: Node<'_>) -> Option<String> {
    let [response, result, error, status] = row.pick(["response", "result", "error", "status"]);
    let [code, body] = response.pick(["status_code", "body"]);
    if errors::holds_error(error) {
        Some(errors::message(row))
    } else if let Some(code @ (..200 | 300..)) = code.count() {
        Some(format!("{} (HTTP status {code})", errors::message(body.or(response))))
    } else if result.get("error").exists() {
        Some(errors::message(result.get("error")))
    } else if let Some(state) = result.get("type").text().filter(|state| state != "succeeded") {
        Some(format!("the request's state in the batch is `{state}`"))
    } else if errors::is_error(body.or(response)) {
        Some(errors::message(body.or(response)))
    } else {
        (errors::holds_error(status) && !response.has_children()).then(|| errors::message(status))
    }
}

/// Calls `found` for each object in `holder` that `is_body` accepts.
pub(crate) fn find_bodies<'a>(holder: Node<'a>, is_body: &impl Fn(Node<'a>) -> bool, found: &mut impl FnMut(Node<'a>)) {
    search(holder, MAX_DEPTH, is_body, found);
}

fn search<'a>(holder: Node<'a>, depth: usize, is_body: &impl Fn(Node<'a>) -> bool, found: &mut impl FnMut(Node<'a>)) {
    // A row may repeat its request, whose conversation can hold earlier replies.
    let members = holder.members().filter(|(key, _)| !key.is("request") && !key.is("modelInput"));
    for value in members.map(|(_, value)| value).chain(holder.items()).filter(|value| value.has_children() && depth > 0)
    {
        // A model's own JSON may look a little like a body, but has none of these.
        let marks = ["model", "usage", "choices", "candidates", "promptFeedback", "stopReason", "stop_reason"];
        if value.pick(marks).iter().any(|mark| mark.exists()) && is_body(value) {
            found(value);
        } else {
            search(value, depth - 1, is_body, found);
        }
    }
}
