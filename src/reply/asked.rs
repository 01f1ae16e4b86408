//! What the caller asked the provider for.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use serde_json::Value;

use crate::base::error::Excerpt;
use crate::{Error, ErrorKind, Limits, Schema};

#[derive(Debug, Clone, Default)]
pub(super) struct Asked {
    /// A whole request was given, so what it does not ask for was not asked for.
    pub(super) has_request: bool,
    pub(super) content: Option<LazySchema>,
    pub(super) tools: BTreeMap<String, LazySchema>,
    pub(super) token_limits: Vec<TokenLimit>,
    pub(super) stops: Vec<String>,
    pub(super) prefill: String,
    pub(super) traits: super::request::Traits,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct TokenLimit {
    /// Its path in the request, such as `options.num_predict`; `None` if only the number is known.
    pub(super) name: Option<String>,
    pub(super) tokens: u64,
}

impl Asked {
    /// The limit that a server which honours every name would stop at.
    pub(super) fn lowest_limit(&self) -> Option<&TokenLimit> {
        self.token_limits.iter().min_by_key(|limit| limit.tokens)
    }
}

/// A schema that is compiled when it is first needed, since most tools of a request are never called.
#[derive(Debug, Clone)]
pub(super) struct LazySchema {
    source: Value,
    compiled: OnceLock<Result<Schema, Error>>,
}

impl LazySchema {
    pub(super) fn new(source: &Value) -> Self {
        Self { source: source.clone(), compiled: OnceLock::new() }
    }

    pub(super) fn compiled(schema: &Schema) -> Self {
        Self { source: Value::Null, compiled: OnceLock::from(Ok(schema.clone())) }
    }

    /// Its JSON; `null` if the caller compiled it.
    pub(super) fn source(&self) -> &Value {
        &self.source
    }

    pub(super) fn get(&self, tool: Option<&str>, limits: &Limits) -> Result<&Schema, Error> {
        let compiled = self.compiled.get_or_init(|| {
            let options = Schema::options().limits(*limits);
            // Bedrock's requests hold the schema as a string of JSON.
            match self.source.as_str().map(serde_json::from_str) {
                Some(Ok(source)) => options.build(&source),
                Some(Err(error)) => Err(Error::new(ErrorKind::Schema, format!("it is not JSON: {error}"))),
                None => options.build(&self.source),
            }
        });
        compiled.as_ref().map_err(|error| {
            let owner = tool.map_or("the content".to_owned(), |tool| format!("the tool `{}`", Excerpt(tool, 80)));
            Error::new(ErrorKind::Schema, format!("the request's schema for {owner} cannot be used: {error}"))
        })
    }
}
