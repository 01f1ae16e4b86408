//! The member whose string alone picks the branch of a union, as in most that tools and typed languages write.

use super::table::{NodeId, Plan, RuleId, Table};
use crate::base::kind::Class;
use crate::base::name::NameBuf;

#[derive(Debug, Clone)]
pub(crate) struct Tag {
    pub(crate) name: NameBuf,
    /// One for each rule of the formula, in their order. No two have the same value.
    pub(crate) branches: Box<[Branch]>,
}

#[derive(Debug, Clone)]
pub(crate) struct Branch {
    /// The tag among the rule's properties. A rule with a whole outline has at most 64.
    pub(crate) property: u8,
    pub(crate) is_required: bool,
    pub(crate) node: NodeId,
    /// The one string that `node` takes.
    pub(crate) value: NameBuf,
}

impl Tag {
    fn of(table: &Table, rules: &[RuleId]) -> Option<Self> {
        rules.iter().all(|&rule| table.objects[rule as usize].outline.is_whole()).then_some(())?;
        table.objects[*rules.first()? as usize].properties.iter().find_map(|property| {
            let branches: Box<[_]> =
                rules.iter().map(|&rule| Branch::of(table, rule, &property.name)).collect::<Option<_>>()?;
            let mut values: Vec<_> = branches.iter().map(|branch| branch.value.text()).collect();
            values.sort_unstable();
            values.is_sorted_by(|a, b| a != b).then(|| property.name.clone()).map(|name| Self { name, branches })
        })
    }
}

impl Branch {
    fn of(table: &Table, rule: RuleId, name: &NameBuf) -> Option<Self> {
        let (rule, name) = (&table.objects[rule as usize], name.as_name());
        let (at, property) = rule.property(name, name.hash())?;
        let value = table.node(property.node).glance.only_string()?.clone();
        Some(Self { property: at as u8, is_required: at < rule.required, node: property.node, value })
    }
}

/// Finds the tag of each union of objects that has one, once the outlines are known.
pub(super) fn find(table: &mut Table) {
    let mut is_tried = vec![false; table.formulas.len()];
    for node in 0..table.nodes.len() {
        if let Plan::Formula(id) = table.nodes[node].plans[Class::Object as usize]
            && table.formulas[id as usize].is_flat
            && !std::mem::replace(&mut is_tried[id as usize], true)
        {
            table.formulas[id as usize].tag = Tag::of(table, &table.formulas[id as usize].rules);
        }
    }
}
