//! Pools of different documents in random chunks. One document in fixed chunks would train the branch predictor.

use fastrand::Rng;
use serde::Serialize;
use serde_json::Value;

use super::{documents, schemas};

/// A schema and documents that satisfy it.
pub struct Pool {
    pub name: &'static str,
    pub schema: Value,
    pub documents: Vec<Document>,
}

/// A model's text, and where its chunks end.
pub struct Document {
    pub text: String,
    lengths: Vec<u8>,
}

/// The five usual workloads.
pub fn workloads() -> [Pool; 5] {
    [verdicts(), tool_arguments(), source_code(), records(), chinese()]
}

pub fn verdicts() -> Pool {
    Pool::generate("verdict-300B", schemas::verdict(), 512, documents::verdict)
}

pub fn tool_arguments() -> Pool {
    Pool::generate("arguments-4KB", schemas::plan(), 64, |rng| documents::plan(rng, 17))
}

pub fn source_code() -> Pool {
    Pool::generate("source-64KB", schemas::source_file(), 8, |rng| documents::source_file(rng, 62_000))
}

pub fn records() -> Pool {
    Pool::generate("records-1MB", schemas::readings(), 2, |rng| documents::readings(rng, 5_200))
}

pub fn chinese() -> Pool {
    Pool::generate("chinese-8KB", schemas::article(), 32, |rng| documents::article(rng, 12))
}

impl Pool {
    /// `count` documents, compact and indented in turn. They are the same on every run.
    pub fn generate<T: Serialize>(
        name: &'static str,
        schema: Value,
        count: usize,
        mut make: impl FnMut(&mut Rng) -> T,
    ) -> Self {
        let mut rng = Rng::with_seed(1);
        let spellers = [serde_json::to_string::<T>, serde_json::to_string_pretty::<T>];
        let documents = spellers.iter().cycle().take(count).map(|spell| {
            let text = spell(&make(&mut rng)).expect("a generated document serializes");
            Document::new(text, &mut rng)
        });
        Self { name, schema, documents: documents.collect() }
    }

    pub fn bytes(&self) -> usize {
        self.documents.iter().map(|document| document.text.len()).sum()
    }

    pub fn chunks(&self) -> usize {
        self.documents.iter().map(|document| document.lengths.len()).sum()
    }
}

impl Document {
    pub fn new(text: String, rng: &mut Rng) -> Self {
        let (mut lengths, mut left) = (Vec::new(), text.len());
        while left > 0 {
            let length = rng.usize(1..=7).min(left);
            lengths.push(length as u8);
            left -= length;
        }
        Self { text, lengths }
    }

    /// Pieces of 1 to 7 bytes, which may split a character.
    pub fn chunks(&self) -> impl Iterator<Item = &[u8]> {
        let mut rest = self.text.as_bytes();
        self.lengths.iter().map(move |&length| {
            let chunk;
            (chunk, rest) = rest.split_at(length.into());
            chunk
        })
    }

    /// The text that has arrived after each chunk.
    pub fn prefixes(&self) -> impl Iterator<Item = &[u8]> {
        self.lengths.iter().scan(0, |end, &length| {
            *end += usize::from(length);
            Some(&self.text.as_bytes()[..*end])
        })
    }

    /// The chunks as a provider sends them: whole characters only.
    pub fn deltas(&self) -> impl Iterator<Item = &str> {
        let ends = self.prefixes().map(<[u8]>::len).filter(|&end| self.text.is_char_boundary(end));
        ends.scan(0, |start, end| Some(&self.text[std::mem::replace(start, end)..end]))
    }
}
