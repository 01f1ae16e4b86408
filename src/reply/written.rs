//! Finds the calls that a model has written in its content, where a server that knows its format would have taken them
//! out. What it finds depends only on the text, never on how that was split.

use std::ops::Range;

use serde_json::Map;

use crate::provider::{Brackets, with_root};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Marker {
    /// A call follows: an object with its name and arguments, or its name and then its arguments.
    Opens,
    Closes,
    EndsReasoning,
}

/// Hermes and Qwen, Mistral, Harmony and Llama come first. The formats of the others are recognised, but not read.
const MARKERS: [(&str, Marker); 24] = [
    ("<tool_call>", Marker::Opens),
    ("</tool_call>", Marker::Closes),
    ("[TOOL_CALLS]", Marker::Opens),
    ("<|channel|>commentary to=", Marker::Opens),
    ("<|channel|>analysis to=", Marker::Opens),
    ("to=functions.", Marker::Opens),
    ("<|python_tag|>", Marker::Opens),
    ("<function=", Marker::Opens),
    ("</function>", Marker::Closes),
    ("<tool_calls>", Marker::Opens),
    ("</tool_calls>", Marker::Closes),
    ("<function_call>", Marker::Opens),
    ("<function_calls>", Marker::Opens),
    ("<invoke name=", Marker::Opens),
    ("<TOOLCALL>", Marker::Opens),
    ("<|START_ACTION|>", Marker::Opens),
    ("functools[", Marker::Opens),
    ("</think>", Marker::EndsReasoning),
    ("<tool_use>", Marker::Opens),
    ("<|tool_call>", Marker::Opens),
    ("<|tool_call|>", Marker::Opens),
    ("<|tool_call_begin|>", Marker::Opens),
    ("<|tool_call_start|>", Marker::Opens),
    ("<\u{ff5c}tool\u{2581}call\u{2581}begin\u{ff5c}>", Marker::Opens),
];

/// The keys under which a call's object may hold the arguments.
pub(super) const ARGUMENT_KEYS: [&str; 4] = ["arguments", "parameters", "args", "input"];

/// How far after a marker the first brace may stand.
const MAX_HEADER: usize = 256;

/// What the text holds next. Each step but `Prose` may leave bytes behind that are no content.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Step {
    /// Content, up to the scanner's position.
    Prose,
    /// The same, and it shows that all before it was reasoning, whose opening tag was in the prompt.
    EndOfReasoning,
    Markup,
    /// A call begins, with its name and the first of its arguments.
    Call(Option<String>, Vec<u8>),
    Arguments(Range<usize>),
    /// A call that cannot be read stands here.
    Unreadable(Range<usize>),
    /// What may be more of the last call's arguments stands here.
    Leftovers(Range<usize>),
}

