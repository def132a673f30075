//! Checks backends against the rules, on all cores.
//!
//! Cases run in worker processes, so a backend that panics, crashes or hangs fails that case and the check goes on.
//! A worker is another copy of the running program, which must therefore call [`serve`] before it does anything else.
//!
//! ```no_run
//! use corobench_conformance::Subject;
//! use corobench_conformance::check::{self, Check};
//!
//! let subjects = Subject::built_in();
//! check::serve(&subjects);
//! let outcome = Check::default().run(&subjects, |_progress| {})?;
//! assert!(outcome.passed());
//! # Ok::<(), check::Error>(())
//! ```

mod outcome;
mod plan;
mod pool;
mod session;
mod worker;

pub use outcome::{BackendOutcome, Counterexample, Failure, Outcome, RuleStatus, Tally};
#[cfg(test)]
pub(crate) use worker::BACKEND_VARIABLE;
pub use worker::serve;

use crate::Subject;
use crate::model::KnownDifferences;
use crate::scenario::Scenario;
use plan::Series;
use rayon::prelude::*;
use session::Session;
use std::io;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

/// What to check, and how.
#[derive(Clone, Debug)]
pub struct Check {
    /// Which cases to run.
    pub selection: Selection,
    /// Fixes the generated scenarios. The outcome depends on it, and not on the number of cores.
    pub seed: u64,
    /// How many generated scenarios each backend runs against the model, half of each layer. The other properties
    /// get a fraction as many.
    pub cases: u64,
    /// How long a case may take before it counts as hung.
    pub timeout: Duration,
    /// The arguments that make a copy of this program reach [`serve`].
    pub worker_arguments: Vec<String>,
}

impl Default for Check {
    fn default() -> Check {
        Check {
            selection: Selection::Everything,
            seed: 1,
            cases: 20_000,
            timeout: Duration::from_secs(20),
            worker_arguments: Vec::new(),
        }
    }
}

/// The cases of a check.
#[derive(Clone, Debug)]
pub enum Selection {
    /// Those of every rule.
    Everything,
    /// Those of the rule with this number or name, or of the rules of this group.
    Rules(String),
    /// The recorded or generated case of this name.
    Case(String),
    /// These, each against its `expect` or else the model.
    Scenarios(Vec<Scenario>),
}

/// How far a check has come, in cases.
#[derive(Clone, Copy, Debug)]
pub struct Progress {
    /// Those that are behind it.
    pub done: u64,
    /// Those of all backends together.
    pub total: u64,
}

/// Why a check could not be made. A backend's failure is not an error, but part of the [`Outcome`].
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// [`Selection::Rules`] matches nothing.
    #[error("`{0}` is not the number, name or group of a rule")]
    NoSuchRule(String),
    /// [`Selection::Case`] matches nothing.
    #[error("`{0}` is not the name of a recorded or generated case")]
    NoSuchCase(String),
    /// The operating system would not start a worker.
    #[error("cannot start a worker process: {0}")]
    Spawn(#[from] io::Error),
    /// The program does not call [`serve`] with the backend.
    #[error(
        "no worker process came up for `{0}`: a program must call `check::serve` with its backends first"
    )]
    NotServed(&'static str),
}

impl Check {
    /// Runs the cases on each backend, on rayon's current pool.
    pub fn run(
        &self,
        subjects: &[Subject],
        progress: impl Fn(Progress) + Sync,
    ) -> Result<Outcome, Error> {
        let plan = plan::plan(self)?;
        let total = plan.iter().map(Series::len).sum::<u64>() * subjects.len() as u64;
        let done = AtomicU64::new(0);
        let advance =
            |cases| progress(Progress { done: done.fetch_add(cases, Relaxed) + cases, total });
        let backends = subjects.iter().map(|subject| {
            let session = Session::new(self, subject, &advance);
            let results = plan
                .par_iter()
                .map(|series| session.run(series))
                .collect::<Result<Vec<_>, Error>>()?;
            Ok(BackendOutcome::sum(subject, plan.iter().zip(results)))
        });
        Ok(Outcome {
            seed: self.seed,
            backends: backends.collect::<Result<_, Error>>()?,
            known_differences: KnownDifferences::find_in(
                plan.iter().flat_map(Series::given_scenarios),
            ),
        })
    }
}
