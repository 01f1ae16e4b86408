//! The base class of `Parser` and `Reply`. Python inherits `push`, which it calls for every chunk, and wraps the rest.

use json_sofar::{CallRule, Decision, Delta, Error, Rule};
use pyo3::exceptions::{PyLookupError, PyRuntimeError};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyList, PyString};
use pyo3::{IntoPyObjectExt, intern};

use crate::completion::Completion;
use crate::follow_up::FollowUp;
use crate::input::Input;
use crate::journal::Journal;
use crate::lock::Lock;
use crate::records::{self, Object, OrRaise};
use crate::report::{self, ReportFields};
use crate::schema::{self, Schema};
use crate::{options, value};

/// From this many bytes a push releases the GIL. For less, winning it back can take far longer than the work.
const LONG: usize = 16 << 10;

#[pyclass(frozen, subclass, module = "json_sofar._core")]
pub struct Reader(Lock<State>);

struct State {
    input: Input,
    journal: Journal,
    rules: Vec<Rule>,
    call_rules: Vec<CallRule>,
    has_begun: bool,
    /// The dict or list that is set as the instance's attribute `partial`.
    shown: Option<Py<PyAny>>,
}

#[pymethods]
impl Reader {
    #[new]
    #[pyo3(signature = (schema, options, listens, is_reply = false, request = None))]
    fn new(
        schema: Option<&Schema>,
        options: &Bound<'_, PyDict>,
        listens: bool,
        is_reply: bool,
        request: Option<&str>,
    ) -> PyResult<Self> {
        let py = options.py();
        let input = if is_reply {
            Input::Body(Box::new(options::reply(schema, request, options)?.build().or_raise(py)?))
        } else {
            let schema = schema.map_or_else(json_sofar::Schema::any, |schema| schema.0.clone());
            Input::Text(Box::new(options::parser(options)?.build(&schema)))
        };
        let journal = Journal::new(listens);
        Ok(Self(Lock::new(State {
            input,
            journal,
            rules: Vec::new(),
            call_rules: Vec::new(),
            has_begun: false,
            shown: None,
        })))
    }

    /// Reads the next piece: for a `Parser` some of the model's text, and for a `Reply` an SDK's chunk or whole
    /// response, the same as a dict, or some of the body's bytes. Text and bytes may end anywhere.
    ///
    /// A `Parser` raises `Error` for a syntax error, a violation, two different values or a limit. A `Reply` leaves
    /// those to its report, and raises only when there is no point in reading on: the body is unreadable, a limit is
    /// passed, or the model is in a loop. What came before an error stays readable.
    #[pyo3(signature = (chunk, /))]
    fn push(this: &Bound<'_, Self>, chunk: &Object<'_>) -> PyResult<()> {
        let bytes = if let Ok(bytes) = chunk.cast_exact::<PyBytes>() {
            bytes.as_bytes()
        } else if let Ok(Ok(text)) = chunk.cast_exact::<PyString>().map(|text| text.to_str()) {
            text.as_bytes()
        } else {
            return this.call_method1(intern!(this.py(), "_push_other"), (chunk,)).map(drop);
        };
        Self::advance(this, bytes.len() >= LONG, |input, journal| input.push(bytes, journal))
    }

    /// Reads the finish reason or the provider's error that an SDK has turned into an exception.
    fn _push_ending(&self, py: Python<'_>, text: &str, is_error: bool) -> PyResult<()> {
        let delta = if is_error { Delta::Error(text.into()) } else { Delta::Finish(text.into()) };
        self.0.with(py, |State { input, journal, .. }| {
            input.reply()?.push_delta_with(delta, |part, event| journal.hear(part, event)).or_raise(py)
        })
    }

    /// Reads one event, or a whole response, that an SDK has decoded.
    fn _push_json(this: &Bound<'_, Self>, json: &str) -> PyResult<()> {
        Self::advance(this, json.len() >= LONG, |input, journal| input.push_json(json, journal))
    }

