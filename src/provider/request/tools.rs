//! The tools of a request. Every dialect wraps them in its own way, but a tool is always an object with a name.

use super::schemas::{SchemaText, contains, looks_like_schema};
use super::tree::Tree;
use crate::provider::json::Shape;

/// How many objects and lists may stand around a definition.
const MAX_DEPTH: usize = 6;

#[derive(Debug, Clone, Default)]
pub(crate) struct Tools {
    pub(crate) named: Vec<Tool>,
    /// Any tool is declared, if only one that the server runs.
    pub(crate) has_any: bool,
    /// A built-in tool brings functions whose names the request does not list.
    has_unlisted: bool,
    /// The same, for functions that are called in a namespace.
    has_toolset: bool,
}

#[derive(Debug, Clone)]
pub(crate) struct Tool {
    pub(crate) name: Box<str>,
    namespace: Option<Box<str>>,
    pub(crate) schema: Option<SchemaText>,
}

/// What the objects around a definition say of it.
#[derive(Debug, Clone, Copy, Default)]
struct Around<'n> {
    namespace: Option<&'n str>,
    is_open_api: bool,
    depth: usize,
}

impl Tools {
    /// The position of the tool that a call means. A call need not name the namespace, and a function that stands in
    /// none may be called in one that has its own name, as it is after a search for tools.
    pub(crate) fn find(&self, namespace: Option<&str>, name: &str) -> Option<usize> {
        let rank = |tool: &Tool| (tool.namespace.as_deref() == namespace, tool.schema.is_some());
        let namesakes = self.named.iter().enumerate().rev().filter(|(_, tool)| *tool.name == *name);
        let (position, tool) = namesakes.max_by_key(|(_, tool)| rank(tool))?;
        (rank(tool).0
            || namespace.is_none_or(|namespace| tool.namespace.is_none() && [name, "functions"].contains(&namespace)))
        .then_some(position)
    }

    /// Whether a call that means no listed tool may be to a built-in one.
    pub(crate) fn allows_unlisted(&self, namespace: Option<&str>) -> bool {
        self.has_unlisted || self.has_toolset && namespace.is_some()
    }

    /// Adds all that `value` defines.
    pub(super) fn read<'a>(&mut self, value: impl Tree<'a>, scratch: &mut Vec<u8>) {
        self.read_within(value, Around::default(), scratch);
    }

    fn read_within<'a>(&mut self, value: impl Tree<'a>, around: Around<'_>, scratch: &mut Vec<u8>) {
        if around.depth == MAX_DEPTH {
            return;
        }
        let inner = Around { depth: around.depth + 1, ..around };
        value.items().for_each(|item| self.read_within(item, inner, scratch));
        self.has_any |= value.shape() == Shape::Object;
        let Some(name) = value.get("name").and_then(Tree::text) else {
            for (key, member) in value.members() {
                let kind = member.text().filter(|_| key == "type").unwrap_or_default();
                self.has_unlisted |= matches!(&*key, "computerUse" | "computer_use") || kind == "computer_use";
                self.has_toolset |= kind.contains("_toolset_");
                if matches!(member.shape(), Shape::Object | Shape::Array) {
                    let is_open_api = matches!(&*key, "functionDeclarations" | "function_declarations");
                    self.read_within(member, Around { is_open_api, ..inner }, scratch);
                }
            }
            return;
        };
        if let Some(tools) = value.get("tools") {
            return self.read_within(tools, Around { namespace: Some(&name), ..inner }, scratch);
        }
        let schema = parameters(value).and_then(|(schema, is_json_schema)| {
            SchemaText::new(schema, around.is_open_api && !is_json_schema, scratch)
        });
        self.named.push(Tool { name: name.into(), namespace: around.namespace.map(Box::from), schema });
    }
}

/// The schema of a tool's arguments, and whether its key calls it a schema.
pub(super) fn parameters<'a, T: Tree<'a>>(tool: T) -> Option<(T, bool)> {
    let is_json = |value: &T| value.shape() == Shape::Object || value.text().is_some_and(|text| text.starts_with('{'));
    let inputs = tool.members().filter(|(key, value)| {
        key != "description" && is_json(value) && !key.starts_with("response") && !key.starts_with("output")
    });
    let ranked = inputs.filter_map(|(key, value)| match (contains(&key, "schema"), key == "parameters") {
        (false, false) if !looks_like_schema(&key, value) => None,
        rank => Some((rank, value)),
    });
    let ((is_json_schema, _), schema) = ranked.max_by_key(|&(rank, _)| rank)?;
    Some((schema.get("json").unwrap_or(schema), is_json_schema))
}
