//! What may be taken for a wrapper's key, and for the answer inside a wrapper.

use crate::base::kind::{Class, Kind};
use crate::reader::token::Token;
use crate::schema::{NodeId, Plan, Table};
use crate::tape::View;

/// Keys that say nothing about the value under them.
const NEUTRAL: [&str; 7] = ["answer", "content", "data", "output", "response", "result", "value"];

pub(super) fn is_neutral(key: &str) -> bool {
    NEUTRAL.iter().any(|word| word.eq_ignore_ascii_case(key))
}

/// What stands under a key such as `error_code` tells why there is no answer, however well it fits.
pub(super) fn may_wrap(table: &Table, key: &str) -> bool {
    let lower = key.to_ascii_lowercase();
    !(lower.starts_with("error") || lower == "refusal" || lower == "not" || table.declares_at_root(key))
}

/// Whether the schema means the root to be of this class. One with `properties` and no `type` admits any number, but
/// `{"extra": 1}` is no wrapper around the answer 1.
fn is_meant(table: &Table, class: Class) -> bool {
    let plans = table.node(NodeId::ROOT).plans;
    plans[class as usize] != Plan::Never && (plans[class as usize] != Plan::Always || plans.contains(&Plan::Never))
}

pub(super) fn may_begin_answer(table: &Table, token: Token) -> bool {
    match token {
        Token::BeginNumber => is_meant(table, Class::Number),
        Token::BeginLiteral(literal) => is_meant(table, literal.into()),
        Token::BeginString => is_meant(table, Class::String) || !table.admits(NodeId::ROOT, Class::String),
        _ => true,
    }
}

/// An empty value fits too many schemas to show that it is the answer. A boolean or free text fits too easily as well,
/// and takes its meaning from its key, as in `{"unsafe": true}`, unless all keys around it are neutral.
pub(super) fn is_answer(table: &Table, value: View<'_>, has_neutral_keys: bool) -> bool {
    let is_telling = match value.kind() {
        Kind::Null => false,
        Kind::Bool => has_neutral_keys,
        Kind::Number => true,
        Kind::String => {
            value.as_str() != Some("") && (has_neutral_keys || table.choices(NodeId::ROOT).next().is_some())
        }
        Kind::Array | Kind::Object => !value.is_empty(),
    };
    is_telling && is_meant(table, value.class())
}
