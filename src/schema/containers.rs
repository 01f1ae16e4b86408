//! The rules for arrays and objects.

use super::order::{Order, Spelled};
use super::outline::Outline;
use super::table::{NodeId, Table};
use crate::name::{Name, NameBuf};

#[derive(Debug, Clone, Copy)]
pub(crate) struct Contains {
    pub(crate) node: NodeId,
    pub(crate) min: usize,
    pub(crate) max: usize,
    /// Whether a match counts as evaluated, as it does from 2020-12 on.
    pub(crate) annotates: bool,
}

#[derive(Debug, Clone)]
pub(crate) struct ArrayRule {
    pub(crate) node: NodeId,
    pub(crate) prefix: Box<[NodeId]>,
    /// For the items after the prefix.
    pub(crate) rest: Option<NodeId>,
    pub(crate) min_items: usize,
    pub(crate) max_items: usize,
    pub(crate) unique: bool,
    pub(crate) contains: Option<Contains>,
    pub(crate) unevaluated: Option<NodeId>,
    /// Whether it spells out a value under `enum` or `const`, and so evaluates nothing.
    pub(crate) constant: bool,
    pub(crate) outline: Outline,
}

impl ArrayRule {
    pub(super) fn new(node: NodeId) -> Self {
        Self {
            node,
            prefix: Box::default(),
            rest: None,
            min_items: 0,
            max_items: usize::MAX,
            unique: false,
            contains: None,
            unevaluated: None,
            constant: false,
            outline: Outline::GENERAL,
        }
    }

    #[inline(always)]
    pub(crate) fn item(&self, index: usize) -> NodeId {
        self.prefix.get(index).copied().or(self.rest).unwrap_or(NodeId::ANY)
    }

    /// Whether it needs more of a finished item than its verdict.
    #[inline(always)]
    pub(crate) fn tallies(&self) -> bool {
        self.unique | self.contains.is_some() | self.unevaluated.is_some()
    }

    /// Whether `prefixItems` or `items` takes this item away from `unevaluatedItems`.
    pub(crate) fn evaluates(&self, index: usize) -> bool {
        !self.constant && (index < self.prefix.len() || self.rest.is_some())
    }
}

/// A key that the rule names, under whichever keyword.
#[derive(Debug, Clone)]
pub(crate) struct Property {
    pub(crate) name: NameBuf,
    pub(crate) hash: u64,
    pub(crate) spelled: Spelled,
    /// All that the rule asks of its value.
    pub(crate) node: NodeId,
    pub(crate) evaluated: bool,
    /// For [`Outline::next`]: the same node, unless it refuses everything.
    pub(crate) next: NodeId,
}

const EMPTY: u32 = u32::MAX;

#[derive(Debug, Clone)]
pub(crate) struct ObjectRule {
    pub(crate) node: NodeId,
    /// The required ones come first.
    pub(crate) properties: Vec<Property>,
    pub(crate) required: usize,
    /// Open addressing over `properties`, at most half full: a look-up is a few instructions, with no call.
    index: Vec<u32>,
    pub(crate) order: Order,
    /// The delegate of each pattern, and its subschema.
    pub(crate) patterns: Box<[(u32, NodeId)]>,
    pub(crate) additional: Option<NodeId>,
    /// As [`Property::next`], for any other key.
    pub(crate) next_of_others: NodeId,
    pub(crate) names: Option<NodeId>,
    pub(crate) min_properties: usize,
    pub(crate) max_properties: usize,
    /// Pairs of properties, of which the first needs the second.
    pub(crate) dependencies: Vec<(usize, usize)>,
    pub(crate) unevaluated: Option<NodeId>,
    /// Whether it has `maxProperties`, `propertyNames` or `unevaluatedProperties`, which look at every key.
    pub(crate) checks_keys: bool,
    /// Whether it spells out a value under `enum` or `const`, and so evaluates nothing.
    pub(crate) constant: bool,
    pub(crate) outline: Outline,
}

