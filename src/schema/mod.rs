//! A JSON Schema as a flat table. Only its caches change later, and no result depends on them.
//!
//! Each subschema is a node with one [`Plan`] for each class of value. A plan is a constant, a single clause (the
//! keywords of one subschema for that class), or a [`Formula`] over clauses.

mod automaton;
mod clauses;
mod compile;
mod constant;
mod containers;
mod delegate;
mod formula;
mod ids;
mod index;
mod keyword;
mod options;
mod order;
mod plan;
mod reader;
mod scalars;
mod string_set;
mod subschema;
mod summary;
mod table;
mod verdict;
mod wrapper;

pub(crate) use automaton::{Automaton, Walk};
pub(crate) use containers::{ArrayClause, Matches, ObjectClause};
pub(crate) use delegate::Delegate;
pub(crate) use formula::{Formula, Gate, Verdicts};
pub(crate) use ids::{ClauseId, NodeId, Plan, Verdict};
pub(crate) use keyword::{ArrayKeyword, Failure, Keyword, NumberKeyword, ObjectKeyword, StringKeyword};
pub use options::SchemaOptions;
pub(crate) use order::Spelled;
pub(crate) use scalars::{Bound, Integers, NumberClause, Progress, Scalar, StringClause, Text};
pub(crate) use string_set::StringSet;
pub(crate) use summary::{ContainerSummary, Shape};
pub(crate) use table::{Node, Table};

use std::fmt;
use std::sync::{Arc, LazyLock, OnceLock};

use serde_json::Value;

use crate::base::error::Error;
use crate::tape::{Tape, View};

/// A compiled JSON Schema. Clones share it, on any thread.
///
/// Drafts 4, 6, 7, 2019-09 and 2020-12 are read, by `$schema`. Without one the draft is 2020-12, and what OpenAPI and
/// Gemini add is understood too: `nullable`, a boolean `exclusiveMinimum`, upper-case type names. A tool definition, a
/// response format or a request stands for the schema inside it.
///
/// ```
/// use json_sofar::{Parser, Schema};
///
/// let schema = Schema::new(&serde_json::json!({"type": "array", "items": {"type": "integer"}}))?;
/// let error = Parser::new(&schema).push(r#"[1, 2, "x"#).unwrap_err();
/// assert_eq!((error.pointer(), error.schema_location()), ("/2", Some("#/items/type")));
/// # Ok::<(), json_sofar::Error>(())
/// ```
#[derive(Clone)]
pub struct Schema(Arc<Compiled>);

/// It is aligned to keep the table off the cache line of the count of references, which every parser writes.
#[repr(align(128))]
struct Compiled {
    table: Table,
    /// The JSON, in a form that is several times cheaper to copy than a `Value`.
    source: Tape,
    json: OnceLock<Value>,
    options: SchemaOptions,
    /// See [`Schema::list`].
    list: OnceLock<Schema>,
}

impl Schema {
    /// Compiles a schema with the default [`options`](Self::options).
    ///
    /// # Errors
    ///
    /// See [`SchemaOptions::build`].
    pub fn new(schema: &Value) -> Result<Self, Error> {
        Self::options().build(schema)
    }

    /// The schema of a Rust type, as `schemars` derives it for deserializing. It needs the feature `schemars`.
    ///
    /// ```
    /// use json_sofar::{Parser, Schema};
    ///
    /// #[derive(serde::Deserialize, schemars::JsonSchema)]
    /// struct Grade {
    ///     score: u8,
    ///     summary: String,
    ///     advice: Option<String>,
    /// }
    ///
    /// let mut parser = Parser::new(&Schema::of::<Grade>()?);
    /// parser.push(r#"{"score": 4, "summary": "Clear, bu"#)?;
    /// let grade: Grade = parser.complete()?.deserialize()?;
    /// assert_eq!((grade.score, grade.summary.as_str(), grade.advice), (4, "Clear, bu", None));
    /// assert!(Parser::new(parser.schema()).push(r#"{"score": 256,"#).is_err());
    /// # Ok::<(), json_sofar::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the type's attributes make a malformed schema, such as a pattern that is no regular expression.
    #[cfg(feature = "schemars")]
    pub fn of<T: schemars::JsonSchema + ?Sized>() -> Result<Self, Error> {
        Self::new(schemars::SchemaGenerator::default().into_root_schema_for::<T>().as_value())
    }

    /// The schema that any JSON satisfies.
    pub fn any() -> Self {
        static ANY: LazyLock<Schema> =
            LazyLock::new(|| Schema::options().finish(Table::any(), &serde_json::Map::new().into()));
        ANY.clone()
    }

    /// Starts from the defaults: formats are asserted, and `$ref` resolves only inside the schema.
    pub fn options() -> SchemaOptions {
        SchemaOptions::default()
    }

    /// The JSON that it was compiled from, to put in a request.
    ///
    /// A model writes members in the order of `properties`. `serde_json` sorts them by name unless its feature
    /// `preserve_order` is on, so turn that on to keep the order of a type's fields.
    pub fn as_json(&self) -> &Value {
        self.0.json.get_or_init(|| View::finished(&self.0.source, 0).to_value())
    }

    /// The schema of an array whose items each satisfy this one. References and locations stay those of this one.
    pub(crate) fn list(&self) -> Self {
        let (Compiled { options, list, .. }, json) = (&*self.0, self.as_json());
        let compile = || {
            let table =
                compile::compile(json, options, true).expect("it has compiled once, and the array costs no step");
            options.finish(table, &serde_json::json!({"type": "array", "items": json}))
        };
        list.get_or_init(compile).clone()
    }

    #[inline(always)]
    pub(crate) fn table(&self) -> &Table {
        &self.0.table
    }
}

impl fmt::Debug for Schema {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Schema").field("subschemas", &self.table().nodes.len()).finish_non_exhaustive()
    }
}

impl SchemaOptions {
    /// Compiles a schema. One that nothing satisfies compiles too, and refuses everything.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::Schema`](crate::ErrorKind::Schema) for a malformed keyword or a `$ref` to something that was not
    /// handed in, and [`ErrorKind::Limit`](crate::ErrorKind::Limit) for a schema that is too large.
    pub fn build(&self, schema: &Value) -> Result<Schema, Error> {
        let schema = wrapper::unwrap(schema)?;
        Ok(self.finish(compile::compile(&schema, self, false)?, &schema))
    }

    fn finish(&self, table: Table, json: &Value) -> Schema {
        Schema(Arc::new(Compiled {
            table,
            source: Tape::of(json),
            json: OnceLock::new(),
            options: self.clone(),
            list: OnceLock::new(),
        }))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_list_keeps_the_references_and_locations_of_its_items() {
        let item = Schema::new(&json!({"type": "object", "properties": {"n": {"maximum": 1}, "more": {"$ref": "#"}}}));
        let mut parser = crate::Parser::strict(&item.unwrap().list());
        let error = parser.push(r#"[{}, {"more": {"n": 2}}]"#).unwrap_err();
        assert_eq!((error.pointer(), error.schema_location()), ("/1/more/n", Some("#/properties/n/maximum")));
    }
}
