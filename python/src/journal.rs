//! Writes down a push's events without the GIL, and afterwards plays them into partial values and `Event` objects.

use std::ops::Range;

use json_sofar::{Event, Kind, Note, Parser, Part, Path, Segment, View};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PyString, PyTuple};

use crate::partial::Partial;
use crate::records::{self, Object, Record};
use crate::value;

/// Follows the parts of a reply by number: the content is 0, and the calls count from 1.
#[derive(Default)]
pub struct Journal {
    /// Whether the caller listens. If not, only the parts whose `partial` has been read are followed.
    tells: bool,
    parts: Vec<Option<Followed>>,
    /// The parts that have had a `Text` event. A part's first also holds what was pushed before anyone listened.
    have_had_text: Vec<bool>,
    entries: Vec<(usize, Step)>,
    /// The keys, strings and numbers that the entries refer to.
    text: String,
}

#[derive(Default)]
struct Followed {
    partial: Partial,
    /// How many strings and containers have begun and not ended.
    open: usize,
    has_error: bool,
}

type Span = Range<usize>;

enum Step {
    Put { depth: usize, key: Option<Span>, node: Node },
    Grow { text: Span, is_whole: bool },
    Restart,
    Tell(Box<Told>),
}

#[derive(Clone)]
enum Node {
    Null,
    Bool(bool),
    Number(Span),
    String,
    Array,
    Object,
}

/// An event for the caller.
struct Told {
    kind: &'static str,
    pointer: String,
    path: Vec<Place>,
    detail: Detail,
    tool: Option<String>,
}

#[derive(IntoPyObject)]
enum Place {
    Key(String),
    Index(usize),
}

enum Detail {
    None,
    Text(Span),
    Node(Node),
    /// The container that has ended, which the partial value holds.
    Container,
    Note(Note),
}

impl Journal {
    pub fn new(tells: bool) -> Self {
        Self { tells, ..Self::default() }
    }

    /// Whether events would be of no use, so that the parser need not make them.
    pub fn is_idle(&self) -> bool {
        !self.tells && self.parts.is_empty()
    }

    /// The partial value of a part. From now on it is kept up to date.
    #[inline]
    pub fn partial(&mut self, py: Python<'_>, part: usize, parser: &Parser) -> PyResult<Option<&Py<PyAny>>> {
        let has_error = parser.error().is_some();
        // An error can take back what was shown, and no event tells of that.
        if self.followed(part).is_none_or(|followed| followed.has_error != has_error) {
            self.follow(part, Followed { has_error, ..Followed::default() });
            if let Some(view) = parser.view() {
                self.copy(part, 0, None, view);
            }
            self.play(py)?;
        }
        Ok(self.followed(part).and_then(|followed| followed.partial.root()))
    }

    pub fn hear(&mut self, source: Part<'_>, event: Event<'_>) {
        let (part, tool) = match source {
            Part::Call { position, name, .. } => (position + 1, name),
            _ => (0, None),
        };
        let is_whole = matches!(event, Event::Text { .. }) && self.is_first_text(part);
        if self.followed(part).is_none() {
            if !self.tells {
                return;
            }
            self.follow(part, Followed::default());
        }
        let path = event.path();
        let (kind, detail) = match event {
            Event::Begin { kind, .. } => {
                let node = Node::empty(kind);
                self.put(part, path.depth(), last_key(path), node.clone());
                ("begin", Detail::Node(node))
            }
            Event::Text { text, .. } => {
                let span = self.keep(text);
                self.entries.push((part, Step::Grow { text: span.clone(), is_whole }));
                ("text", Detail::Text(span))
            }
            Event::Value { value, .. } => ("value", self.end(part, path, value)),
            Event::Restart { .. } => {
                self.set_open(part, 0);
                self.entries.push((part, Step::Restart));
                ("restart", Detail::None)
            }
            _ if !self.tells => return,
            Event::Note { note, .. } => ("note", Detail::Note(note.clone())),
            Event::Prose { text, .. } => ("prose", Detail::Text(self.keep(text))),
            Event::Reasoning { text, .. } => ("reasoning", Detail::Text(self.keep(text))),
            _ => return,
        };
        if self.tells {
            let (pointer, path) = (path.to_string(), path.segments().map(Place::from).collect());
            let told = Told { kind, pointer, path, detail, tool: tool.map(str::to_owned) };
            self.entries.push((part, Step::Tell(Box::new(told))));
        }
    }

