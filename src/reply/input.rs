//! Routes bytes to the wire, or straight to the content when they are the model's own text.

use super::assembly::{Assembly, Feed};
use super::schema_json::{is_demanding, named_keys};
use crate::provider::{Channel, Dialect, Origin, Signature, Sink, Sniffer, Wire};
use crate::{Error, Limits, Parser, Pick};

/// What the bytes given to a [`Reply`](super::Reply) are.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Source {
    /// A provider's response body, in a dialect that the bytes will show.
    #[default]
    Provider,
    /// A provider's response body in this dialect.
    Dialect(Dialect),
    /// The model's own text, with no provider around it.
    Text,
    /// Either. A stream is known by its framing. JSON is held back until its first object ends: it is a provider's
    /// if it has a provider's signature and is not what the schema asks for. With a request at hand, it is the model's
    /// only if it fits a schema that `{}` does not, and has a key that the schema names.
    Auto,
    /// As `Auto`, for showing input as it comes: JSON is model text from the first top-level key that no provider uses.
    Live,
}

impl Source {
    pub(super) fn dialect(self) -> Option<Dialect> {
        if let Self::Dialect(dialect) = self { Some(dialect) } else { None }
    }
}

#[derive(Debug, Clone)]
pub(super) struct Input {
    wire: Wire,
    route: Route,
}

#[derive(Debug, Clone)]
enum Route {
    Wire,
    Text,
    Undecided(Box<Sniffer>),
}

impl Input {
    #[inline(always)]
    pub(super) fn new(source: Source, wire: Wire, limits: &Limits) -> Self {
        let route = match source {
            Source::Provider | Source::Dialect(_) => Route::Wire,
            Source::Text => Route::Text,
            Source::Auto | Source::Live => Route::Undecided(Box::new(Sniffer::new(source == Source::Live, limits))),
        };
        Self { wire, route }
    }

    pub(super) fn dialect(&self) -> Option<Dialect> {
        self.wire.dialect()
    }

    pub(super) fn origin(&self) -> &Origin {
        self.wire.origin()
    }

    #[inline(always)]
    pub(super) fn push(&mut self, bytes: &[u8], feed: &mut Feed<'_, '_>) -> Result<(), Error> {
        match &mut self.route {
            Route::Wire => self.wire.push(bytes, feed),
            Route::Text => feed.text(Channel::Content, bytes),
            Route::Undecided(sniffer) => match sniffer.push(bytes) {
                Some(signature) => self.settle(signature, feed),
                None => Ok(()),
            },
        }
    }

    /// A chunk is a provider's, whatever the source was said to be.
    pub(super) fn push_chunk(&mut self, json: &[u8], feed: &mut Feed<'_, '_>) -> Result<(), Error> {
        self.settle(Signature::Framing, feed)?;
        self.route = Route::Wire;
        self.wire.push_chunk(json, feed)
    }

    pub(super) fn finish(&mut self, feed: &mut Feed<'_, '_>) -> Result<(), Error> {
        if let Route::Undecided(sniffer) = &self.route {
            self.settle(sniffer.finish(), feed)?;
        }
        feed.assembly.ending.is_bare_text = matches!(self.route, Route::Text);
        self.wire.finish(feed)
    }

    #[cold]
    fn settle(&mut self, signature: Signature, feed: &mut Feed<'_, '_>) -> Result<(), Error> {
        let Route::Undecided(sniffer) = &mut self.route else { return Ok(()) };
        let is_text = is_model_text(signature, sniffer, feed.assembly);
        if is_text || signature != (Signature::Json { is_final: false }) {
            let held = sniffer.take_held();
            feed.assembly.ending.was_guessed = is_text;
            self.route = if is_text { Route::Text } else { Route::Wire };
            self.push(&held, feed)?;
        }
        Ok(())
    }
}

/// JSON that might be a provider's is the model's only if the schema speaks for that.
fn is_model_text(signature: Signature, sniffer: &Sniffer, assembly: &Assembly) -> bool {
    let has_request = assembly.asked.has_request;
    let schema = match (signature, &assembly.schema) {
        (Signature::None, _) => return true,
        (Signature::Json { .. }, _) | (Signature::Message, None) if !has_request => return true,
        (Signature::Framing, _) | (_, None) => return false,
        (_, Some(schema)) => schema,
    };
    let ((opening, keys), named) = (sniffer.opening(), named_keys(schema));
    let shared = keys.iter().filter(|key| named.contains(key.as_str())).count();
    let has_its_keys = match signature {
        // A provider's reply has so many keys that a schema may name one of them by chance.
        Signature::Reply => 2 * shared >= keys.len().max(1) && is_demanding(schema),
        Signature::Message if named.is_empty() && !has_request => true,
        _ => shared > 0 && (!has_request || is_demanding(schema)),
    };
    has_its_keys && Parser::options().pick(Pick::First).build(schema).push(opening).is_ok()
}
