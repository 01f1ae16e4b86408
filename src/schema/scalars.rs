//! The rules for numbers and strings, and the verdict of a subschema on a scalar.

use std::cmp::Ordering;
use std::sync::Arc;

use jsonschema::json::JsonNumber;
use smallvec::SmallVec;

use super::delegate::Delegate;
use super::formula::Verdict;
use super::listing::Listing;
use super::table::{Keyword, Node, NodeId, Plan, Table};
use crate::base::kind::{Class, Literal, Spelling};
use crate::base::name::{Name, NameBuf};
use crate::base::num::Num;

/// Whether a number must be whole.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(crate) enum Whole {
    #[default]
    No,
    ByValue,
    /// Draft 4, to which `1.0` is no integer.
    BySpelling,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Bound {
    pub(crate) value: Num,
    pub(crate) exclusive: bool,
}

#[derive(Debug, Clone)]
pub(crate) struct NumberRule {
    pub(crate) node: NodeId,
    pub(crate) whole: Whole,
    pub(crate) minimum: Option<Bound>,
    pub(crate) maximum: Option<Bound>,
    /// The divisor, and the delegate that tests it.
    pub(crate) multiple_of: Option<(Num, Arc<Delegate>)>,
    /// Sorted.
    pub(crate) choices: Option<Box<[Num]>>,
}

impl NumberRule {
    pub(crate) fn check(&self, number: Num) -> Result<(), Keyword> {
        let whole = match number {
            Num::Integer(_) => true,
            Num::Float(_) | Num::Big(..) => match self.whole {
                Whole::No => true,
                Whole::ByValue => number.is_whole(),
                Whole::BySpelling => number.to_number().is_written_as_integer(),
            },
        };
        match &self.multiple_of {
            _ if !whole => Err(Keyword::Type),
            _ if self.choices.as_ref().is_some_and(|choices| choices.binary_search(&number.rounded()).is_err()) => {
                Err(Keyword::Enum)
            }
            _ if is_beyond(number, self.minimum, Ordering::Less) => Err(Keyword::Minimum),
            _ if is_beyond(number, self.maximum, Ordering::Greater) => Err(Keyword::Maximum),
            Some((_, delegate)) if !delegate.divides(number) => Err(Keyword::Delegate(0)),
            _ => Ok(()),
        }
    }
}

#[inline(always)]
fn is_beyond(number: Num, bound: Option<Bound>, side: Ordering) -> bool {
    let Some(Bound { value, exclusive }) = bound else { return false };
    let order = number.cmp(&value);
    order == side || (exclusive && order == Ordering::Equal)
}

#[derive(Debug, Clone)]
pub(crate) struct StringRule {
    pub(crate) node: NodeId,
    pub(crate) min_length: usize,
    pub(crate) max_length: usize,
    pub(crate) choices: Option<Arc<Listing>>,
    /// Its pattern, format and content checks.
    pub(crate) delegates: SmallVec<[Arc<Delegate>; 2]>,
}

impl StringRule {
    /// The choices that begin with `prefix`; `None` without an `enum`.
    pub(crate) fn fits(&self, prefix: &str) -> Option<&[NameBuf]> {
        Some(self.choices.as_ref()?.starting_with(prefix))
    }

    /// The verdict on a whole string. It is `Pending` only if a pattern has given up.
    #[inline(always)]
    pub(crate) fn check(&self, text: &mut impl Text) -> Result<Verdict, Keyword> {
        if self.choices.as_ref().is_some_and(|choices| !text.is_among(choices)) {
            return Err(Keyword::Enum);
        }
        self.check_max_length(text)?;
        if !self.is_long_enough(text) {
            return Err(Keyword::MinLength);
        }
        self.delegates.iter().zip(0..).try_fold(Verdict::Pass, |all, (delegate, position)| match text.test(delegate) {
            Verdict::Fail => Err(Keyword::Delegate(position)),
            verdict => Ok(all.min(verdict)),
        })
    }

    #[inline(always)]
    fn check_max_length(&self, text: &mut impl Text) -> Result<(), Keyword> {
        if text.bytes() > self.max_length && text.characters() > self.max_length {
            Err(Keyword::MaxLength)
        } else {
            Ok(())
        }
    }

    #[inline(always)]
    fn is_long_enough(&self, text: &mut impl Text) -> bool {
        text.bytes().div_ceil(4) >= self.min_length || text.characters() >= self.min_length
    }

    /// The verdict of all keywords but the delegates on the strings that begin with `text`.
    #[inline(always)]
    pub(crate) fn judge_prefix(&self, text: Name<'_>, progress: &mut Progress) -> Result<Verdict, Keyword> {
        if self.choices.as_ref().is_some_and(|choices| !choices.has_start(text, &mut progress.choice)) {
            return Err(Keyword::Enum);
        }
        let text = &mut (text, progress);
        self.check_max_length(text)?;
        let is_met = self.choices.is_none() && self.max_length == usize::MAX && self.is_long_enough(text);
        Ok(if is_met { Verdict::Pass } else { Verdict::Pending })
    }

    /// The same for all keywords: a delegate waits for the end.
    #[inline(always)]
    pub(crate) fn judge_open(&self, text: Name<'_>, progress: &mut Progress) -> Result<Verdict, Keyword> {
        let verdict = self.judge_prefix(text, progress)?;
        Ok(if self.delegates.is_empty() { verdict } else { Verdict::Pending })
    }

