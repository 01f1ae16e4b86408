//! The tool calls of a reply: which call a piece belongs to, and when its arguments can be parsed.

use std::collections::BTreeMap;

use super::asked::Asked;
use super::text::{Listener, Part, Text};
use crate::{Decision, Error, ErrorKind, Parser, ParserOptions, Rule, Schema};

/// A tool call while it arrives.
#[derive(Debug, Clone)]
pub struct Call {
    position: usize,
    id: Option<String>,
    name: Option<String>,
    pub(super) arguments: Text,
    /// The tool's schema does not compile, so the arguments cannot be checked.
    pub(super) schema_error: Option<Error>,
    rules: Vec<(CallRule, Rule)>,
    /// The arguments end in brackets that the provider wrote.
    is_closed_by_provider: bool,
}

/// A rule on a tool's calls, from [`Reply::call_rule`](super::Reply::call_rule).
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct CallRule(usize);

impl Call {
    /// Its id, if the provider gives one.
    pub fn id(&self) -> Option<&str> {
        self.id.as_deref()
    }

    /// The tool's name, once it has come.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// The parser of the arguments: their view, their completion, their notes.
    pub fn parser(&self) -> &Parser {
        self.arguments.parser()
    }

    /// Where a rule stands on this call; `None` if it is a rule for another tool.
    pub fn decision(&self, rule: CallRule) -> Option<Decision> {
        self.rules.iter().find(|(known, _)| *known == rule).map(|&(_, rule)| self.parser().decision(rule))
    }

    fn split(&mut self) -> (&mut Text, Part<'_>) {
        (
            &mut self.arguments,
            Part::Call { position: self.position, id: self.id.as_deref(), name: self.name.as_deref() },
        )
    }

    /// Goes on with the last `length` bytes of the arguments, which are new.
    #[inline(always)]
    fn read(&mut self, length: usize, is_parsed: bool, listener: &mut Listener<'_>) -> Result<(), Error> {
        self.is_closed_by_provider = is_parsed;
        // The name brings the schema, and `null` stands for `{}`: neither can be parsed before it is known.
        if self.arguments.is_unparsed() && (self.name.is_none() || self.may_be_null()) {
            return Ok(());
        }
        let (arguments, part) = self.split();
        arguments.parse(
            if is_parsed { closers_length(&arguments.bytes()[arguments.bytes().len() - length..]) } else { 0 },
            part,
            listener,
        )
    }

    fn may_be_null(&self) -> bool {
        let text = self.arguments.bytes();
        text.len() < 16 && b"null".starts_with(text.trim_ascii())
    }

    /// Whether the model gave no arguments, in any of the ways to say so other than `{}`.
    pub(super) fn is_empty(&self) -> bool {
        matches!(self.arguments.bytes().trim_ascii(), b"" | b"null")
    }

    fn looks_whole(&self) -> bool {
        let is_finished = self.parser().view().is_some_and(|view| view.is_finished());
        is_finished || self.is_closed_by_provider || matches!(self.arguments.bytes(), b"{}" | b"null")
    }

    /// Parses the closing brackets, now that the call is known not to have been cut.
    fn release(&mut self, listener: &mut Listener<'_>) -> Result<(), Error> {
        if !self.is_closed_by_provider || self.arguments.is_unparsed() {
            return Ok(());
        }
        let (arguments, part) = self.split();
        arguments.parse(0, part, listener)
    }
}

/// The length of all that a provider may have added to close cut JSON: brackets, and the quote before them.
fn closers_length(text: &[u8]) -> usize {
    let brackets = text.iter().rev().take_while(|byte| b"}]".contains(byte) || byte.is_ascii_whitespace()).count();
    brackets + usize::from(text[..text.len() - brackets].ends_with(b"\""))
}

/// How the reply ended, as far as a call is concerned.
#[derive(Debug, Clone, Copy)]
pub(super) struct CallEnding {
    pub(super) is_normal: bool,
    pub(super) stopped_for_length: bool,
    pub(super) used_up_limit: bool,
}

#[derive(Debug, Clone)]
pub(super) struct Calls {
    calls: Vec<Call>,
    by_id: BTreeMap<String, usize>,
    by_index: BTreeMap<u64, usize>,
    /// The call that the last piece went to, and the index that it came under.
    latest: Option<(usize, Option<u64>)>,
    rules: Vec<(Option<String>, Schema)>,
    options: ParserOptions,
}

impl Calls {
    pub(super) fn new(options: ParserOptions) -> Self {
        let (by_id, by_index, options) = (BTreeMap::new(), BTreeMap::new(), options.arguments(true));
        Self { calls: Vec::new(), by_id, by_index, latest: None, rules: Vec::new(), options }
    }

    pub(super) fn as_slice(&self) -> &[Call] {
        &self.calls
    }

    pub(super) fn add_rule(&mut self, tool: Option<String>, schema: &Schema) -> CallRule {
        self.rules.push((tool, schema.clone()));
        CallRule(self.rules.len() - 1)
    }

    #[inline(always)]
    fn at(&self, index: Option<u64>) -> Option<usize> {
        match (self.latest, index) {
            (Some((position, latest)), _) if index.is_none() || index == latest => Some(position),
            _ => self.by_index.get(&index?).copied(),
        }
    }

    /// Makes sure that there is a call for the pieces under `index`.
    pub(super) fn expect(&mut self, index: Option<u64>, listener: &mut Listener<'_>) -> Result<(), Error> {
        if self.at(index).is_none() {
            self.latest = Some((self.add(index, listener)?, index));
        }
        Ok(())
    }

