//! `watch` on a terminal: redraws the value in place, below whatever was there before.

use std::fmt::Write as _;
use std::io::{self, Write};
use std::time::Instant;

use json_sofar::{Event, Outcome, Part, Reply, Report};

use super::accept::Verdict;
use super::layout::{Layout, Row, State};
use super::passages::Passages;
use super::{LULL, Output};
use crate::terminal::{self, BOLD, DIM, GREEN, Painter, RED, YELLOW, wrap};
use crate::verbs::headline;

pub(super) struct Screen {
    painter: Painter,
    passages: Passages,
    /// The rows that are on the screen, as written.
    shown: Vec<String>,
    drawn_at: Option<Instant>,
}

impl Screen {
    pub(super) fn new() -> Self {
        Self { painter: Painter::new(), passages: Passages::default(), shown: Vec::new(), drawn_at: None }
    }

    /// The sign tells the states apart without colour.
    fn row(&self, row: &Row) -> String {
        let sign = |sign| if row.is_wrapped { " " } else { sign };
        match row.state {
            State::Finished => format!("{} {}", self.painter.paint(GREEN, sign("✓")), row.text),
            State::Open => self.painter.paint(YELLOW, &format!("{} {}", sign("…"), row.text)),
            State::Missing => self.painter.paint(DIM, &format!("{} {}", sign("?"), row.text)),
            State::Remark => self.painter.paint(BOLD, &format!("  {}", row.text)),
            State::Prose => format!("  {}", row.text),
            State::Reasoning => self.painter.paint(DIM, &format!("┆ {}", row.text)),
        }
    }

    /// Draws the value above `footer`, which is given the width of the window.
    fn draw(
        &mut self,
        reply: &Reply,
        report: Option<&Report>,
        footer: impl FnOnce(&Self, usize) -> Vec<String>,
    ) -> io::Result<()> {
        let (columns, lines) = terminal::size();
        let footer = footer(self, columns);
        // One line is the status's and one the cursor's. The last footer is longer, and may scroll the value up.
        let value = Layout::rows(reply, report, &self.passages, columns, lines.saturating_sub(2));
        let rows: Vec<_> = value.iter().map(|row| self.row(row)).chain(footer).collect();

        let kept = self.shown.iter().zip(&rows).take_while(|(old, new)| old == new).count();
        let mut frame = String::new();
        if kept < self.shown.len() {
            _ = write!(frame, "\x1b[{}F", self.shown.len() - kept);
        }
        // Rows are erased one by one: erasing the whole screen flickers, and some terminals save it as history.
        rows[kept..].iter().for_each(|row| _ = writeln!(frame, "\x1b[2K{row}"));
        if rows.len() < self.shown.len() {
            frame.push_str("\x1b[J");
        }
        (self.shown, self.drawn_at) = (rows, Some(Instant::now()));
        io::stdout().write_all(frame.as_bytes())?;
        io::stdout().flush()
    }

    fn paragraph(&self, colour: Option<&str>, text: &str, columns: usize) -> Vec<String> {
        let paint = |row: &str| colour.map_or_else(|| row.to_owned(), |colour| self.painter.paint(colour, row));
        wrap(text, columns, columns).map(paint).collect()
    }

    fn ending(&self, report: Option<&Report>, verdict: Option<Verdict>, columns: usize) -> Vec<String> {
        let mut rows = vec![String::new()];
        if let Some(report) = report {
            let colour = terminal::colour_of(report.outcome());
            rows.extend(self.paragraph(Some(&format!("{BOLD};{colour}")), &headline(report), columns));
            if report.outcome() != Outcome::Complete {
                rows.extend(self.paragraph(None, report.message(), columns));
            }
        }
        if let Some(verdict) = verdict {
            let colour = if verdict == Verdict::Accepted { GREEN } else { RED };
            rows.extend(self.paragraph(Some(&format!("{BOLD};{colour}")), verdict.as_str(), columns));
        }
        rows
    }
}

impl Output for Screen {
    fn event(&mut self, part: Part<'_>, event: Event<'_>) {
        self.passages.follow(part, event);
    }

    fn refresh(&mut self, reply: &Reply) -> io::Result<()> {
        if self.drawn_at.is_some_and(|drawn_at| drawn_at.elapsed() < LULL) {
            return Ok(());
        }
        let status = match reply.content().error() {
            Some(error) => format!("invalid so far: {}", error.message()),
            None if reply.content().view().is_some() || !reply.calls().is_empty() => "reading".to_owned(),
            None => match self.passages.iter().next_back() {
                Some(passage) if passage.is_reasoning => "reasoning".to_owned(),
                Some(_) => "reading prose; no JSON yet".to_owned(),
                None => "waiting for the model".to_owned(),
            },
        };
        self.draw(reply, None, |screen, columns| {
            screen.paragraph(Some(DIM), &status, columns).into_iter().take(1).collect()
        })
    }

    fn end(&mut self, reply: &Reply, report: Option<&Report>, verdict: Option<Verdict>) -> io::Result<()> {
        self.draw(reply, report, |screen, columns| screen.ending(report, verdict, columns))
    }
}
