//! Builds Python's dicts and lists straight from a view.

use json_sofar::{Kind, View};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyInt, PyList, PyString};

use crate::records::Object;

const RECENT: usize = 128;
/// A member's string of up to this many bytes is often an enum's, and comes again.
const WORD: usize = 12;

/// What `json.loads` would make of the view. The recursion is as deep as the value, which `options` bounds.
pub fn build<'py>(py: Python<'py>, view: View<'_>) -> PyResult<Object<'py>> {
    let mut builder = Builder { py, recent: [const { None }; RECENT], failure: None };
    let value = builder.value(view);
    builder.failure.map_or(Ok(value), Err)
}

/// An `int` of any size for digits alone, and a `float` for any other spelling.
pub fn number<'py>(py: Python<'py>, text: &str) -> PyResult<Object<'py>> {
    match text.parse::<i64>() {
        Ok(integer) => integer.into_bound_py_any(py),
        Err(_) if text.bytes().any(|byte| matches!(byte, b'.' | b'e' | b'E')) => {
            text.parse::<f64>()?.into_bound_py_any(py)
        }
        Err(_) => py.get_type::<PyInt>().call1((text,)),
    }
}

struct Builder<'a, 'py> {
    py: Python<'py>,
    /// Recent keys and words. The items of a list mostly share theirs, which are then allocated and hashed once.
    recent: [Option<(&'a str, Bound<'py, PyString>)>; RECENT],
    /// The first exception. Keeping it here spares every value a `Result`.
    failure: Option<PyErr>,
}

impl<'a, 'py> Builder<'a, 'py> {
    #[inline(always)]
    fn value(&mut self, view: View<'a>) -> Object<'py> {
        match view.as_str() {
            Some(text) => PyString::new(self.py, text).into_any(),
            None => self.other(view).unwrap_or_else(|failure| {
                self.failure.get_or_insert(failure);
                self.py.None().into_bound(self.py)
            }),
        }
    }

    fn other(&mut self, view: View<'a>) -> PyResult<Object<'py>> {
        let py = self.py;
        match view.kind() {
            Kind::Object => {
                let dict = PyDict::new(py);
                for (key, member) in view.members() {
                    let member = match member.as_str().filter(|text| text.len() <= WORD) {
                        Some(word) => self.shared(word).clone().into_any(),
                        None => self.value(member),
                    };
                    dict.set_item(self.shared(key), member)?;
                }
                Ok(dict.into_any())
            }
            Kind::Array => Ok(PyList::new(py, view.items().map(|item| self.value(item)))?.into_any()),
            Kind::Number => number(py, view.as_number_text().unwrap_or_default()),
            _ => view.as_bool().into_bound_py_any(py),
        }
    }

    #[inline]
    fn shared(&mut self, text: &'a str) -> &Bound<'py, PyString> {
        let byte = |index: usize| text.as_bytes().get(index).copied().map_or(0, usize::from);
        let hash = text.len() * 7 + byte(0) * 3 + byte(text.len() / 2) * 5 + byte(text.len().wrapping_sub(1));
        let slot = &mut self.recent[hash % RECENT];
        slot.take_if(|(known, _)| *known != text);
        &slot.get_or_insert_with(|| (text, PyString::new(self.py, text))).1
    }
}
