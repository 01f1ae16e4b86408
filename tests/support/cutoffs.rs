//! Cuts a valid document, and checks the completion at each cut.

use json_sofar::{Completion, ErrorKind};
use serde_json::Value;

use super::document::Document;
use super::judge::Judge;
use super::trial::Trial;
use super::values::same;

/// The cutoffs that were tried, and those with a shortfall that a bounded search may have.
#[derive(Debug, Default)]
pub struct Tally {
    pub cutoffs: usize,
    pub without_completion: Vec<String>,
    /// A cut string or number was changed although it was valid as it stood.
    pub needlessly_changed: Vec<String>,
}

impl Tally {
    /// Tries every cutoff of each valid document, or `most` random ones of a longer one.
    pub fn add(&mut self, trial: &Trial, most: usize, seed: u64) {
        for document in trial.documents(seed).filter(|document| trial.is_valid(document)) {
            let mut cuts = fastrand::Rng::with_seed(seed).choose_multiple(0..=document.text.len(), most);
            cuts.sort_unstable();
            let mut parser = trial.options.strict(true).build(&trial.schema);
            for cut in cuts {
                let pushed = parser.push(&document.text.as_bytes()[parser.bytes_read()..cut]);
                assert_eq!(pushed, Ok(()), "false alarm{}", trial.at(&document, cut));
                self.cutoffs += 1;
                match parser.complete() {
                    Ok(completion) => self.judge(trial, &document, cut, &completion),
                    Err(error) => {
                        assert_eq!(error.kind(), ErrorKind::NoCompletion, "{error}{}", trial.at(&document, cut));
                        self.without_completion.push(trial.at(&document, cut));
                    }
                }
            }
        }
    }

    fn judge(&mut self, trial: &Trial, document: &Document, cut: usize, completion: &Completion) {
        let value = completion.to_value();
        let marks: Vec<_> = completion.marks().iter().map(|mark| (mark.pointer(), mark.kind())).collect();
        let place = || format!("{}\ncompletion: {value}\nmarks: {marks:?}", trial.at(document, cut));
        assert!(trial.oracle.is_valid(&value), "invalid completion{}", place());
        let printed = completion.to_string().parse();
        assert!(printed.is_ok_and(|printed: Value| same(&printed, &value)), "printed as {completion}{}", place());
        assert_eq!(completion.clone().into_owned().to_string(), completion.to_string(), "the copy differs{}", place());
        let judge = Judge::new(document, &trial.literals, cut, &marks);
        assert_eq!(judge.check(&value), Ok(()), "{}", place());

        let Some((pointer, arrived)) = judge.cut_scalar() else { return };
        let mut unchanged = value.clone();
        let slot = unchanged.pointer_mut(&pointer).expect("a mark points at a value");
        let changed = !same(slot, &arrived);
        if arrived.is_string() {
            let extended = completion.marks().iter().any(|mark| mark.pointer() == pointer && mark.is_extended());
            assert_eq!(extended, changed, "the mark must tell whether the string was extended{}", place());
        }
        *slot = arrived;
        if changed && trial.oracle.is_valid(&unchanged) {
            self.needlessly_changed.push(place());
        }
    }

    /// Panics if more than this share of the cutoffs had no completion, or more than 0.1% a needless change.
    pub fn assert_gave_up_on_at_most(&self, share: f64) {
        assert!(self.cutoffs > 0, "no valid document was cut");
        let bars = [("no completion", &self.without_completion, share), ("changed", &self.needlessly_changed, 0.001)];
        for (name, cases, share) in bars {
            let Some(shortest) = cases.iter().min_by_key(|case| case.len()) else { continue };
            let (count, cutoffs) = (cases.len(), self.cutoffs);
            assert!(count as f64 <= share * cutoffs as f64, "{name} at {count} of {cutoffs} cutoffs, as in:{shortest}");
        }
    }
}
