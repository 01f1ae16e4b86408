//! Sorts deltas into the parts of a reply and the facts of its ending.

use std::sync::Arc;

use super::asked::Asked;
use super::calls::Calls;
use super::content::Content;
use super::ending::Ending;
use super::prefill::Prefill;
use super::text::{Listener, Part, Text, append, is_same_json};
use crate::provider::{Channel, Delta, Kept, Signal, Sink, Stop};
use crate::{Error, ErrorKind, Event, ParserOptions, Schema};

#[derive(Debug, Clone)]
pub(super) struct Assembly {
    pub(super) asked: Arc<Asked>,
    /// The content's schema, if it has one of its own.
    pub(super) schema: Option<Schema>,
    pub(super) content: Content,
    pub(super) calls: Calls,
    pub(super) ending: Ending,
    /// As much of the reasoning as the limit on text allows, and how much of that has been told.
    pub(super) reasoning: Vec<u8>,
    reasoning_told: usize,
    /// How long the content was when reasoning last came.
    pub(super) reasoned_at: Option<usize>,
    /// The same for output that is neither reasoning nor a part.
    pub(super) other_output_at: Option<usize>,
    /// What a follow-up must send back, and how many more bytes of that are kept.
    pub(super) kept: Vec<Kept>,
    kept_left: usize,
    /// Commentary or a refusal, between its decoding and its being noted.
    aside: Vec<u8>,
    text_limit: usize,
    text_left: usize,
}