    /// The text that the pieces under `index` go to.
    #[inline(always)]
    pub(super) fn text(&mut self, index: Option<u64>) -> Option<&mut Text> {
        let position = self.at(index)?;
        Some(&mut self.calls[position].arguments)
    }

    /// Goes on with the last `length` bytes of that text, which are new.
    #[inline(always)]
    pub(super) fn read(
        &mut self,
        index: Option<u64>,
        length: usize,
        is_parsed: bool,
        listener: &mut Listener<'_>,
    ) -> Result<(), Error> {
        let Some(position) = self.at(index) else { return Ok(()) };
        self.latest = Some((position, index));
        self.calls[position].read(length, is_parsed, listener)
    }

    /// Starts a call, or makes the one that is meant the latest.
    pub(super) fn announce(
        &mut self,
        (index, id, name): (Option<u64>, Option<&str>, Option<&str>),
        asked: &Asked,
        listener: &mut Listener<'_>,
    ) -> Result<(), Error> {
        let position = match self.continued(index, id, name) {
            Some(position) => position,
            None => self.add(index, listener)?,
        };
        self.latest = Some((position, index));
        self.by_index.extend(index.map(|index| (index, position)));
        let call = &mut self.calls[position];
        if let Some(id) = id.filter(|_| call.id.is_none()) {
            call.id = Some(id.to_owned());
            self.by_id.insert(id.to_owned(), position);
        }
        if let Some(name) = name.filter(|&name| call.name() != Some(name)) {
            call.name.get_or_insert_default().push_str(name);
            self.equip(position, asked);
            self.calls[position].read(0, false, listener)?;
        }
        Ok(())
    }

    /// The call that a piece with this id or name goes on with, unless it starts a new one.
    fn continued(&self, index: Option<u64>, id: Option<&str>, name: Option<&str>) -> Option<usize> {
        let at_index = self.at(index);
        let position = match id.map(|id| self.by_id.get(id).copied()) {
            // The id of a call can come after its first piece, but not with a second name.
            Some(None) => return at_index.filter(|&at| self.calls[at].id.is_none() && self.is_addition(at, name)),
            // Some servers give all their calls one id.
            Some(Some(_)) if index.is_some() && at_index.is_none() && name.is_some() => return None,
            Some(by_id) => at_index.filter(|&at| self.calls[at].id() == id).or(by_id)?,
            None => at_index?,
        };
        let call = &self.calls[position];
        let goes_on = match (call.name(), name) {
            (Some(old), Some(new)) if old == new => call.id.is_some() || !call.looks_whole(),
            // Before any arguments, a second name for a known call is more of its name.
            (Some(old), Some(_)) => call.id.is_some() && call.arguments.bytes().is_empty() && old.len() < 256,
            _ => true,
        };
        goes_on.then_some(position)
    }

    fn is_addition(&self, position: usize, name: Option<&str>) -> bool {
        name.is_none() || self.calls[position].name.is_none()
    }

    fn add(&mut self, index: Option<u64>, listener: &mut Listener<'_>) -> Result<usize, Error> {
        self.release_last(listener)?;
        let (position, limit) = (self.calls.len(), self.options.limits.calls);
        if position == limit {
            let message = format!("the reply has more than the limit of {limit} tool calls (`Limits::calls`)");
            return Err(Error::new(ErrorKind::Limit, message));
        }
        self.by_index.extend(index.map(|index| (index, position)));
        self.calls.push(Call {
            position,
            id: None,
            name: None,
            arguments: Text::new(self.options.build(&Schema::any())),
            schema_error: None,
            rules: Vec::new(),
            is_closed_by_provider: false,
        });
        Ok(position)
    }

    /// Gives a call a new parser, with its tool's schema and rules.
    fn equip(&mut self, position: usize, asked: &Asked) {
        let call = &mut self.calls[position];
        let name = call.name.as_deref();
        let schema = name.and_then(|name| asked.tool_schema(name, &self.options.limits).transpose());
        call.schema_error = schema.clone().and_then(Result::err);
        let mut parser = self.options.build(&schema.and_then(Result::ok).cloned().unwrap_or_else(Schema::any));
        let rules = self.rules.iter().enumerate().filter(|(_, (tool, _))| tool.is_none() || tool.as_deref() == name);
        call.rules = rules.map(|(number, (_, schema))| (CallRule(number), parser.rule(schema))).collect();
        call.arguments.restart(parser);
    }

    pub(super) fn release_last(&mut self, listener: &mut Listener<'_>) -> Result<(), Error> {
        self.calls.last_mut().map_or(Ok(()), |call| call.release(listener))
    }

    /// Ends every call. Errors stay with the calls' parsers.
    pub(super) fn end(&mut self, ending: CallEnding, asked: &Asked, listener: &mut Listener<'_>) {
        for position in 0..self.calls.len() {
            let is_last = position + 1 == self.calls.len();
            let is_empty = self.calls[position].is_empty();
            if is_empty {
                self.equip(position, asked);
            }
            let is_cut_open = is_last && ending.stopped_for_length && self.calls[position].is_closed_by_provider;
            // No arguments at the very limit are far more often cut ones than those of a tool that takes none.
            let is_normal = ending.is_normal && !(is_empty && is_last && ending.used_up_limit);
            let (arguments, part) = self.calls[position].split();
            _ = match is_empty {
                true => arguments.supply(if is_normal { "{}" } else { "{" }, part, listener),
                false => {
                    arguments.parse(if is_cut_open { closers_length(arguments.bytes()) } else { 0 }, part, listener)
                }
            };
            arguments.end(is_normal, part, listener);
        }
    }
}
