//! Joins the answer to a follow-up to the rounds before it.
//!
//! Each round is read and judged as a reply of its own. This stands between that reply and the caller, who sees one
//! content throughout.

use std::sync::Arc;

use super::finished::Finished;
use super::merge::{Merge, answer_schema};
use super::plan::{FollowUp, Memory, Start};
use super::reading::{OnEvent, Reading, is_about_value};
use super::seam;
use crate::reply::assembly::Assembly;
use crate::reply::call::Call;
use crate::reply::cause::Outcome;
use crate::reply::prefill::Prefill;
use crate::reply::report::{PartReport, Report};
use crate::reply::round::{Round, Way};
use crate::reply::text::{Listener, Part};
use crate::{Error, Event, Note, Parser, Schema};

type Judge<'a> = &'a dyn Fn(&Assembly) -> Report;

#[derive(Debug, Clone)]
pub(in crate::reply) struct Resumed {
    way: Way,
    start: Start,
    pub(super) memory: Memory,
    /// The content's schema. The answer to a `Rest` is read under another.
    schema: Option<Schema>,
    /// The rounds that have ended.
    rounds: Vec<Round>,
    /// The content as the round before left it. It stays if this round brings nothing usable.
    earlier: Reading,
    earlier_report: PartReport,
    /// The calls of the round before, until the listener has been told that they are given up.
    earlier_calls: Vec<Call>,
    /// Whether the listener has been brought from the earlier content to where this round starts.
    has_switched: bool,
    merge: Option<Merge>,
    /// The rest is set at the end of the round.
    pub(in crate::reply) report: Option<Report>,
    /// The text that was refused, if the earlier content has taken its place.
    pub(super) refused_text: Option<String>,
    /// The round added nothing to what it built on.
    pub(super) is_stuck: bool,
}

impl Resumed {
    /// Also gives `next`, which is to read the answer to `follow_up`, the rules and the text that it goes on with.
    pub(super) fn new(follow_up: &FollowUp, before: &Assembly, report: Report, next: &mut Assembly) -> Self {
        let earlier = Reading::of(before);
        let (mut parser, mut merge) = (earlier.parser.clone(), None);
        parser.start_over(|_| {});
        if let Start::Finished(finished) = &follow_up.start {
            parser = next.content.options.build(next.schema.insert(answer_schema(finished)));
            merge = Some(Merge::new(Arc::clone(finished), earlier.clone()));
        }
        next.content.text.restart(parser);
        next.calls = before.calls.renewed();
        if let Start::Text(_) = follow_up.start {
            // With no listener at all, an open string's text would be told again with its next piece.
            _ = next.content.read_prefill(&next.asked, &mut Some(&mut |_, _| {}));
        }
        Self {
            start: follow_up.start.clone(),
            way: follow_up.way,
            memory: follow_up.memory.clone(),
            schema: before.schema.clone(),
            rounds: if report.rounds.is_empty() { vec![round(None, &report)] } else { report.rounds },
            earlier,
            earlier_report: report.content,
            earlier_calls: before.calls.standing().cloned().collect(),
            has_switched: false,
            merge,
            report: None,
            refused_text: None,
            is_stuck: false,
        }
    }

    /// The parser whose rules count, if that is not `own`. A rest that follows prose may be a quotation.
    pub(in crate::reply) fn deciding(&self, own: &Parser) -> Option<&Parser> {
        if self.merge.is_some() && own.surroundings().prose_before {
            Some(&self.earlier.parser)
        } else {
            self.content()
        }
    }

    /// The content that the caller sees, if that is not the round's own.
    pub(in crate::reply) fn content(&self) -> Option<&Parser> {
        match &self.merge {
            _ if self.report.is_some() => None,
            Some(merge) => Some(&merge.whole.parser),
            None => (!self.has_switched).then_some(&self.earlier.parser),
        }
    }

