//! Equality of values on a tape, as JSON Schema has it: numbers by value, members in any order.

use std::hash::BuildHasher;

use hashbrown::HashMap;

use super::View;
use crate::kind::Class;

impl View<'_> {
    /// Whether this value can end up equal to a finished one. For a finished value, that is equality.
    pub(crate) fn may_equal(self, other: View<'_>) -> bool {
        if self.class() != other.class() || self.len() > other.len() || (self.is_finished() && self.len() < other.len())
        {
            return false;
        }
        match self.class() {
            Class::Null | Class::False | Class::True => true,
            Class::Number => self.text() == other.text() || self.num() == other.num(),
            Class::String if self.is_finished() => self.text() == other.text(),
            Class::String => other.text().starts_with(self.text()),
            Class::Array => self.items().zip(other.items()).all(|(a, b)| a.may_equal(b)),
            Class::Object if self.len() <= 16 => {
                self.members().all(|(key, a)| other.get(key).is_some_and(|b| a.may_equal(b)))
            }
            Class::Object => {
                let others: HashMap<_, _> = other.members().collect();
                self.members().all(|(key, a)| others.get(key).is_some_and(|b| a.may_equal(*b)))
            }
        }
    }

    /// A hash that equal values share.
    pub(crate) fn hash_with(self, hasher: &impl BuildHasher) -> u64 {
        match self.class() {
            Class::Null | Class::False | Class::True => hasher.hash_one(self.class()),
            Class::Number => match self.num().map(|num| num.integer().ok_or(num.as_f64().to_bits())) {
                Some(Ok(integer)) => hasher.hash_one(integer),
                float => hasher.hash_one(float),
            },
            Class::String => hasher.hash_one(self.text()),
            Class::Array => self.items().fold(1, |hash, item| hasher.hash_one((hash, item.hash_with(hasher)))),
            Class::Object => {
                let member = |(key, value): (&str, Self)| hasher.hash_one((key, value.hash_with(hasher)));
                self.members().map(member).fold(2, u64::wrapping_add)
            }
        }
    }
}
