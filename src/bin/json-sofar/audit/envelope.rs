//! What a row holds: an id, a request, a response, or a body with nothing around it.

use std::borrow::Cow;
use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::members::{Cursor, Malformed, fault, text_of};
use super::rows::without_filler;
use super::settings::Settings;

/// The members of a row that say what it is. Each is JSON as it was written.
#[derive(Default)]
pub(super) struct Envelope<'a> {
    row: &'a [u8],
    /// What follows the row on its line.
    rest: &'a [u8],
    batch_id: Option<&'a [u8]>,
    id: Option<&'a [u8]>,
    /// The row has a request, and the [`Settings`] that it was read with are that request's.
    pub(super) has_request: bool,
    has_bad_request: bool,
    response: Option<&'a [u8]>,
    /// It has a member that shows a `response` to be part of a body, as in Ollama's or an event of OpenAI's.
    has_mark_of_body: bool,
    has_result: bool,
}

/// Where the reply is in a row.
pub(super) enum Body<'a> {
    /// The row is a provider's body, if it is anything.
    Bare(&'a [u8]),
    /// The row says that this is a response.
    Wrapped(Cow<'a, [u8]>),
    /// There is none that can be judged, for this reason.
    Unusable(&'static str),
}

impl<'a> Envelope<'a> {
    pub(super) fn read(text: &'a [u8], settings: &mut Settings) -> Result<Self, Malformed> {
        if text.starts_with(b"[") {
            return Ok(Self { row: text, ..Self::default() });
        }
        let (mut members, mut envelope) = (Cursor::object(text)?, Self::default());
        while members.advance()? {
            match members.key()? {
                b"custom_id" | b"key" | b"recordId" => envelope.batch_id = Some(members.value()?),
                b"id" => envelope.id = Some(members.value()?),
                b"request" | b"modelInput" if members.rest().starts_with(b"{") => {
                    settings.read(&mut members)?;
                    envelope.has_request = true;
                }
                b"request" | b"modelInput" => match members.value()? {
                    b"null" => {}
                    text => {
                        envelope.has_request = settings.read(&mut Cursor::at(&unwrap_text(text))).is_ok();
                        envelope.has_bad_request = !envelope.has_request;
                    }
                },
                // The names that the request rows of a Batch use. Beside a `request` they mean something else.
                b"body" | b"params" if !envelope.has_request && members.rest().starts_with(b"{") => {
                    settings.read(&mut members)?;
                    envelope.has_request = true;
                }
                b"response" | b"modelOutput" => envelope.response = Some(members.value()?),
                key => {
                    members.value()?;
                    envelope.has_mark_of_body |= matches!(key, b"done" | b"type");
                    envelope.has_result |= matches!(key, b"result" | b"error" | b"status");
                }
            }
        }
        let (row, rest) = text.split_at(text.len() - members.rest().len());
        (envelope.row, envelope.rest) = (row, without_filler(rest.strip_prefix(b",").unwrap_or(rest)));
        Ok(envelope)
    }

    /// The id by which a request and its result find each other.
    pub(super) fn id(&self) -> Option<Cow<'a, str>> {
        self.batch_id.and_then(text_of).or_else(|| text_of(self.id?))
    }

    pub(super) fn body(&self) -> Body<'a> {
        let is_wrapper = self.has_request || self.batch_id.is_some();
        match self.response {
            _ if self.has_bad_request => Body::Unusable("Its request is not a JSON object."),
            None if self.has_request && !self.has_result => {
                Body::Unusable("The row is a request with no response. Give a Batch's requests with --requests.")
            }
            Some(b"null") if !self.has_result => Body::Unusable("The row has no response."),
            Some(_) if self.has_mark_of_body && !is_wrapper => Body::Bare(self.row),
            Some(text @ [b'"', ..]) if text != br#""""# || !self.has_result => Body::Wrapped(unwrap_text(text)),
            Some(response @ [b'{' | b'[', ..]) if self.batch_id.is_none() => {
                Body::Wrapped(unwrap_text(member(response, b"body").unwrap_or(response)))
            }
            // `Reply` knows the rows of a Batch, and the errors that stand in place of a response.
            _ if is_wrapper => Body::Wrapped(self.row.into()),
            _ => Body::Bare(self.row),
        }
    }
}

/// Hands on the row of a line with the settings that it was read with, or why it cannot be read. There are two rows
/// where files were joined without a line break.
pub(super) fn for_each<'a>(
    mut line: Result<&'a [u8], &'static str>,
    settings: &mut Settings,
    mut take: impl FnMut(Result<Envelope<'a>, String>, &Settings),
) {
    while !matches!(line, Ok([])) {
        let envelope =
            line.map_err(str::to_owned).and_then(|text| Envelope::read(text, settings).map_err(|_| fault(text)));
        line = Ok(envelope.as_ref().map_or(&[], |envelope| envelope.rest));
        take(envelope, settings);
    }
}

/// The id of a line that opens as a Batch's result does, and holds no request. The rest of the line is not checked
/// here, since `Reply` does so anyway; that spares a sixth of an audit.
pub(super) fn id_of_result(line: &[u8]) -> Option<Cow<'_, str>> {
    static REQUEST: LazyLock<Finder<'_>> = LazyLock::new(|| Finder::new(r#""request""#));
    let (mut members, mut id) = (Cursor::object(line).ok()?, None);
    while members.advance().ok()? {
        match members.key().ok()? {
            b"custom_id" | b"key" => id = text_of(members.value().ok()?),
            b"id" | b"error" => _ = members.value().ok()?,
            b"response" | b"result" if members.rest().starts_with(b"{") => {
                return id.filter(|_| REQUEST.find(members.rest()).is_none());
            }
            _ => break,
        }
    }
    None
}

/// What a string holds; any other value as it is.
fn unwrap_text(value: &[u8]) -> Cow<'_, [u8]> {
    match text_of(value) {
        Some(Cow::Borrowed(text)) => text.as_bytes().into(),
        Some(Cow::Owned(text)) => text.into_bytes().into(),
        None => value.into(),
    }
}

fn member<'a>(object: &'a [u8], name: &[u8]) -> Option<&'a [u8]> {
    let mut members = Cursor::object(object).ok()?;
    while members.advance().ok()? {
        let (key, value) = (members.key().ok()?, members.value().ok()?);
        if key == name {
            return Some(value);
        }
    }
    None
}
