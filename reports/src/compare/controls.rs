//! Chooses what a time is measured against in both runs, so that a change in the machine's speed
//! cancels and a change in the code does not.
//!
//! The rotation effects behind the displayed times are of no use here: they are fitted to the
//! backends, and so absorb a slowdown that all the backends share. A case is never its own control.

use std::collections::HashMap;

use crate::analysis::{MachineSpeed, ResultsIndex};
use crate::statistics::{Change, RotationLogs, SpeedStrata, StratifiedRounds, median};
use crate::{Contender, Estimate, Metric};

/// The fraction of the threshold, as a logarithm, by which a control may itself have changed.
const CONTROL_TOLERANCE: f64 = 2.0 / 3.0;

/// With fewer peer cases than this, one peer's own change would pass for the machine's.
const MIN_PEER_CASES: usize = 3;

/// A control must have run in this fraction of the case's rotations, since the rest are lost.
const MIN_COVERAGE: f64 = 0.6;

/// The fraction of a change, as a logarithm, that must also show relative to the reference loop.
const MIN_CONFIRMED_SHARE: f64 = 0.25;

const REFERENCE_LOOP: &str = "reference loop";

pub struct Controls<'a> {
    runs: [&'a ResultsIndex<'a>; 2],
    strata: [SpeedStrata; 2],
    references: [RotationLogs; 2],
    /// [`Self::list_candidates`] for each workload.
    candidates: HashMap<&'a str, Vec<(&'a Contender, f64)>>,
    log_tolerance: f64,
    /// The median change of the unchanged peers' cases relative to the reference loop, as a
    /// logarithm: the part of the machine's change that the loop did not register.
    run_drift: f64,
}

/// `new / old` of a time, relative to `controls`.
pub struct ControlledChange {
    pub ratio: Estimate,
    pub controls: Vec<String>,
    /// Whether the case moved in the same direction relative to the reference loop alone. If not,
    /// it may be the controls that changed.
    pub is_confirmed: bool,
}

impl<'a> Controls<'a> {
    pub fn new(runs: [&'a ResultsIndex<'a>; 2], threshold: f64) -> Self {
        let strata =
            SpeedStrata::with_common_threshold(runs.map(|run| run.results.reference_loop.as_ref()));
        let references = strata.each_ref().map(|strata| strata.smoothed_reference.clone());
        let log_tolerance = CONTROL_TOLERANCE * threshold.ln_1p();
        let mut controls = Self {
            runs,
            strata,
            references,
            candidates: HashMap::new(),
            log_tolerance,
            run_drift: 0.0,
        };
        let mut peer_changes = Vec::new();
        for workload in &runs[0].results.workloads {
            let candidates = controls.list_candidates(&workload.name);
            if workload.thread_count() <= 1 {
                let peers = candidates.iter().filter(|(contender, _)| !contender.is_backend());
                peer_changes.extend(peers.map(|&(_, change)| change));
            }
            controls.candidates.insert(&workload.name, candidates);
        }
        if peer_changes.len() >= MIN_PEER_CASES {
            controls.run_drift = median(peer_changes).unwrap_or_default();
        }
        controls
    }

    /// The factor between the runs' median machine speeds, or 1 if either is unknown.
    pub fn speed_factor(&self) -> f64 {
        match self.runs.map(|run| MachineSpeed::new(run.results)) {
            [Some(old), Some(new)] => (old.median / new.median).max(new.median / old.median),
            _ => 1.0,
        }
    }

    /// `None` unless the case is paired with the reference loop in two or more rounds of each run.
    pub fn estimate_change(
        &self,
        workload: &str,
        contender: &str,
        confidence: f64,
    ) -> Option<ControlledChange> {
        let mut candidates = self.candidates.get(workload)?.clone();
        candidates.retain(|(other, _)| other.name != contender);
        let peer_changes = candidates.iter().filter(|(other, _)| !other.is_backend());
        let drift = median(peer_changes.map(|&(_, change)| change).chain([self.run_drift]))?;
        // A contender that moved with the machine is a control. One that moved further may have
        // changed itself, as all the backends do when the code that they share gets slower.
        candidates.retain(|(_, change)| (change - drift).abs() <= self.log_tolerance);
        let index_logs = |name: &str| {
            self.runs.map(|run| {
                let figure = run.case(workload, name).and_then(|case| case.figure(&Metric::TIME));
                figure.map(RotationLogs::new).unwrap_or_default()
            })
        };
        let own_logs = index_logs(contender);
        let (names, logs): (Vec<_>, Vec<_>) = (candidates.iter())
            .map(|(other, _)| (other.name.clone(), index_logs(&other.name)))
            .filter(|(_, logs)| {
                logs.iter().zip(&own_logs).all(|(logs, own)| logs.coverage_of(own) >= MIN_COVERAGE)
            })
            .unzip();
        let control_logs =
            [0, 1].map(|run| RotationLogs::average(logs.iter().map(|logs| &logs[run])));
        let to_reference = self.compute_change(workload, contender, &self.references)?;
        let (change, controls) = match self.compute_change(workload, contender, &control_logs) {
            Some(change) => (change, names),
            None => (to_reference.subtract_log(self.run_drift), vec![REFERENCE_LOOP.to_owned()]),
        };
        let is_confirmed = to_reference.log_value() / change.log_value() >= MIN_CONFIRMED_SHARE;
        Some(ControlledChange { ratio: change.to_estimate(confidence), controls, is_confirmed })
    }

    /// The contenders that ran `workload` with the same version and size in both runs, each with the
    /// logarithm of its change relative to the reference loop. The allocator and the variant may
    /// differ: the choice of the fastest changes between runs only among equally fast ones.
    fn list_candidates(&self, workload: &str) -> Vec<(&'a Contender, f64)> {
        let candidates = self.runs[0].results.contenders.iter().filter_map(|contender| {
            let [old, new] = self.runs.map(|run| {
                let same_name = run.contenders.iter().find(|other| other.name == contender.name)?;
                Some((&same_name.version, &run.workload(workload)?.size))
            });
            let change = self.compute_change(workload, &contender.name, &self.references)?;
            (old == new).then_some((contender, change.log_value()))
        });
        candidates.collect()
    }

    fn compute_change(
        &self,
        workload: &str,
        contender: &str,
        control_logs: &[RotationLogs; 2],
    ) -> Option<Change> {
        let [old, new] = [0, 1].map(|run| {
            let figure = self.runs[run].case(workload, contender)?.valid_figure(&Metric::TIME)?;
            StratifiedRounds::new(figure, &control_logs[run], &self.strata[run])
        });
        Some(Change::new(&old?, &new?))
    }
}
