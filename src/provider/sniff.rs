//! Tells a provider's body from a model's own text, for input that may be either.

use super::decoder::is_reply;
use super::dialects::{envelope, errors, specs};
use super::framing;
use super::json::{self, Fault, Json, Node, Token};
use crate::Limits;

/// What the opening of the input shows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Signature {
    /// Nothing of a provider.
    None,
    /// A JSON object of no known shape. Unless that is final, more of it may yet show a provider's.
    Json { is_final: bool },
    /// A provider's framing, or something else that no model wrote.
    Framing,
    /// JSON in the shape of a provider's reply.
    Reply,
    /// JSON with a provider's `error`.
    Error,
    /// JSON with little but a `message` or a `detail`, as some providers' errors have.
    Message,
}

/// An object that has no key of a provider's in so many bytes is not waited for.
const PATIENCE: usize = 64 << 10;

/// Holds the input back until it has shown what it is.
#[derive(Debug, Clone)]
pub(crate) struct Sniffer {
    held: Vec<u8>,
    /// Whether to give up on JSON at its first foreign key, rather than wait for its end.
    is_hasty: bool,
    /// How much must be held for another look. It grows geometrically, which keeps the work linear.
    next_look: usize,
    max_held: usize,
    max_depth: usize,
}

impl Sniffer {
    pub(crate) fn new(is_hasty: bool, limits: &Limits) -> Self {
        let (max_held, max_depth) = (limits.event.min(i32::MAX as usize), super::events::max_depth(limits));
        Self { held: Vec::new(), is_hasty, next_look: 0, max_held, max_depth }
    }

    pub(crate) fn push(&mut self, input: &[u8]) -> Option<Signature> {
        self.held.extend_from_slice(input);
        if self.held.len() >= self.max_held {
            return Some(self.finish());
        }
        let has_run_out_of_patience = (self.held.len() - input.len()..self.held.len()).contains(&(2 * PATIENCE));
        if self.held.len() < self.next_look && !has_run_out_of_patience {
            return None;
        }
        self.next_look = match self.held.len() {
            ..1024 => 0,
            held @ ..65_536 => held + held / 2,
            held => held.saturating_mul(4),
        };
        self.look(false)
    }

    pub(crate) fn finish(&self) -> Signature {
        self.look(true).unwrap_or(Signature::None)
    }

