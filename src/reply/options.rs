//! The builder of a reply.

use std::sync::Arc;

use serde_json::Value;

use super::asked::Asked;
use super::assembly::Assembly;
use super::cache::SchemaCache;
use super::check;
use super::input::Source;
use super::reader::{Reply, Setup};
use crate::provider::{Finding, Server, TokenLimit};
use crate::{Error, Limits, ParserOptions, Schema};

/// What was asked for, and how to read the answer. One value can build any number of replies, and compiles each
/// schema of the request once for all of them.
///
/// ```
/// use json_sofar::{Reply, Schema};
/// use serde_json::json;
///
/// let grade = Schema::new(&json!({"type": "object", "required": ["score"]}))?;
/// let options = Reply::options().tool("grade", &grade).max_tokens(512).stop("\n\n");
/// let (first, second) = (options.build()?, options.build()?);
/// # Ok::<(), json_sofar::Error>(())
/// ```
#[derive(Debug, Clone, Default)]
#[must_use]
pub struct ReplyOptions {
    schema: Option<Schema>,
    asked: Arc<Asked>,
    parser: ParserOptions,
    source: Source,
    choice: usize,
    text_calls: bool,
    parses_every_event: bool,
}

impl Reply {
    /// A reader for a reply whose content must satisfy `schema`.
    pub fn new(schema: &Schema) -> Self {
        Self::options().build_for(Some(schema))
    }

    /// Starts from what was asked for, which gives the calls their schemas and makes the diagnosis exact.
    pub fn options() -> ReplyOptions {
        ReplyOptions::default()
    }
}

impl ReplyOptions {
    /// Takes the schemas, token limit, stop sequences and prefill from the request body, in any dialect. A row
    /// of a Batch stands for the request in it.
    pub fn request(mut self, body: &Value) -> Self {
        Arc::make_mut(&mut self.asked).read(|request| request.read(body));
        self
    }

    /// As [`request`](Self::request), from the body's text, which is faster than making a `Value` of it.
    pub fn request_json(mut self, body: &str) -> Self {
        Arc::make_mut(&mut self.asked).read(|request| request.read_text(body));
        self
    }

    /// Where the request's schemas are looked up before they are compiled, and kept afterwards.
    pub fn cache(mut self, cache: &SchemaCache) -> Self {
        Arc::make_mut(&mut self.asked).cache = Some(cache.clone());
        self
    }

    /// Which of several choices or candidates is read. Default: 0.
    pub fn choice(mut self, index: usize) -> Self {
        self.choice = index;
        self
    }

    /// Whether a call that is written in the content (`<tool_call>`, `[TOOL_CALLS]`, Harmony) is read as a call.
    ///
    /// Default: where tools are declared, it makes the content invalid. The model may only be quoting such text from a
    /// document, so turn this on only for a server that does not parse calls itself.
    pub fn text_calls(mut self, are_read: bool) -> Self {
        self.text_calls = are_read;
        self
    }

    /// The content's schema. Default: the request's, else any JSON.
    pub fn schema(mut self, schema: &Schema) -> Self {
        self.schema = Some(schema.clone());
        self
    }

    /// The schema of a tool's arguments, in place of the request's. Once any tool is declared, a call to another is
    /// invalid.
    pub fn tool(mut self, name: impl Into<String>, schema: &Schema) -> Self {
        Arc::make_mut(&mut self.asked).own_tools.push((name.into(), schema.clone()));
        self
    }

    /// The token limit that was asked for.
    pub fn max_tokens(mut self, tokens: u64) -> Self {
        Arc::make_mut(&mut self.asked).request.token_limits.push(TokenLimit { name: None, tokens });
        self
    }

    /// Adds a stop sequence that was asked for.
    pub fn stop(mut self, sequence: impl Into<String>) -> Self {
        Arc::make_mut(&mut self.asked).request.stops.push(sequence.into());
        self
    }

    /// The server that the request goes to. Default: told from the body and the request, where they show it.
    pub fn server(mut self, server: Server) -> Self {
        Arc::make_mut(&mut self.asked).server = Some(server);
        self
    }

    /// How the content and the calls' arguments are parsed. This sets the limits too.
    pub fn parser(mut self, options: ParserOptions) -> Self {
        self.parser = options;
        self
    }

    /// The limits of the wire and of each parser. [`Limits::text`] bounds the text of all parts together.
    pub fn limits(mut self, limits: Limits) -> Self {
        self.parser = self.parser.limits(limits);
        self
    }

    /// What the bytes are. Default: a provider's response body in any dialect.
    pub fn source(mut self, source: Source) -> Self {
        self.source = source;
        self
    }

    /// Turns learned frames off, for tests that hold them against the full parse.
    #[cfg(any(test, fuzzing))]
    pub fn parse_every_event(mut self) -> Self {
        self.parses_every_event = true;
        self
    }

    /// A reader for one reply.
    ///
    /// # Errors
    ///
    /// If the request is no provider's, or if the content's schema comes from it and does not compile. A tool's is
    /// compiled at its first call, and one that does not compile makes that call invalid.
    pub fn build(&self) -> Result<Reply, Error> {
        Ok(self.build_for(self.content_schema()?))
    }

    /// What in the request risks a cut: [`check_request`], with these options' schemas and
    /// dialect in place of those that the request shows.
    pub fn check(&self) -> Result<Vec<Finding>, Error> {
        check::findings(&self.asked, self.content_schema()?, self.source.dialect(), &self.parser.limits)
    }

    fn content_schema(&self) -> Result<Option<&Schema>, Error> {
        self.asked.error.clone().map_or(Ok(()), Err)?;
        self.schema.as_ref().map_or_else(|| self.asked.content_schema(&self.parser.limits), |schema| Ok(Some(schema)))
    }

    fn build_for(&self, schema: Option<&Schema>) -> Reply {
        let Self { source, choice, text_calls, parses_every_event, .. } = *self;
        let assembly = Assembly::new(schema, Arc::clone(&self.asked), self.parser, text_calls);
        Reply::from_parts(Setup { source, choice, text_calls, parses_every_event }, assembly)
    }
}

/// What in a request body risks a cut. The dialect is guessed from the body;
/// [`ReplyOptions::check`](ReplyOptions::check) takes it, and schemas, from the caller.
///
/// ```
/// use json_sofar::{FindingKind, check_request};
/// use serde_json::json;
///
/// let findings = check_request(&json!({"model": "gpt-4o", "messages": [], "stop": ["}"]}))?;
/// assert_eq!(findings[0].kind(), FindingKind::StopSequence);
/// # Ok::<(), json_sofar::Error>(())
/// ```
///
/// # Errors
///
/// If it is no provider's request, or if a schema in it does not compile.
pub fn check_request(body: &Value) -> Result<Vec<Finding>, Error> {
    ReplyOptions::default().request(body).check()
}
