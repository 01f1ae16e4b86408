//! One tool call, and when its arguments can be parsed.

use std::sync::LazyLock;

use serde_json::json;

use super::asked::Asked;
use super::text::{Listener, Part, Text};
use crate::{Decision, Error, NoteKind, Parser, ParserOptions, Rule, Schema};

/// No more bytes than this are taken for empty arguments, white space included.
const MAX_EMPTY: usize = 64;

/// The schema of a tool that has none.
static OBJECT: LazyLock<Schema> =
    LazyLock::new(|| Schema::new(&json!({"type": "object"})).unwrap_or_else(|_| Schema::any()));

/// A tool call while it arrives.
#[derive(Debug, Clone)]
pub struct Call {
    pub(super) position: usize,
    pub(super) id: Option<String>,
    pub(super) name: Option<String>,
    pub(super) namespace: Option<String>,
    pub(super) arguments: Text,
    rules: Vec<(CallRule, Rule)>,
    /// Where the arguments begin, which is after any `{}` that a server sent as a placeholder.
    start: usize,
    /// The arguments may yet turn out to be empty, or a placeholder.
    is_opening: bool,
    reads_placeholders: bool,
    /// The arguments end in brackets that the provider wrote.
    is_closed_by_provider: bool,
    /// Its id and name came again after its whole arguments, so more text is another call.
    pub(super) is_announced_again: bool,
    /// It was written in the content.
    pub(super) is_written: bool,
    is_withdrawn: bool,
}

/// A rule on a tool's calls, from [`Reply::call_rule`](crate::Reply::call_rule).
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct CallRule(pub(super) usize);

/// How the reply ended, as far as a call is concerned.
#[derive(Debug, Clone, Copy)]
pub(super) struct CallEnding {
    pub(super) is_normal: bool,
    pub(super) stopped_for_length: bool,
    /// The finish reason says that the model was stopped, for length or otherwise.
    pub(super) was_stopped: bool,
    pub(super) used_up_limit: bool,
}

impl Call {
    /// Its id, if the provider gives one.
    pub fn id(&self) -> Option<&str> {
        self.id.as_deref()
    }

    /// The tool's name, once it has come.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// The namespace or the toolset that the tool is in, where the provider has those.
    pub fn namespace(&self) -> Option<&str> {
        self.namespace.as_deref()
    }

    /// The parser of the arguments: their view, their completion, their notes.
    pub fn parser(&self) -> &Parser {
        self.arguments.parser()
    }

    /// Where a rule stands on this call; `None` if it is a rule for another tool.
    pub fn decision(&self, rule: CallRule) -> Option<Decision> {
        self.rules.iter().find(|(known, _)| *known == rule).map(|&(_, rule)| self.parser().decision(rule))
    }

    /// Whether it no longer counts: it repeats another call, or the provider took it back. It has had an
    /// [`Event::Restart`](crate::Event::Restart), and is not in the [`Report`](crate::Report).
    pub fn is_withdrawn(&self) -> bool {
        self.is_withdrawn
    }

    pub(super) fn new(position: usize, options: ParserOptions) -> Self {
        Self {
            position,
            id: None,
            name: None,
            namespace: None,
            arguments: Text::new(options.build(&OBJECT)),
            rules: Vec::new(),
            start: 0,
            is_opening: true,
            reads_placeholders: !options.mode.strict,
            is_closed_by_provider: false,
            is_announced_again: false,
            is_written: false,
            is_withdrawn: false,
        }
    }

    /// Gives it a new parser, with its tool's schema and rules.
    pub(super) fn equip(&mut self, asked: &Asked, rules: &[(Option<String>, Schema)], options: ParserOptions) {
        let name = self.name.as_deref();
        let schema = name.map_or(Ok(None), |name| asked.tool_schema(self.namespace.as_deref(), name, &options.limits));
        let mut parser = options.build(schema.clone().ok().flatten().unwrap_or(&OBJECT));
        let rules = rules.iter().enumerate().filter(|(_, (tool, _))| tool.is_none() || tool.as_deref() == name);
        self.rules = rules.map(|(number, (_, schema))| (CallRule(number), parser.rule(schema))).collect();
        self.arguments.restart(parser);
        (self.arguments.fault, self.start, self.is_opening) = (schema.err(), 0, true);
    }

    pub(super) fn split(&mut self) -> (&mut Text, Part<'_>) {
        (
            &mut self.arguments,
            Part::Call { position: self.position, id: self.id.as_deref(), name: self.name.as_deref() },
        )
    }

    /// The text of the arguments, without a placeholder.
    pub(super) fn text(&self) -> &[u8] {
        self.arguments.bytes().get(self.start..).unwrap_or_default()
    }

