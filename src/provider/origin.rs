//! What a body says of itself.

use std::collections::BTreeSet;

use super::server::Server;

#[derive(Debug, Clone, Default)]
pub(crate) struct Origin {
    pub(crate) id: Option<String>,
    pub(crate) model: Option<String>,
    /// The id of the Batch row that held the body.
    pub(crate) custom_id: Option<String>,
    pub(crate) server: Option<Server>,
    /// The other choices that stopped for length. Usage counts them all, and each is as long as the one that is read.
    pub(crate) other_cut_choices: BTreeSet<u64>,
}
