//! Keeps foreign text from acting on a terminal.

use std::fmt;

/// Text with its controls, those that part or reorder lines among them, written as JSON escapes. JSON stays JSON.
pub(crate) struct Harmless<'a>(pub(crate) &'a str);

impl fmt::Display for Harmless<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut written = 0;
        let unprintable = self.0.bytes().enumerate().filter(|(_, byte)| !matches!(byte, b' '..=b'~' | 0x80..0xC0));
        for (at, _) in unprintable {
            let Some(control) = self.0[at..].chars().next().filter(|&character| acts(character)) else { continue };
            write!(f, "{}\\u{:04x}", &self.0[written..at], u32::from(control))?;
            written = at + control.len_utf8();
        }
        f.write_str(&self.0[written..])
    }
}

fn acts(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Text as a harmless JSON string.
pub(crate) struct Quoted<'a>(pub(crate) &'a str);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0.bytes().all(|byte| matches!(byte, b' '..=b'~') && byte != b'"' && byte != b'\\') {
            return ["\"", self.0, "\""].into_iter().try_for_each(|part| f.write_str(part));
        }
        Harmless(&serde_json::to_string(self.0).map_err(|_| fmt::Error)?).fmt(f)
    }
}
