//! A request is read where it stands, as a `Value` or as indexed text.

use std::borrow::Cow;

use serde_json::Value;

use crate::provider::dialects::spec::is_same_name;
use crate::provider::json::{Node, Shape};

pub(crate) trait Tree<'a>: Copy {
    fn shape(self) -> Shape;
    /// The members of an object, but for those that are `null`.
    fn members(self) -> impl Iterator<Item = (Cow<'a, str>, Self)>;
    fn items(self) -> impl Iterator<Item = Self>;
    /// A string that is not empty.
    fn text(self) -> Option<Cow<'a, str>>;
    fn count(self) -> Option<u64>;
    /// Appends the JSON text of an object.
    fn write(self, out: &mut Vec<u8>);

    fn get(self, key: &str) -> Option<Self> {
        self.members().find(|(own, _)| own == key).map(|(_, value)| value)
    }

    /// The member of this name, in snake case or in camel case.
    fn member(self, name: &str) -> Option<Self> {
        self.members().find(|(key, _)| is_same_name(key, name)).map(|(_, value)| value)
    }

    /// The items of a list; where a lone value stands for a list, that value.
    fn list(self) -> impl Iterator<Item = Self> {
        self.items().chain((self.shape() != Shape::Array).then_some(self))
    }
}

impl<'a> Tree<'a> for &'a Value {
    fn shape(self) -> Shape {
        match self {
            Value::Null => Shape::Null,
            Value::Bool(true) => Shape::True,
            Value::Bool(false) => Shape::False,
            Value::Number(_) => Shape::Number,
            Value::String(_) => Shape::String,
            Value::Array(_) => Shape::Array,
            Value::Object(_) => Shape::Object,
        }
    }

    fn members(self) -> impl Iterator<Item = (Cow<'a, str>, Self)> {
        let members = self.as_object().into_iter().flatten();
        members.filter(|(_, value)| !value.is_null()).map(|(key, value)| (key.into(), value))
    }

    fn items(self) -> impl Iterator<Item = Self> {
        self.as_array().into_iter().flatten()
    }

    fn text(self) -> Option<Cow<'a, str>> {
        self.as_str().filter(|text| !text.is_empty()).map(Cow::from)
    }

    fn count(self) -> Option<u64> {
        self.as_f64().filter(|number| *number >= 0.0).map(|number| number as u64)
    }

    fn write(self, out: &mut Vec<u8>) {
        // Neither a `Value` nor a `Vec` can fail.
        _ = serde_json::to_writer(out, self);
    }
}

impl<'a> Tree<'a> for Node<'a> {
    fn shape(self) -> Shape {
        self.shape()
    }

    fn members(self) -> impl Iterator<Item = (Cow<'a, str>, Self)> {
        self.members().filter(|(_, value)| value.exists()).map(|(key, value)| (key.text().unwrap_or_default(), value))
    }

    fn items(self) -> impl Iterator<Item = Self> {
        self.items()
    }

    fn text(self) -> Option<Cow<'a, str>> {
        self.text()
    }

    fn count(self) -> Option<u64> {
        self.count()
    }

    fn write(self, out: &mut Vec<u8>) {
        out.extend_from_slice(self.spelling());
    }
}
