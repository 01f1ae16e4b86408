//! Lays a reply out as rows that fit a window. Only the last rows are kept, since that is where it grows.

use std::collections::VecDeque;

use json_sofar::{ErrorKind, Escaped, Kind, Parser, PartReport, Quoted, Reply, Report, View};

use super::passages::Passages;
use crate::terminal::wrap;

/// The columns before a row's text: its sign and a space.
pub(super) const GUTTER: usize = 2;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum State {
    Finished,
    Open,
    Missing,
    Remark,
    Prose,
    Reasoning,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Row {
    pub(super) state: State,
    /// It goes on with the text of the row above.
    pub(super) is_wrapped: bool,
    pub(super) text: String,
}

#[derive(Debug)]
pub(super) struct Layout {
    rows: VecDeque<Row>,
    width: usize,
    height: usize,
    is_clipped: bool,
    /// The pointers of the required members that the current part still lacks.
    missing: Vec<String>,
    /// The pointer and the text of a token at which the current part was cut, and which its view leaves out.
    cut_token: Option<(String, String)>,
}

impl Layout {
    /// There is a report once the reply has ended.
    pub(super) fn rows(
        reply: &Reply,
        report: Option<&Report>,
        passages: &Passages,
        columns: usize,
        height: usize,
    ) -> VecDeque<Row> {
        let (width, height) = (columns.saturating_sub(GUTTER).max(2), height.max(2));
        let mut layout =
            Self { rows: VecDeque::new(), width, height, is_clipped: false, missing: Vec::new(), cut_token: None };
        layout.passages(passages, false);
        layout.part(reply.content(), report.map(Report::content));
        layout.passages(passages, true);
        let calls = reply.calls().iter().enumerate().filter(|(_, call)| !call.is_withdrawn());
        for (position, call) in layout.last_ones(calls.clone(), calls.count()) {
            layout.line(State::Remark, 0, &format!("call {}", Escaped(layout.tail(call.name().unwrap_or_default()))));
            layout.part(
                call.parser(),
                report.and_then(|report| report.calls().iter().find(|it| it.position() == Some(position))),
            );
        }
        if layout.is_clipped {
            layout.rows[0] = Row { state: State::Remark, is_wrapped: false, text: "⋮".to_owned() };
        }
        layout.rows
    }

    /// Skips the items that could not be on the screen even at a row each.
    fn last_ones<I: Iterator>(&mut self, items: I, count: usize) -> std::iter::Skip<I> {
        self.is_clipped |= count > self.height;
        items.skip(count.saturating_sub(self.height))
    }

    /// The prose and reasoning before the value, or after it.
    fn passages(&mut self, passages: &Passages, follows_value: bool) {
        for passage in passages.iter().filter(|passage| passage.follows_value == follows_value) {
            let state = if passage.is_reasoning { State::Reasoning } else { State::Prose };
            for line in self.tail(passage.text.trim()).lines().filter(|line| !line.starts_with("```")) {
                self.line(state, 0, &Escaped(&line.replace('\t', "  ")).to_string());
            }
        }
    }

    fn part(&mut self, parser: &Parser, report: Option<&PartReport>) {
        self.cut_token = report.and_then(|report| cut_token(parser, report));
        if let Some(view) = parser.view() {
            self.missing = parser.missing();
            self.value(String::new(), view, "", 0);
        } else if let Some((_, text)) = self.cut_token.take() {
            self.line(State::Open, 0, &text);
        }
    }

    /// `pointer` is right for open values, the only ones that can lack members.
    fn value(&mut self, label: String, view: View<'_>, pointer: &str, depth: usize) {
        let state = if view.is_finished() { State::Finished } else { State::Open };
        let brackets = match view.kind() {
            Kind::Object => ['{', '}'],
            Kind::Array => ['[', ']'],
            _ => return self.line(state, depth, &(label + &self.scalar(view))),
        };
        if view.is_empty() && view.is_finished() {
            return self.line(state, depth, &format!("{label}{view}"));
        }
        self.line(state, depth, &format!("{label}{}", brackets[0]));
        let inside =
            |view: View<'_>, token: &str| if view.is_finished() { String::new() } else { format!("{pointer}/{token}") };
        for (key, member) in self.last_ones(view.members(), view.len()) {
            let pointer = inside(member, &key.replace('~', "~0").replace('/', "~1"));
            self.value(format!("{}: ", Quoted(self.tail(key))), member, &pointer, depth + 1);
        }
        for (index, item) in self.last_ones(view.items().enumerate(), view.len()) {
            self.value(String::new(), item, &inside(item, &index.to_string()), depth + 1);
        }
        match state {
            State::Finished => self.line(state, depth, &brackets[1].to_string()),
            _ => {
                self.cut_token(view.kind(), pointer, depth + 1);
                self.missing_members(pointer, depth + 1);
            }
        }
    }

    fn cut_token(&mut self, container: Kind, pointer: &str, depth: usize) {
        let Some((token_pointer, text)) = &self.cut_token else { return };
        if let Some((_, key)) = token_pointer.rsplit_once('/').filter(|&(parent, _)| parent == pointer) {
            let label = if container == Kind::Object { format!("{}: ", Quoted(&unescape(key))) } else { String::new() };
            self.line(State::Open, depth, &(label + text));
        }
    }

    fn missing_members(&mut self, pointer: &str, depth: usize) {
        let members = self.missing.iter().filter_map(|missing| missing.rsplit_once('/'));
        let keys = members.filter(|&(parent, _)| parent == pointer).map(|(_, key)| unescape(key));
        let keys: Vec<_> = keys.collect();
        // They stand below the growing value, and must not push it off the screen.
        let shown = if keys.len() > self.height / 3 + 1 { self.height / 3 } else { keys.len() };
        for key in &keys[..shown] {
            self.line(State::Missing, depth, &format!("{}: missing", Quoted(key)));
        }
        if shown < keys.len() {
            self.line(State::Missing, depth, &format!("{} more missing", keys.len() - shown));
        }
    }

    fn scalar(&self, view: View<'_>) -> String {
        let Some(text) = view.as_str() else { return view.to_string() };
        let mut quoted = Quoted(self.tail(text)).to_string();
        if !view.is_finished() {
            quoted.pop();
        }
        quoted
    }

    /// More of the end of a text than the window can show.
    fn tail<'a>(&self, text: &'a str) -> &'a str {
        text.char_indices().nth_back(2 * self.width * self.height).map_or(text, |(at, _)| &text[at..])
    }

    fn line(&mut self, state: State, depth: usize, text: &str) {
        let indent = (2 * depth).min(self.width / 3);
        let hanging = (indent + 2).min(self.width / 3);
        for (number, piece) in wrap(text, self.width - indent, self.width - hanging).enumerate() {
            let text = " ".repeat(if number == 0 { indent } else { hanging }) + piece;
            self.rows.push_back(Row { state, is_wrapped: number > 0, text });
            if self.rows.len() > self.height {
                self.rows.pop_front();
                self.is_clipped = true;
            }
        }
    }
}

