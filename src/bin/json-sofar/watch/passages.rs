//! The prose and the reasoning around the value, as much of them as a window can show.

use std::collections::VecDeque;

use json_sofar::{Event, Part};

/// More bytes of one passage, and more passages, than any window shows.
const MOST_BYTES: usize = 64 << 10;
const MOST_PASSAGES: usize = 256;

#[derive(Debug)]
pub(super) struct Passage {
    pub(super) is_reasoning: bool,
    pub(super) follows_value: bool,
    pub(super) text: String,
}

#[derive(Debug, Default)]
pub(super) struct Passages {
    passages: VecDeque<Passage>,
    has_value_begun: bool,
}

impl Passages {
    pub(super) fn iter(&self) -> impl DoubleEndedIterator<Item = &Passage> {
        self.passages.iter()
    }

    pub(super) fn follow(&mut self, part: Part<'_>, event: Event<'_>) {
        match (part, event) {
            (Part::Content, Event::Prose { text, .. }) => self.add(false, text),
            (Part::Content, Event::Reasoning { text, .. }) => self.add(true, text),
            (Part::Content, Event::Begin { .. } | Event::Value { .. }) => self.has_value_begun = true,
            (Part::Content, Event::Restart { .. }) => {
                self.has_value_begun = false;
                self.passages
                    .iter_mut()
                    .rev()
                    .take_while(|it| it.follows_value)
                    .for_each(|it| it.follows_value = false);
            }
            _ => {}
        }
    }

    fn add(&mut self, is_reasoning: bool, text: &str) {
        let follows_value = self.has_value_begun;
        match self.passages.back_mut() {
            Some(last) if (last.is_reasoning, last.follows_value) == (is_reasoning, follows_value) => {
                last.text.push_str(text);
                if last.text.len() > 2 * MOST_BYTES {
                    let start = (last.text.len() - MOST_BYTES..).find(|&at| last.text.is_char_boundary(at));
                    last.text.drain(..start.unwrap_or(0));
                }
            }
            _ => self.passages.push_back(Passage { is_reasoning, follows_value, text: text.to_owned() }),
        }
        if self.passages.len() > MOST_PASSAGES {
            self.passages.pop_front();
        }
    }
}
