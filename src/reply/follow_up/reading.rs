//! The content of all rounds so far, as one text.

use crate::reply::assembly::Assembly;
use crate::{Event, Parser, View};

pub(super) type OnEvent<'a> = &'a mut dyn FnMut(Event<'_>);

/// A parser, with the text that it has read. Errors stay in the parser.
#[derive(Debug, Clone)]
pub(super) struct Reading {
    pub(super) parser: Parser,
    pub(super) text: String,
}

impl Reading {
    /// The content of a reply. Half a character at its end is left out.
    pub(super) fn of(assembly: &Assembly) -> Self {
        let bytes = assembly.content.text.reading();
        let broken_end = bytes.utf8_chunks().last().map_or(0, |chunk| chunk.invalid().len());
        let text = String::from_utf8_lossy(&bytes[..bytes.len() - broken_end]).into_owned();
        Self { parser: assembly.content.text.parser().clone(), text }
    }

    pub(super) fn put_in(self, assembly: &mut Assembly) {
        assembly.content.text.replace_reading(self.parser, self.text.into_bytes());
    }

    /// Reads what `write` appends to the text.
    pub(super) fn extend(&mut self, write: impl FnOnce(&mut String), on_event: OnEvent<'_>) {
        let start = self.text.len();
        write(&mut self.text);
        _ = self.parser.push_with(&self.text[start..], on_event);
    }

    /// Reads another text in place of this one. The listener gets a `Restart` only if the view is then another.
    pub(super) fn replace(&mut self, text: String, on_event: OnEvent<'_>) {
        let mut unheard = self.parser.clone();
        unheard.start_over(|_| {});
        _ = unheard.push_with(&text, |_| {});
        if shown(&unheard) == shown(&self.parser) {
            self.parser = unheard;
        } else {
            self.parser.start_over(&mut *on_event);
            // `Restart` does not take back prose and reasoning, so they are not told again.
            _ = self.parser.push_with(&text, |event| {
                if is_about_value(event) {
                    on_event(event);
                }
            });
        }
        self.text = text;
    }
}

/// All that a listener has been told of a value: its JSON, and how many values in it are open.
fn shown(parser: &Parser) -> (Option<String>, usize) {
    (parser.view().map(|view| view.to_string()), open_values(parser).count())
}

/// From the root down.
pub(super) fn open_values(parser: &Parser) -> impl Iterator<Item = View<'_>> {
    let values = std::iter::successors(parser.view(), |value| {
        value.items().last().or(value.members().last().map(|(_, last)| last))
    });
    values.take_while(|value| !value.is_finished())
}

pub(super) fn is_about_value(event: Event<'_>) -> bool {
    !matches!(event, Event::Prose { .. } | Event::Reasoning { .. })
}
