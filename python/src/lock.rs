//! A mutex that neither the GIL nor its own thread can deadlock.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use pyo3::sync::MutexExt;

pub struct Lock<T> {
    value: Mutex<T>,
    /// The thread that holds the mutex, or 0.
    holder: AtomicUsize,
}

impl<T> Lock<T> {
    pub fn new(value: T) -> Self {
        Self { value: Mutex::new(value), holder: AtomicUsize::new(0) }
    }

    #[inline]
    pub fn with<R>(&self, py: Python<'_>, work: impl FnOnce(&mut T) -> PyResult<R>) -> PyResult<R> {
        thread_local!(static ANCHOR: u8 = const { 0 });
        let thread = ANCHOR.with(|anchor| std::ptr::from_ref(anchor).addr());
        // A signal handler or a finalizer can run while this thread holds the mutex, and would wait for it for ever.
        if self.holder.load(Ordering::Relaxed) == thread {
            return Err(PyRuntimeError::new_err("this thread is in the middle of another call on the same object"));
        }
        let mut value = self.value.lock_py_attached(py).unwrap_or_else(PoisonError::into_inner);
        self.holder.store(thread, Ordering::Relaxed);
        let _held = Held(&self.holder);
        work(&mut value)
    }
}

struct Held<'a>(&'a AtomicUsize);

impl Drop for Held<'_> {
    fn drop(&mut self) {
        self.0.store(0, Ordering::Relaxed);
    }
}
