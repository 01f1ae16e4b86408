//! The ways in: a request as a value or as text, and anything that holds a schema.

use serde::de::IgnoredAny;
use serde_json::Value;

use super::facts::Request;
use super::places::ROOT;
use super::schemas::SchemaText;
use super::tree::Tree;
use super::walk::Walk;
use crate::base::error::{Error, ErrorKind, Excerpt};
use crate::provider::dialects::spec::is_same_name;
use crate::provider::json::{Shape, with_root};

impl Request {
    /// Adds what `body` asks for.
    pub(crate) fn read<'a>(&mut self, body: impl Tree<'a>) -> Result<(), Error> {
        if body.shape() != Shape::Object {
            return Err(Error::new(ErrorKind::Request, "a request body is a JSON object"));
        }
        Walk::new(self, true).run(body, &ROOT);
        let has = |keys: &str| body.members().any(|(key, _)| keys.split(' ').any(|own| is_same_name(&key, own)));
        let lacks_prompt = || !self.clues.has("messages contents input prompt");
        let message = if let Some(rival) = &self.rival_schema {
            let (first, second) = (Excerpt(&self.schema_pointer, 100), Excerpt(rival, 100));
            format!("the request has two different schemas for the content, at {first} and at {second}; keep one")
        } else if self.clues.members.is_empty() && body.members().next().is_some() {
            "this is no provider's request: it has no member such as `model`, `messages` or `contents`".to_owned()
        } else if lacks_prompt() && has("choices candidates output stop_reason finish_reason done") {
            "this is a response, not a request".to_owned()
        } else if lacks_prompt() && has("type $schema") && !has("model") {
            "this is a schema, not a request".to_owned()
        } else {
            return Ok(());
        };
        Err(Error::new(ErrorKind::Request, message))
    }

    /// As [`read`](Self::read), from JSON text.
    pub(crate) fn read_text(&mut self, text: &str) -> Result<(), Error> {
        let text = text.trim_start_matches('\u{feff}');
        with_root(text.as_bytes(), |body, is_whole| is_whole.then(|| self.read(body))).unwrap_or_else(|| {
            let why = serde_json::from_str::<IgnoredAny>(text).err();
            let why = why.map_or("it is too large or too deep".to_owned(), |error| error.to_string());
            Err(Error::new(ErrorKind::Request, format!("the request cannot be read as JSON: {why}")))
        })
    }
}

/// The schema that a request, a response format or the definition of a tool holds.
///
/// # Errors
///
/// If it is a request, or a list of tools, that does not hold exactly one.
pub(crate) fn schema_inside(wrapper: &Value) -> Result<Option<SchemaText>, Error> {
    let mut request = Request::default();
    Walk::new(&mut request, false).run(wrapper, &ROOT);
    for format in ["response_format", "output_config", "text"].into_iter().filter_map(|name| ROOT.child(name)) {
        if request.schema.is_none() {
            Walk::new(&mut request, false).run(wrapper, format);
        }
    }
    let is_request = request.tools.has_any || request.clues.has("model") && request.clues.has("messages input prompt");
    let is_request =
        is_request || wrapper["messages"][0]["role"].is_string() || wrapper["contents"][0]["parts"].is_array();
    // A definition has its name at the top, or under its only member that is an object.
    let objects = wrapper.members().filter(|(_, value)| value.is_object() || value.is_array());
    if !is_request && (wrapper["name"].is_string() || objects.count() == 1) {
        request.tools.read(wrapper, &mut Vec::new());
    }
    let mut of_tools = request.tools.named.into_iter().filter_map(|tool| tool.schema);
    match (request.schema, of_tools.next(), of_tools.next()) {
        (Some(schema), ..) | (None, Some(schema), None) => Ok(Some(schema)),
        (None, None, _) if !is_request => {
            Ok(wrapper.member("input_schema").and_then(|schema| SchemaText::new(schema, false, &mut Vec::new())))
        }
        _ => {
            let message = "this is a request or a list of tools, not a schema, and it does not hold exactly one";
            Err(Error::new(ErrorKind::Schema, message))
        }
    }
}
