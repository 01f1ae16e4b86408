//! A view as JSON text, or as input to a `serde` serializer.

use std::fmt;

use serde::{Serialize, Serializer};

use super::View;
use super::quote::write_quoted;
use crate::base::kind::Class;
use crate::base::num::Num;

/// A formatter costs too much for each token, so it gets about this many bytes at a time.
const BATCH: usize = 8 << 10;

impl fmt::Display for View<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let indent = f.alternate().then_some(0);
        let mut writer = Writer { batch: String::with_capacity(256), out: f };
        writer.value(*self, indent)?;
        writer.out.write_str(&writer.batch)
    }
}

struct Writer<'a, 'f> {
    batch: String,
    out: &'a mut fmt::Formatter<'f>,
}

impl Writer<'_, '_> {
    /// `indent` is the value's level, if there are to be lines.
    #[inline(always)]
    fn value(&mut self, value: View<'_>, indent: Option<usize>) -> fmt::Result {
        match value.class() {
            Class::Null => self.batch.push_str("null"),
            Class::False => self.batch.push_str("false"),
            Class::True => self.batch.push_str("true"),
            Class::Number => self.batch.push_str(value.text()),
            Class::String => write_quoted(value.text(), &mut self.batch)?,
            Class::Array => self.children(['[', ']'], value.items().map(|item| (None, item)), indent)?,
            Class::Object => {
                self.children(['{', '}'], value.members().map(|(key, value)| (Some(key), value)), indent)?
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn children<'v>(
        &mut self,
        [opener, closer]: [char; 2],
        children: impl ExactSizeIterator<Item = (Option<&'v str>, View<'v>)>,
        indent: Option<usize>,
    ) -> fmt::Result {
        let (inner, is_empty) = (indent.map(|indent| indent + 1), children.len() == 0);
        self.batch.push(opener);
        for (index, (key, child)) in children.enumerate() {
            if index > 0 {
                self.batch.push(',');
            }
            self.new_line(inner);
            if let Some(key) = key {
                write_quoted(key, &mut self.batch)?;
                self.batch.push(':');
                if indent.is_some() {
                    self.batch.push(' ');
                }
            }
            self.value(child, inner)?;
            if self.batch.len() >= BATCH {
                self.out.write_str(&self.batch)?;
                self.batch.clear();
            }
        }
        self.new_line(indent.filter(|_| !is_empty));
        self.batch.push(closer);
        Ok(())
    }

    #[inline(always)]
    fn new_line(&mut self, indent: Option<usize>) {
        let Some(indent) = indent else { return };
        self.batch.push('\n');
        (0..indent).for_each(|_| self.batch.push_str("  "));
    }
}

impl Serialize for View<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.class() {
            Class::Null => serializer.serialize_unit(),
            Class::False => serializer.serialize_bool(false),
            Class::True => serializer.serialize_bool(true),
            Class::Number => match self.num() {
                Some(Num::Integer(integer)) if integer < 0 => serializer.serialize_i64(integer as i64),
                Some(Num::Integer(integer)) => serializer.serialize_u64(integer as u64),
                num => serializer.serialize_f64(num.map_or(f64::NAN, Num::as_f64)),
            },
            Class::String => serializer.serialize_str(self.text()),
            Class::Array => serializer.collect_seq(self.items()),
            Class::Object => serializer.collect_map(self.members()),
        }
    }
}
