//! One pass over a request, which enters the members that some dialect has.

use std::fmt::Write;

use super::facts::{Request, SchemaText, TokenLimit, Tool};
use super::places::{Place, ROOT};
use super::tree::Tree;
use crate::provider::dialects::spec::Role;
use crate::provider::json::Shape;

/// No provider's request nests its settings deeper.
const MAX_DEPTH: usize = 12;

impl Request {
    /// Adds what `body` asks for.
    pub(crate) fn read<'a>(&mut self, body: impl Tree<'a>) {
        Walk { request: self, pointer: String::new(), body_start: 0, scratch: Vec::new() }.enter(body, &ROOT, 0);
    }
}

struct Walk<'r> {
    request: &'r mut Request,
    /// The JSON Pointer of the member at hand.
    pointer: String,
    /// How much of the pointer leads to the body that is sent.
    body_start: usize,
    scratch: Vec<u8>,
}

impl Walk<'_> {
    fn enter<'a>(&mut self, holder: impl Tree<'a>, place: &'static Place, depth: usize) {
        if place.children.is_empty() || depth > MAX_DEPTH {
            return;
        }
        let length = self.pointer.len();
        for (position, item) in holder.items().enumerate() {
            _ = write!(self.pointer, "/{position}");
            self.enter(item, place, depth + 1);
            self.pointer.truncate(length);
        }
        for (key, value) in holder.members() {
            if let Some(place) = place.child(&key) {
                self.pointer.extend(["/", &key]);
                self.read(value, place, depth + 1);
                self.pointer.truncate(length);
            }
        }
    }

    fn read<'a>(&mut self, value: impl Tree<'a>, place: &'static Place, depth: usize) {
        let members = &mut self.request.clues.members;
        if value.shape() != Shape::False && !members.contains(&place.path) {
            members.push(place.path);
        }
        self.enter(value, place, depth);
        match place.role {
            Role::Other => {}
            Role::Settings => self.enter(value, &ROOT, depth),
            Role::Body => {
                let outer = std::mem::replace(&mut self.body_start, self.pointer.len());
                self.enter(value, &ROOT, depth);
                self.body_start = outer;
            }
            Role::Model => self.request.clues.model = value.text().unwrap_or_default().into_owned(),
            Role::Conversation => self.request.prefill = prefill(value).unwrap_or_default(),
            Role::TokenLimit => {
                let name = Some(self.pointer[self.body_start + 1..].replace('/', "."));
                // A negative limit is llama.cpp's and Ollama's way to ask for none.
                self.request.token_limits.extend(value.count().map(|tokens| TokenLimit { name, tokens }));
            }
            Role::StopSequences => self.request.stops.extend(value.list().filter_map(Tree::text).map(String::from)),
            Role::Schema => self.content_schema(value),
            Role::Tools => value.list().for_each(|tool| self.tool(tool)),
        }
    }

    fn content_schema<'a>(&mut self, value: impl Tree<'a>) {
        // Where one dialect puts the schema itself, another has a wrapper, which may lack one.
        let is_wrapper = value.member("name").and_then(Tree::text).is_some() && value.member("type").is_none();
        if self.request.schema.is_none() && !is_wrapper {
            self.request.schema = self.schema_text(value);
            self.request.schema_pointer.clone_from(&self.pointer);
        }
    }

    /// A schema is an object, or a string that holds one.
    fn schema_text<'a>(&mut self, value: impl Tree<'a>) -> Option<SchemaText> {
        self.scratch.clear();
        match value.text() {
            Some(text) if text.trim_start().starts_with('{') => self.scratch.extend_from_slice(text.as_bytes()),
            _ if value.shape() == Shape::Object => value.write(&mut self.scratch),
            _ => return None,
        }
        Some(SchemaText { json: self.scratch.as_slice().into() })
    }

    fn tool<'a>(&mut self, tool: impl Tree<'a>) {
        let inner = ["function", "functionDeclarations", "toolSpec"].into_iter().find_map(|name| tool.member(name));
        for function in inner.unwrap_or(tool).list() {
            let Some(name) = function.member("name").and_then(Tree::text) else { continue };
            let schema = ["parametersJsonSchema", "parameters", "input_schema"].map(|name| function.member(name));
            let schema = schema.into_iter().flatten().next().map(|schema| schema.member("json").unwrap_or(schema));
            let schema = schema.and_then(|schema| self.schema_text(schema));
            self.request.tools.push(Tool { name: name.into(), schema });
        }
    }
}

fn prefill<'a>(conversation: impl Tree<'a>) -> Option<String> {
    let last = conversation.items().last()?;
    let has_calls = last.member("tool_calls").is_some_and(|calls| calls.items().next().is_some());
    if !matches!(&*last.member("role")?.text()?, "assistant" | "model") || has_calls {
        return None;
    }
    let parts = last.member("content").or(last.member("parts"))?.list();
    let answer = parts.filter(|part| part.member("thought").map(Tree::shape) != Some(Shape::True));
    Some(answer.filter_map(|part| part.member("text").unwrap_or(part).text()).collect())
}
