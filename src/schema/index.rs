//! Finds a name among those of a schema by its hash: a few instructions, with no call and no loop to mispredict.

use crate::base::name::{Name, NameBuf};

const EMPTY: u32 = u32::MAX;

/// An index with fewer slots than this grows at any collision, so that most look-ups need one probe.
const SMALL: usize = 128;

/// A hash table with open addressing, of positions in a list that the caller holds. It is at most half full.
#[derive(Debug, Clone)]
pub(super) struct Index(Box<[u32]>);

impl Index {
    pub(super) fn with_capacity(names: usize) -> Self {
        Self(vec![EMPTY; (8 * names).next_power_of_two().max(2)].into())
    }

    /// Indexes the last entry of the list. Its name must not be in the index yet.
    pub(super) fn add_last(&mut self, list: &[impl AsRef<NameBuf>]) {
        let mut position = list.len() - 1;
        while let Some(entry) = list.get(position) {
            let (name, slots) = (entry.as_ref().as_name(), self.0.len());
            let hash = name.hash();
            let slot = self.slot(list, name, hash);
            let is_displaced = slot != hash as usize & (slots - 1);
            if 2 * list.len() > slots || (is_displaced && slots < SMALL) {
                (self.0, position) = (vec![EMPTY; 4 * slots].into(), 0);
            } else {
                (self.0[slot], position) = (position as u32, position + 1);
            }
        }
    }

    #[inline(always)]
    pub(super) fn find<'l, T: AsRef<NameBuf>>(
        &self,
        list: &'l [T],
        name: Name<'_>,
        hash: u64,
    ) -> Option<(usize, &'l T)> {
        let first = *self.0.get(hash as usize & self.0.len().wrapping_sub(1))? as usize;
        let entry = list.get(first)?;
        if entry.as_ref().is(name) {
            Some((first, entry))
        } else {
            self.further_on(list, name.text(), name.head(), hash)
        }
    }

    #[cold]
    #[inline(never)]
    fn further_on<'l, T: AsRef<NameBuf>>(
        &self,
        list: &'l [T],
        text: &str,
        head: u128,
        hash: u64,
    ) -> Option<(usize, &'l T)> {
        let position = self.0[self.slot(list, Name::from_parts(text, head), hash)] as usize;
        Some((position, list.get(position)?))
    }

    /// Where a name is, or would go.
    #[inline]
    fn slot(&self, list: &[impl AsRef<NameBuf>], name: Name<'_>, hash: u64) -> usize {
        let mut slot = hash as usize & (self.0.len() - 1);
        while list.get(self.0[slot] as usize).is_some_and(|entry| !entry.as_ref().is(name)) {
            slot = (slot + 1) & (self.0.len() - 1);
        }
        slot
    }
}
