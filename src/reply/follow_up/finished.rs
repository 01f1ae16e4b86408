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
    hasher: RandomState,
    members: HashMap<String, usize>,
    /// JSON text from the root's opening brace to the end of the last finished member. Empty if the root is an array.
    pub(super) members_text: String,
    /// The key of the member that had begun and not ended.
    pub(super) cut_member: Option<String>,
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
    /// The index of each item, by its hash.
    indices: HashTable<usize>,
    /// Another item had begun.
    pub(super) has_cut_item: bool,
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
        // The view lacks a value that cannot be shown yet, but the error names it.
        let error = parser.value().err()?;
        let mut cut_at = pointer_tokens(error.pointer())?;
        let cut_member = (root.kind() == Kind::Object).then(|| cut_at.next()).flatten().map(String::from);
        let cut_member = cut_member.filter(|key| !members.contains_key(key));
        let hasher = RandomState::default();
        let mut finished = Self { parser: parser.clone(), hasher, members, members_text, cut_member, list: None };
        finished.list = finished.list_in(open.0, open.1, cut_at.next().is_some());
        (finished.list.is_some() || !finished.members.is_empty()).then_some(finished)
    }

    fn list_in(&self, key: Option<&str>, array: View<'_>, has_cut_item: bool) -> Option<List> {
        let items: Vec<_> = array.items().filter(|item| item.is_finished()).collect();
        let last = items.last()?;
        let (mut indices, hash) = (HashTable::new(), |&index: &usize| items[index].hash_with(&self.hasher));
        for (index, item) in items.iter().enumerate() {
            indices.entry(hash(&index), |&other| items[other].equals(*item), hash).or_insert(index);
        }
        let list = List {
            key: key.map(str::to_owned),
            items: items.iter().map(|item| item.node()).collect(),
            items_text: items.iter().map(View::to_string).collect::<Vec<_>>().join(","),
            indices,
            has_cut_item,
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

    /// The first finished item that equals `item`.
    pub(super) fn index_of(&self, item: View<'_>) -> Option<usize> {
        let is_equal = |&index: &usize| self.item(index).is_some_and(|earlier| earlier.equals(item));
        self.list.as_ref()?.indices.find(item.hash_with(&self.hasher), is_equal).copied()
    }

    fn item(&self, index: usize) -> Option<View<'_>> {
        Some(self.parser.view()?.beside(*self.list.as_ref()?.items.get(index)?))
    }

    /// The members of the root that are yet to be written: the one that was cut, and the required ones after it.
    pub(super) fn missing(&self) -> Vec<String> {
        let required = self.parser.missing().into_iter().filter_map(|pointer| {
            let mut tokens = pointer_tokens(&pointer)?;
            let key = tokens.next()?.into_owned();
            tokens.next().is_none().then_some(key)
        });
        self.cut_member.iter().cloned().chain(required.filter(|key| Some(key) != self.cut_member.as_ref())).collect()
    }

    /// Whether `answer` is plainly a whole answer: it has all the finished members, and its list the same first item.
    pub(super) fn is_begun_again_by(&self, answer: View<'_>) -> bool {
        let restated = answer.members().filter(|(key, _)| self.members.contains_key(*key)).count();
        let has_same_start =
            |list: &List| list.key.as_ref().and_then(|key| self.index_of(answer.get(key)?.item(0)?)) == Some(0);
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

    /// Whether two of the items are equal, so that one more of them may be data as well as a repeat.
    pub(super) fn has_equal_items(&self) -> bool {
        self.indices.len() < self.items.len()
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
