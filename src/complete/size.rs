//! How small a value of each subschema can be, by fixpoint. It leads a completion out of recursive schemas.

use crate::base::kind::Class;
use crate::schema::{ClauseId, Formula, Gate, NodeId, Plan, Table};

/// The size of a subschema that no value satisfies.
pub(super) const UNSATISFIABLE: u32 = u32::MAX;

/// Lower bounds on the number of values, the nested ones included.
pub(super) struct Sizes {
    nodes: Vec<u32>,
    arrays: Vec<u32>,
    objects: Vec<u32>,
    /// For each term of each formula.
    pub(super) terms: Vec<Vec<u32>>,
}

impl Sizes {
    pub(super) fn new(table: &Table) -> Self {
        let mut sizes = Self {
            nodes: vec![UNSATISFIABLE; table.nodes.len()],
            arrays: vec![UNSATISFIABLE; table.arrays.len()],
            objects: vec![UNSATISFIABLE; table.objects.len()],
            terms: vec![Vec::new(); table.formulas.len()],
        };
        // Each round settles one more level of nesting, and no value deeper than this is ever supplied.
        for _ in 0..=256 {
            if !sizes.lower(table) {
                break;
            }
        }
        sizes
    }

    /// Returns whether any size fell.
    fn lower(&mut self, table: &Table) -> bool {
        let mut changed = false;
        let mut worked_out = vec![false; table.formulas.len()];
        for node in (0..table.nodes.len() as u32).rev().map(NodeId) {
            let mut size = UNSATISFIABLE;
            for class in Class::ALL {
                let plan = table.plan(node, class);
                let is_new =
                    !matches!(plan, Plan::Formula(id) if std::mem::replace(&mut worked_out[id as usize], true));
                if is_new {
                    table.clauses(&plan).iter().for_each(|&clause| self.update_clause(table, clause, class));
                }
                if let (Plan::Formula(id), true) = (plan, is_new) {
                    self.terms[id as usize] = self.of_terms(table, &table.formulas[id as usize], class);
                }
                size = size.min(self.of_plan(table, plan, class));
            }
            changed |= std::mem::replace(&mut self.nodes[node.index()], size) != size;
        }
        changed
    }

    fn update_clause(&mut self, table: &Table, id: ClauseId, class: Class) {
        let size = |node: NodeId| self.nodes[node.index()];
        if class == Class::Array {
            let clause = &table.arrays[id as usize];
            let prefix = clause.prefix.iter().take(clause.min_items).fold(1, |sum, &node| add(sum, size(node), 1));
            let items =
                add(prefix, size(clause.item(usize::MAX)), clause.min_items.saturating_sub(clause.prefix.len()));
            let matches = clause.contains.map_or(1, |contains| add(1, size(contains.node), contains.min));
            self.arrays[id as usize] =
                if clause.min_items > clause.max_items { UNSATISFIABLE } else { items.max(matches) };
        } else if class == Class::Object {
            let clause = &table.objects[id as usize];
            let required =
                clause.properties[..clause.required].iter().fold(1, |sum, property| add(sum, size(property.node), 1));
            let possible = clause.min_properties.max(clause.required) <= clause.max_properties;
            self.objects[id as usize] =
                if possible { required.max(add(1, 1, clause.min_properties)) } else { UNSATISFIABLE };
        }
    }

    fn of_clause(&self, table: &Table, id: ClauseId, class: Class) -> u32 {
        match class {
            Class::Array => self.arrays[id as usize],
            Class::Object => self.objects[id as usize],
            Class::String => match &table.strings[id as usize] {
                clause if clause.min_length > clause.max_length => UNSATISFIABLE,
                clause => add(1, 1, clause.min_length / 16),
            },
            _ => 1,
        }
    }

    pub(super) fn of_plan(&self, table: &Table, plan: Plan, class: Class) -> u32 {
        match plan {
            Plan::Always => 1,
            Plan::Never => UNSATISFIABLE,
            Plan::Clause(clause) => self.of_clause(table, clause, class),
            Plan::Formula(id) => self.terms[id as usize].last().copied().unwrap_or(UNSATISFIABLE),
        }
    }

    fn of_terms(&self, table: &Table, formula: &Formula, class: Class) -> Vec<u32> {
        let mut sizes: Vec<_> = formula.clauses.iter().map(|&clause| self.of_clause(table, clause, class)).collect();
        for gate in &formula.gates {
            let inputs = gate.inputs().iter().map(|&term| sizes[term]);
            let size = match *gate {
                Gate::Constant(true) | Gate::Not(_) => Some(1),
                Gate::Constant(false) => None,
                Gate::All(_) | Gate::Unevaluated(_) => inputs.max(),
                Gate::Any(_) | Gate::One(_) => inputs.min(),
                Gate::If([condition, then, otherwise]) => Some(sizes[condition].max(sizes[then]).min(sizes[otherwise])),
            };
            sizes.push(size.unwrap_or(UNSATISFIABLE));
        }
        sizes
    }
}

/// `sum + size * count`, where a sum that is merely huge stays below [`UNSATISFIABLE`].
fn add(sum: u32, size: u32, count: usize) -> u32 {
    match count {
        0 => sum,
        _ if sum == UNSATISFIABLE || size == UNSATISFIABLE => UNSATISFIABLE,
        _ => sum.saturating_add(size.saturating_mul(count.try_into().unwrap_or(u32::MAX))).min(UNSATISFIABLE - 1),
    }
}