    /// Brings the partial values up to date, and returns the events for the caller.
    #[inline]
    pub fn play<'py>(&mut self, py: Python<'py>) -> PyResult<Vec<Object<'py>>> {
        let mut events = Vec::new();
        if self.entries.is_empty() {
            return Ok(events);
        }
        let played = self.entries.drain(..).try_for_each(|(part, step)| {
            let Some(Some(Followed { partial, .. })) = self.parts.get_mut(part) else { return Ok(()) };
            let text = self.text.as_str();
            match step {
                Step::Put { depth, key, node } => {
                    partial.put(depth, key.map(|key| &text[key]), node.make(py, text)?)?
                }
                Step::Grow { text: span, is_whole } => partial.grow(py, &text[span], is_whole)?,
                Step::Restart => *partial = Partial::default(),
                Step::Tell(told) => events.push(told.into_event(py, part, partial, text)?),
            }
            PyResult::Ok(())
        });
        self.text.clear();
        played.map(|()| events)
    }

    /// Forgets the partial values, which `partial` then builds anew.
    pub fn forget(&mut self) {
        self.parts.fill_with(|| None);
    }

    fn end(&mut self, part: usize, path: Path<'_>, value: View<'_>) -> Detail {
        let depth = path.depth();
        let has_begun = self.followed(part).is_some_and(|followed| followed.open > depth);
        let node = (!has_begun).then(|| self.copy(part, depth, last_key(path), value));
        self.set_open(part, depth);
        match value.as_str() {
            Some(text) if self.tells => Detail::Text(self.keep(text)),
            _ => node.filter(|node| !node.can_grow()).map_or(Detail::Container, Detail::Node),
        }
    }

    /// Writes down all that has arrived of a value.
    fn copy(&mut self, part: usize, depth: usize, key: Option<&str>, view: View<'_>) -> Node {
        let node = match (view.as_number_text(), view.as_bool()) {
            (Some(digits), _) => Node::Number(self.keep(digits)),
            (_, Some(truth)) => Node::Bool(truth),
            _ => Node::empty(view.kind()),
        };
        self.put(part, depth, key, node.clone());
        if node.can_grow() {
            if let Some(text) = view.as_str() {
                let span = self.keep(text);
                self.entries.push((part, Step::Grow { text: span, is_whole: true }));
            }
            view.items().for_each(|item| _ = self.copy(part, depth + 1, None, item));
            view.members().for_each(|(key, member)| _ = self.copy(part, depth + 1, Some(key), member));
            if view.is_finished() {
                self.set_open(part, depth);
            }
        }
        node
    }

    fn put(&mut self, part: usize, depth: usize, key: Option<&str>, node: Node) {
        self.set_open(part, depth + usize::from(node.can_grow()));
        let key = key.map(|key| self.keep(key));
        self.entries.push((part, Step::Put { depth, key, node }));
    }

    fn is_first_text(&mut self, part: usize) -> bool {
        self.have_had_text.resize(self.have_had_text.len().max(part + 1), false);
        !std::mem::replace(&mut self.have_had_text[part], true)
    }

    fn keep(&mut self, text: &str) -> Span {
        self.text.push_str(text);
        self.text.len() - text.len()..self.text.len()
    }

    fn followed(&mut self, part: usize) -> Option<&mut Followed> {
        self.parts.get_mut(part)?.as_mut()
    }

    fn follow(&mut self, part: usize, followed: Followed) {
        self.parts.resize_with(self.parts.len().max(part + 1), || None);
        self.parts[part] = Some(followed);
    }

    fn set_open(&mut self, part: usize, open: usize) {
        if let Some(followed) = self.followed(part) {
            followed.open = open;
        }
    }
}

fn last_key(path: Path<'_>) -> Option<&str> {
    match path.segments().next_back()? {
        Segment::Key(key) => Some(key),
        Segment::Index(_) => None,
    }
}

impl Node {
    fn empty(kind: Kind) -> Self {
        match kind {
            Kind::String => Self::String,
            Kind::Array => Self::Array,
            Kind::Object => Self::Object,
            Kind::Null | Kind::Bool | Kind::Number => Self::Null,
        }
    }

    fn can_grow(&self) -> bool {
        matches!(self, Self::String | Self::Array | Self::Object)
    }

    fn make<'py>(self, py: Python<'py>, text: &str) -> PyResult<Object<'py>> {
        match self {
            Self::Null => Ok(py.None().into_bound(py)),
            Self::Bool(truth) => truth.into_bound_py_any(py),
            Self::Number(span) => value::number(py, &text[span]),
            Self::String => Ok(PyString::new(py, "").into_any()),
            Self::Array => Ok(PyList::empty(py).into_any()),
            Self::Object => Ok(PyDict::new(py).into_any()),
        }
    }
}

impl From<Segment<'_>> for Place {
    fn from(segment: Segment<'_>) -> Self {
        match segment {
            Segment::Key(key) => Self::Key(key.to_owned()),
            Segment::Index(index) => Self::Index(index),
        }
    }
}

impl Told {
    fn into_event<'py>(self, py: Python<'py>, part: usize, partial: &Partial, text: &str) -> PyResult<Object<'py>> {
        let value = match self.detail {
            Detail::None => py.None().into_bound(py),
            Detail::Text(span) => text[span].into_bound_py_any(py)?,
            Detail::Node(node) => node.make(py, text)?,
            Detail::Container => partial.container(self.path.len()).into_bound_py_any(py)?,
            Detail::Note(note) => note.to_python(py)?,
        };
        let path = PyTuple::new(py, self.path)?;
        records::make(py, "Event", (self.kind, path, value, self.pointer, part.checked_sub(1), self.tool))
    }
}
