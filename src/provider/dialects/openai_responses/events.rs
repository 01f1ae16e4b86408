//! Recognises and reads its events. A stream says everything several times, and each thing must count once.

use std::collections::BTreeMap;

use crate::provider::delta::{Channel, Delta, Signal};
use crate::provider::dialects::errors;
use crate::provider::dialects::shared::read_openai_usage;
use crate::provider::dialects::spec::{Context, Decode};
use crate::provider::emitter::Emitter;
use crate::provider::json::Node;

pub(super) fn recognises(event: Node<'_>, _: Context<'_>) -> bool {
    let [kind, object] = event.pick(["type", "object"]);
    kind.bytes().starts_with(b"response.") || object.is("response")
}

/// The kinds of event that carry an item's text. The first that brings any is the only one heeded.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Carrier {
    Deltas,
    Parts,
    Item,
}

#[derive(Debug, Clone, Default)]
struct Item {
    is_commentary: bool,
    /// A call's name, once it has come.
    name: Vec<u8>,
    is_done: bool,
    carrier: Option<Carrier>,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Responses {
    /// An item's place here is also its index as a call.
    items: Vec<Item>,
    by_output_index: BTreeMap<u64, usize>,
    /// By `id`, for streams without indices, and by `call_id`.
    by_id: BTreeMap<Vec<u8>, usize>,
    /// The places of the calls.
    calls: Vec<usize>,
    has_text: bool,
    has_reasoning: bool,
    has_refusal: bool,
}

impl Decode for Responses {
    fn read(&mut self, event: Node<'_>, _: Context<'_>, out: &mut Emitter<'_>) {
        let [kind, delta, item] = event.pick(["type", "delta", "item"]);
        match kind.bytes().strip_prefix(b"response.").unwrap_or_default() {
            b"created" => begin_message(event.get("response"), out),
            b"output_text.delta" => self.text(event, Carrier::Deltas, Channel::Content, delta, out),
            b"output_text.done" => self.text(event, Carrier::Parts, Channel::Content, event.get("text"), out),
            b"refusal.delta" => self.text(event, Carrier::Deltas, Channel::Refusal, delta, out),
            b"refusal.done" => self.text(event, Carrier::Parts, Channel::Refusal, event.get("refusal"), out),
            b"reasoning_summary_text.delta" | b"reasoning_text.delta" => {
                self.has_reasoning |= out.piece(Channel::Reasoning, delta);
            }
            b"function_call_arguments.delta" => {
                let (known, place) = (self.items.len(), self.place_of_piece(event));
                self.carry(place, Carrier::Deltas, || out.arguments_piece(Some(place as u64), delta));
                if place == known {
                    out.reroute();
                }
            }
            b"function_call_arguments.done" => {
                let place = self.place_of_piece(event);
                self.whole_arguments(place, event.get("arguments"), out);
            }
            b"output_item.added" => _ = self.begin(event.get("output_index").count(), item, out),
            b"output_item.done" => {
                let index = event.get("output_index").count();
                let place = self.place_of_item(index, item).unwrap_or_else(|| self.begin(index, item, out));
                self.whole_item(place, item, out);
            }
            b"completed" | b"done" => self.end(event.get("response"), "completed", out),
            b"incomplete" => self.end(event.get("response"), "incomplete", out),
            b"failed" => self.end(event.get("response"), "failed", out),
            _ if event.get("object").is("response") => {
                begin_message(event, out);
                self.end(event, "", out);
            }
            [_, ..] => out.skip(),
            [] => {}
        }
    }

    fn skips(&self, name: &[u8]) -> bool {
        let kind = name.strip_prefix(b"response.").unwrap_or_default();
        matches!(kind, b"in_progress" | b"content_part.added" | b"content_part.done")
    }
}

impl Responses {
    fn add(&mut self, index: Option<u64>, item: Item) -> usize {
        let place = self.items.len();
        self.items.push(item);
        self.by_output_index.extend(index.map(|index| (index, place)));
        place
    }

    fn begin(&mut self, index: Option<u64>, item: Node<'_>, out: &mut Emitter<'_>) -> usize {
        let [kind, id, call_id, phase] = item.pick(["type", "id", "call_id", "phase"]);
        let place = self.add(index, Item { is_commentary: phase.is("commentary"), ..Item::default() });
        let ids = [index.is_none().then_some(id), Some(call_id)].into_iter().flatten().filter(|id| id.is_string());
        self.by_id.extend(ids.map(|id| (id.bytes().into_owned(), place)));
        if kind.is("function_call") {
            self.name_call(place, item, out);
        } else if kind.is("reasoning") {
            out.delta(Delta::Reasoning("".into()));
        } else if !kind.is("message") {
            out.signal(Signal::OtherOutput);
        }
        place
    }

