//! Puts values on a tape that did not come from the lexer, such as defaults.

use serde_json::Value;

use super::{Tape, Tip};
use crate::base::kind::{Container, Literal};

impl Tape {
    pub(crate) fn of(value: &Value) -> Self {
        let mut tape = Self::default();
        tape.push_value(value);
        tape
    }

    /// Adds a member's key, known to be new.
    pub(crate) fn push_key(&mut self, key: &str) {
        self.begin(Tip::Key);
        self.push_text(key);
        self.seal_text();
        self.tip = Tip::Awaited;
    }

    /// Adds a whole string or number, given in two parts.
    pub(crate) fn push_scalar(&mut self, tip: Tip, text: &str, ending: &str) {
        self.begin(tip);
        self.push_text(text);
        self.push_text(ending);
        self.seal_text();
        self.keep();
    }

    #[inline(always)]
    pub(crate) fn push_literal(&mut self, literal: Literal) {
        self.seal_literal(literal);
        self.keep();
    }

    pub(crate) fn push_value(&mut self, value: &Value) {
        match value {
            Value::Null => self.push_literal(Literal::Null),
            Value::Bool(value) => self.push_literal(if *value { Literal::True } else { Literal::False }),
            Value::Number(number) => self.push_scalar(Tip::Number, &number.to_string(), ""),
            Value::String(text) => self.push_scalar(Tip::String, text, ""),
            Value::Array(items) => {
                self.open(Container::Array);
                items.iter().for_each(|item| self.push_value(item));
                self.end_container();
            }
            Value::Object(members) => {
                self.open(Container::Object);
                for (key, value) in members {
                    self.push_key(key);
                    self.push_value(value);
                }
                self.end_container();
            }
        }
    }
}
