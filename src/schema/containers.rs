//! The clauses for arrays and objects.

use std::sync::Arc;

use super::delegate::Delegate;
use super::ids::{NodeId, Verdict};
use super::index::Index;
use super::keyword::{ArrayKeyword, Keywords, ObjectKeyword};
use super::order::{EXPECTED, Order, Spelled};
use crate::base::name::{Name, NameBuf};

/// What `contains` asks: how many items must and may satisfy a subschema.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Matches {
    pub(crate) node: NodeId,
    pub(crate) min: usize,
    pub(crate) max: usize,
    /// Whether a match counts as evaluated, as it does from 2020-12 on.
    pub(crate) annotates: bool,
}

#[derive(Debug, Clone)]
pub(crate) struct ArrayClause {
    pub(crate) node: NodeId,
    pub(crate) keywords: Keywords<ArrayKeyword>,
    pub(crate) prefix: Box<[NodeId]>,
    /// For the items after the prefix.
    pub(crate) rest: Option<NodeId>,
    pub(crate) min_items: usize,
    pub(crate) max_items: usize,
    pub(crate) unique: bool,
    pub(crate) contains: Option<Matches>,
    pub(crate) unevaluated: Option<NodeId>,
    /// Whether it spells out a value under `enum` or `const`, and so evaluates nothing.
    pub(crate) constant: bool,
}

impl ArrayClause {
    pub(super) fn new(node: NodeId, keywords: &[ArrayKeyword]) -> Self {
        Self {
            node,
            keywords: Keywords::of(keywords),
            prefix: Box::default(),
            rest: None,
            min_items: 0,
            max_items: usize::MAX,
            unique: false,
            contains: None,
            unevaluated: None,
            constant: false,
        }
    }

    #[inline(always)]
    pub(crate) fn item(&self, index: usize) -> NodeId {
        self.prefix.get(index).copied().or(self.rest).unwrap_or(NodeId::ANY)
    }

    /// Whether something must be remembered of each finished item: its hash, or what it has matched.
    #[inline(always)]
    pub(crate) fn needs_history(&self) -> bool {
        self.unique | self.contains.is_some() | self.unevaluated.is_some()
    }

    /// Whether `prefixItems` or `items` takes this item away from `unevaluatedItems`.
    pub(crate) fn evaluates(&self, index: usize) -> bool {
        !self.constant && (index < self.prefix.len() || self.rest.is_some())
    }
}

/// A key that the clause names, under whichever keyword.
#[derive(Debug, Clone)]
pub(crate) struct Property {
    pub(crate) name: NameBuf,
    pub(crate) spelled: Spelled,
    /// All that the clause asks of its value.
    pub(crate) node: NodeId,
    pub(crate) evaluated: bool,
    /// For the fast path: the same node, or [`NodeId::NONE`] if that refuses everything.
    pub(crate) next: NodeId,
}

impl AsRef<NameBuf> for Property {
    #[inline(always)]
    fn as_ref(&self) -> &NameBuf {
        &self.name
    }
}

#[derive(Debug)]
pub(crate) struct ObjectClause {
    pub(crate) node: NodeId,
    pub(crate) keywords: Keywords<ObjectKeyword>,
    /// The required ones come first.
    pub(crate) properties: Vec<Property>,
    pub(crate) required: usize,
    index: Index,
    pub(crate) order: Order,
    /// The delegate of each pattern, and its subschema.
    pub(crate) patterns: Box<[(Arc<Delegate>, NodeId)]>,
    pub(crate) additional: Option<NodeId>,
    /// As [`Property::next`], for any other key.
    pub(crate) next_of_others: NodeId,
    pub(crate) names: Option<NodeId>,
    pub(crate) min_properties: usize,
    pub(crate) max_properties: usize,
    /// Pairs of properties, of which the first needs the second.
    pub(crate) dependencies: Vec<(usize, usize)>,
    pub(crate) unevaluated: Option<NodeId>,
    /// Whether it spells out a value under `enum` or `const`, and so evaluates nothing.
    pub(crate) constant: bool,
}

