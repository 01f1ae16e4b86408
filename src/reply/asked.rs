//! What the caller asked the provider for, with its schemas compiled when they are first needed.

use std::sync::OnceLock;

use super::cache::SchemaCache;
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
    pub(super) cache: Option<SchemaCache>,
    /// Why the request cannot be used.
    pub(super) error: Option<Error>,
    content: Compiled,
    /// One for each tool of the request.
    tools: Vec<Compiled>,
}

impl Asked {
    pub(super) fn read(&mut self, read: impl FnOnce(&mut Request) -> Result<(), Error>) {
        self.has_request = true;
        self.request.schema = None;
        self.error = read(&mut self.request).err();
        self.content = OnceLock::new();
        self.tools.resize(self.request.tools.named.len(), OnceLock::new());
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
        self.request.schema.as_ref().map(|text| self.compile(text, &self.content, None, limits)).transpose()
    }

    pub(super) fn tool_names(&self) -> impl Iterator<Item = &str> {
        let requested = self.request.tools.named.iter().map(|tool| &*tool.name);
        let own = self.own_tools.iter().map(|(name, _)| name.as_str());
        own.clone().chain(requested.filter(move |&name| own.clone().all(|own| own != name)))
    }

    pub(super) fn has_tools(&self) -> bool {
        self.request.tools.has_any || !self.own_tools.is_empty()
    }

    /// The schema of a call's arguments, if its tool has one.
    ///
    /// # Errors
    ///
    /// If that does not compile, or if tools are declared and this is none of them.
    pub(super) fn tool_schema(
        &self,
        namespace: Option<&str>,
        name: &str,
        limits: &Limits,
    ) -> Result<Option<&Schema>, Error> {
        if let Some((_, schema)) = self.own_tools.iter().rfind(|(own, _)| own == name) {
            return Ok(Some(schema));
        }
        let tools = &self.request.tools;
        match tools.find(namespace, name) {
            Some(position) => {
                let text = tools.named[position].schema.as_ref();
                text.map(|text| self.compile(text, &self.tools[position], Some(name), limits)).transpose()
            }
            None if !self.has_tools() || tools.allows_unlisted(namespace) => Ok(None),
            None => {
                let place = namespace.map(|name| format!(" in `{}`", Excerpt(name, 80))).unwrap_or_default();
                let offered: Vec<_> = self.tool_names().take(20).collect();
                let offered = if offered.is_empty() { "none with a name".to_owned() } else { offered.join(", ") };
                let message =
                    format!("no tool of this name was offered{place}; the tools are: {}", Excerpt(&offered, 300));
                Err(Error::new(ErrorKind::Violation, message))
            }
        }
    }

    fn compile<'a>(
        &self,
        text: &SchemaText,
        slot: &'a Compiled,
        tool: Option<&str>,
        limits: &Limits,
    ) -> Result<&'a Schema, Error> {
        let compile = || {
            let json =
                text.parse().map_err(|error| Error::new(ErrorKind::Schema, format!("it is not JSON: {error}")))?;
            Schema::options().limits(*limits).build(&json)
        };
        let compiled = slot.get_or_init(|| match &self.cache {
            Some(cache) => cache.get_or_compile(text, limits.steps, compile),
            None => compile(),
        });
        compiled.as_ref().map_err(|error| {
            let owner = tool.map_or("the content".to_owned(), |tool| format!("the tool `{}`", Excerpt(tool, 80)));
            Error::new(ErrorKind::Schema, format!("the request's schema for {owner} cannot be used: {error}"))
        })
    }
}
