//! Merges the answer to a `Way::Rest` into what was finished, while it streams.
//!
//! The answer has a parser of its own. Its events are written out again as JSON text, after the text of what was
//! finished, and the parser of the whole reads that. So the whole is checked as any other answer is.

use std::fmt::Write;
use std::sync::Arc;

use serde_json::json;

use super::finished::{Finished, begin_value};
use super::reading::{OnEvent, Reading};
use crate::base::kind::Kind;
use crate::tape::{Escaped, Segment, View, push_token};
use crate::{Error, ErrorKind, Event, NoteKind, Parser, Schema};

const MISPLACED_REPEAT: &str = "the rest of the list has earlier items again, which may be data or a repeat";

#[derive(Debug, Clone)]
pub(super) struct Merge {
    finished: Arc<Finished>,
    /// What the caller sees. Until the answer has a member or an item, it is the reading of the rounds before.
    pub(super) whole: Reading,
    has_begun: bool,
    /// How many values of the answer have begun and not ended, the root included.
    depth: usize,
    /// The length of the text at the end of the last member before the list.
    before_list: usize,
    list: Progress,
    /// The answer has a member that was finished already, so it may be a whole answer and not the rest of one.
    has_restated: bool,
    /// The answer's list began with finished items.
    has_repeated: bool,
    has_new_item: bool,
    /// Why the answer cannot be merged.
    fault: Option<Error>,
}

/// How far the answer is with the list.
#[derive(Debug, Clone)]
enum Progress {
    Awaited,
    /// Its items so far repeat finished ones. The parser coerces them as those were, so that they can be compared.
    Repeating {
        parser: Box<Parser>,
        /// The index of the finished item that must come next, once one has come.
        next: Option<usize>,
    },
    /// Its items are new, or it has ended, or there is no list.
    Flowing,
    /// It ended too soon because the model counted the repeats. It stays open, for another round.
    Short,
}

/// The schema that the answer is read under. It asks for what was cut, which the first schema may not require.
pub(super) fn answer_schema(finished: &Finished) -> Schema {
    let schema = match (&finished.cut_member, &finished.list) {
        (None, Some(_)) => json!({"type": "array"}),
        (Some(key), Some(_)) => json!({"type": "object", "required": [key], "properties": {key: {"type": "array"}}}),
        (Some(key), None) => json!({"type": "object", "required": [key]}),
        (None, None) => json!({"type": "object"}),
    };
    Schema::new(&schema).unwrap_or_else(|_| Schema::any())
}

impl Merge {
    pub(super) fn new(finished: Arc<Finished>, whole: Reading) -> Self {
        Self {
            list: if finished.list.is_some() { Progress::Awaited } else { Progress::Flowing },
            before_list: finished.members_text.len(),
            finished,
            whole,
            has_begun: false,
            depth: 0,
            has_restated: false,
            has_repeated: false,
            has_new_item: false,
            fault: None,
        }
    }

    /// Takes an event of the answer.
    pub(super) fn take(&mut self, event: Event<'_>, on_event: OnEvent<'_>) {
        let path = event.path();
        let key = |segment| if let Some(Segment::Key(key)) = segment { Some(key) } else { None };
        let place =
            Place { depth: path.depth(), key: key(path.segments().next_back()), member: key(path.segments().next()) };
        match event {
            Event::Restart { .. } => {
                if self.has_begun {
                    self.rewind(self.finished.members_text.len(), on_event);
                }
                *self = Self::new(Arc::clone(&self.finished), self.whole.clone());
            }
            Event::Begin { kind, .. } => self.begin(place, kind, on_event),
            Event::Text { text, .. } if self.is_written(place) => {
                self.write(on_event, |whole| _ = write!(whole, "{}", Escaped(text)));
            }
            Event::Value { value, .. } => self.value(place, value, on_event),
            Event::Text { .. } => {}
            _ => on_event(event),
        }
    }

    fn is_list(&self, place: Place<'_>) -> bool {
        self.depth_in_list(place) == Some(0)
    }

    fn depth_in_list(&self, place: Place<'_>) -> Option<usize> {
        let key = self.finished.list.as_ref()?.key.as_deref();
        (key == place.member).then(|| place.depth - usize::from(key.is_some()))
    }

