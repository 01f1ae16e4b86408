//! The counts as a short report for a person.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use indicatif::HumanCount;
use json_sofar::{Cause, Escaped};

use super::tally::{Examples, Groups, Tally, Verdict};
use crate::terminal::{self, BOLD, DIM, Painter, RED, wrap};

/// How many models get a section.
const MOST_SECTIONS: usize = 20;

type Ending = (Verdict, Option<Cause>);

struct Summary {
    lines: Vec<String>,
    painter: Painter,
    /// Where to wrap. In a pipe nothing is wrapped, so that a search finds whole messages.
    columns: usize,
    /// The width of the largest count.
    digits: usize,
}

/// `remarks` are lists to add at the end, each under its title.
pub(super) fn lines(tally: &Tally, remarks: &[(String, &Examples)]) -> Vec<String> {
    let columns = if terminal::is_present() { terminal::size().0.clamp(40, 120) } else { usize::MAX };
    let digits = HumanCount(tally.replies).to_string().len();
    let mut summary = Summary { lines: Vec::new(), painter: Painter::new(), columns, digits };

    let mut totals = BTreeMap::<Ending, u64>::new();
    tally.by_model.values().flatten().for_each(|(&ending, group)| *totals.entry(ending).or_default() += group.count);
    summary.paragraph(0, Some(BOLD), &headline(tally, &totals));
    if tally.without_request > 0 {
        let count = plural(tally.without_request, "reply", "replies");
        let advice = "Give --requests, --request or --schema.";
        summary.paragraph(0, None, &format!("No schema was checked for {count} with no request. {advice}"));
    }
    if tally.by_model.len() > 1 {
        summary.title("All models");
        in_order(totals.into_iter()).for_each(|(ending, count)| summary.count(ending, count, tally.replies));
    }

    let mut models: Vec<_> = tally.by_model.iter().collect();
    let faults = |groups: &Groups| size(groups) - groups.get(&(Verdict::COMPLETE, None)).map_or(0, |it| it.count);
    models.sort_by_key(|(_, groups)| Reverse((faults(groups), size(groups))));
    models.iter().take(MOST_SECTIONS).for_each(|(name, groups)| summary.model(name, groups));
    if models.len() > MOST_SECTIONS {
        summary.title(&format!(
            "{} with no more faults than these",
            plural((models.len() - MOST_SECTIONS) as u64, "other model", "other models")
        ));
    }

    if tally.unreadable.count > 0 {
        summary.list(
            &format!("{} could not be read", plural(tally.unreadable.count, "row or file", "rows or files")),
            &tally.unreadable,
        );
    }
    remarks.iter().for_each(|(title, examples)| summary.list(title, examples));
    summary.lines
}

fn headline(tally: &Tally, totals: &BTreeMap<Ending, u64>) -> String {
    let mut by_verdict = BTreeMap::<Verdict, u64>::new();
    totals.iter().for_each(|(&(verdict, _), count)| *by_verdict.entry(verdict).or_default() += count);
    let shares = by_verdict.iter().map(|(verdict, &count)| {
        format!("{} {} ({})", HumanCount(count), verdict.as_str(), share(count, tally.replies))
    });
    let mut headline = plural(tally.replies, "reply", "replies");
    if tally.replies > 0 {
        headline = format!("{headline}: {}", shares.collect::<Vec<_>>().join(", "));
    }
    match tally.unreadable.count {
        0 => format!("{headline}."),
        count => format!("{headline}; {} unreadable.", HumanCount(count)),
    }
}

impl Summary {
    fn model(&mut self, name: &str, groups: &Groups) {
        let name = if name.is_empty() { "No model named" } else { name };
        self.title(&format!("{name}: {}", plural(size(groups), "reply", "replies")));
        for (ending, count) in in_order(groups.iter().map(|(&ending, group)| (ending, group.count))) {
            self.count(ending, count, size(groups));
            if ending.0 != Verdict::COMPLETE {
                self.paragraph(self.digits + 12, Some(DIM), &groups[&ending].example);
            }
        }
    }

    fn count(&mut self, (verdict, cause): Ending, count: u64, total: u64) {
        let colour = if let Verdict::Read(outcome) = verdict { terminal::colour_of(outcome) } else { RED };
        let cause = cause.map(|cause| format!(" ({cause})")).unwrap_or_default();
        let name = self.painter.paint(colour, &format!("{}{cause}", verdict.as_str()));
        let (number, digits) = (HumanCount(count).to_string(), self.digits);
        self.lines.push(format!("  {number:>digits$}  {:>6}  {name}", share(count, total)));
    }

    fn list(&mut self, title: &str, examples: &Examples) {
        self.title(title);
        examples.first.iter().for_each(|example| self.paragraph(2, None, example));
        if let more @ 1.. = examples.count - examples.first.len() as u64 {
            self.paragraph(2, Some(DIM), &format!("and {} more", HumanCount(more)));
        }
    }

    fn title(&mut self, title: &str) {
        self.lines.push(String::new());
        self.paragraph(0, Some(BOLD), title);
    }

    fn paragraph(&mut self, indent: usize, colour: Option<&str>, text: &str) {
        let (text, room) = (Escaped(text).to_string(), self.columns - indent);
        for row in wrap(&text, room, room).map(str::trim_end) {
            let row = colour.map_or_else(|| row.to_owned(), |colour| self.painter.paint(colour, row));
            self.lines.push(" ".repeat(indent) + &row);
        }
    }
}

fn size(groups: &Groups) -> u64 {
    groups.values().map(|group| group.count).sum()
}

/// By outcome from best to worst, and within that the commonest cause first.
fn in_order(counts: impl Iterator<Item = (Ending, u64)>) -> impl Iterator<Item = (Ending, u64)> {
    let mut counts: Vec<_> = counts.collect();
    counts.sort_by_key(|&((verdict, _), count)| (verdict, Reverse(count)));
    counts.into_iter()
}

/// A percentage that is never rounded to none or to all.
fn share(count: u64, total: u64) -> String {
    match 100.0 * count as f64 / total as f64 {
        _ if count == total => "100%".to_owned(),
        ..0.1 => "<0.1%".to_owned(),
        percent if percent > 99.9 => ">99.9%".to_owned(),
        percent => format!("{percent:.1}%"),
    }
}

pub(super) fn plural(count: u64, one: &str, many: &str) -> String {
    format!("{} {}", HumanCount(count), if count == 1 { one } else { many })
}
