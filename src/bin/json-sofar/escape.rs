//! Keeps foreign text from acting on a terminal.

use std::fmt;

/// Text with its controls, those that reorder a line among them, written as JSON escapes. JSON stays JSON.
pub(crate) struct Harmless<'a>(pub(crate) &'a str);

impl fmt::Display for Harmless<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_bidi =
            |c| matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        let mut written = 0;
        for (at, control) in self.0.char_indices().filter(|&(_, c)| c.is_control() || is_bidi(c)) {
            write!(f, "{}\\u{:04x}", &self.0[written..at], u32::from(control))?;
            written = at + control.len_utf8();
        }
        f.write_str(&self.0[written..])
    }
}

/// Text as a harmless JSON string.
pub(crate) struct Quoted<'a>(pub(crate) &'a str);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Harmless(&serde_json::to_string(self.0).map_err(|_| fmt::Error)?).fmt(f)
    }
}