#[derive(Debug, Clone, Default)]
enum State {
    #[default]
    Prose,
    /// After a marker of this length, which is still ahead of the position.
    Header(usize),
    /// In the object that holds a call. Until the first brace inside it, the arguments may yet turn out to come last,
    /// and can then be streamed.
    Object { start: usize, brackets: Brackets, may_stream: bool },
    /// In the arguments, and perhaps in an object around them.
    Arguments { brackets: Brackets, outer: Option<Brackets> },
    /// In the rest of that object.
    Rest { start: usize, brackets: Brackets },
    /// After a call, where another may follow.
    Between,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Scanner {
    state: State,
    /// How much of the text has been gone over.
    pub(super) position: usize,
}

impl Scanner {
    /// The next step, unless that depends on text that is yet to come. `is_in_prose` holds for the position: a marker
    /// inside a value or reasoning is only text.
    pub(super) fn next(&mut self, text: &[u8], is_in_prose: bool, is_last: bool) -> Option<Step> {
        let (start, rest) = (self.position, text.get(self.position..)?);
        match &mut self.state {
            State::Object { start, .. } if rest.is_empty() && is_last => {
                let name = read_object(&text[*start..]).0;
                self.state = State::Prose;
                Some(Step::Call(name, b"{".to_vec()))
            }
            State::Between if rest.is_empty() && is_last && text.trim_ascii_end().ends_with(b",") => {
                self.state = State::Prose;
                Some(Step::Unreadable(start..start))
            }
            _ if rest.is_empty() => None,
            State::Prose => self.in_prose(rest, is_in_prose, is_last),
            &mut State::Header(length) => self.in_header(rest, length, is_last),
            State::Object { .. } => Some(self.in_object(text)),
            State::Arguments { brackets, outer } => {
                let end = brackets.find_end(rest);
                self.position += end.unwrap_or(rest.len());
                if end.is_some() {
                    self.state =
                        outer.take().map_or(State::Between, |brackets| State::Rest { start: self.position, brackets });
                }
                Some(Step::Arguments(start..self.position))
            }
            State::Rest { start, brackets } => {
                // A tag here shows that the object was never closed, and a brace that it holds more.
                let (start, stray) = (*start, rest.iter().position(|byte| b"<{".contains(byte)));
                let end = brackets.find_end(&rest[..stray.unwrap_or(rest.len())]);
                self.position += end.or(stray).unwrap_or(rest.len());
                if end.or(stray).is_none() {
                    return Some(Step::Markup);
                }
                self.state = State::Between;
                let members: Result<Map<_, _>, _> =
                    serde_json::from_slice(&[br#"{"id":0"#, &text[start..self.position]].concat());
                let is_harmless =
                    members.is_ok_and(|members| members.keys().all(|key| ["id", "type", "index"].contains(&&**key)));
                Some(if is_harmless { Step::Markup } else { Step::Leftovers(start..start) })
            }
            State::Between => {
                let filler = rest.iter().take_while(|byte| byte.is_ascii_whitespace() || b",;]".contains(byte)).count();
                self.position += filler;
                match rest.get(filler) {
                    Some(b'{') => self.begin_object(),
                    Some(b'"' | b'}') => {
                        self.state = State::Prose;
                        return Some(Step::Leftovers(self.position..self.position));
                    }
                    Some(_) => self.state = State::Prose,
                    None => {}
                }
                Some(Step::Markup)
            }
        }
    }

    fn in_prose(&mut self, rest: &[u8], is_in_prose: bool, is_last: bool) -> Option<Step> {
        match marker_at(rest).filter(|_| is_in_prose) {
            Some((length, _)) if length > rest.len() && !is_last => return None,
            Some((length, Marker::Opens)) if length <= rest.len() => self.state = State::Header(length),
            Some((length, Marker::Closes)) if length <= rest.len() => self.position += length,
            Some((length, Marker::EndsReasoning)) if length <= rest.len() => {
                self.position += length;
                return Some(Step::EndOfReasoning);
            }
            _ => {
                self.position += (1..rest.len()).find(|&at| marker_at(&rest[at..]).is_some()).unwrap_or(rest.len());
                return Some(Step::Prose);
            }
        }
        Some(Step::Markup)
    }

    fn in_header(&mut self, rest: &[u8], length: usize, is_last: bool) -> Option<Step> {
        let window = &rest[length..rest.len().min(length + MAX_HEADER)];
        let brace = memchr::memchr(b'{', window);
        if brace.is_none() && window.len() < MAX_HEADER && !is_last {
            return None;
        }
        let (header, start) = (&window[..brace.unwrap_or(window.len())], self.position + length);
        let words = header.trim_ascii();
        let is_in_name = |byte: &&u8| byte.is_ascii_alphanumeric() || b"_.-".contains(byte);
        let (name, after) = words.split_at(words.iter().take_while(is_in_name).count());
        let ends_header = ["[ARGS]", "<|message|>"].iter().any(|last| after.ends_with(last.as_bytes()));
        let is_named = !name.is_empty() && (ends_header || matches!(after.trim_ascii(), b"" | b">" | b"json"));
        (self.position, self.state) = (start + header.len(), State::Prose);
        match words {
            b"" | b"[" | b"```" | b"```json" if brace.is_some() => self.begin_object(),
            _ if is_named && brace.is_some() => {
                self.state = State::Arguments { brackets: Brackets::default(), outer: None };
                let name = String::from_utf8_lossy(name.strip_prefix(b"functions.").unwrap_or(name));
                return Some(Step::Call(Some(name.into_owned()), Vec::new()));
            }
            _ => {
                self.position = start;
                // A sentence that only mentions the marker goes on with a space or a stop, and then with a word.
                let goes_on = matches!(header, [b' ' | b'`' | b'.' | b',' | b'"' | b'\'' | b')', ..]);
                let is_mention = goes_on && rest[length - 1] != b'=' && !matches!(after, [b'<' | b'[' | b'(', ..]);
                return Some(if is_mention { Step::Prose } else { Step::Unreadable(start..start + header.len()) });
            }
        }
        Some(Step::Markup)
    }

    fn begin_object(&mut self) {
        self.state = State::Object { start: self.position, brackets: Brackets::default(), may_stream: true };
    }

    fn in_object(&mut self, text: &[u8]) -> Step {
        let State::Object { start, brackets, may_stream } = &mut self.state else { return Step::Markup };
        let (start, from) = (*start, self.position.max(*start + 1));
        let inner = memchr::memchr(b'{', &text[from..]).map(|at| from + at).filter(|_| *may_stream);
        let end = brackets.find_end(&text[self.position..inner.unwrap_or(text.len())]).map(|at| self.position + at);
        self.position = end.or(inner).unwrap_or(text.len());
        if let Some(end) = end {
            self.state = State::Between;
            return match read_object(&text[start..end]) {
                (name @ Some(_), Some(arguments)) => Step::Call(name, arguments),
                _ => Step::Unreadable(start..end),
            };
        }
        *may_stream &= inner.is_none();
        match inner.map(|inner| read_object(&text[start..=inner])) {
            Some((name @ Some(_), Some(arguments))) if arguments == b"{" => {
                self.state = State::Arguments { brackets: Brackets::default(), outer: Some(brackets.clone()) };
                Step::Call(name, Vec::new())
            }
            _ => Step::Markup,
        }
    }
}

/// The marker that `text` opens with, or is the start of, and its length.
#[inline]
fn marker_at(text: &[u8]) -> Option<(usize, Marker)> {
    if !matches!(text, [b'<' | b'[', ..] | [b't' | b'f'] | [b't', b'o', ..] | [b'f', b'u', ..]) {
        return None;
    }
    let fits = |marker: &[u8]| text.starts_with(marker) || marker.starts_with(text);
    MARKERS.iter().find(|(marker, _)| fits(marker.as_bytes())).map(|&(marker, kind)| (marker.len(), kind))
}

/// The name and the arguments in a call's object, which may be open. There are no arguments if they are in doubt.
fn read_object(text: &[u8]) -> (Option<String>, Option<Vec<u8>>) {
    with_root(text, |object, is_whole| {
        let mut given = object.pick(ARGUMENT_KEYS).into_iter().filter(|arguments| arguments.exists());
        let arguments = match (given.next(), given.next()) {
            (Some(string), None) if string.is_string() && is_whole => Some(string.bytes().into_owned()),
            (Some(value), None) if is_whole || value.is_object() && value.offset() + 1 == text.len() => {
                Some(value.spelling().to_vec())
            }
            (None, _) if is_whole && object.members().count() == 1 => Some(b"{}".to_vec()),
            _ => None,
        };
        (object.get("name").text().map(String::from), arguments)
    })
}
