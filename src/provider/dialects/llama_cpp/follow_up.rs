//! The next request after a reply that was cut or invalid.

use crate::provider::dialects::messages::Messages;

/// A request has only a prompt, which takes the texts of the messages. Its grammar would not go on from a prefill.
pub(super) static MESSAGES: Messages = Messages::PLAIN;
