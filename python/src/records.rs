//! Makes the exception and the plain records, whose classes are in `json_sofar/_records.py`.

use json_sofar::{Error, Finding, Mark, Note, Round};
use pyo3::call::PyCallArgs;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::PyDict;

pub type Object<'py> = Bound<'py, PyAny>;

/// The class or function of this name.
pub fn named<'py>(py: Python<'py>, name: &str) -> PyResult<Object<'py>> {
    static MODULE: PyOnceLock<Py<PyModule>> = PyOnceLock::new();
    MODULE.get_or_try_init(py, || py.import("json_sofar._records").map(Bound::unbind))?.bind(py).getattr(name)
}

pub fn make<'py>(py: Python<'py>, class: &str, fields: impl PyCallArgs<'py>) -> PyResult<Object<'py>> {
    named(py, class)?.call1(fields)
}

/// A value of the crate that has a class in Python.
pub trait Record {
    fn to_python<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>>;
}

pub fn all<'py, 'a, T: Record + 'a>(
    py: Python<'py>,
    records: impl IntoIterator<Item = &'a T>,
) -> PyResult<Vec<Object<'py>>> {
    records.into_iter().map(|record| record.to_python(py)).collect()
}

pub fn optional<'py>(py: Python<'py>, record: Option<&impl Record>) -> PyResult<Option<Object<'py>>> {
    record.map(|record| record.to_python(py)).transpose()
}

impl Record for Error {
    fn to_python<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        let fields = PyDict::new(py);
        fields.set_item("kind", self.kind().as_str())?;
        fields.set_item("message", self.message())?;
        fields.set_item("pointer", self.pointer())?;
        fields.set_item("offset", self.offset())?;
        fields.set_item("line", self.line())?;
        fields.set_item("column", self.column())?;
        fields.set_item("schema_location", self.schema_location())?;
        fields.set_item("keyword", self.keyword())?;
        fields.set_item("expected", self.expected())?;
        fields.set_item("found", self.found())?;
        named(py, "Error")?.call((self.to_string(),), Some(&fields))
    }
}

impl Record for Note {
    fn to_python<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        make(py, "Note", (self.kind().as_str(), self.pointer(), self.offset()))
    }
}

impl Record for Mark {
    fn to_python<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        make(py, "Mark", (self.kind().as_str(), self.pointer(), self.is_extended()))
    }
}

impl Record for Finding {
    fn to_python<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        make(py, "Finding", (self.kind().as_str(), self.to_string()))
    }
}

impl Record for Round {
    fn to_python<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        let (way, cause) = (self.way().map(|way| way.as_str()), self.cause().map(|cause| cause.as_str()));
        make(py, "Round", (way, self.outcome().as_str(), cause, self.output_tokens()))
    }
}

/// Turns the crate's error into `json_sofar.Error`.
pub trait OrRaise<T> {
    fn or_raise(self, py: Python<'_>) -> PyResult<T>;
}

impl<T> OrRaise<T> for Result<T, Error> {
    fn or_raise(self, py: Python<'_>) -> PyResult<T> {
        self.map_err(|error| error.to_python(py).map_or_else(|failure| failure, PyErr::from_value))
    }
}