impl ObjectClause {
    pub(super) fn new(node: NodeId, keywords: &[ObjectKeyword], capacity: usize) -> Self {
        Self {
            node,
            keywords: Keywords::of(keywords),
            properties: Vec::with_capacity(capacity),
            required: 0,
            index: Index::with_capacity(capacity),
            order: Order::default(),
            patterns: Box::default(),
            additional: None,
            next_of_others: NodeId::NONE,
            names: None,
            min_properties: 0,
            max_properties: usize::MAX,
            dependencies: Vec::new(),
            unevaluated: None,
            constant: false,
        }
    }

    /// The index of the property with this name, which is added if it is new.
    pub(super) fn intern(&mut self, name: &str) -> usize {
        self.find(Name::new(name), Name::new(name).hash()).unwrap_or_else(|| {
            self.properties.push(Property {
                name: NameBuf::new(name),
                spelled: Spelled::NEVER,
                node: NodeId::ANY,
                evaluated: false,
                next: NodeId::NONE,
            });
            self.index.add_last(&self.properties);
            self.properties.len() - 1
        })
    }

    /// Works out what the fast path needs of each key, once it is known which subschemas refuse everything.
    pub(super) fn prepare_keys(&mut self, refuses_all: impl Fn(NodeId) -> bool) {
        let wanted = |node| if refuses_all(node) { NodeId::NONE } else { node };
        for (index, property) in self.properties.iter_mut().enumerate() {
            property.next = wanted(property.node);
            if index < EXPECTED && property.next != NodeId::NONE {
                property.spelled = Spelled::of(property.name.as_name());
            }
        }
        if self.patterns.is_empty() {
            self.next_of_others = wanted(self.additional.unwrap_or(NodeId::ANY));
        }
    }

    /// A property that an object has, and one that this needs and the object lacks.
    pub(crate) fn unmet_dependency(&self, has: impl Fn(usize) -> bool) -> Option<(usize, usize)> {
        self.dependencies.iter().copied().find(|&(key, needed)| has(key) && !has(needed))
    }

    /// Whether all that it asks of a key is that the value satisfy the key's subschemas.
    #[inline(always)]
    pub(crate) fn takes_any_key(&self) -> bool {
        use ObjectKeyword::*;
        self.keywords.are_among(&[
            Properties,
            PatternProperties,
            AdditionalProperties,
            Required,
            MinProperties,
            Dependencies,
            DependentRequired,
        ])
    }

    #[inline(always)]
    pub(crate) fn find(&self, name: Name<'_>, hash: u64) -> Option<usize> {
        self.property(name, hash).map(|(index, _)| index)
    }

    #[inline(always)]
    pub(crate) fn property(&self, name: Name<'_>, hash: u64) -> Option<(usize, &Property)> {
        self.index.find(&self.properties, name, hash)
    }

    /// Visits the subschemas for a key that is not under `properties`, and returns whether there were any.
    pub(crate) fn each_other_subschema(&self, key: &str, mut visit: impl FnMut(NodeId)) -> bool {
        let matched = self.matching_patterns(key).map(&mut visit).count() > 0;
        matched || self.additional.map(visit).is_some()
    }

    pub(crate) fn matching_patterns(&self, key: &str) -> impl Iterator<Item = NodeId> {
        self.patterns.iter().filter(move |(pattern, _)| pattern.test(key) == Verdict::Pass).map(|(_, node)| *node)
    }

    /// Whether a pattern backtracks too much to tell if it matches the key.
    pub(crate) fn gives_up_on(&self, key: &str) -> bool {
        self.patterns.iter().any(|(it, _)| it.most_backtracks(key.len()) > 0 && it.test(key) == Verdict::Pending)
    }

    /// Visits the subschemas for any key, and returns whether they take it away from `unevaluatedProperties`.
    pub(crate) fn each_subschema(&self, key: Name<'_>, mut visit: impl FnMut(NodeId)) -> bool {
        let evaluated = match self.find(key, key.hash()).map(|index| &self.properties[index]) {
            Some(property) => {
                visit(property.node);
                property.evaluated
            }
            None => self.each_other_subschema(key.text(), visit),
        };
        evaluated && !self.constant
    }
}
