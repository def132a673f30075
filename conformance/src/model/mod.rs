//! The reference model: what Kotlin does, as a plain single-threaded program.
//!
//! It shares no code with the backends and uses no coroutine, only tables and explicit stacks. The tests hold it to
//! every recorded trace, and it then supplies the expected trace of any other scenario.
//!
//! ```
//! use corobench_conformance::{corpus, model};
//!
//! let scenario = corpus::named("start-with-receiver").unwrap();
//! assert_eq!(model::run(scenario).trace.to_string(), "log run_block 7\ndone c ok 107\nend\n");
//! ```

mod core_layer;
mod cursor;
mod known_difference;
mod ledger;
mod structured;

pub use known_difference::{
    KnownDifferences, find_known_difference, get_expected_trace, predict_kotlin_trace,
};

use crate::Trace;
use crate::scenario::{Layer, Scenario, limits};
use std::fmt::{self, Display};

/// What the model makes of a scenario.
#[derive(Clone, Debug)]
pub struct Run {
    /// The trace that a backend must produce.
    pub trace: Trace,
    /// Why Kotlin's own trace may differ, if the run met such a case. Of several, the greatest.
    pub departure: Option<Departure>,
    first_known_difference: Option<Departure>,
}

/// Whose behaviour the model follows where the two deliberately differ.
#[derive(Clone, Copy, Default, PartialEq)]
enum Semantics {
    #[default]
    Corobench,
    Kotlin,
}

impl Run {
    /// The trace, unless the format leaves the case open, so that it is only one of the right ones.
    pub(crate) fn into_specified(self) -> Option<Trace> {
        let is_open =
            matches!(self.departure, Some(Departure::EscapedBlock | Departure::SuppressionCycle));
        (!is_open).then_some(self.trace)
    }
}

/// A case in which Kotlin is not the reference. `docs/scenarios.md` explains each.
///
/// The first three are deliberate: the *known differences*. Those that the format leaves open come last, so that no other hides one of them in a [`Run`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Departure {
    /// Kotlin replaces the failure of a scoped job with its caller's cancellation.
    LostFailure,
    /// Kotlin replaces the result of a completed `send` or `receive` with the job's cancellation.
    CompletedChannelCall,
    /// Kotlin discards the value of a scope's body for a timeout that nothing in it has received.
    UndeliveredTimeout,
    /// A launch in a declared scope that is cancelling, which versions of kotlinx.coroutines treat differently.
    Version,
    /// Kotlin cancels a channel call at the place of an earlier one among the job's listeners.
    Frames,
    /// Kotlin continues a cancelled coroutine on top of its own unfinished channel call.
    Reentry,
    /// Kotlin can spin for ever when a sender continues in place and receives.
    Livelock,
    /// An exception escapes the block of `suspend_cancellable`.
    EscapedBlock,
    /// Exceptions suppress each other in a cycle.
    SuppressionCycle,
}

impl Display for Departure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Departure::LostFailure => "a failure that Kotlin loses",
            Departure::CompletedChannelCall => "a channel result that Kotlin discards",
            Departure::UndeliveredTimeout => "a value that Kotlin discards for a timeout",
            Departure::Version => "a launch in a cancelling scope",
            Departure::Frames => "a reused channel continuation",
            Departure::Reentry => "re-entry from a channel call",
            Departure::Livelock => "a possible livelock in a channel",
            Departure::EscapedBlock => "an exception out of a cancellable block",
            Departure::SuppressionCycle => "a cycle of suppressed exceptions",
        })
    }
}

/// The one of the [`limits`] that a run would pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Overrun {
    /// [`limits::STEPS`].
    #[error("runs for more than the limit of {} steps", limits::STEPS)]
    Steps,
    /// [`limits::COROUTINES`].
    #[error("creates more than the limit of {} coroutines and jobs", limits::COROUTINES)]
    Coroutines,
    /// [`limits::DEPTH`].
    #[error(
        "nests running code or suppressed exceptions deeper than the limit of {}",
        limits::DEPTH
    )]
    Depth,
    /// [`limits::TRACE_BYTES`].
    #[error("prints more than the limit of {} MiB", limits::TRACE_BYTES >> 20)]
    TraceBytes,
    /// [`limits::VIRTUAL_MS`].
    #[error("lasts longer than the limit of {} ms of virtual time", limits::VIRTUAL_MS)]
    VirtualTime,
}

/// Runs a scenario that was parsed or generated.
///
/// # Panics
///
/// If the scenario was put together by hand, and is invalid or past the [`limits`].
pub fn run(scenario: &Scenario) -> Run {
    try_run(scenario).unwrap_or_else(|overrun| panic!("{:?} {overrun}", scenario.name))
}

/// Runs a [valid](Scenario::validate) scenario, and stops as soon as it passes one of the [`limits`].
pub(crate) fn try_run(scenario: &Scenario) -> Result<Run, Overrun> {
    run_with(scenario, Semantics::Corobench)
}

fn run_with(scenario: &Scenario, semantics: Semantics) -> Result<Run, Overrun> {
    match scenario.layer {
        Layer::Core => core_layer::run(scenario),
        Layer::Structured => structured::run(scenario, semantics),
    }
    .close()
}
