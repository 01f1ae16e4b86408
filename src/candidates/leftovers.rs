//! Watches the prose around the answer for members or items that belong to it, and were left out by a bracket that
//! came too soon or never came.

use std::mem::replace;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Finding {
    /// A closing bracket too many, which loses nothing.
    SpareCloser,
    ClosedTooSoon,
    /// The rest of the answer's line has a quote too many. If the answer ends in a string, that has ended too soon.
    OddQuote,
}

/// What the prose has just read of JSON's syntax, apart from white space.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(super) enum Lead {
    #[default]
    Nothing,
    Quote,
    Closer,
    /// A quote or a closing bracket, and a comma.
    Item,
    /// A quote and a colon.
    Key,
    /// The same, and not for the first time.
    AnotherKey,
}

/// How much has been read of a member or item directly after the answer, or after a string on its line.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Next {
    Nothing,
    Comma,
    BareKey,
    Key,
    AfterKey,
}

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Leftovers {
    /// Brackets that the prose has opened since the answer, or since the start if there is none.
    open: u32,
    lead: Lead,
    has_key: bool,
    after: Option<AfterAnswer>,
}

#[derive(Debug, Clone, Copy)]
struct AfterAnswer {
    closer: u8,
    /// What stood directly before the answer.
    lead: Lead,
    /// Brackets that the prose had opened before the answer.
    open_before: u32,
    /// Whether there has been more than white space, commas and closing brackets.
    has_text: bool,
    has_member: bool,
    opens_with_comma: bool,
    is_same_line: bool,
    has_odd_quote: bool,
    has_fence: bool,
    next: Next,
    /// The last two bytes, and the last one on this line that is not white space.
    recent: [u8; 2],
    last_visible: u8,
}

impl Leftovers {
    /// Whether prose without brackets or quotes would change nothing.
    #[inline(always)]
    pub(super) fn is_idle(&self) -> bool {
        self.after.is_none() && self.lead == Lead::Nothing
    }

    /// Whether nothing but white space and commas has come since the answer.
    pub(super) fn is_at_answer(&self) -> bool {
        self.after.is_some_and(|after| !after.has_text && !after.has_fence)
    }

    /// A candidate begins. Returns what stands directly before it.
    #[inline]
    pub(super) fn begin_candidate(&mut self, first_byte: u8) -> Lead {
        if let Some(after) = &mut self.after {
            (after.has_text, after.next) = (true, Next::Nothing);
            (after.recent, after.last_visible) = ([b'}'; 2], b'}');
        }
        replace(&mut self.lead, if first_byte == b'"' { Lead::Quote } else { Lead::Closer })
    }

    /// What was taken for a value is prose, and has left so many brackets open.
    pub(super) fn leave_open(&mut self, brackets: usize) {
        (self.open, self.lead) = (self.open + brackets as u32, Lead::Nothing);
    }

    /// The answer has ended with `closer`.
    #[inline]
    pub(super) fn follow_answer(&mut self, closer: u8, lead: Lead) {
        let open_before = replace(&mut self.open, 0) + self.after.map_or(0, |after| after.open_before);
        self.after = Some(AfterAnswer {
            closer,
            lead,
            open_before,
            has_text: false,
            has_member: false,
            opens_with_comma: false,
            is_same_line: true,
            has_odd_quote: false,
            has_fence: false,
            next: Next::Nothing,
            recent: [closer; 2],
            last_visible: closer,
        });
    }

    /// Takes the marks of a fence, after which a lone bracket is most likely code.
    pub(super) fn pass_marks(&mut self, is_fence: bool) {
        self.lead = Lead::Nothing;
        if let Some(after) = &mut self.after {
            (after.has_fence, after.recent) = (after.has_fence || is_fence, [b'`'; 2]);
        }
    }

