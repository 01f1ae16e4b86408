//! Server-sent events (WHATWG HTML, section 9.2.6), with the deviations that providers make.

use std::ops::Range;

/// Finds the blank line that ends an event.
#[derive(Debug, Clone, Default)]
pub(crate) struct Lines {
    is_in_line: bool,
    /// The last byte was a carriage return that ended a line with text in it.
    is_after_return: bool,
}

impl Lines {
    pub(super) fn find_end(&mut self, input: &[u8]) -> Option<usize> {
        let mut at = 0;
        while let Some(&byte) = input.get(at) {
            let is_after_return = std::mem::take(&mut self.is_after_return);
            at += 1;
            match byte {
                b'\n' if is_after_return => {}
                b'\n' | b'\r' if !self.is_in_line => return Some(at),
                b'\n' | b'\r' => (self.is_in_line, self.is_after_return) = (false, byte == b'\r'),
                _ => {
                    self.is_in_line = true;
                    at += memchr::memchr2(b'\n', b'\r', &input[at..])?;
                }
            }
        }
        None
    }
}

/// The fields of one event.
#[derive(Debug, Default)]
pub(crate) struct Fields<'a> {
    pub(crate) name: &'a [u8],
    pub(crate) data: Data,
}

#[derive(Debug, Default)]
pub(crate) enum Data {
    #[default]
    None,
    /// Where it stands in the event.
    InPlace(Range<usize>),
    /// Several lines.
    Joined(Vec<u8>),
}

impl Data {
    fn add_line(&mut self, event: &[u8], line: Range<usize>) {
        match self {
            Self::None => *self = Self::InPlace(line),
            Self::InPlace(first) => *self = Self::Joined([&event[first.clone()], b"\n", &event[line]].concat()),
            Self::Joined(lines) => {
                lines.push(b'\n');
                lines.extend_from_slice(&event[line]);
            }
        }
    }
}

pub(crate) fn fields(event: &[u8]) -> Fields<'_> {
    let mut fields = Fields::default();
    let mut start = 0;
    while let Some(&first) = event.get(start) {
        if first == b'\n' || first == b'\r' {
            start += 1;
            continue;
        }
        if first == b'{' && matches!(fields.data, Data::None) {
            // Gemini breaks into a stream with a bare JSON error.
            fields.data = Data::InPlace(start..event.len());
            break;
        }
        let end = memchr::memchr2(b'\n', b'\r', &event[start..]).map_or(event.len(), |length| start + length);
        let line = &event[start..end];
        if let Some(value) = value_of(line, b"data") {
            fields.data.add_line(event, end - value.len()..end);
        } else if let Some(value) = value_of(line, b"event") {
            fields.name = value;
        } else if let Some(value) = value_of(line, b"error") {
            // The rules would have this field ignored, and with it the only word of a failure.
            fields = Fields { name: b"error", data: Data::InPlace(end - value.len()..end) };
            break;
        }
        start = end;
    }
    fields
}

#[inline]
fn value_of<'a>(line: &'a [u8], field: &[u8]) -> Option<&'a [u8]> {
    match line.strip_prefix(field)? {
        [b':', b' ', value @ ..] | [b':', value @ ..] | value @ [] => Some(value),
        _ => None,
    }
}

/// Whether `text` opens as a stream may: with a comment, a field, or the first letters of a field that we know.
pub(crate) fn opens_with_field(text: &[u8]) -> bool {
    let name_length = text.iter().take_while(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(byte)).count();
    let (name, rest) = text.split_at(name_length);
    let is_known = ["data", "event", "id", "retry"].iter().any(|field| field.as_bytes().starts_with(name));
    rest.starts_with(b":") || is_known && rest.trim_ascii().is_empty()
}
