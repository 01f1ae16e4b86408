//! Changes a request, in whatever places its dialect has for what is changed.

use serde_json::{Map, Value};

use super::facts::Request;
use super::places::ROOT;
use crate::provider::dialects::Dialect;
use crate::provider::dialects::messages::{CONTINUE_FINAL_MESSAGE, Messages, Token, Turn};
use crate::provider::dialects::spec::{Role, is_same_name};
use crate::provider::server::Server;

/// A copy of a request, on its way to being the next one.
#[derive(Debug, Clone)]
pub(crate) struct NextRequest {
    pub(crate) json: Value,
    /// What the request asked for before any change.
    pub(crate) first: Request,
    dialect: Dialect,
    server: Option<Server>,
}

/// A member of a request.
struct Member {
    /// The JSON Pointer of the object that has it.
    holder: String,
    key: String,
    /// Its path in the body that is sent, such as `options.num_predict`.
    name: String,
}

impl NextRequest {
    /// `None` if it is no provider's request.
    pub(crate) fn new(request: &Value, dialect: Option<Dialect>, server: Option<Server>) -> Option<Self> {
        let mut first = Request::default();
        first.read(request).ok()?;
        let dialect = dialect.unwrap_or_else(|| first.dialect());
        let server = server.or_else(|| first.server(dialect));
        Some(Self { json: request.clone(), first, dialect, server })
    }

