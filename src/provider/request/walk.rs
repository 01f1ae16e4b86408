//! One pass over a request, which enters the members that some dialect has.

use std::fmt::Write;

use serde::de::IgnoredAny;

use super::facts::{Request, TokenLimit};
use super::places::{Place, ROOT};
use super::schemas::{SchemaText, looks_like_schema};
use super::tools::parameters;
use super::tree::Tree;
use crate::provider::dialects::spec::Role;
use crate::provider::json::Shape;

/// No provider's request nests its settings deeper.
const MAX_DEPTH: usize = 12;

pub(super) struct Walk<'r> {
    request: &'r mut Request,
    /// The JSON Pointer of the member at hand.
    pointer: String,
    /// How much of the pointer leads to the body that is sent.
    body_start: usize,
    /// Whether an unknown member here is searched for schemas, so that none goes unchecked.
    searches: bool,
    /// A schema that was found so, and its pointer. One in a known place comes first.
    stray: Option<(SchemaText, String)>,
    scratch: Vec<u8>,
}

impl<'r> Walk<'r> {
    pub(super) fn new(request: &'r mut Request, searches: bool) -> Self {
        Self { request, pointer: String::with_capacity(64), body_start: 0, searches, stray: None, scratch: Vec::new() }
    }

    pub(super) fn run<'a>(mut self, body: impl Tree<'a>, place: &'static Place) {
        self.enter(body, Some(place), 0);
        if let Some((schema, pointer)) = self.stray.filter(|_| self.request.schema.is_none()) {
            (self.request.schema, self.request.schema_pointer) = (Some(schema), pointer);
            self.request.is_schema_stray = true;
        }
    }

    /// `place` is `None` inside a member that no dialect has.
    fn enter<'a>(&mut self, holder: impl Tree<'a>, place: Option<&'static Place>, depth: usize) {
        if place.is_some_and(|place| place.children.is_empty()) || depth > MAX_DEPTH {
            return;
        }
        let length = self.pointer.len();
        for (position, item) in holder.items().enumerate() {
            _ = write!(self.pointer, "/{position}");
            self.read(item, None, place, depth + 1);
            self.pointer.truncate(length);
        }
        for (key, value) in holder.members() {
            let child = place.and_then(|place| place.child(&key));
            match child {
                Some(_) => self.pointer.extend(["/", &key]),
                None if self.searches => self.pointer.extend(["/", &key.replace('~', "~0").replace('/', "~1")]),
                None => continue,
            }
            self.read(value, Some(&key), child, depth + 1);
            self.pointer.truncate(length);
        }
    }

    /// Reads a member, or with no `key` an item of the list at `place`.
    fn read<'a>(&mut self, value: impl Tree<'a>, key: Option<&str>, place: Option<&'static Place>, depth: usize) {
        match place {
            Some(place) if key.is_some() => self.read_known(value, place, depth),
            None if value.get("name").is_some() && is_tool(value) => self.request.tools.read(value, &mut self.scratch),
            None if looks_like_schema(key.unwrap_or_default(), value) => {
                let found = || SchemaText::new(value, false, &mut self.scratch).zip(Some(self.pointer.clone()));
                self.stray = self.stray.take().or_else(found);
            }
            _ => self.enter(value, place, depth),
        }
    }

    fn read_known<'a>(&mut self, value: impl Tree<'a>, place: &'static Place, depth: usize) {
        let members = &mut self.request.clues.members;
        if value.shape() != Shape::False && !members.contains(&place.path) {
            members.push(place.path);
        }
        if self.searches && place.role == Role::Other && !place.children.is_empty() && looks_like_schema("", value) {
            return self.read(value, None, None, depth);
        }
        // What stands in a conversation, a tool or a schema is no setting.
        let searches = self.searches;
        self.searches &= place.role == Role::Other;
        // The first tool shows the dialect as well as all of them do.
        let first_tool = value.items().next().filter(|_| place.role == Role::Tools);
        self.enter(first_tool.unwrap_or(value), Some(place), depth);
        self.searches = searches;
        match place.role {
            Role::Other => {}
            Role::Settings => self.enter(value, Some(&ROOT), depth),
            Role::Body => {
                let outer = std::mem::replace(&mut self.body_start, self.pointer.len());
                // An SDK may take the body as a string.
                match value.text().and_then(|text| serde_json::from_str::<serde_json::Value>(&text).ok()) {
                    Some(body) => self.enter(&body, Some(&ROOT), depth),
                    None => self.enter(value, Some(&ROOT), depth),
                }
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
            Role::Schema | Role::OpenApiSchema => self.content_schema(value, place.role == Role::OpenApiSchema),
            Role::Tools => self.request.tools.read(value, &mut self.scratch),
            Role::PastArguments => {
                let is_cut = |text: &str| serde_json::from_str::<IgnoredAny>(text).is_err();
                if self.request.cut_call.is_none() && value.text().is_some_and(|text| is_cut(&text)) {
                    self.request.cut_call = Some(self.pointer.clone());
                }
            }
        }
    }

    fn content_schema<'a>(&mut self, value: impl Tree<'a>, is_open_api: bool) {
        let inside = self.request.schema_pointer.strip_prefix(&self.pointer).is_some_and(|rest| rest.starts_with('/'));
        if self.request.schema.is_some() && inside {
            return;
        }
        // Where one dialect puts the schema itself, another has a wrapper, which may lack one or misname it.
        let is_wrapper = value.get("name").and_then(Tree::text).is_some() && !looks_like_schema("", value);
        let schema = if is_wrapper { parameters(value).map(|(schema, _)| schema) } else { Some(value) };
        let Some(schema) = schema.and_then(|schema| SchemaText::new(schema, is_open_api, &mut self.scratch)) else {
            return;
        };
        // What an SDK merges into the body takes the place of a member of the same name.
        let (known, own) = (&self.request.schema_pointer, &self.pointer);
        match self.request.schema.as_ref().filter(|_| !own.ends_with(known)) {
            None => (self.request.schema, self.request.schema_pointer) = (Some(schema), own.clone()),
            Some(_) if known.ends_with(own) => {}
            Some(first) => match first.and(&schema) {
                Some(both) => self.request.schema = Some(both),
                None => self.request.rival_schema = Some(own.clone()),
            },
        }
    }
}

/// Whether an object with a name defines a tool. Under `schema` it has a format of the content instead.
fn is_tool<'a>(value: impl Tree<'a>) -> bool {
    value.get("schema").is_none() && parameters(value).is_some()
}

fn prefill<'a>(conversation: impl Tree<'a>) -> Option<String> {
    let last = conversation.items().last()?;
    let has_calls = last.member("tool_calls").is_some_and(|calls| calls.items().next().is_some());
    if !matches!(&*last.member("role").or(last.member("type"))?.text()?, "assistant" | "model" | "model_output")
        || has_calls
    {
        return None;
    }
    let parts = last.member("content").or(last.member("parts"))?;
    let is_call = |part| ["input", "toolUse", "functionCall"].iter().any(|name| Tree::member(part, name).is_some());
    if parts.items().any(is_call) {
        return None;
    }
    let answer = parts.list().filter(|part| part.member("thought").map(Tree::shape) != Some(Shape::True));
    Some(answer.filter_map(|part| part.member("text").unwrap_or(part).text()).collect())
}
