//! Learned frames: an event that equals the one before, but for its text and some padding, needs no parse.
//!
//! A frame is the bytes of a fully parsed event with holes in them. One hole is the text. The others are values that
//! the dialect never read, so they cannot change what the event means. Anything else that differs is a mismatch, and
//! the event goes to the full parse, which replaces the frame.

use std::ops::Range;

use super::Channel;
use super::emitter::Piece;
use super::json::{Json, Shape, Token, window};

/// Members known to change with every event. Others are found by comparing two events.
const PADDING: [&str; 4] = ["obfuscation", "sequence_number", "p", "created_at"];
const MAX_BYTES: usize = 8 << 10;
const MAX_TOKENS: usize = u128::BITS as usize;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Hole {
    Text,
    String,
    Digits,
    Spaces,
}

#[derive(Debug, Clone)]
struct Step {
    literal: Range<usize>,
    then: Hole,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Frame {
    /// Where the text goes; `None` while there is no frame.
    channel: Option<Channel>,
    bytes: Vec<u8>,
    steps: Vec<Step>,
    /// Where the literal after the last hole begins.
    tail: usize,
    /// Where each token stands in `bytes`.
    spans: Vec<Range<usize>>,
    /// A bit for each token that has been seen to change.
    varying: u128,
}

impl Frame {
    pub(super) fn channel(&self) -> Option<Channel> {
        self.channel
    }

    pub(super) fn forget(&mut self) {
        self.channel = None;
    }

    /// Learns from `event`, which holds `json` from `json_start` on and gave nothing but `piece`.
    pub(super) fn learn(&mut self, event: &[u8], json_start: usize, json: &Json<'_>, piece: Piece) {
        if event.len() > MAX_BYTES || json.tokens.len() > MAX_TOKENS || json.tokens[piece.position].was_read.get() {
            return;
        }
        self.compare(json);
        let in_event = |token: &Token| token.span().start + json_start..token.span().end + json_start;
        event.clone_into(&mut self.bytes);
        self.spans.clear();
        self.spans.extend(json.tokens.iter().map(in_event));
        self.steps.clear();
        self.tail = 0;

        let mut holes = self.varying | 1 << piece.position;
        while holes != 0 {
            let position = holes.trailing_zeros() as usize;
            holes &= holes - 1;
            let hole = if position == piece.position { Some(Hole::Text) } else { unread_hole(json, position) };
            if let Some(hole) = hole {
                self.cut_out(self.spans[position].clone(), hole);
            }
        }
        let last_brace = self.spans[0].end - 1;
        let spaces = event[..last_brace].iter().rev().take_while(|&&byte| byte == b' ').count();
        if spaces > 0 {
            self.cut_out(last_brace - spaces..last_brace, Hole::Spaces);
        }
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

    fn cut_out(&mut self, span: Range<usize>, hole: Hole) {
        self.steps.push(Step { literal: self.tail..span.start, then: hole });
        self.tail = span.end;
    }

    /// If `input` opens with an event that fits, gives where its text is spelled, and its length.
    #[inline(always)]
    pub(super) fn read(&self, input: &[u8]) -> Option<(Range<usize>, usize)> {
        let after = |at: usize, literal: &[u8]| input.get(at..)?.starts_with(literal).then_some(at + literal.len());
        let (mut at, mut text) = (0, 0..0);
        for step in &self.steps {
            let start = after(at, &self.bytes[step.literal.clone()])?;
            at = match step.then {
                Hole::Text => window::string_end(input, start).inspect(|&end| text = start..end)?,
                Hole::String => window::string_end(input, start)?,
                Hole::Digits => {
                    start + input[start..].iter().position(|byte| !byte.is_ascii_digit()).filter(|&n| n > 0)?
                }
                Hole::Spaces => window::spaces_end(input, start)?,
            };
        }
        // A dialect may look elsewhere when the text is empty.
        after(at, &self.bytes[self.tail..]).filter(|_| !text.is_empty()).map(|end| (text, end))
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
