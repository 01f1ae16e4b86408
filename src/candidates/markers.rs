//! The markers that models put around their reasoning.

/// A kind of reasoning block. Only a marker of its own kind ends one, since reasoning may mention the others.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Block {
    Think,
    Thought,
    Reasoning,
    Mistral,
    Harmony,
    Gemma,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Marker {
    Opens(Block),
    /// If nothing opened it, the prompt did, and all before it was reasoning.
    Closes(Block),
    /// The end of a Harmony message, in any channel.
    MessageEnd,
    /// Harmony's channel for the answer.
    Final,
    /// It is neither prose nor reasoning, and changes nothing.
    Markup,
}

const MARKERS: [(&str, Marker); 24] = [
    ("<think>", Marker::Opens(Block::Think)),
    ("</think>", Marker::Closes(Block::Think)),
    ("<thinking>", Marker::Opens(Block::Think)),
    ("</thinking>", Marker::Closes(Block::Think)),
    ("<think ", Marker::Opens(Block::Think)),
    ("<thinking ", Marker::Opens(Block::Think)),
    ("<thought>", Marker::Opens(Block::Thought)),
    ("</thought>", Marker::Closes(Block::Thought)),
    ("<reasoning>", Marker::Opens(Block::Reasoning)),
    ("</reasoning>", Marker::Closes(Block::Reasoning)),
    ("[THINK]", Marker::Opens(Block::Mistral)),
    ("[/THINK]", Marker::Closes(Block::Mistral)),
    ("<|channel>thought", Marker::Opens(Block::Gemma)),
    ("<channel|>", Marker::Closes(Block::Gemma)),
    ("<|channel|>analysis", Marker::Opens(Block::Harmony)),
    ("<|channel|>commentary", Marker::Opens(Block::Harmony)),
    ("<|channel|>final", Marker::Final),
    ("<|end|>", Marker::MessageEnd),
    ("<|call|>", Marker::MessageEnd),
    ("<|return|>", Marker::MessageEnd),
    ("<|start|>assistant", Marker::Markup),
    ("<|constrain|>json", Marker::Markup),
    ("<|message|>", Marker::Markup),
    ("\u{feff}", Marker::Markup),
];

/// Text that is held back because a marker begins with it.
#[derive(Debug, Clone, Copy)]
pub(super) struct Held {
    bytes: [u8; 23],
    length: u8,
}

pub(super) enum Match {
    Partial,
    Whole(Marker),
    None,
}

impl Held {
    pub(super) const EMPTY: Self = Self { bytes: [0; _], length: 0 };

    pub(super) fn bytes(&self) -> &[u8] {
        &self.bytes[..usize::from(self.length)]
    }

    /// Takes the byte, unless no marker goes on with it.
    pub(super) fn push(&mut self, byte: u8) -> Match {
        let length = usize::from(self.length);
        self.bytes[length] = byte;
        let text = &self.bytes[..=length];
        // Tags come in any case, but `[t` may begin `[true]`.
        let fits = |start: &[u8]| start.eq_ignore_ascii_case(text) && (text[0] == b'<' || start == text);
        let Some((spelling, marker)) = MARKERS.iter().find(|it| it.0.as_bytes().get(..=length).is_some_and(fits))
        else {
            return Match::None;
        };
        self.length += 1;
        if spelling.len() == length + 1 { Match::Whole(*marker) } else { Match::Partial }
    }
}
