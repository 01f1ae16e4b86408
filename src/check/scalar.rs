//! The demands on a string, number or literal, which need no branches.

use std::sync::{Arc, MutexGuard};

use super::checker::Checker;
use super::records::Awaited;
use super::scan::Scan;
use crate::base::kind::Class;
use crate::base::name::Name;
use crate::schema::{Delegate, NodeId, Plan, Progress, Scalar, Table, Verdict};
use crate::tape::View;

impl Checker {
    /// Resets what is known of the scalar being read, as a new value begins.
    #[inline(always)]
    pub(super) fn expect_scalar(&mut self, class: Class) {
        if class == Class::String {
            (self.safe_length, self.progress) = (usize::MAX, Progress::default());
        }
        self.awaited = Awaited::Nothing;
    }

    /// Notes that a demand awaits the value that begins. For a string, also notes the length at which to check it next.
    #[inline(always)]
    pub(super) fn await_scalar(&mut self, table: &Table, class: Class, plan: Plan, awaited: Awaited) {
        self.awaited = awaited;
        if class == Class::String {
            let safe = match plan {
                Plan::Clause(clause) if !self.eager => table.strings[clause as usize].safe_length(self.progress),
                _ => 0,
            };
            self.safe_length = self.safe_length.min(safe);
        }
    }

    /// Steps into a string. Its text gets a tick of its own, so that undoing a failure in it keeps what its type
    /// decided.
    #[inline(always)]
    pub(crate) fn enter_string(&mut self) {
        self.tick += 1;
    }

    /// What has been worked out about the open string, which has this many bytes.
    pub(crate) fn scan(&self, length: usize) -> MutexGuard<'_, Scan> {
        self.scan.of(self.tick, length)
    }

    /// Whether an open string of this many bytes may change a verdict.
    #[inline(always)]
    pub(crate) fn watches(&self, length: usize) -> bool {
        length > self.safe_length
    }

    /// Whether an `enum` may apply to the open string. Such a string is checked from its first byte, which is how to
    /// tell.
    #[inline]
    pub(crate) fn may_be_listed(&self) -> bool {
        self.safe_length == 0
    }

    /// Whether a verdict still depends on the scalar being read.
    #[inline(always)]
    pub(crate) fn awaits_scalar(&self) -> bool {
        self.awaited != Awaited::Nothing
    }

    /// Judges the scalar being read, whole or in part.
    #[inline(always)]
    pub(crate) fn scalar(&mut self, table: &Table, scalar: Scalar<'_>) {
        for index in self.top.demands as usize..self.demands.len() {
            let demand = &self.demands[index];
            if demand.verdict == Verdict::Pending {
                let verdict = match scalar {
                    Scalar::Prefix(text) if self.eager => self.follow_patterns(table, demand.node, text),
                    _ => table.judge(table.plan(demand.node, scalar.class()), scalar, &mut self.progress),
                };
                if verdict == Verdict::Pending && !matches!(scalar, Scalar::Prefix(_)) {
                    self.give_up(self.demands[index].node);
                }
                self.decide(index, verdict);
            }
        }
        self.settle(table);
    }

    /// Judges an open string by its patterns too. Only rules do so, since the automata are costly to build.
    #[inline(never)]
    fn follow_patterns(&mut self, table: &Table, node: NodeId, text: Name<'_>) -> Verdict {
        let mut scan = self.scan.of(self.tick, text.text().len());
        let mut follow = |delegate: &Arc<Delegate>| {
            let walk = delegate.automata().last().map(|automaton| scan.walk_of(automaton));
            walk.map_or(Verdict::Pending, |walk| scan.walks[walk].judge_prefix(text.text()))
        };
        table.evaluate(table.plan(node, Class::String), |_, clause| {
            let clause = &table.strings[clause as usize];
            let others = clause.judge_prefix(text, &mut self.progress).unwrap_or(Verdict::Fail);
            clause.delegates.iter().map(&mut follow).fold(others, Ord::min)
        })
    }

    /// Judges the string being read by its text so far.
    #[inline(never)]
    pub(crate) fn prefix(&mut self, table: &Table, text: Name<'_>) {
        self.scalar(table, Scalar::Prefix(text));
    }

    /// The scalar has ended, as `value`. [`keep`](Self::keep) follows.
    #[inline(always)]
    pub(crate) fn end_scalar(&mut self, table: &Table, value: View<'_>) {
        if self.top.has_history && !self.refused {
            self.check_history(table, self.depth(), value);
            self.settle(table);
        }
    }

    /// After a string was refused, judges it again a character at a time, so that chunks make no difference to the
    /// error. Returns its shortest prefix that is refused; `None` if only the whole string is.
    #[cold]
    pub(crate) fn shortest_refused<'a>(&mut self, table: &Table, text: &'a str) -> Option<&'a str> {
        self.undo();
        self.progress = Progress::default();
        let mut prefixes = text.char_indices().map(|(at, character)| &text[..at + character.len_utf8()]);
        let refused = prefixes.find(|prefix| {
            self.prefix(table, Name::new(prefix));
            self.refused
        });
        if refused.is_none() {
            self.scalar(table, Scalar::string(text));
        }
        refused
    }
}
