//! Keeps a copy of a part up to date from its events, so that a snapshot need only join the open values.

use std::sync::Arc;

use super::log::Log;
use super::snapshot::{Child, Snapshot};
use crate::{Event, Kind, Path, Segment, View};

#[derive(Default)]
pub(super) struct Mirror {
    /// The open values, outermost first.
    open: Vec<Open>,
    /// The root, once it is finished.
    root: Option<Snapshot>,
}

struct Open {
    key: Option<Arc<str>>,
    kind: Kind,
    children: Log<Child>,
    pieces: Log<Arc<str>>,
}

impl Mirror {
    pub(super) fn of(view: View<'_>) -> Self {
        let mut mirror = Self::default();
        mirror.copy(None, view);
        mirror
    }

    /// Applies an event, and tells whether that changed the value.
    pub(super) fn follow(&mut self, event: Event<'_>) -> bool {
        match event {
            Event::Begin { path, kind } => self.begin(last_key(path), kind),
            Event::Text { text, .. } => self.extend(text),
            Event::Value { path, value } if path.depth() < self.open.len() => self.end(value),
            Event::Value { path, value } => self.copy(last_key(path), value),
            Event::Restart { .. } => *self = Self::default(),
            _ => return false,
        }
        true
    }

    /// The value as it stands, at the cost of one node for each open value.
    pub(super) fn snapshot(&self) -> Option<Snapshot> {
        let outermost = self.open.iter().rfold(None, |inner, open| {
            let value = match open.kind {
                Kind::String => Snapshot::open_string(open.pieces.clone()),
                kind => Snapshot::container(kind, open.children.clone(), inner, false),
            };
            Some(Child { key: open.key.clone(), value })
        });
        outermost.map(|child| child.value).or_else(|| self.root.clone())
    }

    /// Takes in a value that no events have told of.
    fn copy(&mut self, key: Option<&str>, view: View<'_>) {
        self.begin(key, view.kind());
        view.members().for_each(|(key, member)| self.copy(Some(key), member));
        view.items().for_each(|item| self.copy(None, item));
        if view.is_finished() {
            self.end(view);
        } else if let Some(text) = view.as_str() {
            self.extend(text);
        }
    }

    fn begin(&mut self, key: Option<&str>, kind: Kind) {
        self.open.push(Open { key: key.map(Arc::from), kind, children: Log::default(), pieces: Log::default() });
    }

    fn extend(&mut self, text: &str) {
        if let Some(string) = self.open.last_mut() {
            string.pieces.push(text.into());
        }
    }

    fn end(&mut self, view: View<'_>) {
        let Some(Open { key, children, .. }) = self.open.pop() else { return };
        let value = match view.kind() {
            kind @ (Kind::Array | Kind::Object) => Snapshot::container(kind, children, None, true),
            kind => Snapshot::scalar(kind, view.to_value()),
        };
        match self.open.last_mut() {
            Some(parent) => parent.children.push(Child { key, value }),
            None => self.root = Some(value),
        }
    }
}

fn last_key(path: Path<'_>) -> Option<&str> {
    match path.segments().next_back()? {
        Segment::Key(key) => Some(key),
        Segment::Index(_) => None,
    }
}
