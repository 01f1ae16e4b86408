//! A report as JSON.

use std::{fmt, io};

use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::ser::Formatter;

use super::cause::{Cause, Outcome};
use super::report::{PartReport, Report};
use crate::Completion;
use crate::provider::Dialect;
use crate::tape::{Quoted, View};

/// Something to serialize, and whether its values go out as text for [`Verbatim`] rather than as data.
struct Json<'a, T> {
    subject: &'a T,
    is_verbatim: bool,
}

impl<T> Json<'_, T> {
    fn of<'a, U>(&self, subject: &'a U) -> Json<'a, U> {
        Json { subject, is_verbatim: self.is_verbatim }
    }
}

impl Serialize for Json<'_, Report> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (report, mut map) = (self.subject, serializer.serialize_map(None)?);
        map.serialize_entry("outcome", &report.outcome())?;
        map.serialize_entry("cause", &report.cause())?;
        map.serialize_entry("message", report.message())?;
        map.serialize_entry("dialect", &report.dialect())?;
        map.serialize_entry("id", &report.id())?;
        if let Some(id) = report.custom_id() {
            map.serialize_entry("custom_id", id)?;
        }
        map.serialize_entry("model", &report.model())?;
        map.serialize_entry("finish_reason", &report.finish_reason())?;
        map.serialize_entry("output_tokens", &report.output_tokens())?;
        map.serialize_entry("tokens_asked", &report.tokens_asked())?;
        map.serialize_entry("error", &report.error())?;
        map.serialize_entry("content", &self.of(report.content()))?;
        map.serialize_entry("calls", &report.calls().iter().map(|call| self.of(call)).collect::<Vec<_>>())?;
        if !report.rounds().is_empty() {
            map.serialize_entry("rounds", report.rounds())?;
        }
        map.end()
    }
}

impl Serialize for Json<'_, PartReport> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (part, mut map) = (self.subject, serializer.serialize_map(None)?);
        if part.position().is_some() {
            map.serialize_entry("id", &part.id())?;
            map.serialize_entry("name", &part.name())?;
        }
        if let Some(namespace) = part.namespace() {
            map.serialize_entry("namespace", namespace)?;
        }
        map.serialize_entry("text", &self.of(&part.text()))?;
        map.serialize_entry("outcome", &part.outcome())?;
        if let Some(completion) = part.completion() {
            map.serialize_entry("value", &self.of(&completion.view()))?;
        }
        map.serialize_entry("marks", part.marks())?;
        map.serialize_entry("notes", part.notes())?;
        map.serialize_entry("error", &part.error())?;
        map.serialize_entry("violations", part.violations())?;
        if let Some(salvage) = part.salvage() {
            map.serialize_entry("salvage", &self.of(salvage))?;
        }
        map.end()
    }
}

impl Serialize for Json<'_, Completion<'_>> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(Some(2))?;
        map.serialize_entry("value", &self.of(&self.subject.view()))?;
        map.serialize_entry("marks", self.subject.marks())?;
        map.end()
    }
}

impl Serialize for Json<'_, &str> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.is_verbatim {
            true => serializer.serialize_bytes(Quoted(self.subject).to_string().as_bytes()),
            false => serializer.serialize_str(self.subject),
        }
    }
}

impl Serialize for Json<'_, View<'_>> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.is_verbatim {
            true => serializer.serialize_bytes(self.subject.to_string().as_bytes()),
            false => self.subject.serialize(serializer),
        }
    }
}

/// Writes bytes as the JSON text that they are, and escapes the controls that JSON itself lets through.
struct Verbatim;

impl Formatter for Verbatim {
    fn write_byte_array<W: io::Write + ?Sized>(&mut self, writer: &mut W, json: &[u8]) -> io::Result<()> {
        writer.write_all(json)
    }

    fn write_string_fragment<W: io::Write + ?Sized>(&mut self, writer: &mut W, fragment: &str) -> io::Result<()> {
        let quoted = Quoted(fragment).to_string();
        writer.write_all(&quoted.as_bytes()[1..quoted.len() - 1])
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut serializer = serde_json::Serializer::with_formatter(Vec::new(), Verbatim);
        Json { subject: self, is_verbatim: true }.serialize(&mut serializer).map_err(|_| fmt::Error)?;
        f.write_str(simdutf8::basic::from_utf8(&serializer.into_inner()).map_err(|_| fmt::Error)?)
    }
}

impl Serialize for Report {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Json { subject: self, is_verbatim: false }.serialize(serializer)
    }
}

impl Serialize for PartReport {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Json { subject: self, is_verbatim: false }.serialize(serializer)
    }
}

impl Serialize for Outcome {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

impl Serialize for Cause {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

impl Serialize for Dialect {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}