    /// The length in bytes up to which no prefix can fail, given the progress of one that has not.
    #[inline(always)]
    pub(crate) fn safe_length(&self, progress: Progress) -> usize {
        if self.choices.is_some() { 0 } else { self.max_length.saturating_add(progress.bytes - progress.characters) }
    }
}

/// What the keywords ask of a string. A completion answers for a string with an ending added, without joining the two.
pub(crate) trait Text {
    fn bytes(&self) -> usize;
    fn characters(&mut self) -> usize;
    fn is_among(&self, choices: &Listing) -> bool;
    fn test(&mut self, delegate: &Delegate) -> Verdict;
}

impl Text for (Name<'_>, &mut Progress) {
    #[inline(always)]
    fn bytes(&self) -> usize {
        self.0.text().len()
    }

    #[inline(always)]
    fn characters(&mut self) -> usize {
        self.1.characters(self.0.text())
    }

    #[inline(always)]
    fn is_among(&self, choices: &Listing) -> bool {
        choices.has(self.0)
    }

    #[inline(always)]
    fn test(&mut self, delegate: &Delegate) -> Verdict {
        delegate.test(self.0.text())
    }
}

/// What is kept from one look at a growing string to the next.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Progress {
    bytes: usize,
    characters: usize,
    /// Of many choices, the one that it could become then.
    choice: usize,
}

impl Progress {
    /// The characters of `text`, which begins with the text that was counted last.
    #[inline]
    pub(crate) fn characters(&mut self, text: &str) -> usize {
        self.characters += text[self.bytes..].chars().count();
        self.bytes = text.len();
        self.characters
    }
}

/// A value that is no container, or as much of one as has come.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Scalar<'a> {
    Literal(Literal),
    Number(Num),
    String(Name<'a>),
    Prefix(Name<'a>),
}

impl<'a> Scalar<'a> {
    pub(crate) fn string(text: &'a str) -> Self {
        Self::String(Name::new(text))
    }

    /// `None` for a container.
    pub(crate) fn of(value: &'a serde_json::Value) -> Option<Self> {
        match Class::of(value) {
            Class::Null => Some(Self::Literal(Literal::Null)),
            Class::False => Some(Self::Literal(Literal::False)),
            Class::True => Some(Self::Literal(Literal::True)),
            Class::Number => value.as_number().and_then(Num::of).map(Self::Number),
            Class::String => value.as_str().map(Self::string),
            Class::Array | Class::Object => None,
        }
    }

    #[inline(always)]
    pub(crate) fn class(self) -> Class {
        match self {
            Self::Literal(literal) => literal.into(),
            Self::Number(_) => Class::Number,
            Self::String(_) | Self::Prefix(_) => Class::String,
        }
    }
}

impl Table {
    /// The verdict of one rule of the scalar's class, or the keyword that it fails.
    #[inline(always)]
    pub(crate) fn check_rule(
        &self,
        rule: u32,
        scalar: Scalar<'_>,
        progress: &mut Progress,
    ) -> Result<Verdict, Keyword> {
        match scalar {
            Scalar::Literal(_) => Ok(Verdict::Pass),
            Scalar::Number(number) => self.numbers[rule as usize].check(number).map(|()| Verdict::Pass),
            Scalar::String(text) => self.strings[rule as usize].check(&mut (text, progress)),
            Scalar::Prefix(text) => self.strings[rule as usize].judge_open(text, progress),
        }
    }

    #[inline(always)]
    pub(crate) fn judge(&self, plan: Plan, scalar: Scalar<'_>, progress: &mut Progress) -> Verdict {
        self.evaluate(
            plan,
            #[inline(always)]
            |_, rule| self.check_rule(rule, scalar, progress).unwrap_or(Verdict::Fail),
        )
    }

    pub(crate) fn accepts(&self, node: NodeId, scalar: Scalar<'_>) -> bool {
        self.verdict(node, scalar) == Verdict::Pass
    }

    pub(crate) fn verdict(&self, node: NodeId, scalar: Scalar<'_>) -> Verdict {
        self.judge(self.plan(node, scalar.class()), scalar, &mut Progress::default())
    }

    /// As [`accepts`](Self::accepts), and quick for most strings. The name is made only for the others.
    #[inline(always)]
    pub(crate) fn accepts_string<'a>(&self, node: &Node, length: usize, text: impl FnOnce() -> Name<'a>) -> bool {
        if node.glance.takes_string(length) {
            return true;
        }
        let text = text();
        match node.glance.lists(text) {
            Some(holds) => holds,
            None => self.string_holds(node, text.text(), text.head()),
        }
    }

    #[inline(never)]
    fn string_holds(&self, node: &Node, text: &str, head: u128) -> bool {
        let (text, progress) = (Name::from_parts(text, head), &mut Progress::default());
        match node.plans[Class::String as usize] {
            Plan::Rule(rule) => self.strings[rule as usize].check(&mut (text, progress)) == Ok(Verdict::Pass),
            plan => self.judge(plan, Scalar::String(text), progress) == Verdict::Pass,
        }
    }

    /// The same for a number. `start` is the first bytes of `text`, and perhaps of what follows it.
    #[inline(always)]
    pub(crate) fn accepts_number(&self, node: &Node, text: &str, start: u128, spelling: Spelling) -> bool {
        node.glance.takes_number(start, spelling) || self.number_holds(node, text)
    }

    #[inline(never)]
    fn number_holds(&self, node: &Node, text: &str) -> bool {
        let verdict =
            |number| self.judge(node.plans[Class::Number as usize], Scalar::Number(number), &mut Progress::default());
        Num::parse(text).map(verdict) == Some(Verdict::Pass)
    }
}
