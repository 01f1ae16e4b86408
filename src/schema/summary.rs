//! What the fast paths need of a subschema. Each summary lists the keywords that it stands for, and says nothing about
//! a clause with any other.

use std::sync::Arc;

use super::containers::{ArrayClause, ObjectClause};
use super::ids::{ClauseId, NodeId, Plan};
use super::keyword::{ArrayKeyword, NumberKeyword, ObjectKeyword, StringKeyword};
use super::scalars::{Bound, Integers, NumberClause, StringClause};
use super::string_set::StringSet;
use crate::base::bytes::{bytes_before, non_digits};
use crate::base::kind::Spelling;
use crate::base::name::Name;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[repr(u32)]
pub(crate) enum Shape {
    /// The summary does not tell enough, so tokens take the general way.
    General,
    /// Nothing is asked of the container.
    Free,
    Object,
    Array,
}

/// The little that most clauses ask of an array or an object. A checker copies it when one opens.
#[derive(Debug, Clone, Copy)]
pub(crate) struct ContainerSummary {
    pub(crate) shape: Shape,
    /// Where the shape is general or free, this is out of range, so that looking it up finds nothing.
    pub(crate) clause: ClauseId,
    /// The subschema of the next value, or [`NodeId::NONE`].
    pub(crate) next: NodeId,
    /// With this many items, or required members, the container may end.
    pub(crate) least: u32,
    /// How many children may begin.
    pub(crate) most: u32,
}

impl ContainerSummary {
    pub(crate) const GENERAL: Self =
        Self { shape: Shape::General, clause: ClauseId::MAX, next: NodeId::NONE, least: u32::MAX, most: u32::MAX };
    pub(crate) const FREE: Self = Self { shape: Shape::Free, next: NodeId::ANY, least: 0, ..Self::GENERAL };

    /// Whether it tells all that is needed when the container opens and closes.
    #[inline(always)]
    pub(crate) fn covers_brackets(&self) -> bool {
        self.least != u32::MAX
    }

    pub(super) fn of_array(id: ClauseId, clause: &ArrayClause) -> Self {
        use ArrayKeyword::*;
        let next = if clause.prefix.is_empty() { clause.item(0) } else { NodeId::NONE };
        let [least, most] = [clause.min_items, clause.max_items].map(|count| count.try_into().unwrap_or(u32::MAX));
        let is_handled = clause.keywords.are_among(&[PrefixItems, Items, MinItems, MaxItems]);
        if is_handled { Self { shape: Shape::Array, clause: id, next, least, most } } else { Self::GENERAL }
    }

    pub(super) fn of_object(id: ClauseId, clause: &ObjectClause) -> Self {
        use ObjectKeyword::*;
        // A clause with more properties than a word has bits needs room that only the general way makes.
        let ends_by_count = clause.keywords.are_among(&[Required, Properties, PatternProperties, AdditionalProperties])
            && clause.properties.len() <= 64;
        let least = if ends_by_count { clause.required as u32 } else { u32::MAX };
        if clause.takes_any_key() {
            Self { shape: Shape::Object, clause: id, least, ..Self::GENERAL }
        } else {
            Self::GENERAL
        }
    }
}

/// The strings that a subschema takes on sight.
#[derive(Debug, Clone)]
pub(crate) struct StringSummary {
    /// Any string of so many bytes, from the least to the most.
    lengths: (u32, u32),
    /// The strings of an `enum`, if nothing else is asked of them.
    listed: Option<Arc<StringSet>>,
}

impl StringSummary {
    pub(super) fn of(plan: Plan, clauses: &[StringClause]) -> Self {
        let nothing = Self { lengths: (1, 0), listed: None };
        match (plan, if let Plan::Clause(id) = plan { clauses.get(id as usize) } else { None }) {
            (Plan::Always, _) => Self { lengths: (0, u32::MAX), ..nothing },
            (_, Some(clause)) if clause.keywords.are_among(&[]) => Self { listed: clause.choices.clone(), ..nothing },
            (_, Some(clause @ StringClause { choices: None, .. }))
                if clause.keywords.are_among(&[StringKeyword::MinLength, StringKeyword::MaxLength]) =>
            {
                // A character has one to four bytes.
                let bytes = [clause.min_length.saturating_mul(4).saturating_sub(3), clause.max_length];
                Self { lengths: bytes.map(|length| length.try_into().unwrap_or(u32::MAX)).into(), ..nothing }
            }
            _ => nothing,
        }
    }

    #[inline(always)]
    pub(crate) fn takes(&self, length: usize) -> bool {
        self.lengths.0 as usize <= length && length <= self.lengths.1 as usize
    }

    /// Whether a string holds, if a list of them tells.
    #[inline(always)]
    pub(super) fn lists(&self, text: Name<'_>) -> Option<bool> {
        Some(self.listed.as_ref()?.has(text))
    }
}

/// The numbers that a subschema takes by the digits before their point, which spares parsing them. By [`Spelling`].
#[derive(Debug, Clone)]
pub(crate) struct NumberSummary([Inside; 3]);

impl NumberSummary {
    pub(super) fn of(plan: Plan, clauses: &[NumberClause]) -> Self {
        use NumberKeyword::*;
        let is_handled = |clause: &NumberClause| {
            clause.choices.is_none()
                && clause.keywords.are_among(&[Minimum, ExclusiveMinimum, Maximum, ExclusiveMaximum])
        };
        Self(match plan {
            Plan::Always => [Inside::ALL; 3],
            Plan::Clause(id) if is_handled(&clauses[id as usize]) => Inside::by_spelling(&clauses[id as usize]),
            _ => [Inside::NOTHING; 3],
        })
    }