    fn _partial<'py>(this: &Bound<'py, Self>, part: usize) -> PyResult<Option<Object<'py>>> {
        let py = this.py();
        this.get().0.with(py, |state| {
            if part == 0 {
                state.show(this)?;
            }
            Ok(state.journal.partial(py, part, state.input.parser(part)?)?.map(|root| root.bind(py).clone()))
        })
    }

    /// Ends a parser's text, and returns its value or, for pydantic, that value's JSON.
    fn _value<'py>(this: &Bound<'py, Self>, as_json: bool) -> PyResult<Object<'py>> {
        let py = this.py();
        Self::advance(this, false, Input::finish)?;
        this.get().0.with(py, |state| {
            let view = state.input.parser(0)?.value().or_raise(py)?;
            if as_json { view.to_string().into_bound_py_any(py) } else { value::build(py, view) }
        })
    }

    /// Ends a reply, and returns its report.
    fn _report<'py>(this: &Bound<'py, Self>) -> PyResult<Option<ReportFields<'py>>> {
        Self::advance(this, false, Input::finish)?.map(|report| report::fields(this.py(), &report)).transpose()
    }

    fn _follow_up(&self, py: Python<'_>, request: &str) -> PyResult<Option<FollowUp>> {
        let request = schema::parse(py, request, "the request")?;
        self.0.with(py, |state| Ok(state.input.reply()?.follow_up(&request).map(FollowUp)))
    }

    fn _resume(&self, py: Python<'_>, follow_up: &FollowUp) -> PyResult<()> {
        self.0.with(py, |state| state.input.reply().map(|reply| reply.resume(&follow_up.0)))
    }

    /// The JSON of a pair: the assistant's messages, and the result to send for each call that is not whole.
    fn _tool_turn(&self, py: Python<'_>, request: &str) -> PyResult<Option<String>> {
        let request = schema::parse(py, request, "the request")?;
        let turn = self.0.with(py, |state| Ok(state.input.reply()?.tool_turn(&request)))?;
        Ok(turn.map(|turn| serde_json::json!([turn.messages(), turn.results()]).to_string()))
    }

    fn _complete(&self, py: Python<'_>, part: usize) -> PyResult<Completion> {
        self.0.with(py, |state| Ok(Completion(state.input.parser(part)?.complete().or_raise(py)?.into_owned())))
    }

    fn _error<'py>(&self, py: Python<'py>, part: usize) -> PyResult<Option<Object<'py>>> {
        self.0.with(py, |state| records::optional(py, state.input.parser(part)?.error()))
    }

    fn _notes<'py>(&self, py: Python<'py>, part: usize) -> PyResult<Vec<Object<'py>>> {
        self.0.with(py, |state| records::all(py, state.input.parser(part)?.notes()))
    }

    fn _violations<'py>(&self, py: Python<'py>, part: usize) -> PyResult<Vec<Object<'py>>> {
        self.0.with(py, |state| records::all(py, state.input.parser(part)?.violations()))
    }

    fn _missing(&self, py: Python<'_>, part: usize) -> PyResult<Vec<String>> {
        self.0.with(py, |state| Ok(state.input.parser(part)?.missing()))
    }

    fn _bytes_read(&self, py: Python<'_>, part: usize) -> PyResult<usize> {
        self.0.with(py, |state| Ok(state.input.parser(part)?.bytes_read()))
    }

    fn _dialect(&self, py: Python<'_>) -> PyResult<Option<&'static str>> {
        self.0.with(py, |state| Ok(state.input.reply()?.dialect().map(|dialect| dialect.as_str())))
    }

    fn _server(&self, py: Python<'_>) -> PyResult<Option<&'static str>> {
        self.0.with(py, |state| Ok(state.input.reply()?.server().map(|server| server.as_str())))
    }

    fn _call_count(&self, py: Python<'_>) -> PyResult<usize> {
        self.0.with(py, |state| Ok(state.input.calls().len()))
    }

    /// A call's id, its tool's name and namespace, and whether it is withdrawn.
    fn _call<'py>(&self, py: Python<'py>, part: usize) -> PyResult<Object<'py>> {
        self.0.with(py, |state| {
            state
                .input
                .call(part)
                .and_then(|call| (call.id(), call.name(), call.namespace(), call.is_withdrawn()).into_bound_py_any(py))
        })
    }

    fn _rule(&self, py: Python<'_>, schema: &Schema) -> PyResult<usize> {
        self.0.with(py, |state| {
            if state.has_begun {
                return Err(PyRuntimeError::new_err("a rule must be added before the first push"));
            }
            state.rules.push(state.input.rule(&schema.0));
            Ok(state.rules.len() - 1)
        })
    }

    fn _decision(&self, py: Python<'_>, rule: usize) -> PyResult<&'static str> {
        self.0.with(py, |state| Ok(word(state.input.parser(0)?.decision(numbered(&state.rules, rule)?))))
    }

    fn _call_rule(&self, py: Python<'_>, tool: Option<&str>, schema: &Schema) -> PyResult<usize> {
        self.0.with(py, |state| {
            state.call_rules.push(state.input.reply()?.call_rule(tool, &schema.0));
            Ok(state.call_rules.len() - 1)
        })
    }

    fn _call_decision(&self, py: Python<'_>, part: usize, rule: usize) -> PyResult<Option<&'static str>> {
        self.0.with(py, |state| Ok(state.input.call(part)?.decision(numbered(&state.call_rules, rule)?).map(word)))
    }
}

impl Reader {
    /// Runs a step that gives events. The caller's listener hears them once the lock is free, so it may use the reader.
    #[inline]
    fn advance<T: Send>(
        this: &Bound<'_, Self>,
        is_long: bool,
        step: impl FnOnce(&mut Input, &mut Journal) -> Result<T, Error> + Send,
    ) -> PyResult<T> {
        let py = this.py();
        let (result, events) = this.get().0.with(py, |state| {
            let State { input, journal, .. } = state;
            let result = if is_long { py.detach(|| step(input, journal)) } else { step(input, journal) };
            state.has_begun = true;
            let events = state.journal.play(py).or_else(|failure| state.rebuild(this).and(Err(failure)))?;
            if state.shown.is_some() {
                state.show(this)?;
            }
            Ok((result, events))
        })?;
        if !events.is_empty() {
            this.call_method1(intern!(py, "_tell"), (events,))?;
        }
        result.or_raise(py)
    }
}

impl State {
    /// Sets the content's dict or list as a plain attribute, which Python reads far faster than it calls a getter.
    #[inline]
    fn show(&mut self, this: &Bound<'_, Reader>) -> PyResult<()> {
        let py = this.py();
        let root = self.journal.partial(py, 0, self.input.parser(0)?)?;
        if root.zip(self.shown.as_ref()).is_some_and(|(root, shown)| root.is(shown)) {
            return Ok(());
        }
        if self.shown.take().is_some() {
            this.delattr("partial")?;
        }
        let is_container = |root: &&Object<'_>| root.is_instance_of::<PyDict>() || root.is_instance_of::<PyList>();
        if let Some(root) = root.map(|root| root.bind(py)).filter(is_container) {
            this.setattr("partial", root)?;
            self.shown = Some(root.clone().unbind());
        }
        Ok(())
    }

    /// Builds the partial values anew, after an exception such as an interrupt has left them half updated.
    #[cold]
    fn rebuild(&mut self, this: &Bound<'_, Reader>) -> PyResult<()> {
        self.journal.forget();
        for part in 1..=self.input.calls().len() {
            self.journal.partial(this.py(), part, self.input.parser(part)?)?;
        }
        self.show(this)
    }
}

fn numbered<T: Copy>(rules: &[T], number: usize) -> PyResult<T> {
    rules.get(number).copied().ok_or_else(|| PyLookupError::new_err("there is no such rule"))
}

fn word(decision: Decision) -> &'static str {
    match decision {
        Decision::Pending => "pending",
        Decision::Accept => "accept",
        Decision::Reject => "reject",
    }
}
