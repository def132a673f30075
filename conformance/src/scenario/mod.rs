//! Small coroutine programs, as data. `docs/scenarios.md` is the manual of the format.

mod block;
mod file;
mod json;
pub mod limits;
mod name;
mod operand;
mod statement;
mod validate;

pub use block::Block;
pub use file::{Invalid, Layout, LoadError, load, parse};
pub use name::Name;
pub use operand::*;
pub use statement::Statement;
pub use validate::Violation;

use crate::Trace;
use json::is_default;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::num::NonZeroU64;

/// A coroutine program, and optionally the trace that it must produce.
///
/// It displays as one line of JSON.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a scenario: an object with `name`, `layer` and `main`")]
pub struct Scenario {
    /// Unique in its file.
    pub name: String,
    /// Which statements it may use.
    pub layer: Layer,
    /// The scopes that exist from the start, besides `global`.
    #[serde(
        default,
        skip_serializing_if = "BTreeMap::is_empty",
        deserialize_with = "json::scopes"
    )]
    pub scopes: BTreeMap<Name, Scope>,
    /// The channels, which exist from the start.
    #[serde(
        default,
        skip_serializing_if = "BTreeMap::is_empty",
        deserialize_with = "json::declarations"
    )]
    pub channels: BTreeMap<Name, Capacity>,
    /// The program.
    pub main: Block,
    /// The trace that it must produce.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expect: Option<Trace>,
}

impl Scenario {
    /// A scenario that declares and does nothing.
    pub(crate) fn new(name: String, layer: Layer) -> Scenario {
        Scenario {
            name,
            layer,
            scopes: BTreeMap::new(),
            channels: BTreeMap::new(),
            main: Block::default(),
            expect: None,
        }
    }

    /// How many statements it has, nested ones included.
    pub fn size(&self) -> usize {
        let mut size = 0;
        self.main.walk(&mut |_| size += 1);
        size
    }
}

impl Display for Scenario {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&serde_json::to_string(self).map_err(|_| fmt::Error)?)
    }
}

/// The part of Kotlin that a scenario exercises.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Layer {
    /// `kotlin.coroutines`: continuations, contexts and interceptors.
    Core,
    /// kotlinx.coroutines: jobs, dispatchers, timers and channels.
    Structured,
}

impl Display for Layer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// A declared scope: `CoroutineScope(Job() + ...)`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Scope {
    /// Whether its job is a `SupervisorJob()`.
    #[serde(skip_serializing_if = "is_default")]
    pub supervisor: bool,
    /// Its dispatcher; `a` if there is none.
    #[serde(skip_serializing_if = "is_default")]
    pub on: Option<Dispatcher>,
    /// Its `CoroutineName`.
    #[serde(skip_serializing_if = "is_default")]
    pub name: Option<Name>,
    /// The label of its `CoroutineExceptionHandler`.
    #[serde(skip_serializing_if = "is_default")]
    pub handler: Option<Name>,
}

/// How many values a channel holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Capacity {
    /// None: a sender waits for a receiver.
    Rendezvous,
    /// At most so many.
    Buffered(NonZeroU64),
    /// Any number.
    Unlimited,
}
