//! What must be true of a backend on any scenario.

mod variation;

use crate::interpreter::Observation;
use crate::scenario::{Layer, Scenario};
use crate::{Subject, Trace, model};
use serde::{Deserialize, Serialize};
use std::fmt::{self, Display};
use variation::Variation::{self, AsWritten, Panicking, Racing, TwoThreads};

/// A claim about how a backend runs scenarios. Its input is a scenario, so a failure of any of them shrinks.
#[derive(Debug)]
pub struct Property {
    /// The start of the names of its cases.
    pub name: &'static str,
    /// The layers that it is about.
    pub layers: &'static [Layer],
    /// A check gives it one case for this many that it compares with the model.
    pub(crate) rarity: u64,
    pub(crate) variation: Variation,
    /// Is given the scenario as it was run, and what the run showed.
    judge: fn(&Scenario, Observation) -> Result<(), Fault>,
}

impl Property {
    /// Runs the scenario on the backend, in this process and on this thread.
    pub fn check(&self, subject: &Subject, scenario: &Scenario) -> Result<(), Fault> {
        let scenario = self.variation.rewrite(scenario);
        (self.judge)(&scenario, subject.observe(&scenario, self.variation.threads()))
    }
}

/// How a backend failed a case.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Fault {
    /// It printed the wrong trace.
    Trace {
        /// The right one.
        expected: Trace,
        /// The backend's.
        actual: Trace,
    },
    /// It broke a property in a way that no trace shows.
    Violation(String),
    /// It panicked or crashed, with these last words.
    Crash(String),
    /// It did not finish in time.
    Hang,
}

impl Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Fault::Trace { expected, actual } => {
                expected.difference(actual).map_or(Ok(()), |difference| difference.fmt(f))
            }
            Fault::Violation(message) => f.write_str(message),
            Fault::Crash(message) => write!(f, "the backend crashed: {message}"),
            Fault::Hang => f.write_str("the backend hung"),
        }
    }
}

impl std::error::Error for Fault {}

const CORE: &[Layer] = &[Layer::Core];
const BOTH: &[Layer] = &[Layer::Core, Layer::Structured];

/// The backend prints the [expected trace](model::get_expected_trace).
pub static TRACE: Property =
    Property { name: "trace", layers: BOTH, rarity: 1, variation: AsWritten, judge: right_trace };

/// Every frame is dropped exactly once.
pub(crate) static DROPPED_ONCE: Property = Property {
    name: "dropped-once",
    layers: BOTH,
    rarity: 10,
    variation: AsWritten,
    judge: |_, seen| dropped_once(&seen),
};

/// No frame is dropped before one that it has called.
pub(crate) static DROP_ORDER: Property = Property {
    name: "drop-order",
    layers: BOTH,
    rarity: 10,
    variation: AsWritten,
    judge: |_, seen| dropped_in_order(&seen),
};

/// Destroying the coroutines that are left at the end runs none of their statements.
pub(crate) static SILENT_DROP: Property = Property {
    name: "silent-drop",
    layers: CORE,
    rarity: 5,
    variation: AsWritten,
    judge: |_, seen| dropped_silently(&seen),
};

/// No frame, completion, context or exception outlives the run.
pub static NO_LEAK: Property = Property {
    name: "no-leak",
    layers: BOTH,
    rarity: 10,
    variation: AsWritten,
    judge: |_, seen| no_leak(&seen),
};

/// With the errors that coroutines throw turned into panics, the trace is still the model's.
pub(crate) static PANIC: Property =
    Property { name: "panic", layers: BOTH, rarity: 10, variation: Panicking, judge: right_trace };

/// With the errors that coroutines throw turned into panics, everything is still dropped, once and in order.
pub(crate) static PANIC_CLEANUP: Property = Property {
    name: "panic-cleanup",
    layers: BOTH,
    rarity: 10,
    variation: Panicking,
    judge: |_, seen| cleaned_up(&seen),
};

/// Every job completes once the continuations that are left are dropped, and the jobs cancelled.
pub(crate) static JOBS_END: Property = Property {
    name: "jobs-end",
    layers: &[Layer::Structured],
    rarity: 10,
    variation: AsWritten,
    judge: |_, seen| none(seen.endless_jobs, "jobs that never completed"),
};

/// With two threads taking turns at the resumes of `main`, the trace is still the model's.
pub(crate) static OTHER_THREAD: Property = Property {
    name: "other-thread",
    layers: CORE,
    rarity: 20,
    variation: TwoThreads,
    judge: right_trace,
};

/// With each result coming from another thread just as the coroutine suspends, the trace is still the model's.
pub(crate) static RACE: Property =
    Property { name: "race", layers: CORE, rarity: 20, variation: Racing, judge: right_trace };

/// Code in direct style goes on, after a suspension, on the thread where it was.
pub(crate) static STAYS_HOME: Property = Property {
    name: "stays-home",
    layers: CORE,
    rarity: 20,
    variation: TwoThreads,
    judge: |_, seen| none(seen.migrations, "suspensions of a stack that ended on another thread"),
};

/// With two threads resuming and dropping coroutines, everything is still dropped, once and in order.
pub(crate) static FOREIGN_DROP: Property = Property {
    name: "foreign-drop",
    layers: CORE,
    rarity: 20,
    variation: TwoThreads,
    judge: |_, seen| cleaned_up(&seen),
};

/// Every property.
pub static PROPERTIES: &[&Property] = &[
    &TRACE,
    &DROPPED_ONCE,
    &DROP_ORDER,
    &SILENT_DROP,
    &NO_LEAK,
    &PANIC,
    &PANIC_CLEANUP,
    &JOBS_END,
    &OTHER_THREAD,
    &RACE,
    &STAYS_HOME,
    &FOREIGN_DROP,
];

fn none(count: usize, what: &str) -> Result<(), Fault> {
    if count == 0 { Ok(()) } else { Err(Fault::Violation(format!("{what}: {count}"))) }
}

fn dropped_once(observation: &Observation) -> Result<(), Fault> {
    none(observation.misdropped, "frames whose locals were not dropped exactly once")
}

fn dropped_in_order(observation: &Observation) -> Result<(), Fault> {
    none(observation.dropped_early, "frames that were dropped after their caller")
}

fn no_leak(observation: &Observation) -> Result<(), Fault> {
    none(observation.leaked, "frames, completions, contexts or exceptions that outlived the run")
}

fn cleaned_up(observation: &Observation) -> Result<(), Fault> {
    dropped_once(observation).and(dropped_in_order(observation)).and(no_leak(observation))
}

fn dropped_silently(observation: &Observation) -> Result<(), Fault> {
    observation.after_the_end.lines().next().map_or(Ok(()), |line| {
        Err(Fault::Violation(format!(
            "destroying a coroutine ran code of it, which printed `{line}`"
        )))
    })
}

fn right_trace(scenario: &Scenario, observation: Observation) -> Result<(), Fault> {
    match model::get_expected_trace(scenario) {
        Some(expected) if expected != observation.trace => {
            Err(Fault::Trace { expected, actual: observation.trace })
        }
        // Where the format leaves the trace open, the backend need only reach the end.
        _ => Ok(()),
    }
}
