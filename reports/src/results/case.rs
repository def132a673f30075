//! One contender on one workload.

use serde::{Deserialize, Serialize};

use crate::{Figure, Metric};

/// One contender on one workload.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Case {
    /// The name of a [`Workload`](crate::Workload).
    pub workload: String,
    /// The name of a [`Contender`](crate::Contender).
    pub contender: String,
    /// Whether it was measured.
    pub outcome: Outcome,
    /// Why it was skipped or failed; otherwise a remark, such as the cause of a ceiling.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub note: String,
    /// Whether a limit stopped its [`Metric::MAX_LIVE`]. If not, that figure is a lower bound.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub limit_reached: bool,
    /// The global allocator that it ran on, such as `system` or `mimalloc`. Empty if unknown.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub allocator: String,
    /// Which of the contender's configurations was the fastest, such as `LocalSet`. Empty for its
    /// default one.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub variant: String,
    /// The fraction of the work that each worker thread did, from 0 to 1. Empty if unknown.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub worker_shares: Vec<f64>,
    /// What was measured, at most one figure for each metric.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub figures: Vec<Figure>,
}

impl Case {
    /// A case that ran and gave the right answer.
    pub fn measured(workload: &str, contender: &str, figures: Vec<Figure>) -> Self {
        Self { figures, ..Self::unmeasured(workload, contender, Outcome::Measured, "") }
    }

    /// A case with no figures, and the reason.
    pub fn unmeasured(workload: &str, contender: &str, outcome: Outcome, reason: &str) -> Self {
        Self {
            workload: workload.to_owned(),
            contender: contender.to_owned(),
            outcome,
            note: reason.to_owned(),
            limit_reached: false,
            allocator: String::new(),
            variant: String::new(),
            worker_shares: Vec::new(),
            figures: Vec::new(),
        }
    }

    /// Sets [`worker_shares`](Self::worker_shares), largest first, from the amount of work that
    /// each worker did. It becomes empty if every count is zero.
    pub fn set_worker_shares(&mut self, work_counts: &[u64]) {
        let total: f64 = work_counts.iter().map(|&count| count as f64).sum();
        let shares = work_counts.iter().filter(|_| total > 0.0).map(|&count| count as f64 / total);
        self.worker_shares = shares.collect();
        self.worker_shares.sort_by(|a, b| b.total_cmp(a));
    }

    /// The figure for `metric`, if the case has one.
    pub fn figure(&self, metric: &Metric) -> Option<&Figure> {
        self.figures.iter().find(|figure| figure.metric == *metric)
    }

    /// `None` also for the figures of a case that went wrong, which count for nothing.
    pub(crate) fn valid_figure(&self, metric: &Metric) -> Option<&Figure> {
        self.figure(metric).filter(|_| self.is_measured())
    }

    pub(crate) fn is_measured(&self) -> bool {
        self.outcome == Outcome::Measured
    }

    pub(crate) fn was_tried(&self) -> bool {
        self.outcome != Outcome::Skipped
    }

    /// `failed: out of stacks`
    pub(crate) fn outcome_with_reason(&self) -> String {
        format!("{}: {}", self.outcome.name(), self.note)
    }
}

/// How a case ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// It ran and gave the right answer.
    Measured,
    /// It was not tried: a toolchain is missing, or it would not fit in memory.
    Skipped,
    /// It crashed, hung or ran into a limit.
    Failed,
    /// It gave a wrong checksum or count, which fails the whole run.
    Wrong,
}

impl Outcome {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Measured => "measured",
            Self::Skipped => "skipped",
            Self::Failed => "failed",
            Self::Wrong => "wrong answer",
        }
    }

    pub(crate) fn is_failure(self) -> bool {
        matches!(self, Self::Failed | Self::Wrong)
    }
}
