//! Ends the parts of a reply, each as the way in which the reply stopped allows.

use super::assembly::{Assembly, Feed};
use super::call::{Call, CallEnding};
use super::content::Content;
use super::prefill::Prefill;
use super::text::{Part, is_alone, trial};
use crate::provider::{Stop, announces_calls};
use crate::{Event, NoteKind, Schema};

/// What was found as the parts ended.
#[derive(Debug, Clone, Default)]
pub(super) struct Closing {
    /// How the reply stopped, where usage shows that better than the finish reason. `None` if it was dropped.
    pub(super) stop: Option<Stop>,
    /// A stop sequence of the request that could have come next where the JSON stopped.
    pub(super) fitting_stop: Option<String>,
    /// The text held a value between prose, which an ending that is not normal leaves in doubt.
    pub(super) had_draft: bool,
}

impl Feed<'_, '_> {
    /// `has_failed` says that reading stopped short of the body's end.
    pub(super) fn close(&mut self, has_failed: bool) -> Closing {
        let mut stop = self.assembly.ending.stop().filter(|_| !has_failed);
        self.read_what_is_left(stop);
        let Assembly { asked, schema, content, calls, ending, other_output_at, .. } = &mut *self.assembly;
        let (listener, used_up_limit) = (&mut self.listener, ending.used_up_limit(asked));

        let (around, has_begun) = (content.text.parser().surroundings(), content.text.parser().has_begun());
        // Some servers call every reply finished. One that is at its very limit outside a value was cut.
        if stop == Some(Stop::Normal) && used_up_limit && calls.is_empty() && (around.prose_after || !has_begun) {
            stop = Some(Stop::Length);
        }
        let had_draft = has_begun && around.prose_before && around.prose_after;
        let is_open = content.text.parser().could_continue("");
        if ending.lacks_reason && (had_draft || is_open || !calls.standing().all(Call::looks_whole)) {
            stop.take_if(|stop| *stop == Stop::Normal);
        }
        let has_no_call = calls.is_empty() && other_output_at.is_none() && !content.text.has_skipped();
        let is_call_lost = has_no_call && ending.reason.as_deref().is_some_and(announces_calls);
        if stop == Some(Stop::Normal) && is_call_lost && has_begun && !is_alone(content.text.parser()) {
            ending.flaw = Some("its finish reason announces a call, but the body holds none".to_owned());
            stop = Some(Stop::Fault);
        }
        // As with a value, a call in prose that was cut may be only a draft.
        if !matches!(stop, Some(Stop::Normal | Stop::Sequence)) && content.ends_after_calls() {
            calls.written().for_each(|call| call.arguments.is_unfinished = true);
        }
        let last = calls.standing().next_back().map_or(content.text.parser(), |call| call.parser());
        let fitting = asked.request.stops.iter().filter(|stop| last.could_continue(stop));
        // A number at the root has no closing bracket to show that a stop sequence came after all of it.
        let goes_on_in_number =
            |stop: &String| stop.starts_with(|first: char| first.is_ascii_digit() || ".eE".contains(first));
        let may_cut_number = match &ending.stop_sequence {
            Some(named) => goes_on_in_number(named),
            None => {
                fitting.clone().any(goes_on_in_number) || stop == Some(Stop::Sequence) && asked.request.stops.is_empty()
            }
        };
        let fitting_stop = fitting.clone().find(|stop| goes_on_in_number(stop)).or(fitting.clone().next()).cloned();
        let is_normal = matches!(stop, Some(Stop::Normal | Stop::Sequence)) && !(may_cut_number && is_open);

        content.text.end(is_normal, Part::Content, listener);
        let may_stay_open = stop != Some(Stop::Normal) || used_up_limit || fitting_stop.is_some();
        content.weigh_readings(schema.as_ref(), [is_normal, may_stay_open], asked, listener);
        if schema.is_none() {
            content.find_bare_call(asked, calls, listener);
        }
        let (stopped_for_length, was_stopped) = (ending.stopped_for_length(), ending.was_stopped());
        let is_normal = stop == Some(Stop::Normal);
        calls.end(CallEnding { is_normal, stopped_for_length, was_stopped, used_up_limit }, listener);
        content.refuse_written_calls(calls);
        Closing { stop, fitting_stop, had_draft }
    }

    /// Parses what was held back, and what stands for content that never came. Errors stay with the parser.
    fn read_what_is_left(&mut self, stop: Option<Stop>) {
        let Assembly { asked, schema, content, calls, reasoning, .. } = &mut *self.assembly;
        let listener = &mut self.listener;
        let has_run = matches!(stop, Some(Stop::Normal | Stop::Sequence | Stop::Length));
        if content.prefill == Prefill::Due && has_run && calls.is_empty() {
            _ = content.read_prefill_unless_history(asked, listener);
        }
        _ = content.watch(true, asked, calls, listener);

        // A server that splits reasoning off takes an answer with no reasoning before it for reasoning.
        let may_be_misplaced = stop == Some(Stop::Normal) && content.prefill == Prefill::None && calls.is_empty();
        if may_be_misplaced && !content.options.mode.strict && !content.text.parser().has_begun() {
            let Some(thoughts) = only_reasoning(content, reasoning) else { return };
            let parser = trial(content.options, schema.as_ref(), &thoughts, true);
            if parser.value().is_ok() && is_alone(&parser) {
                content.text.start_over(Part::Content, listener);
                content.text.skip_to(content.text.bytes().len());
                content.text.note(NoteKind::AnswerInReasoning, Part::Content, listener);
                _ = content.text.supply(&thoughts, Part::Content, listener);
            }
        }
    }
}

/// The reasoning beside the content and in closed blocks within it, if there is nothing else and it opens like JSON.
fn only_reasoning(content: &Content, beside: &[u8]) -> Option<Vec<u8>> {
    let around = content.text.parser().surroundings();
    if around.prose_before
        || around.in_reasoning
        || content.text.has_skipped()
        || beside.len() >= content.options.limits.text
    {
        return None;
    }
    let (mut thoughts, mut has_prose) = (beside.to_vec(), false);
    let mut gather = |event: Event<'_>| match event {
        Event::Reasoning { text, .. } => thoughts.extend_from_slice(text.as_bytes()),
        Event::Prose { text, .. } => has_prose |= !text.trim().is_empty(),
        _ => has_prose = true,
    };
    let mut parser = content.options.build(&Schema::any());
    _ = parser.push_with(content.text.bytes(), &mut gather);
    _ = parser.finish_with(&mut gather);
    (!has_prose && matches!(thoughts.trim_ascii_start(), [b'{' | b'[' | b'`', ..])).then_some(thoughts)
}
