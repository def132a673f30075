//! Decides which differences are changes, and which changes are regressions.

use super::controls::{ControlledChange, Controls};
use super::{Finding, FindingDetail, FindingKind};
use crate::analysis::{MIN_WIN_RATIO, Measurement, ResultsIndex, TIE_RATIO};
use crate::statistics::Ratio;
use crate::units::Unit;
use crate::{Case, Estimate, Metric};

/// Higher than a report's, because one comparison of two runs tests hundreds of figures.
pub const CONFIDENCE: f64 = 0.99;

/// The metrics that can regress. The others, tail latencies among them, vary too much.
const GATED_METRICS: [Metric; 5] =
    [Metric::TIME, Metric::ALLOCS, Metric::ALLOC_BYTES, Metric::RESIDENT_BYTES, Metric::MAX_LIVE];

/// The kernel's placement of threads can persist for a whole run, and so be absent from the
/// variance between its rounds. The interval of a time on several threads widens by this factor.
const THREAD_PLACEMENT_FACTOR: f64 = 2.0;

pub struct Classifier<'a> {
    old: &'a ResultsIndex<'a>,
    new: &'a ResultsIndex<'a>,
    controls: Controls<'a>,
    /// `1 + threshold`
    regression_ratio: f64,
}

impl<'a> Classifier<'a> {
    pub fn new(old: &'a ResultsIndex<'a>, new: &'a ResultsIndex<'a>, threshold: f64) -> Self {
        let controls = Controls::new([old, new], threshold);
        Self { old, new, controls, regression_ratio: 1.0 + threshold }
    }

    /// The findings for a case that both runs attempted.
    pub fn classify_case(&self, old: &Case, new: &Case, is_backend: bool) -> Vec<Finding> {
        if old.outcome.is_failure() != new.outcome.is_failure() {
            let kind = match new.outcome.is_failure() {
                true if is_backend => FindingKind::Regression,
                true => FindingKind::Worse,
                false => FindingKind::Better,
            };
            return vec![Finding::new(kind, old, FindingDetail::from_outcomes(old, Some(new)))];
        }
        let findings = old.figures.iter().filter_map(|figure| {
            let (metric, is_gated) =
                (&figure.metric, is_backend && GATED_METRICS.contains(&figure.metric));
            let old_value = self.old.measurement(&old.workload, &old.contender, metric)?;
            let (kind, detail) = match self.new.measurement(&old.workload, &old.contender, metric) {
                Some(new_value) => self.classify_figure(&old_value, &new_value, is_gated)?,
                // An interrupted run can have a case's counts without its time.
                None if is_gated && *metric == self.old.main_metric(old_value.workload) => {
                    let reason = format!("it has no {metric}");
                    (
                        FindingKind::Missing,
                        FindingDetail::Outcome { old: old.outcome.name(), new: "absent", reason },
                    )
                }
                None => return None,
            };
            Some(Finding::new(kind, old, detail))
        });
        findings.collect()
    }

    /// `None` if the figure is unchanged, or cannot be compared between any two runs.
    fn classify_figure(
        &self,
        old: &Measurement,
        new: &Measurement,
        is_gated: bool,
    ) -> Option<(FindingKind, FindingDetail)> {
        let metric = &old.figure.metric;
        let (unit, is_live_count) = (Unit::of(metric), *metric == Metric::MAX_LIVE);
        let is_time = unit == Unit::Nanoseconds;
        let is_parallel = new.workload.thread_count() > 1;
        // On several threads a count depends on the schedule. Two lower bounds are not comparable.
        if is_parallel && !is_time
            || is_live_count && !old.case.limit_reached && !new.case.limit_reached
        {
            return None;
        }
        let unpaired = Ratio::unpaired(new.figure, old.figure)?;
        let controlled = (*metric == Metric::TIME)
            .then(|| self.controls.estimate_change(&old.workload.name, old.name(), CONFIDENCE))
            .flatten();
        let ControlledChange { mut ratio, controls, is_confirmed } =
            controlled.unwrap_or_else(|| {
                let speed_factor = if is_time { self.controls.speed_factor() } else { 1.0 };
                let ratio = widen_interval(unpaired.to_estimate(CONFIDENCE), speed_factor);
                ControlledChange { ratio, controls: Vec::new(), is_confirmed: true }
            });
        if is_parallel {
            ratio = widen_interval(ratio, THREAD_PLACEMENT_FACTOR);
        }

        // Only for the live count is more better.
        let cost = if is_live_count { ratio.recip() } else { ratio };
        let difference = match controls.is_empty() {
            true => new.value() - old.value(),
            false => old.value() * (ratio.value - 1.0),
        };
        let is_resolved = difference.abs() > unit.smallest_difference();
        let is_testable = unpaired.is_replicated || !is_time;
        let exceeds = |cost: Estimate, min_low: f64, min_value: f64| {
            is_resolved
                && is_testable
                && is_confirmed
                && cost.low > min_low
                && cost.value > min_value
        };
        // Without controls, a change in the machine's speed is outside the interval, and only the
        // threshold allows for it.
        let regression_low = if controls.is_empty() {
            self.regression_ratio
        } else {
            self.regression_ratio.min(TIE_RATIO)
        };
        let may_have_regressed = match is_time {
            true => cost.high > self.regression_ratio || !is_testable,
            false => cost.high > self.regression_ratio && is_resolved,
        };
        let kind = if is_gated && exceeds(cost, regression_low, self.regression_ratio) {
            FindingKind::Regression
        } else if is_gated && may_have_regressed {
            FindingKind::Undecided
        } else if exceeds(cost, TIE_RATIO, MIN_WIN_RATIO) {
            FindingKind::Worse
        } else if exceeds(cost.recip(), TIE_RATIO, MIN_WIN_RATIO) {
            FindingKind::Better
        } else {
            return None;
        };
        let (metric, old, new) = (metric.clone(), old.value(), new.value());
        Some((kind, FindingDetail::Figure { metric, old, new, ratio, controls }))
    }
}

fn widen_interval(ratio: Estimate, factor: f64) -> Estimate {
    Estimate { low: ratio.low / factor, high: ratio.high * factor, ..ratio }
}
