//! Reading the tape.

use std::fmt;

use serde_json::Value;

use super::patch::{Addition, Patch};
use super::{CONTAINER_HEADER, Tape, pointer_tokens};
use crate::base::kind::{Class, Kind};
use crate::base::num::Num;

/// What has arrived of a value, borrowed from its parser.
///
/// A view holds finished values, open containers, and an open string up to its last whole character. A member whose
/// value cannot be shown yet, such as a number that may still grow, is left out. What it shows never changes, except
/// that open values grow.
///
/// `Display` writes JSON that keeps the spelling of numbers; `{:#}` indents it.
///
/// ```
/// use json_sofar::{Parser, Schema};
///
/// let mut parser = Parser::new(&Schema::any());
/// parser.push(r#"{"score": 4.20, "tags": ["clear", "sho"#)?;
/// let view = parser.view().unwrap();
/// assert_eq!(view.to_string(), r#"{"score":4.20,"tags":["clear","sho"]}"#);
/// assert!(view.get("score").unwrap().is_finished());
/// assert!(!view.pointer("/tags/1").unwrap().is_finished());
/// # Ok::<(), json_sofar::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub(super) tape: &'a Tape,
    pub(super) node: u32,
    /// For an open value, how many open values there are down to it, itself included; zero for a finished one.
    pub(super) open: u32,
    /// For an open value of a completion, what makes it whole.
    pub(super) patch: Option<&'a Patch<'a>>,
}

impl<'a> View<'a> {
    #[inline]
    pub(crate) fn finished(tape: &'a Tape, node: usize) -> Self {
        Self { tape, node: node as u32, open: 0, patch: None }
    }

    /// The finished value at `node` of the same tape.
    pub(crate) fn beside(self, node: usize) -> Self {
        Self::finished(self.tape, node)
    }

    /// Zero for a finished value.
    pub(super) fn open_depth(self) -> usize {
        if self.is_finished() { 0 } else { self.open as usize }
    }

    /// Where the value is on its tape.
    pub(crate) fn node(self) -> usize {
        self.node as usize
    }

    #[inline]
    pub(crate) fn class(self) -> Class {
        self.tape.arena.class(self.node())
    }

    /// The type of the value.
    #[inline]
    pub fn kind(self) -> Kind {
        self.class().kind()
    }

    /// Whether the model has ended this value, so that it will not change.
    #[inline]
    pub fn is_finished(self) -> bool {
        self.open == 0 || self.patch.is_some()
    }

    /// Whether this is `null`.
    pub fn is_null(self) -> bool {
        self.class() == Class::Null
    }

    /// The value of `true` or `false`.
    pub fn as_bool(self) -> Option<bool> {
        (self.kind() == Kind::Bool).then(|| self.class() == Class::True)
    }

