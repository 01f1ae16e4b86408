//! Finds the dialect of a body, and hands it the events.

use super::delta::Delta;
use super::dialects::spec::{Context, Decode};
use super::dialects::{Dialect, errors};
use super::emitter::Emitter;
use super::json::Node;

pub(super) fn recognise(event: Node<'_>, context: Context<'_>) -> Option<Dialect> {
    Dialect::ALL.iter().copied().find(|dialect| (dialect.spec().recognises)(event, context))
}

#[derive(Debug, Clone)]
pub(super) struct Decoder {
    pub(super) dialect: Option<Dialect>,
    state: Option<Box<dyn Decode>>,
    /// Some event was of the dialect, or an error.
    pub(super) has_understood: bool,
}

impl Decoder {
    pub(super) fn new(dialect: Option<Dialect>) -> Self {
        Self { dialect, state: None, has_understood: false }
    }

    pub(super) fn read(&mut self, event: Node<'_>, context: Context<'_>, out: &mut Emitter<'_>) {
        match self.dialect {
            Some(dialect) => self.has_understood = self.has_understood || (dialect.spec().recognises)(event, context),
            None => {
                self.dialect = recognise(event, context);
                self.has_understood |= self.dialect.is_some();
            }
        }
        if let Some(dialect) = self.dialect {
            self.state.get_or_insert_with(dialect.spec().decoder).read(event, context, out);
        }
        let is_bare_error = !self.has_understood && errors::is_bare_message(event);
        if context.name == b"error" || errors::is_error(event) || is_bare_error {
            self.has_understood = true;
            out.delta(Delta::Error(errors::message(event).into()));
        }
    }
}
