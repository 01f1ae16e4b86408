//! The next request after a reply that is not complete.

use pyo3::prelude::*;

#[pyclass(frozen, module = "json_sofar._core")]
pub struct FollowUp(pub json_sofar::FollowUp);

#[pymethods]
impl FollowUp {
    fn way(&self) -> &'static str {
        self.0.way().as_str()
    }

    fn reason(&self) -> &str {
        self.0.reason()
    }

    /// Its body, with the members in the order that they have in the first request.
    fn json(&self, first_request: &str) -> String {
        self.0.request_text(first_request)
    }
}
