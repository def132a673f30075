//! The parameters that the report has wording for, and the names of the `shape` workloads.
//!
//! ```
//! use corobench_reports::names::{self, Parameter};
//!
//! assert_eq!(names::sweep(Parameter::FrameBytes, 512), "shape/frame-bytes/512");
//! assert_eq!(names::grid(4, 100), "shape/calls/4/live/100");
//! ```

use crate::units::whole;

/// The workload whose [`Parameter`]s the sweeps vary.
pub const SHAPE: &str = "shape";

/// A parameter of the `shape` workload.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Parameter {
    /// Calls that a coroutine descends once, before its first suspension.
    Depth,
    /// Further calls made and returned from for each suspension.
    Calls,
    /// Bytes that each frame keeps alive.
    FrameBytes,
    /// Coroutines alive at once.
    Live,
    /// Suspensions in a coroutine's life.
    Suspensions,
    /// Nanoseconds of arithmetic for each resume.
    WorkNs,
    /// Threads that share the coroutines.
    Threads,
}

impl Parameter {
    /// Every parameter.
    pub const ALL: [Self; 7] = [
        Self::Calls,
        Self::Depth,
        Self::FrameBytes,
        Self::Live,
        Self::Suspensions,
        Self::WorkNs,
        Self::Threads,
    ];

    /// Its name in workload names and flags.
    pub fn name(self) -> &'static str {
        match self {
            Self::Depth => "depth",
            Self::Calls => "calls",
            Self::FrameBytes => "frame-bytes",
            Self::Live => "live",
            Self::Suspensions => "suspensions",
            Self::WorkNs => "work-ns",
            Self::Threads => "threads",
        }
    }

    pub(crate) fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|parameter| parameter.name() == name)
    }

    /// `4 calls per suspension`
    pub(crate) fn quantity(self, count: u64) -> String {
        format!("{} {}", whole(count), self.noun(count))
    }

    /// What follows `count` in a sentence.
    pub(crate) fn noun(self, count: u64) -> &'static str {
        let (one, many) = match self {
            Self::Depth => ("call deep", "calls deep"),
            Self::Calls => ("call per suspension", "calls per suspension"),
            Self::FrameBytes => ("byte per frame", "bytes per frame"),
            Self::Live => ("live coroutine", "live coroutines"),
            Self::Suspensions => ("suspension per lifetime", "suspensions per lifetime"),
            Self::WorkNs => ("ns of work per resume", "ns of work per resume"),
            Self::Threads => ("thread", "threads"),
        };
        if count == 1 { one } else { many }
    }

    /// Its name on an axis.
    pub(crate) fn title(self) -> &'static str {
        match self {
            Self::Depth => "depth in calls",
            Self::WorkNs => "work per resume in ns",
            other => other.noun(2),
        }
    }
}

/// The name of one point of a sweep.
pub fn sweep(parameter: Parameter, value: u64) -> String {
    format!("shape/{}/{value}", parameter.name())
}

/// The name of one cell of the grid of calls per suspension against live coroutines.
pub fn grid(calls: u64, live: u64) -> String {
    format!("shape/calls/{calls}/live/{live}")
}