    /// Runs a step of the round's own reply, and gives the caller's listener what its events mean for the whole.
    pub(in crate::reply) fn listen<T>(
        &mut self,
        listener: &mut Listener<'_>,
        step: impl FnOnce(Listener<'_>) -> T,
    ) -> T {
        let mut tell =
            |part: Part<'_>, event: Event<'_>| listener.iter_mut().for_each(|on_event| on_event(part, event));
        for mut call in self.earlier_calls.drain(..) {
            call.withdraw(&mut Some(&mut tell));
        }
        if let Start::Text(_) = self.start {
            self.switch(&mut tell);
        }
        step(Some(&mut |part, event| match &mut self.merge {
            Some(merge) if part == Part::Content => merge.take(event, &mut |event| tell(part, event)),
            _ => {
                if is_about_value(event) {
                    self.switch(&mut tell);
                }
                tell(part, event);
            }
        }))
    }

    fn switch(&mut self, tell: &mut dyn FnMut(Part<'_>, Event<'_>)) {
        let text = match &self.start {
            _ if self.has_switched => return,
            Start::Text(text) => text.clone(),
            Start::Finished(_) => return,
            Start::Nothing => String::new(),
        };
        self.has_switched = true;
        self.earlier.clone().replace(text, &mut |event| tell(Part::Content, event));
    }

    /// Ends the round, whose own reply has ended. It leaves the whole content in `assembly`.
    pub(in crate::reply) fn end(
        &mut self,
        assembly: &mut Assembly,
        judge: Judge<'_>,
        listener: &mut Listener<'_>,
    ) -> Report {
        let mut tell =
            |part: Part<'_>, event: Event<'_>| listener.iter_mut().for_each(|on_event| on_event(part, event));
        if let Start::Text(prefill) = &self.start
            && let Err(fault) = seam::check(&self.earlier, prefill, &assembly.content)
        {
            refuse(assembly, fault);
        }
        let mut report = judge(assembly);
        assembly.schema = self.schema.take();
        let notes = if self.merge.is_some() { report.content.notes.clone() } else { Vec::new() };
        let is_usable = self.is_usable(&report, assembly);
        if let Some(merge) = self.merge.as_mut().filter(|_| is_usable) {
            let answer = report.content.value().ok().filter(|_| report.outcome == Outcome::Complete);
            match merge.end(answer, &mut |event| tell(Part::Content, event)) {
                Ok(()) => merge.whole.clone().put_in(assembly),
                Err(fault) => refuse(assembly, fault),
            }
            report = judge(assembly);
        }
        if is_usable && (self.merge.is_none() || report.content.outcome <= Outcome::Cut) {
            self.switch(&mut tell);
            report.content.text = Reading::of(assembly).text;
            self.keep_notes(notes, &mut report.content.notes);
        } else {
            self.go_back(assembly, &mut report, judge, &mut |event| tell(Part::Content, event));
        }
        self.measure(assembly);
        self.rounds.push(round(Some(self.way), &report));
        report.rounds = std::mem::take(&mut self.rounds);
        (self.merge, self.report) = (None, Some(report.clone()));
        report
    }

    /// Whether the round's own content is to extend or replace the earlier one.
    fn is_usable(&self, report: &Report, assembly: &Assembly) -> bool {
        let (own, outcome) = (&assembly.content, report.content.outcome);
        match &self.start {
            Start::Nothing => outcome <= Outcome::Invalid || !report.calls.is_empty(),
            _ if outcome != Outcome::Cut => outcome == Outcome::Complete,
            Start::Text(prefill) => own.prefill != Prefill::Replaced || own.text.bytes().len() >= prefill.len(),
            // An open value in the midst of a sentence may be a quotation.
            Start::Finished(_) => !own.text.parser().is_tentative(),
        }
    }

    /// A merged text is plain JSON, so the slips in what it was made from are noted only in the reports of those.
    fn keep_notes(&self, of_answer: Vec<Note>, notes: &mut Vec<Note>) {
        if matches!(self.start, Start::Finished(_)) && self.earlier_report.notes != *notes {
            notes.splice(..0, self.earlier_report.notes.iter().cloned());
        }
        notes.extend(of_answer);
    }

    /// Puts the earlier content back, since this round's cannot be used.
    fn go_back(&mut self, assembly: &mut Assembly, report: &mut Report, judge: Judge<'_>, on_event: OnEvent<'_>) {
        let own = Reading::of(assembly);
        let mut shown = Reading { parser: self.content().unwrap_or(&own.parser).clone(), text: String::new() };
        shown.replace(self.earlier.text.clone(), on_event);
        self.refused_text = Some(own.text);
        self.earlier.clone().put_in(assembly);
        let has_stopped = report.outcome == Outcome::Cut || report.cause.is_some() || !report.calls.is_empty();
        if report.content.outcome != Outcome::Invalid && has_stopped && !matches!(self.start, Start::Nothing) {
            // It stopped before it added anything, so the answer is still as cut as it was.
            *report = judge(assembly);
            report.content.notes.clone_from(&self.earlier_report.notes);
        } else {
            let earlier = &self.earlier_report;
            report.content.completion = earlier.completion.clone().filter(|_| earlier.outcome != Outcome::Complete);
            report.content.salvage = earlier.completion.clone().or(earlier.salvage.clone());
        }
    }

    fn measure(&mut self, assembly: &Assembly) {
        let content = Reading::of(assembly);
        let has_grown = match &self.start {
            Start::Text(text) => content.text.trim_end().len() > text.len() && self.refused_text.is_none(),
            Start::Finished(earlier) => {
                Finished::of(&content.parser).is_some_and(|finished| finished.to_json().len() > earlier.to_json().len())
            }
            Start::Nothing => false,
        };
        let (memory, size) = (&mut self.memory, size(assembly));
        // An open string can be longer from one round to the next without the answer getting anywhere.
        let is_furthest = size > memory.furthest && (has_grown || matches!(self.start, Start::Nothing));
        self.is_stuck = !has_grown;
        memory.cannot_continue |=
            self.way == Way::Continue && (!has_grown || assembly.content.prefill == Prefill::Replaced);
        memory.stalls = if is_furthest { 0 } else { memory.stalls + usize::from(!has_grown) };
        memory.furthest = memory.furthest.max(size);
    }
}

/// Makes the content invalid, however the provider ended it.
fn refuse(assembly: &mut Assembly, fault: Error) {
    (assembly.content.text.fault, assembly.content.text.is_unfinished) = (Some(fault), false);
}

fn round(way: Option<Way>, report: &Report) -> Round {
    Round { way, outcome: report.outcome, cause: report.cause, output_tokens: report.output_tokens }
}

/// How far a reply has got: the length of all that its parts show, as JSON.
pub(super) fn size(assembly: &Assembly) -> usize {
    let parsers = assembly.calls.as_slice().iter().map(Call::parser).chain([assembly.content.text.parser()]);
    parsers.filter_map(Parser::view).map(|view| view.to_string().len()).sum()
}
