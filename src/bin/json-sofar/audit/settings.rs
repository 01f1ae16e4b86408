//! A request less its prompt. The requests of a log mostly differ in nothing else, so few need be kept or compiled.

use memchr::memmem::Finder;

use super::members::{Cursor, Malformed};

/// The members that hold the conversation.
const CONVERSATIONS: [&str; 3] = ["messages", "contents", "input"];
/// Other members that change from one request to the next, and have no bearing on how the reply is read.
const INCIDENTALS: [&str; 11] = [
    "prompt",
    "system",
    "instructions",
    "systemInstruction",
    "system_instruction",
    "user",
    "metadata",
    "labels",
    "seed",
    "prompt_cache_key",
    "safety_identifier",
];

/// The members of a request, each as `"key":value`. The last request's are at hand while the next is read.
pub(super) struct Settings {
    members: Vec<Vec<u8>>,
    /// What shows that a message may be a prefill, as a role of each dialect, or may declare tools.
    roles: [Finder<'static>; 2],
    tools: Finder<'static>,
}

impl Settings {
    pub(super) fn new() -> Self {
        let roles = [Finder::new(r#""assistant""#), Finder::new(r#""model""#)];
        Self { members: Vec::new(), roles, tools: Finder::new(r#""tool"#) }
    }

    pub(super) fn members(&self) -> &[Vec<u8>] {
        &self.members
    }

    /// Reads the request that is the cursor's next value.
    pub(super) fn read(&mut self, outer: &mut Cursor<'_>) -> Result<(), Malformed> {
        let (mut request, mut count) = (Cursor::object(outer.rest())?, 0);
        while request.advance()? {
            if count == self.members.len() {
                self.members.push(Vec::new());
            }
            // Comparing a schema with the last one is many times faster than parsing it.
            if !request.skip_member(&self.members[count]) {
                let buffer = std::mem::take(&mut self.members[count]);
                self.members[count] = self.reduce(&mut request, buffer)?;
            }
            count += 1;
        }
        self.members.truncate(count);
        outer.resume_after(&request);
        Ok(())
    }

    fn reduce(&self, request: &mut Cursor<'_>, mut member: Vec<u8>) -> Result<Vec<u8>, Malformed> {
        let (start, key) = (request.rest(), request.key()?);
        let is_among = |names: &[&str]| names.iter().any(|name| name.as_bytes() == key);
        member.clear();
        member.extend_from_slice(&start[..start.len() - request.rest().len()]);
        match request.value()? {
            messages @ [b'[', ..] if is_among(&CONVERSATIONS) => self.reduce_conversation(messages, &mut member)?,
            [b'"', ..] if is_among(&CONVERSATIONS) => member.extend_from_slice(br#""""#),
            _ if is_among(&INCIDENTALS) => member.extend_from_slice(br#""""#),
            value => member.extend_from_slice(value),
        }
        Ok(member)
    }

    /// Keeps the messages that may declare tools, and the last one if it may be a prefill.
    fn reduce_conversation(&self, messages: &[u8], out: &mut Vec<u8>) -> Result<(), Malformed> {
        let may_prefill = |text| self.roles.iter().any(|role| role.find(text).is_some());
        let may_declare = |text: &[u8]| self.tools.find_iter(text).any(|at| opens_with_tools(&text[at..]));
        let mut last: &[u8] = br#"{"role":"user","content":""}"#;
        out.push(b'[');
        if may_prefill(messages) || may_declare(messages) {
            let mut items = Cursor::array(messages)?;
            while items.advance()? {
                let message = items.value()?;
                if items.rest().starts_with(b"]") && may_prefill(message) {
                    last = message;
                } else if may_declare(message) {
                    out.extend_from_slice(message);
                    out.push(b',');
                }
            }
        }
        out.extend_from_slice(last);
        out.push(b']');
        Ok(())
    }
}

/// Whether the text opens with a key under which a message declares tools.
fn opens_with_tools(text: &[u8]) -> bool {
    let is_key =
        |key: &&str| text.strip_prefix(key.as_bytes()).is_some_and(|rest| rest.trim_ascii_start().starts_with(b":"));
    [r#""tools""#, r#""tool""#, r#""toolAddition""#].iter().any(is_key)
}

/// Writes members as an object.
pub(super) fn join<'a>(members: impl Iterator<Item = &'a [u8]>, out: &mut Vec<u8>) {
    out.clear();
    out.push(b'{');
    for (index, member) in members.enumerate() {
        out.extend((index > 0).then_some(b','));
        out.extend_from_slice(member);
    }
    out.push(b'}');
}
