//! What callers hand in for a schema: often it is wrapped as a provider's API takes it, or written in its style.

use std::borrow::Cow;

use serde_json::Value;

use super::reader::asserts_nothing;
use crate::base::error::{Error, ErrorKind};
use crate::provider::{open_api, schema_inside};

/// The JSON Schema that `given` stands for. Taken as it is, a tool definition, a response format or a request would
/// let every value pass.
pub(super) fn unwrap(given: &Value) -> Result<Cow<'_, Value>, Error> {
    let mut schema = Cow::Borrowed(given);
    while asserts_nothing(&schema) && schema.get("$schema").is_none() && !open_api::is_styled(&schema) {
        let Some(inner) = schema_inside(&schema)? else { break };
        let not_json = |error| Error::new(ErrorKind::Schema, format!("the schema inside it is not JSON: {error}"));
        schema = Cow::Owned(inner.parse().map_err(not_json)?);
    }
    Ok(if open_api::is_styled(&schema) { Cow::Owned(open_api::to_json_schema(schema.into_owned())) } else { schema })
}
