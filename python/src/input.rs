//! A parser or a reply behind one face, so that the rest is written once for both.

use json_sofar::{Call, Error, Parser, Part, Reply, Report, Rule, Schema};
use pyo3::exceptions::{PyLookupError, PyTypeError};
use pyo3::prelude::*;

use crate::journal::Journal;

pub enum Input {
    Text(Box<Parser>),
    Body(Box<Reply>),
}

impl Input {
    #[inline]
    pub fn push(&mut self, bytes: &[u8], journal: &mut Journal) -> Result<(), Error> {
        match self {
            Self::Text(parser) if journal.is_idle() => parser.push(bytes),
            Self::Text(parser) => parser.push_with(bytes, |event| journal.hear(Part::Content, event)),
            Self::Body(reply) if journal.is_idle() => reply.push(bytes),
            Self::Body(reply) => reply.push_with(bytes, |part, event| journal.hear(part, event)),
        }
    }

    /// Reads one event, or a whole response, that an SDK has decoded. To a parser it is only text.
    pub fn push_json(&mut self, json: &str, journal: &mut Journal) -> Result<(), Error> {
        match self {
            Self::Text(_) => self.push(json.as_bytes(), journal),
            Self::Body(reply) if journal.is_idle() => reply.push_json(json),
            Self::Body(reply) => reply.push_json_with(json, |part, event| journal.hear(part, event)),
        }
    }

    /// Ends the input. Only a reply has a report.
    pub fn finish(&mut self, journal: &mut Journal) -> Result<Option<Report>, Error> {
        match self {
            Self::Text(parser) => parser.finish_with(|event| journal.hear(Part::Content, event)).map(|_| None),
            Self::Body(reply) => Ok(Some(reply.finish_with(|part, event| journal.hear(part, event)))),
        }
    }

    pub fn rule(&mut self, schema: &Schema) -> Rule {
        match self {
            Self::Text(parser) => parser.rule(schema),
            Self::Body(reply) => reply.rule(schema),
        }
    }

    pub fn calls(&self) -> &[Call] {
        match self {
            Self::Text(_) => &[],
            Self::Body(reply) => reply.calls(),
        }
    }

    pub fn call(&self, part: usize) -> PyResult<&Call> {
        let gone = || PyLookupError::new_err("the reply has started over, and no longer has this call");
        self.calls().get(part.wrapping_sub(1)).ok_or_else(gone)
    }

    /// The parser of the content, which is part 0, or of a call.
    #[inline]
    pub fn parser(&self, part: usize) -> PyResult<&Parser> {
        match self {
            Self::Text(parser) => Ok(parser),
            Self::Body(reply) if part == 0 => Ok(reply.content()),
            Self::Body(_) => self.call(part).map(Call::parser),
        }
    }

    pub fn reply(&mut self) -> PyResult<&mut Reply> {
        match self {
            Self::Text(_) => Err(PyTypeError::new_err("this is for a Reply, not a Parser")),
            Self::Body(reply) => Ok(reply),
        }
    }
}
