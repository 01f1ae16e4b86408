//! The compiled form of a schema.

use std::sync::OnceLock;

use serde_json::Value;

use super::containers::{ArrayRule, ObjectRule};
use super::formula::Formula;
use super::glance::Glance;
use super::scalars::{NumberRule, StringRule};
use super::size::Sizes;
use crate::base::kind::Class;
use crate::base::limits::Limits;

/// A subschema.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct NodeId(pub(super) u32);

impl NodeId {
    /// What stands for an absent subschema, which allows anything.
    pub(crate) const ANY: Self = Self(0);
    pub(crate) const ROOT: Self = Self(1);
    /// No table has it.
    pub(crate) const NONE: Self = Self(u32::MAX);

    #[inline(always)]
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

/// An index into the rules of one class.
pub(crate) type RuleId = u32;

/// What a subschema asks of a value of one class.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Plan {
    Always,
    Never,
    Rule(RuleId),
    Formula(u32),
}

#[derive(Debug, Clone)]
pub(crate) struct Node {
    pub(crate) plans: [Plan; 7],
    pub(crate) accepts_all: bool,
    pub(crate) refuses_all: bool,
    pub(crate) glance: Glance,
}

impl Node {
    pub(super) fn new(table: &Table, plans: [Plan; 7]) -> Self {
        Self {
            plans,
            accepts_all: plans == [Plan::Always; 7],
            refuses_all: plans == [Plan::Never; 7],
            glance: Glance::of(table, &plans),
        }
    }
}

/// What of a subschema is needed only for messages and completions.
#[derive(Debug, Default)]
pub(crate) struct Origin {
    /// The subschema that holds this one under `keyword`; without one, `name` is the whole location.
    pub(super) parent: Option<NodeId>,
    pub(super) keyword: &'static str,
    pub(super) name: Option<Box<str>>,
    /// The subschema that a bare `$ref` leads to.
    pub(super) alias: Option<NodeId>,
    /// Whether it names its one value with `const`.
    pub(super) has_const: bool,
    pub(super) default: Option<Box<Value>>,
    /// With the steps that the search for it took.
    pub(crate) witness: OnceLock<(Option<Box<Witness>>, usize)>,
}

/// The value that stands in where a subschema's is missing.
#[derive(Debug, Clone)]
pub(crate) struct Witness {
    pub(crate) supplied: crate::tape::Supplied,
    /// The steps that each use of it is charged, so that many uses of a large one cannot exhaust memory.
    pub(crate) size: usize,
    pub(crate) is_default: bool,
    /// Whether no other value satisfies the subschema.
    pub(crate) is_only: bool,
}

/// A keyword that a value can fail.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Keyword {
    Type,
    Enum,
    Minimum,
    Maximum,
    MinLength,
    MaxLength,
    /// One of those left to `jsonschema`, by its position in the rule.
    Delegate(u32),
    MinItems,
    MaxItems,
    UniqueItems,
    MinContains,
    MaxContains,
    MinProperties,
    MaxProperties,
    Required,
    DependentRequired,
    PropertyNames,
    /// A key or an item where the subschema is `false`.
    Unwanted(NodeId),
    /// The subschema of a member or an item.
    Child,
}

#[derive(Debug, Default)]
pub(crate) struct Table {
    pub(crate) nodes: Vec<Node>,
    pub(crate) origins: Vec<Origin>,
    pub(crate) numbers: Vec<NumberRule>,
    pub(crate) strings: Vec<StringRule>,
    pub(crate) arrays: Vec<ArrayRule>,
    pub(crate) objects: Vec<ObjectRule>,
    pub(crate) formulas: Vec<Formula>,
    /// Whether some `unevaluated*` keyword depends on which other subschemas hold.
    pub(crate) annotates: bool,
    /// Whether some pattern may give up on a string.
    pub(crate) backtracks: bool,
    pub(crate) steps: usize,
    /// Boxed, so that the compiler knows that nothing in the table itself ever changes.
    pub(super) sizes: Box<OnceLock<Sizes>>,
}

impl Table {
    pub(super) fn any() -> Self {
        Self {
            nodes: vec![Node::new(&Self::default(), [Plan::Always; 7]); 2],
            origins: vec![Origin::default(), Origin::default()],
            steps: Limits::default().steps,
            ..Self::default()
        }
    }

    #[inline(always)]
    pub(crate) fn node(&self, node: NodeId) -> &Node {
        &self.nodes[node.index()]
    }

    #[inline(always)]
    pub(crate) fn plan(&self, node: NodeId, class: Class) -> Plan {
        self.node(node).plans[class as usize]
    }

    #[inline]
    pub(crate) fn admits(&self, node: NodeId, class: Class) -> bool {
        self.plan(node, class) != Plan::Never
    }

    /// The rules that a plan consults.
    #[inline(always)]
    pub(crate) fn rules<'a>(&'a self, plan: &'a Plan) -> &'a [RuleId] {
        match plan {
            Plan::Always | Plan::Never => &[],
            Plan::Rule(rule) => std::slice::from_ref(rule),
            Plan::Formula(formula) => &self.formulas[*formula as usize].rules,
        }
    }

    fn aliases(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(node), |node| self.origins[node.index()].alias).take(self.origins.len())
    }

    /// The keyword under which a subschema lists its values.
    pub(crate) fn listing_keyword(&self, node: NodeId) -> &'static str {
        if self.aliases(node).any(|node| self.origins[node.index()].has_const) { "const" } else { "enum" }
    }

    /// The keyword that a subschema stands under; `None` for the root.
    pub(crate) fn keyword_above(&self, node: NodeId) -> Option<&'static str> {
        let chain = std::iter::successors(Some(node), |node| self.origins[node.index()].parent);
        chain.map(|node| self.origins[node.index()].keyword).find(|keyword| !keyword.is_empty())
    }

    pub(crate) fn default_of(&self, node: NodeId) -> Option<&Value> {
        self.aliases(node).find_map(|node| self.origins[node.index()].default.as_deref())
    }

    /// Where the keywords of a subschema stand, as a URI reference.
    pub(crate) fn location(&self, node: NodeId) -> String {
        let target = self.aliases(node).last();
        let chain: Vec<_> = std::iter::successors(target, |node| self.origins[node.index()].parent).collect();
        let mut location = String::new();
        for origin in chain.iter().rev().map(|node| &self.origins[node.index()]) {
            if origin.parent.is_none() {
                location.push_str(origin.name.as_deref().unwrap_or("#"));
                continue;
            }
            for token in [Some(origin.keyword).filter(|keyword| !keyword.is_empty()), origin.name.as_deref()] {
                let Some(token) = token else { continue };
                location.push('/');
                referencing::write_escaped_str(&mut location, token);
            }
        }
        location
    }
}