    /// Announces a call once, at the first event that has its name.
    fn name_call(&mut self, place: usize, item: Node<'_>, out: &mut Emitter<'_>) {
        let [id, call_id, name] = item.pick(["id", "call_id", "name"]);
        let (known, given) = (&mut self.items[place].name, name.bytes());
        if !known.is_empty() && !given.is_empty() && *known != *given {
            out.signal(Signal::Incomplete(Some(Channel::Arguments(Some(place as u64))), "a call changes its name"));
        } else if known.is_empty() && !given.is_empty() {
            *known = given.into_owned();
            self.calls.push(place);
            out.call(Some(place as u64), call_id.or(id), name);
            out.namespace(item.get("namespace"));
        }
    }

    fn place_by_id(&self, id: Node<'_>) -> Option<usize> {
        self.by_id.get(&*id.bytes()).copied().filter(|_| id.text().is_some())
    }

    /// The index comes first, since Copilot changes the id with every event. llama.cpp has only the id.
    fn place_of_piece(&mut self, event: Node<'_>) -> usize {
        let [index, id] = event.pick(["output_index", "item_id"]);
        let known = match index.count() {
            Some(index) => self.by_output_index.get(&index).copied().or_else(|| self.place_by_id(id)),
            None => self.place_by_id(id).or(self.items.len().checked_sub(1)),
        };
        known.unwrap_or_else(|| {
            self.by_id.insert(id.bytes().into_owned(), self.items.len());
            self.add(index.count(), Item::default())
        })
    }

    fn place_of_item(&self, index: Option<u64>, item: Node<'_>) -> Option<usize> {
        let [id, call_id] = item.pick(["id", "call_id"]);
        let by_index = index.and_then(|index| self.by_output_index.get(&index).copied());
        // With neither index nor id to go by, a message is taken for the one whose text has come.
        let latest = self.items.len().checked_sub(1).filter(|_| index.is_none() && self.has_text && !call_id.exists());
        by_index.or_else(|| self.place_by_id(call_id)).or_else(|| self.place_by_id(id)).or(latest)
    }

    /// Runs `emit`, unless the item's text has come some other way. It tells whether there was text.
    fn carry(&mut self, place: usize, carrier: Carrier, emit: impl FnOnce() -> bool) -> bool {
        let item = &mut self.items[place];
        let is_heeded = item.carrier.is_none_or(|first| first == carrier && carrier != Carrier::Item) && emit();
        if is_heeded {
            item.carrier = Some(carrier);
        }
        is_heeded
    }

    fn text(&mut self, event: Node<'_>, carrier: Carrier, channel: Channel, text: Node<'_>, out: &mut Emitter<'_>) {
        let place = self.place_of_piece(event);
        let channel = if self.items[place].is_commentary { Channel::Commentary } else { channel };
        if self.carry(place, carrier, || out.piece(channel, text)) {
            self.has_text |= channel != Channel::Commentary;
            self.has_refusal |= channel == Channel::Refusal;
        } else if carrier == Carrier::Parts {
            out.repeated(channel, [text]);
        }
    }

    fn whole_arguments(&mut self, place: usize, arguments: Node<'_>, out: &mut Emitter<'_>) {
        if !self.carry(place, Carrier::Item, || out.arguments(Some(place as u64), arguments)) {
            out.repeated(Channel::Arguments(Some(place as u64)), [arguments]);
        }
    }

    fn whole_item(&mut self, place: usize, item: Node<'_>, out: &mut Emitter<'_>) {
        let [kind, content, arguments, phase] = item.pick(["type", "content", "arguments", "phase"]);
        let mut part = None;
        match &*kind.bytes() {
            b"function_call" => {
                self.name_call(place, item, out);
                self.whole_arguments(place, arguments, out);
                part = Some(Channel::Arguments(Some(place as u64)));
            }
            b"message" if !item.is_open() => {
                let channel = if phase.is("commentary") { Channel::Commentary } else { Channel::Content };
                let read_part = |part: Node<'_>| {
                    let [text, refusal] = part.pick(["text", "refusal"]);
                    out.text(channel, text) | out.text(Channel::Refusal, refusal)
                };
                let read_parts = || content.items().map(read_part).filter(|&has_text| has_text).count() > 0;
                if self.carry(place, Carrier::Item, read_parts) {
                    self.has_text |= channel == Channel::Content;
                } else if channel == Channel::Commentary && self.items[place].carrier.is_some() {
                    if !self.items[place].is_commentary {
                        out.signal(Signal::Unreadable("text that came as the answer is called commentary at its end"));
                    }
                } else if !self.items[place].is_commentary {
                    out.repeated(channel, texts(item));
                }
            }
            b"reasoning" if !self.has_reasoning && !self.items[place].is_done => {
                let parts = if content.has_children() { content } else { item.get("summary") };
                parts.items().for_each(|part| _ = out.text(Channel::Reasoning, part.get("text")));
            }
            _ => {}
        }
        read_status(item, part, out);
        let is_sent_back = matches!(&*kind.bytes(), b"function_call" | b"message" | b"reasoning");
        if !std::mem::replace(&mut self.items[place].is_done, true) && is_sent_back {
            out.keep(item);
        }
    }

