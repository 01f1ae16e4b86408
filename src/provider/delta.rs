//! What every dialect is reduced to.

use std::borrow::Cow;

use crate::Error;

/// One step of a reply, for [`Reply::push_delta`](crate::Reply::push_delta) when a client library has already
/// decoded the response.
///
/// ```
/// use json_sofar::{Cause, Delta, Reply, Schema};
///
/// let mut reply = Reply::new(&Schema::any());
/// reply.push_delta(Delta::Content(r#"{"reason": "it"#.into()))?;
/// reply.push_delta(Delta::Finish("length".into()))?;
/// assert_eq!(reply.finish().cause(), Some(Cause::TokenLimit));
/// # Ok::<(), json_sofar::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Delta<'a> {
    /// More of the answer.
    Content(Cow<'a, str>),
    /// More reasoning. Empty text says that the model is reasoning out of sight.
    Reasoning(Cow<'a, str>),
    /// More of a refusal.
    Refusal(Cow<'a, str>),
    /// The start of a tool call, or more of one. A new id starts a new call; otherwise the index tells which is meant.
    Call {
        /// The provider's number for the call.
        index: Option<u64>,
        /// The call's id.
        id: Option<Cow<'a, str>>,
        /// The tool's name.
        name: Option<Cow<'a, str>>,
        /// More of the arguments' JSON text.
        arguments: Cow<'a, str>,
    },
    /// The arguments of the latest call as JSON text, where the provider sent an object rather than the model's text.
    /// Providers close such an object themselves, so it counts as cut if the reply then stops for length.
    ParsedArguments(Cow<'a, str>),
    /// The finish reason in the provider's own word, such as `stop`, `length` or `MAX_TOKENS`.
    Finish(Cow<'a, str>),
    /// The finish reason of the server behind a gateway. Send it before [`Finish`](Self::Finish).
    NativeFinish(Cow<'a, str>),
    /// The provider's explanation of its finish reason.
    Explanation(Cow<'a, str>),
    /// The stop sequence that ended the reply.
    StopSequence(Cow<'a, str>),
    /// The tokens written so far. The last count stands.
    Usage {
        /// As the provider counts them.
        output_tokens: u64,
    },
    /// The tokens spent on reasoning so far. The last count stands.
    ReasoningUsage {
        /// As the provider counts them.
        tokens: u64,
        /// Whether [`Usage`](Self::Usage) includes them, as it does everywhere but at Gemini and xAI.
        included: bool,
    },
    /// A filter blocked the request, with the provider's message.
    Blocked(Cow<'a, str>),
    /// The provider failed, with its message.
    Error(Cow<'a, str>),
    /// The provider's terminal marker, such as `[DONE]`. A stream that merely runs out has none.
    End,
}

/// Where a piece of text belongs. A call is given by the provider's index, or else is the latest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Channel {
    Content,
    Reasoning,
    /// What the model tells the user on its way to the answer.
    Commentary,
    Refusal,
    Arguments(Option<u64>),
    ParsedArguments(Option<u64>),
}

impl Channel {
    /// Whether this is the content or a call.
    pub(crate) fn is_part(self) -> bool {
        matches!(self, Self::Content | Self::Arguments(_) | Self::ParsedArguments(_))
    }
}

/// What a body can say beyond the public deltas.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Signal<'a> {
    /// The body broke off in an event that had more of the answer, or of a call.
    LostText,
    /// A whole body has no finish reason. A few servers give none, but nor does an SDK that gathered a dropped stream.
    NoReason,
    /// A block of the content begins, which a fallback may take back.
    TextBlock,
    /// Output begins that is neither the content nor a call, such as the input of a tool that takes free text.
    OtherOutput,
    /// The latest call is to a tool in this namespace.
    Namespace(&'a str),
    /// A closing event repeats the end of the content, or all of a call's arguments.
    Repeated(Channel, &'a [u8]),
    /// Some output did not arrive whole, for the reason that the clause gives.
    Incomplete(Option<Channel>, &'a str),
    /// Some output cannot be read, for the reason that the clause gives.
    Unreadable(&'a str),
    /// Another model takes over. The calls so far, and a block that is incomplete, no longer count.
    Fallback,
    /// JSON that a follow-up must send back, such as a signature.
    Keep(&'a [u8]),
}

/// Receives a reply. Text comes as bytes, since its reader checks the encoding anyway.
pub(crate) trait Sink {
    fn text(&mut self, channel: Channel, text: &[u8]) -> Result<(), Error>;
    fn delta(&mut self, delta: Delta<'_>) -> Result<(), Error>;
    /// Where to append more text of a channel that has had some, which spares it a copy.
    fn buffer(&mut self, _channel: Channel) -> Option<&mut Vec<u8>> {
        None
    }
    /// Takes what was appended to that buffer, if anything was. It must come before any other text or delta.
    fn take_appended(&mut self, _channel: Channel) -> Result<(), Error> {
        Ok(())
    }
    fn signal(&mut self, _signal: Signal<'_>) -> Result<(), Error> {
        Ok(())
    }
}

/// What came with a [`Signal::Keep`], and how far the reply had got by then.
#[derive(Debug, Clone)]
pub(crate) struct Kept {
    pub(crate) json: Vec<u8>,
    pub(crate) content_end: usize,
    pub(crate) reasoning_end: usize,
    /// How many calls had begun.
    pub(crate) calls: usize,
}

/// A sink that only notes whether there was more of the answer, or of a call.
#[derive(Debug, Default)]
pub(super) struct Probe {
    pub(super) has_text: bool,
}

impl Sink for Probe {
    fn text(&mut self, channel: Channel, _: &[u8]) -> Result<(), Error> {
        self.has_text |= channel.is_part() || channel == Channel::Refusal;
        Ok(())
    }

    fn delta(&mut self, delta: Delta<'_>) -> Result<(), Error> {
        self.has_text |= matches!(delta, Delta::Call { .. });
        Ok(())
    }
}
