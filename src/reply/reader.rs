//! The public face of this folder.

use std::io;

use serde::Serialize;

use super::assembly::{Assembly, Feed};
use super::call::{Call, CallRule};
use super::closing::Closing;
use super::follow_up::resumed::Resumed;
use super::input::{Input, Source};
use super::judge;
use super::report::Report;
use super::text::{Listener, Part};
use crate::provider::{Delta, Dialect, Server, Sink, Wire};
use crate::{Decision, Error, ErrorKind, Event, Parser, Rule, Schema};

/// Reads a provider's HTTP response body, streamed or not, in any [`Dialect`].
///
/// Push the bytes as they come, look at [`content`](Self::content) and [`calls`](Self::calls) at any time, and call
/// [`finish`](Self::finish) when the body ends, however it ends.
///
/// ```
/// use json_sofar::{Cause, Outcome, Reply};
/// use serde_json::json;
///
/// let request = json!({"max_completion_tokens": 4096, "messages": []});
/// let mut reply = Reply::options().request(&request).build()?;
///
/// reply.push(r#"data: {"choices": [{"delta": {"content": "{\"score\": 4.2, \"why\": \"It"}}]}"#)?;
/// reply.push("\n\n")?;
/// assert_eq!(reply.content().view().and_then(|view| view.get("score")?.as_f64()), Some(4.2));
///
/// reply.push(r#"data: {"choices": [{"finish_reason": "length"}], "usage": {"completion_tokens": 256}}"#)?;
/// let report = reply.finish();
/// assert_eq!((report.outcome(), report.cause()), (Outcome::Cut, Some(Cause::HiddenLimit)));
/// assert_eq!(report.content().completion().unwrap().to_string(), r#"{"score":4.2,"why":"It"}"#);
/// # Ok::<(), json_sofar::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Reply {
    pub(super) setup: Setup,
    pub(super) input: Input,
    pub(super) assembly: Assembly,
    /// Why no more is read.
    error: Option<Error>,
    /// Set once it has been finished.
    pub(super) closing: Option<Closing>,
    /// Set if this is the answer to a follow-up.
    pub(super) resumed: Option<Box<Resumed>>,
}

/// How each body of a reply is read.
#[derive(Debug, Clone, Copy)]
pub(super) struct Setup {
    pub(super) source: Source,
    pub(super) choice: usize,
    pub(super) text_calls: bool,
    pub(super) parses_every_event: bool,
}

impl Reply {
    #[inline(always)]
    pub(super) fn from_parts(setup: Setup, assembly: Assembly) -> Self {
        let limits = &assembly.content.options.limits;
        let wire = Wire::new(setup.source.dialect(), setup.choice as u64, limits, !setup.parses_every_event);
        let input = Input::new(setup.source, wire, limits);
        Self { setup, input, assembly, error: None, closing: None, resumed: None }
    }

    /// Reads the next bytes of the body, split anywhere.
    ///
    /// # Errors
    ///
    /// When there is no point in reading on: the body is unreadable or holds a second message, a limit is passed, or the model is in a loop.
    /// The error is sticky, and [`finish`](Self::finish) still reports what came before it. A provider's own error,
    /// and a fault in the content or in a call, are for the report and do not fail here.
    #[inline]
    pub fn push(&mut self, bytes: impl AsRef<[u8]>) -> Result<(), Error> {
        self.push_bytes(bytes.as_ref(), None)
    }

    /// As [`push`](Self::push), and gives each parser event with the part that it belongs to.
    ///
    /// ```
    /// use json_sofar::{Event, Part, Reply, Schema};
    ///
    /// let mut shown = String::new();
    /// let body = r#"{"response": "{\"answer\": \"Forty", "done": false}"#;
    /// Reply::new(&Schema::any()).push_with(body, |part, event| match (part, event) {
    ///     (Part::Content, Event::Text { path, text }) if path.matches("/answer") => shown.push_str(text),
    ///     _ => {}
    /// })?;
    /// assert_eq!(shown, "Forty");
    /// # Ok::<(), json_sofar::Error>(())
    /// ```
    pub fn push_with(
        &mut self,
        bytes: impl AsRef<[u8]>,
        mut on_event: impl FnMut(Part<'_>, Event<'_>),
    ) -> Result<(), Error> {
        self.push_bytes(bytes.as_ref(), Some(&mut on_event))
    }

