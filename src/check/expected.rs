//! What the schema expects in the place being read, for the reader's coercions.

use super::{Checker, Demand, Role};
use crate::base::kind::Class;
use crate::base::name::Name;
use crate::schema::{NodeId, Plan, Table, Verdict};

impl Checker {
    /// The subschemas that the live branches have for the value being read, or awaited after its key.
    fn expected_nodes(&self) -> impl Iterator<Item = NodeId> {
        let is_live = |demand: &&Demand| demand.role == Role::Binding && self.threads[demand.thread as usize].is_live();
        let recorded = self.demands(self.depth()).iter().filter(is_live).map(|demand| demand.node);
        recorded.chain(self.has_unrecorded(self.depth()).then_some(self.top.outline.next))
    }

    /// The strings that an `enum` or `const` lists for that value. One may come more than once.
    pub(crate) fn choices<'t>(&self, table: &'t Table) -> Vec<&'t str> {
        self.expected_nodes().flat_map(|node| table.choices(node)).collect()
    }

    /// Whether the string that has begun must be one that is listed.
    #[inline(never)]
    pub(crate) fn must_be_listed(&self, table: &Table) -> bool {
        let lists = |demand: &Demand| {
            let unlisted = |_, rule: u32| match table.strings[rule as usize].choices {
                Some(_) => Verdict::Fail,
                None => Verdict::Pending,
            };
            demand.role == Role::Binding
                && table.evaluate(table.plan(demand.node, Class::String), unlisted) == Verdict::Fail
        };
        let (depth, demands) = (self.depth(), &self.demands[self.top.demands as usize..]);
        match demands {
            [demand] => lists(demand),
            _ if self.top.is_decisive && demands.len() == self.live().len() && demands.iter().all(lists) => true,
            _ => self.would_refuse(table, depth, |thread| self.demands_of(depth, thread).iter().any(lists)),
        }
    }

    /// Whether the member being read is declared, optional, and in some branch not nullable.
    pub(crate) fn may_leave_out(&self, table: &Table) -> bool {
        let required = |thread: usize| table.objects[self.threads[thread].rule as usize].required;
        let is_required = |thread| self.current(thread).is_some_and(|property| property < required(thread));
        self.live().any(|thread| self.threads[thread].is_live() && self.current(thread).is_some())
            && self.expected_nodes().any(|node| !table.admits(node, Class::Null))
            && !self.would_refuse(table, self.depth(), is_required)
    }

    /// Whether a live branch of the innermost object names this key.
    pub(crate) fn declares(&self, table: &Table, key: &str) -> bool {
        let key = Name::new(key);
        let mut live = self.threads[self.live()].iter().filter(|thread| thread.is_live());
        live.any(|thread| table.objects[thread.rule as usize].find(key, key.hash()).is_some())
    }
}

impl Table {
    /// The strings that an `enum` or `const` lists in any branch of a subschema.
    pub(crate) fn choices(&self, node: NodeId) -> impl Iterator<Item = &str> {
        let rules = self.rules(&self.node(node).plans[Class::String as usize]).iter();
        rules.flat_map(|&rule| self.strings[rule as usize].fits("").unwrap_or_default()).map(|choice| choice.text())
    }

    /// Whether the root, or an item of it, has a subschema for this key that some value satisfies.
    pub(crate) fn declares_at_root(&self, key: &str) -> bool {
        let (arrays, key) = (self.plan(NodeId::ROOT, Class::Array), Name::new(key));
        let items = self.rules(&arrays).iter().map(|&rule| self.arrays[rule as usize].item(0));
        let declares = |&rule: &u32| {
            let rule = &self.objects[rule as usize];
            let is_typed = |node| !self.node(node).accepts_all && !self.node(node).refuses_all;
            rule.find(key, key.hash()).is_some()
                || rule.matching_patterns(key.text()).next().is_some()
                || rule.additional.is_some_and(is_typed)
        };
        let plans: Vec<Plan> = items.chain([NodeId::ROOT]).map(|node| self.plan(node, Class::Object)).collect();
        plans.iter().flat_map(|plan| self.rules(plan)).any(declares)
    }
}
