//! How a schema is compiled.

use serde_json::Value;

use crate::base::limits::Limits;

/// How to compile a [`Schema`](super::Schema).
///
/// ```
/// use json_sofar::Schema;
/// use serde_json::json;
///
/// let schema = Schema::options()
///     .resource("https://example.com/score", json!({"type": "number", "maximum": 5}))
///     .build(&json!({"items": {"$ref": "https://example.com/score"}}))?;
/// # Ok::<(), json_sofar::Error>(())
/// ```
#[derive(Debug, Clone)]
#[must_use]
pub struct SchemaOptions {
    pub(super) formats: bool,
    pub(super) resources: Vec<(String, Value)>,
    pub(super) limits: Limits,
}

impl Default for SchemaOptions {
    fn default() -> Self {
        Self { formats: true, resources: Vec::new(), limits: Limits::default() }
    }
}

impl SchemaOptions {
    /// Whether `format` is asserted. Unknown formats are ignored either way.
    pub fn formats(mut self, asserted: bool) -> Self {
        self.formats = asserted;
        self
    }

    /// Hands in a document that `$ref` may name. Nothing is ever fetched.
    pub fn resource(mut self, uri: &str, resource: Value) -> Self {
        self.resources.push((uri.to_owned(), resource));
        self
    }

    /// Sets [`Limits::steps`] for compiling, and for working out the smallest value of each subschema.
    pub fn limits(mut self, limits: Limits) -> Self {
        self.limits = limits;
        self
    }
}
