//! What the caller asked the provider for, with its schemas compiled when they are first needed.

use std::sync::OnceLock;

use crate::base::error::Excerpt;
use crate::provider::{Dialect, Origin, Request, SchemaText, Server, TokenLimit};
use crate::{Error, ErrorKind, Limits, Schema};

type Compiled = OnceLock<Result<Schema, Error>>;

#[derive(Debug, Clone, Default)]
pub(super) struct Asked {
    pub(super) request: Request,
    /// A whole request was given, so what it does not ask for was not asked for.
    pub(super) has_request: bool,
    /// The server that the caller named.
    pub(super) server: Option<Server>,
    /// The tools that the caller named, which come before the request's.
    pub(super) own_tools: Vec<(String, Schema)>,
    content: Compiled,
    /// One for each tool of the request.
    tools: Vec<Compiled>,
}

impl Asked {
    pub(super) fn read(&mut self, read: impl FnOnce(&mut Request)) {
        self.has_request = true;
        self.request.schema = None;
        read(&mut self.request);
        self.content = OnceLock::new();
        self.tools.resize(self.request.tools.len(), OnceLock::new());
    }

    /// The limit that a server which honours every name would stop at.
    pub(super) fn lowest_limit(&self) -> Option<&TokenLimit> {
        self.request.token_limits.iter().min_by_key(|limit| limit.tokens)
    }

    /// The dialect that the body has shown, else the one that the request suggests.
    pub(super) fn dialect(&self, shown: Option<Dialect>) -> Option<Dialect> {
        shown.or_else(|| self.has_request.then(|| self.request.dialect()))
    }

    /// The server that the caller named, else the one that the body shows, else the one that the request suggests.
    pub(super) fn server(&self, shown: Option<Dialect>, origin: &Origin) -> Option<Server> {
        self.server.or(origin.server).or_else(|| self.request.server(self.dialect(shown)?))
    }

    pub(super) fn content_schema(&self, limits: &Limits) -> Result<Option<&Schema>, Error> {
        self.request.schema.as_ref().map(|text| compile(text, &self.content, None, limits)).transpose()
    }

    pub(super) fn tool_names(&self) -> impl Iterator<Item = &str> {
        let requested = self.request.tools.iter().map(|tool| &*tool.name);
        let own = self.own_tools.iter().map(|(name, _)| name.as_str());
        own.clone().chain(requested.filter(move |&name| own.clone().all(|own| own != name)))
    }

    pub(super) fn tool_schema(&self, name: &str, limits: &Limits) -> Result<Option<&Schema>, Error> {
        if let Some((_, schema)) = self.own_tools.iter().rfind(|(own, _)| own == name) {
            return Ok(Some(schema));
        }
        let tool = self.request.tools.iter().zip(&self.tools).find(|(tool, _)| *tool.name == *name);
        tool.and_then(|(tool, slot)| Some(compile(tool.schema.as_ref()?, slot, Some(name), limits))).transpose()
    }
}

fn compile<'a>(
    text: &SchemaText,
    slot: &'a Compiled,
    tool: Option<&str>,
    limits: &Limits,
) -> Result<&'a Schema, Error> {
    let compiled = slot.get_or_init(|| {
        let json = text.parse().map_err(|error| Error::new(ErrorKind::Schema, format!("it is not JSON: {error}")))?;
        Schema::options().limits(*limits).build(&json)
    });
    compiled.as_ref().map_err(|error| {
        let owner = tool.map_or("the content".to_owned(), |tool| format!("the tool `{}`", Excerpt(tool, 80)));
        Error::new(ErrorKind::Schema, format!("the request's schema for {owner} cannot be used: {error}"))
    })
}
