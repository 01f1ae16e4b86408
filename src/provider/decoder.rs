//! Finds the dialect of a body, and hands it the events.

use super::delta::{Delta, Probe};
use super::dialects::spec::{Context, Decode};
use super::dialects::{Dialect, envelope, errors, stop_of};
use super::emitter::{Emitter, Memory};
use super::json::{Node, with_root};
use super::stop::Stop;
use super::unreadable;

fn recognise(event: Node<'_>, context: Context<'_>) -> Option<Dialect> {
    Dialect::ALL.iter().copied().find(|dialect| (dialect.spec().recognises)(event, context))
}

fn is_body(value: Node<'_>) -> bool {
    recognise(value, Context::default()).is_some()
}

fn holds_body(value: Node<'_>) -> bool {
    let mut has_body = false;
    envelope::find_bodies(value, &is_body, &mut |_| has_body = true);
    has_body
}

/// Whether a finish reason stands in it, as in the body of a dialect that is not read.
fn has_finish_reason(value: Node<'_>, depth: usize) -> bool {
    let is_listed = |reason: Node<'_>| reason.text().is_some_and(|word| stop_of(&word) != Stop::Fault);
    let reasons = value.pick_either_case(["finishReason", "stopReason", "completionReason"]);
    let mut inside = value.members().map(|(_, member)| member.first().or(member)).filter(|member| member.is_object());
    reasons.into_iter().any(|reason| is_listed(reason.get("type").or(reason)))
        || depth > 0 && inside.any(|member| has_finish_reason(member, depth - 1))
}

/// As [`is_reply`], for a JSON text.
pub(crate) fn is_reply_text(text: &[u8]) -> bool {
    with_root(text, |root, is_whole| is_whole && is_reply(root))
}

/// Whether this is a provider's body, alone or in an envelope.
pub(super) fn is_reply(value: Node<'_>) -> bool {
    is_body(value) || envelope::is_row(value) || holds_body(value) || has_finish_reason(value, 1)
}

#[derive(Debug, Clone)]
pub(super) struct Decoder {
    pub(super) dialect: Option<Dialect>,
    state: Option<Box<dyn Decode>>,
    /// Some event was of the dialect, or an error.
    pub(super) has_understood: bool,
    /// The first event that was understood stood in an envelope.
    has_envelopes: bool,
}

impl Decoder {
    pub(super) fn new(dialect: Option<Dialect>) -> Self {
        Self { dialect, state: None, has_understood: false, has_envelopes: false }
    }

    pub(super) fn may_omit_reason(&self) -> bool {
        self.state.as_ref().is_none_or(|state| state.may_omit_reason())
    }

    pub(super) fn skips(&self, name: &[u8]) -> bool {
        self.state.as_ref().is_some_and(|state| state.skips(name))
    }

    pub(super) fn read(&mut self, event: Node<'_>, context: Context<'_>, out: &mut Emitter<'_>) {
        if self.has_envelopes || !self.has_understood {
            let is_row = !context.is_sse && envelope::is_row(event);
            if (is_row || !self.recognises(event, context)) && self.read_envelope(event, is_row, context, out) {
                return;
            }
        } else if out.is_closed()
            && !context.is_sse
            && context.name.is_empty()
            && !is_body(event)
            && !errors::is_error(event)
        {
            return out.fail(unreadable::second_message());
        }
        self.read_event(event, context, out);
    }

    fn recognises(&mut self, event: Node<'_>, context: Context<'_>) -> bool {
        let is_its = match self.dialect {
            Some(dialect) => (dialect.spec().recognises)(event, context),
            None => {
                self.dialect = recognise(event, context);
                self.dialect.is_some()
            }
        };
        self.has_understood |= is_its;
        is_its
    }

    /// Tells whether `holder` held a body, or said why it has none.
    fn read_envelope(&mut self, holder: Node<'_>, is_row: bool, context: Context<'_>, out: &mut Emitter<'_>) -> bool {
        if is_row && self.has_understood {
            out.fail(unreadable::second_message());
        }
        let mut has_body = false;
        envelope::find_bodies(holder, &is_body, &mut |body| {
            has_body = true;
            self.recognises(body, context);
            self.read_event(body, context, out);
        });
        if !is_row && !has_body {
            return false;
        }
        self.has_envelopes = true;
        if let Some(id) = envelope::row_id(holder).text() {
            out.origin().custom_id.get_or_insert_with(|| id.into_owned());
        }
        if let Some(message) = envelope::failure(holder) {
            self.has_understood = true;
            out.delta(Delta::Error(message.into()));
        }
        true
    }

    fn read_event(&mut self, event: Node<'_>, context: Context<'_>, out: &mut Emitter<'_>) {
        let mut may_be_error = !self.has_understood;
        if let Some(dialect) = self.dialect {
            self.state.get_or_insert_with(dialect.spec().decoder).read(event, context, out);
            let is_skipped = self.has_understood && out.is_silent() && !(dialect.spec().recognises)(event, context);
            if is_skipped && has_text_of_any_dialect(event, context) {
                out.fail(unreadable::second_message());
            }
            // An event with a name or a type of its own may bring any message.
            may_be_error |= is_skipped && context.name.is_empty() && !event.get("type").exists();
        }
        if errors::names_error(context.name)
            || errors::is_error(event)
            || may_be_error && errors::is_bare_message(event)
        {
            self.has_understood = true;
            out.delta(Delta::Error(errors::message(event).into()));
        }
    }
}

fn has_text_of_any_dialect(event: Node<'_>, context: Context<'_>) -> bool {
    let Some(dialect) = recognise(event, context) else { return false };
    let mut probe = Probe::default();
    (dialect.spec().decoder)().read(event, context, &mut Emitter::new(&mut probe, &mut Memory::default(), false));
    probe.has_text
}
