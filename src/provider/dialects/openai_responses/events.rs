//! Recognises and reads its events. A stream says everything several times, and each thing must count once.

use std::collections::BTreeMap;

use crate::provider::delta::{Channel, Delta};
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

#[derive(Debug, Clone, Copy, Default)]
struct Item {
    is_commentary: bool,
    is_named: bool,
    carrier: Option<Carrier>,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Responses {
    /// An item's place here is also its index as a call.
    items: Vec<Item>,
    by_output_index: BTreeMap<u64, usize>,
    /// By `id`, for streams without indices, and by `call_id`.
    by_id: BTreeMap<Vec<u8>, usize>,
    calls: usize,
    has_text: bool,
}

impl Decode for Responses {
    fn read(&mut self, event: Node<'_>, _: Context<'_>, out: &mut Emitter<'_>) {
        let [kind, delta, item] = event.pick(["type", "delta", "item"]);
        match kind.bytes().strip_prefix(b"response.").unwrap_or_default() {
            b"output_text.delta" => self.text(event, Carrier::Deltas, Channel::Content, delta, out),
            b"output_text.done" => self.text(event, Carrier::Parts, Channel::Content, event.get("text"), out),
            b"refusal.delta" => self.text(event, Carrier::Deltas, Channel::Refusal, delta, out),
            b"refusal.done" => self.text(event, Carrier::Parts, Channel::Refusal, event.get("refusal"), out),
            b"reasoning_summary_text.delta" | b"reasoning_text.delta" => _ = out.piece(Channel::Reasoning, delta),
            b"function_call_arguments.delta" => {
                let (known, place) = (self.items.len(), self.place_of_piece(event));
                self.carry(place, Carrier::Deltas, || out.arguments_piece(Some(place as u64), delta));
                if place == known {
                    out.reroute();
                }
            }
            b"function_call_arguments.done" => {
                let place = self.place_of_piece(event);
                self.carry(place, Carrier::Item, || out.arguments(Some(place as u64), event.get("arguments")));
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
            _ if event.get("object").is("response") => self.end(event, "", out),
            _ => {}
        }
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
            out.reasoning();
        }
        place
    }

    /// Announces a call once, at the first event that has its name.
    fn name_call(&mut self, place: usize, item: Node<'_>, out: &mut Emitter<'_>) {
        let [id, call_id, name] = item.pick(["id", "call_id", "name"]);
        if name.text().is_some() && !std::mem::replace(&mut self.items[place].is_named, true) {
            self.calls += 1;
            out.call(Some(place as u64), call_id.or(id), name);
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
        let channel = if self.items[place].is_commentary { Channel::Reasoning } else { channel };
        self.has_text |= self.carry(place, carrier, || out.piece(channel, text)) && channel != Channel::Reasoning;
    }

    fn whole_item(&mut self, place: usize, item: Node<'_>, out: &mut Emitter<'_>) {
        let [kind, content, arguments, phase] = item.pick(["type", "content", "arguments", "phase"]);
        if kind.is("function_call") {
            self.name_call(place, item, out);
            self.carry(place, Carrier::Item, || out.arguments(Some(place as u64), arguments));
        } else if kind.is("message") && !phase.is("commentary") && !item.is_open() {
            let read_part = |part: Node<'_>| {
                let [text, refusal] = part.pick(["text", "refusal"]);
                out.text(Channel::Content, text) | out.text(Channel::Refusal, refusal)
            };
            let read_parts = || content.items().map(read_part).filter(|&has_text| has_text).count() > 0;
            self.has_text |= self.carry(place, Carrier::Item, read_parts);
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
        let reason = details.get("reason").text().or_else(|| status.text());
        out.delta(Delta::Finish(reason.unwrap_or(status_of_event.into())));
        out.delta(Delta::End);
    }

    /// The whole output, of which a stream may have sent all, part or nothing already.
    fn read_output(&mut self, output: Node<'_>, out: &mut Emitter<'_>) {
        let (had_text, mut streamed_calls) = (self.has_text, self.calls);
        let known_ids = std::mem::take(&mut self.by_id);
        for item in output.items() {
            let [kind, id, call_id] = item.pick(["type", "id", "call_id"]);
            let place = match &*kind.bytes() {
                b"function_call" => {
                    let known = [call_id, id].into_iter().find_map(|id| known_ids.get(id.text()?.as_bytes()).copied());
                    // A call under an id that is new is still one of those streamed, until they are used up.
                    let was_streamed = streamed_calls > 0;
                    streamed_calls -= usize::from(was_streamed);
                    known.or_else(|| (!was_streamed).then(|| self.begin(None, item, out)))
                }
                _ if had_text => None,
                _ => Some(self.begin(None, item, out)),
            };
            if let Some(place) = place {
                self.whole_item(place, item, out);
            }
        }
    }
}
