//! The content of a reply: how it joins a prefill, and the calls that are written in it.

use std::ops::Range;

use memchr::memmem;

use super::asked::Asked;
use super::calls::Calls;
use super::prefill::{Prefill, Readings, is_history};
use super::text::{Listener, Part, Text, is_alone};
use super::written::{ARGUMENT_KEYS, Scanner, Step};
use crate::base::error::Excerpt;
use crate::{Error, ErrorKind, NoteKind, ParserOptions, Schema, View};

#[derive(Debug, Clone)]
pub(super) struct Content {
    pub(super) text: Text,
    pub(super) prefill: Prefill,
    /// Set where calls are looked for in the text.
    written: Option<Box<Written>>,
    /// Whether new text needs a look before the parser gets it.
    is_watched: bool,
    /// The reply is read alone, but the ending leaves the join possible.
    pub(super) may_be_cut_join: bool,
    block_start: usize,
    pub(super) is_block_incomplete: bool,
    pub(super) options: ParserOptions,
}

#[derive(Debug, Clone, Default)]
struct Written {
    scanner: Scanner,
    /// Whether they become calls.
    are_read: bool,
    /// The name and the arguments of each that does not.
    unread: Vec<(Option<String>, Vec<u8>)>,
    unreadable: Vec<Range<usize>>,
}

impl Content {
    #[inline(always)]
    pub(super) fn new(schema: Option<&Schema>, asked: &Asked, options: ParserOptions, text_calls: bool) -> Self {
        let written = (text_calls || asked.has_tools()).then(|| Written { are_read: text_calls, ..Written::default() });
        Self {
            text: Text::new(options.build(&schema.cloned().unwrap_or_else(Schema::any))),
            prefill: if asked.request.prefill.is_empty() { Prefill::None } else { Prefill::Due },
            is_watched: written.is_some(),
            written: written.map(Box::new),
            may_be_cut_join: false,
            block_start: 0,
            is_block_incomplete: false,
            options,
        }
    }

    #[cold]
    pub(super) fn read_prefill_unless_history(
        &mut self,
        asked: &Asked,
        listener: &mut Listener<'_>,
    ) -> Result<(), Error> {
        self.prefill = Prefill::None;
        if !is_history(&asked.request.prefill, self.options.limits) {
            self.read_prefill(asked, listener)?;
        }
        Ok(())
    }

    pub(super) fn read_prefill(&mut self, asked: &Asked, listener: &mut Listener<'_>) -> Result<(), Error> {
        (self.prefill, self.is_watched) = (Prefill::Echoed(0), true);
        self.text.supply(asked.request.prefill.as_bytes(), Part::Content, listener)
    }

    /// Reads the text that has been appended.
    #[inline(always)]
    pub(super) fn read(&mut self, asked: &Asked, calls: &mut Calls, listener: &mut Listener<'_>) -> Result<(), Error> {
        if self.is_watched {
            self.watch(false, asked, calls, listener)
        } else {
            self.text.parse(0, Part::Content, listener)
        }
    }

    /// As [`read`](Self::read). With `is_last`, nothing is held back.
    #[inline(never)]
    pub(super) fn watch(
        &mut self,
        is_last: bool,
        asked: &Asked,
        calls: &mut Calls,
        listener: &mut Listener<'_>,
    ) -> Result<(), Error> {
        if let Prefill::Echoed(matched) = self.prefill {
            // A server may trim the white space around what it repeats.
            let bytes = self.text.bytes();
            let blank = bytes.iter().take(64).take_while(|byte| byte.is_ascii_whitespace()).count();
            let (prefill, reply) = (asked.request.prefill.as_bytes().trim_ascii(), &bytes[blank..]);
            let length = prefill.len().min(reply.len());
            let is_echo = prefill[matched..length] == reply[matched..length] && !prefill.is_empty();
            if is_echo && length == prefill.len() {
                self.start_over(Prefill::Repeated, asked, listener)?;
                self.text.note(NoteKind::RepeatedPrefill, Part::Content, listener);
            } else if is_echo && !is_last {
                self.prefill = Prefill::Echoed(length);
                return Ok(());
            } else {
                self.prefill = Prefill::Joined;
            }
            self.is_watched = self.written.is_some();
        }
        let Self { text, written: Some(written), .. } = self else {
            return self.text.parse(0, Part::Content, listener);
        };
        while let Some(step) = written.scanner.next(text.bytes(), text.parser().is_in_prose(), is_last) {
            let position = written.scanner.position;
            if step == Step::EndOfReasoning {
                written.withdraw(calls, listener);
            }
            if matches!(step, Step::Prose | Step::EndOfReasoning) {
                text.parse(text.bytes().len() - position, Part::Content, listener)?;
            } else {
                text.skip_to(position);
                written.take(step, text.bytes(), asked, calls, listener)?;
            }
        }
        Ok(())
    }

    /// Has the parser forget all the text, and gives it the prefill again if the reply is to be joined to that.
    fn start_over(&mut self, prefill: Prefill, asked: &Asked, listener: &mut Listener<'_>) -> Result<(), Error> {
        self.text.start_over(Part::Content, listener);
        self.prefill = prefill;
        if let Some(written) = &mut self.written {
            **written = Written { are_read: written.are_read, ..Written::default() };
        }
        match prefill {
            Prefill::Echoed(_) | Prefill::Joined => {
                self.text.supply(asked.request.prefill.as_bytes(), Part::Content, listener)
            }
            _ => Ok(()),
        }
    }

    pub(super) fn begin_block(&mut self) {
        (self.block_start, self.is_block_incomplete) = (self.text.bytes().len(), false);
    }

