//! Equality of values on a tape, as JSON Schema has it: numbers by value, members in any order.

use std::hash::BuildHasher;

use hashbrown::HashMap;

use super::View;
use crate::base::kind::Class;
use crate::base::num::Num;

impl View<'_> {
    /// Whether two finished values are equal.
    pub(crate) fn equals(self, other: View<'_>) -> bool {
        self.may_become(other, 0)
    }

    /// Whether this value can end up equal to a finished one, if the open values down to the depth `sure` stay and
    /// those below may not. The root is at depth 1.
    pub(crate) fn may_become(self, other: View<'_>, sure: usize) -> bool {
        if self.class() != other.class() || (self.is_finished() && self.len() != other.len()) {
            return false;
        }
        let fits = |child: View<'_>, other: Option<View<'_>>| {
            child.open_depth() > sure || other.is_some_and(|other| child.may_become(other, sure))
        };
        match self.class() {
            Class::Null | Class::False | Class::True => true,
            Class::Number => {
                // Two big integers can lie on the same side of one float, but each has only one spelling.
                self.text() == other.text()
                    || self.num().is_some_and(|it| !matches!(it, Num::Big(..)) && Some(it) == other.num())
            }
            Class::String if self.is_finished() => self.text() == other.text(),
            Class::String => other.text().starts_with(self.text()),
            Class::Array => {
                let mut others = other.items();
                self.items().all(|item| fits(item, others.next()))
            }
            Class::Object if self.len() <= 16 => self.members().all(|(key, value)| fits(value, other.get(key))),
            Class::Object => {
                let others: HashMap<_, _> = other.members().collect();
                self.members().all(|(key, value)| fits(value, others.get(key).copied()))
            }
        }
    }

    /// A hash that equal values share.
    pub(crate) fn hash_with(self, hasher: &impl BuildHasher) -> u64 {
        match self.class() {
            Class::Null | Class::False | Class::True => hasher.hash_one(self.class()),
            Class::Number => match self.num() {
                Some(Num::Big(..)) | None => hash_of_string(self.text(), hasher),
                Some(num) => {
                    num.integer().map_or_else(|| hasher.hash_one(num.as_f64().to_bits()), |it| hasher.hash_one(it))
                }
            },
            Class::String => hash_of_string(self.text(), hasher),
            Class::Array => self.items().fold(1, |hash, item| hasher.hash_one((hash, item.hash_with(hasher)))),
            Class::Object => {
                let member = |(key, value): (&str, Self)| hasher.hash_one((key, value.hash_with(hasher)));
                self.members().map(member).fold(2, u64::wrapping_add)
            }
        }
    }
}

/// What [`View::hash_with`] gives for a string with this text.
#[inline(always)]
pub(crate) fn hash_of_string(text: &str, hasher: &impl BuildHasher) -> u64 {
    hasher.hash_one(text)
}
