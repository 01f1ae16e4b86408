//! The members that an object still needs.

use std::borrow::Cow;

use hashbrown::HashSet;
use smallvec::SmallVec;

use super::draft::{Draft, Member};
use crate::base::name::Name;
use crate::complete::choices::Choices;
use crate::complete::cutoff::Child;
use crate::complete::goal::{Goal, Goals, scalar_satisfies};
use crate::complete::open::{Fate, Open};
use crate::complete::select::Selection;
use crate::complete::solver::Solver;
use crate::schema::{ObjectClause, Scalar};

impl<'a> Solver<'a> {
    /// Adds the members. Returns the fate of the unfinished one, and its goals.
    pub(in crate::complete) fn fill_object(
        &mut self,
        goals: &[Goal],
        selection: &Selection,
        open: Option<Open<'_, 'a>>,
        choices: &mut Choices,
    ) -> Option<(Fate, Goals)> {
        let key = open.filter(|open| open.child != Child::None).and_then(|open| open.cutoff.tape.open_key(open.depth));
        let mut draft = Draft {
            table: self.table,
            selection,
            open,
            child: Member { name: key.unwrap_or_default().into(), goals: Goals::new() },
            fate: Fate::Dropped,
            child_is_required: false,
            added: SmallVec::new(),
            absent: HashSet::new(),
            least: 0,
            most: usize::MAX,
        };
        draft.add_required()?;
        if let Some(open) = open.filter(|_| key.is_some()) {
            let required = draft.child_is_required || draft.len() < draft.least;
            draft.fate = open.fate(required, &mut draft.child.goals, choices);
            if draft.fate == Fate::Replaced && open.child == Child::Lost {
                draft.child.goals = draft.demands_on(&draft.child.name)?;
            }
            draft.add_dependencies()?;
        }
        if !selection.failing.is_empty()
            || !selection.strays.is_empty()
            || goals.iter().any(|goal| matches!(goal, Goal::Differs(_)))
        {
            self.make_fail(&mut draft, goals, choices)?;
        }
        if draft.len() < draft.least {
            self.add_members(&mut draft)?;
        }
        (draft.len() <= draft.most && (draft.fate != Fate::Dropped || !draft.child_is_required)).then_some(())?;
        if draft.fate == Fate::Replaced {
            self.add(open, Some(draft.child.name), 0, &draft.child.goals, true)?;
        }
        for member in &mut draft.added {
            self.add(open, Some(std::mem::take(&mut member.name)), 0, &member.goals, false)?;
        }
        Some((draft.fate, draft.child.goals))
    }

    /// Adds members until there are as many as `minProperties` asks for.
    #[inline(never)]
    fn add_members(&mut self, draft: &mut Draft<'_, 'a>) -> Option<()> {
        let has_dependencies = draft.clauses().any(|clause| !clause.dependencies.is_empty());
        for name in self.new_names(draft, draft.least - draft.len(), &[], |_| true) {
            if draft.len() < draft.least && !(has_dependencies && draft.is_added(&name)) {
                draft.add(name)?;
                draft.add_dependencies()?;
            }
        }
        (draft.len() >= draft.least).then_some(())
    }

    pub(super) fn new_name(
        &mut self,
        draft: &Draft<'_, 'a>,
        wanted: &[Goal],
        suits: impl Fn(&str) -> bool,
    ) -> Option<Cow<'a, str>> {
        self.new_names(draft, 1, wanted, suits).pop()
    }

    /// Up to `count` keys that the object does not have and may get: those that its clauses name, and then made-up
    /// ones.
    #[inline(never)]
    fn new_names(
        &mut self,
        draft: &Draft<'_, 'a>,
        count: usize,
        wanted: &[Goal],
        suits: impl Fn(&str) -> bool,
    ) -> Vec<Cow<'a, str>> {
        let mut names = Vec::new();
        if self.spend(count.saturating_add(draft.len() / 4)).is_none() {
            return names;
        }
        let mut tried: HashSet<Cow<'_, str>> = HashSet::with_capacity(draft.len() + count);
        tried.extend(draft.finished_members().map(|(key, _)| key.into()));
        tried.extend(draft.unsettled().map(|member| Cow::Borrowed(&*member.name)));
        let patterns = || draft.clauses().flat_map(|clause| &clause.patterns).map(|(pattern, _)| pattern);
        // Returns whether there are enough.
        let mut offer = |solver: &mut Self, name: Cow<'a, str>| {
            let is_usable = solver.spend(1).is_some()
                && tried.insert(name.clone())
                && patterns().all(|pattern| solver.spend_on_test(pattern, name.len()).is_some())
                && suits(&name)
                && scalar_satisfies(draft.table, wanted, Scalar::string(&name))
                && draft.goals_for(&name).is_some_and(|goals| solver.supply(&goals).is_some());
            names.extend(is_usable.then_some(name));
            names.len() == count
        };
        let mut named = draft.clauses().flat_map(|clause| &clause.properties).map(|property| property.name.text());
        if !named.any(|name| offer(self, name.into())) {
            let is_closed =
                |clause: &ObjectClause| clause.additional.is_some_and(|node| draft.table.node(node).refuses_all);
            let free = (!draft.clauses().any(is_closed)).then_some(None);
            free.into_iter().chain(patterns().map(|pattern| Some(Goal::Matches(pattern.clone())))).find_map(
                |pattern| {
                    let of_names = draft.clauses().filter_map(|clause| clause.names).map(Goal::Holds);
                    let goals: Goals = of_names.chain(wanted.iter().cloned()).chain(pattern).collect();
                    // Where the first few are of no use, the others seldom are.
                    let (most, mut offered) = (3 * (count + draft.len()) + 8, HashSet::new());
                    let mut has_enough = false;
                    self.strings(&goals, count + draft.len(), &mut |solver, name| {
                        has_enough = offer(solver, name.to_owned().into());
                        offered.insert(Name::new(name).hash());
                        has_enough || offered.len() > most
                    });
                    has_enough.then_some(())
                },
            );
        }
        names
    }
}
