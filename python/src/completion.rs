//! A completion that outlives its parser, and can be carried to another process.

use pyo3::prelude::*;
use pyo3::types::PyType;
use serde::de::IgnoredAny;

use crate::records::{self, Object, OrRaise};
use crate::value;

#[pyclass(frozen, module = "json_sofar._core")]
pub struct Completion(pub json_sofar::Completion<'static>);

#[pymethods]
impl Completion {
    #[new]
    fn restore(py: Python<'_>, saved: &str) -> PyResult<Self> {
        json_sofar::Completion::restore(saved).map(Self).or_raise(py)
    }

    fn __reduce__<'py>(this: &Bound<'py, Self>) -> (Bound<'py, PyType>, (String,)) {
        (this.get_type(), (this.get().0.save(),))
    }

    fn __eq__(&self, other: &Self) -> bool {
        self.0.save() == other.0.save()
    }

    fn value<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        value::build(py, self.0.view())
    }

    fn json(&self) -> String {
        self.0.to_string()
    }

    fn marks<'py>(&self, py: Python<'py>) -> PyResult<Vec<Object<'py>>> {
        records::all(py, self.0.marks())
    }

    fn error<'py>(&self, py: Python<'py>) -> PyResult<Option<Object<'py>>> {
        records::optional(py, self.0.error())
    }

    /// The value at a pointer. The crate decides whether it arrived whole.
    fn get<'py>(&self, py: Python<'py>, pointer: &str) -> PyResult<Option<Object<'py>>> {
        self.0.get::<IgnoredAny>(pointer).or_raise(py)?;
        self.0.view().pointer(pointer).map(|view| value::build(py, view)).transpose()
    }

    /// Raises unless all in the value is the model's.
    fn require_own(&self, py: Python<'_>) -> PyResult<()> {
        self.0.deserialize::<IgnoredAny>().map(drop).or_raise(py)
    }
}
