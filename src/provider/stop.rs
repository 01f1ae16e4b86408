//! The kinds of finish reason. Each dialect lists its words for them.

/// Of two that are given for one reply, the greater counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Stop {
    Normal,
    /// A stop sequence, which is a normal finish too.
    Sequence,
    Fault,
    Other,
    /// The token limit.
    Length,
    /// The end of the context window.
    ContextFull,
    Filter,
    Refusal,
}
