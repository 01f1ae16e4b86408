//! The short way through a container on which at most one rule is live, as is so for nearly all: by its outline.
//!
//! A `pass_` method does what the general way would do for a token that fails nothing, and returns `Some`. For any
//! other token it changes nothing, and the general way takes it. An eager check never comes this way.
//!
//! The demand on a member goes on record only when its value begins, and none does for a value that comes whole.

use super::scalar::Awaited;
use super::{Checker, Demand, Frame, NONE, Role, Thread};
use crate::base::kind::{Class, Container};
use crate::base::name::Name;
use crate::schema::{Node, NodeId, ObjectRule, Outline, Plan, Scalar, Spelled, Table, Verdict, Way};

impl Checker {
    /// With `learns`, the key is expected in this place from now on.
    #[inline(always)]
    pub(crate) fn pass_key(&mut self, table: &Table, key: Name<'_>, hash: u64, learns: bool) -> Option<()> {
        if self.top.outline.way == Way::Object {
            let rule = table.objects.get(self.top.outline.rule as usize)?;
            self.top.outline.next = self.pass_member(self.top.live.0 as usize, rule, key, hash, learns)?;
        } else if self.top.outline.way != Way::Free {
            return None;
        }
        self.next_member();
        Some(())
    }

    /// Offers `take` the key that is likely to come next, if it is new. Only an object's own outline has a rule.
    #[inline(always)]
    pub(crate) fn pass_expected_key<T>(
        &mut self,
        table: &Table,
        take: impl FnOnce(&Spelled) -> Option<T>,
    ) -> Option<T> {
        let (rule, thread) = (self.top.outline.rule, self.top.live.0);
        let (rule, thread) = (table.objects.get(rule as usize)?, self.threads.get_mut(thread as usize)?);
        let index = Some(rule.order.after(thread.current)).filter(|&index| thread.seen >> index & 1 == 0)?;
        let property = rule.properties.get(index)?;
        let taken = take(&property.spelled)?;
        thread.note_property(index, index < rule.required);
        self.top.outline.next = property.next;
        self.next_member();
        Some(taken)
    }

    /// Whether the key is a property that the one live rule has yet to see, and so is new.
    #[inline(always)]
    pub(crate) fn lacks(&self, table: &Table, key: Name<'_>, hash: u64) -> bool {
        let Frame { outline: Outline { way: Way::Object, rule, .. }, live, .. } = *self.top else { return false };
        table.objects[rule as usize].find(key, hash).is_some_and(|property| !self.has_seen(live.0 as usize, property))
    }

    /// Tells a thread of a key, and returns the one subschema of its value. `None` if it is not that simple.
    #[inline(always)]
    fn pass_member(
        &mut self,
        thread: usize,
        rule: &ObjectRule,
        key: Name<'_>,
        hash: u64,
        learns: bool,
    ) -> Option<NodeId> {
        match rule.property(key, hash) {
            Some((index, property)) if property.next != NodeId::NONE => {
                if learns {
                    rule.order.learn(self.threads[thread].current, index);
                }
                self.note_key(thread, rule, Some(index));
                Some(property.next)
            }
            None if rule.next_of_others != NodeId::NONE => {
                self.note_key(thread, rule, None);
                Some(rule.next_of_others)
            }
            _ => None,
        }
    }

