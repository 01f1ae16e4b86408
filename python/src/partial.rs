//! The dicts and lists of one part's partial value, which grow in place.

use pyo3::exceptions::PyLookupError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyInt, PyList, PyString};

use crate::records::{self, Object};

/// Up to this many bytes, copying an open string costs less than calling Python to extend it in place.
const SHORT_STRING: usize = 8 << 10;

#[derive(Default)]
pub struct Partial {
    root: Option<Py<PyAny>>,
    /// The open containers, from the root down.
    open: Vec<Py<PyAny>>,
    /// The key of the last string that began. With none, it is the last item of its list, or the root.
    key: Option<Py<PyString>>,
    /// That string, while it is short and not empty.
    string: Option<Py<PyAny>>,
    /// Its length in bytes.
    length: usize,
}

impl Partial {
    pub fn root(&self) -> Option<&Py<PyAny>> {
        self.root.as_ref()
    }

    /// The container that was the last to begin at `depth`.
    pub fn container(&self, depth: usize) -> Option<&Py<PyAny>> {
        self.open.get(depth)
    }

    /// Adds a value `depth` containers deep, with its key if it is a member.
    pub fn put(&mut self, depth: usize, key: Option<&str>, value: Object<'_>) -> PyResult<()> {
        let py = value.py();
        self.open.drain(depth.min(self.open.len())..).for_each(|closed| closed.drop_ref(py));
        let key = key.map(|key| PyString::new(py, key));
        match (self.open.last().map(|parent| parent.bind(py)), &key) {
            (None, _) => self.root = Some(value.clone().unbind()),
            (Some(parent), Some(key)) => parent.cast_exact::<PyDict>()?.set_item(key, &value)?,
            (Some(parent), None) => parent.cast_exact::<PyList>()?.append(&value)?,
        }
        if value.is_exact_instance_of::<PyString>() {
            self.length = 0;
            self.key = key.map(Bound::unbind);
        } else if value.is_exact_instance_of::<PyDict>() || value.is_exact_instance_of::<PyList>() {
            self.open.push(value.unbind());
        }
        Ok(())
    }

    /// Adds text to the open string, or with `is_whole` replaces it.
    pub fn grow(&mut self, py: Python<'_>, text: &str, is_whole: bool) -> PyResult<()> {
        let length = if is_whole { 0 } else { self.length };
        self.length = length + text.len();
        let text = PyString::new(py, text).into_any();
        let string = match self.string.take().map(|string| string.into_bound(py)) {
            _ if length == 0 => Some(text.clone()),
            Some(string) if length < SHORT_STRING || self.open.is_empty() => Some(string.add(&text)?),
            _ => None,
        };
        let slot =
            || self.key.as_ref().map_or_else(|| PyInt::new(py, -1).into_any(), |key| key.bind(py).clone().into_any());
        let grown = match (self.open.last(), &string) {
            (Some(parent), Some(string)) => parent.bind(py).set_item(slot(), string),
            (Some(parent), None) => records::make(py, "extend_string", (parent, slot(), text)).map(drop),
            (None, _) => {
                self.root = string.clone().map(Bound::unbind);
                Ok(())
            }
        };
        self.string = string.map(Bound::unbind);
        // If the caller has taken the string out, it stays out.
        grown.or_else(|error| if error.is_instance_of::<PyLookupError>(py) { Ok(()) } else { Err(error) })
    }
}