    /// Reads a chunk of a stream, or a whole response, that a client library has decoded into its own types. It is
    /// serialized and read as the provider's JSON. It fails as [`push`](Self::push) does.
    ///
    /// ```
    /// use json_sofar::{Cause, Reply, Schema};
    /// use serde_json::json;
    ///
    /// let mut reply = Reply::new(&Schema::any());
    /// reply.push_chunk(&json!({"choices": [{"delta": {"content": "{\"why\": \"It"}, "finish_reason": null}]}))?;
    /// reply.push_chunk(&json!({"choices": [{"delta": {"content": null}, "finish_reason": "length"}]}))?;
    /// assert_eq!(reply.finish().cause(), Some(Cause::TokenLimit));
    /// # Ok::<(), json_sofar::Error>(())
    /// ```
    pub fn push_chunk(&mut self, chunk: &(impl Serialize + ?Sized)) -> Result<(), Error> {
        self.push_serialized(serde_json::to_vec(chunk), None)
    }

    /// As [`push_chunk`](Self::push_chunk), with events as in [`push_with`](Self::push_with).
    pub fn push_chunk_with(
        &mut self,
        chunk: &(impl Serialize + ?Sized),
        mut on_event: impl FnMut(Part<'_>, Event<'_>),
    ) -> Result<(), Error> {
        self.push_serialized(serde_json::to_vec(chunk), Some(&mut on_event))
    }

    /// As [`push_chunk`](Self::push_chunk), for one whole chunk that is JSON text already.
    pub fn push_json(&mut self, json: impl AsRef<[u8]>) -> Result<(), Error> {
        self.feed(None, |input, feed| input.push_chunk(json.as_ref(), feed))
    }

    /// As [`push_json`](Self::push_json), with events as in [`push_with`](Self::push_with).
    pub fn push_json_with(
        &mut self,
        json: impl AsRef<[u8]>,
        mut on_event: impl FnMut(Part<'_>, Event<'_>),
    ) -> Result<(), Error> {
        self.feed(Some(&mut on_event), |input, feed| input.push_chunk(json.as_ref(), feed))
    }

    fn push_serialized(&mut self, json: serde_json::Result<Vec<u8>>, listener: Listener<'_>) -> Result<(), Error> {
        let json = json.map_err(|error| Error::new(ErrorKind::Wire, format!("a chunk cannot be serialized: {error}")));
        self.feed(listener, |input, feed| input.push_chunk(&json?, feed))
    }

    /// Reads a delta that a client library has decoded. It fails as [`push`](Self::push) does.
    pub fn push_delta(&mut self, delta: Delta<'_>) -> Result<(), Error> {
        self.feed(None, |_, feed| feed.delta(delta))
    }

    /// As [`push_delta`](Self::push_delta), with events as in [`push_with`](Self::push_with).
    pub fn push_delta_with(
        &mut self,
        delta: Delta<'_>,
        mut on_event: impl FnMut(Part<'_>, Event<'_>),
    ) -> Result<(), Error> {
        self.feed(Some(&mut on_event), |_, feed| feed.delta(delta))
    }

    fn push_bytes(&mut self, bytes: &[u8], listener: Listener<'_>) -> Result<(), Error> {
        self.feed(
            listener,
            #[inline(always)]
            |input, feed| input.push(bytes, feed),
        )
    }

