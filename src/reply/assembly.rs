//! Sorts deltas into the parts of a reply and the facts of its ending.

use std::sync::Arc;

use super::asked::Asked;
use super::calls::{CallEnding, Calls};
use super::ending::Ending;
use super::text::{Listener, Part, Text, append};
use crate::provider::{Channel, Delta, Sink, Stop};
use crate::{Error, ErrorKind, ParserOptions, Schema};

#[derive(Debug, Clone)]
pub(super) struct Assembly {
    pub(super) asked: Arc<Asked>,
    pub(super) content: Text,
    pub(super) calls: Calls,
    pub(super) ending: Ending,
    /// How long the content was when reasoning last came.
    pub(super) reasoned_at: Option<usize>,
    /// A stop sequence of the request that could have come next where the JSON stopped.
    pub(super) fitting_stop: Option<String>,
    /// Reasoning or a refusal, between its decoding and its being noted.
    aside: Vec<u8>,
    is_prefill_due: bool,
    text_limit: usize,
    text_left: usize,
}

impl Assembly {
    pub(super) fn new(schema: &Schema, asked: Arc<Asked>, options: ParserOptions) -> Self {
        Self {
            is_prefill_due: !asked.request.prefill.is_empty(),
            asked,
            content: Text::new(options.build(schema)),
            calls: Calls::new(options),
            ending: Ending::default(),
            reasoned_at: None,
            fitting_stop: None,
            aside: Vec::new(),
            text_limit: options.limits.text,
            text_left: options.limits.text,
        }
    }
}

/// An assembly for the length of one push, with whoever listens to its events.
pub(super) struct Feed<'a, 'l> {
    pub(super) assembly: &'a mut Assembly,
    pub(super) listener: Listener<'l>,
}

impl Feed<'_, '_> {
    /// The prefill waits for the first content, so that a failed request has no JSON and rules can still be added.
    #[cold]
    fn read_prefill(&mut self) -> Result<(), Error> {
        self.assembly.is_prefill_due = false;
        self.assembly.content.supply(&self.assembly.asked.request.prefill, Part::Content, &mut self.listener)
    }

    /// Takes the text that was appended to a call, or to what is no part.
    #[inline(never)]
    fn take_other(&mut self, channel: Channel) -> Result<(), Error> {
        let Assembly { calls, aside, text_left, .. } = &mut *self.assembly;
        let (Channel::Arguments(index) | Channel::ParsedArguments(index)) = channel else {
            let mut text = std::mem::take(aside);
            if !text.is_empty() {
                self.note_aside(channel, &text);
            }
            text.clear();
            self.assembly.aside = text;
            return Ok(());
        };
        let Some((length, fits)) = calls.text(index).map(|text| text.count(text_left)) else { return Ok(()) };
        if length > 0 {
            calls.read(index, length, matches!(channel, Channel::ParsedArguments(_)), &mut self.listener)?;
        }
        if fits { Ok(()) } else { Err(self.overflow()) }
    }

    fn note_aside(&mut self, channel: Channel, text: &[u8]) {
        match channel {
            Channel::Refusal => self.assembly.ending.refuse(text),
            _ => self.assembly.reasoned_at = Some(self.assembly.content.bytes().len()),
        }
    }

    #[cold]
    fn overflow(&self) -> Error {
        let limit = self.assembly.text_limit;
        Error::new(
            ErrorKind::Limit,
            format!("the reply's text is longer than the limit of {limit} bytes (`Limits::text`)"),
        )
    }

    fn call(&mut self, index: Option<u64>, id: Option<&str>, name: Option<&str>, text: &str) -> Result<(), Error> {
        let [id, name] = [id, name].map(|word| word.filter(|word| !word.is_empty()));
        if id.is_some() || name.is_some() {
            self.assembly.calls.announce((index, id, name), &self.assembly.asked, &mut self.listener)?;
        }
        self.text(Channel::Arguments(index), text.as_bytes())
    }

    fn finish(&mut self, reason: &str) -> Result<(), Error> {
        self.assembly.ending.finish(reason);
        match self.assembly.ending.stop() {
            Some(Stop::Normal) => self.assembly.calls.release_last(&mut self.listener),
            _ => Ok(()),
        }
    }

