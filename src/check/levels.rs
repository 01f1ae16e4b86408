//! Finds the branches and demands of any open container.

use std::ops::Range;

use super::checker::Checker;
use super::records::{Branch, Demand, Frame, NONE};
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

    /// The indexes of the branches on the container at `depth`.
    #[inline]
    pub(crate) fn branches_at(&self, depth: usize) -> Range<usize> {
        let end = if depth < self.depth() { self.frame(depth + 1).branches as usize } else { self.branches.len() };
        self.frame(depth).branches as usize..end
    }

    /// The indexes of the demands on the last child of the container at `depth`, in the order of their branches.
    #[inline]
    pub(super) fn demands_at(&self, depth: usize) -> Range<usize> {
        let end = if depth < self.depth() { self.frame(depth + 1).demands as usize } else { self.demands.len() };
        self.frame(depth).demands as usize..end
    }

    #[inline]
    pub(crate) fn branch(&self, index: usize) -> &Branch {
        &self.branches[index]
    }

    /// The demands on the last child of the container at `depth`.
    #[inline]
    pub(crate) fn demands(&self, depth: usize) -> &[Demand] {
        &self.demands[self.demands_at(depth)]
    }

    /// The demands that one branch has made on the last child of the container at `depth`.
    #[inline]
    pub(crate) fn demands_of(&self, depth: usize, branch: usize) -> &[Demand] {
        let demands = self.demands(depth);
        let later = &demands[demands.partition_point(|demand| (demand.branch as usize) < branch)..];
        &later[..later.iter().take_while(|demand| demand.branch as usize == branch).count()]
    }

    /// The first of the branches that `node` has on the container at `depth`.
    #[inline]
    pub(crate) fn first_branch(&self, depth: usize, node: NodeId) -> Option<usize> {
        let demand = self.demands(depth - 1).iter().find(|demand| demand.node == node && demand.branches != NONE)?;
        Some(demand.branches as usize)
    }

    /// The only live branch on the container at `depth`, if it has just one.
    #[inline]
    pub(crate) fn sole_branch(&self, depth: usize) -> Option<usize> {
        let (start, end) = self.frame(depth).live;
        (start + 1 == end && self.branches[start as usize].is_live()).then_some(start as usize)
    }

    /// Whether a branch had failed before the last child of the container at `depth` began.
    pub(crate) fn failed_before_child(&self, depth: usize, branch: usize) -> bool {
        self.branches[branch].failed < self.frame(depth).child
    }
}
