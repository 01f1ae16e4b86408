//! The index of `--requests`: from an id to the settings of its request.

use std::path::{Path, PathBuf};

use pariter::IteratorExt;

use super::envelope;
use super::interner::Interner;
use super::progress::Progress;
use super::rows::{Block, Rows};
use super::settings::{Settings, join};
use super::tally::{Examples, Place};
use crate::exit::Failure;

/// Stands for the settings of an id that requests with different ones share.
const AMBIGUOUS: u32 = u32::MAX;

/// Requests with the same settings share them, and different settings share their equal members, such as a schema.
#[derive(Default)]
pub(super) struct Requests {
    ids: Interner,
    /// For each id, the number of its settings.
    settings_by_id: Vec<u32>,
    /// Each is a list of the numbers of its members.
    settings: Interner,
    members: Interner,
    pub(super) unreadable: Examples,
}

/// A request in the index.
#[derive(Clone, Copy)]
pub(super) struct Found {
    /// It is below [`Requests::len`].
    pub(super) number: u32,
    settings: u32,
}

/// The requests of one block, on their way into the index.
#[derive(Default)]
struct Parsed {
    ids: Vec<u8>,
    /// For each request, where its id ends, and its members unless they are those of the request before it.
    rows: Vec<(usize, Option<Vec<Vec<u8>>>)>,
    unreadable: Examples,
}

impl Requests {
    pub(super) fn read(paths: &[PathBuf], progress: &Progress) -> Result<Self, Failure> {
        let mut requests = Self::default();
        for path in paths {
            let failure = |error| Failure::about(path.display(), error);
            let mut rows = progress.open(path).and_then(Rows::new).map_err(failure)?;
            let blocks = std::iter::from_fn(|| (!rows.is_exhausted()).then(|| rows.next_block()));
            let (name, mut count) = (path.clone(), 0);
            for parsed in blocks.parallel_map(move |block| block.map(|block| parse(&name, &block))) {
                let parsed = parsed.map_err(failure)?;
                count += parsed.rows.len();
                requests.add(parsed);
            }
            if count == 0 {
                let problem =
                    "no row of it is a request with an id, as those of a Batch are; for one request, use --request";
                return Err(Failure::about(path.display(), problem));
            }
        }
        Ok(requests)
    }

    fn add(&mut self, parsed: Parsed) {
        let (mut start, mut settings) = (0, AMBIGUOUS);
        for (end, members) in parsed.rows {
            if let Some(members) = members {
                let numbers = members.iter().flat_map(|member| self.members.intern(member).to_le_bytes());
                settings = self.settings.intern(&numbers.collect::<Vec<_>>());
            }
            let id = self.ids.intern(&parsed.ids[start..end]);
            match self.settings_by_id.get_mut(id as usize) {
                Some(earlier) if *earlier != settings => *earlier = AMBIGUOUS,
                Some(_) => {}
                None => self.settings_by_id.push(settings),
            }
            start = end;
        }
        self.unreadable.merge(parsed.unreadable);
    }

    pub(super) fn len(&self) -> usize {
        self.ids.len()
    }

    pub(super) fn find(&self, id: &str) -> Option<Found> {
        let number = self.ids.find(id.as_bytes())?;
        Some(Found { number, settings: self.settings_by_id[number as usize] })
    }

    pub(super) fn id(&self, request: u32) -> String {
        String::from_utf8_lossy(self.ids.get(request)).into_owned()
    }

    /// Writes a request's settings as JSON, unless its id is ambiguous.
    pub(super) fn write_settings(&self, request: Found, out: &mut Vec<u8>) -> Option<()> {
        let settings = Some(request.settings).filter(|&settings| settings != AMBIGUOUS)?;
        let (numbers, _) = self.settings.get(settings).as_chunks();
        join(numbers.iter().map(|&number| self.members.get(u32::from_le_bytes(number))), out);
        Some(())
    }
}

fn parse(path: &Path, block: &Block) -> Parsed {
    let (mut parsed, mut last) = (Parsed::default(), None::<Vec<Vec<u8>>>);
    let mut settings = Settings::new();
    for (position, line) in block.rows() {
        envelope::for_each(line, &mut settings, |envelope, settings| {
            let id = envelope.and_then(|it| {
                it.id().filter(|_| it.has_request).ok_or_else(|| "The row is no request with an id.".to_owned())
            });
            match id {
                Ok(id) => {
                    let is_new = last.as_deref() != Some(settings.members());
                    let members = is_new.then(|| last.insert(settings.members().to_vec()).clone());
                    parsed.ids.extend_from_slice(id.as_bytes());
                    parsed.rows.push((parsed.ids.len(), members));
                }
                Err(message) => {
                    parsed.unreadable.add(|| format!("{}: {message}", Place { path, position: Some(position) }))
                }
            }
        });
    }
    parsed
}
