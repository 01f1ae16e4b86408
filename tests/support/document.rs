//! Spells a value as a model might, and remembers where each part lies.

use std::ops::Range;

use fastrand::Rng;
use serde_json::Value;

use super::values::token;

#[derive(Debug)]
pub struct Document<'a> {
    pub text: String,
    pub root: Part<'a>,
}

#[derive(Debug)]
pub struct Part<'a> {
    pub value: &'a Value,
    pub span: Range<usize>,
    /// By JSON Pointer token, in the order written.
    pub children: Vec<(String, Part<'a>)>,
}

impl<'a> Document<'a> {
    /// RFC 8259 text. Key order, spacing and escaping follow from `seed`.
    pub fn strict(value: &'a Value, seed: u64) -> Self {
        Self::spell(value, seed, false)
    }

    /// Text with slips that have a single reading.
    pub fn sloppy(value: &'a Value, seed: u64) -> Self {
        Self::spell(value, seed, true)
    }

    fn spell(value: &'a Value, seed: u64, sloppy: bool) -> Self {
        let mut rng = Rng::with_seed(seed);
        let gap = ["", " ", "\r\n\t  "][rng.usize(..3)];
        let mut speller = Speller { text: String::new(), gap, ascii: rng.bool(), sloppy, rng };
        let root = speller.value(value);
        Self { text: speller.text, root }
    }

    /// Other whole documents that begin with the first `cut` bytes of this one, and repeat no key.
    pub fn continuations(&self, cut: usize) -> Vec<Value> {
        #[rustfmt::skip]
        const ENDINGS: [&str; 20] = [
            "", "\"", "b\"", "zzzzzzzzz\"", "0", "7", ".5", "e3", "e-9", "null", "\"a\"", "[]", "{}",
            ":null", "zq\":1", "\"zq\":1", ",\"zq\":1", ",null", "\",\"zq\":[]", "\",1",
        ];
        let mut closers = Vec::new();
        let mut open = Some(&self.root).filter(|root| root.is_open(cut));
        while let Some(part) = open {
            closers.extend(part.value.is_object().then_some(b'}').or(part.value.is_array().then_some(b']')));
            open = part.open_child(cut).map(|(_, child)| child);
        }
        closers.reverse();
        let texts = ENDINGS.iter().map(|ending| [&self.text.as_bytes()[..cut], ending.as_bytes(), &closers].concat());
        texts.filter_map(|text| serde_json::from_slice(&text).ok()).collect()
    }
}

impl<'a> Part<'a> {
    pub fn child(&self, token: &str) -> Option<&Part<'a>> {
        self.children.iter().find(|(name, _)| name == token).map(|(_, part)| part)
    }

    pub fn find(&self, pointer: &str) -> Option<&Part<'a>> {
        pointer.split('/').skip(1).try_fold(self, |part, token| part.child(token))
    }

    pub fn open_child(&self, cut: usize) -> Option<&(String, Part<'a>)> {
        self.children.iter().find(|(_, child)| child.is_open(cut))
    }

    /// A number or a literal is sure to be finished only at the byte after it.
    pub fn is_finished(&self, cut: usize) -> bool {
        let closes_itself = self.value.is_string() || self.value.is_array() || self.value.is_object();
        self.span.end < cut || (self.span.end == cut && closes_itself)
    }

    pub fn is_open(&self, cut: usize) -> bool {
        self.span.start < cut && !self.is_finished(cut)
    }

    pub fn holds_finished(&self, cut: usize) -> bool {
        self.is_finished(cut) || self.children.iter().any(|(_, child)| child.holds_finished(cut))
    }
}

struct Speller {
    text: String,
    rng: Rng,
    gap: &'static str,
    ascii: bool,
    sloppy: bool,
}

impl Speller {
    fn value<'a>(&mut self, value: &'a Value) -> Part<'a> {
        let start = self.text.len();
        let mut children = Vec::new();
        match value {
            Value::Object(members) => {
                let mut members: Vec<_> = members.iter().collect();
                self.rng.shuffle(&mut members);
                self.text.push('{');
                for (key, child) in members {
                    self.separate(children.len());
                    self.key(key);
                    children.push((token(key), self.value(child)));
                }
                self.close(children.len(), '}');
            }
            Value::Array(items) => {
                self.text.push('[');
                for (index, child) in items.iter().enumerate() {
                    self.separate(index);
                    children.push((index.to_string(), self.value(child)));
                }
                self.close(items.len(), ']');
            }
            Value::String(text) => self.string(text),
            Value::Null if self.slips() => self.text.push_str("None"),
            Value::Bool(truth) if self.slips() => self.text.push_str(if *truth { "True" } else { "False" }),
            _ => self.text.push_str(&value.to_string()),
        }
        Part { value, span: start..self.text.len(), children }
    }

    fn slips(&mut self) -> bool {
        self.sloppy && self.rng.u8(..4) == 0
    }

    fn separate(&mut self, index: usize) {
        if index > 0 {
            self.text.push(',');
        }
        self.text.push_str(self.gap);
        if self.slips() {
            self.text.push_str([" // a \"remark\" }\n", " /* [é] * / */ ", " # it's\n"][self.rng.usize(..3)]);
        }
    }

    fn close(&mut self, count: usize, closer: char) {
        if count > 0 && self.slips() {
            self.separate(count);
        } else if self.rng.bool() {
            self.text.push_str(self.gap);
        }
        self.text.push(closer);
    }

    fn key(&mut self, key: &str) {
        if !key.is_empty() && key.bytes().all(|byte| byte.is_ascii_alphabetic()) && self.slips() {
            self.text.push_str(key);
        } else {
            self.string(key);
        }
        self.text.push_str(if self.gap.is_empty() { ":" } else { ": " });
    }

    fn string(&mut self, text: &str) {
        let quote = if !text.contains('\'') && self.slips() { '\'' } else { '"' };
        self.text.push(quote);
        for character in text.chars() {
            if matches!(character, '\n' | '\t') && self.slips() {
                self.text.push(character);
            } else if self.ascii && (!character.is_ascii() || self.rng.u8(..16) == 0) {
                self.text.extend(character.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")));
            } else {
                let quoted = Value::from(character.to_string()).to_string();
                self.text.push_str(&quoted[1..quoted.len() - 1]);
            }
        }
        self.text.push(quote);
    }
}
