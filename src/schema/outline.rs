//! The little that most rules ask of an array or an object, in a form that a checker copies when one opens.

use super::containers::{ArrayRule, ObjectRule};
use super::order::{EXPECTED, Spelled};
use super::table::{NodeId, RuleId, Table};
use crate::base::kind::Container;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[repr(u32)]
pub(crate) enum Way {
    /// The outline does not tell enough.
    General,
    /// Nothing is asked.
    Free,
    Object,
    Array,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Outline {
    pub(crate) way: Way,
    /// No table has it where the way is general or free.
    pub(crate) rule: RuleId,
    /// The subschema of the next value, or [`NodeId::NONE`].
    pub(crate) next: NodeId,
    /// With this many items, or required members, it may end.
    pub(crate) least: u32,
    /// How many children may begin.
    pub(crate) most: u32,
}

impl Outline {
    pub(crate) const GENERAL: Self =
        Self { way: Way::General, rule: RuleId::MAX, next: NodeId::NONE, least: u32::MAX, most: u32::MAX };
    pub(crate) const FREE: Self = Self { way: Way::Free, next: NodeId::ANY, least: 0, ..Self::GENERAL };

    /// Whether it tells all that a check of the container's beginning and end needs.
    #[inline(always)]
    pub(crate) fn is_whole(&self) -> bool {
        self.least != u32::MAX
    }

    fn of_array(id: usize, rule: &ArrayRule) -> Self {
        let next = if rule.prefix.is_empty() { rule.item(0) } else { NodeId::NONE };
        let [least, most] = [rule.min_items, rule.max_items].map(|count| count.try_into().unwrap_or(u32::MAX));
        if rule.tallies() { Self::GENERAL } else { Self { way: Way::Array, rule: id as RuleId, next, least, most } }
    }

    fn of_object(id: usize, rule: &ObjectRule) -> Self {
        let least = if rule.min_properties == 0 && rule.dependencies.is_empty() && rule.properties.len() <= 64 {
            rule.required as u32
        } else {
            u32::MAX
        };
        if rule.checks_keys {
            Self::GENERAL
        } else {
            Self { way: Way::Object, rule: id as RuleId, least, ..Self::GENERAL }
        }
    }
}

impl Table {
    #[inline(always)]
    pub(crate) fn outline(&self, container: Container, rule: RuleId) -> Outline {
        match container {
            Container::Array => self.arrays[rule as usize].outline,
            Container::Object => self.objects[rule as usize].outline,
        }
    }
}

/// Fills in the outline of each rule, and what each key leads to, once the nodes are known.
pub(super) fn draw(table: &mut Table) {
    let wanted = |node: NodeId| if table.nodes[node.index()].refuses_all { NodeId::NONE } else { node };
    for (id, rule) in table.arrays.iter_mut().enumerate() {
        rule.outline = Outline::of_array(id, rule);
    }
    for (id, rule) in table.objects.iter_mut().enumerate() {
        rule.outline = Outline::of_object(id, rule);
        rule.properties.iter_mut().for_each(|property| property.next = wanted(property.node));
        for property in rule.properties.iter_mut().take(EXPECTED).filter(|property| property.next != NodeId::NONE) {
            property.spelled = Spelled::of(property.name.as_name());
        }
        if rule.patterns.is_empty() {
            rule.next_of_others = wanted(rule.additional.unwrap_or(NodeId::ANY));
        }
    }
}
