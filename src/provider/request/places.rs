//! The members that the requests of all dialects have, as one tree. No two dialects give one name different meanings.

use std::sync::LazyLock;

use smallvec::SmallVec;

use crate::provider::dialects::spec::{Role, letters};
use crate::provider::dialects::specs;

#[derive(Debug)]
pub(super) struct Place {
    /// As the first dialect that has it spells it.
    pub(super) path: &'static str,
    pub(super) role: Role,
    /// The letters of the path's last name.
    letters: Box<[u8]>,
    pub(super) children: Vec<Place>,
}

pub(super) static ROOT: LazyLock<Place> = LazyLock::new(|| {
    let mut root = Place::new("", "");
    for &(role, paths) in specs().flat_map(|spec| spec.request) {
        for path in paths.split(' ') {
            root.add(path, 0).role = role;
        }
    }
    root
});

impl Place {
    fn new(path: &'static str, name: &str) -> Self {
        Self { path, role: Role::Other, letters: letters(name).collect(), children: Vec::new() }
    }

    /// The place that `path` leads to from here, where its next name begins at `start`.
    fn add(&mut self, path: &'static str, start: usize) -> &mut Self {
        let Some(name) = path.get(start..).and_then(|rest| rest.split('.').next()) else { return self };
        let position = self.position(name).unwrap_or_else(|| {
            self.children.push(Self::new(&path[..start + name.len()], name));
            self.children.len() - 1
        });
        self.children[position].add(path, start + name.len() + 1)
    }

    fn position(&self, name: &str) -> Option<usize> {
        let name: SmallVec<[u8; 32]> = letters(name).collect();
        self.children.iter().position(|child| *child.letters == *name)
    }

    pub(super) fn child(&self, name: &str) -> Option<&Self> {
        self.position(name).map(|position| &self.children[position])
    }
}
