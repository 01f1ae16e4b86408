//! Recognises and reads its events.

use crate::provider::delta::{Channel, Delta, Signal};
use crate::provider::dialects::errors;
use crate::provider::dialects::shared::numbered;
use crate::provider::dialects::spec::{Context, Decode};
use crate::provider::emitter::Emitter;
use crate::provider::json::Node;

pub(super) fn recognises(event: Node<'_>, _: Context<'_>) -> bool {
    let [kind, object, status, steps, usage] = event.pick(["event_type", "object", "status", "steps", "usage"]);
    let has_steps = steps.items().any(|step| matches!(&*step.get("type").bytes(), b"model_output" | b"function_call"));
    matches!(&*kind.bytes(), b"interaction.created" | b"interaction.completed" | b"step.start" | b"step.delta")
        || object.is("interaction")
        || status.is_string() && (has_steps || usage.get("total_input_tokens").exists())
}

#[derive(Debug, Clone, Default)]
pub(super) struct Interactions {
    /// Steps have been streamed, so those of the last event only repeat them.
    has_steps: bool,
    /// The index of the latest step, if that is not the model's output or a call.
    other_step: Option<u64>,
    /// The indices of the calls.
    calls: Vec<Option<u64>>,
}

impl Decode for Interactions {
    fn read(&mut self, event: Node<'_>, _: Context<'_>, out: &mut Emitter<'_>) {
        let [kind, index, interaction, status] = event.pick(["event_type", "index", "interaction", "status"]);
        match &*kind.bytes() {
            b"step.delta" => self.read_delta(index.count(), event.get("delta"), out),
            b"step.start" => self.read_step(index.count(), event.get("step"), true, out),
            b"interaction.created" => out.begin_message(interaction.get("id"), interaction.get("model")),
            b"interaction.status_update" if !status.is("in_progress") && !status.is("queued") => read_end(event, out),
            b"output.interrupted" => out.signal(Signal::Unreadable("its output was interrupted")),
            b"interaction.cancelled" => out.delta(Delta::Finish("cancelled".into())),
            b"interaction.completed" => self.read_interaction(interaction, out),
            b"" if status.exists() || event.get("steps").exists() => {
                out.begin_message(event.get("id"), event.get("model"));
                self.read_interaction(event, out);
            }
            _ => {}
        }
    }
}

impl Interactions {
    fn read_interaction(&mut self, interaction: Node<'_>, out: &mut Emitter<'_>) {
        // A stored interaction lists the turns before this one too.
        let is_input = |step: Node<'_>| matches!(&*step.get("type").bytes(), b"user_input" | b"function_result");
        let all = || numbered(interaction.get("steps"));
        let last_input = all().filter(|&(_, step)| is_input(step)).last().and_then(|(index, _)| index);
        let steps = || all().filter(|&(index, _)| index > last_input);
        if self.has_steps {
            let of_type = |kind| steps().map(|(_, step)| step).filter(move |step| step.get("type").is(kind));
            for (&index, call) in self.calls.iter().zip(of_type("function_call")) {
                out.repeated(Channel::Arguments(index), [call.get("arguments")]);
            }
            let parts = of_type("model_output").flat_map(|step| step.get("content").items());
            out.repeated(Channel::Content, parts.map(|part| part.get("text")));
        } else {
            steps().for_each(|(index, step)| self.read_step(index, step, false, out));
        }
        read_end(interaction, out);
        out.close();
    }

    fn read_step(&mut self, index: Option<u64>, step: Node<'_>, is_start: bool, out: &mut Emitter<'_>) {
        let [kind, content, id, name, arguments] = step.pick(["type", "content", "id", "name", "arguments"]);
        (self.has_steps, self.other_step) = (true, None);
        match &*kind.bytes() {
            b"model_output" => content.items().for_each(|part| _ = out.text(Channel::Content, part.get("text"))),
            b"thought" => {
                out.delta(Delta::Reasoning("".into()));
                step.get("summary").items().for_each(|part| _ = out.text(Channel::Reasoning, part.get("text")));
                if step.get("signature").text().is_some() {
                    out.keep(step);
                }
            }
            b"function_call" => {
                out.call(index, id, name);
                self.calls.push(index);
                // A stream opens a call with `{}`, whatever follows.
                if !is_start || arguments.has_children() {
                    out.arguments(index, arguments);
                }
            }
            _ => {
                self.other_step = index;
                out.signal(Signal::OtherOutput);
            }
        }
        out.check_marks(step, kind.is("function_call").then_some(Channel::Arguments(index)));
        if errors::holds_error(step.get("error")) && self.other_step.is_none() {
            out.delta(Delta::Error(errors::message(step).into()));
        }
    }

    fn read_delta(&mut self, index: Option<u64>, delta: Node<'_>, out: &mut Emitter<'_>) {
        let [kind, text, arguments, content] = delta.pick(["type", "text", "arguments", "content"]);
        self.has_steps = true;
        match &*kind.bytes() {
            _ if index.is_some() && index == self.other_step => {}
            b"text" => _ = out.piece(Channel::Content, text),
            b"arguments_delta" => _ = out.arguments_piece(index, arguments),
            b"thought_summary" => out.reasoning(content.get("text")),
            b"thought_signature" => out.keep(delta),
            _ if self.calls.last() == Some(&index) && !delta.is_open() => {
                out.unknown(kind, Some(Channel::Arguments(index)))
            }
            _ if text.is_string() && !delta.is_open() => out.unknown(kind, None),
            _ => {}
        }
    }
}

fn read_end(holder: Node<'_>, out: &mut Emitter<'_>) {
    let [status, usage, token, failures] = holder.pick(["status", "usage", "continuation_token", "errors"]);
    out.keep(token);
    out.usage(usage.get("total_output_tokens"));
    out.reasoning_usage(usage.get("total_thought_tokens"), false);
    if failures.has_children() {
        out.delta(Delta::Error(errors::message(failures.first()).into()));
    }
    // This is the status of an interaction that reached its token limit.
    if status.is("incomplete") {
        out.delta(Delta::NativeFinish("max_tokens".into()));
    }
    out.reason(Delta::Finish, status);
}