    fn is_stopped(&self) -> bool {
        self.fault.is_some() || matches!(self.list, Progress::Short)
    }

    /// Whether a value goes into the whole as it comes.
    fn is_written(&self, place: Place<'_>) -> bool {
        let is_restated = place.member.is_some_and(|key| self.finished.member(key).is_some());
        place.depth > 0 && !is_restated && !self.is_stopped() && !matches!(self.list, Progress::Repeating { .. })
    }

    fn write(&mut self, on_event: OnEvent<'_>, write: impl FnOnce(&mut String)) {
        if std::mem::replace(&mut self.has_begun, true) {
            self.whole.extend(write, on_event);
        } else {
            let mut text = self.finished.members_text.clone();
            write(&mut text);
            self.whole.replace(text, on_event);
        }
    }

    fn begin(&mut self, place: Place<'_>, kind: Kind, on_event: OnEvent<'_>) {
        self.depth = place.depth + 1;
        let finished = Arc::clone(&self.finished);
        if let Some(list) = finished.list.as_ref().filter(|_| self.is_list(place) && !self.is_stopped()) {
            self.list = Progress::Repeating { parser: Box::new(finished.parser_in(list)), next: None };
            self.write(on_event, |whole| list.write_open(whole));
        } else if self.is_written(place) {
            self.write(on_event, |whole| {
                begin_value(whole, place.key);
                whole.push(brackets(kind)[0]);
            });
        }
    }

    fn value(&mut self, place: Place<'_>, value: View<'_>, on_event: OnEvent<'_>) {
        let has_begun = self.depth > place.depth;
        if !has_begun && matches!(value.kind(), Kind::Object | Kind::Array) {
            // After a restart, a value comes with no events for its parts.
            self.begin(place, value.kind(), on_event);
            for (key, child) in
                value.members().map(|(key, child)| (Some(key), child)).chain(value.items().map(|item| (None, item)))
            {
                let member = if place.depth == 0 { key } else { place.member };
                self.value(Place { depth: place.depth + 1, key, member }, child, on_event);
            }
            return self.value(place, value, on_event);
        }
        self.depth = place.depth;
        let earlier = place.key.filter(|_| place.depth == 1).and_then(|key| self.finished.member(key));
        if let Some(earlier) = earlier {
            self.has_restated = true;
            if !earlier.equals(value) {
                self.refuse("the rest of the answer has another value for a member that was finished", place.key);
            }
        } else if self.is_list(place) {
            self.end_list(on_event);
        } else if self.depth_in_list(place) == Some(1) && matches!(self.list, Progress::Repeating { .. }) {
            self.compare(value, on_event);
        } else if self.depth_in_list(place) == Some(1) && self.is_repeat(value) {
            self.refuse_list(MISPLACED_REPEAT);
        } else if self.is_written(place) {
            self.has_new_item |= self.depth_in_list(place) == Some(1);
            self.write(on_event, |whole| match has_begun {
                true => whole.push(brackets(value.kind())[1]),
                false => write_whole(whole, place.key, value),
            });
            if place.depth == 1 && self.whole.parser.error().is_none() {
                self.before_list = self.whole.text.len();
            }
        }
    }

    /// Drops a leading item that repeats one of the last finished ones.
    fn compare(&mut self, item: View<'_>, on_event: OnEvent<'_>) {
        let finished = Arc::clone(&self.finished);
        let (Some(list), Progress::Repeating { parser, next }) = (&finished.list, &mut self.list) else { return };
        let (item_depth, mut repeated) = (1 + usize::from(list.key.is_some()), finished.index_of(item));
        _ = parser.push_with(format!("{item},"), |event| match event {
            Event::Value { path, value } if path.depth() == item_depth => {
                repeated = repeated.or(finished.index_of(value))
            }
            _ => {}
        });
        match (repeated, *next) {
            (None, None) => {
                (self.list, self.has_new_item) = (Progress::Flowing, true);
                self.write(on_event, |whole| write_whole(whole, None, item));
            }
            (Some(index), expected) if expected.is_none_or(|expected| expected == index) && !list.has_equal_items() => {
                (*next, self.has_repeated) = (Some(index + 1), true);
                if index + 1 == list.len() {
                    self.list = Progress::Flowing;
                    self.whole.parser.note(NoteKind::RepeatedItems, on_event);
                }
            }
            _ => self.refuse_list(MISPLACED_REPEAT),
        }
    }

