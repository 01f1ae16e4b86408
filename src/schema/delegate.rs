//! The keywords on scalars that `jsonschema` decides: `pattern`, `format`, `content*` and `multipleOf`.

use std::borrow::Cow;
use std::iter::Empty;
use std::sync::OnceLock;

use jsonschema::json::{Array, Json, JsonNumber, Node, NodeIdentity, Object};
use jsonschema::{Draft, JsonType, Validator};
use serde_json::{Map, Value};

use super::automaton::Automaton;
use super::formats;
use super::table::{Keyword, Table};
use crate::num::Num;

#[derive(Debug)]
pub(crate) struct Delegate {
    pub(crate) keyword: &'static str,
    /// A schema with only this keyword, and those that it works with.
    schema: Value,
    draft: Draft,
    validator: OnceLock<Result<Validator<Scalars>, String>>,
    automaton: OnceLock<Option<Automaton>>,
}

impl Delegate {
    pub(super) fn new(keyword: &'static str, schema: Map<String, Value>, draft: Draft) -> Self {
        Self { keyword, schema: Value::Object(schema), draft, validator: OnceLock::new(), automaton: OnceLock::new() }
    }

    pub(crate) fn argument(&self) -> &Value {
        &self.schema[self.keyword]
    }

    /// Built at first use; only a pattern can fail to build.
    #[inline]
    pub(super) fn validator(&self) -> Result<&Validator<Scalars>, &String> {
        let build = || {
            let options = jsonschema::options_for::<Scalars>().offline().with_draft(self.draft);
            options.should_validate_formats(true).build(&self.schema).map_err(|error| error.to_string())
        };
        self.validator.get_or_init(build).as_ref()
    }

    /// Leads a search towards strings that pass. It may allow more than the keyword does.
    pub(crate) fn automaton(&self) -> Option<&Automaton> {
        let build = || match (self.keyword, self.argument().as_str()?) {
            ("pattern", pattern) => Automaton::for_pattern(pattern),
            ("format", format) => Automaton::new(&formats::shape(format)?),
            _ => None,
        };
        self.automaton.get_or_init(build).as_ref()
    }
}

impl Table {
    pub(crate) fn matches(&self, pattern: u32, text: &str) -> bool {
        self.delegate(pattern, Instance::String(text)).is_ok()
    }

    #[inline(never)]
    pub(super) fn delegate(&self, index: u32, instance: Instance<'_>) -> Result<(), Keyword> {
        let valid = self.delegates[index as usize].validator().is_ok_and(|validator| validator.is_valid(instance));
        if valid { Ok(()) } else { Err(Keyword::Delegate(index)) }
    }
}

/// A representation of JSON with only strings and numbers, which lets `jsonschema` read them in place.
#[derive(Debug)]
pub(super) struct Scalars;

#[derive(Debug, Clone, Copy)]
pub(super) enum Instance<'a> {
    String(&'a str),
    Number(Num),
}

impl Json for Scalars {
    type Node<'a> = Instance<'a>;
    type PreparedKey = ();
    type StringBuffer = ();
    const ACYCLIC: bool = true;

    fn prepare_key(_: &str) {}

    fn with_string_node<T>((): &mut (), string: &str, visit: impl FnOnce(Instance<'_>) -> T) -> T {
        visit(Instance::String(string))
    }
}

impl<'a> Node<'a, Scalars> for Instance<'a> {
    type Object = NoContainer;
    type Array = NoContainer;
    type Number = Num;

    fn as_object(&self) -> Option<NoContainer> {
        None
    }

    fn as_array(&self) -> Option<NoContainer> {
        None
    }

    fn as_string(&self) -> Option<Cow<'a, str>> {
        if let Self::String(text) = *self { Some(Cow::Borrowed(text)) } else { None }
    }

    fn as_number(&self) -> Option<Num> {
        if let Self::Number(number) = *self { Some(number) } else { None }
    }

    fn as_boolean(&self) -> Option<bool> {
        None
    }

    fn is_null(&self) -> bool {
        false
    }

    fn json_type(&self) -> JsonType {
        if let Self::String(_) = self { JsonType::String } else { JsonType::Number }
    }

    fn to_value(&self) -> Cow<'a, Value> {
        Cow::Owned(match *self {
            Self::String(text) => text.into(),
            Self::Number(number) => number.to_number().into(),
        })
    }

    fn identity(&self) -> Option<NodeIdentity> {
        None
    }
}

impl JsonNumber for Num {
    fn as_u64(&self) -> Option<u64> {
        if let Self::Integer(integer) = *self { integer.try_into().ok() } else { None }
    }

    fn as_i64(&self) -> Option<i64> {
        if let Self::Integer(integer) = *self { integer.try_into().ok() } else { None }
    }

    fn as_f64(&self) -> Option<f64> {
        Some(Num::as_f64(*self))
    }

    fn as_str(&self) -> Cow<'_, str> {
        Cow::Owned(self.to_string())
    }

    fn to_number(&self) -> Cow<'_, serde_json::Number> {
        Cow::Owned(Num::to_number(*self))
    }
}

pub(super) enum NoContainer {}

impl<'a> Object<'a, Scalars> for NoContainer {
    type Node = Instance<'a>;
    type MemberName = &'a str;
    type MembersIter = Empty<(&'a str, Instance<'a>)>;

    fn len(&self) -> usize {
        match *self {}
    }

    fn get(&self, (): &()) -> Option<Instance<'a>> {
        match *self {}
    }

    fn members(&self) -> Self::MembersIter {
        match *self {}
    }
}

impl<'a> Array<'a, Scalars> for NoContainer {
    type Node = Instance<'a>;
    type ElementsIter = Empty<Instance<'a>>;

    fn len(&self) -> usize {
        match *self {}
    }

    fn elements(&self) -> Self::ElementsIter {
        match *self {}
    }
}