    #[inline(always)]
    fn feed(
        &mut self,
        mut listener: Listener<'_>,
        step: impl FnOnce(&mut Input, &mut Feed<'_, '_>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        if self.error.is_some() || self.closing.is_some() {
            let too_late = || Error::new(ErrorKind::Wire, "the reply has been finished, and takes no more input");
            return Err(self.error.clone().unwrap_or_else(too_late));
        }
        let Self { input, assembly, .. } = self;
        let result = match &mut self.resumed {
            None => step(input, &mut Feed { assembly, listener }),
            Some(resumed) => resumed.listen(&mut listener, |listener| step(input, &mut Feed { assembly, listener })),
        };
        result.inspect_err(|error| self.error = Some(error.clone()))
    }

    /// Ends the reply and says what became of it. Calling it again gives the same report.
    pub fn finish(&mut self) -> Report {
        self.end(None)
    }

    /// As [`finish`](Self::finish), with the events that only the end brings.
    pub fn finish_with(&mut self, mut on_event: impl FnMut(Part<'_>, Event<'_>)) -> Report {
        self.end(Some(&mut on_event))
    }

    fn end(&mut self, mut listener: Listener<'_>) -> Report {
        if let Some(report) = self.report() {
            return report;
        }
        let Self { input, assembly, error, resumed, .. } = self;
        let mut close = |listener: Listener<'_>| {
            let mut feed = Feed { assembly, listener };
            if error.is_none() {
                *error = input.finish(&mut feed).err();
            }
            feed.assembly.ending.other_cut_choices = input.origin().other_cut_choices.len() as u64;
            feed.close(error.is_some())
        };
        let closing = self.closing.insert(match resumed {
            None => close(listener.take()),
            Some(resumed) => resumed.listen(&mut listener, close),
        });
        let judge =
            |assembly: &Assembly| judge::report(assembly, closing, input.dialect(), input.origin(), error.as_ref());
        let report = match resumed {
            None => judge(assembly),
            Some(resumed) => resumed.end(assembly, &judge, &mut listener),
        };
        #[cfg(feature = "tracing")]
        super::trace::warn_if_cut(&report);
        report
    }

    /// The report, once the reply has been finished.
    pub(super) fn report(&self) -> Option<Report> {
        let closing = self.closing.as_ref()?;
        match &self.resumed {
            None => {
                Some(judge::report(&self.assembly, closing, self.dialect(), self.input.origin(), self.error.as_ref()))
            }
            Some(resumed) => resumed.report.clone(),
        }
    }

    /// The parser of the content: its view, its completion, its notes.
    pub fn content(&self) -> &Parser {
        self.resumed.as_ref().and_then(|resumed| resumed.content()).unwrap_or(self.assembly.content.text.parser())
    }

    /// The tool calls that have begun, in order. Only the [`Report`] tells which of them are safe to run.
    pub fn calls(&self) -> &[Call] {
        self.assembly.calls.as_slice()
    }

    /// The dialect, once the body has shown it.
    pub fn dialect(&self) -> Option<Dialect> {
        self.input.dialect()
    }

    /// The server that [`ReplyOptions::server`](crate::ReplyOptions::server) named, else the one that the body or the
    /// request shows.
    pub fn server(&self) -> Option<Server> {
        self.assembly.asked.server(self.dialect(), self.input.origin())
    }

    /// Adds a rule on the content, as [`Parser::rule`] does. Add it before the first push.
    pub fn rule(&mut self, schema: &Schema) -> Rule {
        self.assembly.content.text.rule(schema)
    }

    /// Where a rule on the content stands.
    pub fn decision(&self, rule: Rule) -> Decision {
        let own = self.assembly.content.text.parser();
        self.resumed.as_ref().and_then(|resumed| resumed.deciding(own)).unwrap_or(own).decision(rule)
    }

    /// Adds a rule on the arguments of each later call of `tool`, or with `None` of any tool. [`Call::decision`] tells
    /// where it stands.
    ///
    /// ```
    /// use json_sofar::{Decision, Delta, Reply, Schema};
    /// use serde_json::json;
    ///
    /// let mut reply = Reply::new(&Schema::any());
    /// let small = reply.call_rule("pay", &Schema::new(&json!({"properties": {"amount": {"maximum": 100}}}))?);
    /// let arguments = r#"{"amount": 5000, "to"#.into();
    /// reply.push_delta(Delta::Call { index: Some(0), id: None, name: Some("pay".into()), arguments })?;
    /// assert_eq!(reply.calls()[0].decision(small), Some(Decision::Reject));
    /// # Ok::<(), json_sofar::Error>(())
    /// ```
    pub fn call_rule<'a>(&mut self, tool: impl Into<Option<&'a str>>, schema: &Schema) -> CallRule {
        self.assembly.calls.add_rule(tool.into().map(str::to_owned), schema)
    }
}

/// For `io::copy` from a blocking client's response. An error of [`Reply::push`] comes as `InvalidData`.
impl io::Write for Reply {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.push(bytes).map(|()| bytes.len()).map_err(|error| io::Error::new(io::ErrorKind::InvalidData, error))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
