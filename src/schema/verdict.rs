//! The verdict of a subschema on a scalar.

use super::ids::{ClauseId, NodeId, Plan, Verdict};
use super::keyword::Failure;
use super::scalars::{Progress, Scalar};
use super::table::{Node, Table};
use crate::base::kind::{Class, Spelling};
use crate::base::name::Name;
use crate::base::num::Num;

impl Table {
    /// Whether a plan holds if one of its clauses does and the others fail.
    #[inline(always)]
    pub(crate) fn is_flat(&self, plan: Plan) -> bool {
        !matches!(plan, Plan::Formula(formula) if !self.formulas[formula as usize].is_flat)
    }

    /// The verdict of a plan, given that of each clause by its position in [`clauses`](Self::clauses).
    #[inline(always)]
    pub(crate) fn evaluate(&self, plan: Plan, mut clause: impl FnMut(usize, ClauseId) -> Verdict) -> Verdict {
        match plan {
            Plan::Clause(id) => clause(0, id),
            Plan::Always => Verdict::Pass,
            Plan::Never => Verdict::Fail,
            Plan::Formula(formula) => self.formulas[formula as usize].verdict(clause),
        }
    }

    /// The verdict of one clause of the scalar's class, or why it fails.
    #[inline(always)]
    pub(crate) fn check_clause(
        &self,
        clause: ClauseId,
        scalar: Scalar<'_>,
        progress: &mut Progress,
    ) -> Result<Verdict, Failure> {
        match scalar {
            Scalar::Literal(_) => Ok(Verdict::Pass),
            Scalar::Number(number) => self.numbers[clause as usize].check(number).map(|()| Verdict::Pass),
            Scalar::String(text) => self.strings[clause as usize].check(&mut (text, progress)),
            Scalar::Prefix(text) => self.strings[clause as usize].judge_open(text, progress),
        }
    }

    #[inline(always)]
    pub(crate) fn judge(&self, plan: Plan, scalar: Scalar<'_>, progress: &mut Progress) -> Verdict {
        self.evaluate(
            plan,
            #[inline(always)]
            |_, clause| self.check_clause(clause, scalar, progress).unwrap_or(Verdict::Fail),
        )
    }

    pub(crate) fn accepts(&self, node: NodeId, scalar: Scalar<'_>) -> bool {
        self.verdict(node, scalar) == Verdict::Pass
    }

    pub(crate) fn verdict(&self, node: NodeId, scalar: Scalar<'_>) -> Verdict {
        self.judge(self.plan(node, scalar.class()), scalar, &mut Progress::default())
    }

    /// As [`accepts`](Self::accepts), but it asks the summary first, and makes the name only if the length does not
    /// tell.
    #[inline(always)]
    pub(crate) fn accepts_string<'a>(&self, node: &Node, length: usize, text: impl FnOnce() -> Name<'a>) -> bool {
        if node.strings.takes(length) {
            return true;
        }
        let text = text();
        match node.strings.lists(text) {
            Some(holds) => holds,
            None => self.string_holds(node, text.text(), text.head()),
        }
    }

    #[inline(never)]
    fn string_holds(&self, node: &Node, text: &str, head: u128) -> bool {
        let text = Scalar::String(Name::from_parts(text, head));
        self.judge(node.plans[Class::String as usize], text, &mut Progress::default()) == Verdict::Pass
    }

    /// As [`accepts`](Self::accepts), for a number, asking the summary first. `start` is the first bytes of `text`, and
    /// perhaps of what follows it.
    #[inline(always)]
    pub(crate) fn accepts_number(&self, node: &Node, text: &str, start: u128, spelling: Spelling) -> bool {
        node.numbers.takes(start, spelling) || self.number_holds(node, text)
    }

    #[inline(never)]
    fn number_holds(&self, node: &Node, text: &str) -> bool {
        let verdict =
            |number| self.judge(node.plans[Class::Number as usize], Scalar::Number(number), &mut Progress::default());
        Num::parse(text).map(verdict) == Some(Verdict::Pass)
    }
}
