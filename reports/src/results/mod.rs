//! The contents of `results.json`, from which every report can be rebuilt.

mod case;
mod conformance;
mod contender;
mod figure;
mod metric;
mod migration;
mod read;
mod run;
mod workload;
mod write;

use serde::{Deserialize, Serialize};

pub use case::{Case, Outcome};
pub use conformance::{
    BackendOutcome, Conformance, Counterexample, Difference, KnownDifference, RuleOutcome,
    RuleStatus, Tally,
};
pub use contender::{Contender, Design, Role};
pub use figure::Figure;
pub use metric::Metric;
pub use run::{Contention, Environment, Run};
pub use workload::{Group, Workload};

/// The version of the results format that this crate reads and writes.
pub const FORMAT: u32 = 1;

/// Everything that one run found.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Results {
    /// Always [`FORMAT`].
    pub format: u32,
    /// How the run was made.
    #[serde(default)]
    pub run: Run,
    /// Where it was made.
    #[serde(default)]
    pub environment: Environment,
    /// Every contender that a case names, in the order of display.
    pub contenders: Vec<Contender>,
    /// Every workload that a case names, in the order of display.
    pub workloads: Vec<Workload>,
    /// At most one entry for each pair of a workload and a contender.
    pub cases: Vec<Case>,
    /// The time of a fixed loop in each rotation, which records the speed that the machine had.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reference_loop: Option<Figure>,
    /// Absent if the run checked no backend.
    #[serde(default)]
    pub conformance: Option<Conformance>,
    /// The table of what cannot be the same on every backend.
    #[serde(default)]
    pub differences: Vec<Difference>,
}

impl Results {
    /// Results that hold no case yet.
    pub fn new(run: Run, environment: Environment) -> Self {
        Self {
            format: FORMAT,
            run,
            environment,
            contenders: Vec::new(),
            workloads: Vec::new(),
            cases: Vec::new(),
            reference_loop: None,
            conformance: None,
            differences: Vec::new(),
        }
    }

    /// Whether every backend conformed and every checksum was right.
    pub fn passed(&self) -> bool {
        self.cases.iter().all(|case| case.outcome != Outcome::Wrong)
            && self.conformance.iter().all(|conformance| conformance.failing().is_empty())
    }
}