    /// Goes on with the last `length` bytes of the arguments, which are new.
    #[inline(always)]
    pub(super) fn read(&mut self, length: usize, is_parsed: bool, listener: &mut Listener<'_>) -> Result<(), Error> {
        self.is_closed_by_provider = is_parsed;
        if self.is_opening && !self.read_opening(listener) {
            return Ok(());
        }
        let (arguments, part) = self.split();
        let new = arguments.bytes().len() - length;
        arguments.parse(if is_parsed { closers_length(&arguments.bytes()[new..]) } else { 0 }, part, listener)
    }

    /// Tells whether the text so far can be parsed. The name brings the schema, `null` stands for `{}`, and `{}` may be
    /// only a placeholder.
    #[inline(never)]
    fn read_opening(&mut self, listener: &mut Listener<'_>) -> bool {
        while self.name.is_some() {
            let window = &self.text()[..self.text().len().min(MAX_EMPTY)];
            let (text, may_grow) = (window.trim_ascii_start(), window.len() < MAX_EMPTY);
            match after_empty_object(text) {
                Some(rest @ [b'{', ..]) if self.reads_placeholders => self.start += window.len() - rest.len(),
                Some([]) if may_grow => return false,
                None if may_grow && b"null".starts_with(text.trim_ascii_end()) => return false,
                _ => {
                    self.is_opening = may_grow && text.trim_ascii_end() == b"{";
                    return true;
                }
            }
            let (start, (arguments, part)) = (self.start, self.split());
            arguments.start_over(part, listener);
            arguments.skip_to(start);
            arguments.note(NoteKind::Placeholder, part, listener);
        }
        false
    }

    /// The text of the arguments, without what the provider may have added to close them.
    pub(super) fn without_closers(&self) -> &[u8] {
        let text = self.text();
        &text[..text.len() - if self.is_closed_by_provider { closers_length(text) } else { 0 }]
    }

    pub(super) fn is_empty_object(&self) -> bool {
        after_empty_object(self.text().trim_ascii_start()).is_some_and(<[u8]>::is_empty)
    }

    pub(super) fn looks_whole(&self) -> bool {
        let is_finished = self.parser().view().is_some_and(|view| view.is_finished());
        is_finished || self.is_closed_by_provider || self.is_empty_object() || self.text() == b"null"
    }

    /// Parses the closing brackets, now that the call is known not to have been cut.
    pub(super) fn release(&mut self, listener: &mut Listener<'_>) -> Result<(), Error> {
        if !self.is_closed_by_provider || self.is_opening || self.is_withdrawn {
            return Ok(());
        }
        let (arguments, part) = self.split();
        arguments.parse(0, part, listener)
    }

    pub(super) fn withdraw(&mut self, listener: &mut Listener<'_>) {
        self.is_withdrawn = true;
        let (arguments, part) = self.split();
        arguments.start_over(part, listener);
    }

    /// Ends the arguments. Errors stay with their parser.
    pub(super) fn end(&mut self, ending: CallEnding, is_last: bool, listener: &mut Listener<'_>) {
        let is_normal = ending.is_normal && !self.arguments.is_unfinished;
        // No arguments at the very limit are far more often cut ones than those of a tool that takes none.
        let means_none = is_normal && !(is_last && ending.used_up_limit);
        let is_closed_by_provider = self.is_closed_by_provider && is_last;
        // A provider closes the object itself wherever the model stopped.
        self.arguments.is_unfinished |= is_closed_by_provider && ending.was_stopped;
        let stand_in: Option<&[u8]> = match self.text().trim_ascii() {
            b"" | b"null" => Some(if means_none { b"{}" } else { b"{" }),
            _ if !self.is_empty_object() => None,
            _ => (self.arguments.is_unfinished || is_last && !means_none && (is_normal || !is_closed_by_provider))
                .then_some(b"{"),
        };
        let (arguments, part) = self.split();
        _ = match stand_in {
            Some(text) => {
                arguments.start_over(part, listener);
                arguments.supply(text, part, listener)
            }
            None if is_closed_by_provider && ending.stopped_for_length => {
                arguments.parse(closers_length(arguments.bytes()), part, listener)
            }
            None => arguments.parse(0, part, listener),
        };
        arguments.end(is_normal, part, listener);
        if self.is_written {
            let (arguments, part) = self.split();
            arguments.note(NoteKind::TextCall, part, listener);
        }
    }
}

/// What follows the `{}` that opens `text`.
fn after_empty_object(text: &[u8]) -> Option<&[u8]> {
    Some(text.strip_prefix(b"{")?.trim_ascii_start().strip_prefix(b"}")?.trim_ascii_start())
}

/// The length of all that a provider may have added to close cut JSON: brackets, and the quote before them.
fn closers_length(text: &[u8]) -> usize {
    let brackets = text.iter().rev().take_while(|byte| b"}]".contains(byte) || byte.is_ascii_whitespace()).count();
    brackets + usize::from(text[..text.len() - brackets].ends_with(b"\""))
}
