//! Picks the keywords out of one subschema, and checks the form of each.

use std::sync::Arc;

use referencing::{Draft, Vocabulary};
use serde_json::{Map, Value};

use super::compile::{Compiler, Context, unresolved};
use super::delegate::Delegate;
use super::ids::NodeId;
use super::keyword::{AnyKeyword, Keyword, Keywords, declaration};
use super::table::Origin;
use crate::base::error::{Error, ErrorKind, Excerpt};
use crate::base::num::Num;

/// A keyword that is present and counts in this draft.
#[derive(Clone, Copy)]
pub(super) struct Entry<'r> {
    pub(super) keyword: &'static str,
    pub(super) value: &'r Value,
}

pub(super) struct Reader<'c, 'r> {
    pub(super) compiler: &'c mut Compiler<'r>,
    pub(super) context: &'c Context<'r>,
    pub(super) node: NodeId,
    /// Each with the bit of its keyword.
    entries: smallvec::SmallVec<[(u64, Entry<'r>); 8]>,
    present: u64,
}

/// Whether no keyword at the root of this object could refuse a value. A `type` that names no JSON type, such as
/// `function`, asserts nothing.
pub(crate) fn asserts_nothing(root: &Value) -> bool {
    let is_type = |name: &str| {
        let types = ["null", "boolean", "integer", "number", "string", "array", "object"];
        types.iter().any(|known| known.eq_ignore_ascii_case(name))
    };
    let asserts = |(key, value): (&String, &Value)| match key.as_str() {
        "type" => value.as_str().is_none_or(is_type),
        "format" => value.is_string(),
        "default" | "nullable" => false,
        key => declaration(key).is_some(),
    };
    root.as_object().is_some_and(|members| !members.iter().any(asserts))
}

impl<'c, 'r> Reader<'c, 'r> {
    pub(super) fn new(
        compiler: &'c mut Compiler<'r>,
        context: &'c Context<'r>,
        node: NodeId,
        schema: &'r Map<String, Value>,
    ) -> Self {
        let only_reference = context.draft < Draft::Draft201909 && schema.contains_key("$ref");
        let entry = |(key, value): (&String, &'r Value)| {
            let (keyword, bit, drafts, vocabulary) = declaration(key)?;
            let counts = match vocabulary {
                _ if only_reference => matches!(keyword, "$ref" | "default"),
                Vocabulary::Validation => context.validation,
                Vocabulary::Applicator => context.applicator,
                _ => true,
            };
            (counts && drafts.contains(&context.draft)).then_some((bit, Entry { keyword, value }))
        };
        let entries: smallvec::SmallVec<_> = schema.iter().filter_map(entry).collect();
        let present = entries.iter().fold(0, |bits, entry: &(u64, _)| bits | entry.0);
        Self { compiler, context, node, entries, present }
    }

    pub(super) fn get(&self, keyword: impl Keyword) -> Option<Entry<'r>> {
        self.entries.iter().find(|entry| entry.0 == keyword.bit()).map(|entry| entry.1)
    }

    pub(super) fn present<K: Keyword>(&self) -> Keywords<K> {
        Keywords::among(self.present)
    }

    /// Hands `read` each keyword of a group that is present. It returns the keyword that this one amounts to, or `None`
    /// if it asserts nothing here. Returns all of those.
    pub(super) fn each<K: Keyword>(
        &mut self,
        mut read: impl FnMut(&mut Self, K, Entry<'r>) -> Result<Option<K>, Error>,
    ) -> Result<Keywords<K>, Error> {
        self.present().try_fold(Keywords::of(&[]), |all, keyword| {
            let Some(entry) = self.get(keyword) else { return Ok(all) };
            Ok(read(self, keyword, entry)?.map_or(all, |keyword| all.with(keyword)))
        })
    }

    pub(super) fn malformed(&self, entry: Entry<'_>, expected: &str) -> Error {
        let found = Excerpt(&entry.value.to_string(), 60).to_string();
        let message = format!("`{}` must be {expected}, not {found}", entry.keyword);
        self.located(Error::new(ErrorKind::Schema, message).with_mismatch(expected, found), entry)
    }

    fn located(&self, error: Error, entry: Entry<'_>) -> Error {
        let location = format!("{}/{}", self.compiler.table.location(self.node), entry.keyword);
        error.with_schema_location(location).with_keyword(Some(entry.keyword))
    }

    /// Reads a keyword's value with `read`, which gives `None` where that is not `expected`.
    pub(super) fn read<T>(
        &self,
        entry: Entry<'r>,
        expected: &str,
        read: impl FnOnce(&'r Value) -> Option<T>,
    ) -> Result<T, Error> {
        read(entry.value).ok_or_else(|| self.malformed(entry, expected))
    }

    pub(super) fn text(&self, entry: Entry<'r>) -> Result<&'r str, Error> {
        self.read(entry, "a string", Value::as_str)
    }

    pub(super) fn count(&self, entry: Entry<'r>) -> Result<usize, Error> {
        self.read(entry, "a whole number that is not negative", |value| {
            let count = Num::of(value.as_number()?)?;
            (count.is_whole() && count >= Num::Integer(0)).then(|| count.as_f64() as usize)
        })
    }

    pub(super) fn members(&self, entry: Entry<'r>) -> Result<&'r Map<String, Value>, Error> {
        self.read(entry, "an object", Value::as_object)
    }

    /// The node of the subschema that stands under a keyword, and there under `name`.
    pub(super) fn child(&mut self, entry: Entry<'r>, name: &str, value: &'r Value) -> Result<NodeId, Error> {
        self.compiler.child(value, self.context, Origin::under(self.node, entry.keyword, Some(name)))
    }

    pub(super) fn subschema(&mut self, entry: Entry<'r>) -> Result<NodeId, Error> {
        self.compiler.child(entry.value, self.context, Origin::under(self.node, entry.keyword, None))
    }

    pub(super) fn subschemas(&mut self, entry: Entry<'r>, may_be_empty: bool) -> Result<Vec<NodeId>, Error> {
        let list = |value: &'r Value| value.as_array().filter(|list| may_be_empty || !list.is_empty());
        let list = self.read(entry, "an array of at least one schema", list)?;
        list.iter().enumerate().map(|(index, value)| self.child(entry, &index.to_string(), value)).collect()
    }

    pub(super) fn reference(&mut self, keyword: AnyKeyword, entry: Entry<'r>) -> Result<NodeId, Error> {
        let reference = self.text(entry)?;
        let resolver = &self.context.resolver;
        let resolved = match keyword {
            AnyKeyword::DynamicRef => resolver.lookup_dynamic_ref(reference),
            AnyKeyword::RecursiveRef => resolver.lookup_recursive_ref(),
            _ => resolver.lookup(reference),
        };
        let resolved = resolved.map_err(|error| self.located(unresolved(error), entry))?;
        Ok(self.compiler.target(resolved, reference))
    }

    /// The delegate for these keywords together; equal ones are shared. Only a pattern can be malformed, and it is
    /// blamed on the keyword `under`.
    pub(super) fn delegate(&mut self, under: &'static str, entries: &[Entry<'_>]) -> Result<Arc<Delegate>, Error> {
        let (Entry { keyword, value }, draft) = (entries[0], self.context.draft);
        let key = (keyword, draft, entries.iter().map(|entry| entry.value.to_string()).collect());
        if let Some(known) = self.compiler.delegates.get(&key) {
            return Ok(known.clone());
        }
        // Building a regular expression costs about as much as a hundred subschemas.
        self.compiler.spend(if keyword == "pattern" { 100 } else { 0 })?;
        let schema = entries.iter().map(|entry| (entry.keyword, entry.value.clone())).collect();
        let delegate = Delegate::new(keyword, schema, draft).ok_or_else(|| {
            self.malformed(Entry { keyword: under, value }, "an ECMA-262 regular expression of a sane size")
        })?;
        self.compiler.table.backtracks |= delegate.most_backtracks(0) > 0;
        Ok(self.compiler.delegates.entry(key).or_insert(delegate.into()).clone())
    }

    pub(super) fn pattern(&mut self, under: &'static str, pattern: &str) -> Result<Arc<Delegate>, Error> {
        self.delegate(under, &[Entry { keyword: "pattern", value: &pattern.into() }])
    }
}
