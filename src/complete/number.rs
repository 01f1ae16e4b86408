//! The valid number nearest to some digits, or to zero.

use super::goal::{Goal, scalar_satisfies};
use super::select::{Known, Selection};
use super::solver::Solver;
use crate::base::kind::Class;
use crate::base::num::Num;
use crate::schema::{Integers, NumberClause, Scalar};

/// How many multiples are tried on each side of a point.
const REACH: i128 = 2048;

impl Solver<'_> {
    /// Without `digits`, whole numbers come first.
    pub(super) fn number(&mut self, goals: &[Goal], digits: Option<Num>) -> Option<Num> {
        let target = digits.unwrap_or(Num::Integer(0));
        let rank = |number: &Num| {
            let distance = match (number, target) {
                (Num::Integer(number), Num::Integer(target)) => (number - target).abs() as f64,
                _ => (number.as_f64() - target.as_f64()).abs(),
            };
            // The bits of floats that are not negative are in their order.
            (digits.is_none() && !number.is_whole(), distance.to_bits(), *number < Num::Integer(0))
        };
        let (mut best, mut tries) = (None::<Num>, 0);
        self.first(|solver, choices| {
            let selection = solver.select(goals, Class::Number, Known::Nothing, choices)?;
            best = best.into_iter().chain(solver.nearest(goals, &selection, target, rank)).min_by_key(rank);
            tries += 1;
            // Another branch may come nearer, but they are not all worth a try.
            best.filter(|best| *best == target || tries >= 8)
        });
        best
    }

    fn nearest<K: Ord>(
        &mut self,
        goals: &[Goal],
        selection: &Selection,
        target: Num,
        rank: impl Fn(&Num) -> K,
    ) -> Option<Num> {
        let table = self.table;
        let holding: Vec<&NumberClause> = selection.holding.iter().map(|pick| &table.numbers[pick.clause]).collect();
        let is_valid = |number: &Num| scalar_satisfies(table, goals, Scalar::Number(*number));
        if let Some(listed) = holding.iter().find_map(|clause| clause.choices.as_deref()) {
            self.spend(listed.len() * goals.len() / 4)?;
            return listed.iter().map(|&number| without_fraction(number)).filter(is_valid).min_by_key(rank);
        }
        let low = holding.iter().filter_map(|clause| Some(clause.minimum?.value)).max();
        let high = holding.iter().filter_map(|clause| Some(clause.maximum?.value)).min();
        let clamp = |number: Num| low.into_iter().fold(high.into_iter().fold(number, Ord::min), Ord::max);
        let failing = selection.failing.iter().map(|pick| &table.numbers[pick.clause]);
        let edges = failing.flat_map(|clause| [clause.minimum, clause.maximum]).flatten().map(|bound| bound.value);
        let points: Vec<Num> = [target].into_iter().chain(edges).map(clamp).collect();

        let is_whole = holding.iter().any(|clause| clause.integers != Integers::No);
        let divisors = holding.iter().filter_map(|clause| Some(clause.multiple_of.as_ref()?.0));
        let step = divisors.chain(is_whole.then_some(Num::Integer(1))).max();
        let mut candidates = Vec::new();
        for &point in &points {
            let mut multiples = multiples(point, step.unwrap_or(Num::Integer(1)))
                .take_while(|_| self.spend(2 + goals.len() / 16).is_some());
            let is_near =
                |number: &Num| (clamp(*number).as_f64() - number.as_f64()).abs() <= 2.0 * step.map_or(1.0, Num::as_f64);
            let mut strays = 0;
            let within = multiples.by_ref().take_while(|number| {
                strays = if is_near(number) { 0 } else { strays + 1 };
                strays < 2
            });
            candidates.extend(within.filter(is_valid).take(2));
            candidates.extend(neighbours(point, low.zip(high)).filter(|_| step.is_none()).filter(is_valid));
        }
        candidates.into_iter().min_by_key(rank)
    }
}

/// `2.0` as `2`.
fn without_fraction(number: Num) -> Num {
    number.integer().map_or(number, Num::Integer)
}

/// The multiples of `step` around `point`, outwards on alternate sides.
fn multiples(point: Num, step: Num) -> impl Iterator<Item = Num> {
    let offsets = (0..2 * REACH).map(|index| if index % 2 == 1 { (index + 1) / 2 } else { -index / 2 });
    offsets.filter_map(move |offset| match step.integer().filter(|_| point.as_f64().abs() < 1e19) {
        Some(step) => {
            let point = point.integer().unwrap_or(point.as_f64().floor() as i128);
            Some(Num::from_i128((point.div_euclid(step) + offset).checked_mul(step)?))
        }
        None => {
            let (quotient, step) = ((point.as_f64() / step.as_f64()).floor(), step.as_f64());
            // Far from zero, neighbouring floats are more than one step apart.
            let stride = (quotient.abs() * f64::EPSILON).max(1.0);
            let multiple = (quotient + offset as f64 * stride) * step;
            Num::from_f64(if stride > 1.0 { multiple } else { rounded(multiple) })
        }
    })
}

/// Three times 0.1 as 0.3, which is what a validator takes for a multiple.
fn rounded(float: f64) -> f64 {
    format!("{float:.14e}").parse().unwrap_or(float)
}

/// `point`, and numbers beside it for when it is excluded. No number is nearest to an exclusive bound, so one that can
/// be read is preferred to the next float, which is tried only within a narrow window.
fn neighbours(point: Num, window: Option<(Num, Num)>) -> impl Iterator<Item = Num> {
    let at = point.as_f64();
    let beside = [1e-6, 0.5].map(|gap| gap * at.abs().max(1.0)).into_iter().flat_map(move |gap| [at + gap, at - gap]);
    let between = window.map(|(low, high)| low.as_f64() / 2.0 + high.as_f64() / 2.0);
    let is_narrow = window.is_some_and(|(low, high)| high.as_f64() - low.as_f64() < 1e-12 * at.abs());
    let next = [at.next_up(), at.next_down()].into_iter().filter(move |_| is_narrow);
    [without_fraction(point)]
        .into_iter()
        .chain(beside.chain(between).map(rounded).chain(next).filter_map(Num::from_f64))
}
