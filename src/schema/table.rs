//! The compiled form of a schema.

use std::any::Any;
use std::sync::OnceLock;

use serde_json::Value;

use super::containers::{ArrayClause, ObjectClause};
use super::formula::Formula;
use super::ids::{ClauseId, NodeId, Plan};
use super::scalars::{NumberClause, StringClause};
use super::summary::{ContainerSummary, NumberSummary, StringSummary};
use crate::base::kind::{Class, Container};
use crate::base::limits::Limits;

/// The compiled summary of a subschema: a plan for each class of value, and what the fast paths go by.
#[derive(Debug, Clone)]
pub(crate) struct Node {
    pub(crate) plans: [Plan; 7],
    pub(crate) accepts_all: bool,
    pub(crate) refuses_all: bool,
    pub(crate) strings: StringSummary,
    pub(crate) numbers: NumberSummary,
    arrays: ContainerSummary,
    objects: ContainerSummary,
}

impl Node {
    pub(super) fn new(table: &Table, plans: [Plan; 7]) -> Self {
        let of = |container: Container| match plans[Class::from(container) as usize] {
            Plan::Clause(clause) => table.summary(container, clause),
            _ => ContainerSummary::GENERAL,
        };
        Self {
            plans,
            accepts_all: plans == [Plan::Always; 7],
            refuses_all: plans == [Plan::Never; 7],
            strings: StringSummary::of(plans[Class::String as usize], &table.strings),
            numbers: NumberSummary::of(plans[Class::Number as usize], &table.numbers),
            arrays: of(Container::Array),
            objects: of(Container::Object),
        }
    }

    #[inline(always)]
    pub(crate) fn summary(&self, container: Container) -> &ContainerSummary {
        if container == Container::Array { &self.arrays } else { &self.objects }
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
}

#[derive(Debug, Default)]
pub(crate) struct Table {
    pub(crate) nodes: Vec<Node>,
    pub(crate) origins: Vec<Origin>,
    pub(crate) numbers: Vec<NumberClause>,
    pub(crate) strings: Vec<StringClause>,
    pub(crate) arrays: Vec<ArrayClause>,
    pub(crate) objects: Vec<ObjectClause>,
    pub(crate) formulas: Vec<Formula>,
    /// Whether some `unevaluated*` keyword depends on which other subschemas hold.
    pub(crate) annotates: bool,
    /// Whether some pattern may give up on a string.
    pub(crate) backtracks: bool,
    pub(crate) steps: usize,
    /// What completions work out once. It is boxed, so that the compiler knows that the table itself never changes.
    pub(crate) cache: Box<OnceLock<Box<dyn Any + Send + Sync>>>,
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

    /// The clauses that a plan consults.
    #[inline(always)]
    pub(crate) fn clauses<'a>(&'a self, plan: &'a Plan) -> &'a [ClauseId] {
        match plan {
            Plan::Always | Plan::Never => &[],
            Plan::Clause(clause) => std::slice::from_ref(clause),
            Plan::Formula(formula) => &self.formulas[*formula as usize].clauses,
        }
    }

    /// The summary of one clause, for when it is the only live one of a union.
    #[inline(always)]
    pub(crate) fn summary(&self, container: Container, clause: ClauseId) -> ContainerSummary {
        match container {
            Container::Array => ContainerSummary::of_array(clause, &self.arrays[clause as usize]),
            Container::Object => ContainerSummary::of_object(clause, &self.objects[clause as usize]),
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
