//! From the open stack to a valid value, as a short patch over the tape.
//!
//! The search goes down the open path. At each container it picks which rules shall hold and which shall fail
//! (`select`), adds what they still need (`object`, `array`), and hands the open child its goals. A patch is valid by
//! construction; only scalars are proposed and then tested (`string`, `number`).

mod array;
mod candidate;
mod choices;
mod completion;
mod direct;
mod formats;
mod implied;
mod mark;
mod number;
mod object;
mod open;
mod path;
mod select;
mod stray;
mod string;
mod supply;

pub use crate::base::mark_kind::MarkKind;
pub use completion::Completion;
pub use mark::Mark;
pub(crate) use path::{Cutoff, Offender};

use std::rc::Rc;
use std::sync::Arc;

use serde_json::Value;
use smallvec::SmallVec;

use crate::base::kind::Class;
use crate::schema::{Delegate, NodeId, Table};
use crate::tape::{Addition, View};

/// Something that a value must be or do.
#[derive(Debug, Clone, PartialEq)]
enum Goal {
    Holds(NodeId),
    Fails(NodeId),
    Differs(Rc<Value>),
    Is(Class),
    /// A string that passes this delegate.
    Matches(Arc<Delegate>),
}

type Goals = SmallVec<[Goal; 2]>;

/// Going back on a choice is about this many tries.
const BACKTRACK: usize = 20;

/// The steps that a try costs. A budget that allows a large value must still end a hopeless search in milliseconds.
const TRY: usize = 10;

/// The state of one search.
struct Solver<'a> {
    table: &'a Table,
    steps: usize,
    /// Those of the open containers from the root down, then those of the values being made up.
    additions: Vec<Addition<'a>>,
    /// The goals of the values being made up, the outermost first.
    making: Vec<Goals>,
    /// Goals that no value was found for.
    hopeless: Vec<Goals>,
    /// Goals that the open container at a depth cannot meet.
    dead_ends: Vec<(usize, Goals)>,
    /// The subschemas whose long search for a stand-in has been paid for.
    paid: Vec<NodeId>,
    /// The depths of the open arrays whose unfinished item must be unique. The search assumes that it comes out so.
    unique: Vec<usize>,
    /// The finished items that it has come out equal to, each with the depth of its array.
    twins: Vec<(usize, View<'a>)>,
}

impl<'a> Solver<'a> {
    fn new(table: &'a Table, steps: usize) -> Self {
        Self {
            table,
            steps,
            additions: Vec::new(),
            making: Vec::new(),
            hopeless: Vec::new(),
            dead_ends: Vec::new(),
            paid: Vec::new(),
            unique: Vec::new(),
            twins: Vec::new(),
        }
    }

    /// `None` once the budget is spent.
    #[inline]
    fn spend(&mut self, steps: usize) -> Option<()> {
        self.steps = self.steps.saturating_sub(steps);
        (self.steps > 0).then_some(())
    }

    /// Spends on work that may come to nothing.
    #[inline]
    fn spend_tries(&mut self, tries: usize) -> Option<()> {
        self.spend(tries.saturating_mul(TRY))
    }
}

/// Adds a goal, unless it asks nothing new.
#[inline]
fn add_goal(table: &Table, goals: &mut Goals, goal: Goal) {
    let is_trivial = match goal {
        Goal::Holds(node) => table.node(node).accepts_all && table.default_of(node).is_none(),
        Goal::Fails(node) => table.node(node).refuses_all,
        _ => false,
    };
    if !is_trivial && (matches!(goal, Goal::Differs(_)) || !goals.contains(&goal)) {
        goals.push(goal);
    }
}

/// Whether a value of this class may meet the goals.
fn admits(table: &Table, goals: &[Goal], class: Class) -> bool {
    goals.iter().all(|goal| match *goal {
        Goal::Holds(node) => table.admits(node, class),
        Goal::Fails(node) => table.plan(node, class) != crate::schema::Plan::Always,
        Goal::Differs(ref value) => class > Class::True || Class::of(value) != class,
        Goal::Is(wanted) => class == wanted,
        Goal::Matches(_) => class == Class::String,
    })
}

/// The values that a value of this class must differ from.
fn shunned(goals: &[Goal], class: Class) -> impl Iterator<Item = &Value> {
    goals.iter().filter_map(move |goal| match goal {
        Goal::Differs(value) if Class::of(value) == class => Some(&**value),
        _ => None,
    })
}