    pub(crate) fn messages(&self) -> &'static Messages {
        self.dialect.spec().messages
    }

    fn find(&self, role: Role) -> Vec<Member> {
        let (mut found, mut holders) = (Vec::new(), vec![(String::new(), String::new())]);
        while let Some((holder, prefix)) = holders.pop() {
            let members = self.json.pointer(&holder).and_then(Value::as_object).into_iter().flatten();
            for (key, _) in members.filter(|(_, value)| !value.is_null()) {
                match ROOT.child(key).map(|place| place.role) {
                    Some(Role::Settings) => holders.push((format!("{holder}/{key}"), format!("{prefix}{key}."))),
                    Some(Role::Body) => holders.push((format!("{holder}/{key}"), String::new())),
                    Some(own) if own == role => {
                        found.push(Member { holder: holder.clone(), key: key.clone(), name: format!("{prefix}{key}") });
                    }
                    _ => {}
                }
            }
        }
        found
    }

    fn get(&mut self, member: &Member) -> Option<&mut Value> {
        self.json.pointer_mut(&member.holder)?.get_mut(&member.key)
    }

    /// The object that has the conversation: the request itself, or the body in a row of a batch.
    fn body(&mut self) -> &mut Value {
        let holder = self.find(Role::Conversation).pop().map(|member| member.holder).unwrap_or_default();
        holder.split('/').skip(1).fold(&mut self.json, |value, key| &mut value[key])
    }

    pub(crate) fn drop_stops(&mut self, dropped: &[String]) {
        let is_dropped = |stop: &Value| dropped.iter().any(|dropped| stop == dropped);
        for member in self.find(Role::StopSequences) {
            let is_empty = match self.get(&member) {
                Some(Value::Array(stops)) if stops.iter().any(is_dropped) => {
                    stops.retain(|stop| !is_dropped(stop));
                    stops.is_empty()
                }
                stop => stop.is_some_and(|stop| is_dropped(stop)),
            };
            if is_empty {
                remove(&mut self.json, &format!("{}/{}", member.holder, member.key));
            }
        }
    }

    /// The name under which the server is surest to read the token limit.
    pub(crate) fn limit_name(&self) -> &'static str {
        self.first.limit_names(self.dialect, self.server)[0]
    }

    /// Sets the token limit wherever the request has one. With `renames`, only the server's best name for it is left.
    pub(crate) fn set_limit(&mut self, tokens: u64, renames: bool) {
        let best = self.limit_name();
        let mut is_set = false;
        for member in self.find(Role::TokenLimit) {
            let is_best = member.name == best || best.contains('.') && is_same_name(&member.name, best);
            match self.get(&member).filter(|_| is_best || !renames) {
                Some(limit) => (*limit, is_set) = (tokens.into(), true),
                None => remove(&mut self.json, &format!("{}/{}", member.holder, member.key)),
            }
        }
        if !is_set {
            *best.split('.').fold(self.body(), member_in_any_case) = tokens.into();
        }
    }

    /// The content's schema: an object, or a string that holds one.
    pub(crate) fn schema(&mut self) -> Option<&mut Value> {
        self.first.schema.as_ref().and(self.json.pointer_mut(&self.first.schema_pointer))
    }

    pub(crate) fn remove_schema(&mut self) {
        remove(&mut self.json, &self.first.schema_pointer);
    }

    /// Takes away the prefill that the request ends in, with the settings that mark it as one.
    pub(crate) fn remove_prefill(&mut self) {
        if let Some(Value::Array(messages)) = self.find(Role::Conversation).pop().and_then(|member| self.get(&member)) {
            messages.pop();
        }
        for (name, _) in CONTINUE_FINAL_MESSAGE {
            self.remove_setting(&format!("/{name}"));
        }
    }

    fn remove_setting(&mut self, pointer: &str) {
        remove(self.body(), pointer);
        remove(self.body(), &format!("/extra_body{pointer}"));
    }

    /// Adds messages to the conversation. A request for a plain completion gets their texts after its prompt.
    pub(crate) fn add_messages(&mut self, added: &[Value]) {
        let (messages, has_conversation) = (self.messages(), !self.find(Role::Conversation).is_empty());
        if added.is_empty() {
            return;
        }
        if let Some(Value::String(prompt)) = self.json.get_mut("prompt").filter(|_| !has_conversation) {
            let texts = added.iter().filter_map(|message| message["content"].as_str());
            prompt.extend(texts.flat_map(|text| ["\n\n", text]).chain(["\n\n"]));
            return;
        }
        let body = self.body();
        let earlier = match member_in_any_case(body, messages.conversation).take() {
            Value::Array(earlier) => earlier,
            Value::Null => Vec::new(),
            lone => vec![lone],
        };
        let earlier = earlier.into_iter().map(|message| message.as_str().map(messages.user).unwrap_or(message));
        let conversation = (messages.to_send)(body, earlier.chain(added.iter().cloned()).collect());
        *member_in_any_case(body, messages.conversation) = conversation.into();
    }

    /// Ends the conversation in `text` for the model to go on from. `None` unless the server is known to do so.
    pub(crate) fn with_prefill(mut self, text: &str) -> Option<Self> {
        let (messages, server) = (self.messages(), self.server);
        let prefill = (messages.prefill)(self.body(), server)?;
        // Servers refuse two messages of the assistant at the end.
        self.body()[messages.conversation].as_array()?.last().filter(|last| last["role"] != "assistant")?;
        let mut turn = (messages.assistant)(&Turn { text, ..Turn::default() });
        if let Some((message, flag)) = turn.last_mut().zip(prefill.flag) {
            message[flag] = true.into();
        }
        self.add_messages(&turn);
        prefill.grammars.iter().for_each(|pointer| self.remove_setting(pointer));
        for &(name, value) in prefill.settings {
            // A client library takes members that it does not know only there.
            let body = self.body();
            let holder = if body["extra_body"].is_object() { &mut body["extra_body"] } else { body };
            holder[name] = value.into();
        }
        Some(self)
    }

    pub(crate) fn set_token(&mut self, token: Token) {
        for (name, value) in token.members {
            match value {
                Value::Null => self.remove_setting(&format!("/{name}")),
                value => *member_in_any_case(self.body(), name) = value,
            }
        }
    }
}

/// The member of this name in snake case or camel case, which is added if there is none.
fn member_in_any_case<'a>(object: &'a mut Value, name: &str) -> &'a mut Value {
    if !object.is_object() {
        *object = Map::new().into();
    }
    let key = object.as_object().and_then(|members| members.keys().find(|key| is_same_name(key, name)).cloned());
    &mut object[key.as_deref().unwrap_or(name)]
}

/// Removes a member. Unlike `Map::remove`, this keeps the order of the others.
fn remove(value: &mut Value, pointer: &str) {
    if let Some((holder, key)) = pointer.rsplit_once('/')
        && let Some(Value::Object(members)) = value.pointer_mut(holder)
    {
        members.retain(|own, _| own != key);
    }
}
