//! The clauses for numbers and strings, and their checks.

use std::cmp::Ordering;
use std::sync::Arc;

use jsonschema::json::JsonNumber;
use smallvec::SmallVec;

use super::delegate::Delegate;
use super::ids::{NodeId, Verdict};
use super::keyword::{Failure, Keywords, NumberKeyword, StringKeyword};
use super::string_set::StringSet;
use crate::base::kind::{Class, Literal};
use crate::base::name::{Name, NameBuf};
use crate::base::num::Num;

/// Whether a number must be an integer.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(crate) enum Integers {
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
pub(crate) struct NumberClause {
    pub(crate) node: NodeId,
    pub(crate) keywords: Keywords<NumberKeyword>,
    pub(crate) integers: Integers,
    pub(crate) minimum: Option<Bound>,
    pub(crate) maximum: Option<Bound>,
    /// The divisor, and the delegate that tests it.
    pub(crate) multiple_of: Option<(Num, Arc<Delegate>)>,
    /// Sorted.
    pub(crate) choices: Option<Box<[Num]>>,
}

impl NumberClause {
    pub(super) fn new(node: NodeId, integers: Integers, choices: Option<Box<[Num]>>) -> Self {
        Self { node, keywords: Keywords::of(&[]), integers, minimum: None, maximum: None, multiple_of: None, choices }
    }

    pub(crate) fn check(&self, number: Num) -> Result<(), Failure> {
        let has_type = match self.integers {
            Integers::No => true,
            Integers::ByValue => number.is_whole(),
            Integers::BySpelling => number.to_number().is_written_as_integer(),
        };
        if !has_type || self.choices.as_ref().is_some_and(|choices| choices.binary_search(&number.rounded()).is_err()) {
            return Err(Failure::Unlisted);
        }
        let fails = |keyword: &NumberKeyword| match keyword {
            NumberKeyword::Minimum | NumberKeyword::ExclusiveMinimum => is_beyond(number, self.minimum, Ordering::Less),
            NumberKeyword::Maximum | NumberKeyword::ExclusiveMaximum => {
                is_beyond(number, self.maximum, Ordering::Greater)
            }
            NumberKeyword::MultipleOf => self.multiple_of.as_ref().is_some_and(|(_, it)| !it.divides(number)),
        };
        self.keywords.into_iter().find(fails).map_or(Ok(()), |keyword| Err(Failure::Number(keyword)))
    }
}

#[inline(always)]
fn is_beyond(number: Num, bound: Option<Bound>, side: Ordering) -> bool {
    let Some(Bound { value, exclusive }) = bound else { return false };
    let order = number.cmp(&value);
    order == side || (exclusive && order == Ordering::Equal)
}

#[derive(Debug, Clone)]
pub(crate) struct StringClause {
    pub(crate) node: NodeId,
    pub(crate) keywords: Keywords<StringKeyword>,
    pub(crate) min_length: usize,
    pub(crate) max_length: usize,
    pub(crate) choices: Option<Arc<StringSet>>,
    /// One for each of its keywords that `jsonschema` decides, in their order.
    pub(crate) delegates: SmallVec<[Arc<Delegate>; 2]>,
}

impl StringClause {
    pub(super) fn new(node: NodeId, choices: Option<Arc<StringSet>>) -> Self {
        Self {
            node,
            keywords: Keywords::of(&[]),
            min_length: 0,
            max_length: usize::MAX,
            choices,
            delegates: SmallVec::new(),
        }
    }

    /// The choices that begin with `prefix`; `None` without an `enum`.
    pub(crate) fn fits(&self, prefix: &str) -> Option<&[NameBuf]> {
        Some(self.choices.as_ref()?.starting_with(prefix))
    }

    /// The verdict on a whole string. It is `Pending` only if a pattern has given up.
    #[inline(always)]
    pub(crate) fn check(&self, text: &mut impl Text) -> Result<Verdict, Failure> {
        use StringKeyword::*;
        if self.choices.as_ref().is_some_and(|choices| !text.is_among(choices)) {
            return Err(Failure::Unlisted);
        }
        let mut delegates = self.delegates.iter();
        self.judge_keywords(
            #[inline(always)]
            |keyword| match keyword {
                MaxLength => (!self.is_too_long(text)).into(),
                MinLength => self.is_long_enough(text).into(),
                Pattern | Format | ContentMediaType | ContentEncoding => {
                    delegates.next().map_or(Verdict::Fail, |it| text.test(it))
                }
            },
        )
    }

    /// The verdict of all keywords but the delegates on the strings that begin with `text`.
    #[inline(always)]
    pub(crate) fn judge_prefix(&self, text: Name<'_>, progress: &mut Progress) -> Result<Verdict, Failure> {
        use StringKeyword::*;
        if self.choices.as_ref().is_some_and(|choices| !choices.has_start(text, &mut progress.choice)) {
            return Err(Failure::Unlisted);
        }
        let text = &mut (text, progress);
        let verdict = self.judge_keywords(
            #[inline(always)]
            |keyword| match keyword {
                MaxLength => Verdict::Pending.min((!self.is_too_long(text)).into()),
                MinLength => Verdict::Pending.max(self.is_long_enough(text).into()),
                Pattern | Format | ContentMediaType | ContentEncoding => Verdict::Pass,
            },
        )?;
        Ok(if self.choices.is_some() { Verdict::Pending } else { verdict })
    }

    #[inline(always)]
    fn judge_keywords(&self, mut judge: impl FnMut(StringKeyword) -> Verdict) -> Result<Verdict, Failure> {
        let mut all = Verdict::Pass;
        for keyword in self.keywords {
            all = Some(all.min(judge(keyword))).filter(|&all| all != Verdict::Fail).ok_or(Failure::String(keyword))?;
        }
        Ok(all)
    }

    #[inline(always)]
    fn is_too_long(&self, text: &mut impl Text) -> bool {
        text.bytes() > self.max_length && text.characters() > self.max_length
    }

    #[inline(always)]
    fn is_long_enough(&self, text: &mut impl Text) -> bool {
        text.bytes().div_ceil(4) >= self.min_length || text.characters() >= self.min_length
    }

    /// As [`judge_prefix`](Self::judge_prefix), for all keywords. A delegate waits for the end of the string.
    #[inline(always)]
    pub(crate) fn judge_open(&self, text: Name<'_>, progress: &mut Progress) -> Result<Verdict, Failure> {
        let verdict = self.judge_prefix(text, progress)?;
        Ok(if self.delegates.is_empty() { verdict } else { Verdict::Pending })
    }

    /// The length in bytes that a string may reach before it must be checked again.
    #[inline(always)]
    pub(crate) fn safe_length(&self, progress: Progress) -> usize {
        if self.choices.is_some() { 0 } else { self.max_length.saturating_add(progress.bytes - progress.characters) }
    }
}

/// What the keywords ask of a string. A completion answers for a string with an ending added, without joining the two.
pub(crate) trait Text {
    fn bytes(&self) -> usize;
    fn characters(&mut self) -> usize;
    fn is_among(&self, choices: &StringSet) -> bool;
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
    fn is_among(&self, choices: &StringSet) -> bool {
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
    /// Under a long `enum`, the position of a choice that the string could still become.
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
