//! Which reading holds for a reply after a last message that is the assistant's.

use super::schema_json::is_demanding;
use super::text::{Text, is_alone, trial};
use crate::{ErrorKind, Kind, Limits, NoteKind, Parser, ParserOptions, Schema, View};

/// How the reply stands to a last message that is the assistant's. The request does not tell.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Prefill {
    /// There is none, or it is history.
    None,
    /// It waits for the first content, so that a failed request has no JSON and rules can still be added.
    Due,
    /// It has been parsed. The reply is held back, since so many bytes of it are the start of the prefill again.
    Echoed(usize),
    /// The reply goes on from it.
    Joined,
    /// The reply repeats it, and is read alone.
    Repeated,
    /// The reply starts over, and is read alone.
    Replaced,
}

/// Only a message that ends inside a value or inside reasoning changes how the reply is read.
pub(super) fn is_history(message: &str, limits: Limits) -> bool {
    let parser = trial(Parser::options().limits(limits), None, message.as_bytes(), false);
    let ends_in_reasoning = !parser.has_begun() && parser.surroundings().in_reasoning;
    error_kind(&parser) != Some(ErrorKind::Cut) && !ends_in_reasoning
}

/// A text that has ended, and what it takes to read it another way.
pub(super) struct Readings<'a> {
    pub(super) prefill: &'a [u8],
    pub(super) text: &'a Text,
    pub(super) schema: Option<&'a Schema>,
    pub(super) options: ParserOptions,
    pub(super) is_normal: bool,
    /// The ending explains an open value.
    pub(super) may_stay_open: bool,
}

impl Readings<'_> {
    /// The other reading, if that holds and the one that is shown does not.
    pub(super) fn better_than(&self, shown: Prefill) -> Option<Prefill> {
        match shown {
            Prefill::Repeated => self.is_join_after_all().then_some(Prefill::Joined),
            Prefill::Joined => self.starts_over().then_some(Prefill::Replaced),
            Prefill::None | Prefill::Due | Prefill::Echoed(_) | Prefill::Replaced => None,
        }
    }

    /// Whether a reply that seems to repeat the prefill may as well be the start of a join that was cut.
    pub(super) fn may_be_cut_join(&self) -> bool {
        let join = || self.read(&[self.prefill, self.text.bytes()].concat());
        !self.is_normal && error_kind(&join()) == Some(ErrorKind::Cut)
    }

    fn read(&self, text: &[u8]) -> Parser {
        trial(self.options, self.schema, text, self.is_normal)
    }

    /// What looked like the prefill again may have been a value inside it, as with `[` and `[1], [2]]`.
    fn is_join_after_all(&self) -> bool {
        let own = self.text.parser();
        if !is_broken(own) && !has_leftovers(own) && !own.surroundings().prose_after {
            return false;
        }
        let join = self.read(&[self.prefill, self.text.bytes()].concat());
        !is_broken(&join) && !has_leftovers(&join) && (join.value().is_ok() || self.may_stay_open)
    }

    fn starts_over(&self) -> bool {
        let join = self.text.parser();
        let has_error = is_broken(join) && error_kind(join) != Some(ErrorKind::NoJson);
        if !has_error && (join.value().is_ok() || self.may_stay_open) {
            return false;
        }
        let own = self.read(self.text.bytes());
        let Some(value) = own.view().filter(|_| !is_broken(&own) && !has_leftovers(&own)) else { return false };
        let fits_schema = own.value().is_ok() && self.schema.is_some_and(is_demanding);
        let has_ended = own.value().is_ok() || self.may_stay_open;
        // A value that the join can hold may be only a piece of it.
        let is_like_the_whole = join.view().is_none_or(|whole| {
            whole.kind() == value.kind() && (has_error || fits_schema || opens_alike(whole, value))
        });
        let is_container = matches!(value.kind(), Kind::Object | Kind::Array);
        is_container && has_ended && is_like_the_whole && (fits_schema || is_alone(&own))
    }
}

/// Whether `value` has the first key of `whole`, or a first item of the same kind.
fn opens_alike(whole: View<'_>, value: View<'_>) -> bool {
    match whole.members().next() {
        Some((key, _)) => value.get(key).is_some(),
        None => whole.item(0).map(View::kind) == value.item(0).map(View::kind),
    }
}

fn is_broken(parser: &Parser) -> bool {
    !matches!(error_kind(parser), None | Some(ErrorKind::Cut))
}

fn error_kind(parser: &Parser) -> Option<ErrorKind> {
    parser.value().err().map(|error| error.kind())
}

/// Whether a closing bracket follows the value, as it does where the value is the inside of another.
fn has_leftovers(parser: &Parser) -> bool {
    parser.notes().iter().any(|note| note.kind() == NoteKind::SpareCloser)
}
