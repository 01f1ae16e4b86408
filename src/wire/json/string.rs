//! Scans and decodes the strings of an envelope.

const ONES: u64 = u64::from_le_bytes([1; 8]);
const HIGH_BITS: u64 = ONES * 0x80;

/// Flags the bytes of `word` that are below `bound`. Only the lowest flag can be trusted.
#[inline(always)]
fn below(word: u64, bound: u8) -> u64 {
    word.wrapping_sub(ONES * u64::from(bound)) & !word & HIGH_BITS
}

#[inline(always)]
fn quotes_and_backslashes(word: u64) -> u64 {
    below(word ^ (ONES * u64::from(b'"')), 1) | below(word ^ (ONES * u64::from(b'\\')), 1)
}

/// The first quote or backslash at or after `from`.
#[inline(always)]
pub(crate) fn find_quote_or_backslash(text: &[u8], mut from: usize) -> Option<usize> {
    // Most strings end before a call to `memchr` would have paid off.
    for _ in 0..3 {
        let Some(word) = text.get(from..)?.first_chunk() else { break };
        let found = quotes_and_backslashes(u64::from_le_bytes(*word));
        if found != 0 {
            return Some(from + found.trailing_zeros() as usize / 8);
        }
        from += 8;
    }
    memchr::memchr2(b'"', b'\\', text.get(from..)?).map(|length| from + length)
}

/// What a backslash and each letter stand for; 0 where that is not a single byte.
const SHORT_ESCAPES: [u8; 256] = {
    let (letters, meanings, mut table, mut at) = (b"\"\\/bfnrt", b"\"\\/\x08\x0c\n\r\t", [0; 256], 0);
    while at < letters.len() {
        table[letters[at] as usize] = meanings[at];
        at += 1;
    }
    table
};

/// [`unescape`] in place, for a string dense with escapes, without a branch on each. It gives up, leaving `text` as it
/// was, on `\u` and on an escape with no meaning.
#[inline(always)]
pub(crate) fn unescape_short(spelling: &mut Vec<u8>, out: &mut Vec<u8>) -> bool {
    let length = spelling.len();
    spelling.extend_from_slice(b"        ");
    let blocks = &spelling.as_chunks::<8>().0[..length.div_ceil(8)];
    let (mut is_escaped, mut has_failed) = (false, false);
    for block in blocks {
        let (mut decoded, mut kept) = ([0; 8], 0);
        for &byte in block {
            let meaning = SHORT_ESCAPES[usize::from(byte)];
            let meaning = std::hint::select_unpredictable(is_escaped, meaning, byte);
            decoded[kept % 8] = meaning;
            has_failed |= meaning == 0;
            is_escaped = !is_escaped & (byte == b'\\');
            kept += usize::from(!is_escaped);
        }
        out.extend_from_slice(&decoded);
        out.truncate(out.len() - 8 + kept);
    }
    out.truncate(out.len() - (blocks.len() * 8 - length));
    spelling.truncate(length);
    !has_failed
}

/// The UTF-16 unit of the `\uXXXX` that opens `text`.
fn unit(text: &[u8]) -> Option<u16> {
    let digits = text.strip_prefix(b"\\u")?.first_chunk::<4>()?;
    digits.iter().try_fold(0, |unit, &digit| Some(unit << 4 | char::from(digit).to_digit(16)? as u16))
}

/// Appends the character whose escape opens `text`, and gives the length of that escape.
fn push_escaped(text: &[u8], out: &mut Vec<u8>) -> Option<usize> {
    if let meaning @ 1.. = SHORT_ESCAPES[usize::from(*text.get(1)?)] {
        out.push(meaning);
        return Some(2);
    }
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
