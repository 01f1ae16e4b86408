//! The public face of the reader and the candidates.

mod options;

pub use options::ParserOptions;

use std::{fmt, io};

use crate::base::error::Error;
use crate::candidates::{Candidates, Surroundings};
use crate::complete::Completion;
use crate::lex::LONG_CHUNK;
use crate::reader::{Decision, Dynamic, Event, Note, NoteKind, Rule, Silent};
use crate::schema::Schema;
use crate::tape::{Path, View};

/// Reads one JSON value from a model's text, chunk by chunk, and checks it against a schema as it comes.
///
/// [`push`](Self::push) the text in any pieces. At any time, [`view`](Self::view) shows what has arrived and
/// [`complete`](Self::complete) gives a valid value to stop with. [`finish`](Self::finish) gives the value, if the
/// model finished it. For a provider's response body, use `Reply`, which has a parser for each part.
///
/// ```
/// use json_sofar::{Parser, Schema};
///
/// let schema = Schema::new(&serde_json::json!({"type": "object", "required": ["score"]}))?;
/// let mut parser = Parser::new(&schema);
/// for chunk in ["Sure!\n```json\n{\"sco", "re\": 4.", "2}\n```"] {
///     parser.push(chunk)?;
/// }
/// assert_eq!(parser.finish()?.get("score").and_then(|score| score.as_f64()), Some(4.2));
/// # Ok::<(), json_sofar::Error>(())
/// ```
#[derive(Clone)]
pub struct Parser(Candidates);

impl Parser {
    /// A parser for text as models write it: prose, fences and think blocks around the value are skipped, and slips
    /// that have a single reading are mended, each with a [`Note`].
    pub fn new(schema: &Schema) -> Self {
        Self::options().build(schema)
    }

    /// A parser for exactly one RFC 8259 text.
    pub fn strict(schema: &Schema) -> Self {
        Self::options().strict(true).build(schema)
    }

    /// Starts from the defaults of [`new`](Self::new).
    pub fn options() -> ParserOptions {
        ParserOptions::default()
    }

    /// Reads the next piece of the text. It may end anywhere, even inside a character.
    ///
    /// # Errors
    ///
    /// A syntax error, a violation of the schema, two different values, or a limit. The error is sticky: later calls
    /// return it too, unless a line that opens with `</think>` shows that the text so far was only reasoning.
    #[inline]
    pub fn push(&mut self, chunk: impl AsRef<[u8]>) -> Result<(), Error> {
        self.push_bytes(chunk.as_ref())
    }

    /// As [`push`](Self::push), and faster for a long text that is not ASCII, which need not be validated again.
    ///
    /// ```
    /// use json_sofar::{Parser, Schema};
    ///
    /// let text = format!(r#"{{"摘要": "{}"}}"#, "回答清楚。".repeat(20));
    /// let mut parser = Parser::new(&Schema::any());
    /// parser.push_str(&text)?;
    /// assert_eq!(parser.finish()?.to_value(), text.parse::<serde_json::Value>().unwrap());
    /// # Ok::<(), json_sofar::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`push`](Self::push).
    #[inline]
    pub fn push_str(&mut self, text: &str) -> Result<(), Error> {
        if text.len() < LONG_CHUNK { self.push_bytes(text.as_bytes()) } else { self.0.push_str(text) }
    }

    fn push_bytes(&mut self, bytes: &[u8]) -> Result<(), Error> {
        self.0.push(bytes, &mut Silent)
    }

    /// As [`push`](Self::push), and tells `listen` of each [`Event`] as it happens.
    ///
    /// ```
    /// use json_sofar::{Event, Parser, Schema};
    ///
    /// let mut parser = Parser::new(&Schema::any());
    /// let (mut score, mut shown) = (None, String::new());
    /// parser.push_with(r#"{"score": 4.2, "summary": "Clear, b"#, |event| match event {
    ///     Event::Value { path, value } if path.matches("/score") => score = value.as_f64(),
    ///     Event::Text { path, text } if path.matches("/summary") => shown.push_str(text),
    ///     Event::Restart { .. } => (score, shown) = (None, String::new()),
    ///     _ => {}
    /// })?;
    /// assert_eq!((score, shown.as_str()), (Some(4.2), "Clear, b"));
    /// # Ok::<(), json_sofar::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`push`](Self::push).
    #[inline]
    pub fn push_with(&mut self, chunk: impl AsRef<[u8]>, mut listen: impl FnMut(Event<'_>)) -> Result<(), Error> {
        self.push_bytes_with(chunk.as_ref(), &mut listen)
    }

    fn push_bytes_with(&mut self, bytes: &[u8], listen: &mut dyn FnMut(Event<'_>)) -> Result<(), Error> {
        self.0.push(bytes, &mut Dynamic(Some(listen)))
    }

    /// What has arrived of the value, in constant time; `None` until there is something to show.
    #[inline]
    pub fn view(&self) -> Option<View<'_>> {
        self.0.shown().tape.root()
    }

    /// A valid value to stop with, with a mark on all that did not arrive whole. Parsing can go on afterwards.
    ///
    /// After an error it works from the state before the offending value, and [`Completion::error`] has that error.
    ///
    /// # Errors
    ///
    /// [`NoJson`](crate::ErrorKind::NoJson) after prose with no value; [`NoCompletion`](crate::ErrorKind::NoCompletion) if no valid value is found; and the
    /// parser's own error where it is not clear which value is meant.
    #[inline]
    pub fn complete(&self) -> Result<Completion<'_>, Error> {
        self.0.complete()
    }

