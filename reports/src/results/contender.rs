//! Who is measured.

use serde::{Deserialize, Serialize};

/// An implementation that runs workloads.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Contender {
    /// Its name on the command line.
    pub name: String,
    /// How it keeps a suspended computation.
    pub design: Design,
    /// Its part in the comparison.
    pub role: Role,
    /// The language that it is written in.
    #[serde(default)]
    pub language: String,
    /// The version of its crate or toolchain.
    #[serde(default)]
    pub version: String,
    /// What it is, in a phrase.
    #[serde(default)]
    pub description: String,
}

impl Contender {
    pub(crate) fn is_backend(&self) -> bool {
        self.role != Role::Peer
    }
}

/// How a contender keeps a suspended computation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Design {
    /// In state machines.
    Stackless,
    /// On a stack of its own. Operating-system threads count.
    Stackful,
    /// It has no coroutine: plain calls or callbacks.
    Baseline,
}

impl Design {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Stackless => "stackless",
            Self::Stackful => "stackful",
            Self::Baseline => "no coroutine",
        }
    }
}

/// A contender's part in the comparison.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// A backend that corobench's authors wrote and tuned.
    Ours,
    /// Someone else's backend behind the same `Continuation`. It competes in every verdict.
    Guest,
    /// Another library or language, shown for scale.
    Peer,
}
