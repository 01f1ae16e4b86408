//! Finds the threads and demands of any open container.

use std::ops::Range;

use super::{Checker, Demand, Frame, NONE, Thread};
use crate::schema::NodeId;

impl Checker {
    /// How many containers are open.
    #[inline(always)]
    pub(crate) fn depth(&self) -> usize {
        self.top.depth()
    }

    #[inline(always)]
    pub(super) fn frame(&self, depth: usize) -> &Frame {
        self.top.at(depth)
    }

    /// The indexes of the threads on the container at `depth`.
    #[inline]
    pub(crate) fn threads_at(&self, depth: usize) -> Range<usize> {
        let end = if depth < self.depth() { self.frame(depth + 1).threads as usize } else { self.threads.len() };
        self.frame(depth).threads as usize..end
    }

    /// The indexes of the demands on the last child of the container at `depth`, in the order of their threads.
    #[inline]
    pub(super) fn demands_at(&self, depth: usize) -> Range<usize> {
        let end = if depth < self.depth() { self.frame(depth + 1).demands as usize } else { self.demands.len() };
        self.frame(depth).demands as usize..end
    }

    #[inline]
    pub(crate) fn thread(&self, index: usize) -> &Thread {
        &self.threads[index]
    }

    /// The demands on the last child of the container at `depth`.
    #[inline]
    pub(crate) fn demands(&self, depth: usize) -> &[Demand] {
        &self.demands[self.demands_at(depth)]
    }

    /// Those of them that one thread made.
    #[inline]
    pub(crate) fn demands_of(&self, depth: usize, thread: usize) -> &[Demand] {
        let demands = self.demands(depth);
        let later = &demands[demands.partition_point(|demand| (demand.thread as usize) < thread)..];
        &later[..later.iter().take_while(|demand| demand.thread as usize == thread).count()]
    }

    /// The first of the threads that `node` has on the container at `depth`.
    #[inline]
    pub(crate) fn first_thread(&self, depth: usize, node: NodeId) -> Option<usize> {
        let demand = self.demands(depth - 1).iter().find(|demand| demand.node == node && demand.threads != NONE)?;
        Some(demand.threads as usize)
    }

    /// The only live thread on the container at `depth`, if it has just one.
    #[inline]
    pub(crate) fn sole_thread(&self, depth: usize) -> Option<usize> {
        let (start, end) = self.frame(depth).live;
        (start + 1 == end && self.threads[start as usize].is_live()).then_some(start as usize)
    }

    /// Whether a thread had failed before the last child of the container at `depth` began.
    pub(crate) fn failed_before_child(&self, depth: usize, thread: usize) -> bool {
        self.threads[thread].failed < self.frame(depth).child
    }
}