    /// All that is asked of the next value, if the outline tells.
    #[inline(always)]
    pub(crate) fn next_node<'t>(&self, table: &'t Table) -> Option<&'t Node> {
        table.nodes.get(self.top.outline.next.index()).filter(|_| self.top.begun < self.top.outline.most)
    }

    /// A scalar has come whole, and `holds` tells whether it satisfies the [next node](Self::next_node).
    #[inline(always)]
    pub(crate) fn pass_whole(&mut self, holds: bool) -> Option<()> {
        holds.then(|| self.top.begun += u32::from(self.top.outline.way == Way::Array))
    }

    #[inline(always)]
    fn pass_begin(&mut self, table: &Table, class: Class) -> Option<Plan> {
        let plan = Some(self.next_node(table)?.plans[class as usize]).filter(|&plan| plan != Plan::Never)?;
        if self.top.outline.way == Way::Free {
            self.begin_child();
        } else {
            self.begin_demanded(plan, class)?;
        }
        Some(plan)
    }

    #[inline(always)]
    fn begin_demanded(&mut self, plan: Plan, class: Class) -> Option<()> {
        (self.demands.len() < self.demands.capacity()).then_some(())?;
        let (verdict, threads) = match (plan, class) {
            (Plan::Always, _) => (Verdict::Pass, NONE),
            (_, Class::Array | Class::Object) => (Verdict::Pending, self.threads.len() as u32),
            _ => (Verdict::Pending, NONE),
        };
        self.demands.push(Demand {
            verdict,
            threads,
            ..Demand::new(self.top.live.0, self.top.outline.next, Role::Binding)
        });
        self.begin_child();
        Some(())
    }

    /// A member has begun with its key, but an item begins with its value.
    #[inline(always)]
    fn begin_child(&mut self) {
        self.tick += 1;
        if matches!(self.top.container, Some(Container::Array)) {
            self.next_child();
        }
    }

    #[inline(always)]
    pub(crate) fn pass_open(&mut self, table: &Table, container: Container) -> Option<()> {
        if let Plan::Rule(rule) = self.next_node(table)?.plans[Class::from(container) as usize]
            && let outline = table.outline(container, rule)
            && outline.is_whole()
        {
            self.begin_demanded(Plan::Rule(rule), container.into())?;
            self.step_in(container, true);
            self.top.outline = outline;
            self.top.live.1 += 1;
            self.threads.push(Thread::new(rule));
            return Some(());
        }
        let plan = self.pass_begin(table, container.into())?;
        self.step_in(container, true);
        if plan != Plan::Always {
            self.spawn(table, plan, container);
            self.top.is_decisive = table.is_flat(plan);
        }
        Some(())
    }

    #[inline(always)]
    pub(crate) fn pass_close(&mut self) -> Option<()> {
        let Outline { way, least, .. } = self.top.outline;
        let count = if way == Way::Object { self.threads.get(self.top.live.0 as usize)?.found } else { self.top.begun };
        (self.top.is_decisive && count >= least).then_some(())?;
        self.step_out();
        self.drop_demands();
        Some(())
    }

    #[inline(always)]
    pub(crate) fn pass_begin_scalar(&mut self, table: &Table, class: Class) -> Option<()> {
        let plan = self.pass_begin(table, class)?;
        self.expect_scalar(class);
        if plan != Plan::Always {
            self.await_scalar(table, class, plan, Awaited::Sole(self.top.outline.next));
        }
        Some(())
    }

    /// The string being read has grown.
    #[inline(always)]
    pub(crate) fn pass_prefix(&mut self, table: &Table, text: Name<'_>) -> Option<()> {
        self.pass_prefix_in_parts(table, text.text(), text.head())
    }

    #[inline(never)]
    fn pass_prefix_in_parts(&mut self, table: &Table, text: &str, head: u128) -> Option<()> {
        let Awaited::Sole(node) = self.awaited else { return None };
        let text = Name::from_parts(text, head);
        match table.plan(node, Class::String) {
            Plan::Rule(rule) => {
                let rule = &table.strings[rule as usize];
                (rule.judge_open(text, &mut self.progress) == Ok(Verdict::Pending)).then_some(())?;
                self.safe_length = rule.safe_length(self.progress);
                Some(())
            }
            plan => (table.judge(plan, Scalar::Prefix(text), &mut self.progress) == Verdict::Pending).then_some(()),
        }
    }

    /// The scalar being read has ended, and `holds` tells whether it satisfies a subschema.
    #[inline(always)]
    pub(crate) fn pass_scalar(&mut self, table: &Table, holds: impl FnOnce(&Node) -> bool) -> Option<()> {
        let is_settled = match self.awaited {
            Awaited::Nothing => !self.top.tallies,
            Awaited::Sole(node) => holds(table.node(node)),
            Awaited::Several => false,
        };
        is_settled.then(|| self.drop_demands())
    }

    /// Whether there is a demand on the unfinished member of the object at `depth` that is not yet on record.
    pub(crate) fn has_unrecorded(&self, depth: usize) -> bool {
        let Frame { outline: Outline { way, next, .. }, live, .. } = *self.frame(depth);
        way == Way::Object
            && next != NodeId::NONE
            && self.demands(depth).is_empty()
            && (next != NodeId::ANY || self.current(live.0 as usize).is_some())
    }

    /// The demand on a member that is not yet on record, if there is one.
    #[inline(always)]
    pub(super) fn take_unrecorded(&mut self) -> Option<NodeId> {
        let Outline { way, next, .. } = &mut self.top.outline;
        (*way == Way::Object).then(|| std::mem::replace(next, NodeId::NONE)).filter(|&node| node != NodeId::NONE)
    }
}
