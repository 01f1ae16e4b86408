//! What a request asks for.

use super::schemas::SchemaText;
use super::tools::Tools;
use crate::provider::dialects::Dialect;
use crate::provider::dialects::spec::Clues;
use crate::provider::finding::{Finding, FindingKind};
use crate::provider::server::Server;

#[derive(Debug, Clone, Default)]
pub(crate) struct Request {
    pub(crate) schema: Option<SchemaText>,
    /// The JSON Pointer of that schema.
    pub(crate) schema_pointer: String,
    /// No dialect has a schema there.
    pub(crate) is_schema_stray: bool,
    /// The JSON Pointer of another schema for the content, which cannot be combined with it.
    pub(super) rival_schema: Option<String>,
    pub(crate) tools: Tools,
    pub(crate) token_limits: Vec<TokenLimit>,
    pub(crate) stops: Vec<String>,
    /// The text of a last message that is the assistant's.
    pub(crate) prefill: String,
    /// The JSON Pointer of the first call in the conversation whose arguments are not whole JSON.
    pub(super) cut_call: Option<String>,
    pub(crate) clues: Clues,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct TokenLimit {
    /// Its path in the request, such as `options.num_predict`; `None` if only the number is known.
    pub(crate) name: Option<String>,
    pub(crate) tokens: u64,
}

impl Request {
    /// A guess: a request names its dialect only in the URL. Of several that fit as well, it is the first.
    pub(crate) fn dialect(&self) -> Dialect {
        let best = Dialect::ALL.iter().rev().max_by_key(|dialect| (dialect.spec().fit)(&self.clues));
        *best.unwrap_or(&Dialect::ALL[0])
    }

    pub(crate) fn server(&self, dialect: Dialect) -> Option<Server> {
        (dialect.spec().server)(&self.clues)
    }

    /// The names under which the server reads the token limit, the best first.
    pub(crate) fn limit_names(&self, dialect: Dialect, server: Option<Server>) -> &'static [&'static str] {
        (dialect.spec().limit_names)(&self.clues, server)
    }

    /// What risks a cut in this dialect and on this server.
    pub(crate) fn review(&self, dialect: Dialect, server: Option<Server>) -> Vec<Finding> {
        let known = self.limit_names(dialect, server);
        let sent = self.token_limits.iter().filter_map(|limit| limit.name.as_deref());
        let mut findings = (dialect.spec().review)(&self.clues, server);
        if !sent.clone().any(|name| known.contains(&name)) {
            let who =
                server.map_or(format!("A server of the {dialect} dialect"), |name| format!("The server ({name})"));
            let message = |name| format!("{who} may ignore or refuse `{name}`. Send `{}`.", known[0]);
            findings.splice(..0, sent.map(|name| Finding::new(FindingKind::LimitName, message(name))));
        }
        findings.extend(self.cut_call.iter().map(|pointer| {
            let message = format!(
                "The arguments at {pointer} are not whole JSON, which servers answer with an error. Take that call \
                 and its result out of the conversation."
            );
            Finding::new(FindingKind::CutCall, message)
        }));
        findings
    }
}
