//! What an open token may yet be read as, when the reader coerces.

use serde_json::Value;

use super::cutoff::Cutoff;
use crate::base::kind::{Class, Literal};
use crate::base::num::Num;
use crate::schema::NodeId;

impl Cutoff<'_> {
    /// Whether the open string at `depth` may be read as a value that it does not spell.
    pub(super) fn string_has_rival(&self, depth: usize) -> bool {
        let text = self.tape.tip_text();
        self.any_subschema(depth, |node| {
            Class::ALL.into_iter().any(|class| self.table.admits(node, class) && may_be_in_quotes(class, text))
                || self.table.choices(node).any(|choice| !choice.starts_with(text) && begins(choice, text))
        })
    }

    /// Whether the open literal at `depth` may be the start of a listed string without its quotes.
    pub(super) fn literal_has_rival(&self, depth: usize, literal: Literal) -> bool {
        let initial = ["n", "f", "t"][literal as usize];
        self.any_subschema(depth, |node| self.table.choices(node).any(|choice| begins(choice, initial)))
    }

    fn any_subschema(&self, depth: usize, has_rival: impl Fn(NodeId) -> bool) -> bool {
        self.coerces && self.checker.demands(depth).iter().any(|demand| has_rival(demand.node))
    }

    /// The values that the text held back may stand for under a subschema. A number is taken as far as it has come.
    pub(super) fn readings_of_held(&self, node: NodeId) -> impl Iterator<Item = Value> {
        let choices = self.table.choices(node).filter(|choice| begins(choice, self.held)).map(Value::from);
        let booleans =
            [true, false].map(Value::from).into_iter().filter(|it| may_be_in_quotes(Class::of(it), self.held));
        let number = Num::parse(self.held.trim_end_matches(['.', 'e', 'E', '+', '-']));
        choices.chain(booleans).chain(number.map(|number| number.to_number().into()))
    }
}

/// Whether a string that begins with `text` may hold a value of another class.
fn may_be_in_quotes(class: Class, text: &str) -> bool {
    match class {
        Class::Null | Class::String => false,
        Class::False => begins("false", text),
        Class::True => begins("true", text),
        Class::Number => text.bytes().next().is_none_or(|first| first.is_ascii_digit() || first == b'-'),
        Class::Array | Class::Object => text.trim_start().bytes().next().is_none_or(|first| b"[{".contains(&first)),
    }
}

/// Whether `text` begins with `start`, in any case and whatever white space is around them.
fn begins(text: &str, start: &str) -> bool {
    if let (Some(first), Some(other)) = (text.bytes().next(), start.bytes().next())
        && first.is_ascii_graphic()
        && other.is_ascii_graphic()
        && !first.eq_ignore_ascii_case(&other)
    {
        return false;
    }
    let mut letters = text.trim().chars().flat_map(char::to_lowercase);
    start.trim().chars().flat_map(char::to_lowercase).all(|letter| letters.next() == Some(letter))
}
