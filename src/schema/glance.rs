//! What shows at a glance that a scalar satisfies a subschema: the length of a string, or the digits before the point
//! of a number. This spares most of them a look at the rule, and most numbers their parse.

use std::sync::Arc;

use super::listing::Listing;
use super::scalars::{Bound, NumberRule, StringRule, Whole};
use super::table::{Plan, Table};
use crate::base::bytes::{bytes_before, non_digits};
use crate::base::kind::{Class, Spelling};
use crate::base::name::{Name, NameBuf};

#[derive(Debug, Clone)]
pub(crate) struct Glance {
    /// The least and the most bytes.
    lengths: (u32, u32),
    /// The strings of an `enum`, if nothing else is asked of them.
    listed: Option<Arc<Listing>>,
    /// By [`Spelling`].
    numbers: [Inside; 3],
}

impl Glance {
    pub(super) fn of(table: &Table, plans: &[Plan; 7]) -> Self {
        let narrow = |length: usize| length.try_into().unwrap_or(u32::MAX);
        let lengths = match plans[Class::String as usize] {
            Plan::Always => Some((0, u32::MAX)),
            // A character has one to four bytes.
            Plan::Rule(rule) => Some(&table.strings[rule as usize])
                .filter(|rule| rule.choices.is_none() && rule.delegates.is_empty())
                .map(|rule| (narrow(rule.min_length.saturating_mul(4).saturating_sub(3)), narrow(rule.max_length))),
            Plan::Never | Plan::Formula(_) => None,
        };
        let listed = match plans[Class::String as usize] {
            Plan::Rule(rule) => listed(&table.strings[rule as usize]),
            _ => None,
        };
        let numbers = match plans[Class::Number as usize] {
            Plan::Always => Some([Inside::ALL; 3]),
            Plan::Rule(rule) => Some(&table.numbers[rule as usize])
                .filter(|rule| rule.choices.is_none() && rule.multiple_of.is_none())
                .map(Inside::by_spelling),
            Plan::Never | Plan::Formula(_) => None,
        };
        Self { lengths: lengths.unwrap_or((1, 0)), listed, numbers: numbers.unwrap_or([Inside::NOTHING; 3]) }
    }

    #[inline(always)]
    pub(crate) fn takes_string(&self, length: usize) -> bool {
        self.lengths.0 as usize <= length && length <= self.lengths.1 as usize
    }

    /// Whether a string holds, if a list of them tells.
    #[inline(always)]
    pub(crate) fn lists(&self, text: Name<'_>) -> Option<bool> {
        Some(self.listed.as_ref()?.has(text))
    }

    pub(super) fn only_string(&self) -> Option<&NameBuf> {
        self.listed.as_ref().filter(|listed| listed.len() == 1)?.first()
    }

    /// `start` is the first nine bytes of a number, or all of it and a byte that is no digit.
    #[inline(always)]
    pub(crate) fn takes_number(&self, start: u128, spelling: Spelling) -> bool {
        self.numbers[spelling as usize].holds(start)
    }
}

fn listed(rule: &StringRule) -> Option<Arc<Listing>> {
    rule.choices.clone().filter(|_| rule.min_length == 0 && rule.max_length == usize::MAX && rule.delegates.is_empty())
}

/// A whole part of more digits than seven is only known to be beyond this.
const LARGEST: f64 = 9_999_999.0;

/// The whole parts that settle it, in the form of [`whole_part`].
#[derive(Debug, Clone, Copy)]
struct Inside {
    lowest: i64,
    highest: i64,
}

impl Inside {
    const ALL: Self = Self { lowest: i64::MIN, highest: i64::MAX };
    const NOTHING: Self = Self { lowest: i64::MAX, highest: i64::MIN };

    fn by_spelling(&NumberRule { whole, minimum, maximum, .. }: &NumberRule) -> [Self; 3] {
        let integers = Self::of(minimum, maximum, Spelling::Integer);
        match (whole, minimum.or(maximum)) {
            (Whole::No, None) => [Self::ALL; 3],
            (Whole::No, Some(_)) => [integers, Self::of(minimum, maximum, Spelling::Fraction), Self::NOTHING],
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
