//! Colours and wrapping, for what is shown to a person.

use std::env;
use std::io::{self, IsTerminal};

use json_sofar::Outcome;
use terminal_size::{Height, Width, terminal_size};
use unicode_width::UnicodeWidthChar;

pub(crate) const GREEN: &str = "32";
pub(crate) const YELLOW: &str = "33";
pub(crate) const RED: &str = "31";
pub(crate) const DIM: &str = "2";
pub(crate) const BOLD: &str = "1";

/// Whether standard output is a terminal that understands escape sequences.
pub(crate) fn is_present() -> bool {
    io::stdout().is_terminal() && env::var_os("TERM").is_none_or(|term| term != "dumb")
}

/// The columns and lines of the window.
pub(crate) fn size() -> (usize, usize) {
    let (Width(columns), Height(lines)) = terminal_size().unwrap_or((Width(80), Height(24)));
    (columns.into(), lines.into())
}

pub(crate) fn colour_of(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::Complete => GREEN,
        Outcome::Cut => YELLOW,
        _ => RED,
    }
}

/// Colours text, unless it does not go to a terminal or `NO_COLOR` is set.
#[derive(Clone, Copy)]
pub(crate) struct Painter {
    has_colour: bool,
}

impl Painter {
    pub(crate) fn new() -> Self {
        Self { has_colour: is_present() && env::var_os("NO_COLOR").is_none_or(|value| value.is_empty()) }
    }

    pub(crate) fn paint(self, colour: &str, text: &str) -> String {
        if self.has_colour { format!("\x1b[{colour}m{text}\x1b[0m") } else { text.to_owned() }
    }
}

/// Splits text into rows of `first` and then `others` columns, after a space where there is one.
pub(crate) fn wrap(mut text: &str, first: usize, others: usize) -> impl Iterator<Item = &str> {
    let mut room = first;
    std::iter::from_fn(move || {
        let mut used = 0;
        let overflows = |&(at, character): &(usize, char)| {
            used += character.width().unwrap_or(0);
            used > room && at > 0
        };
        let end = match text.char_indices().find(overflows) {
            Some((end, _)) => text[..end].rfind(' ').filter(|&space| space > end / 2).map_or(end, |space| space + 1),
            None => text.len(),
        };
        let row;
        ((row, text), room) = (text.split_at(end), others);
        (!row.is_empty()).then_some(row)
    })
}
