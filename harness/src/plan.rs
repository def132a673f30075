//! What a caller asks to have measured.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use corobench_reports::Results;

use crate::effort::Effort;
use crate::selection::Selection;
use crate::workload::AnyWorkload;

/// What to measure, and how thoroughly.
#[derive(Clone, Debug)]
pub struct Plan {
    /// The workloads to select from.
    pub workloads: Vec<AnyWorkload>,
    /// The cases to measure.
    pub selection: Selection,
    /// The number of processes and samples, and their limits.
    pub effort: Effort,
    /// Names the workloads that get extra rounds, in order of priority. It is called once, after
    /// the regular rounds. To keep intervals unbiased it must not depend on which side is ahead.
    pub select_extra_workloads: fn(&Results) -> Vec<String>,
    /// Whether to show progress on standard error.
    pub show_progress: bool,
    /// Once this is set, the measurement stops and returns what it has.
    pub stop: Arc<AtomicBool>,
}

impl Plan {
    /// The default selection of `workloads`, without progress output or extra rounds.
    pub fn new(workloads: Vec<AnyWorkload>, effort: Effort) -> Self {
        Self {
            workloads,
            selection: Selection::default(),
            effort,
            select_extra_workloads: |_| Vec::new(),
            show_progress: false,
            stop: Arc::default(),
        }
    }
}
