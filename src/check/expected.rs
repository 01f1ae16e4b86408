//! What the schema expects in the place being read, for the reader's coercions.

use super::checker::Checker;
use super::reason::{list, quoted};
use super::records::{Demand, Role};
use crate::base::kind::Class;
use crate::base::name::Name;
use crate::schema::{NodeId, Plan, Table, Verdict};

impl Checker {
    /// The subschemas that the live branches have for the value being read, or awaited after its key.
    fn expected_nodes(&self) -> impl Iterator<Item = NodeId> {
        let is_live =
            |demand: &&Demand| demand.role == Role::Binding && self.branches[demand.branch as usize].is_live();
        let recorded = self.demands(self.depth()).iter().filter(is_live).map(|demand| demand.node);
        recorded.chain(self.has_unrecorded(self.depth()).then_some(self.top.summary.next))
    }

    /// The strings that an `enum` or `const` lists for that value. One may come more than once.
    pub(crate) fn choices<'t>(&self, table: &'t Table) -> Vec<&'t str> {
        self.expected_nodes().flat_map(|node| table.choices(node)).collect()
    }

    /// Those strings in words, if there are any.
    pub(crate) fn describe_choices(&self, table: &Table) -> Option<String> {
        let mut choices = self.choices(table);
        choices.sort_unstable();
        choices.dedup();
        (!choices.is_empty()).then(|| list(choices.into_iter().map(quoted).collect(), "and"))
    }

    /// Whether the string that has begun must be one that is listed.
    #[inline(never)]
    pub(crate) fn must_be_listed(&self, table: &Table) -> bool {
        let lists = |demand: &Demand| {
            let unlisted = |_, clause: u32| match table.strings[clause as usize].choices {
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
            _ => self.would_refuse(table, depth, |branch| self.demands_of(depth, branch).iter().any(lists)),
        }
    }

    /// Whether the member being read is declared, optional, and in some branch not nullable.
    pub(crate) fn may_leave_out(&self, table: &Table) -> bool {
        let required = |branch: usize| table.objects[self.branches[branch].clause as usize].required;
        let is_required = |branch| self.current(branch).is_some_and(|property| property < required(branch));
        let live = || self.live().filter(|&branch| self.branches[branch].is_live());
        !live().all(is_required)
            && live().any(|branch| self.current(branch).is_some())
            && self.expected_nodes().any(|node| !table.admits(node, Class::Null))
            && !self.would_refuse(table, self.depth(), is_required)
    }

    /// Whether a live branch of the innermost object names this key.
    pub(crate) fn declares(&self, table: &Table, key: &str) -> bool {
        let key = Name::new(key);
        let mut live = self.branches[self.live()].iter().filter(|branch| branch.is_live());
        live.any(|branch| table.objects[branch.clause as usize].find(key, key.hash()).is_some())
    }
}

impl Table {
    /// The strings that an `enum` or `const` lists in any branch of a subschema.
    pub(crate) fn choices(&self, node: NodeId) -> impl Iterator<Item = &str> {
        let clauses = self.clauses(&self.node(node).plans[Class::String as usize]).iter();
        clauses
            .flat_map(|&clause| self.strings[clause as usize].fits("").unwrap_or_default())
            .map(|choice| choice.text())
    }

    /// Whether the root, or an item of it, has a subschema for this key that some value satisfies.
    pub(crate) fn declares_at_root(&self, key: &str) -> bool {
        let (arrays, key) = (self.plan(NodeId::ROOT, Class::Array), Name::new(key));
        let items = self.clauses(&arrays).iter().map(|&clause| self.arrays[clause as usize].item(0));
        let declares = |&clause: &u32| {
            let clause = &self.objects[clause as usize];
            let is_typed = |node| !self.node(node).accepts_all && !self.node(node).refuses_all;
            clause.find(key, key.hash()).is_some()
                || clause.matching_patterns(key.text()).next().is_some()
                || clause.additional.is_some_and(is_typed)
        };
        let plans: Vec<Plan> = items.chain([NodeId::ROOT]).map(|node| self.plan(node, Class::Object)).collect();
        plans.iter().flat_map(|plan| self.clauses(plan)).any(declares)
    }
}