    /// Ends the text, and returns the value if the model finished it. Later calls return the same.
    ///
    /// # Errors
    ///
    /// [`Cut`](crate::ErrorKind::Cut) if the value is open, [`NoJson`](crate::ErrorKind::NoJson) if there is none, and any error of
    /// [`push`](Self::push). If no candidate fits the schema, the error is the longest one's.
    pub fn finish(&mut self) -> Result<View<'_>, Error> {
        self.0.end(true, &mut Dynamic(None));
        self.value()
    }

    /// As [`finish`](Self::finish), and tells `listen` of the last events, such as a number at the root.
    ///
    /// # Errors
    ///
    /// As for [`finish`](Self::finish).
    pub fn finish_with(&mut self, mut listen: impl FnMut(Event<'_>)) -> Result<View<'_>, Error> {
        self.0.end(true, &mut Dynamic(Some(&mut listen)));
        self.value()
    }

    /// As [`finish`](Self::finish), for a text known to be cut short: a number at the root stays open, and a
    /// value with prose on both sides is no value unless the caller picks one.
    pub(crate) fn break_off(&mut self, mut on_event: impl FnMut(Event<'_>)) {
        self.0.end(false, &mut Dynamic(Some(&mut on_event)));
    }

    /// The result of [`finish`](Self::finish), through a shared reference.
    ///
    /// # Errors
    ///
    /// As for `finish`; before it is called, the sticky error or else [`Unfinished`](crate::ErrorKind::Unfinished).
    pub fn value(&self) -> Result<View<'_>, Error> {
        self.0.value()
    }

    /// Adds a rule: a second schema that is decided while the text streams, and never causes an error.
    ///
    /// ```
    /// use json_sofar::{Decision, Parser, Schema};
    ///
    /// let passing = serde_json::json!({"type": "object", "required": ["score"], "properties": {"score": {"minimum": 4}}});
    /// let mut parser = Parser::new(&Schema::any());
    /// let rule = parser.rule(&Schema::new(&passing)?);
    /// parser.push(r#"{"score": 4.2"#)?;
    /// assert_eq!(parser.decision(rule), Decision::Pending);
    /// parser.push(",")?;
    /// assert_eq!(parser.decision(rule), Decision::Accept);
    /// # Ok::<(), json_sofar::Error>(())
    /// ```
    ///
    /// # Panics
    ///
    /// If text has been pushed already.
    pub fn rule(&mut self, rule: &Schema) -> Rule {
        assert!(self.bytes_read() == 0, "a rule must be added before the first push");
        self.0.add_rule(rule)
    }

    /// What the model's bytes say of a rule; a completion never decides one.
    ///
    /// A judge may quote a score before giving its own. So a rule is decided before the text ends only on a value that
    /// opens the reply, or with [`Pick::First`](crate::Pick::First) or [`Pick::All`](crate::Pick::All). After an error
    /// it is `Pending`.
    pub fn decision(&self, rule: Rule) -> Decision {
        self.0.decision(rule)
    }

    /// The sticky error, if there is one.
    pub fn error(&self) -> Option<&Error> {
        self.0.error()
    }

    /// The slips that were mended in the value. Past about 20,000, only the first of each further kind is kept.
    pub fn notes(&self) -> &[Note] {
        &self.0.shown().notes
    }

    /// The violations collected under [`ParserOptions::keep_going`], up to about 10,000.
    pub fn violations(&self) -> &[Error] {
        &self.0.shown().violations
    }

    /// The JSON Pointers of the members that the open objects require and that have not begun, from the root down.
    pub fn missing(&self) -> Vec<String> {
        self.0.shown().missing(self.schema().table())
    }

    /// How many bytes of text have been read.
    pub fn bytes_read(&self) -> usize {
        self.0.bytes_read()
    }

    /// The schema that the value is checked against.
    pub fn schema(&self) -> &Schema {
        self.0.schema()
    }
}

/// What a reply needs besides.
impl Parser {
    /// Whether some JSON has begun, even if it is broken.
    pub(crate) fn has_begun(&self) -> bool {
        self.0.has_begun()
    }

    /// Whether no candidate of the root type has opened the reply, a line or a fence.
    pub(crate) fn is_tentative(&self) -> bool {
        !self.0.has_prominent_value()
    }

    /// Whether the value is open, and `text` could come next in it.
    pub(crate) fn could_continue(&self, text: &str) -> bool {
        self.0.could_continue(text)
    }

    /// Whether the next byte is outside every value and all reasoning.
    pub(crate) fn is_in_prose(&self) -> bool {
        self.0.is_in_prose()
    }

    pub(crate) fn surroundings(&self) -> Surroundings {
        self.0.surroundings()
    }

    /// The path of an event that is about no part of the value.
    pub(crate) fn root_path(&self) -> Path<'_> {
        self.0.shown().tape.path(0)
    }

    /// Forgets all the text and keeps the rules, even after the text has ended.
    pub(crate) fn start_over(&mut self, mut on_event: impl FnMut(Event<'_>)) {
        self.0.start_over(&mut Dynamic(Some(&mut on_event)));
    }

    /// Adds a note on the reply as a whole.
    pub(crate) fn note(&mut self, kind: NoteKind, mut on_event: impl FnMut(Event<'_>)) {
        self.0.note(kind, &mut Dynamic(Some(&mut on_event)));
    }
}

impl fmt::Debug for Parser {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut parser = f.debug_struct("Parser");
        parser
            .field("bytes_read", &self.bytes_read())
            .field("view", &self.view())
            .field("error", &self.error())
            .finish_non_exhaustive()
    }
}

/// Writing is [`push`](Parser::push), so `std::io::copy` feeds a parser from any reader. An error has the kind
/// `InvalidData`, and holds the [`Error`].
impl io::Write for Parser {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.push(bytes).map(|()| bytes.len()).map_err(|error| io::Error::new(io::ErrorKind::InvalidData, error))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
