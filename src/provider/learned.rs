//! Learned frames: an event that equals the one before, but for its text and some padding, needs no parse.
//!
//! A frame is the bytes of a fully parsed event with holes in them. One hole is the text. The others are values that
//! the dialect never read, so they cannot change what the event means. Anything else that differs is a mismatch, and
//! the event goes to the full parse, which replaces the frame.

use std::ops::Range;

use super::delta::Channel;
use super::emitter::Piece;
use super::json::{Json, Shape, Token};
use super::pattern::{Hole, Pattern};

/// Members known to change with every event. Others are found by comparing two events.
const PADDING: [&str; 4] = ["obfuscation", "sequence_number", "p", "created_at"];
const MAX_BYTES: usize = 8 << 10;
const MAX_TOKENS: usize = u128::BITS as usize;

/// So many calls may take turns, and each keep its frame.
const MAX_CALLS: usize = 8;

#[derive(Debug, Clone, Default)]
pub(super) struct Frames {
    last: Frame,
    /// Those of other calls, as long as nothing but pieces of calls has come since.
    others: Vec<Frame>,
}

#[derive(Debug, Clone, Default)]
struct Frame {
    /// Where the text goes; `None` while there is no frame.
    channel: Option<Channel>,
    pattern: Pattern,
    bytes: Vec<u8>,
    /// Where each token stands in `bytes`.
    spans: Vec<Range<usize>>,
    /// A bit for each token that has been seen to change.
    varying: u128,
}

impl Frames {
    /// The frame that was learned or used last.
    #[inline(always)]
    pub(super) fn last(&self) -> Option<(Channel, &Pattern)> {
        Some((self.last.channel?, &self.last.pattern))
    }

    /// Makes another frame the last, if `fits` accepts one.
    pub(super) fn switch(&mut self, mut fits: impl FnMut(Channel, &Pattern) -> bool) -> bool {
        let other =
            self.others.iter_mut().find(|other| other.channel.is_some_and(|channel| fits(channel, &other.pattern)));
        other.map(|other| std::mem::swap(other, &mut self.last)).is_some()
    }

    pub(super) fn forget(&mut self) {
        self.last.channel = None;
        self.others.clear();
    }

    /// Learns from `event`, which holds `json` from `json_start` on and gave nothing but `piece`.
    pub(super) fn learn(&mut self, event: &[u8], json_start: usize, json: &Json<'_>, piece: Piece) {
        if event.len() > MAX_BYTES || json.tokens.len() > MAX_TOKENS || json.tokens[piece.position].was_read.get() {
            return self.forget();
        }
        match (self.last.channel, piece.channel) {
            (Some(Channel::Arguments(last)), Channel::Arguments(next)) if piece.keeps_routes => {
                self.others.retain(|other| other.channel != Some(piece.channel));
                if last != next && self.others.len() + 1 < MAX_CALLS {
                    self.others.push(self.last.clone());
                }
            }
            _ => self.others.clear(),
        }
        self.last.learn(event, json_start, json, piece);
    }
}

impl Frame {
    fn learn(&mut self, event: &[u8], json_start: usize, json: &Json<'_>, piece: Piece) {
        self.compare(json);
        let in_event = |token: &Token| token.span().start + json_start..token.span().end + json_start;
        event.clone_into(&mut self.bytes);
        self.spans.clear();
        self.spans.extend(json.tokens.iter().map(in_event));
        self.pattern.clear();

        let mut rest = 0;
        let mut up_to = |span: Range<usize>| &event[std::mem::replace(&mut rest, span.end)..span.start];
        let mut holes = self.varying | 1 << piece.position;
        while holes != 0 {
            let position = holes.trailing_zeros() as usize;
            holes &= holes - 1;
            if position == piece.position {
                self.pattern.push(up_to(self.spans[position].clone()), None);
                self.pattern.push_text();
            } else if let Some(hole) = unread_hole(json, position) {
                self.pattern.push(up_to(self.spans[position].clone()), Some(hole));
            }
        }
        let last_brace = self.spans[0].end - 1;
        let spaces = event[..last_brace].iter().rev().take_while(|&&byte| byte == b' ').count();
        if spaces > 0 {
            self.pattern.push(up_to(last_brace - spaces..last_brace), Some(Hole::Spaces));
        }
        self.pattern.push(&event[rest..], None);
        self.channel = Some(piece.channel);
    }

    /// Finds the tokens that vary, given the event last learned from.
    fn compare(&mut self, json: &Json<'_>) {
        if self.spans.len() != json.tokens.len() {
            let padding = json.root().pick(PADDING).into_iter().filter(|member| member.exists());
            self.varying = padding.fold(0, |varying, member| varying | 1 << member.position());
            return;
        }
        for (position, (old, new)) in self.spans.iter().zip(json.tokens).enumerate() {
            let is_candidate = matches!(new.shape, Shape::String | Shape::Number) && !new.was_read.get();
            if is_candidate && self.bytes[old.clone()] != json.text[new.span()] {
                self.varying |= 1 << position;
            }
        }
    }
}

/// The hole that a token can become: none if it was read, as every key is whose object was looked into.
fn unread_hole(json: &Json<'_>, position: usize) -> Option<Hole> {
    let token = json.tokens.get(position).filter(|token| !token.was_read.get())?;
    match token.shape {
        Shape::String => Some(Hole::String),
        Shape::Number => Some(Hole::Digits),
        _ => None,
    }
}
