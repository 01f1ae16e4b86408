//! What a dialect declares.

use std::fmt::Debug;
use std::panic::{RefUnwindSafe, UnwindSafe};

use super::messages::Messages;
use crate::provider::emitter::Emitter;
use crate::provider::finding::Finding;
use crate::provider::json::Node;
use crate::provider::server::Server;
use crate::provider::stop::Stop;

/// All that is particular to a dialect. Lists of words are written with spaces between them.
#[derive(Debug)]
pub(crate) struct Spec {
    pub(super) name: &'static str,
    /// Whether an event, or a body that is not streamed, is of this dialect.
    pub(crate) recognises: fn(Node<'_>, Context<'_>) -> bool,
    pub(crate) decoder: fn() -> Box<dyn Decode>,
    /// The top-level keys of its bodies, of which a server or a recorder may put any first.
    pub(crate) body_keys: &'static str,
    pub(super) finish_reasons: &'static [(Stop, &'static str)],
    /// The members of its requests, as paths with dots. A path leads through arrays, and ignores case and underscores.
    pub(crate) request: &'static [(Role, &'static str)],
    /// How well a request fits it. Only the URL tells for certain.
    pub(crate) fit: fn(&Clues) -> Fit,
    /// The server that a request of this dialect is meant for, if the request shows that.
    pub(crate) server: fn(&Clues) -> Option<Server>,
    /// The names under which a server reads the token limit, the best first.
    pub(crate) limit_names: fn(&Clues, Option<Server>) -> &'static [&'static str],
    /// What in a request risks a cut in this dialect alone.
    pub(crate) review: fn(&Clues, Option<Server>) -> Vec<Finding>,
    pub(crate) messages: &'static Messages,
}

/// What a member of a request holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    /// Nothing that is read.
    Other,
    /// More members of the request. Any name counts there, since a misplaced one is what must be found out.
    Settings,
    /// Members that end up at the top level of the request that is sent.
    Body,
    Model,
    Conversation,
    TokenLimit,
    StopSequences,
    /// The content's schema.
    Schema,
    /// The same, in the style of OpenAPI.
    OpenApiSchema,
    /// Definitions of tools.
    Tools,
    /// The arguments of an earlier call, as a string.
    PastArguments,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Fit {
    /// Nothing speaks for the dialect.
    None,
    /// The model's name does.
    Weak,
    /// A member that users often send to other dialects by mistake.
    Likely,
    /// A member that is typical of it.
    Typical,
    /// A member that no other has.
    Certain,
}

impl Fit {
    pub(super) fn when(self, holds: bool) -> Self {
        if holds { self } else { Self::None }
    }
}

/// What a request shows of its dialect and its server.
#[derive(Debug, Clone, Default)]
pub(crate) struct Clues {
    pub(crate) model: String,
    /// The known members that it has, other than as `null` or `false`.
    pub(crate) members: Vec<&'static str>,
}

impl Clues {
    /// Whether the request has any of these members.
    pub(crate) fn has(&self, paths: &str) -> bool {
        paths.split(' ').any(|path| self.members.iter().any(|member| is_same_name(member, path)))
    }

    /// Whether the model's name begins with any of these.
    pub(crate) fn is_model(&self, prefixes: &str) -> bool {
        let begins = |prefix: &str| self.model.get(..prefix.len()).is_some_and(|own| own.eq_ignore_ascii_case(prefix));
        prefixes.split(' ').any(begins)
    }
}

/// The letters of a name that its snake case and its camel case share.
pub(crate) fn letters(name: &str) -> impl Iterator<Item = u8> {
    name.bytes().filter(|&byte| byte != b'_').map(|byte| byte.to_ascii_lowercase())
}

pub(crate) fn is_same_name(one: &str, other: &str) -> bool {
    letters(one).eq(letters(other))
}

/// What the framing says about an event.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Context<'a> {
    /// From SSE's `event` field or Bedrock's header; empty if there is none.
    pub(crate) name: &'a [u8],
    pub(crate) is_sse: bool,
    /// The body ended before the framing had ended the event.
    pub(crate) is_last: bool,
}

/// Reads the events of one body, and remembers what it must between them.
pub(crate) trait Decode: CloneDecode + Debug + Send + Sync + UnwindSafe + RefUnwindSafe {
    fn read(&mut self, event: Node<'_>, context: Context<'_>, out: &mut Emitter<'_>);

    /// Whether a server-sent event with this name never says anything new, so that it need not be parsed.
    fn skips(&self, _name: &[u8]) -> bool {
        false
    }

    /// Whether `[DONE]` shows a normal finish where no reason was given.
    fn may_omit_reason(&self) -> bool {
        false
    }
}

pub(crate) trait CloneDecode {
    fn clone_boxed(&self) -> Box<dyn Decode>;
}

impl<T: Decode + Clone + 'static> CloneDecode for T {
    fn clone_boxed(&self) -> Box<dyn Decode> {
        Box::new(self.clone())
    }
}

impl Clone for Box<dyn Decode> {
    fn clone(&self) -> Self {
        (**self).clone_boxed()
    }
}
