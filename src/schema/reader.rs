//! Picks the keywords out of one subschema, and checks the form of each.

use std::sync::Arc;

use referencing::Draft;
use serde_json::{Map, Value};

use super::compile::{Compiler, Context, unresolved};
use super::delegate::Delegate;
use super::table::{NodeId, Origin};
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
    entries: smallvec::SmallVec<[Entry<'r>; 8]>,
}

#[derive(Clone, Copy)]
enum Vocabulary {
    Core,
    Validation,
    Applicator,
}

/// The name of a keyword that bears on validity, the first and last draft that have it, and its vocabulary.
fn describe(key: &str) -> Option<(&'static str, Draft, Draft, Vocabulary)> {
    use Draft::{Draft4, Draft6, Draft7, Draft201909, Draft202012};
    use Vocabulary::{Applicator, Core, Validation};
    #[rustfmt::skip]
    const KEYWORDS: &[(&[&str], Draft, Draft, Vocabulary)] = &[
        (&["type", "required", "enum", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf",
           "minLength", "maxLength", "pattern", "minItems", "maxItems", "uniqueItems", "minProperties",
           "maxProperties"], Draft4, Draft202012, Validation),
        (&["properties", "additionalProperties", "items", "anyOf", "oneOf", "allOf", "not", "patternProperties",
           "additionalItems", "dependencies"], Draft4, Draft202012, Applicator),
        (&["$ref", "default", "format", "nullable"], Draft4, Draft202012, Core),
        (&["const"], Draft6, Draft202012, Validation),
        (&["contains", "propertyNames"], Draft6, Draft202012, Applicator),
        (&["if", "then", "else"], Draft7, Draft202012, Applicator),
        (&["contentEncoding", "contentMediaType"], Draft7, Draft7, Core),
        (&["dependentRequired", "minContains", "maxContains"], Draft201909, Draft202012, Validation),
        (&["dependentSchemas", "unevaluatedProperties", "unevaluatedItems"], Draft201909, Draft202012, Applicator),
        (&["$recursiveRef"], Draft201909, Draft201909, Core),
        (&["prefixItems"], Draft202012, Draft202012, Applicator),
        (&["$dynamicRef"], Draft202012, Draft202012, Core),
    ];
    KEYWORDS.iter().find_map(|&(names, first, last, vocabulary)| {
        names.iter().find(|name| **name == key).map(|&name| (name, first, last, vocabulary))
    })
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
        key => describe(key).is_some(),
    };
    root.as_object().is_some_and(|members| !members.iter().any(asserts))
}

fn camel_case(key: &str) -> String {
    let mut words = key.split('_');
    let first = words.next().unwrap_or_default().to_owned();
    words.fold(first, |camel, word| {
        let (initial, rest) = word.split_at_checked(1).unwrap_or_default();
        camel + &initial.to_uppercase() + rest
    })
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
            let described = describe(key).or_else(|| compiler.gemini.then(|| describe(&camel_case(key)))?);
            let (keyword, first, last, vocabulary) = described?;
            let counts = match vocabulary {
                _ if only_reference => matches!(keyword, "$ref" | "default"),
                // Gemini's clients send unset fields as `null`.
                _ if compiler.gemini && value.is_null() => false,
                Vocabulary::Core => true,
                Vocabulary::Validation => context.validation,
                Vocabulary::Applicator => context.applicator,
            };
            (counts && (first..=last).contains(&context.draft)).then_some(Entry { keyword, value })
        };
        let entries = schema.iter().filter_map(entry).collect();
        Self { compiler, context, node, entries }
    }

    pub(super) fn get(&self, keyword: &str) -> Option<Entry<'r>> {
        self.entries.iter().find(|entry| entry.keyword == keyword).copied()
    }

    pub(super) fn has_any(&self, keywords: &[&str]) -> bool {
        self.entries.iter().any(|entry| keywords.contains(&entry.keyword))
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

    /// Reads a keyword with `read`, which gives `None` where it is not `expected`.
    pub(super) fn read<T>(
        &self,
        keyword: &str,
        expected: &str,
        read: impl FnOnce(&'r Value) -> Option<T>,
    ) -> Result<Option<T>, Error> {
        self.get(keyword).map(|entry| read(entry.value).ok_or_else(|| self.malformed(entry, expected))).transpose()
    }

    pub(super) fn number(&self, keyword: &str) -> Result<Option<Num>, Error> {
        self.read(keyword, "a number", |value| Num::of(value.as_number()?))
    }

    pub(super) fn count(&self, keyword: &str) -> Result<Option<usize>, Error> {
        self.read(keyword, "a whole number that is not negative", |value| {
            // Protocol buffers write 64-bit integers as strings.
            let quoted = value.as_str().filter(|_| self.compiler.gemini).and_then(Num::parse);
            let count = quoted.or_else(|| Num::of(value.as_number()?))?;
            (count.is_whole() && count >= Num::Integer(0)).then(|| count.as_f64() as usize)
        })
    }

    pub(super) fn map(&self, keyword: &str) -> Result<impl Iterator<Item = (&'r String, &'r Value)> + use<'r>, Error> {
        Ok(self.read(keyword, "an object", Value::as_object)?.into_iter().flatten())
    }

    pub(super) fn child(
        &mut self,
        keyword: &'static str,
        name: Option<&str>,
        value: &'r Value,
    ) -> Result<NodeId, Error> {
        self.compiler.child(value, self.context, Origin::under(self.node, keyword, name))
    }

    pub(super) fn subschema(&mut self, keyword: &'static str) -> Result<Option<NodeId>, Error> {
        self.get(keyword).map(|entry| self.child(keyword, None, entry.value)).transpose()
    }

    pub(super) fn subschemas(&mut self, keyword: &'static str) -> Result<Option<Vec<NodeId>>, Error> {
        let may_be_empty = matches!(keyword, "items" | "prefixItems");
        let list = |value: &'r Value| value.as_array().filter(|list| may_be_empty || !list.is_empty());
        let Some(list) = self.read(keyword, "an array of at least one schema", list)? else { return Ok(None) };
        let child = |(index, value): (usize, _)| self.child(keyword, Some(&index.to_string()), value);
        list.iter().enumerate().map(child).collect::<Result<_, _>>().map(Some)
    }

    pub(super) fn reference(&mut self, keyword: &'static str) -> Result<Option<NodeId>, Error> {
        let Some(reference) = self.read(keyword, "a string", Value::as_str)? else { return Ok(None) };
        let resolver = &self.context.resolver;
        let resolved = match keyword {
            "$dynamicRef" => resolver.lookup_dynamic_ref(reference),
            "$recursiveRef" => resolver.lookup_recursive_ref(),
            _ => resolver.lookup(reference),
        };
        let entry = Entry { keyword, value: &Value::Null };
        let resolved = resolved.map_err(|error| self.located(unresolved(error), entry))?;
        Ok(Some(self.compiler.target(resolved, reference)))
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