    /// The text of a string, or as much of it as has arrived.
    #[inline]
    pub fn as_str(self) -> Option<&'a str> {
        (self.class() == Class::String).then(|| self.text())
    }

    /// A number as the model spelled it.
    #[inline]
    pub fn as_number_text(self) -> Option<&'a str> {
        (self.class() == Class::Number).then(|| self.text())
    }

    /// The nearest `f64` to a number.
    pub fn as_f64(self) -> Option<f64> {
        self.num().map(Num::as_f64)
    }

    /// A whole number that fits, however it is spelled: `4.0` is 4.
    pub fn as_i64(self) -> Option<i64> {
        self.integer()?.try_into().ok()
    }

    /// A whole number that fits, however it is spelled: `4.0` is 4.
    pub fn as_u64(self) -> Option<u64> {
        self.integer()?.try_into().ok()
    }

    /// A whole number, from its digits: going through `f64` would round `9007199254740993.0`.
    pub(super) fn integer(self) -> Option<i128> {
        let text = self.as_number_text()?;
        text.parse().ok().or_else(|| {
            let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
            let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
            let digits = [whole, fraction].concat();
            let significant = digits.trim_end_matches('0');
            if significant.trim_start_matches('-').is_empty() {
                return Some(0);
            }
            let zeros = exponent.parse::<i64>().ok()?.checked_add(whole.len() as i64 - significant.len() as i64)?;
            significant.parse::<i128>().ok()?.checked_mul(10_i128.checked_pow(zeros.try_into().ok()?)?)
        })
    }

    #[inline]
    pub(crate) fn num(self) -> Option<Num> {
        Num::parse(self.as_number_text()?)
    }

    #[inline(always)]
    pub(super) fn text(self) -> &'a str {
        match self.patch {
            _ if self.open == 0 => self.tape.arena.text(self.node()),
            None => self.tape.tip_text(),
            Some(patch) => patch.text(self.tape.tip_text()),
        }
    }

    /// How many members or items are shown; zero for any other value.
    pub fn len(self) -> usize {
        self.children(self.class()).len()
    }

    /// Whether [`len`](Self::len) is zero.
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// The items of an array; none for any other value.
    #[inline(always)]
    pub fn items(self) -> Items<'a> {
        Items(self.children(Class::Array))
    }

    /// The members of an object, in the order written; none for any other value.
    #[inline(always)]
    pub fn members(self) -> Members<'a> {
        Members(self.children(Class::Object))
    }

    /// The member of an object with this key. This walks the members before it.
    pub fn get(self, key: &str) -> Option<Self> {
        self.members().find(|(name, _)| *name == key).map(|(_, value)| value)
    }

    /// The item of an array at this index. For a finished item, this walks those before it.
    pub fn item(self, index: usize) -> Option<Self> {
        let mut items = self.items();
        let skipped = if index >= items.0.finished { std::mem::take(&mut items.0.finished) } else { 0 };
        items.nth(index - skipped)
    }

    /// The value at a JSON Pointer, such as `/issues/0/detail`.
    pub fn pointer(self, pointer: &str) -> Option<Self> {
        pointer_tokens(pointer)?.try_fold(self, |value, token| match value.class() {
            Class::Array => value.item(referencing::parse_index(&token)?),
            _ => value.get(&token),
        })
    }

    /// A copy of what is shown.
    pub fn to_value(self) -> Value {
        match self.class() {
            Class::Null => Value::Null,
            Class::False => Value::Bool(false),
            Class::True => Value::Bool(true),
            Class::Number => self.text().parse().map_or(Value::Null, Value::Number),
            Class::String => Value::String(self.text().to_owned()),
            Class::Array => Value::Array(self.items().map(Self::to_value).collect()),
            Class::Object => {
                let mut members = serde_json::Map::new();
                self.members().for_each(|(key, value)| _ = members.insert(key.to_owned(), value.to_value()));
                Value::Object(members)
            }
        }
    }

    #[inline(always)]
    fn children(self, class: Class) -> Children<'a> {
        let (tape, next) = (self.tape, self.node() + CONTAINER_HEADER);
        let none = Children { tape, next, finished: 0, open: None, added: &[] };
        let count = |depth| tape.level(depth).count as usize;
        match (self.open as usize, self.patch) {
            _ if self.class() != class || !matches!(class, Class::Array | Class::Object) => none,
            (0, _) => Children { finished: tape.arena.field(self.node() + 5), ..none },
            (depth, None) => Children { finished: count(depth), open: tape.open_child(depth), ..none },
            (depth, Some(patch)) => Children {
                finished: count(depth),
                open: tape.patched_child(depth, patch),
                added: patch.additions_at(depth),
                ..none
            },
        }
    }
}

impl fmt::Debug for View<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "View({self}{})", if self.is_finished() { "" } else { ", open" })
    }
}

#[derive(Debug, Clone)]
struct Children<'a> {
    tape: &'a Tape,
    next: usize,
    finished: usize,
    open: Option<View<'a>>,
    added: &'a [Addition<'a>],
}

impl<'a> Children<'a> {
    #[inline]
    fn len(&self) -> usize {
        self.finished + usize::from(self.open.is_some()) + self.added.len()
    }

    #[inline(always)]
    fn take_node(&mut self) -> View<'a> {
        let node = self.next;
        self.next = self.tape.arena.after(node);
        View::finished(self.tape, node)
    }

    #[inline(always)]
    fn take_value(&mut self) -> Option<View<'a>> {
        let Some(left) = self.finished.checked_sub(1) else {
            return self.open.take().or_else(|| Some(self.added.split_off_first()?.supplied.view()));
        };
        self.finished = left;
        Some(self.take_node())
    }
}

/// The items of an array; see [`View::items`].
#[derive(Debug, Clone)]
pub struct Items<'a>(Children<'a>);

impl<'a> Iterator for Items<'a> {
    type Item = View<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<View<'a>> {
        self.0.take_value()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.0.len(), Some(self.0.len()))
    }
}

impl ExactSizeIterator for Items<'_> {}

/// The members of an object; see [`View::members`].
#[derive(Debug, Clone)]
pub struct Members<'a>(Children<'a>);

impl<'a> Iterator for Members<'a> {
    type Item = (&'a str, View<'a>);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let is_on_tape = self.0.finished > 0 || self.0.open.is_some();
        let key = if is_on_tape { self.0.take_node().text() } else { self.0.added.first()?.name.as_deref()? };
        Some((key, self.0.take_value()?))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.0.len(), Some(self.0.len()))
    }
}

impl ExactSizeIterator for Members<'_> {}
