//! Reading the tape.

use std::fmt;
use std::sync::LazyLock;

use serde_json::Value;

use super::patch::{Addition, Ending, Patch, Supplied};
use super::{CONTAINER_HEADER, Tape, Tip, pointer_tokens};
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
    tape: &'a Tape,
    node: u32,
    /// For an open value, how many open values there are down to it, itself included; zero for a finished one.
    open: u32,
    /// For an open value of a completion, what makes it whole.
    patch: Option<&'a Patch<'a>>,
}

impl Tape {
    #[inline]
    pub(crate) fn root(&self) -> Option<View<'_>> {
        match self.top.container {
            None if self.top.count > 0 => Some(View::finished(self, 0)),
            None => (self.tip == Tip::String).then_some(View { tape: self, node: 0, open: 1, patch: None }),
            Some(_) => Some(View { tape: self, node: 0, open: 1, patch: None }),
        }
    }

    /// The open container at `depth`, from 1.
    #[inline]
    pub(crate) fn container(&self, depth: usize) -> Option<View<'_>> {
        (depth > 0).then(|| View { tape: self, node: self.level(depth).node, open: depth as u32, patch: None })
    }

    /// The key that has come again, while its second value is being read, and the depth of its object.
    pub(crate) fn repeated_key(&self) -> Option<(usize, &str)> {
        let depth = self.repeats.first()?.depth;
        Some((depth, self.arena.text(self.level(depth).end as usize)))
    }

    /// The unfinished child of the container at `depth`, if it can be shown.
    #[inline]
    pub(crate) fn open_child(&self, depth: usize) -> Option<View<'_>> {
        let (deepest, tip) = self.shown();
        if depth < deepest {
            return self.container(depth + 1);
        }
        (tip == Tip::String).then_some(View { tape: self, node: self.tip_node, open: depth as u32 + 1, patch: None })
    }

    /// The value with a patch.
    #[inline]
    pub(crate) fn patched<'a>(&'a self, patch: &'a Patch<'a>) -> View<'a> {
        self.patched_child(0, patch).unwrap_or_else(|| patch.additions[0].supplied.view())
    }

    /// The unfinished child of the container at `depth` with a patch, if that keeps it.
    #[inline]
    pub(crate) fn patched_child<'a>(&'a self, depth: usize, patch: &'a Patch<'a>) -> Option<View<'a>> {
        static LITERALS: LazyLock<[Supplied; 3]> =
            LazyLock::new(|| [Value::Null, false.into(), true.into()].map(Supplied::new));
        let node = match patch.ending {
            _ if !patch.keeps_child(depth) => return None,
            _ if depth < patch.depth => self.level(depth + 1).node,
            Ending::Literal(literal) => return Some(LITERALS[literal as usize].view()),
            _ => self.tip_node,
        };
        Some(View { tape: self, node, open: depth as u32 + 1, patch: Some(patch) })
    }
}

impl Supplied {
    pub(crate) fn view(&self) -> View<'_> {
        View::finished(self.tape(), 0)
    }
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

    #[inline]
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
    #[inline]
    pub fn items(self) -> Items<'a> {
        Items(self.children(Class::Array))
    }

    /// The members of an object, in the order written; none for any other value.
    #[inline]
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

    #[inline]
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

    #[inline]
    fn take_node(&mut self) -> View<'a> {
        let node = self.next;
        self.next = self.tape.arena.after(node);
        View::finished(self.tape, node)
    }

    #[inline]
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

    #[inline]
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

    #[inline]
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