impl Assembly {
    #[inline(always)]
    pub(super) fn new(schema: Option<&Schema>, asked: Arc<Asked>, options: ParserOptions, text_calls: bool) -> Self {
        Self {
            content: Content::new(schema, &asked, options, text_calls),
            asked,
            schema: schema.cloned(),
            calls: Calls::new(options),
            ending: Ending::default(),
            reasoning: Vec::new(),
            reasoning_told: 0,
            reasoned_at: None,
            other_output_at: None,
            kept: Vec::new(),
            kept_left: options.limits.text,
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
    /// Takes the text that was appended to a call, or to what is no part.
    #[inline(never)]
    fn take_other(&mut self, channel: Channel) -> Result<(), Error> {
        let Assembly { calls, text_left, .. } = &mut *self.assembly;
        let (Channel::Arguments(index) | Channel::ParsedArguments(index)) = channel else {
            self.take_aside(channel);
            return Ok(());
        };
        let Some((length, fits)) = calls.text(index).map(|text| text.count(text_left)) else { return Ok(()) };
        if length > 0 {
            calls.read(index, length, matches!(channel, Channel::ParsedArguments(_)), &mut self.listener)?;
        }
        if fits { Ok(()) } else { Err(self.overflow()) }
    }

    fn take_aside(&mut self, channel: Channel) {
        let Assembly { content, ending, reasoning, reasoning_told, reasoned_at, aside, text_limit, .. } =
            &mut *self.assembly;
        let new = if channel == Channel::Reasoning { &reasoning[*reasoning_told..] } else { &aside[..] };
        if new.is_empty() {
            return;
        }
        match (channel, &mut self.listener) {
            (Channel::Refusal, _) => ending.refuse(new),
            (_, Some(on_event)) => {
                let (path, text) = (content.text.parser().root_path(), &*String::from_utf8_lossy(new));
                let is_reasoning = channel == Channel::Reasoning;
                on_event(
                    Part::Content,
                    if is_reasoning { Event::Reasoning { path, text } } else { Event::Prose { path, text } },
                );
            }
            (_, None) => {}
        }
        if channel != Channel::Refusal {
            *reasoned_at = Some(content.text.bytes().len());
        }
        reasoning.truncate(*text_limit);
        *reasoning_told = reasoning.len();
        aside.clear();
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
}

impl Sink for Feed<'_, '_> {
    fn text(&mut self, channel: Channel, mut text: &[u8]) -> Result<(), Error> {
        let Assembly { asked, content, calls, reasoned_at, text_left, .. } = &mut *self.assembly;
        match channel {
            Channel::Reasoning if text.is_empty() => *reasoned_at = Some(content.text.bytes().len()),
            Channel::Reasoning | Channel::Commentary | Channel::Refusal => {}
            _ if text.is_empty() => return Ok(()),
            Channel::Content if content.prefill == Prefill::Due => {
                content.read_prefill_unless_history(asked, &mut self.listener)?
            }
            Channel::Content => {}
            Channel::Arguments(index) | Channel::ParsedArguments(index) => {
                calls.expect(index, text, asked, &mut self.listener)?
            }
        }
        if channel.is_part() {
            // One byte past the limit is enough to show that it is passed.
            text = &text[..text.len().min(text_left.saturating_add(1))];
        }
        self.buffer(channel).into_iter().filter(|_| !text.is_empty()).for_each(|buffer| append(buffer, text));
        self.take_appended(channel)
    }

    #[inline(always)]
    fn buffer(&mut self, channel: Channel) -> Option<&mut Vec<u8>> {
        match channel {
            Channel::Content => Some(self.assembly.content.text.buffer()),
            Channel::Arguments(index) | Channel::ParsedArguments(index) => {
                self.assembly.calls.text(index).map(Text::buffer)
            }
            Channel::Reasoning => Some(&mut self.assembly.reasoning),
            Channel::Commentary | Channel::Refusal => Some(&mut self.assembly.aside),
        }
    }

    #[inline(always)]
    fn take_appended(&mut self, channel: Channel) -> Result<(), Error> {
        let Channel::Content = channel else { return self.take_other(channel) };
        let Assembly { asked, content, calls, text_left, .. } = &mut *self.assembly;
        let (length, fits) = content.text.count(text_left);
        if length > 0 {
            content.read(asked, calls, &mut self.listener)?;
        }
        if fits { Ok(()) } else { Err(self.overflow()) }
    }

    fn signal(&mut self, signal: Signal<'_>) -> Result<(), Error> {
        let Assembly { asked, content, calls, ending, reasoning, other_output_at, kept, kept_left, .. } =
            &mut *self.assembly;
        let content_end = content.text.bytes().len();
        match signal {
            Signal::LostText => ending.has_lost_text = true,
            Signal::NoReason => ending.lacks_reason = true,
            Signal::TextBlock => content.begin_block(),
            Signal::OtherOutput => *other_output_at = Some(content_end),
            Signal::Namespace(namespace) => return calls.set_namespace(namespace, asked, &mut self.listener),
            Signal::Repeated(Channel::Arguments(index), text) => {
                if let Some(call) = calls.get(index).filter(|call| !call.arguments.is_contradicted) {
                    call.arguments.is_contradicted = call.arguments.bytes() != text && !is_same_json(call.text(), text);
                }
            }
            Signal::Repeated(_, text) => {
                content.text.is_contradicted |= !content.text.bytes().trim_ascii_end().ends_with(text.trim_ascii());
            }
            Signal::Incomplete(channel, clause) => {
                ending.flaw.get_or_insert_with(|| clause.to_owned());
                match channel {
                    Some(Channel::Arguments(index)) => {
                        calls.get(index).into_iter().for_each(|call| call.arguments.is_unfinished = true)
                    }
                    Some(_) => content.is_block_incomplete = true,
                    None => {}
                }
            }
            Signal::Unreadable(clause) => (ending.flaw, ending.has_unknown) = (Some(clause.to_owned()), true),
            Signal::Fallback => {
                ending.flaw.take_if(|_| !ending.has_unknown);
                calls.withdraw_all(&mut self.listener);
                return content.withdraw_incomplete_block(asked, calls, &mut self.listener);
            }
            Signal::Keep(json) => {
                if let Some(left) = kept_left.checked_sub(json.len() + size_of::<Kept>()) {
                    *kept_left = left;
                    let (reasoning_end, calls) = (reasoning.len(), calls.as_slice().len());
                    kept.push(Kept { json: json.to_vec(), content_end, reasoning_end, calls });
                }
            }
        }
        Ok(())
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
            Delta::Finish(word) | Delta::NativeFinish(word) | Delta::StopSequence(word) if word.is_empty() => {}
            Delta::Finish(reason) => return self.finish(&reason),
            Delta::NativeFinish(reason) => ending.native_finish(&reason),
            Delta::Explanation(text) => ending.explanation = Some(text.into_owned()),
            Delta::StopSequence(text) => ending.stop_at(text.into_owned(), &self.assembly.asked),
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
