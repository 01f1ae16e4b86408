//! The keys of a candidate, at any depth. Two values that share one may be two tries at the same answer.

use crate::tape::Tape;

/// Those on a tape, whose value may be open.
pub(super) fn keys_on(tape: &Tape) -> Vec<String> {
    let (mut keys, mut values) = (Vec::new(), Vec::from_iter(tape.root()));
    while let Some(value) = values.pop() {
        keys.extend(value.members().map(|(key, _)| key.to_owned()));
        values.extend(value.members().map(|(_, member)| member).chain(value.items()));
    }
    keys.extend(tape.open_key(tape.depth()).map(str::to_owned));
    keys
}

/// Those in the text of a value that are not on its tape. Quotes may not pair up there, so a key is whatever
/// a colon follows, be it a full-width one.
#[derive(Debug, Clone, Default)]
pub(super) struct KeyScanner(Option<Box<Scanned>>);

#[derive(Debug, Clone, Default)]
struct Scanned {
    since_colon: Vec<u8>,
    keys: Vec<String>,
}

impl KeyScanner {
    pub(super) fn keys(&self) -> &[String] {
        self.0.as_ref().map_or(&[], |scanned| &scanned.keys)
    }

    #[inline]
    pub(super) fn clear(&mut self) {
        if let Some(scanned) = &mut self.0 {
            scanned.since_colon.clear();
            scanned.keys.clear();
        }
    }

    pub(super) fn push(&mut self, bytes: &[u8]) {
        let Scanned { since_colon, keys } = &mut **self.0.get_or_insert_default();
        for &byte in bytes {
            since_colon.push(byte);
            if let [before @ .., b':'] | [before @ .., 0xEF, 0xBC, 0x9A] = &since_colon[..] {
                keys.push(last_key(String::from_utf8_lossy(before).trim_end()));
                since_colon.clear();
            }
        }
    }
}

fn last_key(text: &str) -> String {
    if let Some((_, key)) = text.strip_suffix('"').and_then(|text| text.rsplit_once('"'))
        && let Ok(key) = serde_json::from_str(&format!("\"{key}\""))
    {
        return key;
    }
    let word = text.rsplit(['{', ',', '，', '\n']).next().unwrap_or(text);
    let inside = word.trim_end_matches(is_quote);
    // A key in quotes begins at the quote before, and a bare one at its first letter.
    let key = if inside.len() < word.len() { inside.rsplit(is_quote).next() } else { None };
    key.unwrap_or(inside).trim().to_owned()
}

/// Also the backslash of a quote that is escaped.
fn is_quote(character: char) -> bool {
    "\"'\\“”‘’«»「」".contains(character)
}
