//! The kinds of finish reason. Each dialect lists its words for them.

/// Of two that are given for one reply, the greater tells why it stopped.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Stop {
    Normal,
    /// A stop sequence, which is a normal finish too.
    Sequence,
    /// Every word that no dialect lists.
    Fault,
    /// The token limit.
    Length,
    /// The end of the context window.
    ContextFull,
    /// The turn is not over, and goes on if it is sent back.
    Pause,
    /// The server found the model repeating itself.
    Loop,
    Filter,
    Refusal,
}

/// Whether a normal finish reason says that the reply has calls, as `tool_calls` and `requires_action` do.
pub(crate) fn announces_calls(reason: &str) -> bool {
    let reason = reason.as_bytes();
    ["tool_", "function_", "requires_action"]
        .iter()
        .any(|start| reason.get(..start.len()).is_some_and(|own| own.eq_ignore_ascii_case(start.as_bytes())))
}
