//! Compiles one subschema, and those of its keywords that apply to values of any class.

use jsonschema::json::cmp;
use referencing::Draft;
use serde_json::Value;

use super::compile::{Compiler, Context};
use super::constant::Choices;
use super::containers::ObjectClause;
use super::ids::NodeId;
use super::keyword::{AnyKeyword, Keyword, ObjectKeyword};
use super::plan::{Logic, Source, Term};
use super::reader::{Entry, Reader};
use super::scalars::Integers;
use super::table::Origin;
use crate::base::error::{Error, ErrorKind, Excerpt};
use crate::base::kind::Class;

impl<'r> Compiler<'r> {
    pub(super) fn subschema(
        &mut self,
        node: NodeId,
        schema: &'r Value,
        context: &Context<'r>,
    ) -> Result<Source, Error> {
        match schema {
            Value::Bool(true) => Ok(Source::default()),
            Value::Bool(false) => Ok(Source::never()),
            Value::Object(schema) => Reader::new(self, context, node, schema).source(),
            _ => {
                let message =
                    format!("a schema must be an object or a boolean, not {}", Excerpt(&schema.to_string(), 60));
                Err(Error::new(ErrorKind::Schema, message).with_schema_location(self.table.location(node)))
            }
        }
    }
}

impl<'r> Reader<'_, 'r> {
    fn source(&mut self) -> Result<Source, Error> {
        use AnyKeyword::*;
        let (mut source, mut all) = (Source::default(), Vec::new());
        let ((mut types, mut integers), mut listed) = (([true; 7], Integers::No), None::<Vec<&Value>>);
        self.each(|reader, keyword, entry| {
            match keyword {
                AllOf => all = reader.subschemas(entry, false)?,
                Ref | DynamicRef | RecursiveRef => all.push(reader.reference(keyword, entry)?),
                AnyOf => source.logic.push(Logic::Any(reader.subschemas(entry, false)?)),
                OneOf => source.logic.push(Logic::One(reader.subschemas(entry, false)?)),
                Not => source.logic.push(Logic::Not(reader.subschema(entry)?)),
                If => {
                    let mut node =
                        |keyword| reader.get(keyword).map_or(Ok(NodeId::ANY), |entry| reader.subschema(entry));
                    source.logic.push(Logic::If([node(If)?, node(Then)?, node(Else)?]));
                }
                // These are read with `if` and with `dependencies`.
                Then | Else | DependentSchemas => {}
                Type => (types, integers) = reader.types(entry)?,
                Enum => listed = Some(reader.read(entry, "an array", Value::as_array)?.iter().collect()),
                Const => {
                    let is_listed =
                        listed.as_ref().is_none_or(|list| list.iter().any(|value| cmp::equal(value, entry.value)));
                    listed = Some(Vec::from_iter(is_listed.then_some(entry.value)));
                    reader.origin().has_const = true;
                }
                Nullable => source.nullable = reader.compiler.open_api && entry.value == true,
                Default if reader.compiler.is_built_in(reader.context) => {}
                Default => reader.origin().default = Some(Box::new(entry.value.clone())),
            }
            Ok(None)
        })?;
        source.logic.splice(..0, (!all.is_empty()).then_some(Logic::All(all)));
        self.dependent_schemas(&mut source.logic)?;
        self.compiler.spend(listed.as_ref().map_or(0, Vec::len))?;

        let (in_place, mut choices) = (!source.logic.is_empty(), listed.map(Choices::new));
        source.clauses[Class::Number as usize] =
            self.number_clause(integers, choices.as_mut().and_then(Choices::take_numbers))?;
        source.clauses[Class::String as usize] =
            self.string_clause(choices.as_mut().and_then(Choices::take_strings))?;
        source.clauses[Class::Array as usize] = self.array_clause(in_place)?;
        source.clauses[Class::Object as usize] = self.object_clause(in_place)?;
        for class in Class::ALL {
            if !types[class as usize] || choices.as_ref().is_some_and(|choices| !choices.classes[class as usize]) {
                source.clauses[class as usize] = Term::Never;
            }
        }
        if let Some(choices) = choices.filter(|choices| !choices.containers.is_empty()) {
            let keyword = if self.origin().has_const { Const } else { Enum };
            let node = |value| self.compiler.constant_node(Origin::under(self.node, keyword.name(), None), value);
            source.logic.push(Logic::Among(choices.containers.into_iter().map(node).collect()));
        }
        if let ([Logic::All(nodes)], true) = (&source.logic[..], source.clauses == [Term::Always; 7]) {
            self.origin().alias = (nodes.len() == 1).then(|| nodes[0]);
        }
        Ok(source)
    }

    fn origin(&mut self) -> &mut Origin {
        &mut self.compiler.table.origins[self.node.index()]
    }

    /// Each is a conditional, on whether an object has its key. An array under `dependencies` is no subschema.
    fn dependent_schemas(&mut self, logic: &mut Vec<Logic>) -> Result<(), Error> {
        for (entry, has_arrays) in
            [(self.get(ObjectKeyword::Dependencies), true), (self.get(AnyKeyword::DependentSchemas), false)]
        {
            let Some(entry) = entry else { continue };
            for (key, schema) in self.members(entry)?.iter().filter(|(_, schema)| !(has_arrays && schema.is_array())) {
                let has_key = self.compiler.add(Origin::under(self.node, entry.keyword, None), Source::never());
                let mut clause = ObjectClause::new(has_key, &[ObjectKeyword::Required], 1);
                clause.required = clause.intern(key) + 1;
                self.compiler.sources[has_key.index()].clauses[Class::Object as usize] =
                    Term::push(&mut self.compiler.table.objects, clause);
                logic.push(Logic::If([has_key, self.child(entry, key, schema)?, NodeId::ANY]));
            }
        }
        Ok(())
    }

    fn types(&self, entry: Entry<'_>) -> Result<([bool; 7], Integers), Error> {
        let (mut types, mut fractions) = ([false; 7], false);
        let names = entry.value.as_array().map_or(std::slice::from_ref(entry.value), Vec::as_slice);
        for name in names {
            let name = name.as_str().unwrap_or_default();
            let is = |known: &str| name == known || (self.compiler.open_api && name.eq_ignore_ascii_case(known));
            let fits = |class: Class| is(class.kind().as_str()) || (class == Class::Number && is("integer"));
            let named =
                if self.compiler.open_api && name == "TYPE_UNSPECIFIED" { [true; 7] } else { Class::ALL.map(fits) };
            if named == [false; 7] {
                return Err(
                    self.malformed(entry, "null, boolean, integer, number, string, array, object or a list of them")
                );
            }
            fractions |= named[Class::Number as usize] && !is("integer");
            types = std::array::from_fn(|class| types[class] | named[class]);
        }
        let integers = if self.context.draft == Draft::Draft4 { Integers::BySpelling } else { Integers::ByValue };
        Ok((types, if fractions || !types[Class::Number as usize] { Integers::No } else { integers }))
    }
}
