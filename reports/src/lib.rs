//! The results format of corobench, its analysis and its reports. This crate knows no coroutine.
//!
//! Measuring fills in [`Results`]. Everything else is computed from them alone: the HTML page and
//! the CSV ([`Output`]), the terminal's [`summary`], a [`compare`] of two runs, the targets
//! ([`evaluate_targets`]) and the recommendation of [`advise`].
//!
//! ```
//! use corobench_reports::*;
//!
//! let mut results = Results::new(Run::default(), Environment::default());
//! results.workloads.push(Workload::new("switch", Group::Core));
//! // Invented times, one from each of three processes.
//! for (name, design, times) in [
//!     ("frames", Design::Stackless, [10.0, 10.1, 9.9]),
//!     ("fibers", Design::Stackful, [20.0, 20.2, 19.8]),
//! ] {
//!     let (language, version, description) = Default::default();
//!     let role = Role::Guest;
//!     results.contenders.push(Contender { name: name.into(), design, role, language, version, description });
//!     let time = Figure::new(Metric::TIME, times.map(|time| vec![time]).into());
//!     results.cases.push(Case::measured("switch", name, vec![time]));
//! }
//! assert!(summary(&results).to_string().contains("frames 2.00×"));
//!
//! let folder = tempfile::tempdir()?;
//! let written = Output::prepare(&folder)?.publish(&results)?;
//! assert!(std::fs::read_to_string(written.page())?.contains("frames wins on switching"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod advice;
mod analysis;
mod charts;
mod compare;
mod csv;
mod document;
mod error;
mod exhibits;
mod markdown;
pub mod names;
mod order;
mod output;
mod page;
mod results;
mod statistics;
mod summary;
mod targets;
mod units;
mod wording;
mod words;

pub use advice::{Advice, Candidate, Question, Recommendation, advise};
pub use analysis::{DesignOutcome, compare_designs, find_crossover, find_imprecise_headlines};
pub use compare::{
    CaseCounts, Comparison, Finding, FindingDetail, FindingKind, compare, compare_selected,
};
pub use document::Document;
pub use error::Error;
pub use output::{Output, Written, write_chart, write_markdown};
pub use results::{
    BackendOutcome, Case, Conformance, Contender, Contention, Counterexample, Design, Difference,
    Environment, FORMAT, Figure, Group, KnownDifference, Metric, Outcome, Results, Role,
    RuleOutcome, RuleStatus, Run, Tally, Workload,
};
pub use statistics::Estimate;
pub use summary::summary;
pub use targets::{Limit, NamedSet, Scope, Target, TargetReport, evaluate_targets};
