//! Turns Vertex's `partialArgs`, which are values addressed by JSON path, back into JSON text as they arrive.

use crate::provider::delta::Channel;
use crate::provider::emitter::Emitter;
use crate::provider::json::{Node, Shape};
use crate::provider::unreadable;

#[derive(Debug, Clone, PartialEq, Eq)]
enum Segment {
    Key(String),
    Index(u64),
}

/// Writes what follows the opening brace. Values come in the order in which the model wrote them.
#[derive(Debug, Clone, Default)]
pub(super) struct PathWriter {
    /// The path of the value last written. All containers on it are open.
    path: Vec<Segment>,
    is_in_string: bool,
}

impl PathWriter {
    pub(super) fn write(&mut self, piece: Node<'_>, call: Option<u64>, out: &mut Emitter<'_>) {
        let [path, string, number, boolean, will_continue] =
            piece.pick_either_case(["jsonPath", "stringValue", "numberValue", "boolValue", "willContinue"]);
        let spelled_path = path.text().unwrap_or_default();
        let Some(path) = parse_path(&spelled_path) else {
            return out.fail(unreadable::quoting("a call's JSON path cannot be read", spelled_path.as_bytes()));
        };
        let is_null = piece.members().any(|(key, _)| key.is("nullValue")) || piece.get("null_value").exists();
        let mut text = Vec::new();
        if !(self.is_in_string && path == self.path) {
            if !(string.exists() || number.exists() || boolean.exists() || is_null) {
                return;
            }
            if self.move_to(path, &mut text).is_none() {
                return out.fail(unreadable::quoting("a call's JSON path is out of order", spelled_path.as_bytes()));
            }
            self.is_in_string = string.is_string();
            text.extend_from_slice(match string.or(number).or(boolean) {
                value if value.is_string() && self.is_in_string => b"\"",
                value if value.exists() => value.spelling(),
                _ => b"null",
            });
        }
        if self.is_in_string {
            // The escapes of the event's string serve as those of the arguments' string.
            text.extend_from_slice(if string.is_string() { string.spelling() } else { b"" });
            if !will_continue.is_true() {
                self.close_string(&mut text);
            }
        }
        out.bytes(Channel::Arguments(call), &text);
    }

    /// Writes the members of an `args` object that came in the midst of a streamed call.
    pub(super) fn write_members(&mut self, object: Node<'_>, call: Option<u64>, out: &mut Emitter<'_>) {
        for (key, value) in object.members() {
            let mut text = Vec::new();
            self.move_to(vec![Segment::Key(key.text().unwrap_or_default().into_owned())], &mut text);
            let quote: &[u8] = if value.shape() == Shape::String { b"\"" } else { b"" };
            out.bytes(Channel::Arguments(call), &[&text, quote, value.spelling(), quote].concat());
        }
    }

    pub(super) fn close(&mut self, call: Option<u64>, out: &mut Emitter<'_>) {
        let mut text = Vec::new();
        self.close_down_to(1, &mut text);
        text.push(b'}');
        out.bytes(Channel::ParsedArguments(call), &text);
    }

    fn close_string(&mut self, text: &mut Vec<u8>) {
        if std::mem::take(&mut self.is_in_string) {
            text.push(b'"');
        }
    }

    /// Closes all but the outermost `depth` containers.
    fn close_down_to(&mut self, depth: usize, text: &mut Vec<u8>) {
        self.close_string(text);
        let inner = self.path.iter().skip(depth).rev();
        text.extend(inner.map(|segment| if matches!(segment, Segment::Key(_)) { b'}' } else { b']' }));
    }

    /// Writes all that stands between the last value and the one at `path`, unless JSON text cannot get there.
    fn move_to(&mut self, path: Vec<Segment>, text: &mut Vec<u8>) -> Option<()> {
        let shared = self.path.iter().zip(&path).take_while(|(old, new)| old == new).count().min(path.len() - 1);
        match (self.path.get(shared), &path[shared]) {
            (Some(Segment::Key(_)), Segment::Key(_)) => {}
            (None, Segment::Key(_)) if shared == 0 => {}
            (Some(Segment::Index(old)), Segment::Index(new)) if old.checked_add(1) == Some(*new) => {}
            _ => return None,
        }
        self.close_down_to(shared + 1, text);
        if !self.path.is_empty() {
            text.push(b',');
        }
        for (depth, segment) in path.iter().enumerate().skip(shared) {
            match segment {
                Segment::Key(key) => {
                    text.extend((depth > shared).then_some(b'{'));
                    serde_json::to_writer(&mut *text, key).ok()?;
                    text.push(b':');
                }
                Segment::Index(_) if depth == shared => {}
                Segment::Index(0) => text.push(b'['),
                Segment::Index(_) => return None,
            }
        }
        self.path = path;
        Some(())
    }
}

/// Reads a path to one value, such as `$.items[0]['unit price']`.
fn parse_path(path: &str) -> Option<Vec<Segment>> {
    let (mut rest, mut segments) = (path.strip_prefix('$')?, Vec::new());
    while !rest.is_empty() {
        let segment;
        (segment, rest) = if let Some(name) = rest.strip_prefix('.') {
            let (key, rest) = name.split_at(name.find(['.', '[']).unwrap_or(name.len()));
            (Segment::Key(key.to_owned()), rest)
        } else if rest.starts_with("['") || rest.starts_with("[\"") {
            quoted_key(&rest[1..])?
        } else {
            let (digits, rest) = rest.strip_prefix('[')?.split_once(']')?;
            (Segment::Index(digits.parse().ok()?), rest)
        };
        segments.push(segment);
    }
    (!segments.is_empty()).then_some(segments)
}

/// The key in quotes that opens `text`, and what follows its closing bracket.
fn quoted_key(text: &str) -> Option<(Segment, &str)> {
    let mut characters = text.chars();
    let (quote, mut json) = (characters.next()?, String::from('"'));
    loop {
        match characters.next()? {
            character if character == quote => break,
            '"' => json.push_str("\\\""),
            '\\' => match characters.next()? {
                '\'' => json.push('\''),
                letter => json.extend(['\\', letter]),
            },
            character => json.push(character),
        }
    }
    json.push('"');
    Some((Segment::Key(serde_json::from_str(&json).ok()?), characters.as_str().strip_prefix(']')?))
}
