//! Says why a value was refused: which keyword, what it expected and what came.

use std::fmt::Write;

use super::checker::Checker;
use super::reason::{Reason, Subject, culprit, of_gate};
use super::records::{Branch, Demand, NONE, Role};
use super::replay::{accepts, string_or_number};
use super::wording::{misfit, of_array, of_object, of_scalar, unwanted};
use crate::base::error::{Error, ErrorKind};
use crate::base::kind::Class;
use crate::base::name::Name;
use crate::schema::{ArrayKeyword, Failure, NodeId, ObjectKeyword, Plan, Scalar, Table, Verdict};
use crate::tape::{Segment, Tape, push_token};

impl Checker {
    /// The error for the token that has just been refused.
    #[cold]
    pub(crate) fn explain(&self, table: &Table, tape: &Tape, subject: Subject<'_>) -> Error {
        if let Some(node) = self.undecided {
            let message = "a pattern passed its limit on backtracking before it could tell whether this text matches";
            let error = Error::new(ErrorKind::Limit, message).with_pointer(tape.path(self.depth()));
            return error.with_keyword(Some("pattern")).with_schema_location(table.location(node));
        }
        let (Reason { node, keyword, expected, found, message }, pointer) = self.reason(table, tape, subject);
        let mut location = table.location(node);
        if !keyword.is_empty() && !location.ends_with("/enum") && !location.ends_with("/const") {
            _ = write!(location, "/{keyword}");
        }
        let keyword = Some(keyword).filter(|keyword| !keyword.is_empty()).or_else(|| table.keyword_above(node));
        Error::new(ErrorKind::Violation, message)
            .with_keyword(keyword)
            .with_mismatch(expected, found)
            .with_pointer(pointer)
            .with_schema_location(location)
    }

    /// Follows the failure down from the root. Also returns the pointer of the value that it is about.
    fn reason(&self, table: &Table, tape: &Tape, subject: Subject<'_>) -> (Reason, String) {
        let (mut depth, mut branch, mut in_union) = (0, 0, false);
        loop {
            let failed = |demand: &&Demand| demand.role == Role::Binding && demand.verdict == Verdict::Fail;
            let demand = self.demands_of(depth, branch).iter().find(failed);
            let Branch { why, failed: when, .. } = self.branches[branch];
            let Some(demand) = demand.filter(|_| why == Failure::Child && when == self.tick) else {
                return self.of_branch(table, tape, depth, branch);
            };
            if demand.branches == NONE {
                let rivals =
                    self.demands(depth).iter().filter(|other| in_union && failed(other) && other.failed == self.tick);
                let nodes: Vec<_> = [demand].into_iter().chain(rivals).map(|demand| demand.node).collect();
                return (of_scalar(table, &nodes, subject), tape.path(depth).to_string());
            }
            (depth, branch) = (depth + 1, demand.branches as usize);
            let Plan::Formula(id) = table.plan(demand.node, self.class_at(depth)) else { continue };
            let (formula, branches) = (&table.formulas[id as usize], &self.branches[branch..]);
            let closed =
                if let (Subject::Closed(value), true) = (subject, depth == self.depth()) { Some(value) } else { None };
            let verdict =
                |at: usize, _| if closed.is_some() { branches[at].is_live().into() } else { branches[at].verdict() };
            let mut unevaluated = None;
            let verdicts = formula.evaluate(verdict, |terms, verdicts| {
                let Some(value) = closed else { return Verdict::Pending };
                let child = self.unevaluated_child(table, formula, branch, terms, verdicts, value);
                unevaluated = child.map(|position| (position, value)).or(unevaluated);
                child.is_none().into()
            });
            let culprit = culprit(formula, &verdicts, |at| (branches[at].failed, branches[at].seen.count_ones()));
            if culprit.term >= formula.clauses.len() {
                return (of_gate(formula, culprit.term, &verdicts, unevaluated), tape.path(depth - 1).to_string());
            }
            (branch, in_union) = (branch + culprit.term, in_union | culprit.in_union);
        }
    }

    fn of_branch(&self, table: &Table, tape: &Tape, depth: usize, index: usize) -> (Reason, String) {
        let (branch, count) = (&self.branches[index], self.frame(depth).begun);
        let (clause, is_recent) = (branch.clause as usize, branch.failed == self.tick);
        let reason = match branch.why {
            Failure::Unwanted(node) if is_recent => unwanted(table, clause, tape.segment(depth), node),
            Failure::Array(keyword) => of_array(&table.arrays[clause], keyword, count, branch.found),
            Failure::Object(keyword) => {
                let key = tape.open_key(depth).filter(|_| is_recent);
                of_object(&table.objects[clause], keyword, count, key, |property| self.has_seen(index, property))
            }
            _ if self.class_at(depth) == Class::Array => {
                return of_earlier_child(table, tape, depth, clause, table.arrays[clause].node);
            }
            _ => return of_earlier_child(table, tape, depth, clause, table.objects[clause].node),
        };
        let is_about_child = matches!(
            branch.why,
            Failure::Unwanted(_)
                | Failure::Array(ArrayKeyword::UniqueItems)
                | Failure::Object(ObjectKeyword::PropertyNames)
        );
        (reason, tape.path(depth - usize::from(!(is_recent && is_about_child))).to_string())
    }
}

/// For a clause that failed on a child some time ago, and has only now been found to apply, as `then` may be.
fn of_earlier_child(table: &Table, tape: &Tape, depth: usize, clause: usize, node: NodeId) -> (Reason, String) {
    let mut pointer = tape.path(depth - 1).to_string();
    let mut demands = Vec::new();
    if let Some(container) = tape.container(depth) {
        let items = container.items().enumerate();
        demands.extend(items.map(|(index, item)| (Segment::Index(index), item, table.arrays[clause].item(index))));
        for (key, value) in container.members() {
            table.objects[clause].each_subschema(Name::new(key), |node| demands.push((Segment::Key(key), value, node)));
        }
    }
    let Some((segment, child, node)) = demands.into_iter().find(|&(_, child, node)| !accepts(table, node, child))
    else {
        return (misfit(node), pointer);
    };
    push_token(&mut pointer, segment);
    let reason = match string_or_number(child) {
        _ if table.node(node).refuses_all => unwanted(table, clause, segment, node),
        _ if !table.admits(node, child.class()) => of_scalar(table, &[node], Subject::Begun(child.class())),
        Some(Scalar::Number(number)) => {
            of_scalar(table, &[node], Subject::Number(number, child.as_number_text().unwrap_or_default()))
        }
        Some(scalar) => of_scalar(table, &[node], Subject::Scalar(scalar)),
        None => misfit(node),
    };
    (reason, pointer)
}
