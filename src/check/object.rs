//! The threads on an object.

use super::{Checker, NONE, Role, Thread};
use crate::base::name::Name;
use crate::schema::{Keyword, ObjectRule, Scalar, Table, Verdict};

impl Checker {
    /// Makes ready for a new thread on the innermost object.
    #[inline(always)]
    pub(super) fn prepare_object(&mut self, index: usize, rule: &ObjectRule) {
        self.top.tallies |= rule.unevaluated.is_some();
        if rule.properties.len() > 64 {
            self.seen.truncate(self.seen.partition_point(|&(thread, _)| (thread as usize) < index));
            self.threads[index].more_seen = self.seen.len() as u32;
            self.seen.resize(self.seen.len() + rule.properties.len() / 64, (index as u32, 0));
        }
    }

    /// A key that the innermost object does not have yet has ended.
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
        let thread = &self.threads[index];
        if !thread.is_live() {
            return;
        }
        let rule = &table.objects[thread.rule as usize];
        let property = rule.property(key, hash);
        self.note_key(index, rule, property.map(|(index, _)| index));
        let evaluated = match (property, rule.additional) {
            (Some((_, property)), _) => {
                self.bind(table, index, property.node);
                property.evaluated
            }
            (None, _) if !rule.patterns.is_empty() => self.bind_by_patterns(table, index, rule, key.text()),
            (None, Some(node)) => {
                self.bind(table, index, node);
                true
            }
            (None, None) => false,
        };
        if rule.checks_keys {
            self.check_key(table, index, rule, key, evaluated);
        }
    }

    #[inline(never)]
    fn bind_by_patterns(&mut self, table: &Table, index: usize, rule: &ObjectRule, key: &str) -> bool {
        if rule.gives_up_on(key) {
            self.give_up(rule.node);
        }
        rule.each_other_subschema(key, |node| self.bind(table, index, node))
    }

    /// Tells a thread which of its rule's properties the key is, if any.
    #[inline(always)]
    pub(super) fn note_key(&mut self, index: usize, rule: &ObjectRule, property: Option<usize>) {
        let thread = &mut self.threads[index];
        let Some(property) = property else { return thread.current = NONE };
        thread.note_property(property, property < rule.required);
        if property >= 64 {
            self.seen[more_seen(thread, property)].1 |= 1 << (property % 64);
        }
    }

    #[inline(never)]
    fn check_key(&mut self, table: &Table, index: usize, rule: &ObjectRule, key: Name<'_>, evaluated: bool) {
        if self.top.begun as usize - 1 == rule.max_properties {
            self.fail(index, Keyword::MaxProperties);
        }
        match rule.names.map(|names| (names, table.verdict(names, Scalar::String(key)))) {
            Some((_, Verdict::Fail)) => self.fail(index, Keyword::PropertyNames),
            Some((names, Verdict::Pending)) => self.give_up(names),
            Some((_, Verdict::Pass)) | None => {}
        }
        if let Some(node) = rule.unevaluated.filter(|_| !evaluated) {
            self.demand(index, node, Role::Unevaluated);
        }
    }

    /// Whether a thread's object has had the key of this property.
    #[inline]
    pub(crate) fn has_seen(&self, thread: usize, property: usize) -> bool {
        let thread = &self.threads[thread];
        let word = if property < 64 { thread.seen } else { self.seen[more_seen(thread, property)].1 };
        word >> (property % 64) & 1 == 1
    }

    /// The property of the last key, for a thread that was live then and names it.
    #[inline]
    pub(crate) fn current(&self, thread: usize) -> Option<usize> {
        Some(self.threads[thread].current).filter(|&property| property != NONE).map(|property| property as usize)
    }

    /// The keys that the object at `depth` must still get, whichever branch it takes.
    pub(crate) fn missing<'t>(&self, table: &'t Table, depth: usize) -> Vec<&'t str> {
        let rule = |thread: usize| &table.objects[self.threads[thread].rule as usize];
        let lacks = |thread: usize, key: Name<'_>| {
            rule(thread)
                .find(key, key.hash())
                .is_some_and(|at| at < rule(thread).required && !self.has_seen(thread, at))
        };
        let live = self.threads_at(depth).filter(|&thread| self.threads[thread].is_live());
        let required = live.flat_map(|thread| &rule(thread).properties[..rule(thread).required]);
        let mut met = hashbrown::HashSet::new();
        let keys = required.map(|property| property.name.as_name()).filter(|key| met.insert(key.text()));
        keys.filter(|&key| self.would_refuse(table, depth, |thread| lacks(thread, key))).map(Name::text).collect()
    }

    #[inline(always)]
    pub(super) fn close_object(&self, table: &Table, index: usize) -> Result<(), Keyword> {
        self.check_members(index, &table.objects[self.threads[index].rule as usize], self.top.begun as usize)
    }

    #[inline(always)]
    fn check_members(&self, index: usize, rule: &ObjectRule, count: usize) -> Result<(), Keyword> {
        if (self.threads[index].found as usize) < rule.required {
            Err(Keyword::Required)
        } else if count < rule.min_properties {
            Err(Keyword::MinProperties)
        } else if self.unmet_dependency(index, rule).is_some() {
            Err(Keyword::DependentRequired)
        } else {
            Ok(())
        }
    }

    #[inline(always)]
    pub(super) fn unmet_dependency(&self, index: usize, rule: &ObjectRule) -> Option<(usize, usize)> {
        rule.dependencies
            .iter()
            .copied()
            .find(|&(key, needed)| self.has_seen(index, key) && !self.has_seen(index, needed))
    }

    /// Whether no member that may yet come, nor the end, can fail the thread.
    pub(super) fn is_object_met(&self, table: &Table, index: usize, count: usize) -> bool {
        let rule = &table.objects[self.threads[index].rule as usize];
        let free = |node| table.node(node).accepts_all;
        let others = [rule.additional, rule.names, rule.unevaluated].into_iter().flatten();
        rule.max_properties == usize::MAX
            && others.chain(rule.patterns.iter().map(|pair| pair.1)).all(free)
            && self.check_members(index, rule, count).is_ok()
            && rule.dependencies.iter().all(|&(_, needed)| self.has_seen(index, needed))
            && rule.properties.iter().enumerate().all(|(at, property)| free(property.node) || self.has_seen(index, at))
    }
}

impl Thread {
    #[inline(always)]
    pub(super) fn note_property(&mut self, property: usize, is_required: bool) {
        self.current = property as u32;
        self.found += u32::from(is_required);
        if property < 64 {
            self.seen |= 1 << property;
        }
    }
}

fn more_seen(thread: &Thread, property: usize) -> usize {
    thread.more_seen as usize + property / 64 - 1
}
