//! The part of a cut answer that need not be asked for again.

use std::fmt::Write;

use foldhash::fast::RandomState;
use hashbrown::{HashMap, HashTable};

use crate::base::kind::Kind;
use crate::tape::{Quoted, View, pointer_tokens};
use crate::{ErrorKind, Parser};

/// The finished members of the root, and the finished items of an open array at the root or directly under it.
#[derive(Debug, Clone)]
pub(super) struct Finished {
    /// Holds the values, which the other fields know by their nodes.
    parser: Parser,
    members: HashMap<String, usize>,
    /// JSON text from the root's opening brace to the end of the last finished member. Empty if the root is an array.
    pub(super) members_text: String,
    pub(super) list: Option<List>,
}

/// An open array whose finished items are kept.
#[derive(Debug, Clone)]
pub(super) struct List {
    /// `None` for the root.
    pub(super) key: Option<String>,
    items: Vec<usize>,
    /// The items as JSON text, with commas and no brackets.
    items_text: String,
    /// Two of the items are equal, so one more of them may be data as well as a repeat.
    pub(super) has_equal_items: bool,
}

impl Finished {
    /// `None` if nothing is finished that can be kept.
    pub(super) fn of(parser: &Parser) -> Option<Self> {
        let root = parser.view().filter(|root| !root.is_finished())?;
        let mut members_text = if root.kind() == Kind::Object { "{" } else { "" }.to_owned();
        let (mut members, mut open) = (HashMap::new(), (None, root));
        for (key, value) in root.members() {
            if value.is_finished() {
                members.insert(key.to_owned(), value.node());
                begin_value(&mut members_text, Some(key));
                _ = write!(members_text, "{value}");
            } else {
                open = (Some(key), value);
            }
        }
        let mut finished = Self { parser: parser.clone(), members, members_text, list: None };
        finished.list = finished.list_in(open.0, open.1);
        (finished.list.is_some() || !finished.members.is_empty()).then_some(finished)
    }

    fn list_in(&self, key: Option<&str>, array: View<'_>) -> Option<List> {
        let items: Vec<_> = array.items().filter(|item| item.is_finished()).collect();
        let last = items.last()?;
        let list = List {
            key: key.map(str::to_owned),
            items: items.iter().map(|item| item.node()).collect(),
            items_text: items.iter().map(View::to_string).collect::<Vec<_>>().join(","),
            has_equal_items: has_equal_items(&items),
        };
        let are_containers = items.iter().all(|item| matches!(item.kind(), Kind::Object | Kind::Array));
        // Asking the parser finds `uniqueItems` behind any reference, and in a schema that we have only compiled.
        let is_repeat_refused = || {
            let pushed = self.parser_in(&list).push(format!("{},{last},", list.items_text));
            pushed.is_err_and(|error| error.kind() == ErrorKind::Violation)
        };
        (are_containers || is_repeat_refused()).then_some(list)
    }

    /// A parser that has read the members, and stands before the first item of the list.
    pub(super) fn parser_in(&self, list: &List) -> Parser {
        let (mut parser, mut text) = (self.parser.clone(), self.members_text.clone());
        parser.start_over(|_| {});
        begin_value(&mut text, list.key.as_deref());
        _ = parser.push(text + "[");
        parser
    }

    pub(super) fn keys(&self) -> impl Iterator<Item = &str> {
        self.members.keys().map(String::as_str)
    }

    pub(super) fn member(&self, key: &str) -> Option<View<'_>> {
        Some(self.parser.view()?.beside(*self.members.get(key)?))
    }

    pub(super) fn item(&self, index: usize) -> Option<View<'_>> {
        Some(self.parser.view()?.beside(*self.list.as_ref()?.items.get(index)?))
    }

    /// The members of the root that are yet to be written: the one that was cut, and the required ones after it.
    pub(super) fn missing(&self) -> Vec<String> {
        let members = self.parser.view().into_iter().flat_map(View::members);
        let cut = members.filter(|(_, value)| !value.is_finished()).map(|(key, _)| key.to_owned());
        let required = self.parser.missing().into_iter().filter_map(|pointer| {
            let mut tokens = pointer_tokens(&pointer)?;
            let key = tokens.next()?.into_owned();
            tokens.next().is_none().then_some(key)
        });
        cut.chain(required).collect()
    }

    /// Whether `answer` is plainly a whole answer: it has all the finished members, and its list the same first item.
    pub(super) fn is_begun_again_by(&self, answer: View<'_>) -> bool {
        let restated = answer.members().filter(|(key, _)| self.members.contains_key(*key)).count();
        let has_same_start = |list: &List| {
            let first = list.key.as_ref().and_then(|key| answer.get(key)?.item(0));
            first.zip(self.item(0)).is_some_and(|(first, earlier)| first.equals(earlier))
        };
        restated > 0 && restated == self.members.len() && self.list.as_ref().is_none_or(has_same_start)
    }

    pub(super) fn is_object(&self) -> bool {
        !self.members_text.is_empty()
    }

    /// All that is kept, as JSON text with its brackets closed.
    pub(super) fn to_json(&self) -> String {
        let mut text = self.members_text.clone();
        if let Some(list) = &self.list {
            list.write_open(&mut text);
            text.replace_range(text.len() - 1.., "]");
        }
        text + if self.is_object() { "}" } else { "" }
    }
}

impl List {
    pub(super) fn len(&self) -> usize {
        self.items.len()
    }

    /// Writes it with its key, if it has one, and with no closing bracket.
    pub(super) fn write_open(&self, text: &mut String) {
        begin_value(text, self.key.as_deref());
        // The space ends a number.
        _ = write!(text, "[{} ", self.items_text);
    }
}

/// Writes the comma and the key that go before the next value of `text`.
pub(super) fn begin_value(text: &mut String, key: Option<&str>) {
    if !text.is_empty() && !text.ends_with(['{', '[']) {
        text.push(',');
    }
    if let Some(key) = key {
        _ = write!(text, "{}:", Quoted(key));
    }
}

fn has_equal_items(items: &[View<'_>]) -> bool {
    let (hasher, mut seen) = (RandomState::default(), HashTable::<View<'_>>::with_capacity(items.len()));
    items.iter().any(|&item| {
        let hash = item.hash_with(&hasher);
        let is_seen = seen.find(hash, |other| other.equals(item)).is_some();
        seen.insert_unique(hash, item, |item| item.hash_with(&hasher));
        is_seen
    })
}
