//! Turns the keywords of one subschema into its rules and its logic.

use referencing::Draft;
use serde_json::Value;

use super::compile::{Compiler, Context};
use super::constant::Choices;
use super::containers::{ArrayRule, Contains, ObjectRule};
use super::delegate::is_format;
use super::plan::{Logic, Source, Term};
use super::reader::{Entry, Reader};
use super::scalars::{Bound, NumberRule, StringRule, Whole};
use super::table::{NodeId, Origin};
use crate::base::error::{Error, ErrorKind, Excerpt};
use crate::base::kind::Class;
use crate::base::num::Num;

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
        let mut source = Source { logic: self.logic()?, ..Source::default() };
        let in_place = !source.logic.is_empty();
        let (types, whole) = self.types()?;
        let mut choices = self.choices()?;
        source.rules[Class::Number as usize] = self.number_rule(whole, choices.as_mut())?;
        source.rules[Class::String as usize] = self.string_rule(choices.as_mut())?;
        source.rules[Class::Array as usize] = self.array_rule(in_place)?;
        source.rules[Class::Object as usize] = self.object_rule(in_place)?;
        for class in Class::ALL {
            if !types[class as usize] || choices.as_ref().is_some_and(|choices| !choices.classes[class as usize]) {
                source.rules[class as usize] = Term::Never;
            }
        }
        if let Some(choices) = choices.filter(|choices| !choices.containers.is_empty()) {
            let keyword = if self.get("const").is_some() { "const" } else { "enum" };
            let node = |value| self.compiler.constant_node(Origin::under(self.node, keyword, None), value);
            source.logic.push(Logic::Among(choices.containers.into_iter().map(node).collect()));
        }
        source.nullable = self.compiler.open_api && self.get("nullable").is_some_and(|entry| entry.value == true);

        let default = self.entry_value("default").filter(|_| !self.compiler.is_built_in(self.context));
        let default = default.map(|value| Box::new(value.clone()));
        let has_const = self.get("const").is_some();
        let origin = &mut self.compiler.table.origins[self.node.index()];
        (origin.default, origin.has_const) = (default, has_const);
        if let ([Logic::All(nodes)], true) = (&source.logic[..], source.rules == [Term::Always; 7]) {
            origin.alias = (nodes.len() == 1).then(|| nodes[0]);
        }
        Ok(source)
    }

    fn logic(&mut self) -> Result<Vec<Logic>, Error> {
        let mut logic = Vec::new();
        let mut all = self.subschemas("allOf")?.unwrap_or_default();
        for keyword in ["$ref", "$dynamicRef", "$recursiveRef"] {
            all.extend(self.reference(keyword)?);
        }
        logic.extend((!all.is_empty()).then_some(Logic::All(all)));
        logic.extend(self.subschemas("anyOf")?.map(Logic::Any));
        logic.extend(self.subschemas("oneOf")?.map(Logic::One));
        logic.extend(self.subschema("not")?.map(Logic::Not));
        if let Some(condition) = self.subschema("if")? {
            let [then, otherwise] =
                [self.subschema("then")?, self.subschema("else")?].map(|node| node.unwrap_or(NodeId::ANY));
            logic.push(Logic::If([condition, then, otherwise]));
        }
        for keyword in ["dependencies", "dependentSchemas"] {
            for (key, schema) in
                self.map(keyword)?.filter(|(_, schema)| keyword != "dependencies" || !schema.is_array())
            {
                logic.push(Logic::If([
                    self.has_key(keyword, key),
                    self.child(keyword, Some(key), schema)?,
                    NodeId::ANY,
                ]));
            }
        }
        Ok(logic)
    }

    /// A node for the objects that have this key.
    fn has_key(&mut self, keyword: &'static str, key: &str) -> NodeId {
        let node = self.compiler.add(Origin::under(self.node, keyword, None), Source::never());
        let mut rule = ObjectRule::new(node, 1);
        rule.required = rule.intern(key) + 1;
        self.compiler.sources[node.index()].rules[Class::Object as usize] =
            Term::push(&mut self.compiler.table.objects, rule);
        node
    }

    fn types(&self) -> Result<([bool; 7], Whole), Error> {
        let Some(entry) = self.get("type") else { return Ok(([true; 7], Whole::No)) };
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
        let whole = if self.context.draft == Draft::Draft4 { Whole::BySpelling } else { Whole::ByValue };
        Ok((types, if fractions || !types[Class::Number as usize] { Whole::No } else { whole }))
    }

    fn choices(&mut self) -> Result<Option<Choices<'r>>, Error> {
        let listed = self.read("enum", "an array", Value::as_array)?;
        self.compiler.spend(listed.map_or(0, Vec::len))?;
        Ok(match (listed, self.entry_value("const")) {
            (None, None) => None,
            (Some(listed), None) => Some(Choices::new(listed)),
            (listed, Some(only)) => {
                let is_listed =
                    listed.is_none_or(|list| list.iter().any(|value| jsonschema::json::cmp::equal(value, only)));
                Some(Choices::new(is_listed.then_some(only)))
            }
        })
    }

    fn entry_value(&self, keyword: &str) -> Option<&'r Value> {
        self.get(keyword).map(|entry| entry.value)
    }

    fn number_rule(&mut self, whole: Whole, choices: Option<&mut Choices<'_>>) -> Result<Term, Error> {
        let minimum = self.bound("minimum", "exclusiveMinimum", |plain, exclusive| plain > exclusive)?;
        let maximum = self.bound("maximum", "exclusiveMaximum", |plain, exclusive| plain < exclusive)?;
        let positive = |value: &Value| Num::of(value.as_number()?).filter(|divisor| *divisor > Num::Integer(0));
        let divisor = self.read("multipleOf", "a number above zero", positive)?;
        let multiple_of =
            divisor.zip(self.get("multipleOf").map(|entry| self.delegate("multipleOf", &[entry])).transpose()?);
        let choices = choices.and_then(Choices::take_numbers);
        if whole == Whole::No && minimum.is_none() && maximum.is_none() && multiple_of.is_none() && choices.is_none() {
            return Ok(Term::Always);
        }
        let rule = NumberRule { node: self.node, whole, minimum, maximum, multiple_of, choices };
        Ok(Term::push(&mut self.compiler.table.numbers, rule))
    }

    fn bound(&self, plain: &str, exclusive: &str, is_tighter: fn(Num, Num) -> bool) -> Result<Option<Bound>, Error> {
        let plain = self.number(plain)?;
        let takes_flag = self.context.draft == Draft::Draft4 || self.compiler.open_api;
        if let Some(exclusive) = self.entry_value(exclusive).and_then(Value::as_bool).filter(|_| takes_flag) {
            return Ok(plain.map(|value| Bound { value, exclusive }));
        }
        Ok(match (plain, self.number(exclusive)?) {
            (Some(value), other) if other.is_none_or(|other| is_tighter(value, other)) => {
                Some(Bound { value, exclusive: false })
            }
            (_, exclusive) => exclusive.map(|value| Bound { value, exclusive: true }),
        })
    }

    fn string_rule(&mut self, choices: Option<&mut Choices<'_>>) -> Result<Term, Error> {
        let min_length = self.count("minLength")?.unwrap_or(0);
        let max_length = self.count("maxLength")?.unwrap_or(usize::MAX);
        let mut delegates = smallvec::SmallVec::new();
        if let Some(pattern) = self.read("pattern", "a string", Value::as_str)? {
            delegates.push(self.pattern("pattern", pattern)?);
        }
        let asserted = |format: &&str| self.compiler.formats && is_format(format, self.context.draft);
        if self.read("format", "a string", Value::as_str)?.filter(asserted).is_some() {
            delegates.extend(self.get("format").map(|entry| self.delegate("format", &[entry])).transpose()?);
        }
        let mut content: Vec<Entry<'_>> = Vec::new();
        for keyword in ["contentMediaType", "contentEncoding"] {
            content.extend(self.read(keyword, "a string", Value::as_str)?.and(self.get(keyword)));
        }
        delegates.extend((!content.is_empty()).then(|| self.delegate("contentMediaType", &content)).transpose()?);
        let choices = choices.and_then(Choices::take_strings);
        if min_length == 0 && max_length == usize::MAX && delegates.is_empty() && choices.is_none() {
            return Ok(Term::Always);
        }
        let rule = StringRule { node: self.node, min_length, max_length, choices, delegates };
        Ok(Term::push(&mut self.compiler.table.strings, rule))
    }

    /// `in_place` tells whether other subschemas apply to the same value, and so may evaluate its children.
    fn array_rule(&mut self, in_place: bool) -> Result<Term, Error> {
        if !self.has_any(&[
            "items",
            "prefixItems",
            "minItems",
            "maxItems",
            "uniqueItems",
            "contains",
            "unevaluatedItems",
        ]) {
            return Ok(Term::Always);
        }
        let mut rule = ArrayRule::new(self.node);
        let is_tuple = self.entry_value("items").is_some_and(Value::is_array);
        let (prefix, rest) = if is_tuple { ("items", "additionalItems") } else { ("prefixItems", "items") };
        rule.prefix = self.subschemas(prefix)?.unwrap_or_default().into();
        rule.rest = self.subschema(rest)?;
        rule.min_items = self.count("minItems")?.unwrap_or(0);
        rule.max_items = self.count("maxItems")?.unwrap_or(usize::MAX);
        rule.unique = self.read("uniqueItems", "a boolean", Value::as_bool)?.unwrap_or(false);
        if let Some(node) = self.subschema("contains")? {
            let (min, max) =
                (self.count("minContains")?.unwrap_or(1), self.count("maxContains")?.unwrap_or(usize::MAX));
            rule.contains = Some(Contains { node, min, max, annotates: self.context.draft >= Draft::Draft202012 });
        }
        match self.subschema("unevaluatedItems")?.filter(|_| rule.rest.is_none()) {
            Some(node) if in_place || rule.contains.is_some() => rule.unevaluated = Some(node),
            node => rule.rest = rule.rest.or(node),
        }
        self.compiler.table.annotates |= rule.unevaluated.is_some();
        Ok(Term::push(&mut self.compiler.table.arrays, rule))
    }

    fn object_rule(&mut self, in_place: bool) -> Result<Term, Error> {
        #[rustfmt::skip]
        const KEYWORDS: [&str; 10] = [
            "properties", "required", "additionalProperties", "patternProperties", "propertyNames", "minProperties",
            "maxProperties", "dependencies", "dependentRequired", "unevaluatedProperties",
        ];
        if !self.has_any(&KEYWORDS) {
            return Ok(Term::Always);
        }
        let declared = self.entry_value("properties").and_then(Value::as_object).map_or(0, serde_json::Map::len);
        let mut rule = ObjectRule::new(self.node, declared);
        for key in self.read("required", "an array of strings", strings)?.into_iter().flatten() {
            rule.intern(key);
        }
        rule.required = rule.properties.len();
        for (key, schema) in self.map("properties")? {
            let (index, node) = (rule.intern(key), self.child("properties", Some(key), schema)?);
            (rule.properties[index].node, rule.properties[index].evaluated) = (node, true);
        }
        self.dependencies(&mut rule)?;
        let patterns = self.map("patternProperties")?.map(|(pattern, schema)| {
            Ok((self.pattern("patternProperties", pattern)?, self.child("patternProperties", Some(pattern), schema)?))
        });
        rule.patterns = patterns.collect::<Result<_, Error>>()?;
        rule.additional = self.subschema("additionalProperties")?;
        rule.names = self.subschema("propertyNames")?;
        rule.min_properties = self.count("minProperties")?.unwrap_or(0);
        rule.max_properties = self.count("maxProperties")?.unwrap_or(usize::MAX);
        match self.subschema("unevaluatedProperties")?.filter(|_| rule.additional.is_none()) {
            Some(node) if in_place => rule.unevaluated = Some(node),
            node => rule.additional = rule.additional.or(node),
        }
        self.compiler.table.annotates |= rule.unevaluated.is_some();
        rule.checks_keys = rule.max_properties < usize::MAX || rule.names.is_some() || rule.unevaluated.is_some();
        self.resolve_properties(&mut rule)?;
        Ok(Term::push(&mut self.compiler.table.objects, rule))
    }

    fn dependencies(&mut self, rule: &mut ObjectRule) -> Result<(), Error> {
        for keyword in ["dependencies", "dependentRequired"] {
            for (key, value) in self.map(keyword)?.filter(|(_, value)| keyword != "dependencies" || value.is_array()) {
                let needed =
                    strings(value).ok_or_else(|| self.malformed(Entry { keyword, value }, "arrays of strings"))?;
                for needed in needed {
                    let pair = (rule.intern(key), rule.intern(needed));
                    rule.dependencies.push(pair);
                }
            }
        }
        self.compiler.spend(rule.dependencies.len() + rule.required)
    }

    /// Matches the patterns against the named keys now, so that reading such a key is one look-up.
    fn resolve_properties(&mut self, rule: &mut ObjectRule) -> Result<(), Error> {
        self.compiler.spend(rule.properties.len() * rule.patterns.len())?;
        for index in 0..rule.properties.len() {
            let property = &rule.properties[index];
            if rule.gives_up_on(property.name.text()) {
                let message = "a pattern backtracks past its limit on a key that the schema names";
                return Err(
                    Error::new(ErrorKind::Limit, message).with_schema_location(self.compiler.table.location(self.node))
                );
            }
            let mut nodes = Vec::new();
            if !property.evaluated {
                rule.each_other_subschema(property.name.text(), |node| nodes.push(node));
            } else if !rule.patterns.is_empty() {
                nodes.extend([property.node].into_iter().chain(rule.matching_patterns(property.name.text())));
            }
            if !nodes.is_empty() {
                rule.properties[index].evaluated = true;
                rule.properties[index].node = self.compiler.all_of(self.node, nodes);
            }
        }
        Ok(())
    }
}

fn strings(value: &Value) -> Option<impl Iterator<Item = &str>> {
    let list = value.as_array().filter(|list| list.iter().all(Value::is_string))?;
    Some(list.iter().filter_map(Value::as_str))
}
