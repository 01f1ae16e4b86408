//! The native half of the Python package. It only converts: every decision is the crate's.

mod completion;
mod follow_up;
mod input;
mod journal;
mod lock;
mod options;
mod partial;
mod reader;
mod records;
mod report;
mod schema;
mod value;

#[pyo3::pymodule]
mod _core {
    #[pymodule_export]
    use crate::{completion::Completion, follow_up::FollowUp, options::check_request, reader::Reader, schema::Schema};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