    /// Ends every part. `has_failed` says that reading stopped short of the body's end.
    pub(super) fn end(&mut self, has_failed: bool) {
        let stop = self.assembly.ending.stop().filter(|_| !has_failed);
        let is_normal = stop == Some(Stop::Normal);
        let has_run = matches!(stop, Some(Stop::Normal | Stop::Sequence | Stop::Length));
        if self.assembly.is_prefill_due && has_run && self.assembly.calls.as_slice().is_empty() {
            _ = self.read_prefill();
        }
        let Assembly { asked, content, calls, ending, fitting_stop, .. } = &mut *self.assembly;
        let last = calls.as_slice().last().map_or(content.parser(), |call| call.parser());
        *fitting_stop = asked.request.stops.iter().find(|stop| last.could_continue(stop)).cloned();
        content.end(is_normal, Part::Content, &mut self.listener);
        let (stopped_for_length, used_up_limit) = (ending.stopped_for_length(), ending.used_up_limit(asked));
        calls.end(CallEnding { is_normal, stopped_for_length, used_up_limit }, asked, &mut self.listener);
    }
}

impl Sink for Feed<'_, '_> {
    fn text(&mut self, channel: Channel, text: &[u8]) -> Result<(), Error> {
        // One byte past the limit is enough to show that it is passed.
        let within_limit = &text[..text.len().min(self.assembly.text_left.saturating_add(1))];
        match channel {
            Channel::Reasoning | Channel::Refusal => {
                self.note_aside(channel, text);
                return Ok(());
            }
            _ if text.is_empty() => return Ok(()),
            Channel::Content if self.assembly.is_prefill_due => self.read_prefill()?,
            Channel::Content => {}
            Channel::Arguments(index) | Channel::ParsedArguments(index) => {
                self.assembly.calls.expect(index, &mut self.listener)?
            }
        }
        self.buffer(channel).into_iter().for_each(|buffer| append(buffer, within_limit));
        self.take_appended(channel)
    }

    #[inline(always)]
    fn buffer(&mut self, channel: Channel) -> Option<&mut Vec<u8>> {
        match channel {
            Channel::Content => Some(self.assembly.content.buffer()),
            Channel::Arguments(index) | Channel::ParsedArguments(index) => {
                self.assembly.calls.text(index).map(Text::buffer)
            }
            Channel::Reasoning | Channel::Refusal => Some(&mut self.assembly.aside),
        }
    }

    #[inline(always)]
    fn take_appended(&mut self, channel: Channel) -> Result<(), Error> {
        let Channel::Content = channel else { return self.take_other(channel) };
        let Assembly { content, text_left, .. } = &mut *self.assembly;
        let (length, fits) = content.count(text_left);
        if length > 0 {
            content.parse(0, Part::Content, &mut self.listener)?;
        }
        if fits { Ok(()) } else { Err(self.overflow()) }
    }

    fn lose_text(&mut self) {
        self.assembly.ending.has_lost_text = true;
    }

    fn delta(&mut self, delta: Delta<'_>) -> Result<(), Error> {
        let ending = &mut self.assembly.ending;
        match delta {
            Delta::Content(text) => return self.text(Channel::Content, text.as_bytes()),
            Delta::Reasoning(text) => return self.text(Channel::Reasoning, text.as_bytes()),
            Delta::Refusal(text) => return self.text(Channel::Refusal, text.as_bytes()),
            Delta::ParsedArguments(text) => return self.text(Channel::ParsedArguments(None), text.as_bytes()),
            Delta::Call { index, id, name, arguments } => {
                return self.call(index, id.as_deref(), name.as_deref(), &arguments);
            }
            Delta::Finish(word) | Delta::StopSequence(word) if word.is_empty() => {}
            Delta::Finish(reason) => return self.finish(&reason),
            Delta::NativeFinish(reason) => ending.native_finish(&reason),
            Delta::Explanation(text) => ending.explanation = Some(text.into_owned()),
            Delta::StopSequence(text) => ending.stop_sequence = Some(text.into_owned()),
            Delta::Usage { output_tokens } => ending.output_tokens = Some(output_tokens),
            Delta::ReasoningUsage { tokens, included } => {
                (ending.reasoning_tokens, ending.counts_reasoning_apart) = (tokens, !included);
            }
            Delta::Blocked(message) => _ = ending.block.get_or_insert(message.into_owned()),
            Delta::Error(message) => _ = ending.error.get_or_insert(message.into_owned()),
            Delta::End => ending.has_marker = true,
        }
        Ok(())
    }
}
