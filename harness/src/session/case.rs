//! The accumulated measurements of one contender on one configuration.

use std::time::Duration;

use corobench_reports::{Case, Figure, Metric, Outcome};

use crate::contender::{Candidate, Contender};
use crate::outcome::{Failure, MeasureResult};
use crate::workload::{AnyWorkload, Method};

/// With which other workers a case's worker is alive. It only ever advances, when memory is short.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Isolation {
    /// With the whole rotation group.
    Shared,
    /// With the worker of one reference case.
    WithReference,
    Alone,
}

pub(super) struct CaseState<'a> {
    /// The first of the workloads that have this configuration.
    pub workload: &'a AnyWorkload,
    pub contender: &'a Contender,
    pub candidate: Candidate,
    pub isolation: Isolation,
    /// The rounds that it is still to get.
    pub remaining_rounds: usize,
    /// The wall time of its latest process.
    pub round_time: Option<Duration>,
    /// Why it gets no more processes.
    pub failure: Option<Failure>,
    figures: Vec<Figure>,
    note: String,
    limit_reached: bool,
    work_counts: Vec<u64>,
}

impl<'a> CaseState<'a> {
    pub fn new(workload: &'a AnyWorkload, contender: &'a Contender, candidate: Candidate) -> Self {
        Self {
            workload,
            contender,
            candidate,
            isolation: Isolation::Shared,
            remaining_rounds: 1,
            round_time: None,
            failure: None,
            figures: Vec::new(),
            note: String::new(),
            limit_reached: false,
            work_counts: Vec::new(),
        }
    }

    /// Whether it takes part in the next round.
    pub fn is_active(&self) -> bool {
        self.failure.is_none() && self.remaining_rounds > 0
    }

    /// Whether it is timed in slices that alternate with those of other cases.
    pub fn is_paired(&self) -> bool {
        self.contender.as_external().is_none()
            && matches!(self.workload.method(), Method::Warm | Method::Cold)
    }

    pub fn has_configuration_of(&self, workload: &AnyWorkload) -> bool {
        self.workload.configuration() == workload.configuration()
    }

    /// Ends the case, unless the failure is an interruption, which ends the run instead.
    pub fn fail(&mut self, failure: Failure) {
        if failure != Failure::Interrupted {
            self.failure.get_or_insert(failure);
        }
    }

    /// Verifies the result of an unpaired process, and adds it as one round.
    pub fn record_process(&mut self, result: MeasureResult) {
        match result.and_then(|result| result.verify(self.workload.expected())) {
            Err(failure) => self.fail(failure),
            Ok(result) => {
                if !result.note.is_empty() {
                    self.note = result.note;
                }
                self.limit_reached |= result.limit_reached;
                if !result.work_counts.is_empty() {
                    self.work_counts = result.work_counts;
                }
                for (metric, samples) in result.samples {
                    self.get_or_insert_figure(metric).samples.push(samples);
                }
            }
        }
    }

    /// Adds the `(rotation, time)` pairs of one process as one round.
    pub fn record_slices(&mut self, slices: Vec<(u64, f64)>) {
        if !slices.is_empty() {
            self.get_or_insert_figure(Metric::TIME).push_paired_round(slices);
        }
    }

    fn get_or_insert_figure(&mut self, metric: Metric) -> &mut Figure {
        let index = self.figures.iter().position(|figure| figure.metric == metric);
        let index = index.unwrap_or_else(|| {
            self.figures.push(Figure::new(metric, Vec::new()));
            self.figures.len() - 1
        });
        &mut self.figures[index]
    }

    /// The figure of the first metric that was recorded.
    pub fn first_figure(&self) -> Option<&Figure> {
        self.figures.first()
    }

    /// Its row under `workload_name`, unless nothing has been measured yet.
    pub fn to_case(&self, workload_name: &str) -> Option<Case> {
        let contender = self.contender.name();
        if let Some(failure) = &self.failure {
            let outcome = match failure {
                Failure::Skipped(_) | Failure::InsufficientMemory(_) => Outcome::Skipped,
                Failure::WrongChecksum(_) => Outcome::Wrong,
                _ => Outcome::Failed,
            };
            return Some(Case::unmeasured(workload_name, contender, outcome, &failure.to_string()));
        }
        self.first_figure()?;
        let mut figures = self.figures.clone();
        figures.sort_by_key(|figure| figure.metric != Metric::TIME);
        let is_native = self.contender.as_external().is_none();
        let mut case = Case {
            note: self.note.clone(),
            limit_reached: self.limit_reached,
            allocator: if is_native { self.candidate.allocator.name() } else { "" }.to_owned(),
            variant: self.contender.variant_name(self.candidate.variant_index).to_owned(),
            ..Case::measured(workload_name, contender, figures)
        };
        // A thread that did no work has no count.
        let thread_count = self.workload.description().thread_count() as usize;
        let mut work_counts = self.work_counts.clone();
        work_counts.resize(work_counts.len().max(thread_count), 0);
        case.set_worker_shares(&work_counts);
        Some(case)
    }
}
