//! The keywords on scalars that `jsonschema` decides: `pattern`, `format`, `content*` and `multipleOf`.

use std::cell::RefCell;
use std::sync::OnceLock;

use jsonschema::{Draft, Validator};
use serde_json::{Map, Value};

use super::automaton::Automaton;
use super::formats;
use super::table::Table;
use crate::base::num::Num;

#[derive(Debug)]
pub(crate) struct Delegate {
    pub(crate) keyword: &'static str,
    /// A schema with only this keyword, and those that it works with.
    schema: Value,
    format: Option<fn(&str) -> bool>,
    validator: OnceLock<Option<Validator>>,
    automata: OnceLock<Vec<Automaton>>,
}

impl Delegate {
    pub(super) fn new(keyword: &'static str, schema: Map<String, Value>, draft: Draft) -> Self {
        let format = schema.get("format").and_then(Value::as_str).and_then(|format| formats::check(format, draft));
        Self { keyword, schema: Value::Object(schema), format, validator: OnceLock::new(), automata: OnceLock::new() }
    }

    pub(crate) fn argument(&self) -> &Value {
        &self.schema[self.keyword]
    }

    /// Built at first use; only a pattern can fail to build. Draft 7 asserts `format` and `content*`, but its
    /// meta-schema would refuse patterns that work and that people write, such as `(?i)yes` and `\A\d+\z`.
    ///
    /// It reads a `Value`: a validator over our own types would compile all of `jsonschema` again into this crate.
    #[inline]
    pub(super) fn validator(&self) -> Option<&Validator> {
        let build = if self.keyword == "pattern" { jsonschema::draft202012::new } else { jsonschema::draft7::new };
        self.validator.get_or_init(|| build(&self.schema).ok()).as_ref()
    }

    /// They lead a search towards strings that pass. Together they may still allow more than the keyword does.
    pub(crate) fn automata(&self) -> &[Automaton] {
        self.automata.get_or_init(|| match (self.keyword, self.argument().as_str()) {
            ("pattern", Some(pattern)) => Automaton::for_pattern(pattern),
            ("format", Some(format)) => {
                formats::shape(format).and_then(|shape| Automaton::new(&shape)).into_iter().collect()
            }
            _ => Vec::new(),
        })
    }

    fn accepts(&self, value: &Value) -> bool {
        self.validator().is_some_and(|validator| validator.is_valid(value))
    }
}

/// A longer string gets a copy of its own, so that no thread keeps a large buffer.
const LONGEST_BUFFERED: usize = 4096;

impl Table {
    #[inline(never)]
    pub(crate) fn matches(&self, delegate: u32, text: &str) -> bool {
        thread_local!(static BUFFER: RefCell<Value> = const { RefCell::new(Value::String(String::new())) });
        let delegate = &self.delegates[delegate as usize];
        if let Some(is_in_format) = delegate.format {
            return is_in_format(text);
        }
        let in_buffer = |buffer: &RefCell<Value>| {
            let value = &mut *buffer.borrow_mut();
            if let Value::String(buffer) = value {
                text.clone_into(buffer);
            }
            delegate.accepts(value)
        };
        let matches = (text.len() <= LONGEST_BUFFERED).then(|| BUFFER.try_with(in_buffer));
        matches.and_then(Result::ok).unwrap_or_else(|| delegate.accepts(&text.into()))
    }

    #[inline(never)]
    pub(super) fn is_multiple(&self, delegate: u32, number: Num) -> bool {
        self.delegates[delegate as usize].accepts(&number.to_number().into())
    }
}