    pub(super) fn withdraw_incomplete_block(
        &mut self,
        asked: &Asked,
        calls: &mut Calls,
        listener: &mut Listener<'_>,
    ) -> Result<(), Error> {
        if !std::mem::take(&mut self.is_block_incomplete) || self.block_start >= self.text.bytes().len() {
            return Ok(());
        }
        self.text.truncate(self.block_start);
        self.is_watched = true;
        self.start_over(
            if self.prefill == Prefill::None { Prefill::None } else { Prefill::Echoed(0) },
            asked,
            listener,
        )?;
        self.text.note(NoteKind::Retry, Part::Content, listener);
        self.watch(false, asked, calls, listener)
    }

    /// Once the text has ended, takes the other reading of a reply after a prefill, if only that one holds.
    /// `may_stay_open` says that the ending explains an open value.
    pub(super) fn weigh_readings(
        &mut self,
        schema: Option<&Schema>,
        [is_normal, may_stay_open]: [bool; 2],
        asked: &Asked,
        listener: &mut Listener<'_>,
    ) {
        let (prefill, text, options) = (asked.request.prefill.as_bytes(), &self.text, self.options);
        let readings = Readings { prefill, text, schema, options, is_normal, may_stay_open };
        self.may_be_cut_join = self.prefill == Prefill::Repeated && readings.may_be_cut_join();
        if let Some(other) = readings.better_than(self.prefill).filter(|_| !text.has_skipped()) {
            _ = self.start_over(other, asked, listener);
            if other == Prefill::Replaced {
                self.text.note(NoteKind::Retry, Part::Content, listener);
            }
            _ = self.text.parse(0, Part::Content, listener);
            self.text.end(is_normal, Part::Content, listener);
        }
    }

    /// Once the text has ended, takes a value that is a call to a declared tool for a call written without a marker.
    pub(super) fn find_bare_call(&mut self, asked: &Asked, calls: &mut Calls, listener: &mut Listener<'_>) {
        let (Some(written), Ok(value)) = (&mut self.written, self.text.parser().value()) else { return };
        let is_declared = |name: &&str| asked.tool_names().any(|tool| tool == *name);
        let as_call = |object: View<'_>| {
            let name = object.get("name").or(object.get("tool_name"))?.as_str().filter(is_declared)?.to_owned();
            let arguments = ARGUMENT_KEYS.iter().find_map(|key| object.get(key))?;
            Some(Step::Call(Some(name), arguments.as_str().map_or_else(|| arguments.to_string(), str::to_owned).into()))
        };
        let mut inside =
            ["/0", "/function", "/function_call", "/0/function", "/tool_calls/0", "/tool_calls/0/function"].iter();
        let step = match as_call(value) {
            Some(call) if is_alone(self.text.parser()) || !written.are_read => call,
            None if !inside.any(|pointer| value.pointer(pointer).and_then(as_call).is_some()) => return,
            _ => Step::Unreadable(0..self.text.bytes().len()),
        };
        self.text.start_over(Part::Content, listener);
        self.text.end(true, Part::Content, listener);
        self.text.fault = written.take(step, &[], asked, calls, listener).err();
    }

    /// Whether more than white space follows the last call that is written in the text.
    pub(super) fn ends_after_calls(&self) -> bool {
        self.written.is_some() && !self.text.since_last_gap().trim_ascii().is_empty()
    }

    /// Makes the content invalid if it holds a call that has not been read, and that did not come in its proper place.
    pub(super) fn refuse_written_calls(&mut self, calls: &Calls) {
        let Some(written) = &self.written else { return };
        let unread = written.unread.iter().find(|(name, arguments)| !calls.has_proper(name.as_deref(), arguments));
        let names_proper_call = |span: &Range<usize>| {
            let mut names = calls.standing().filter(|call| !call.is_written).filter_map(|call| call.name());
            names.any(|name| memmem::find(&self.text.bytes()[span.clone()], name.as_bytes()).is_some())
        };
        let message = if let Some((name, _)) = unread {
            let tool = name.as_ref().map(|name| format!(" of `{}`", Excerpt(name, 80))).unwrap_or_default();
            format!(
                "a tool call{tool} is written in the text, where it may be only a quotation; have the server parse calls, \
                 or turn on `text_calls`"
            )
        } else if !written.unreadable.iter().all(names_proper_call) {
            "a tool call is written in the text, in a form that cannot be read; have the server parse calls".to_owned()
        } else {
            return;
        };
        self.text.fault = Some(Error::new(ErrorKind::Syntax, message));
    }
}

impl Written {
    fn withdraw(&mut self, calls: &mut Calls, listener: &mut Listener<'_>) {
        (self.unread, self.unreadable) = Default::default();
        calls.written().for_each(|call| call.withdraw(listener));
    }

    fn take(
        &mut self,
        step: Step,
        text: &[u8],
        asked: &Asked,
        calls: &mut Calls,
        listener: &mut Listener<'_>,
    ) -> Result<(), Error> {
        match step {
            Step::Prose | Step::Markup | Step::EndOfReasoning => {}
            Step::Leftovers(span) => {
                let error = Error::new(ErrorKind::Syntax, "more members follow its arguments, so they closed too soon");
                calls.written().take(1).for_each(|call| call.arguments.fault = Some(error.clone()));
                self.unreadable.push(span);
            }
            Step::Call(name, arguments) if self.are_read => {
                calls.begin_written(name, asked, listener)?;
                calls.read_written(&arguments, listener)?;
            }
            Step::Arguments(span) if self.are_read => calls.read_written(&text[span], listener)?,
            Step::Call(name, arguments) => self.unread.push((name, arguments)),
            Step::Arguments(span) => {
                self.unread.last_mut().into_iter().for_each(|call| call.1.extend(&text[span.clone()]))
            }
            Step::Unreadable(span) => self.unreadable.push(span),
        }
        Ok(())
    }
}
