//! The strings of an `enum`, and the search among them for a string or its start.

use std::ops::Deref;

use super::index::Index;
use crate::base::name::{Name, NameBuf};

/// Up to this many are compared with a prefix one by one.
const FEW: usize = 8;

#[derive(Debug, Clone)]
pub(crate) struct StringSet {
    sorted: Box<[NameBuf]>,
    index: Index,
}

impl StringSet {
    pub(super) fn new(mut strings: Vec<&str>) -> Self {
        strings.sort_unstable();
        strings.dedup();
        let sorted: Box<[_]> = strings.into_iter().map(NameBuf::new).collect();
        let mut index = Index::with_capacity(sorted.len());
        (1..=sorted.len()).for_each(|count| index.add_last(&sorted[..count]));
        Self { sorted, index }
    }

    #[inline(always)]
    pub(crate) fn has(&self, text: Name<'_>) -> bool {
        match &*self.sorted {
            [only] => only.is(text),
            many => self.index.find(many, text, text.hash()).is_some(),
        }
    }

    /// Whether one begins with `prefix`. `last` is the position that is tried first, and then the one that was found.
    #[inline(always)]
    pub(super) fn has_start(&self, prefix: Name<'_>, last: &mut usize) -> bool {
        if self.len() <= FEW {
            // The processor cannot predict which choice matches, so comparing them all is faster than stopping early.
            return self.iter().fold(false, |any, choice| any | choice.starts_with(prefix));
        }
        matches!(self.get(*last), Some(choice) if choice.starts_with(prefix)) || {
            *last = self.partition_point(|choice| choice.is_before(prefix));
            matches!(self.get(*last), Some(choice) if choice.starts_with(prefix))
        }
    }

    /// Those that begin with `prefix`.
    pub(crate) fn starting_with(&self, prefix: &str) -> &[NameBuf] {
        let later = &self[self.partition_point(|choice| choice.text() < prefix)..];
        &later[..later.partition_point(|choice| choice.text().starts_with(prefix))]
    }
}

impl Deref for StringSet {
    type Target = [NameBuf];

    #[inline(always)]
    fn deref(&self) -> &[NameBuf] {
        &self.sorted
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_finds_what_a_scan_finds_however_many_and_long_they_are() {
        let mut rng = fastrand::Rng::with_seed(1);
        for count in 0..40 {
            let stem = "é".repeat(rng.usize(..20));
            let mut word = || (0..rng.usize(..5)).fold(stem.clone(), |word, _| word + ["a", "b", "\0"][rng.usize(..3)]);
            let words: Vec<_> = (0..count).map(|_| word()).collect();
            let (listing, mut last) = (StringSet::new(words.iter().map(String::as_str).collect()), 0);
            for text in (0..200).map(|_| word()) {
                assert_eq!(listing.has(Name::new(&text)), words.contains(&text), "{text:?} in {words:?}");
                let has_start = words.iter().any(|word| word.starts_with(&text));
                assert_eq!(listing.has_start(Name::new(&text), &mut last), has_start, "{text:?} in {words:?}");
            }
        }
    }
}
