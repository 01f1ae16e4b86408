//! Routes bytes to the wire, or straight to the content when they are the model's own text.

use super::assembly::Feed;
use crate::provider::{Channel, Dialect, Origin, Signature, Sink, Sniffer, Wire};
use crate::{Error, ErrorKind, Limits, Parser, Schema};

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
    /// if it has a provider's signature and is not what [`ReplyOptions::schema`](super::ReplyOptions::schema) asks for.
    Auto,
    /// As `Auto`, for showing input as it comes: JSON is model text from the first top-level key that no provider uses.
    Live,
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
    Undecided(Box<Undecided>),
}

#[derive(Debug, Clone)]
struct Undecided {
    sniffer: Sniffer,
    /// The schema that the caller named, which a model's own JSON would fit.
    schema: Option<Schema>,
}

impl Input {
    pub(super) fn new(source: Source, schema: Option<&Schema>, limits: &Limits, learns_frames: bool) -> Self {
        let route = match source {
            Source::Provider | Source::Dialect(_) => Route::Wire,
            Source::Text => Route::Text,
            Source::Auto | Source::Live => {
                let sniffer = Sniffer::new(source == Source::Live, limits);
                Route::Undecided(Box::new(Undecided { sniffer, schema: schema.cloned() }))
            }
        };
        let dialect = if let Source::Dialect(dialect) = source { Some(dialect) } else { None };
        Self { wire: Wire::new(dialect, limits, learns_frames), route }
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
            Route::Undecided(undecided) => match undecided.sniffer.push(bytes) {
                Some(signature) => self.settle(signature, feed),
                None => Ok(()),
            },
        }
    }

    pub(super) fn finish(&mut self, feed: &mut Feed<'_, '_>) -> Result<(), Error> {
        if let Route::Undecided(undecided) = &self.route {
            self.settle(undecided.sniffer.finish(), feed)?;
        }
        feed.assembly.ending.is_bare_text = matches!(self.route, Route::Text);
        self.wire.finish(feed)
    }

    #[cold]
    fn settle(&mut self, signature: Signature, feed: &mut Feed<'_, '_>) -> Result<(), Error> {
        let Route::Undecided(undecided) = std::mem::replace(&mut self.route, Route::Text) else { return Ok(()) };
        let (held, schema) = (undecided.sniffer.into_held(), undecided.schema);
        let is_providers = match (signature, &schema) {
            (Signature::None, _) => false,
            (Signature::Framing, _) | (Signature::Reply | Signature::Error, None) => true,
            (Signature::Message, None) => feed.assembly.asked.has_request,
            // A schema that requires nothing fits any provider's reply too, so its fit shows nothing.
            (Signature::Reply, Some(schema)) => verdict(schema, &held).is_err() || verdict(schema, b"{}").is_ok(),
            (Signature::Error | Signature::Message, Some(schema)) => {
                verdict(schema, &held).is_err_and(|kind| kind != ErrorKind::Cut)
            }
        };
        if is_providers {
            self.route = Route::Wire;
        }
        self.push(&held, feed)
    }
}

fn verdict(schema: &Schema, text: &[u8]) -> Result<(), ErrorKind> {
    let mut parser = Parser::options().pick(crate::Pick::First).build(schema);
    parser.push(text).and_then(|()| parser.finish().map(|_| ())).map_err(|error| error.kind())
}