fn unescape(token: &str) -> String {
    token.replace("~1", "/").replace("~0", "~")
}

/// The pointer and the text of the number or word in which a part was cut.
fn cut_token(parser: &Parser, report: &PartReport) -> Option<(String, String)> {
    let pointer = report.error().filter(|error| error.kind() == ErrorKind::Cut)?.pointer();
    let is_shown = parser.view().and_then(|view| view.pointer(pointer)).is_some();
    let text = report.text().rsplit(|it: char| it.is_whitespace() || ":,[".contains(it)).next()?;
    // A key whose colon has not come is no value.
    let text = if text.ends_with(['"', '\'']) { "" } else { text };
    (!is_shown).then(|| (pointer.to_owned(), Escaped(text).to_string()))
}

#[cfg(test)]
mod tests {
    use json_sofar::{Delta, Schema};
    use serde_json::json;
    use unicode_width::UnicodeWidthStr;

    use super::*;

    fn reply(text: &str) -> Reply {
        let mut reply = Reply::new(&Schema::new(&json!({"required": ["a", "b", "c"]})).unwrap());
        reply.push_delta(Delta::Content(text.into())).unwrap();
        reply
    }

    #[test]
    fn finished_open_and_missing_members_are_told_apart() {
        let rows = Layout::rows(&reply(r#"{"a": 1, "b": "x\u001b"#), None, &Passages::default(), 80, 24);
        let rows: Vec<_> = rows.iter().map(|row| (row.state, row.text.as_str())).collect();
        let (finished, open) = ((State::Finished, r#"  "a": 1"#), (State::Open, r#"  "b": "x\u001b"#));
        assert_eq!(rows, [(State::Open, "{"), finished, open, (State::Missing, r#"  "c": missing"#)]);
    }

    fn last_rows(pieces: &[Delta<'_>]) -> Vec<(State, String)> {
        let (mut reply, mut passages) = (Reply::new(&Schema::any()), Passages::default());
        for piece in pieces {
            reply.push_delta_with(piece.clone(), |part, event| passages.follow(part, event)).unwrap();
        }
        let report = reply.finish_with(|part, event| passages.follow(part, event));
        Layout::rows(&reply, Some(&report), &passages, 80, 24).into_iter().map(|row| (row.state, row.text)).collect()
    }

    #[test]
    fn a_number_that_was_cut_keeps_its_row() {
        for (text, row) in
            [(r#"{"a/b": 4."#, r#"  "a/b": 4."#), (r#"{"a": [1, -2"#, "    -2"), (r#"{"a""#, r#"  "a": "#)]
        {
            assert_eq!(last_rows(&[Delta::Content(text.into())]).pop(), Some((State::Open, row.to_owned())));
        }
    }

    #[test]
    fn reasoning_and_prose_stand_around_the_value() {
        let rows = last_rows(&[
            Delta::Content("<think>Hm\x1b</think>So:\n```json\n[]\n```\nDone.".into()),
            Delta::Finish("stop".into()),
        ]);
        let expected =
            [(State::Reasoning, r"Hm\u001b"), (State::Prose, "So:"), (State::Finished, "[]"), (State::Prose, "Done.")];
        assert_eq!(rows, expected.map(|(state, text)| (state, text.to_owned())));
    }

    #[test]
    fn a_large_value_fits_any_window_and_shows_where_it_grows() {
        let reply = reply(&format!(r#"{{"a": [{}1], "b": [[[["{}!"#, "1,".repeat(500), "漢字 ".repeat(500)));
        for (columns, height) in [(5, 8), (20, 6), (200, 50)] {
            let rows = Layout::rows(&reply, None, &Passages::default(), columns, height);
            assert_eq!(rows.len(), height);
            assert!(rows.iter().all(|row| GUTTER + row.text.width() <= columns), "{rows:?}");
            assert!(columns < 20 || rows.iter().any(|row| row.text.ends_with('!')), "{rows:?}");
        }
    }
}