    /// `start` is the first nine bytes of a number, or all of it and a byte that is no digit.
    #[inline(always)]
    pub(super) fn takes(&self, start: u128, spelling: Spelling) -> bool {
        self.0[spelling as usize].holds(start)
    }
}

/// Only seven digits before the point are compared. A number with more is only known to be beyond this.
const LARGEST: f64 = 9_999_999.0;

/// The range of integer parts with which a number is sure to be within its bounds, in the form of [`whole_part`].
#[derive(Debug, Clone, Copy)]
struct Inside {
    lowest: i64,
    highest: i64,
}

impl Inside {
    const ALL: Self = Self { lowest: i64::MIN, highest: i64::MAX };
    const NOTHING: Self = Self { lowest: i64::MAX, highest: i64::MIN };

    fn by_spelling(&NumberClause { integers: kind, minimum, maximum, .. }: &NumberClause) -> [Self; 3] {
        let integers = Self::of(minimum, maximum, Spelling::Integer);
        match (kind, minimum.or(maximum)) {
            (Integers::No, None) => [Self::ALL; 3],
            (Integers::No, Some(_)) => [integers, Self::of(minimum, maximum, Spelling::Fraction), Self::NOTHING],
            _ => [integers, Self::NOTHING, Self::NOTHING],
        }
    }

    /// A number with a fraction lies in the closed interval of length one that its sign and whole part name, even
    /// after rounding. `first` and `last` are where such intervals start, or else integers.
    fn of(minimum: Option<Bound>, maximum: Option<Bound>, spelling: Spelling) -> Self {
        let width = if spelling == Spelling::Integer { 0.0 } else { 1.0 };
        // The least whole number that a lower bound allows.
        let least = |value: f64, exclusive| if exclusive { value.floor() + 1.0 } else { value.ceil() };
        let first = minimum.map(|bound| least(bound.value.as_f64(), bound.exclusive).max(-LARGEST));
        let last = maximum.map(|bound| (-least(-bound.value.as_f64(), bound.exclusive)).min(LARGEST) - width);
        if first.is_some_and(|first| first > LARGEST) || last.is_some_and(|last| last < -LARGEST) {
            return Self::NOTHING;
        }
        let part = |start: f64| {
            let (sign, whole) = if start < 0.0 { ("-", -start - width) } else { ("", start) };
            whole_part(Name::new(&format!("{sign}{}", whole as u32)).head())
        };
        Self { lowest: first.map_or(i64::MIN, part), highest: last.map_or(i64::MAX, part) }
    }

    #[inline(always)]
    fn holds(self, number: u128) -> bool {
        let part = whole_part(number);
        (self.lowest <= part) & (part <= self.highest)
    }
}

/// The sign, and up to eight digits as the bytes of an integer. These are ordered as the numbers are.
#[inline(always)]
fn whole_part(number: u128) -> i64 {
    let is_negative = number as u8 == b'-';
    let word = (if is_negative { number >> 8 } else { number }) as u64;
    let digits = word.swap_bytes().wrapping_shr(64 - 8 * bytes_before(non_digits(word)) as u32) as i64;
    if is_negative { -digits } else { digits }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::num::Num;

    fn lets_through(minimum: Option<Bound>, maximum: Option<Bound>, text: &str) -> bool {
        let spelling = if text.contains('.') { Spelling::Fraction } else { Spelling::Integer };
        Inside::of(minimum, maximum, spelling).holds(Name::new(text).head())
    }

    #[test]
    fn what_it_lets_through_is_within_bounds() {
        let magnitudes = ["0", "0.0", "0.5", "1", "4.99999999999999999999", "5", "5.5", "9", "10", "99.9", "100"];
        let large = ["9999998.5", "9999999", "9999999.5", "10000000", "10000001", "99999999", "123456789012345678901"];
        let texts: Vec<_> = magnitudes.iter().chain(&large).flat_map(|it| [it.to_string(), format!("-{it}")]).collect();
        let bound = |text: &String, exclusive| Some(Bound { value: Num::parse(text).unwrap(), exclusive });
        let bounds: Vec<_> = texts.iter().flat_map(|it| [bound(it, false), bound(it, true)]).chain([None]).collect();
        for (&minimum, &maximum) in bounds.iter().flat_map(|low| bounds.iter().map(move |high| (low, high))) {
            for text in texts.iter().filter(|text| lets_through(minimum, maximum, text)) {
                let number = Num::parse(text).unwrap();
                let touches = |bound: Bound| !bound.exclusive && number == bound.value;
                assert!(minimum.is_none_or(|bound| number > bound.value || touches(bound)), "{text} {minimum:?}");
                assert!(maximum.is_none_or(|bound| number < bound.value || touches(bound)), "{text} {maximum:?}");
            }
        }
    }

    #[test]
    fn usual_numbers_are_let_through() {
        let bound = |value| Some(Bound { value: Num::Integer(value), exclusive: false });
        for text in ["-90", "-89.9", "-0.5", "0", "7", "89.99", "90"] {
            assert!(lets_through(bound(-90), bound(90), text), "{text}");
        }
        assert!(lets_through(bound(1), None, "123456789012"));
    }
}
