//! Walks a schema and all that it refers to, from a work list, so that no depth of schema overflows the stack.

use std::sync::Arc;

use hashbrown::HashMap;
use referencing::{Draft, Registry, Resolved, Resolver, Retrieve, Uri, Vocabulary};
use serde_json::Value;

use super::containers::ArrayClause;
use super::delegate::Delegate;
use super::ids::NodeId;
use super::keyword::ArrayKeyword;
use super::options::SchemaOptions;
use super::plan::{self, Logic, Source, Term};
use super::table::{Origin, Table};
use crate::base::error::{Error, ErrorKind, Excerpt};
use crate::base::kind::Class;

/// How the keywords of a subschema are to be read.
#[derive(Clone)]
pub(super) struct Context<'r> {
    pub(super) resolver: Resolver<'r>,
    pub(super) draft: Draft,
    /// Whether the meta-schema has the vocabularies of validation and of applicators.
    pub(super) validation: bool,
    pub(super) applicator: bool,
}

enum Job<'r> {
    Schema(&'r Value, Context<'r>),
    Constant(&'r Value),
}

/// The resources in the dynamic scope that decide where a dynamic reference leads.
type Bindings = Vec<Arc<Uri<String>>>;

pub(super) struct Compiler<'r> {
    pub(super) table: Table,
    pub(super) sources: Vec<Source>,
    pub(super) formats: bool,
    /// Whether the schema names no draft, and so may be OpenAPI's.
    pub(super) open_api: bool,
    pub(super) delegates: HashMap<(&'static str, Draft, String), Arc<Delegate>>,
    jobs: Vec<(NodeId, Job<'r>)>,
    nodes: HashMap<(*const Value, Bindings), NodeId>,
    root: Arc<Uri<String>>,
    has_dynamic_anchors: bool,
    steps: usize,
}

/// With `as_list`, the root is an array, and `schema` is that of its items.
pub(super) fn compile(schema: &Value, options: &SchemaOptions, as_list: bool) -> Result<Table, Error> {
    let draft = Draft::default().detect(schema);
    let id = draft.id_of(schema).filter(|id| !referencing::uri::is_relative(id) && !id.starts_with('#'));
    let base = referencing::uri::from_str(id.unwrap_or("json-schema:///")).map_err(unresolved)?;
    let resources =
        options.resources.iter().map(|(uri, resource)| (uri, draft.detect(resource).create_resource_ref(resource)));
    let registry = Registry::new().retriever(Offline).draft(draft).skip_ignored_conditionals().extend(resources);
    let registry =
        registry.and_then(|registry| registry.add(base.as_str(), draft.create_resource_ref(schema))?.prepare());
    let registry = registry.map_err(unresolved)?;
    let base = registry.resolve_uri(&base.borrow(), "").map_err(unresolved)?;
    let mut base = Uri::clone(&base);
    base.set_fragment(None);

    let mut compiler = Compiler {
        table: Table { origins: vec![Origin::default()], steps: options.limits.steps, ..Table::default() },
        sources: vec![Source::default()],
        formats: options.formats,
        open_api: schema.get("$schema").is_none(),
        delegates: HashMap::new(),
        jobs: Vec::new(),
        nodes: HashMap::new(),
        root: Arc::new(base.clone()),
        has_dynamic_anchors: registry.has_dynamic_anchors(),
        steps: options.limits.steps,
    };
    let context = Context::new(registry.resolver(base), registry.detect_draft(draft, schema), schema);
    let context = context.within(schema).map_err(unresolved)?;
    let list = as_list.then(|| compiler.add(Origin::default(), Source::never()));
    let root = compiler.node(schema, context, Origin::default);
    if let Some(list) = list {
        let clause = ArrayClause { rest: Some(root), ..ArrayClause::new(list, &[ArrayKeyword::Items]) };
        compiler.sources[list.index()].clauses[Class::Array as usize] = Term::push(&mut compiler.table.arrays, clause);
    }
    while let Some((node, job)) = compiler.jobs.pop() {
        compiler.spend(1)?;
        compiler.sources[node.index()] = match job {
            Job::Schema(schema, context) => compiler.subschema(node, schema, &context)?,
            Job::Constant(value) => compiler.constant(node, value),
        };
    }
    plan::build(&compiler.sources, &mut compiler.table, compiler.steps)?;
    Ok(compiler.table)
}

impl<'r> Context<'r> {
    fn new(resolver: Resolver<'r>, draft: Draft, schema: &Value) -> Self {
        let draft = if draft == Draft::Unknown { Draft::default() } else { draft };
        let vocabularies = (draft >= Draft::Draft201909).then(|| resolver.find_vocabularies(draft, schema));
        let has = |vocabulary| vocabularies.as_ref().is_none_or(|set| set.contains(&vocabulary));
        Self { validation: has(Vocabulary::Validation), applicator: has(Vocabulary::Applicator), resolver, draft }
    }

    /// The context of a subschema written in place, which may have its own `$id` or `$schema`.
    fn within(&self, schema: &Value) -> Result<Self, referencing::Error> {
        if schema.get("$schema").is_none() {
            let resolver = self.resolver.descend_into(self.draft.create_resource_ref(schema))?;
            return Ok(Self { resolver, ..*self });
        }
        let draft = self.resolver.detect_draft(self.draft, schema);
        Ok(Self::new(self.resolver.descend_into(draft.create_resource_ref(schema))?, draft, schema))
    }
}

impl<'r> Compiler<'r> {
    pub(super) fn spend(&mut self, steps: usize) -> Result<(), Error> {
        self.steps = self.steps.checked_sub(steps).ok_or_else(|| plan::too_large(self.table.steps))?;
        Ok(())
    }

    /// Whether this is part of a meta-schema, whose defaults the author of the schema did not choose.
    pub(super) fn is_built_in(&self, context: &Context<'_>) -> bool {
        let base = context.resolver.base_uri();
        base != self.root && base.authority().is_some_and(|authority| authority.host() == "json-schema.org")
    }

    /// A node with no subschema of its own to read.
    pub(super) fn add(&mut self, origin: Origin, source: Source) -> NodeId {
        self.table.origins.push(origin);
        self.sources.push(source);
        NodeId(self.sources.len() as u32 - 1)
    }

    /// A node that holds where all of `nodes` do.
    pub(super) fn all_of(&mut self, parent: NodeId, nodes: Vec<NodeId>) -> NodeId {
        match nodes[..] {
            [] => NodeId::ANY,
            [node] => node,
            [first, ..] => {
                let origin = Origin { alias: Some(first), ..Origin::under(parent, "", None) };
                self.add(origin, Source { logic: vec![Logic::All(nodes)], ..Source::default() })
            }
        }
    }

    /// The node for exactly `value`.
    pub(super) fn constant_node(&mut self, origin: Origin, value: &'r Value) -> NodeId {
        let node = self.add(origin, Source::default());
        self.jobs.push((node, Job::Constant(value)));
        node
    }

    /// The node of a subschema written in place.
    pub(super) fn child(&mut self, schema: &'r Value, context: &Context<'r>, origin: Origin) -> Result<NodeId, Error> {
        let context = context.within(schema).map_err(unresolved)?;
        Ok(self.node(schema, context, || origin))
    }

    /// The node of the target of `reference`.
    pub(super) fn target(&mut self, resolved: Resolved<'r>, reference: &str) -> NodeId {
        let (schema, resolver, draft) = resolved.into_inner();
        let draft = resolver.detect_draft(draft, schema);
        let origin = || {
            let location = if reference.contains('#') { reference.into() } else { format!("{reference}#") };
            Origin { name: Some(location.into()), ..Origin::default() }
        };
        self.node(schema, Context::new(resolver, draft, schema), origin)
    }

    fn node(&mut self, schema: &'r Value, context: Context<'r>, origin: impl FnOnce() -> Origin) -> NodeId {
        let key = (std::ptr::from_ref(schema), self.bindings(&context));
        let next = NodeId(self.sources.len() as u32);
        let node = *self.nodes.entry(key).or_insert(next);
        if node == next {
            self.add(origin(), Source::default());
            self.jobs.push((node, Job::Schema(schema, context)));
        }
        node
    }

    /// A subschema is compiled once for each way in which its dynamic references can resolve.
    fn bindings(&self, context: &Context<'r>) -> Bindings {
        let mut bindings = Bindings::new();
        if !self.has_dynamic_anchors && context.draft != Draft::Draft201909 {
            return bindings;
        }
        let (resolver, scope) = (&context.resolver, context.resolver.dynamic_scope());
        let mut bound = Vec::new();
        for uri in scope.iter().collect::<Vec<_>>().into_iter().rev() {
            let (uri, before) = (Arc::new(uri.clone()), bound.len());
            let mut bind = |name| bound.extend((!bound.contains(&name)).then_some(name));
            resolver.for_each_dynamic_anchor(&uri, &mut bind);
            if resolver.enter_resource(&uri).is_ok_and(|root| root.contents()["$recursiveAnchor"] == true) {
                bind("");
            }
            bindings.extend((bound.len() > before).then_some(uri));
        }
        bindings
    }
}

impl Origin {
    pub(super) fn under(parent: NodeId, keyword: &'static str, name: Option<&str>) -> Self {
        Self { parent: Some(parent), keyword, name: name.map(Box::from), ..Self::default() }
    }
}

/// Another crate in the build can give the registry a default retriever that fetches, so it gets this one.
struct Offline;

impl Retrieve for Offline {
    fn retrieve(&self, _: &Uri<String>) -> Result<Value, Box<dyn std::error::Error + Send + Sync>> {
        Err("nothing is ever fetched".into())
    }
}

pub(super) fn unresolved(error: referencing::Error) -> Error {
    let message = match &error {
        referencing::Error::Unretrievable { uri, .. } => {
            format!("the schema refers to {}, which was not handed in as a resource", Excerpt(uri, 200))
        }
        _ => format!("a reference in the schema does not resolve: {}", Excerpt(&error.to_string(), 300)),
    };
    Error::new(ErrorKind::Schema, message)
}
