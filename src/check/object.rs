//! The branches on an object.

use super::checker::Checker;
use super::records::{Branch, NONE, Role};
use crate::base::name::Name;
use crate::schema::{Failure, ObjectClause, ObjectKeyword, Scalar, Table, Verdict};

impl Checker {
    /// Sets up what a new branch on the innermost object needs: history, and room to note many properties.
    #[inline(always)]
    pub(super) fn prepare_object(&mut self, index: usize, clause: &ObjectClause) {
        self.top.has_history |= clause.unevaluated.is_some();
        if clause.properties.len() > 64 {
            self.seen.truncate(self.seen.partition_point(|&(branch, _)| (branch as usize) < index));
            self.branches[index].more_seen = self.seen.len() as u32;
            self.seen.resize(self.seen.len() + clause.properties.len() / 64, (index as u32, 0));
        }
    }

    /// Checks a key of the innermost object. The key must not be a repeat.
    #[inline]
    pub(crate) fn key(&mut self, table: &Table, key: Name<'_>, hash: u64) {
        self.next_member();
        self.take_unrecorded();
        for index in self.live() {
            self.member(table, index, key, hash);
        }
        self.settle(table);
        if self.live().is_empty() && !self.refused {
            self.drop_demands();
        }
    }

    #[inline(always)]
    fn member(&mut self, table: &Table, index: usize, key: Name<'_>, hash: u64) {
        let branch = &self.branches[index];
        if !branch.is_live() {
            return;
        }
        let clause = &table.objects[branch.clause as usize];
        let property = clause.property(key, hash);
        self.note_key(index, clause, property.map(|(index, _)| index));
        let evaluated = match (property, clause.additional) {
            (Some((_, property)), _) => {
                self.bind(table, index, property.node);
                property.evaluated
            }
            (None, _) if !clause.patterns.is_empty() => self.bind_by_patterns(table, index, clause, key.text()),
            (None, Some(node)) => {
                self.bind(table, index, node);
                true
            }
            (None, None) => false,
        };
        if !clause.takes_any_key() {
            self.check_key(table, index, clause, key, evaluated);
        }
    }

    #[inline(never)]
    fn bind_by_patterns(&mut self, table: &Table, index: usize, clause: &ObjectClause, key: &str) -> bool {
        if clause.gives_up_on(key) {
            self.give_up(clause.node);
        }
        clause.each_other_subschema(key, |node| self.bind(table, index, node))
    }

    /// Tells a branch which of its clause's properties the key is, if any.
    #[inline(always)]
    pub(super) fn note_key(&mut self, index: usize, clause: &ObjectClause, property: Option<usize>) {
        let branch = &mut self.branches[index];
        let Some(property) = property else { return branch.current = NONE };
        branch.note_property(property, property < clause.required);
        if property >= 64 {
            self.seen[more_seen(branch, property)].1 |= 1 << (property % 64);
        }
    }

    #[inline(never)]
    fn check_key(&mut self, table: &Table, index: usize, clause: &ObjectClause, key: Name<'_>, evaluated: bool) {
        if self.top.begun as usize - 1 == clause.max_properties {
            self.fail(index, Failure::Object(ObjectKeyword::MaxProperties));
        }
        match clause.names.map(|names| (names, table.verdict(names, Scalar::String(key)))) {
            Some((_, Verdict::Fail)) => self.fail(index, Failure::Object(ObjectKeyword::PropertyNames)),
            Some((names, Verdict::Pending)) => self.give_up(names),
            Some((_, Verdict::Pass)) | None => {}
        }
        if let Some(node) = clause.unevaluated.filter(|_| !evaluated) {
            self.demand(index, node, Role::Unevaluated);
        }
    }

    /// Whether a branch's object has had the key of this property.
    #[inline]
    pub(crate) fn has_seen(&self, branch: usize, property: usize) -> bool {
        let branch = &self.branches[branch];
        let word = if property < 64 { branch.seen } else { self.seen[more_seen(branch, property)].1 };
        word >> (property % 64) & 1 == 1
    }

    /// The property of the last key, for a branch that was live then and names it.
    #[inline]
    pub(crate) fn current(&self, branch: usize) -> Option<usize> {
        Some(self.branches[branch].current).filter(|&property| property != NONE).map(|property| property as usize)
    }

    /// The keys that the object at `depth` must still get, whichever branch it takes.
    pub(crate) fn missing<'t>(&self, table: &'t Table, depth: usize) -> Vec<&'t str> {
        let clause = |branch: usize| &table.objects[self.branches[branch].clause as usize];
        let lacks = |branch: usize, key: Name<'_>| {
            clause(branch)
                .find(key, key.hash())
                .is_some_and(|at| at < clause(branch).required && !self.has_seen(branch, at))
        };
        let live = self.branches_at(depth).filter(|&branch| self.branches[branch].is_live());
        let required = live.flat_map(|branch| &clause(branch).properties[..clause(branch).required]);
        let mut met = hashbrown::HashSet::new();
        let keys = required.map(|property| property.name.as_name()).filter(|key| met.insert(key.text()));
        keys.filter(|&key| self.would_refuse(table, depth, |branch| lacks(branch, key))).map(Name::text).collect()
    }

    /// The check of a branch when its object ends.
    #[inline(always)]
    pub(super) fn close_object(&self, table: &Table, index: usize) -> Result<(), Failure> {
        use ObjectKeyword::*;
        let clause = &table.objects[self.branches[index].clause as usize];
        let fails = |keyword: &ObjectKeyword| match keyword {
            Required => (self.branches[index].found as usize) < clause.required,
            MinProperties => (self.top.begun as usize) < clause.min_properties,
            Dependencies | DependentRequired => {
                clause.unmet_dependency(|property| self.has_seen(index, property)).is_some()
            }
            // These are checked at each key, in `member`.
            Properties | PatternProperties | AdditionalProperties | MaxProperties | PropertyNames => false,
            // This is checked in `history`.
            UnevaluatedProperties => false,
        };
        clause.keywords.into_iter().find(fails).map_or(Ok(()), |keyword| Err(Failure::Object(keyword)))
    }

    /// Whether no member that may yet come, nor the end, can fail the branch.
    pub(super) fn is_object_met(&self, table: &Table, index: usize, count: usize) -> bool {
        use ObjectKeyword::*;
        let clause = &table.objects[self.branches[index].clause as usize];
        let is_free = |node| table.node(node).accepts_all;
        clause.keywords.into_iter().all(|keyword| match keyword {
            Required => self.branches[index].found as usize >= clause.required,
            Properties => {
                clause.properties.iter().enumerate().all(|(at, it)| is_free(it.node) || self.has_seen(index, at))
            }
            MinProperties => count >= clause.min_properties,
            MaxProperties => false,
            Dependencies | DependentRequired => {
                clause.dependencies.iter().all(|&(_, needed)| self.has_seen(index, needed))
            }
            PatternProperties => clause.patterns.iter().all(|pattern| is_free(pattern.1)),
            AdditionalProperties => clause.additional.is_none_or(is_free),
            PropertyNames => clause.names.is_none_or(is_free),
            UnevaluatedProperties => clause.unevaluated.is_none_or(is_free),
        })
    }
}

impl Branch {
    #[inline(always)]
    pub(super) fn note_property(&mut self, property: usize, is_required: bool) {
        self.current = property as u32;
        self.found += u32::from(is_required);
        if property < 64 {
            self.seen |= 1 << property;
        }
    }
}

fn more_seen(branch: &Branch, property: usize) -> usize {
    branch.more_seen as usize + property / 64 - 1
}
