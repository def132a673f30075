//! What is measured.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::names::Parameter;

/// A program that contenders run, at one setting of its parameters.
///
/// ```
/// use corobench_reports::{Group, Workload};
///
/// let workload = Workload::new("yield/2t", Group::Tasks)
///     .with_family("yield")
///     .with_swept_parameter("threads", 2)
///     .with_parameter("tasks", 100);
/// assert_eq!(workload.thread_count(), 2);
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Workload {
    /// Its unique name, such as `depth/16`.
    pub name: String,
    /// The part of the report that shows it.
    pub group: Group,
    /// What one operation is, in a sentence.
    #[serde(default)]
    pub operation: String,
    /// Its input, such as `100000 leaves`. Figures of different sizes are never compared.
    #[serde(default)]
    pub size: String,
    /// The program without its parameters, such as `depth`, `yield` or `shape`.
    #[serde(default)]
    pub family: String,
    /// The value of each parameter. The names of [`Parameter`] get its axis titles and wording.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub parameters: BTreeMap<String, u64>,
    /// The keys of `parameters` that vary across its chart: one for a curve, two for a grid.
    /// Workloads with the same `family` and `swept` share a chart.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub swept: Vec<String>,
    /// Whether it is measured on the first iteration of a process, with empty pools.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub cold: bool,
}

impl Workload {
    /// A workload without parameters, whose family is its `name`.
    pub fn new(name: impl Into<String>, group: Group) -> Self {
        let name = name.into();
        Self {
            family: name.clone(),
            name,
            group,
            operation: String::new(),
            size: String::new(),
            parameters: BTreeMap::new(),
            swept: Vec::new(),
            cold: false,
        }
    }

    /// Sets [`family`](Self::family).
    #[must_use]
    pub fn with_family(self, family: impl Into<String>) -> Self {
        Self { family: family.into(), ..self }
    }

    /// Adds a parameter that is constant across the workload's chart.
    #[must_use]
    pub fn with_parameter(mut self, name: &str, value: u64) -> Self {
        self.parameters.insert(name.to_owned(), value);
        self
    }

    /// Adds a parameter, and appends `name` to [`swept`](Self::swept).
    #[must_use]
    pub fn with_swept_parameter(mut self, name: &str, value: u64) -> Self {
        self.swept.push(name.to_owned());
        self.with_parameter(name, value)
    }

    /// The parameter `threads`, or 1 without it.
    pub fn thread_count(&self) -> u64 {
        self.parameters.get(Parameter::Threads.name()).copied().unwrap_or(1)
    }

    /// Whether `threads` is its only swept parameter.
    pub(crate) fn sweeps_threads(&self) -> bool {
        self.swept == [Parameter::Threads.name()]
    }

    /// The value of each key of `swept`; empty if one of them is not among `parameters`.
    pub(crate) fn swept_values(&self) -> Vec<u64> {
        let values = self.swept.iter().map(|name| self.parameters.get(name).copied());
        values.collect::<Option<_>>().unwrap_or_default()
    }
}

/// The kinds of workload.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Group {
    /// One operation on a coroutine: `switch`, `create`, `depth/D`, `ring/N`.
    // Format 1 also allows `features`, for single operations of the rest of a library.
    #[serde(alias = "features")]
    Core,
    /// The cost of staying suspended: `parked`.
    Memory,
    /// Tasks on a scheduler, and their latency: `yield/2t`.
    Tasks,
    /// Whole programs: `hanoi`.
    Programs,
    /// Points of the sweeps and the grid of `shape`.
    Shape,
}
