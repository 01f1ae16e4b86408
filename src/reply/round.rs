//! The ways to follow up, and the record of each request.

use std::fmt;

use serde::ser::{Serialize, SerializeStruct, Serializer};

use super::cause::{Cause, Outcome};

/// How a [`FollowUp`](crate::FollowUp) gets to a whole answer.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Way {
    /// The model goes on from the cut text, which is sent as a prefill or named by the server's token.
    Continue,
    /// The model is asked only for the members and items that are missing, and its answer is merged in.
    Rest,
    /// The model is told what is wrong with its answer, and writes it anew.
    Correct,
    /// Nothing can be kept, so the request is sent again with the cause of the cut mended.
    Again,
}

impl Way {
    /// Its name in a report, such as `continue`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Continue => "continue",
            Self::Rest => "rest",
            Self::Correct => "correct",
            Self::Again => "again",
        }
    }
}

/// One request and its reply, from [`Report::rounds`](crate::Report::rounds).
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Round {
    pub(super) way: Option<Way>,
    pub(super) outcome: Outcome,
    pub(super) cause: Option<Cause>,
    pub(super) output_tokens: Option<u64>,
}

impl Round {
    /// How it followed up the round before; `None` for the first.
    pub fn way(&self) -> Option<Way> {
        self.way
    }

    /// What the answer amounted to at its end.
    pub fn outcome(&self) -> Outcome {
        self.outcome
    }

    /// Why its reply stopped, unless it was complete or nothing stopped it.
    pub fn cause(&self) -> Option<Cause> {
        self.cause
    }

    /// The output tokens of its reply, as the provider counted them.
    pub fn output_tokens(&self) -> Option<u64> {
        self.output_tokens
    }
}

impl fmt::Display for Way {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl Serialize for Way {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

impl Serialize for Round {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut round = serializer.serialize_struct("Round", 4)?;
        round.serialize_field("way", &self.way)?;
        round.serialize_field("outcome", &self.outcome)?;
        round.serialize_field("cause", &self.cause)?;
        round.serialize_field("output_tokens", &self.output_tokens)?;
        round.end()
    }
}
