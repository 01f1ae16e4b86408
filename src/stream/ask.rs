//! The loop of requests and follow-ups, over any asynchronous client.

use std::future::poll_fn;
use std::pin::pin;

use futures_core::Stream;
use serde_json::Value;

use super::Input;
use crate::{Event, Part, Reply, Report};

impl Reply {
    /// Sends `request`, and then its follow-ups, until the answer is complete, nothing can help, or `rounds` requests
    /// have been sent. It always sends the first. It needs the feature `futures`.
    ///
    /// `send` gives the response body as a stream of bytes or of deltas, whatever its status.
    ///
    /// ```
    /// use futures::stream;
    /// use json_sofar::{Delta, Reply};
    /// use serde_json::json;
    ///
    /// let request = json!({"messages": [{"role": "user", "content": "Grade this as JSON: 2 + 2 = 5"}]});
    /// let mut answers = [(r#"{"score": 0, "why": "It is"#, "length"), (r#"{"why": "It is 4."}"#, "stop")].into_iter();
    /// let send = |_request| {
    ///     let (text, finish_reason) = answers.next().unwrap();
    ///     let deltas = [Delta::Content(text.into()), Delta::Finish(finish_reason.into())];
    ///     async { Ok::<_, std::io::Error>(stream::iter(deltas.map(Ok))) }
    /// };
    /// let mut reply = Reply::options().request(&request).build()?;
    /// let report = futures::executor::block_on(reply.ask(&request, 3, send))?;
    /// assert_eq!(report.content().value()?.to_string(), r#"{"score":0,"why":"It is 4."}"#);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// The error of `send`, at once. An error in the middle of a body is a dropped reply, and is returned only if it
    /// ends the last round with the answer unfinished. Either way [`finish`](Self::finish) then reports what arrived.
    pub async fn ask<S, T, E, F>(
        &mut self,
        request: &Value,
        rounds: usize,
        send: impl FnMut(Value) -> F,
    ) -> Result<Report, E>
    where
        F: Future<Output = Result<S, E>>,
        S: Stream<Item = Result<T, E>>,
        T: Input,
    {
        self.ask_with(request, rounds, send, |_, _| {}).await
    }

    /// As [`ask`](Self::ask), with the events of all rounds as in [`push_with`](Self::push_with).
    ///
    /// # Errors
    ///
    /// As for [`ask`](Self::ask).
    pub async fn ask_with<S, T, E, F>(
        &mut self,
        request: &Value,
        rounds: usize,
        mut send: impl FnMut(Value) -> F,
        mut on_event: impl FnMut(Part<'_>, Event<'_>),
    ) -> Result<Report, E>
    where
        F: Future<Output = Result<S, E>>,
        S: Stream<Item = Result<T, E>>,
        T: Input,
    {
        let (mut body, mut sent) = (send(request.clone()).await?, 1);
        loop {
            let read = self.read_body(body, &mut on_event).await;
            let report = self.finish_with(&mut on_event);
            let Some(follow_up) = (sent < rounds).then(|| self.follow_up(request)).flatten() else {
                return if report.outcome() == crate::Outcome::Complete { Ok(report) } else { read.map(|()| report) };
            };
            drop(read);
            (body, sent) = (send(follow_up.request().clone()).await?, sent + 1);
            self.resume(&follow_up);
        }
    }

    async fn read_body<T: Input, E>(
        &mut self,
        body: impl Stream<Item = Result<T, E>>,
        mut on_event: impl FnMut(Part<'_>, Event<'_>),
    ) -> Result<(), E> {
        let mut body = pin!(body);
        while let Some(input) = poll_fn(|context| body.as_mut().poll_next(context)).await {
            // The report tells why reading stopped, and dropping the body hangs up.
            if input?.push_to(self, &mut on_event).is_err() {
                break;
            }
        }
        Ok(())
    }
}
