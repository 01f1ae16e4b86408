//! Compiled schemas that outlast a request.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::provider::SchemaText;
use crate::{Error, Schema};

/// Keeps the schemas that requests bring, so that each is compiled once however many requests hold it. When it is full,
/// the one that was used longest ago makes way. Its clones are the same cache, and threads may share it.
///
/// ```
/// use json_sofar::{Reply, SchemaCache};
/// use serde_json::json;
///
/// let cache = SchemaCache::new(256);
/// for prompt in ["Grade this.", "Grade that."] {
///     let request = json!({"prompt": prompt, "format": {"type": "object", "required": ["score"]}});
///     let reply = Reply::options().cache(&cache).request(&request).build()?;
/// }
/// assert_eq!(cache.len(), 1);
/// # Ok::<(), json_sofar::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct SchemaCache {
    capacity: usize,
    entries: Arc<Mutex<Entries>>,
}

#[derive(Debug, Default)]
struct Entries {
    by_text: HashMap<SchemaText, Entry, foldhash::fast::RandomState>,
    /// How many lookups there have been.
    clock: u64,
}

#[derive(Debug)]
struct Entry {
    schema: Schema,
    /// The limit that it was compiled under, and that it keeps to.
    steps: usize,
    last_use: u64,
}

impl SchemaCache {
    /// A cache of at most `capacity` schemas.
    pub fn new(capacity: usize) -> Self {
        Self { capacity, entries: Arc::default() }
    }

    /// How many schemas it holds.
    pub fn len(&self) -> usize {
        self.lock().by_text.len()
    }

    /// Whether it holds none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    fn lock(&self) -> MutexGuard<'_, Entries> {
        self.entries.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// `compile` runs without the lock, so that a slow schema holds up no other thread.
    pub(super) fn get_or_compile(
        &self,
        text: &SchemaText,
        steps: usize,
        compile: impl FnOnce() -> Result<Schema, Error>,
    ) -> Result<Schema, Error> {
        let mut entries = self.lock();
        entries.clock += 1;
        let last_use = entries.clock;
        if let Some(entry) = entries.by_text.get_mut(text).filter(|entry| entry.steps == steps) {
            entry.last_use = last_use;
            return Ok(entry.schema.clone());
        }
        drop(entries);
        let schema = compile()?;
        let by_text = &mut self.lock().by_text;
        by_text.insert(text.clone(), Entry { schema: schema.clone(), steps, last_use });
        if by_text.len() > self.capacity {
            let oldest = by_text.values().map(|entry| entry.last_use).min();
            by_text.retain(|_, entry| Some(entry.last_use) != oldest);
        }
        Ok(schema)
    }
}
