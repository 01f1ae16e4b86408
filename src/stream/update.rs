//! What the stream yields, and the queue in which it waits.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::mirror::Mirror;
use super::snapshot::Snapshot;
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
        value: Option<Snapshot>,
    },
    /// The reply has ended. This is always the last item.
    Report(Box<Report>),
}

pub(super) struct Updates {
    queue: VecDeque<Update>,
    /// A copy of each part, by its call's position, or `None` where events are wanted.
    mirrors: Option<BTreeMap<Option<usize>, Mirror>>,
    /// The parts that have changed since their last snapshot.
    changed: BTreeSet<Option<usize>>,
}

impl Updates {
    pub(super) fn events() -> Self {
        Self { queue: VecDeque::new(), mirrors: None, changed: BTreeSet::new() }
    }

    /// `reply` may have read some of its body already.
    pub(super) fn snapshots(reply: &Reply) -> Self {
        let calls = reply.calls().iter().enumerate().map(|(position, call)| (Some(position), call.parser()));
        let parts = calls.chain([(None, reply.content())]);
        let mirrors = parts.filter_map(|(call, parser)| Some((call, Mirror::of(parser.view()?))));
        Self { mirrors: Some(mirrors.collect()), ..Self::events() }
    }

    pub(super) fn record(&mut self, part: Part<'_>, event: Event<'_>) {
        let call = match part {
            Part::Content => None,
            Part::Call { position, .. } => Some(position),
        };
        match &mut self.mirrors {
            Some(mirrors) => {
                if mirrors.entry(call).or_default().follow(event) {
                    self.changed.insert(call);
                }
            }
            None => self.queue.push_back(Update::Event { call, event: event.into_owned() }),
        }
    }

    pub(super) fn take_snapshots(&mut self) {
        while let Some(call) = self.changed.pop_first() {
            let value = self.mirrors.as_ref().and_then(|mirrors| mirrors.get(&call)?.snapshot());
            self.queue.push_back(Update::Snapshot { call, value });
        }
    }

    pub(super) fn close(&mut self, report: Report) {
        self.take_snapshots();
        self.queue.push_back(Update::Report(Box::new(report)));
    }

    pub(super) fn pop(&mut self) -> Option<Update> {
        self.queue.pop_front()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.queue.is_empty()
    }
}
