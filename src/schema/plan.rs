//! Joins the clauses and logic of all subschemas into plans, folding away what the class of a value decides.

use hashbrown::HashMap;

use super::formula::{Formula, Gate};
use super::ids::{ClauseId, NodeId, Plan};
use super::table::{Node, Table};
use crate::base::error::{Error, ErrorKind};
use crate::base::kind::Class;

/// How many subschemas may apply to one value through one another.
const MOST_NESTED: usize = 200;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
pub(super) enum Term {
    #[default]
    Always,
    Never,
    Clause(ClauseId),
    Gate(u32),
}

impl Term {
    pub(super) fn push<R>(clauses: &mut Vec<R>, clause: R) -> Self {
        clauses.push(clause);
        Self::Clause(clauses.len() as ClauseId - 1)
    }
}

/// A keyword that applies other subschemas to the same value.
#[derive(Debug)]
pub(super) enum Logic {
    All(Vec<NodeId>),
    Any(Vec<NodeId>),
    One(Vec<NodeId>),
    Not(NodeId),
    If([NodeId; 3]),
    /// The arrays and objects of an `enum`.
    Among(Vec<NodeId>),
}

impl Logic {
    fn nodes(&self) -> &[NodeId] {
        match self {
            Self::All(nodes) | Self::Any(nodes) | Self::One(nodes) | Self::Among(nodes) => nodes,
            Self::Not(node) => std::slice::from_ref(node),
            Self::If(nodes) => nodes,
        }
    }
}

/// One subschema as it was written: its own clause for each class, and its logic.
#[derive(Debug, Default)]
pub(super) struct Source {
    pub(super) clauses: [Term; 7],
    pub(super) logic: Vec<Logic>,
    pub(super) nullable: bool,
}

impl Source {
    pub(super) fn never() -> Self {
        Self { clauses: [Term::Never; 7], ..Self::default() }
    }
}

pub(super) fn too_large(steps: usize) -> Error {
    Error::new(ErrorKind::Limit, format!("compiling the schema takes more than the limit of {steps} steps"))
}

pub(super) fn build(sources: &[Source], table: &mut Table, mut steps: usize) -> Result<(), Error> {
    let mut graph = Graph { table, terms: vec![[Term::Always; 7]; sources.len()], gates: Vec::new() };
    for node in in_order(sources, graph.table)? {
        graph.terms[node.index()] = Class::ALL.map(|class| graph.join(node, &sources[node.index()], class));
    }
    let Graph { terms, gates, .. } = graph;
    let mut formulas = HashMap::new();
    for (terms, applied) in terms.into_iter().zip(applied_directly(table, sources.len())) {
        let mut plans = [Plan::Always; 7];
        for (plan, term) in plans.iter_mut().zip(terms) {
            *plan = match term {
                Term::Always => Plan::Always,
                Term::Never => Plan::Never,
                Term::Clause(clause) => Plan::Clause(clause),
                // This node is only ever a term in the formulas of others, so nothing reads its own plan.
                Term::Gate(_) if !applied => Plan::Always,
                Term::Gate(gate) => match formulas.entry(gate) {
                    hashbrown::hash_map::Entry::Occupied(known) => Plan::Formula(*known.get()),
                    hashbrown::hash_map::Entry::Vacant(new) => {
                        let formula = flatten(&gates, gate);
                        steps = steps.checked_sub(formula.result() / 4).ok_or_else(|| too_large(table.steps))?;
                        table.formulas.push(formula);
                        Plan::Formula(*new.insert(table.formulas.len() as u32 - 1))
                    }
                },
            };
        }
        table.nodes.push(Node::new(table, plans));
    }
    table.objects.iter_mut().for_each(|clause| clause.prepare_keys(|node| table.nodes[node.index()].refuses_all));
    Ok(())
}

/// Which nodes are the root, or the subschema of a key, member or item.
fn applied_directly(table: &Table, count: usize) -> Vec<bool> {
    let mut applied = vec![false; count];
    let of_arrays = table.arrays.iter().flat_map(|clause| {
        let others = [clause.rest, clause.unevaluated, clause.contains.map(|contains| contains.node)];
        clause.prefix.iter().copied().chain(others.into_iter().flatten())
    });
    let of_objects = table.objects.iter().flat_map(|clause| {
        let named =
            clause.properties.iter().map(|property| property.node).chain(clause.patterns.iter().map(|pair| pair.1));
        named.chain([clause.additional, clause.names, clause.unevaluated].into_iter().flatten())
    });
    of_arrays.chain(of_objects).chain([NodeId::ROOT]).for_each(|node| applied[node.index()] = true);
    applied
}

/// Sorts the nodes so that each comes after those that its logic applies. In a cycle, the node that is met again still
/// has its initial terms, which allow anything. `jsonschema` treats a cycle so too.
fn in_order(sources: &[Source], table: &Table) -> Result<Vec<NodeId>, Error> {
    let inputs = |node: NodeId| sources[node.index()].logic.iter().flat_map(Logic::nodes).copied();
    let (mut order, mut stack) = (Vec::with_capacity(sources.len()), Vec::new());
    let mut heights: Vec<Option<usize>> = vec![None; sources.len()];
    for start in (0..sources.len() as u32).map(NodeId) {
        let mut next = Some(start);
        loop {
            if let Some(node) = next.filter(|node| heights[node.index()].is_none()) {
                heights[node.index()] = Some(0);
                stack.push((node, inputs(node)));
            }
            let Some((node, rest)) = stack.last_mut() else { break };
            next = rest.next();
            if next.is_none() {
                let node = *node;
                let own = usize::from(table.origins[node.index()].alias.is_none());
                let height = own + inputs(node).filter_map(|input| heights[input.index()]).max().unwrap_or(0);
                if height > MOST_NESTED {
                    let message = format!("subschemas apply to one value past the nesting limit of {MOST_NESTED}");
                    return Err(Error::new(ErrorKind::Limit, message).with_schema_location(table.location(node)));
                }
                heights[node.index()] = Some(height);
                order.push(node);
                stack.pop();
            }
        }
    }
    Ok(order)
}

