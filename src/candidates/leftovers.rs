//! Watches the prose around the answer for members or items that belong to it, and were left out by a bracket that
//! came too soon.

use std::mem::replace;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Finding {
    /// A closing bracket too many, which loses nothing.
    SpareCloser,
    ClosedTooSoon,
}

/// How much of `"key":` has just been read.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
enum Member {
    #[default]
    Nothing,
    Quote,
    Colon,
}

/// How much has been read of `, "key":` directly after the answer, or after a string on its line.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum NextMember {
    Nothing,
    Comma,
    Key,
    AfterKey,
}

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Leftovers {
    /// Brackets that the prose has opened since the answer, or since the start if there is none.
    open: usize,
    member: Member,
    after: Option<AfterAnswer>,
}

#[derive(Debug, Clone, Copy)]
struct AfterAnswer {
    closer: u8,
    /// Brackets that the prose had opened before the answer.
    open_before: usize,
    /// Whether there has been more than white space, commas and closing brackets.
    has_text: bool,
    /// Whether there has been the key of a member, or one came directly before the answer.
    has_member: bool,
    opens_with_comma: bool,
    is_same_line: bool,
    has_fence: bool,
    next_member: NextMember,
    /// The last two bytes, and the last one on this line that is not white space.
    recent: [u8; 2],
    last_visible: u8,
}

impl Leftovers {
    /// Whether prose without brackets or quotes would change nothing.
    #[inline(always)]
    pub(super) fn is_idle(&self) -> bool {
        self.after.is_none() && self.member == Member::Nothing
    }

    /// A candidate begins. Returns whether a key stands directly before it.
    pub(super) fn begin_candidate(&mut self) -> bool {
        if let Some(after) = &mut self.after {
            (after.has_text, after.next_member) = (true, NextMember::Nothing);
            (after.recent, after.last_visible) = ([b'}'; 2], b'}');
        }
        replace(&mut self.member, Member::Nothing) == Member::Colon
    }

    /// What was taken for a value is prose, and has left so many brackets open.
    pub(super) fn leave_open(&mut self, brackets: usize) {
        self.open += brackets;
    }

    /// The answer has ended with `closer`.
    #[inline]
    pub(super) fn follow_answer(&mut self, closer: u8, follows_key: bool) {
        let open_before = replace(&mut self.open, 0) + self.after.map_or(0, |after| after.open_before);
        self.after = Some(AfterAnswer {
            closer,
            open_before,
            has_text: follows_key,
            has_member: follows_key,
            opens_with_comma: false,
            is_same_line: true,
            has_fence: false,
            next_member: NextMember::Nothing,
            recent: [closer; 2],
            last_visible: closer,
        });
    }

    /// Takes the marks of a fence, after which a lone bracket is most likely code.
    pub(super) fn pass_marks(&mut self, is_fence: bool) {
        self.member = Member::Nothing;
        if let Some(after) = &mut self.after {
            (after.has_fence, after.recent) = (after.has_fence || is_fence, [b'`'; 2]);
        }
    }

    /// Takes a piece of prose. Only a colon or a closing bracket, which is a piece of its own, shows anything.
    pub(super) fn push(&mut self, piece: &[u8]) -> Option<Finding> {
        piece.iter().fold(None, |_, &byte| self.take_byte(byte))
    }

    fn take_byte(&mut self, byte: u8) -> Option<Finding> {
        self.member = match (byte, self.member) {
            (b'"' | b'\'', _) => Member::Quote,
            (b':', Member::Quote) => Member::Colon,
            (_, member) if byte.is_ascii_whitespace() => member,
            _ => Member::Nothing,
        };
        let is_closer = matches!(byte, b'}' | b']');
        let is_unmatched = is_closer && self.open == 0;
        self.open -= usize::from(is_closer && !is_unmatched);
        let after = self.after.as_mut()?;
        let finding = if is_unmatched { after.judge_closer(byte) } else { after.judge_member(byte) };
        after.has_member |= byte == b':' && (self.member == Member::Colon || after.is_same_line);
        after.opens_with_comma |= byte == b',' && !after.has_text;
        after.has_text |= !(is_closer || byte == b',' || byte.is_ascii_whitespace());
        after.is_same_line &= byte != b'\n';
        after.recent = [after.recent[1], byte];
        if byte == b'\n' || !byte.is_ascii_whitespace() {
            after.last_visible = byte;
        }
        finding
    }
}

impl AfterAnswer {
    /// A next member shows the fault even if the text is cut before its closing bracket.
    fn judge_member(&mut self, byte: u8) -> Option<Finding> {
        self.next_member = match (self.next_member, byte) {
            (NextMember::AfterKey, b':') => return Some(Finding::ClosedTooSoon),
            (NextMember::Key, b'"') => NextMember::AfterKey,
            (NextMember::Key, _) if byte != b'\n' => NextMember::Key,
            (NextMember::Comma, b'"') => NextMember::Key,
            (NextMember::Comma, b' ' | b'\t' | b'\r' | b'\n') | (NextMember::AfterKey, b' ') => self.next_member,
            (_, b',') if !self.has_text || (self.is_same_line && self.last_visible == b'"') => NextMember::Comma,
            _ => NextMember::Nothing,
        };
        None
    }

    fn judge_closer(&mut self, closer: u8) -> Option<Finding> {
        let is_own = closer == self.closer;
        if self.has_text && (self.opens_with_comma || self.has_member) && is_own {
            return Some(Finding::ClosedTooSoon);
        }
        if self.open_before > 0 {
            self.open_before -= 1;
            return None;
        }
        if !self.has_text {
            return Some(Finding::SpareCloser);
        }
        (self.opens_with_comma || (is_own && !self.has_fence && !self.is_mention())).then_some(Finding::ClosedTooSoon)
    }

    /// Whether the bracket that comes next is spoken of, as in `it lacks a }`, rather than the end of a member or item.
    fn is_mention(&self) -> bool {
        match self.recent {
            [b' ' | b'(', b'"' | b'\''] | [_, b'`' | b'(' | b':' | b';'] => true,
            [_, b' '] => !matches!(self.last_visible, b'\n' | b'"' | b'\'' | b'0'..=b'9' | b'}' | b']' | b','),
            _ => false,
        }
    }
}
