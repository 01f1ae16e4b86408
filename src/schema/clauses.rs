//! Compiles the keywords that apply to one class of value into a clause.

use std::cmp::Ordering;
use std::sync::Arc;

use referencing::Draft;
use serde_json::Value;

use super::containers::{ArrayClause, Matches, ObjectClause};
use super::delegate::is_format;
use super::keyword::{ArrayKeyword, NumberKeyword, ObjectKeyword, StringKeyword};
use super::plan::Term;
use super::reader::{Entry, Reader};
use super::scalars::{Bound, Integers, NumberClause, StringClause};
use super::string_set::StringSet;
use crate::base::error::{Error, ErrorKind};
use crate::base::num::Num;

impl<'r> Reader<'_, 'r> {
    pub(super) fn number_clause(&mut self, integers: Integers, choices: Option<Box<[Num]>>) -> Result<Term, Error> {
        use NumberKeyword::*;
        let mut clause = NumberClause::new(self.node, integers, choices);
        clause.keywords = self.each(|reader, keyword, entry| {
            match keyword {
                Minimum | ExclusiveMinimum => {
                    reader.tighten(&mut clause.minimum, entry, keyword != Minimum, Ordering::Greater)?
                }
                Maximum | ExclusiveMaximum => {
                    reader.tighten(&mut clause.maximum, entry, keyword != Maximum, Ordering::Less)?
                }
                MultipleOf => {
                    let positive =
                        |value: &Value| Num::of(value.as_number()?).filter(|divisor| *divisor > Num::Integer(0));
                    let divisor = reader.read(entry, "a number above zero", positive)?;
                    clause.multiple_of = Some((divisor, reader.delegate(entry.keyword, &[entry])?));
                }
            }
            Ok(Some(keyword))
        })?;
        let is_free = clause.keywords.are_among(&[]) && integers == Integers::No && clause.choices.is_none();
        Ok(if is_free { Term::Always } else { Term::push(&mut self.compiler.table.numbers, clause) })
    }

    /// Takes a bound, unless the one so far lies further `inward`. Draft 4 and OpenAPI make one exclusive with `true`.
    fn tighten(
        &self,
        bound: &mut Option<Bound>,
        entry: Entry<'r>,
        exclusive: bool,
        inward: Ordering,
    ) -> Result<(), Error> {
        let takes_flag = exclusive && (self.context.draft == Draft::Draft4 || self.compiler.open_api);
        if let Some(exclusive) = entry.value.as_bool().filter(|_| takes_flag) {
            *bound = bound.map(|bound| Bound { exclusive, ..bound });
        } else {
            let value = self.read(entry, "a number", |value| Num::of(value.as_number()?))?;
            *bound = bound.filter(|bound| bound.value.cmp(&value) == inward).or(Some(Bound { value, exclusive }));
        }
        Ok(())
    }

    pub(super) fn string_clause(&mut self, choices: Option<Arc<StringSet>>) -> Result<Term, Error> {
        use StringKeyword::*;
        let mut clause = StringClause::new(self.node, choices);
        clause.keywords = self.each(|reader, keyword, entry| {
            match keyword {
                MaxLength => clause.max_length = reader.count(entry)?,
                MinLength => clause.min_length = reader.count(entry)?,
                Pattern => clause.delegates.push(reader.pattern(entry.keyword, reader.text(entry)?)?),
                Format if !is_format(reader.text(entry)?, reader.context.draft) || !reader.compiler.formats => {
                    return Ok(None);
                }
                Format => clause.delegates.push(reader.delegate(entry.keyword, &[entry])?),
                ContentEncoding if reader.get(ContentMediaType).is_some() => return reader.text(entry).map(|_| None),
                ContentMediaType | ContentEncoding => {
                    reader.text(entry)?;
                    let both =
                        Vec::from_iter([ContentMediaType, ContentEncoding].into_iter().filter_map(|it| reader.get(it)));
                    clause.delegates.push(reader.delegate(entry.keyword, &both)?);
                }
            }
            Ok(Some(keyword))
        })?;
        let is_free = clause.keywords.are_among(&[]) && clause.choices.is_none();
        Ok(if is_free { Term::Always } else { Term::push(&mut self.compiler.table.strings, clause) })
    }

    /// `in_place` tells whether other subschemas apply to the same value, and so may evaluate its children.
    pub(super) fn array_clause(&mut self, in_place: bool) -> Result<Term, Error> {
        use ArrayKeyword::*;
        let mut clause = ArrayClause::new(self.node, &[]);
        let is_tuple = self.get(Items).is_some_and(|entry| entry.value.is_array());
        clause.keywords = self.each(|reader, keyword, entry| {
            // The older spelling of a tuple, and an `unevaluatedItems` with nothing beside it, amount to other
            // keywords.
            let keyword = match (keyword, is_tuple) {
                (PrefixItems, true) | (AdditionalItems, false) => return Ok(None),
                (Items, true) => PrefixItems,
                (UnevaluatedItems, _) if clause.rest.is_some() => return reader.subschema(entry).map(|_| None),
                (UnevaluatedItems, _) if !in_place && clause.contains.is_none() => Items,
                (AdditionalItems, true) => Items,
                _ => keyword,
            };
            match (keyword, &mut clause.contains) {
                (PrefixItems, _) => clause.prefix = reader.subschemas(entry, true)?.into(),
                (Items | AdditionalItems, _) => clause.rest = Some(reader.subschema(entry)?),
                (MinItems, _) => clause.min_items = reader.count(entry)?,
                (MaxItems, _) => clause.max_items = reader.count(entry)?,
                (UniqueItems, _) => clause.unique = reader.read(entry, "a boolean", Value::as_bool)?,
                (Contains, contains) => {
                    let (node, annotates) = (reader.subschema(entry)?, reader.context.draft >= Draft::Draft202012);
                    *contains = Some(Matches { node, min: 1, max: usize::MAX, annotates });
                }
                (MinContains, Some(contains)) => contains.min = reader.count(entry)?,
                (MaxContains, Some(contains)) => contains.max = reader.count(entry)?,
                (MinContains | MaxContains, None) => return Ok(None),
                (UnevaluatedItems, _) => clause.unevaluated = Some(reader.subschema(entry)?),
            }
            Ok((keyword != UniqueItems || clause.unique).then_some(keyword))
        })?;
        self.compiler.table.annotates |= clause.unevaluated.is_some();
        Ok(if clause.keywords.are_among(&[]) {
            Term::Always
        } else {
            Term::push(&mut self.compiler.table.arrays, clause)
        })
    }

    pub(super) fn object_clause(&mut self, in_place: bool) -> Result<Term, Error> {
        use ObjectKeyword::*;
        if self.present::<ObjectKeyword>().are_among(&[]) {
            return Ok(Term::Always);
        }
        let declared = self.get(Properties).and_then(|entry| entry.value.as_object()).map_or(0, serde_json::Map::len);
        let mut clause = ObjectClause::new(self.node, &[], declared);
        clause.keywords = self.each(|reader, keyword, entry| {
            let keyword = match keyword {
                UnevaluatedProperties if clause.additional.is_some() => return reader.subschema(entry).map(|_| None),
                UnevaluatedProperties if !in_place => AdditionalProperties,
                _ => keyword,
            };
            match keyword {
                Required => {
                    reader.read(entry, "an array of strings", strings)?.for_each(|key| _ = clause.intern(key));
                    clause.required = clause.properties.len();
                }
                Properties => {
                    for (key, schema) in reader.members(entry)? {
                        let (index, node) = (clause.intern(key), reader.child(entry, key, schema)?);
                        (clause.properties[index].node, clause.properties[index].evaluated) = (node, true);
                    }
                }
                MinProperties => clause.min_properties = reader.count(entry)?,
                MaxProperties => clause.max_properties = reader.count(entry)?,
                Dependencies | DependentRequired => {
                    for (key, value) in
                        reader.members(entry)?.iter().filter(|(_, it)| keyword != Dependencies || it.is_array())
                    {
                        for needed in reader.read(Entry { value, ..entry }, "arrays of strings", strings)? {
                            let pair = (clause.intern(key), clause.intern(needed));
                            clause.dependencies.push(pair);
                        }
                    }
                }
                PatternProperties => {
                    let patterns = reader.members(entry)?.iter().map(|(pattern, schema)| {
                        Ok((reader.pattern(entry.keyword, pattern)?, reader.child(entry, pattern, schema)?))
                    });
                    clause.patterns = patterns.collect::<Result<_, Error>>()?;
                }
                AdditionalProperties => clause.additional = Some(reader.subschema(entry)?),
                PropertyNames => clause.names = Some(reader.subschema(entry)?),
                UnevaluatedProperties => clause.unevaluated = Some(reader.subschema(entry)?),
            }
            Ok(Some(keyword))
        })?;
        self.compiler.table.annotates |= clause.unevaluated.is_some();
        self.compiler
            .spend(clause.dependencies.len() + clause.required + clause.properties.len() * clause.patterns.len())?;
        self.resolve_properties(&mut clause)?;
        Ok(Term::push(&mut self.compiler.table.objects, clause))
    }

    /// Matches the patterns against the named keys now, so that reading such a key is one look-up.
    fn resolve_properties(&mut self, clause: &mut ObjectClause) -> Result<(), Error> {
        for index in 0..clause.properties.len() {
            let (property, mut nodes) = (&clause.properties[index], Vec::new());
            if clause.gives_up_on(property.name.text()) {
                let error =
                    Error::new(ErrorKind::Limit, "a pattern backtracks past its limit on a key that the schema names");
                return Err(error.with_schema_location(self.compiler.table.location(self.node)));
            } else if !property.evaluated {
                clause.each_other_subschema(property.name.text(), |node| nodes.push(node));
            } else if !clause.patterns.is_empty() {
                nodes.extend([property.node].into_iter().chain(clause.matching_patterns(property.name.text())));
            }
            if !nodes.is_empty() {
                clause.properties[index].evaluated = true;
                clause.properties[index].node = self.compiler.all_of(self.node, nodes);
            }
        }
        Ok(())
    }
}

fn strings(value: &Value) -> Option<impl Iterator<Item = &str>> {
    let list = value.as_array().filter(|list| list.iter().all(Value::is_string))?;
    Some(list.iter().filter_map(Value::as_str))
}
