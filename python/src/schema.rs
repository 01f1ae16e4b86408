//! A compiled schema.

use pyo3::prelude::*;
use serde_json::Value;

use crate::options;
use crate::records::{self, Object, OrRaise};

#[pyclass(frozen, module = "json_sofar._core")]
pub struct Schema(pub json_sofar::Schema);

#[pymethods]
impl Schema {
    #[new]
    fn new(
        py: Python<'_>,
        json: &str,
        formats: bool,
        resources: Vec<(String, String)>,
        limits: Option<Object<'_>>,
    ) -> PyResult<Self> {
        let mut options = json_sofar::Schema::options().formats(formats);
        if let Some(limits) = limits {
            options = options.limits(options::limits(&limits)?);
        }
        for (uri, resource) in resources {
            options = options.resource(&uri, parse(py, &resource, "the resource")?);
        }
        let schema = parse(py, json, "the schema")?;
        py.detach(|| options.build(&schema)).map(Self).or_raise(py)
    }

    fn json(&self) -> String {
        self.0.as_json().to_string()
    }
}

/// Reads what `json.dumps` wrote, which may be too deep or hold a number that is too large.
pub fn parse(py: Python<'_>, json: &str, subject: &str) -> PyResult<Value> {
    serde_json::from_str(json).or_else(|error| {
        let message = format!("{subject} cannot be read as JSON: {error}");
        Err(PyErr::from_value(records::make(py, "Error", (message, "schema"))?))
    })
}
