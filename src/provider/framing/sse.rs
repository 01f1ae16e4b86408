//! Server-sent events (WHATWG HTML, section 9.2.6), with the deviations that providers make.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64};

use crate::base::vector::window;

const BLOCK: usize = 64;

/// Finds the blank line that ends an event.
#[derive(Debug, Clone, Default)]
pub(crate) struct Lines {
    is_in_line: bool,
    /// The last byte was a carriage return that ended a line with text in it.
    is_after_return: bool,
}

impl Lines {
    pub(super) fn find_end(&mut self, input: &[u8]) -> Option<usize> {
        let last = *input.last()?;
        let end = if input.len() < BLOCK {
            let mut padded = [0; BLOCK];
            padded[..input.len()].copy_from_slice(input);
            self.blank_line_end(&padded)
        } else {
            self.blank_line_end(input)
        };
        *self = Self {
            is_in_line: end.is_none() && last != b'\n' && last != b'\r',
            is_after_return: end.is_none() && last == b'\r',
        };
        end
    }

    #[inline(always)]
    fn blank_line_end(&self, input: &[u8]) -> Option<usize> {
        dispatch!(Level::new(), simd => {
            let (mut at, mut after_end, mut after_return) = (0, u64::from(!self.is_in_line), u64::from(self.is_after_return));
            while let Some((bytes, skipped)) = window::<_, u8x64<_>>(simd, input, at) {
                let (feeds, returns) = (bytes.simd_eq(b'\n').to_bitmask() >> skipped, bytes.simd_eq(b'\r').to_bitmask() >> skipped);
                let ends = feeds | returns;
                let blanks = ends & (ends << 1 | after_end) & !(feeds & (returns << 1 | after_return));
                if blanks != 0 {
                    return Some(at + blanks.trailing_zeros() as usize + 1);
                }
                (at, after_end, after_return) = (at + BLOCK, ends >> (BLOCK - 1), returns >> (BLOCK - 1));
            }
            None
        })
    }
}

/// The fields of one event.
#[derive(Debug, Default)]
pub(crate) struct Fields<'a> {
    pub(crate) name: &'a [u8],
    pub(crate) data: Data,
    /// Some line is no field, but the rest of one that held JSON.
    pub(crate) is_damaged: bool,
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
            fields = Fields { name: b"error", data: Data::InPlace(end - value.len()..end), ..fields };
            break;
        } else {
            fields.is_damaged |= is_damaged(line);
        }
        start = end;
    }
    fields
}

/// The rules would have such a line ignored, and with it a piece of the text.
fn is_damaged(line: &[u8]) -> bool {
    let name = line.split(|&byte| byte == b':').next().unwrap_or_default();
    let is_name = name.iter().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(byte));
    !name.is_empty() && line.contains(&b'}') && (!is_name || b"data".ends_with(name) || name.len() == line.len())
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

#[cfg(test)]
mod tests {
    use super::*;

    /// Where the first blank line ends, by the standard's rule that a line ends in CRLF, LF or CR.
    fn by_lines(text: &[u8]) -> Option<usize> {
        let mut start = 0;
        loop {
            let length = text[start..].iter().position(|byte| b"\r\n".contains(byte))?;
            if length == 0 {
                return Some(start + 1);
            }
            start += length + if text[start + length..].starts_with(b"\r\n") { 2 } else { 1 };
        }
    }

    #[test]
    fn an_event_ends_at_its_blank_line_wherever_blocks_and_pushes_end() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let line =
                |_| "x".repeat([0, 1, 30, 61, 62, 63, 64][rng.usize(..7)]) + ["\n", "\r", "\r\n"][rng.usize(..3)];
            let text = (0..5).map(line).collect::<String>().into_bytes();
            let (mut lines, (first, second)) = (Lines::default(), text.split_at(rng.usize(..=text.len())));
            let end = lines.find_end(first).or_else(|| Some(first.len() + lines.find_end(second)?));
            assert_eq!(end, by_lines(&text), "{} | {}", first.escape_ascii(), second.escape_ascii());
        }
    }
}
