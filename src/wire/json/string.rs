//! Scans and decodes the strings of an envelope.

use std::ops::Range;

use crate::bytes::{SHORT_ESCAPES, bytes_before, first_equal};

#[inline(always)]
fn quotes_and_backslashes(word: u64) -> u64 {
    first_equal(word, b'"') | first_equal(word, b'\\')
}

/// The first quote or backslash at or after `from`.
#[inline(always)]
pub(crate) fn find_quote_or_backslash(text: &[u8], mut from: usize) -> Option<usize> {
    // Most strings end before a call to `memchr` would have paid off.
    for _ in 0..3 {
        let Some(word) = text.get(from..)?.first_chunk() else { break };
        let found = quotes_and_backslashes(u64::from_le_bytes(*word));
        if found != 0 {
            return Some(from + bytes_before(found));
        }
        from += 8;
    }
    memchr::memchr2(b'"', b'\\', text.get(from..)?).map(|length| from + length)
}

/// [`unescape`] for the string at `span` of `input`, with copies of a fixed size, which have no branches.
///
/// It gives up, with part of the meaning appended, where `unescape` would keep or return an escape.
#[inline(always)]
pub(crate) fn unescape_in(input: &[u8], mut span: Range<usize>, out: &mut Vec<u8>) -> Option<()> {
    loop {
        // Near the end of the input, the word is read from further back and shifted.
        let start = span.start.min(input.len().checked_sub(8)?);
        let word = u64::from_le_bytes(*input[start..].first_chunk()?) >> (8 * (span.start - start));
        let (length, plain) = (out.len(), span.len().min(bytes_before(quotes_and_backslashes(word))));
        out.extend_from_slice(&word.to_le_bytes());
        out.truncate(length + plain);
        span.start += plain;
        if span.is_empty() {
            return Some(());
        }
        if input[span.start] == b'\\' {
            span.start += push_escaped(&input[span.clone()], out)?;
        }
    }
}

/// The UTF-16 unit of the `\uXXXX` that opens `text`.
fn unit(text: &[u8]) -> Option<u16> {
    let digits = text.strip_prefix(b"\\u")?.first_chunk::<4>()?;
    digits.iter().try_fold(0, |unit, &digit| Some(unit << 4 | char::from(digit).to_digit(16)? as u16))
}

/// Appends the character whose escape opens `text`, and gives the length of that escape.
#[inline(always)]
fn push_escaped(text: &[u8], out: &mut Vec<u8>) -> Option<usize> {
    if let meaning @ 1.. = SHORT_ESCAPES[usize::from(*text.get(1)?)] {
        out.push(meaning);
        return Some(2);
    }
    push_unicode(text, out)
}

#[inline(never)]
fn push_unicode(text: &[u8], out: &mut Vec<u8>) -> Option<usize> {
    let units = [unit(text)?, unit(&text[6..]).unwrap_or(0)];
    let character = char::decode_utf16(units).next()?.ok()?;
    out.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
    Some(6 * character.len_utf16())
}

/// Appends the meaning of a string, given without its quotes.
///
/// An escape with no meaning, such as a lone surrogate, is kept as spelled, so that the reader of the text names it.
/// If one at the very end is only the first part of a character, it is left out and returned.
pub(crate) fn unescape<'a>(mut spelling: &'a [u8], out: &mut Vec<u8>) -> &'a [u8] {
    while let Some(backslash) = find_quote_or_backslash(spelling, 0) {
        out.extend_from_slice(&spelling[..backslash]);
        spelling = &spelling[backslash..];
        let length = match push_escaped(spelling, out) {
            Some(length) => length,
            None if is_unfinished(spelling) => return spelling,
            None => {
                out.push(spelling[0]);
                1
            }
        };
        spelling = &spelling[length..];
    }
    out.extend_from_slice(spelling);
    &[]
}

fn is_unfinished(escape: &[u8]) -> bool {
    let rest = if matches!(unit(escape), Some(0xD800..0xDC00)) { &escape[6..] } else { escape };
    match rest {
        [] | [b'\\'] => true,
        [b'\\', b'u', digits @ ..] => digits.len() < 4 && digits.iter().all(u8::is_ascii_hexdigit),
        _ => false,
    }
}

/// The meaning of a whole string.
#[cold]
pub(crate) fn decode(spelling: &[u8]) -> Vec<u8> {
    let mut decoded = Vec::with_capacity(spelling.len());
    let unfinished = unescape(spelling, &mut decoded);
    decoded.extend_from_slice(unfinished);
    decoded
}