    fn end_list(&mut self, on_event: OnEvent<'_>) {
        let has_cut_item = self.finished.list.as_ref().is_some_and(|list| list.has_cut_item);
        let has_lost_item = has_cut_item && !self.has_new_item;
        match self.list {
            _ if self.is_stopped() => {}
            Progress::Repeating { next: Some(_), .. } => self.refuse_list(MISPLACED_REPEAT),
            _ if self.has_repeated && (has_lost_item || self.is_list_short()) => self.list = Progress::Short,
            _ if has_lost_item => self.refuse_list("the rest of the list lacks the item that was cut"),
            _ => {
                self.list = Progress::Flowing;
                // The root is closed only once the answer is known to be complete.
                if self.finished.is_object() {
                    self.write(on_event, |whole| whole.push(']'));
                }
            }
        }
    }

    /// Whether a later item is a finished one again, in a list whose items have all been different.
    fn is_repeat(&self, item: View<'_>) -> bool {
        self.finished.list.as_ref().is_some_and(|list| !list.has_equal_items())
            && self.finished.index_of(item).is_some()
    }

    fn is_list_short(&self) -> bool {
        self.whole.parser.error().is_none() && self.whole.parser.clone().push("]").is_err()
    }

    fn refuse_list(&mut self, why: &str) {
        self.refuse(why, self.finished.cut_member.clone().as_deref());
    }

    fn refuse(&mut self, why: &str, key: Option<&str>) {
        let mut pointer = String::new();
        key.into_iter().for_each(|key| push_token(&mut pointer, Segment::Key(key)));
        self.fault.get_or_insert_with(|| Error::new(ErrorKind::Ambiguous, why).with_pointer(pointer));
    }

    /// Ends the whole. `answer` is given if it is complete, and only then is the root closed.
    ///
    /// # Errors
    ///
    /// If the answer cannot be merged.
    pub(super) fn end(&mut self, answer: Option<View<'_>>, on_event: OnEvent<'_>) -> Result<(), Error> {
        let finished = Arc::clone(&self.finished);
        if self.has_restated && self.has_new_item && !self.has_repeated {
            self.refuse_list("the answer began again, but its list did not: it may be the rest, or a new list");
        }
        if let Some(fault) = self.fault.take() {
            let answer = answer.filter(|&answer| finished.is_begun_again_by(answer)).ok_or(fault)?;
            self.whole.replace(answer.to_string(), on_event);
        } else if answer.is_some() && !self.is_stopped() {
            self.write(on_event, |whole| whole.push(if finished.is_object() { '}' } else { ']' }));
        } else if self.has_begun && matches!(self.list, Progress::Awaited) && self.whole.parser.error().is_none() {
            self.rewind(self.before_list, on_event);
        }
        self.whole.parser.break_off(on_event);
        Ok(())
    }

    /// Goes back to the members in the first `length` bytes, with the finished items after them.
    fn rewind(&mut self, length: usize, on_event: OnEvent<'_>) {
        let mut text = self.whole.text[..length].to_owned();
        self.finished.list.iter().for_each(|list| list.write_open(&mut text));
        self.whole.replace(text, on_event);
    }
}

/// Where a value stands in the answer.
#[derive(Debug, Clone, Copy)]
struct Place<'a> {
    depth: usize,
    key: Option<&'a str>,
    /// The member of the root that it is, or is in.
    member: Option<&'a str>,
}

fn brackets(kind: Kind) -> [char; 2] {
    match kind {
        Kind::Object => ['{', '}'],
        Kind::Array => ['[', ']'],
        _ => ['"', '"'],
    }
}

fn write_whole(text: &mut String, key: Option<&str>, value: View<'_>) {
    begin_value(text, key);
    // The space ends a number.
    _ = write!(text, "{value} ");
}
