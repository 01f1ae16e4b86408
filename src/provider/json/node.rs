//! Looks values up in an indexed text, and remembers which were read.

use std::borrow::Cow;

use super::index::{Shape, Token, index};
use super::string;

/// A text and its index.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Json<'a> {
    pub(crate) text: &'a [u8],
    pub(crate) tokens: &'a [Token],
}

impl<'a> Json<'a> {
    pub(crate) fn root(&'a self) -> Node<'a> {
        Node { json: self, at: 0 }
    }
}

/// Indexes a text that is no event, and gives `read` its root and whether it is one whole value.
pub(crate) fn with_root<T>(text: &[u8], read: impl FnOnce(Node<'_>, bool) -> T) -> T {
    const MAX_DEPTH: usize = 1024;
    let mut tokens = Vec::new();
    let is_whole = text.len() <= i32::MAX as usize && index(text, MAX_DEPTH, &mut tokens).is_ok();
    read(Json { text, tokens: &tokens }.root(), is_whole)
}

/// A value, or the lack of one, so that lookups chain. `null` counts as absent.
///
/// Every method whose result depends on the spelling of a string or a number marks it as read. Learned frames rely
/// on that: they let only unread values vary.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Node<'a> {
    json: &'a Json<'a>,
    at: usize,
}

impl<'a> Node<'a> {
    const ABSENT: usize = usize::MAX;

    fn token(self) -> Option<&'a Token> {
        self.json.tokens.get(self.at)
    }

    fn to(self, at: usize) -> Self {
        Self { at, ..self }
    }

    /// Its place among the tokens.
    pub(crate) fn position(self) -> usize {
        self.at
    }

    pub(crate) fn shape(self) -> Shape {
        self.token().map_or(Shape::Null, |token| token.shape)
    }

    pub(crate) fn exists(self) -> bool {
        self.shape() != Shape::Null
    }

    pub(crate) fn is_true(self) -> bool {
        self.shape() == Shape::True
    }

    pub(crate) fn is_string(self) -> bool {
        self.shape() == Shape::String
    }

    pub(crate) fn is_array(self) -> bool {
        self.shape() == Shape::Array
    }

    pub(crate) fn is_object(self) -> bool {
        self.shape() == Shape::Object
    }

    /// Whether the text ended inside it.
    pub(crate) fn is_open(self) -> bool {
        self.token().is_some_and(|token| token.is_open)
    }

    pub(crate) fn has_children(self) -> bool {
        self.token().is_some_and(|token| token.next as usize > self.at + 1)
    }

    pub(crate) fn or(self, other: Self) -> Self {
        if self.exists() { self } else { other }
    }

    fn children_end(self, shape: Shape) -> usize {
        self.token().filter(|token| token.shape == shape).map_or(0, |token| token.next as usize)
    }

    /// The keys and values of an object; none for anything else.
    #[inline]
    pub(crate) fn members(self) -> impl Iterator<Item = (Self, Self)> {
        let (mut value, end) = (self.at.wrapping_add(2), self.children_end(Shape::Object));
        std::iter::from_fn(move || {
            let member = (value < end).then(|| (self.to(value - 1), self.to(value)))?;
            value = self.json.tokens[value].next as usize + 1;
            Some(member)
        })
    }

    /// The items of an array; none for anything else.
    #[inline]
    pub(crate) fn items(self) -> impl Iterator<Item = Self> {
        let (mut at, end) = (self.at.wrapping_add(1), self.children_end(Shape::Array));
        std::iter::from_fn(move || {
            let item = (at < end).then(|| self.to(at))?;
            at = self.json.tokens[at].next as usize;
            Some(item)
        })
    }

    /// Where it begins in the text; for a string, after the quote.
    pub(crate) fn offset(self) -> usize {
        self.token().map_or(0, |token| token.span().start)
    }

    pub(crate) fn first(self) -> Self {
        self.find(|_| true)
    }

    pub(crate) fn find(self, wanted: impl Fn(Self) -> bool) -> Self {
        self.items().find(|&item| wanted(item)).unwrap_or(self.to(Self::ABSENT))
    }

    #[inline]
    pub(crate) fn get(self, name: &str) -> Self {
        let [value] = self.pick([name]);
        value
    }

    /// Several members in one pass. Of a repeated key, the last counts.
    #[inline(always)]
    pub(crate) fn pick<const N: usize>(self, names: [&str; N]) -> [Self; N] {
        let mut values = [self.to(Self::ABSENT); N];
        for (key, value) in self.members() {
            let key = key.bytes();
            if let Some(slot) = names.iter().position(|name| name.as_bytes() == &*key) {
                values[slot] = value;
            }
        }
        values
    }

    /// As [`pick`](Self::pick) for names in camel case, which an SDK may have turned into snake case.
    #[inline(always)]
    pub(crate) fn pick_either_case<const N: usize>(self, names: [&str; N]) -> [Self; N] {
        let mut values = self.pick(names);
        for (key, value) in self.members().filter(|(key, _)| key.unmarked_spelling().contains(&b'_')) {
            let letters = key.spelling().iter().filter(|&&byte| byte != b'_').copied();
            let is_key = |name: &&str| letters.clone().eq(name.bytes().map(|byte| byte.to_ascii_lowercase()));
            if let Some(slot) = names.iter().position(is_key) {
                values[slot] = value;
            }
        }
        values
    }

    /// The text as it stands in the event, without marking it as read.
    #[inline]
    pub(crate) fn unmarked_spelling(self) -> &'a [u8] {
        self.token().map_or(&[], |token| &self.json.text[token.span()])
    }

    /// The text as it stands in the event; for a string, without the quotes.
    #[inline]
    pub(crate) fn spelling(self) -> &'a [u8] {
        if let Some(token) = self.token() {
            token.was_read.set(true);
        }
        self.unmarked_spelling()
    }

    /// A whole string, decoded; empty for anything else.
    #[inline(always)]
    pub(crate) fn bytes(self) -> Cow<'a, [u8]> {
        match self.token() {
            Some(token) if token.shape != Shape::String || token.is_open => Cow::Borrowed(&[]),
            Some(token) if token.has_escapes => Cow::Owned(string::decode(self.spelling())),
            _ => Cow::Borrowed(self.spelling()),
        }
    }

    #[inline]
    pub(crate) fn is(self, text: &str) -> bool {
        *self.bytes() == *text.as_bytes()
    }

    /// A whole string that is not empty.
    pub(crate) fn text(self) -> Option<Cow<'a, str>> {
        match self.bytes() {
            bytes if bytes.is_empty() => None,
            Cow::Borrowed(bytes) => {
                Some(str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::from))
            }
            Cow::Owned(bytes) => Some(String::from_utf8_lossy(&bytes).into_owned().into()),
        }
    }

    /// A whole number that is not negative. Cohere types its counts as floats.
    pub(crate) fn count(self) -> Option<u64> {
        if self.shape() != Shape::Number {
            return None;
        }
        let spelling = str::from_utf8(self.spelling()).ok()?;
        let float = || spelling.parse().ok().filter(|number: &f64| *number >= 0.0 && number.fract() == 0.0);
        spelling.parse().ok().or_else(|| float().map(|number| number as u64))
    }
}
