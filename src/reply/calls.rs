//! The tool calls of a reply, and which of them a piece belongs to.

use std::collections::BTreeMap;

use super::asked::Asked;
use super::call::{Call, CallEnding, CallRule};
use super::text::{Listener, Text, is_same_json};
use crate::{Error, ErrorKind, NoteKind, ParserOptions, Schema};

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
        let (by_id, by_index) = (BTreeMap::new(), BTreeMap::new());
        Self { calls: Vec::new(), by_id, by_index, latest: None, rules: Vec::new(), options }
    }

    /// No calls, with the same rules.
    pub(super) fn renewed(&self) -> Self {
        Self { rules: self.rules.clone(), ..Self::new(self.options) }
    }

    pub(super) fn as_slice(&self) -> &[Call] {
        &self.calls
    }

    /// Those that have not been withdrawn.
    pub(super) fn standing(&self) -> impl DoubleEndedIterator<Item = &Call> + Clone {
        self.calls.iter().filter(|call| !call.is_withdrawn())
    }

    pub(super) fn is_empty(&self) -> bool {
        self.standing().next().is_none()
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

    /// Makes sure that there is a call for `piece`, which comes under `index`.
    pub(super) fn expect(
        &mut self,
        index: Option<u64>,
        piece: &[u8],
        asked: &Asked,
        listener: &mut Listener<'_>,
    ) -> Result<(), Error> {
        let earlier = self.at(index);
        if earlier.is_some_and(|at| !self.calls[at].is_announced_again || piece.trim_ascii().is_empty()) {
            return Ok(());
        }
        let position = self.add(index, listener)?;
        self.latest = Some((position, index));
        if let Some(Ok([earlier, call])) = earlier.map(|earlier| self.calls.get_disjoint_mut([earlier, position])) {
            (call.id, call.name, call.namespace) =
                (earlier.id.clone(), earlier.name.clone(), earlier.namespace.clone());
            call.equip(asked, &self.rules, self.options);
            self.by_id.extend(call.id.clone().map(|id| (id, position)));
        }
        Ok(())
    }

    pub(super) fn get(&mut self, index: Option<u64>) -> Option<&mut Call> {
        self.at(index).map(|position| &mut self.calls[position])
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
            call.equip(asked, &self.rules, self.options);
            call.read(0, false, listener)?;
        } else if name.is_some() {
            call.is_announced_again = call.looks_whole() && !call.is_empty_object();
        }
        Ok(())
    }

    /// The call that a piece with this id or name goes on with, unless it starts a new one.
    fn continued(&self, index: Option<u64>, id: Option<&str>, name: Option<&str>) -> Option<usize> {
        let at_index = self.at(index);
        let position = match id.map(|id| self.by_id.get(id).copied()) {
            // Some servers give each piece a new id.
            Some(None) if name.is_none() => {
                return at_index
                    .filter(|&at| index.is_some() || !self.calls[at].looks_whole() || self.calls[at].id.is_none());
            }
            // The id of a call can come after its first piece, but not with a second name.
            Some(None) => return at_index.filter(|&at| self.calls[at].id.is_none() && self.calls[at].name.is_none()),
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

    fn add(&mut self, index: Option<u64>, listener: &mut Listener<'_>) -> Result<usize, Error> {
        self.release_last(listener)?;
        let (position, limit) = (self.calls.len(), self.options.limits.calls);
        if position == limit {
            let message = format!("the reply has more than the limit of {limit} tool calls (`Limits::calls`)");
            return Err(Error::new(ErrorKind::Limit, message));
        }
        self.by_index.extend(index.map(|index| (index, position)));
        self.calls.push(Call::new(position, self.options));
        Ok(position)
    }

    /// Puts the latest call in a namespace, where its name may mean another tool.
    pub(super) fn set_namespace(
        &mut self,
        namespace: &str,
        asked: &Asked,
        listener: &mut Listener<'_>,
    ) -> Result<(), Error> {
        let Some(call) = self.at(None).map(|position| &mut self.calls[position]) else { return Ok(()) };
        call.namespace = Some(namespace.to_owned());
        call.equip(asked, &self.rules, self.options);
        call.read(0, false, listener)
    }

    /// Starts a call that is written in the content.
    pub(super) fn begin_written(
        &mut self,
        name: Option<String>,
        asked: &Asked,
        listener: &mut Listener<'_>,
    ) -> Result<(), Error> {
        let position = self.add(None, listener)?;
        let call = &mut self.calls[position];
        (call.name, call.is_written) = (name, true);
        call.equip(asked, &self.rules, self.options);
        Ok(())
    }

    /// More arguments of the latest such call. They have counted against the limit as content.
    pub(super) fn read_written(&mut self, piece: &[u8], listener: &mut Listener<'_>) -> Result<(), Error> {
        let Some(call) = self.written().next() else { return Ok(()) };
        call.arguments.buffer().extend_from_slice(piece);
        call.read(piece.len(), false, listener)
    }

    /// Those that are written in the content, the latest first.
    pub(super) fn written(&mut self) -> impl Iterator<Item = &mut Call> {
        self.calls.iter_mut().rev().filter(|call| call.is_written && !call.is_withdrawn())
    }

    /// Whether such a call came in its proper place.
    pub(super) fn has_proper(&self, name: Option<&str>, arguments: &[u8]) -> bool {
        let filled = |text| if matches!(<[u8]>::trim_ascii(text), b"" | b"null") { b"{}" } else { text };
        let mut proper = self.standing().filter(|call| !call.is_written && call.name() == name);
        proper.any(|call| is_same_json(filled(call.text()), filled(arguments)))
    }

    pub(super) fn withdraw_all(&mut self, listener: &mut Listener<'_>) {
        self.calls.iter_mut().rev().take_while(|call| !call.is_withdrawn()).for_each(|call| call.withdraw(listener));
        (self.by_id, self.by_index, self.latest) = Default::default();
    }

    pub(super) fn release_last(&mut self, listener: &mut Listener<'_>) -> Result<(), Error> {
        self.calls.last_mut().map_or(Ok(()), |call| call.release(listener))
    }

    /// Ends every call, and withdraws those that were sent twice.
    pub(super) fn end(&mut self, ending: CallEnding, listener: &mut Listener<'_>) {
        let count = self.calls.len();
        for call in self.calls.iter_mut().filter(|call| !call.is_withdrawn()) {
            call.end(ending, call.position + 1 == count, listener);
        }
        // Only calls that share an id, or that were written in the content, can be repeats.
        if self.by_id.len() == count {
            return;
        }
        let mut seen = BTreeMap::new();
        for position in 0..count {
            let call = &self.calls[position];
            if call.is_written && self.has_proper(call.name(), call.text()) {
                self.calls[position].withdraw(listener);
            } else if let (Some(id), Ok(value)) = (&call.id, call.parser().value()) {
                let key = (id.clone(), call.name.clone(), call.namespace.clone(), value.to_value().to_string());
                let first = *seen.entry(key).or_insert(position);
                if first != position && !self.calls[first].arguments.is_unfinished {
                    self.calls[position].withdraw(listener);
                    let (arguments, part) = self.calls[first].split();
                    arguments.note(NoteKind::RepeatedCall, part, listener);
                }
            }
        }
    }
}
