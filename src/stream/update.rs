//! What the stream yields, and the queue in which it waits.

use std::collections::{BTreeSet, VecDeque};

use serde_json::Value;

use crate::{Event, OwnedEvent, Part, Reply, Report};

/// An item of a [`ReplyStream`](crate::ReplyStream).
#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum Update {
    /// Something happened in a part.
    Event {
        /// The part's position in [`Reply::calls`], or `None` for the content.
        call: Option<usize>,
        /// What happened.
        event: OwnedEvent,
    },
    /// A part has changed.
    Snapshot {
        /// The part's position in [`Reply::calls`], or `None` for the content.
        call: Option<usize>,
        /// What has arrived, as [`Parser::view`](crate::Parser::view) shows it: nothing is supplied, so it need not
        /// satisfy the schema yet. It is `None` when a candidate was given up and no other has begun.
        value: Option<Value>,
    },
    /// The reply has ended. This is always the last item.
    Report(Box<Report>),
}

pub(super) struct Updates {
    queue: VecDeque<Update>,
    /// The parts that have changed since their last snapshot, or `None` where events are wanted.
    changed: Option<BTreeSet<Option<usize>>>,
}

impl Updates {
    pub(super) fn events() -> Self {
        Self { queue: VecDeque::new(), changed: None }
    }

    pub(super) fn snapshots() -> Self {
        Self { queue: VecDeque::new(), changed: Some(BTreeSet::new()) }
    }

    pub(super) fn record(&mut self, part: Part<'_>, event: Event<'_>) {
        let call = match part {
            Part::Content => None,
            Part::Call { position, .. } => Some(position),
        };
        match &mut self.changed {
            Some(changed) => _ = changed.insert(call),
            None => self.queue.push_back(Update::Event { call, event: event.into_owned() }),
        }
    }

    pub(super) fn take_snapshots(&mut self, reply: &Reply) {
        for call in self.changed.iter_mut().flat_map(std::mem::take) {
            let parser = call.map_or(reply.content(), |position| reply.calls()[position].parser());
            self.queue.push_back(Update::Snapshot { call, value: parser.view().map(|view| view.to_value()) });
        }
    }

    pub(super) fn close(&mut self, reply: &Reply, report: Report) {
        self.take_snapshots(reply);
        self.queue.push_back(Update::Report(Box::new(report)));
    }

    pub(super) fn pop(&mut self) -> Option<Update> {
        self.queue.pop_front()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.queue.is_empty()
    }
}