    /// Takes a piece of prose, and returns the first thing that it shows, with the offset of the byte that does.
    pub(super) fn push(&mut self, piece: &[u8]) -> Option<(usize, Finding)> {
        if self.after.is_none() && matches!(piece, [_, .., last] if !b"',".contains(last)) {
            // Before the answer, only what directly precedes it matters.
            self.lead = Lead::Nothing;
            return None;
        }
        piece.iter().enumerate().find_map(|(at, &byte)| Some((at, self.take_byte(byte)?)))
    }

    /// What the end of the text shows.
    #[inline]
    pub(super) fn end(&self) -> Option<Finding> {
        self.after.as_ref()?.end_line()
    }

    fn take_byte(&mut self, byte: u8) -> Option<Finding> {
        self.lead = match (byte, self.lead) {
            (b'"' | b'\'', _) => Lead::Quote,
            (b'}' | b']', _) => Lead::Closer,
            (b',', Lead::Quote | Lead::Closer) => Lead::Item,
            (b':', Lead::Quote) if replace(&mut self.has_key, true) => Lead::AnotherKey,
            (b':', Lead::Quote) => Lead::Key,
            (_, lead) if byte.is_ascii_whitespace() => lead,
            _ => Lead::Nothing,
        };
        let is_closer = matches!(byte, b'}' | b']');
        let is_unmatched = is_closer && self.open == 0;
        self.open -= u32::from(is_closer && !is_unmatched);
        let after = self.after.as_mut()?;
        let finding = if is_unmatched { after.judge_closer(byte) } else { after.judge_next(byte) };
        after.has_member |= byte == b':' && (matches!(self.lead, Lead::Key | Lead::AnotherKey) || after.is_same_line);
        after.opens_with_comma |= byte == b',' && !after.has_text;
        after.has_text |= !(is_closer || byte == b',' || byte.is_ascii_whitespace());
        after.has_odd_quote ^= byte == b'"';
        after.is_same_line &= byte != b'\n';
        after.recent = [after.recent[1], byte];
        if byte == b'\n' || !byte.is_ascii_whitespace() {
            after.last_visible = byte;
        }
        finding
    }
}

impl AfterAnswer {
    /// A next member or item shows the fault even if no closing bracket comes.
    fn judge_next(&mut self, byte: u8) -> Option<Finding> {
        let (is_first, is_object) = (!self.has_text && !self.has_fence, self.closer == b'}');
        let is_bare = byte.is_ascii_alphanumeric() || byte == b'_';
        self.next = match (self.next, byte) {
            (Next::AfterKey | Next::BareKey, b':') => return Some(Finding::ClosedTooSoon),
            (Next::Comma, b'"' | b'0'..=b'9') if is_first && !is_object => return Some(Finding::ClosedTooSoon),
            (_, b')') if is_first && self.lead == Lead::Item => return Some(Finding::ClosedTooSoon),
            (Next::Key, b'"') => Next::AfterKey,
            (Next::Key, _) if byte != b'\n' => Next::Key,
            (Next::Comma, b'"') => Next::Key,
            (_, b'"') if is_first && is_object => Next::Key,
            (Next::Comma, _) if is_bare && is_first && is_object => Next::BareKey,
            (Next::BareKey, _) if is_bare => Next::BareKey,
            (Next::Comma, b' ' | b'\t' | b'\r' | b'\n') | (Next::AfterKey, b' ') => self.next,
            (_, b',') if is_first || (self.is_same_line && self.last_visible == b'"') => Next::Comma,
            _ => Next::Nothing,
        };
        if byte == b'\n' { self.end_line() } else { None }
    }

    fn end_line(&self) -> Option<Finding> {
        // The answer itself may stand in quotes.
        (self.is_same_line && self.has_odd_quote && self.lead != Lead::Quote).then_some(Finding::OddQuote)
    }

    fn judge_closer(&mut self, closer: u8) -> Option<Finding> {
        let is_own = closer == self.closer;
        let was_inside = matches!(self.lead, Lead::Item | Lead::Key | Lead::AnotherKey);
        let has_more = (self.opens_with_comma && (is_own || self.open_before > 0)) || (self.has_member && is_own);
        if (self.has_text && has_more) || (!self.has_text && was_inside) {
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
