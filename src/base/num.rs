//! The value of a JSON number, as `serde_json` reads it.

use std::cmp::Ordering;
use std::fmt;

use serde_json::Number;

/// An integer if it is spelled as one and fits `i64` or `u64`; otherwise the nearest `f64`, which is finite.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Num {
    Integer(i128),
    Float(f64),
    /// An integer beyond those types that no `f64` stands for: the nearest one, and the side of it on which the integer
    /// lies. That is enough to compare it exactly with any number that a schema can hold.
    Big(f64, Ordering),
}

impl Num {
    /// `None` for text that is no number, or is beyond `f64`.
    #[inline(always)]
    pub(crate) fn parse(text: &str) -> Option<Self> {
        match text.parse::<i64>() {
            Ok(0) if text.starts_with('-') => Some(Self::Float(-0.0)),
            Ok(integer) => Some(Self::Integer(integer.into())),
            Err(_) if text.len() >= 19 && text.parse::<u64>().is_ok() => text.parse().ok().map(Self::Integer),
            Err(_) if text.len() >= 20 && !text.contains(['.', 'e', 'E']) => Self::parse_big(text),
            Err(_) => Self::parse_float(text),
        }
    }

    /// A float stands for its exact value and for its shortest spelling, so that 10^30 equals a bound of `1e30`.
    #[cold]
    fn parse_big(text: &str) -> Option<Self> {
        let float = Self::parse_float(text)?.as_f64();
        let exact = format!("{float:.0}");
        let side = (text.len(), text).cmp(&(exact.len(), &exact));
        if side.is_eq() || text == float.to_string() {
            return Some(Self::Float(float));
        }
        Some(Self::Big(float, if float < 0.0 { side.reverse() } else { side }))
    }

    /// The number as `serde_json` would hold it, which is how a schema holds those of an `enum`.
    #[inline]
    pub(crate) fn rounded(self) -> Self {
        if let Self::Big(float, _) = self { Self::Float(float) } else { self }
    }

    /// As [`parse`](Self::parse), for text known to have a fraction or an exponent.
    #[inline]
    pub(crate) fn parse_float(text: &str) -> Option<Self> {
        text.parse().ok().filter(|float: &f64| float.is_finite()).map(Self::Float)
    }

    pub(crate) fn of(number: &Number) -> Option<Self> {
        let integer = number.as_i64().map(i128::from).or_else(|| number.as_u64().map(i128::from));
        integer.map(Self::Integer).or_else(|| number.as_f64().map(Self::Float))
    }

    /// An integer where `float` is one that fits. `None` if it is not finite.
    pub(crate) fn from_f64(float: f64) -> Option<Self> {
        float.is_finite().then(|| Self::Float(float).integer().map_or(Self::Float(float), Self::Integer))
    }

    pub(crate) fn from_i128(integer: i128) -> Self {
        if INTEGERS.contains(&integer) { Self::Integer(integer) } else { Self::Float(integer as f64) }
    }

    #[inline]
    pub(crate) fn as_f64(self) -> f64 {
        match self {
            // The narrow conversion is one instruction, and the wide one a call.
            Self::Integer(integer) => i64::try_from(integer).map_or(integer as u64 as f64, |narrow| narrow as f64),
            Self::Float(float) | Self::Big(float, _) => float,
        }
    }

    /// The value if it is whole and fits `i64` or `u64`, however it was spelled.
    pub(crate) fn integer(self) -> Option<i128> {
        match self {
            Self::Integer(integer) => Some(integer),
            Self::Big(..) => None,
            Self::Float(float) => {
                Some(float as i128).filter(|whole| *whole as f64 == float && INTEGERS.contains(whole))
            }
        }
    }

    /// Rounding keeps the order, so only a tie needs a closer look. A float that ties with an integer is whole.
    #[inline(never)]
    fn cmp_as_floats(&self, other: &Self) -> Ordering {
        let exact = |num: &Self| match *num {
            Self::Integer(integer) => (integer, Ordering::Equal),
            Self::Float(float) => (float as i128, Ordering::Equal),
            Self::Big(float, side) => (float as i128, side),
        };
        let rounded = self.as_f64().partial_cmp(&other.as_f64()).unwrap_or(Ordering::Equal);
        rounded.then_with(|| exact(self).cmp(&exact(other)))
    }

    #[inline]
    pub(crate) fn is_whole(self) -> bool {
        match self {
            Self::Integer(_) | Self::Big(..) => true,
            Self::Float(float) => float.fract() == 0.0,
        }
    }

    pub(crate) fn to_number(self) -> Number {
        match self {
            Self::Integer(integer) => i64::try_from(integer).map_or_else(|_| (integer as u64).into(), Number::from),
            Self::Float(float) | Self::Big(float, _) => Number::from_f64(float).unwrap_or_else(|| 0.into()),
        }
    }
}

const INTEGERS: std::ops::RangeInclusive<i128> = i64::MIN as i128..=u64::MAX as i128;

impl Ord for Num {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Self::Integer(a), Self::Integer(b)) => a.cmp(b),
            _ => self.cmp_as_floats(other),
        }
    }
}

impl PartialOrd for Num {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Num {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other) == Ordering::Equal
    }
}

impl Eq for Num {}

impl fmt::Display for Num {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_number().fmt(f)
    }
}