struct Graph<'t> {
    table: &'t Table,
    terms: Vec<[Term; 7]>,
    gates: Vec<(Gate<Term>, NodeId)>,
}

impl Graph<'_> {
    fn join(&mut self, node: NodeId, source: &Source, class: Class) -> Term {
        let own = source.clauses[class as usize];
        if source.nullable && class == Class::Null {
            return Term::Always;
        }
        let unevaluated = match (own, class) {
            (Term::Clause(clause), Class::Array) => self.table.arrays[clause as usize].unevaluated.is_some(),
            (Term::Clause(clause), Class::Object) => self.table.objects[clause as usize].unevaluated.is_some(),
            _ => false,
        };
        let rest = if own == Term::Never || source.logic.is_empty() {
            own
        } else {
            let applied = source.logic.iter().map(|logic| self.apply(node, logic, class));
            let terms = [own].into_iter().chain(applied).collect();
            self.all(node, terms)
        };
        if unevaluated && rest != Term::Never { self.gate(node, Gate::Unevaluated([rest, own])) } else { rest }
    }

    fn apply(&mut self, node: NodeId, logic: &Logic, class: Class) -> Term {
        let is_container = matches!(class, Class::Array | Class::Object);
        // A subschema that cannot change the verdict may still evaluate a child.
        let keeps_all = self.table.annotates && is_container;
        let mut terms: Vec<_> = logic.nodes().iter().map(|input| self.terms[input.index()][class as usize]).collect();
        if matches!(logic, Logic::Any(_) | Logic::One(_) | Logic::Among(_)) {
            terms.retain(|term| *term != Term::Never);
        }
        let certain = terms.iter().filter(|term| **term == Term::Always).count();
        match (logic, &terms[..]) {
            (Logic::All(_), _) => self.all(node, terms),
            (Logic::Among(_), _) if !is_container => Term::Always,
            (Logic::Any(_) | Logic::One(_) | Logic::Among(_), []) => Term::Never,
            (Logic::Any(_) | Logic::One(_) | Logic::Among(_), &[only]) => only,
            (Logic::Any(_), _) if certain == terms.len() || (certain > 0 && !keeps_all) => Term::Always,
            (Logic::Any(_) | Logic::Among(_), _) => self.gate(node, Gate::Any(terms.into())),
            (Logic::One(_), _) if certain > 1 => Term::Never,
            (Logic::One(_), _) => self.gate(node, Gate::One(terms.into())),
            (Logic::Not(_), [Term::Always]) => Term::Never,
            (Logic::Not(_), [Term::Never]) => Term::Always,
            (Logic::Not(_), _) => self.gate(node, Gate::Not(terms[0])),
            (Logic::If(_), &([Term::Always, taken, _] | [Term::Never, _, taken])) => taken,
            (Logic::If(_), &[_, then, otherwise]) if then == otherwise && !keeps_all => then,
            (Logic::If(_), _) => self.gate(node, Gate::If([terms[0], terms[1], terms[2]])),
        }
    }

    fn all(&mut self, node: NodeId, mut terms: Vec<Term>) -> Term {
        terms.retain(|term| *term != Term::Always);
        terms.dedup();
        match terms[..] {
            _ if terms.contains(&Term::Never) => Term::Never,
            [] => Term::Always,
            [only] => only,
            _ => self.gate(node, Gate::All(terms.into())),
        }
    }

    fn gate(&mut self, node: NodeId, gate: Gate<Term>) -> Term {
        self.gates.push((gate, node));
        Term::Gate(self.gates.len() as u32 - 1)
    }
}

/// The part of the graph under one gate. A gate is made after its inputs, so their order is kept.
fn flatten(graph: &[(Gate<Term>, NodeId)], top: u32) -> Formula {
    let mut positions: HashMap<Term, usize> = HashMap::new();
    let mut terms = vec![Term::Gate(top)];
    let mut next = 0;
    while let Some(&term) = terms.get(next) {
        if let Term::Gate(gate) = term {
            terms.extend(graph[gate as usize].0.inputs().iter().filter(|&&input| positions.insert(input, 0).is_none()));
        }
        next += 1;
    }
    terms.sort_by_key(|term| match *term {
        Term::Clause(_) => (0, 0),
        Term::Always | Term::Never => (1, 0),
        Term::Gate(gate) => (2, gate),
    });
    positions.extend(terms.iter().copied().zip(0..));
    let (mut clauses, mut gates, mut nodes) = (Vec::new(), Vec::new(), Vec::new());
    for term in terms {
        let (gate, node) = match term {
            Term::Clause(clause) => {
                clauses.push(clause);
                continue;
            }
            Term::Always | Term::Never => (Gate::Constant(term == Term::Always), graph[top as usize].1),
            Term::Gate(gate) => (graph[gate as usize].0.map(|input| positions[input]), graph[gate as usize].1),
        };
        gates.push(gate);
        nodes.push(node);
    }
    let is_flat = matches!(&gates[..], [Gate::Any(inputs) | Gate::One(inputs)] if inputs.len() == clauses.len());
    Formula { clauses: clauses.into(), gates: gates.into(), nodes: nodes.into(), is_flat }
}