impl ObjectRule {
    pub(super) fn new(node: NodeId, capacity: usize) -> Self {
        Self {
            node,
            properties: Vec::with_capacity(capacity),
            required: 0,
            index: vec![EMPTY; (8 * capacity).next_power_of_two().max(2)],
            order: Order::default(),
            patterns: Box::default(),
            additional: None,
            next_of_others: NodeId::NONE,
            names: None,
            min_properties: 0,
            max_properties: usize::MAX,
            dependencies: Vec::new(),
            checks_keys: false,
            unevaluated: None,
            constant: false,
            outline: Outline::GENERAL,
        }
    }

    /// The index of the property with this name, which is added if it is new.
    pub(super) fn intern(&mut self, name: &str) -> usize {
        let hash = Name::new(name).hash();
        self.find(Name::new(name), hash).unwrap_or_else(|| {
            self.properties.push(Property {
                name: NameBuf::new(name),
                hash,
                spelled: Spelled::new(name, self.properties.len()),
                node: NodeId::ANY,
                evaluated: false,
                next: NodeId::NONE,
            });
            let mut indexed = self.properties.len() - 1;
            if 2 * self.properties.len() > self.index.len() {
                (self.index, indexed) = (vec![EMPTY; 4 * self.index.len()], 0);
            }
            for (property, at) in self.properties[indexed..].iter().zip(indexed as u32..) {
                let slot = self.slot(property.name.as_name(), property.hash);
                self.index[slot] = at;
            }
            self.properties.len() - 1
        })
    }

    #[inline(always)]
    pub(crate) fn find(&self, name: Name<'_>, hash: u64) -> Option<usize> {
        self.property(name, hash).map(|(index, _)| index)
    }

    #[inline(always)]
    pub(crate) fn property(&self, name: Name<'_>, hash: u64) -> Option<(usize, &Property)> {
        let first = *self.index.get(hash as usize & self.index.len().wrapping_sub(1))? as usize;
        let property = self.properties.get(first)?;
        if property.name.is(name) {
            Some((first, property))
        } else {
            self.property_further_on(name.text(), name.head(), hash)
        }
    }

    #[cold]
    #[inline(never)]
    fn property_further_on(&self, text: &str, head: u128, hash: u64) -> Option<(usize, &Property)> {
        let index = self.index[self.slot(Name::from_parts(text, head), hash)] as usize;
        Some((index, self.properties.get(index)?))
    }

    /// Where in the index a name is, or would go.
    #[inline]
    fn slot(&self, name: Name<'_>, hash: u64) -> usize {
        let mut slot = hash as usize & (self.index.len() - 1);
        while self.properties.get(self.index[slot] as usize).is_some_and(|property| !property.name.is(name)) {
            slot = (slot + 1) & (self.index.len() - 1);
        }
        slot
    }

    /// Visits the subschemas for a key that is not under `properties`, and returns whether there were any.
    pub(crate) fn each_other_subschema(&self, table: &Table, key: &str, mut visit: impl FnMut(NodeId)) -> bool {
        let matched = self.matching_patterns(table, key).map(&mut visit).count() > 0;
        matched || self.additional.map(visit).is_some()
    }

    pub(crate) fn matching_patterns(&self, table: &Table, key: &str) -> impl Iterator<Item = NodeId> {
        self.patterns.iter().filter(move |(pattern, _)| table.matches(*pattern, key)).map(|(_, node)| *node)
    }

    /// Visits the subschemas for any key, and returns whether they take it away from `unevaluatedProperties`.
    pub(crate) fn each_subschema(&self, table: &Table, key: Name<'_>, mut visit: impl FnMut(NodeId)) -> bool {
        let evaluated = match self.find(key, key.hash()).map(|index| &self.properties[index]) {
            Some(property) => {
                visit(property.node);
                property.evaluated
            }
            None => self.each_other_subschema(table, key.text(), visit),
        };
        evaluated && !self.constant
    }
}
