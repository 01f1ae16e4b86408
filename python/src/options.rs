//! Turns keyword arguments into the crate's options.

use std::sync::LazyLock;

use json_sofar::{Dialect, Limits, ParserOptions, Pick, ReplyOptions, SchemaCache, Server, Source};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};

use crate::records::{self, Object, OrRaise};
use crate::schema::Schema;

/// Values are built by recursion, and Python's own `repr`, `==` and `pickle` give up at about this depth.
const DEEPEST: usize = 1000;

/// The schemas that requests hold, which are mostly the same few.
static SCHEMAS: LazyLock<SchemaCache> = LazyLock::new(|| SchemaCache::new(512));

const PICKS: [(&str, Pick); 4] =
    [("only", Pick::Only), ("first", Pick::First), ("last", Pick::Last), ("all", Pick::All)];
const SOURCES: [(&str, Source); 4] =
    [("provider", Source::Provider), ("text", Source::Text), ("auto", Source::Auto), ("live", Source::Live)];

pub fn limits(given: &Object<'_>) -> PyResult<Limits> {
    let mut limits = Limits::default();
    for (name, value) in given.cast::<PyDict>()? {
        let limit = match name.extract::<&str>()? {
            "depth" => &mut limits.depth,
            "text" => &mut limits.text,
            "event" => &mut limits.event,
            "number" => &mut limits.number,
            "white_space" => &mut limits.white_space,
            "calls" => &mut limits.calls,
            "steps" => &mut limits.steps,
            _ => return Err(PyTypeError::new_err(format!("unknown limit {}", name.repr()?))),
        };
        *limit = value.extract()?;
    }
    if limits.depth > DEEPEST {
        return Err(PyValueError::new_err(format!("the limit 'depth' can be at most {DEEPEST}")));
    }
    Ok(limits)
}

pub fn parser(given: &Bound<'_, PyDict>) -> PyResult<ParserOptions> {
    let mut options = ParserOptions::default();
    each(given, |name, value| {
        options = parser_option(options, name, value)?;
        Ok(())
    })?;
    Ok(options)
}

fn parser_option(options: ParserOptions, name: &str, value: &Object<'_>) -> PyResult<ParserOptions> {
    Ok(match name {
        "strict" => options.strict(value.extract()?),
        "pick" => options.pick(one_of(name, value, PICKS)?),
        "coerce" => options.coerce(value.extract()?),
        "keep_going" => options.keep_going(value.extract()?),
        "limits" => options.limits(limits(value)?),
        _ => return Err(PyTypeError::new_err(format!("unexpected keyword argument '{name}'"))),
    })
}

pub fn reply(schema: Option<&Schema>, request: Option<&str>, given: &Bound<'_, PyDict>) -> PyResult<ReplyOptions> {
    let (mut options, mut parser) = (ReplyOptions::default().cache(&SCHEMAS), ParserOptions::default());
    if let Some(request) = request {
        options = options.request_json(request);
    }
    if let Some(schema) = schema {
        options = options.schema(&schema.0);
    }
    each(given, |name, value| {
        let before = std::mem::take(&mut options);
        options = match name {
            "source" => {
                let dialects = Dialect::ALL.iter().map(|&dialect| (dialect.as_str(), Source::Dialect(dialect)));
                before.source(one_of(name, value, SOURCES.into_iter().chain(dialects))?)
            }
            "server" => {
                before.server(one_of(name, value, Server::ALL.iter().map(|&server| (server.as_str(), server)))?)
            }
            "choice" => before.choice(value.extract()?),
            "text_calls" => before.text_calls(value.extract()?),
            "max_tokens" => before.max_tokens(value.extract()?),
            "stop" if value.is_instance_of::<PyString>() => before.stop(value.extract::<String>()?),
            "stop" => value.extract::<Vec<String>>()?.into_iter().fold(before, ReplyOptions::stop),
            "tools" => {
                let tools = value.extract::<Vec<(String, Bound<'_, Schema>)>>()?;
                tools.into_iter().fold(before, |options, (name, schema)| options.tool(name, &schema.get().0))
            }
            _ => {
                parser = parser_option(parser, name, value)?;
                before
            }
        };
        Ok(())
    })?;
    Ok(options.parser(parser))
}

/// Visits the options that are not `None`, and names the one that has a value of the wrong type.
fn each(given: &Bound<'_, PyDict>, mut set: impl FnMut(&str, &Object<'_>) -> PyResult<()>) -> PyResult<()> {
    // A copy, since PyO3 panics if the dict changes under its iterator.
    for item in given.items() {
        let (name, value) = item.extract::<(String, Object<'_>)>()?;
        if !value.is_none() {
            set(&name, &value).map_err(|error| {
                let (py, message) = (given.py(), error.value(given.py()).to_string());
                if message.contains(&name) {
                    error
                } else {
                    PyErr::from_type(error.get_type(py), format!("{name}: {message}"))
                }
            })?;
        }
    }
    Ok(())
}

fn one_of<T>(name: &str, value: &Object<'_>, choices: impl IntoIterator<Item = (&'static str, T)>) -> PyResult<T> {
    let (word, mut words) = (value.extract::<&str>()?, Vec::new());
    for (known, choice) in choices {
        if known == word {
            return Ok(choice);
        }
        words.push(format!("'{known}'"));
    }
    Err(PyValueError::new_err(format!("{name} must be one of {}, not {}", words.join(", "), value.repr()?)))
}

#[pyfunction]
pub fn check_request<'py>(
    schema: Option<&Schema>,
    request: &str,
    options: &Bound<'py, PyDict>,
) -> PyResult<Vec<Object<'py>>> {
    let py = options.py();
    let options = reply(schema, Some(request), options)?;
    records::all(py, &py.detach(|| options.check()).or_raise(py)?)
}