    pub(crate) fn take_held(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.held)
    }

    /// The JSON that a signature rests on, and the keys of its first object.
    pub(crate) fn opening(&self) -> (&[u8], Vec<String>) {
        let text = &self.held[framing::filler_length(&self.held)..];
        let start = memchr::memchr(b'{', text).unwrap_or_default();
        let (object, mut tokens) = (&text[start..text.len().min(start + PATIENCE)], Vec::new());
        _ = json::index(object, self.max_depth, &mut tokens);
        let json = Json { text: object, tokens: &tokens };
        let keys = json.root().members().filter_map(|(key, _)| key.text()).map(String::from).collect();
        let length = if json.root().is_open() { object.len() } else { json.root().spelling().len() };
        (&text[..start + length], keys)
    }

    fn look(&self, is_last: bool) -> Option<Signature> {
        let held = &self.held[..self.held.len().min(self.max_held)];
        let text = &held[framing::filler_length(held)..];
        match text {
            // UTF-16.
            [b'{' | b'[', 0, ..] => Some(Signature::Framing),
            [] | [b'{' | b'['] => None,
            [b'{', ..] => self.look_at_object(text, is_last),
            [b'[', items @ ..] => match items.trim_ascii_start() {
                [] => None,
                item @ [b'{', ..] => match self.look_at_object(item, is_last)? {
                    Signature::Message => Some(Signature::Json { is_final: true }),
                    signature => Some(signature),
                },
                _ => Some(Signature::None),
            },
            [0x1f, 0x8b, ..] => Some(Signature::Framing),
            // No Bedrock frame has 16 MiB of headers, so its first bytes hold a zero, as those of UTF-16 do.
            _ if text.iter().take(6).any(|&byte| byte == 0) => Some(Signature::Framing),
            _ if text.len() < 6 && !is_last => None,
            _ => look_at_lines(text, is_last),
        }
    }

    fn look_at_object(&self, text: &[u8], is_last: bool) -> Option<Signature> {
        let mut tokens: Vec<Token> = Vec::new();
        if let Some(text) = text.get(..PATIENCE) {
            let is_long = json::index(text, self.max_depth, &mut tokens) == Err(Fault::Open);
            let json = Json { text, tokens: &tokens };
            if is_long && !json.root().members().any(|(key, _)| is_providers_key(key)) && !is_reply(json.root()) {
                return Some(Signature::Json { is_final: true });
            }
        }
        // The index ends with the first object, whatever follows.
        let is_cut = json::index(text, self.max_depth, &mut tokens) == Err(Fault::Open);
        let json = Json { text, tokens: &tokens };
        let object = json.root();
        let (has_foreign_key, is_reply) = (!object.members().all(|(key, _)| is_providers_key(key)), is_reply(object));
        if is_cut && !is_last {
            return (self.is_hasty && has_foreign_key && !is_reply).then_some(Signature::Json { is_final: false });
        }
        let is_nested_error = object.get("error").get("message").is_string();
        Some(if is_reply {
            Signature::Reply
        } else if errors::is_error(object) && (is_nested_error || !has_foreign_key) {
            Signature::Error
        } else if errors::is_bare_message(object) && !has_foreign_key && !object.is_open() {
            Signature::Message
        } else if is_cut || !object.is_open() {
            Signature::Json { is_final: true }
        } else {
            Signature::None
        })
    }
}

fn is_providers_key(key: Node<'_>) -> bool {
    let lists = specs().map(|spec| spec.body_keys).chain([errors::KEYS, envelope::KEYS]);
    lists.flat_map(|keys| keys.split(' ')).any(|known| key.is(known))
}

/// Looks for a stream, a page or a header block in text that does not open with JSON.
fn look_at_lines(text: &[u8], is_last: bool) -> Option<Signature> {
    const FRAMINGS: [&str; 8] =
        ["data:", "event:", "error: {", "error:{", "HTTP/1.", "HTTP/2 ", "HTTP/3 ", "<!doctype html"];
    const PAGES: [&str; 3] = ["<html", "<!DOCTYPE html", "<!DOCTYPE HTML"];
    const PREAMBLES: [&str; 3] = [":", "id:", "retry:"];

    let mut is_stream = false;
    for line in text.split_inclusive(|byte| b"\r\n".contains(byte)) {
        let opens = |opening: &&str| line.starts_with(opening.as_bytes());
        let may_open = |opening: &&str| opening.as_bytes().starts_with(line);
        if FRAMINGS.iter().chain(&PAGES).any(opens) || is_stream && line.starts_with(b"{") {
            return Some(Signature::Framing);
        } else if line.trim_ascii().is_empty() {
            is_stream |= text.starts_with(b": ");
        } else if FRAMINGS.iter().chain(&PAGES).chain(&PREAMBLES).any(may_open) {
            break;
        } else if !PREAMBLES.iter().any(opens) && !may_be_field(line) {
            return Some(Signature::None);
        }
    }
    is_last.then_some(if is_stream { Signature::Framing } else { Signature::None })
}

/// Whether a line, or the start of one, may be a field that readers of a stream ignore, such as `x-trace: 7`.
fn may_be_field(line: &[u8]) -> bool {
    let name = line.iter().take_while(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(byte)).count();
    let is_plain = line.len() <= 256 && !line.iter().any(|byte| b"{[<".contains(byte));
    name > 0 && line.get(name).is_none_or(|&byte| byte == b':') && is_plain
}
