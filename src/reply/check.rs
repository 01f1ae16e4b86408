//! Finds what in a request risks a cut, before it is sent.

use serde_json::Value;

use super::asked::Asked;
use super::stops;
use crate::base::error::Excerpt;
use crate::provider::{Dialect, Finding, FindingKind, Origin};
use crate::{Error, Limits, Parser, Schema};

/// JSON averages three to four bytes a token, so a limit is only called too small with the benefit of the doubt.
const BYTES_PER_TOKEN: usize = 4;

pub(super) fn findings(
    asked: &Asked,
    content: Option<&Schema>,
    dialect: Option<Dialect>,
    limits: &Limits,
) -> Result<Vec<Finding>, Error> {
    let mut schemas: Vec<_> = content.map(|schema| ("the schema".to_owned(), schema)).into_iter().collect();
    for name in asked.tool_names() {
        schemas.extend(
            asked.tool_schema(None, name, limits)?.map(|schema| (format!("the tool `{}`", Excerpt(name, 80)), schema)),
        );
    }
    let sources: Vec<_> = schemas.iter().map(|(_, schema)| schema.as_json()).collect();
    let mut findings: Vec<_> = asked.request.stops.iter().filter_map(|stop| stop_sequence(stop, &sources)).collect();
    if let Some(dialect) = asked.dialect(dialect) {
        findings.extend(asked.request.review(dialect, asked.server(Some(dialect), &Origin::default())));
    }
    findings.extend(schemas.iter().filter_map(|(owner, schema)| too_small(asked, schema, owner)));
    Ok(findings)
}

fn stop_sequence(stop: &str, schemas: &[&Value]) -> Option<Finding> {
    let (place, stop) = (stops::place_in_json(stop, schemas)?, Excerpt(stop, 40));
    let message = format!("The stop sequence \"{stop}\" can occur {place}, and would cut the reply there. Remove it.");
    Some(Finding::new(FindingKind::StopSequence, message))
}

fn too_small(asked: &Asked, schema: &Schema, owner: &str) -> Option<Finding> {
    let limit = asked.lowest_limit()?.tokens;
    let bytes = Parser::strict(schema).complete().ok()?.to_string().len();
    let tokens = bytes.div_ceil(BYTES_PER_TOKEN) as u64;
    let message = format!(
        "The token limit of {limit} is too small: the smallest value of {owner} has {bytes} bytes, which is about \
         {tokens} tokens. Raise the limit."
    );
    (limit < tokens).then_some(Finding::new(FindingKind::LimitTooSmall, message))
}
