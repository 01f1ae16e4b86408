//! Text as a JSON string that is safe to show: beyond what JSON demands, it escapes all that a terminal would act on.

use std::fmt::{self, Write};

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, u8x16};

use crate::base::vector::BASELINE;

/// The first bytes of the characters that may need an escape, other than controls below a space.
const SUSPECTS: [u8; 6] = [b'"', b'\\', 0x7F, 0xC2, 0xD8, 0xE2];

/// Displays text as a JSON string, with all that [`Escaped`] escapes.
///
/// ```
/// assert_eq!(json_sofar::Quoted("a \"b\"\u{9b}").to_string(), r#""a \"b\"\u009b""#);
/// ```
#[derive(Debug, Clone, Copy)]
pub struct Quoted<'a>(pub &'a str);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_quoted(self.0, f)
    }
}

/// Displays a model's text so that it cannot act on a terminal or a log. Control characters, and those that break or
/// reorder lines, are written as JSON escapes. Quotes and backslashes stay, so compact JSON stays JSON.
///
/// ```
/// assert_eq!(json_sofar::Escaped("\"a\"\n\u{1b}[2J").to_string(), r#""a"\n\u001b[2J"#);
/// ```
#[derive(Debug, Clone, Copy)]
pub struct Escaped<'a>(pub &'a str);

impl fmt::Display for Escaped<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_escaped(self.0, acts_on_terminal, f)
    }
}

#[inline]
pub(super) fn write_quoted(text: &str, out: &mut impl Write) -> fmt::Result {
    out.write_char('"')?;
    write_escaped(text, needs_escape, out)?;
    out.write_char('"')
}

#[inline(always)]
fn write_escaped(text: &str, escapes: impl Fn(char) -> bool, out: &mut impl Write) -> fmt::Result {
    let (mut written, mut from) = (0, 0);
    while let Some(at) = next_suspect(text.as_bytes(), from) {
        let Some(character) = text[at..].chars().next() else { break };
        from = at + character.len_utf8();
        if escapes(character) {
            out.write_str(&text[written..at])?;
            write_escape(character, out)?;
            written = from;
        }
    }
    out.write_str(&text[written..])
}

#[inline(always)]
fn next_suspect(text: &[u8], mut at: usize) -> Option<usize> {
    static IS_SUSPECT: [bool; 256] = {
        let (mut table, mut index) = ([false; 256], 0);
        while index < b' ' as usize {
            (table[index], table[SUSPECTS[index % SUSPECTS.len()] as usize]) = (true, true);
            index += 1;
        }
        table
    };
    while let Some(block) = text[at..].first_chunk() {
        let suspects = dispatch!(BASELINE, simd => {
            let bytes = u8x16::load_array_ref(simd, block);
            SUSPECTS.iter().fold(bytes.simd_le(0x1F), |suspects, &byte| suspects | bytes.simd_eq(byte)).to_bitmask()
        });
        if suspects != 0 {
            return Some(at + suspects.trailing_zeros() as usize);
        }
        at += block.len();
    }
    text[at..].iter().position(|&byte| IS_SUSPECT[usize::from(byte)]).map(|length| at + length)
}

fn acts_on_terminal(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{61C}' | '\u{200E}' | '\u{200F}' | '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

fn needs_escape(character: char) -> bool {
    matches!(character, '"' | '\\') || acts_on_terminal(character)
}

#[inline]
fn write_escape(character: char, out: &mut impl Write) -> fmt::Result {
    match character {
        '"' => out.write_str("\\\""),
        '\\' => out.write_str("\\\\"),
        '\n' => out.write_str("\\n"),
        '\r' => out.write_str("\\r"),
        '\t' => out.write_str("\\t"),
        _ => write!(out, "\\u{:04x}", u32::from(character)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_character_is_found_in_a_block_and_after_one() {
        for character in ('\0'..='\u{2100}').chain(['😀']) {
            for before in [0, 15, 16, 20] {
                let text = format!("{}{character}", "x".repeat(before));
                let quoted = Quoted(&text).to_string();
                assert_eq!(quoted[before + 1..].starts_with('\\'), needs_escape(character), "{quoted}");
                assert_eq!(serde_json::from_str::<String>(&quoted).unwrap(), text);
            }
        }
    }
}