    fn end(&mut self, response: Node<'_>, status_of_event: &str, out: &mut Emitter<'_>) {
        let [output, status, details, usage, error] =
            response.pick(["output", "status", "incomplete_details", "usage", "error"]);
        self.read_output(output, out);
        read_openai_usage(usage, ["input_tokens", "output_tokens", "output_tokens_details"], out);
        if errors::holds_error(error) {
            out.delta(Delta::Error(errors::message(response).into()));
        }
        let spelled = (status.exists() && !status.is_string()).then(|| String::from_utf8_lossy(status.spelling()));
        let status = status.text().or(spelled).unwrap_or(status_of_event.into());
        // The event and the response each give a status, and the reason overrules neither.
        for status in [&status, status_of_event].into_iter().filter(|status| !matches!(*status, "" | "completed")) {
            out.signal(Signal::Incomplete(None, &format!("its status is `{status}`")));
        }
        out.delta(Delta::Finish(details.get("reason").text().unwrap_or(status)));
        out.close();
    }

    /// The whole output, of which a stream may have sent all, part or nothing already.
    fn read_output(&mut self, output: Node<'_>, out: &mut Emitter<'_>) {
        let (had_text, had_items) = (self.has_text, !self.items.is_empty());
        let (known_ids, mut streamed_calls) = (std::mem::take(&mut self.by_id), 0..self.calls.len());
        let is_call = |item: &Node<'_>| item.get("type").is("function_call");
        let are_all_streamed = self.calls.len() > 1 && output.items().filter(is_call).count() == self.calls.len();
        for item in output.items() {
            let [kind, id, call_id, phase] = item.pick(["type", "id", "call_id", "phase"]);
            let place = match &*kind.bytes() {
                b"function_call" => {
                    let known = [call_id, id].into_iter().find_map(|id| known_ids.get(id.text()?.as_bytes()).copied());
                    // A call under an id that is new is still one of those streamed, until they are used up.
                    let streamed = streamed_calls.next().map(|number| self.calls[number]);
                    // Where as many came as are listed, their order tells more than an id that two may share.
                    streamed
                        .filter(|_| are_all_streamed)
                        .or(known)
                        .or(streamed)
                        .unwrap_or_else(|| self.begin(None, item, out))
                }
                kind if had_text || had_items && (kind != b"message" || phase.is("commentary")) => {
                    read_status(item, None, out);
                    let refusals = item.get("content").items().map(|part| part.get("refusal"));
                    refusals.filter(|_| !self.has_refusal).for_each(|refusal| _ = out.text(Channel::Refusal, refusal));
                    continue;
                }
                _ => self.begin(None, item, out),
            };
            self.whole_item(place, item, out);
        }
        if had_text {
            if output.items().last().is_some_and(|last| !last.get("type").is("message")) {
                out.signal(Signal::OtherOutput);
            }
            out.repeated(Channel::Content, output.items().flat_map(texts));
        }
    }
}

fn begin_message(response: Node<'_>, out: &mut Emitter<'_>) {
    let [id, model] = response.pick(["id", "model"]);
    out.begin_message(id, model);
}

/// The strings of an item that are the answer.
fn texts(item: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let [kind, content, phase] = item.pick(["type", "content", "phase"]);
    let is_answer = kind.is("message") && !phase.is("commentary");
    content.items().filter(move |_| is_answer).map(|part| part.get("text"))
}

/// A tool that the server runs has states of its own, and the model goes on after one that failed.
fn read_status(item: Node<'_>, part: Option<Channel>, out: &mut Emitter<'_>) {
    let [kind, status] = item.pick(["type", "status"]);
    let is_models = matches!(&*kind.bytes(), b"function_call" | b"message" | b"custom_tool_call");
    if let Some(status) = status.text().filter(|status| status == "incomplete" || is_models && status != "completed") {
        out.signal(Signal::Incomplete(part, &format!("an item has the status `{status}`")));
    }
}
