//! An owned value that shares what is finished with the snapshots before it.

use std::fmt;
use std::ops::{Deref, Index};
use std::sync::{Arc, LazyLock, OnceLock};

use serde::de::DeserializeOwned;
use serde::{Serialize, Serializer};
use serde_json::Value;

use super::log::Log;
use crate::Kind;
use crate::tape::pointer_tokens;

/// What had arrived of a value at one moment. It borrows nothing, and is cheap to take, clone and keep.
///
/// Indexing, [`get`](Self::get), [`item`](Self::item) and [`pointer`](Self::pointer) copy nothing. For all else it
/// dereferences to a [`serde_json::Value`], which is built on first use and takes as long as the value is large. So
/// step down to what you need first: `snapshot["title"].as_str()` copies only the title.
///
/// ```
/// use futures::{StreamExt, stream};
/// use json_sofar::{Delta, Reply, ReplyStream, Schema, Update};
///
/// # futures::executor::block_on(async {
/// let deltas = stream::iter([Ok::<_, ()>(Delta::Content(r#"{"score": 4.2, "tags": ["clear", "sho"#.into()))]);
/// let mut updates = ReplyStream::snapshots(Reply::new(&Schema::any()), deltas);
/// let Some(Ok(Update::Snapshot { value: Some(grade), .. })) = updates.next().await else { panic!() };
/// assert_eq!(grade["score"], 4.2);
/// assert_eq!(grade["tags"][1].as_str(), Some("sho"));
/// assert!(grade["tags"][0].is_finished() && !grade["tags"][1].is_finished());
/// # });
/// ```
#[derive(Clone)]
pub struct Snapshot(Arc<Node>);

struct Node {
    shape: Shape,
    is_finished: bool,
    /// For a finished scalar, all that there is of it. For any other value, a copy made on demand.
    value: OnceLock<Value>,
}

enum Shape {
    Scalar(Kind),
    OpenString(Log<Arc<str>>),
    Container { kind: Kind, finished: Log<Child>, open: Option<Child> },
}

/// A member of an object, or with no key an item of an array.
#[derive(Clone)]
pub(super) struct Child {
    pub(super) key: Option<Arc<str>>,
    pub(super) value: Snapshot,
}

impl Snapshot {
    pub(super) fn scalar(kind: Kind, value: Value) -> Self {
        Self(Arc::new(Node { shape: Shape::Scalar(kind), is_finished: true, value: value.into() }))
    }

    pub(super) fn open_string(pieces: Log<Arc<str>>) -> Self {
        Self(Arc::new(Node { shape: Shape::OpenString(pieces), is_finished: false, value: OnceLock::new() }))
    }

    pub(super) fn container(kind: Kind, finished: Log<Child>, open: Option<Child>, is_finished: bool) -> Self {
        Self(Arc::new(Node { shape: Shape::Container { kind, finished, open }, is_finished, value: OnceLock::new() }))
    }

    /// The type of the value.
    pub fn kind(&self) -> Kind {
        match self.0.shape {
            Shape::Scalar(kind) | Shape::Container { kind, .. } => kind,
            Shape::OpenString(_) => Kind::String,
        }
    }

    /// Whether the model had ended this value.
    pub fn is_finished(&self) -> bool {
        self.0.is_finished
    }

    /// How many members or items there are; zero for any other value.
    pub fn len(&self) -> usize {
        self.parts().map_or(0, |(finished, open)| finished.len() + usize::from(open.is_some()))
    }

    /// Whether [`len`](Self::len) is zero.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The items of an array; none for any other value.
    pub fn items(&self) -> impl DoubleEndedIterator<Item = &Self> {
        self.children().filter(|child| child.key.is_none()).map(|child| &child.value)
    }

    /// The members of an object, in the order written; none for any other value.
    pub fn members(&self) -> impl DoubleEndedIterator<Item = (&str, &Self)> {
        self.children().filter_map(|child| Some((child.key.as_deref()?, &child.value)))
    }

    /// The member of an object with this key. This walks the members before it.
    pub fn get(&self, key: &str) -> Option<&Self> {
        self.members().find(|(name, _)| *name == key).map(|(_, value)| value)
    }

    /// The item of an array at this index, in constant time.
    pub fn item(&self, index: usize) -> Option<&Self> {
        let (finished, open) = self.parts().filter(|_| self.kind() == Kind::Array)?;
        finished.get(index).or(open.filter(|_| index == finished.len())).map(|child| &child.value)
    }

    /// The value at a JSON Pointer, such as `/issues/0/detail`.
    pub fn pointer(&self, pointer: &str) -> Option<&Self> {
        pointer_tokens(pointer)?.try_fold(self, |value, token| match value.kind() {
            Kind::Array => value.item(referencing::parse_index(&token)?),
            _ => value.get(&token),
        })
    }

    /// A copy of all of it.
    pub fn to_value(&self) -> Value {
        match &self.0.shape {
            Shape::Scalar(_) => self.0.value.get().cloned().unwrap_or_default(),
            Shape::OpenString(pieces) => Value::String(pieces.iter().map(|piece| &**piece).collect()),
            Shape::Container { kind: Kind::Array, .. } => self.items().map(Self::to_value).collect(),
            Shape::Container { .. } => self.members().map(|(key, value)| (key, value.to_value())).collect(),
        }
    }

    /// All of it as a Rust type, whose fields should be optional: they may not have arrived yet.
    pub fn deserialize<T: DeserializeOwned>(&self) -> Result<T, serde_json::Error> {
        serde_json::from_value(self.to_value())
    }

    fn parts(&self) -> Option<(&Log<Child>, Option<&Child>)> {
        match &self.0.shape {
            Shape::Container { finished, open, .. } => Some((finished, open.as_ref())),
            Shape::Scalar(_) | Shape::OpenString(_) => None,
        }
    }

    fn children(&self) -> impl DoubleEndedIterator<Item = &Child> {
        self.parts().into_iter().flat_map(|(finished, open)| finished.iter().chain(open))
    }
}

/// What indexing gives for a member or item that is not there, as it does on a `Value`.
static NULL: LazyLock<Snapshot> = LazyLock::new(|| {
    Snapshot(Arc::new(Node { shape: Shape::Scalar(Kind::Null), is_finished: false, value: Value::Null.into() }))
});

impl Index<&str> for Snapshot {
    type Output = Self;

    fn index(&self, key: &str) -> &Self {
        self.get(key).unwrap_or(&NULL)
    }
}

impl Index<usize> for Snapshot {
    type Output = Self;

    fn index(&self, index: usize) -> &Self {
        self.item(index).unwrap_or(&NULL)
    }
}

impl Deref for Snapshot {
    type Target = Value;

    fn deref(&self) -> &Value {
        self.0.value.get_or_init(|| self.to_value())
    }
}

impl From<Snapshot> for Value {
    fn from(snapshot: Snapshot) -> Self {
        snapshot.to_value()
    }
}

impl<T> PartialEq<T> for Snapshot
where
    Value: PartialEq<T>,
{
    fn eq(&self, other: &T) -> bool {
        **self == *other
    }
}

impl PartialEq<Snapshot> for Value {
    fn eq(&self, other: &Snapshot) -> bool {
        *self == **other
    }
}

impl Serialize for Snapshot {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (**self).serialize(serializer)
    }
}

impl fmt::Display for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&**self, f)
    }
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Snapshot({self}{})", if self.is_finished() { "" } else { ", open" })
    }
}
