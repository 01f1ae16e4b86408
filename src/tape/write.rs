//! A view as JSON text, or as input to a `serde` serializer.

use std::fmt::{self, Write};

use serde::{Serialize, Serializer};

use super::View;
use crate::kind::Class;
use crate::num::Num;

impl fmt::Display for View<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_value(*self, f.alternate().then_some(0), f)
    }
}

fn write_value(value: View<'_>, indent: Option<usize>, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    let brackets = match value.class() {
        Class::Null => return f.write_str("null"),
        Class::False => return f.write_str("false"),
        Class::True => return f.write_str("true"),
        Class::Number => return f.write_str(value.text()),
        Class::String => return fmt::Display::fmt(&Quoted(value.text()), f),
        Class::Array => ['[', ']'],
        Class::Object => ['{', '}'],
    };
    let inner = indent.map(|indent| indent + 1);
    let children = value.members().map(|(key, value)| (Some(key), value)).chain(value.items().map(|item| (None, item)));
    f.write_char(brackets[0])?;
    for (index, (key, child)) in children.enumerate() {
        f.write_str(if index > 0 { "," } else { "" })?;
        new_line(inner, f)?;
        if let Some(key) = key {
            fmt::Display::fmt(&Quoted(key), f)?;
            f.write_str(if indent.is_some() { ": " } else { ":" })?;
        }
        write_value(child, inner, f)?;
    }
    new_line(indent.filter(|_| !value.is_empty()), f)?;
    f.write_char(brackets[1])
}

fn new_line(indent: Option<usize>, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    let Some(indent) = indent else { return Ok(()) };
    f.write_char('\n')?;
    (0..indent).try_for_each(|_| f.write_str("  "))
}

/// A JSON string that is safe to show: beyond what JSON demands, it escapes all that a terminal would act on.
pub(crate) struct Quoted<'a>(pub(crate) &'a str);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_char('"')?;
        let mut written = 0;
        // 0xC2 and 0xE2 lead the characters outside ASCII that are escaped.
        let suspects =
            self.0.bytes().enumerate().filter(|(_, byte)| matches!(byte, ..b' ' | b'"' | b'\\' | 0x7F | 0xC2 | 0xE2));
        for (at, _) in suspects {
            let Some(character) = self.0[at..].chars().next().filter(|&character| needs_escape(character)) else {
                continue;
            };
            f.write_str(&self.0[written..at])?;
            written = at + character.len_utf8();
            match character {
                '"' => f.write_str("\\\"")?,
                '\\' => f.write_str("\\\\")?,
                '\n' => f.write_str("\\n")?,
                '\r' => f.write_str("\\r")?,
                '\t' => f.write_str("\\t")?,
                _ => write!(f, "\\u{:04x}", u32::from(character))?,
            }
        }
        f.write_str(&self.0[written..])?;
        f.write_char('"')
    }
}

fn needs_escape(character: char) -> bool {
    character.is_control() || matches!(character, '"' | '\\' | '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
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
